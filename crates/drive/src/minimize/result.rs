//! Stores the trace that a search has found, with the inputs and screens of one replay of it.

use serde_json::json;
use tracelode_core::trace::{Flags, Id, Input, Layout, Target, event_text, short_class};
use tracelode_core::{Error, Result};
use tracelode_gui::minimize::{self, Found, Method, Oracle, Policy, Problem};
use tracelode_gui::model::controls;
use tracelode_lake::{Columns, Lake, Transaction, row};

use super::Shrunk;
use super::pool::{Pool, Sent};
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

pub(super) fn store(pool: &mut Pool<'_>, problem: &Problem, found: Found) -> Result<Shrunk> {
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
        let sent =
            if pool.journal.job.run_id.is_some() { witness(pool, &found.trace, &candidate)? } else { Vec::new() };
        let (mut lake, job, (low, high)) =
            (request.lake.begin(request.progress)?, &pool.journal.job, found.check.interval());
        lake.insert("minimized_traces", |push| {
            push(row! {
                trace_id: &trace_id, job_id: job.id, app: &job.app, finding_id: &job.finding_id, run_id: &job.run_id,
                source: &job.source, goal: &job.goal, build: &job.build, method: method_name(request.method),
                events_before: events_before, events: events, candidate: &candidate, replays: pool.replays,
                checks: u64::from(found.check.runs()), reproduced: u64::from(found.check.successes), rate_low: low,
                rate_high: high, confirmed: found.is_confirmed, finished_at: now(),
            })
        })?;
        add_steps(&mut lake, &trace_id, job.run_id.as_deref(), &sent)?;
        lake.commit()?;
    }
    Ok(Shrunk { trace_id, found, events_before, events, replays: pool.replays, reused: pool.reused })
}

fn witness(pool: &mut Pool<'_>, trace: &[u32], candidate: &str) -> Result<Vec<Sent>> {
    for _ in 0..MAX_WITNESS_TRIES {
        if let Some((_, sent)) = pool.witness.take().filter(|(witnessed, _)| witnessed == candidate) {
            return Ok(sent);
        }
        let attempt = (1..).find(|&attempt| pool.journal.find(candidate, attempt).is_none()).unwrap_or_default();
        pool.replay(&[minimize::Request { trace, attempt }]).map_err(|_| Error::Failed(pool.cause_of_halt()))?;
    }
    Err(Error::Failed(format!("the shortest trace found ({candidate}) no longer reproduces; start again with --fresh")))
}

fn add_steps(lake: &mut Transaction, trace_id: &str, run_id: Option<&str>, sent: &[Sent]) -> Result<()> {
    lake.insert("minimized_steps", |push| {
        sent.iter().enumerate().try_for_each(|(position, Sent { origin, input, screen })| {
            let widget = input.target().and_then(|idx| screen.layout.widgets().get(idx));
            push(row! {
                trace_id: trace_id, run_id: run_id, position: position, source_run_id: origin.as_ref().map(|it| &it.0),
                source_seq: origin.as_ref().map(|it| it.1), kind: input.kind(), text: input.text(), detail: input.detail(),
                action: &in_words(input, &screen.layout), screen: screen.activity.as_deref().map(short_class), target: input.target(),
                target_class: widget.map(|it| &it.class), target_resource_id: widget.map(|it| &it.resource_id),
                target_text: widget.and_then(|it| it.caption()), is_password: widget.is_some_and(|it| it.flags.has(Flags::PASSWORD)),
                widgets: &widgets(&screen.layout), x: input.point().map(|it| it.0), y: input.point().map(|it| it.1),
            })
        })
    })
}

fn in_words(input: &Input, layout: &Layout) -> String {
    let aimed = Vec::from_iter(input.target().map(|idx| (idx, input.kind().to_owned())));
    let control = controls(layout, &aimed).into_iter().find(|control| !control.offered);
    let event = match input {
        Input::Launch => return "start the app again".into(),
        Input::Type(_) => return "type".into(),
        Input::Key(..) => event_text(input.kind(), None),
        _ => control.map_or_else(|| event_text(input.kind(), input.point().map(Target::Point)), |it| it.action_text),
    };
    input.detail().map_or_else(|| event.clone(), |detail| format!("{event} {detail}"))
}

fn widgets(layout: &Layout) -> String {
    let rows = layout.widgets().iter().enumerate().map(|(idx, widget)| {
        let [x1, y1, x2, y2] = widget.bounds;
        json!({
            "idx": idx, "resource_id": widget.resource_id, "text": widget.text, "description": widget.description,
            "x1": x1, "y1": y1, "x2": x2, "y2": y2,
            "visible": widget.flags.has(Flags::VISIBLE), "editable": widget.flags.has(Flags::EDITABLE),
        })
    });
    serde_json::Value::from_iter(rows).to_string()
}
