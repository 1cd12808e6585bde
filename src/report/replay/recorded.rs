//! Reads a finding's steps, and the screens that they were sent to, from the lake.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
use serde::Deserialize;
use tracelode_core::trace::{Layout, Widget};
use tracelode_core::{Context, Error, Result};

use super::layouts;
use crate::engine::{fetch, fetch_texts, literal};

#[derive(Deserialize)]
pub(super) struct RecordedStep {
    pub seq: i64,
    pub kind: String,
    before_layout: Option<String>,
    pub target: Option<usize>,
    pub text: Option<String>,
    pub detail: Option<String>,
    pub lifecycle: Option<String>,
    pub gap: Option<String>,
    pub target_class: Option<String>,
    pub target_resource_id: Option<String>,
    pub target_text: Option<String>,
    pub x: Option<i32>,
    pub y: Option<i32>,
    /// The size of its screen.
    pub width: Option<i32>,
    pub height: Option<i32>,
    pub state: Option<String>,
    pub aims_at_password: bool,
    /// The addresses before and after it, in a web app.
    pub url: Option<String>,
    pub after_url: Option<String>,
    /// Of a minimized step, whose screen is not among the lake's.
    widgets: Option<String>,
}

pub(super) struct Recorded {
    pub finding_id: String,
    pub run_id: String,
    pub package: String,
    /// The address at which a web app was started.
    pub start_url: Option<String>,
    pub steps: Vec<RecordedStep>,
    layouts: HashMap<String, Layout>,
}

/// Which steps lead to a finding.
#[derive(Clone, Copy)]
pub(super) enum Choice<'a> {
    SinceLaunch,
    WholeRun,
    /// For any other app, those since its launch.
    WholeRunOfWebApp,
    /// Those in `shortened_steps`.
    Shortened,
    /// Those of this trace.
    Minimized(&'a str),
}

#[derive(Deserialize)]
pub(super) struct OddStep {
    pub run_id: String,
    pub seq: i64,
    package: String,
}

impl Recorded {
    /// `session` has the views of `shown.sql`.
    pub async fn load(session: &SessionContext, finding_id: String, choice: Choice<'_>) -> Result<Self> {
        let OddStep { run_id, seq, package } = match choice {
            Choice::Minimized(trace_id) => minimized_run(session, trace_id).await?,
            _ => odd_step(session, &finding_id).await?,
        };
        // Tools read more than text in a package's name, so it cannot be quoted for all of them.
        if !package.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')) {
            return Err(Error::Failed(format!("run {run_id} names no package to launch, only `{package}`")));
        }
        let (run, own) = (literal(&run_id), literal(&package));
        let so_far = format!("SELECT *, seq AS position FROM steps WHERE run_id = {run} AND seq <= {seq}");
        let start = format!(
            "SELECT url FROM (SELECT seq, CASE WHEN kind = 'launch' THEN after_url ELSE url END AS url
                FROM steps WHERE run_id = {run}) WHERE url IS NOT NULL ORDER BY seq LIMIT 1"
        );
        let start_url = fetch_texts(session, &start).await?.pop();
        let chosen = match choice {
            Choice::Minimized(trace_id) => {
                let (steps, layouts) = minimized_steps(session, trace_id).await?;
                return Ok(Recorded { finding_id, run_id, package, start_url, steps, layouts });
            }
            Choice::WholeRun => so_far,
            Choice::WholeRunOfWebApp if start_url.is_some() => so_far,
            Choice::SinceLaunch | Choice::WholeRunOfWebApp => format!(
                "{so_far} AND seq >= (
                    SELECT coalesce(max(seq), 0) FROM fresh_starts
                    WHERE run_id = {run} AND seq <= {seq} AND (detail IS NULL OR strpos(detail || '/', {own} || '/') > 0))"
            ),
            Choice::Shortened => format!(
                "SELECT s.* EXCLUDE (gap), p.position FROM shortened_steps p JOIN steps s ON s.run_id = p.run_id AND s.seq = p.seq
                WHERE p.finding_id = {}",
                literal(&finding_id)
            ),
        };
        // A run without any screen was played on one that holds all its points.
        let steps = format!(
            "SELECT s.*, coalesce(l.width, e.width) AS width, coalesce(l.height, e.height) AS height, c.state,
                coalesce(p.idx IS NOT NULL OR starts_with(s.text, '{{{{secret:'), false) AS aims_at_password
            FROM ({chosen}) s
            LEFT JOIN (SELECT run_id, max(x) AS width, max(y) AS height FROM steps WHERE run_id = {run}
                GROUP BY run_id HAVING count(before_layout) = 0) e ON e.run_id = s.run_id
            LEFT JOIN (SELECT layout_id, idx FROM widgets WHERE password) p ON p.layout_id = s.before_layout AND p.idx = s.target
            LEFT JOIN layouts l ON l.layout_id = s.before_layout
            LEFT JOIN (SELECT layout_id, min(recorder_id) AS state FROM captures
                WHERE run_id = {run} AND recorder_id <> layout_id GROUP BY 1) c ON c.layout_id = s.before_layout
            ORDER BY s.position"
        );
        let steps: Vec<RecordedStep> = fetch(session, &steps).await?;
        if steps.iter().all(|step| step.kind == "unknown") {
            return Err(Error::Failed(format!(
                "finding {finding_id} has no step to replay: run {run_id} has only screens, and not the events between them"
            )));
        }
        let layouts = layouts::load(session, &format!("SELECT before_layout FROM ({chosen})")).await?;
        Ok(Recorded { finding_id, run_id, package, start_url, steps, layouts })
    }

    /// The screen that a step was sent to, if it was saved.
    pub fn layout(&self, step: &RecordedStep) -> Option<&Layout> {
        self.layouts.get(step.before_layout.as_ref()?)
    }

    /// The widgets that a step was sent to; none if that screen was not saved.
    pub fn screen(&self, step: &RecordedStep) -> &[Widget] {
        self.layout(step).map_or(&[], Layout::widgets)
    }

    pub fn widget(&self, step: &RecordedStep) -> Option<&Widget> {
        self.screen(step).get(step.target?)
    }
}

async fn minimized_run(session: &SessionContext, trace_id: &str) -> Result<OddStep> {
    let query = format!(
        "SELECT r.run_id, 0 AS seq, coalesce(r.package, r.app) AS package
        FROM minimized_traces t JOIN runs r ON r.run_id = t.run_id WHERE t.trace_id = {}",
        literal(trace_id)
    );
    fetch(session, &query).await?.pop().ok_or_else(|| Error::Failed(format!("the lake has lost the run of {trace_id}")))
}

/// With the screens of the replay that they were played in, where rows may lie elsewhere than in the run.
async fn minimized_steps(
    session: &SessionContext,
    trace_id: &str,
) -> Result<(Vec<RecordedStep>, HashMap<String, Layout>)> {
    let query = format!(
        "SELECT m.*, position + 1 AS seq, CAST(position AS VARCHAR) AS before_layout, is_password AS aims_at_password,
            CASE WHEN m.kind = 'launch' THEN m.kind END AS lifecycle, s.url, s.after_url
        FROM minimized_steps m LEFT JOIN steps s ON s.run_id = m.source_run_id AND s.seq = m.source_seq
        WHERE trace_id = {} ORDER BY position",
        literal(trace_id)
    );
    let steps: Vec<RecordedStep> = fetch(session, &query).await?;
    let screen = |step: &RecordedStep| {
        let layout = layouts::parse(step.widgets.as_deref().unwrap_or("[]")).context("minimized_steps.widgets")?;
        Ok((step.before_layout.clone().unwrap_or_default(), layout))
    };
    let layouts = steps.iter().map(screen).collect::<Result<_>>()?;
    Ok((steps, layouts))
}

pub(super) async fn finding_id(session: &SessionContext, prefix: &str) -> Result<String> {
    let query = format!(
        "SELECT DISTINCT finding_id FROM findings WHERE starts_with(finding_id, {}) ORDER BY 1 LIMIT 2",
        literal(prefix)
    );
    match fetch_texts(session, &query).await?.as_slice() {
        [] => Err(Error::Failed(format!(
            "no finding has an id that starts with `{prefix}`; see `tracelode sql 'SELECT finding_id, summary FROM findings'`"
        ))),
        [first, second] if first != prefix => Err(Error::Failed(format!(
            "`{prefix}` is the start of several findings, such as {first} and {second}; give more of it"
        ))),
        [first, ..] => Ok(first.clone()),
    }
}

/// The finding's example, or else its earliest occurrence.
pub(super) async fn odd_step(session: &SessionContext, finding_id: &str) -> Result<OddStep> {
    let id = literal(finding_id);
    let query = format!(
        "SELECT s.run_id, s.seq, coalesce(r.package, r.app) AS package
        FROM (SELECT * FROM showing_steps WHERE finding_id = {id}) o
        JOIN steps s ON s.run_id = o.run_id AND s.seq = o.seq
        JOIN runs r ON r.run_id = s.run_id
        ORDER BY o.choice, s.time NULLS LAST, s.seq, s.run_id LIMIT 1"
    );
    if let Some(step) = fetch(session, &query).await?.pop() {
        return Ok(step);
    }
    let crashes = format!("SELECT finding_id FROM shown_crashes WHERE finding_id = {id} LIMIT 1");
    let why = if fetch_texts(session, &crashes).await?.is_empty() {
        "neither finding_examples nor occurrences names one that the lake holds"
    } else {
        "no recorded event leads to this crash; its log has none before it, or no clock in common with them"
    };
    Err(Error::Failed(format!("finding {finding_id} has no step to replay: {why}")))
}
