//! Where each finding showed, and the steps that led there.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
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

#[derive(Deserialize)]
pub(super) struct OfFinding<T> {
    pub app: String,
    pub finding_id: String,
    #[serde(flatten)]
    pub row: T,
}

#[derive(Default)]
pub(super) struct Evidence {
    occurrences: HashMap<Key, Vec<Occurrence>>,
    reproductions: HashMap<Key, Reproduction>,
}

impl Evidence {
    pub async fn load(session: &SessionContext) -> Result<Self> {
        let mut evidence = Evidence::default();
        for OfFinding { app, finding_id, row } in fetch(session, OCCURRENCES).await? {
            evidence.occurrences.entry((app, finding_id)).or_default().push(row);
        }
        for OfFinding { app, finding_id, row } in fetch(session, "SELECT * FROM shown_steps ORDER BY seq").await? {
            let StepOfRun { run_id, source, step } = row;
            let empty = Reproduction { run_id, source, steps: Vec::new() };
            evidence.reproductions.entry((app, finding_id)).or_insert(empty).steps.push(step);
        }
        Ok(evidence)
    }

    pub fn take(&mut self, finding: &Key) -> (Vec<Occurrence>, Option<Reproduction>) {
        (self.occurrences.remove(finding).unwrap_or_default(), self.reproductions.remove(finding))
    }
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
