//! The best short trace known for each finding: one that a device confirmed, or else one that `shorten` pieced together.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracelode_core::text::count;
use tracelode_core::{Error, Result};
use tracelode_gui::minimize::Sample;
use tracelode_lake::{Snapshot, TableStatus};

use super::Source;
use super::baseline::Key;
use super::evidence::{ReportedStep, by_finding};
use crate::engine::{fetch, literal};

/// A short trace that failed its check comes after any that passed.
const MINIMIZED: &str = "
    SELECT app, finding_id, trace_id, checks, reproduced, confirmed, expected, got FROM minimized_traces
    WHERE finding_id IS NOT NULL AND run_id IN (SELECT run_id FROM runs EXCEPT SELECT run_id FROM retested_runs)
    QUALIFY row_number() OVER (PARTITION BY app, finding_id
        ORDER BY NOT confirmed, CASE WHEN confirmed THEN events ELSE -rate_low END, finished_at DESC) = 1";
const SHORTENED: &str = include_str!("../../pipelines/report/shortened.sql");

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct ShortTrace {
    /// `None` if it is from `shorten`, and so has never been played.
    pub trace_id: Option<String>,
    confirmed: bool,
    checks: u32,
    reproduced: u32,
    #[serde(skip_serializing)]
    pub(super) expected: Option<String>,
    #[serde(skip_serializing)]
    pub(super) got: Option<String>,
    #[serde(skip_deserializing)]
    pub steps: Vec<ReportedStep>,
}

pub(super) async fn best(session: &SessionContext, lake: &Snapshot) -> Result<HashMap<Key, ShortTrace>> {
    let mut traces: HashMap<Key, ShortTrace> = HashMap::new();
    if lake.manifest.status("shortened_steps") == TableStatus::Current {
        for (key, steps) in by_finding(session, SHORTENED).await? {
            traces.insert(key, ShortTrace { steps, ..ShortTrace::default() });
        }
    }
    if lake.manifest.rows("minimized_traces") > 0 {
        for (key, mut best) in by_finding::<ShortTrace>(session, MINIMIZED).await? {
            traces.insert(key, best.remove(0).with_steps(session).await?);
        }
    }
    Ok(traces)
}

/// The minimized trace of a run whose id starts with `prefix`. `None` if that is not meant for a trace.
pub(super) async fn named(session: &SessionContext, prefix: &str) -> Result<Option<ShortTrace>> {
    if !prefix.starts_with("trace-") {
        return Ok(None);
    }
    let columns = "trace_id, checks, reproduced, confirmed";
    let query = format!(
        "SELECT {columns} FROM minimized_traces WHERE run_id IS NOT NULL AND starts_with(trace_id, {})",
        literal(prefix)
    );
    match <[ShortTrace; 1]>::try_from(fetch(session, &query).await?) {
        Ok([trace]) => trace.with_steps(session).await.map(Some),
        // A user's own oracle can give a finding such an id.
        Err(none) if none.is_empty() => Ok(None),
        Err(_) => Err(Error::Failed(format!("`{prefix}` is the start of several minimized traces; give more of it"))),
    }
}

async fn minimized_steps(session: &SessionContext, trace_id: &str) -> Result<Vec<ReportedStep>> {
    let columns = "position AS seq, kind, action, text, screen";
    let query =
        format!("SELECT {columns} FROM minimized_steps WHERE trace_id = {} ORDER BY position", literal(trace_id));
    fetch(session, &query).await
}

impl ShortTrace {
    async fn with_steps(self, session: &SessionContext) -> Result<Self> {
        Ok(ShortTrace { steps: minimized_steps(session, self.trace_id.as_deref().unwrap_or_default()).await?, ..self })
    }

    pub fn heading(&self) -> String {
        let steps = count(self.steps.len(), "step");
        let sample = Sample { successes: self.reproduced, failures: self.checks.saturating_sub(self.reproduced) };
        match self.trace_id {
            Some(_) if self.checks == 0 => format!("Minimized to {steps} after a reset, which reproduced once"),
            Some(_) => format!("Minimized to {steps} after a reset, which {sample}"),
            None => format!("Shortened to {steps} from the recordings, unconfirmed on a device"),
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        let steps = (1..).zip(&self.steps).map(|(nth, step)| format!("{nth}. {}", step.in_words()));
        [self.heading() + ":"].into_iter().chain(steps)
    }
}

impl Source<'_> {
    /// In words.
    pub async fn minimized_steps(&self, trace_id: &str) -> Result<Vec<String>> {
        Ok(minimized_steps(&self.session, trace_id).await?.iter().map(ReportedStep::in_words).collect())
    }
}
