//! Stores the trace that a search has found, by way of a recording of one replay of it.

use std::path::Path;

use serde_json::json;
use tracelode_core::trace::{Id, MinimizedTrace};
use tracelode_core::{Error, Result};
use tracelode_device::App;
use tracelode_gui::minimize::{self, Found, Method, Oracle, Policy, Problem, Sample};
use tracelode_lake::{Columns, Lake, ingest};

use super::Shrunk;
use super::device::Replay;
use super::pool::Pool;
use crate::folders::{create_next, run_file};
use crate::now;

/// Replays to get the screens of a result whose confirmation came from the lake.
const MAX_WITNESS_TRIES: usize = 50;

fn method_name(method: Method) -> &'static str {
    match method {
        Method::Adaptive { .. } => "adaptive",
        Method::Plain => "ddmin",
        Method::Paper { policy: Policy::Greedy, .. } => "greedy",
        Method::Paper { policy: Policy::RoundRobin, .. } => "round-robin",
        Method::Paper { policy: Policy::Heuristic, .. } => "heuristic",
        Method::Paper { policy: Policy::Optimal, .. } => "mdp",
    }
}

fn is_stored(lake: &Lake, trace_id: &str) -> Result<bool> {
    let (lake, mut is_stored) = (lake.snapshot()?, false);
    lake.folder.scan("minimized_traces", lake.manifest.files("minimized_traces"), &["trace_id"], |batch| {
        is_stored |= batch.texts("trace_id")?.iter().any(|id| id == Some(trace_id));
        Ok(())
    })?;
    Ok(is_stored)
}

/// The fields of a trace that tell how its check went, and when.
pub(super) fn checked(check: Sample, confirmed: bool) -> MinimizedTrace {
    let ((rate_low, rate_high), checks, reproduced) = (check.interval(), check.runs(), check.successes);
    MinimizedTrace { checks, reproduced, rate_low, rate_high, confirmed, finished_at: now(), ..Default::default() }
}

impl Replay {
    /// Records it as the steps of `trace`.
    pub(super) fn write_as(&self, trace: MinimizedTrace, file: &Path, app: &App) -> Result<()> {
        let trace = MinimizedTrace { origins: self.origins.clone(), symptom: self.ending.symptom.clone(), ..trace };
        self.log.write(file, app, &json!({ "minimized": trace }), None)
    }
}

/// `app` is that of the devices, if the search had any.
pub(super) fn store(pool: &mut Pool<'_>, problem: &Problem, found: Found, app: Option<&App>) -> Result<Shrunk> {
    let (request, candidate, fixed) = (pool.request, (pool.spell)(&found.trace), pool.journal.job.fixed_events);
    let id = pool
        .journal
        .job
        .id
        .then(pool.journal.started.cast_unsigned())
        .then(Id::of(format!("{:?} {candidate}", request.method)).0);
    let (trace_id, events_before, events) =
        (format!("trace-{id}"), problem.whole.len() + fixed, found.trace.len() + fixed);
    if !is_stored(request.lake, &trace_id)? {
        let replay = app.map(|_| witness(pool, &found.trace, &candidate)).transpose()?;
        let job = &pool.journal.job;
        let trace = MinimizedTrace {
            trace_id: trace_id.clone(),
            job_id: job.id.to_string(),
            app: job.app.clone(),
            finding_id: job.finding_id.clone(),
            run_id: job.run_id.clone(),
            source: job.source.clone(),
            goal: job.goal.clone(),
            build: job.build.clone(),
            method: method_name(request.method).into(),
            events_before,
            events,
            candidate,
            replays: pool.replays,
            ..checked(found.check, found.is_confirmed)
        };
        if let Some((replay, app)) = replay.zip(app) {
            let (_, folder) = create_next(request.recordings, ["minimized-", ""])?;
            replay.write_as(trace, &run_file(&folder, 1), app)?;
            ingest::ingest(request.lake, &[folder], &ingest::Options::default(), request.progress)?;
        } else {
            let mut lake = request.lake.begin(request.progress)?;
            ingest::add_minimized(&mut lake, &trace)?;
            lake.commit()?;
        }
    }
    Ok(Shrunk { trace_id, found, events_before, events, replays: pool.replays, reused: pool.reused })
}

fn witness(pool: &mut Pool<'_>, trace: &[u32], candidate: &str) -> Result<Box<Replay>> {
    for _ in 0..MAX_WITNESS_TRIES {
        if let Some((_, replay)) = pool.witness.take().filter(|(witnessed, _)| witnessed == candidate) {
            return Ok(replay);
        }
        let attempt = (1..).find(|&attempt| pool.journal.find(candidate, attempt).is_none()).unwrap_or_default();
        pool.replay(&[minimize::Request { trace, attempt }]).map_err(|_| Error::Failed(pool.cause_of_halt()))?;
    }
    Err(Error::Failed(format!("the shortest trace found ({candidate}) no longer reproduces; start again with --fresh")))
}
