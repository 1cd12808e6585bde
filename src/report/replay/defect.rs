//! Reads what went wrong in a finding, for a test to check and a bug report to tell.

use std::collections::BTreeSet;

use datafusion::prelude::SessionContext;
use serde::Deserialize;
use tracelode_core::trace::Layout;
use tracelode_core::{Context, Result};

use super::layouts;
use super::recorded::{OddStep, odd_step};
use crate::engine::{fetch, fetch_texts, literal};

const MASKS: &str = include_str!("../../../pipelines/report/rerun_masks.sql");

#[derive(Default, Deserialize)]
pub(super) struct Defect {
    pub summary: String,
    pub app: Option<String>,
    pub build: Option<String>,
    pub screen_name: Option<String>,
    pub cause: Option<String>,
    pub expected: Option<String>,
    pub got: Option<String>,
    /// JSON of an `Assertion`.
    pub assertion: Option<String>,
    #[serde(skip)]
    pub crash: Option<Crash>,
    #[serde(skip)]
    pub odd: Option<Example>,
    #[serde(skip)]
    pub usual: Option<Example>,
    /// The selectors whose text varies on its own.
    #[serde(skip)]
    pub masks: BTreeSet<String>,
}

#[derive(Deserialize)]
pub(super) struct Crash {
    pub kind: String,
    pub exception: String,
    pub message: Option<String>,
    pub stack: String,
}

/// A step with its screens, which are empty if they were not saved.
#[derive(Default)]
pub(super) struct Example {
    pub before: Layout,
    pub after: Layout,
    pub target: Option<usize>,
    /// The text that it typed.
    pub text: Option<String>,
    /// The route that it led to.
    pub route: Option<String>,
}

impl Defect {
    /// `id` is that of a finding, or of a minimized trace. `None` for a trace whose goal was no finding of the lake.
    /// The steps are those of the trace `trace_id`, if they were minimized.
    pub async fn load(session: &SessionContext, id: &str, trace_id: Option<&str>) -> Result<Option<Self>> {
        let id = literal(id);
        let known = format!(
            "SELECT finding_id FROM findings WHERE finding_id = {id}
                OR finding_id IN (SELECT finding_id FROM minimized_traces WHERE trace_id = {id}) LIMIT 1"
        );
        let Some(finding_id) = fetch_texts(session, &known).await?.pop() else { return Ok(None) };
        let own = format!("finding_id = {}", literal(&finding_id));
        let finding = format!("SELECT * FROM findings WHERE {own} ORDER BY app LIMIT 1");
        let mut defect: Defect = fetch(session, &finding).await?.pop().unwrap_or_default();
        let crash = format!(
            "SELECT c.* FROM shown_crashes s
            JOIN crashes c ON c.run_id = s.run_id AND c.file = s.file AND c.line = s.line AND c.stack_id = s.stack_id
            WHERE s.nth = 1 AND s.{own}"
        );
        defect.crash = fetch(session, &crash).await?.pop();
        if defect.crash.is_some() {
            return Ok(Some(defect));
        }
        if let Some(replayed) = replayed(session, trace_id).await? {
            let after = layouts::parse(&replayed.widgets).context("minimized_traces.widgets")?;
            let before =
                layouts::parse(replayed.before.as_deref().unwrap_or("[]")).context("minimized_steps.widgets")?;
            let Replayed { expected, got, assertion, .. } = replayed;
            let odd = Some(Example { before, after, ..Example::default() });
            return Ok(Some(Defect { expected, got, assertion, odd, ..defect }));
        }
        let OddStep { run_id, seq, .. } = odd_step(session, &finding_id).await?;
        defect.odd = example(session, &format!("SELECT {} AS run_id, {seq} AS seq", literal(&run_id))).await?;
        if defect.assertion.is_none() {
            let usual = format!("SELECT run_id, seq FROM finding_examples WHERE {own} AND role = 'usual'");
            defect.usual = example(session, &usual).await?;
            let masks = format!("SELECT selector FROM ({MASKS}) WHERE {own}");
            defect.masks = fetch_texts(session, &masks).await?.into_iter().collect();
        }
        Ok(Some(defect))
    }
}

/// What an oracle said of the replay of a minimized trace, which may have met other data than the run.
#[derive(Deserialize)]
struct Replayed {
    expected: Option<String>,
    got: Option<String>,
    assertion: Option<String>,
    widgets: String,
    before: Option<String>,
}

async fn replayed(session: &SessionContext, trace_id: Option<&str>) -> Result<Option<Replayed>> {
    let Some(trace_id) = trace_id else { return Ok(None) };
    let query = format!(
        "SELECT t.expected, t.got, t.assertion, t.widgets, s.widgets AS before
        FROM minimized_traces t LEFT JOIN minimized_steps s ON s.trace_id = t.trace_id
        WHERE t.trace_id = {} AND t.assertion IS NOT NULL AND t.widgets IS NOT NULL ORDER BY s.position DESC LIMIT 1",
        literal(trace_id)
    );
    Ok(fetch(session, &query).await?.pop())
}

/// The step whose `run_id` and `seq` a query gives.
async fn example(session: &SessionContext, step: &str) -> Result<Option<Example>> {
    #[derive(Deserialize)]
    struct Row {
        before_layout: Option<String>,
        after_layout: Option<String>,
        target: Option<usize>,
        text: Option<String>,
        activity: Option<String>,
    }
    let query = format!(
        "SELECT s.*, l.activity FROM ({step}) e JOIN steps s ON s.run_id = e.run_id AND s.seq = e.seq
        LEFT JOIN layouts l ON l.layout_id = s.after_layout ORDER BY s.run_id, s.seq LIMIT 1"
    );
    let Some(row) = fetch::<Row>(session, &query).await?.pop() else { return Ok(None) };
    let ids = [row.before_layout, row.after_layout].map(Option::unwrap_or_default);
    let layouts = layouts::load(session, &format!("{}, {}", literal(&ids[0]), literal(&ids[1]))).await?;
    let [before, after] = ids.map(|id| layouts.get(&id).cloned().unwrap_or_default());
    Ok(Some(Example { before, after, target: row.target, text: row.text, route: row.activity }))
}
