//! Where each finding showed, and the steps that led there.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;

use super::baseline::Key;
use crate::engine::fetch;

const OCCURRENCES: &str = "
    SELECT o.app, o.finding_id, o.run_id, o.seq, r.source, r.build
    FROM occurrences o JOIN runs r ON r.run_id = o.run_id ORDER BY r.source, o.run_id, o.seq";

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Occurrence {
    run_id: String,
    seq: i64,
    source: String,
    build: Option<String>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Reproduction {
    run_id: String,
    source: String,
    pub steps: Vec<ReportedStep>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct ReportedStep {
    seq: i64,
    kind: String,
    action: String,
    text: Option<String>,
    screen: Option<String>,
    gap: Option<String>,
}

#[derive(Deserialize)]
struct StepOfRun {
    run_id: String,
    source: String,
    #[serde(flatten)]
    step: ReportedStep,
}

/// The rows of a query by their `app` and `finding_id`, in their order.
pub(super) async fn by_finding<T: DeserializeOwned>(
    session: &SessionContext,
    query: &str,
) -> Result<HashMap<Key, Vec<T>>> {
    #[derive(Deserialize)]
    struct Keyed<T> {
        app: String,
        finding_id: String,
        #[serde(flatten)]
        row: T,
    }
    let rows: Vec<Keyed<T>> = fetch(session, query).await?;
    Ok(rows.into_iter().map(|it| ((it.app, it.finding_id), it.row)).into_group_map())
}

pub(super) async fn occurrences(session: &SessionContext) -> Result<HashMap<Key, Vec<Occurrence>>> {
    by_finding(session, OCCURRENCES).await
}

pub(super) async fn reproductions(session: &SessionContext) -> Result<HashMap<Key, Reproduction>> {
    let whole = |(key, rows): (Key, Vec<StepOfRun>)| {
        let (run_id, source) = (rows[0].run_id.clone(), rows[0].source.clone());
        (key, Reproduction { run_id, source, steps: rows.into_iter().map(|row| row.step).collect() })
    };
    Ok(by_finding(session, "SELECT * FROM shown_steps ORDER BY seq").await?.into_iter().map(whole).collect())
}

impl ReportedStep {
    pub fn in_words(&self) -> String {
        let typed = self.text.as_ref().map(|text| format!(": \"{text}\"")).unwrap_or_default();
        let screen = self.screen.as_ref().map(|screen| format!(" on {screen}")).unwrap_or_default();
        let gap = match self.gap.as_deref() {
            Some("lost_event") => " (an event was lost before this one)",
            Some(_) => " (the screen had changed by itself)",
            None => "",
        };
        format!("{}{typed}{screen}{gap}", self.action)
    }
}

impl Reproduction {
    /// A heading, and a line for each step, numbered as in its run.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let steps = self.steps.iter().map(|step| format!("{}. {}", step.seq, step.in_words()));
        [format!("Steps to reproduce, from {}:", self.source)].into_iter().chain(steps)
    }
}
