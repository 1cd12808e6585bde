//! The rows of `minimized_traces` and `minimized_steps`.

use serde_json::{Value, json};
use tracelode_core::Result;
use tracelode_core::trace::{Flags, Layout, MinimizedTrace, input_text, short_class};

use super::readers::ReadTrace;
use super::tables::Tables;
use crate::row;
use crate::storage::{Row, Transaction};

/// For a trace that no device has played, and that therefore has no recording.
pub fn add_minimized(lake: &mut Transaction, trace: &MinimizedTrace) -> Result<()> {
    lake.insert("minimized_traces", |push| push_trace(trace, None, push))
}

pub(super) fn add(tables: &mut Tables, ReadTrace { trace, inputs, screen }: &ReadTrace) -> Result<()> {
    push_trace(trace, screen.as_ref().map(|it| &it.layout), &mut |row| tables.push("minimized_traces", row))?;
    for (position, ((input, screen), origin)) in inputs.iter().zip(&trace.origins).enumerate() {
        let widget = input.target().and_then(|idx| screen.layout.widgets().get(idx));
        tables.push("minimized_steps", row! {
            trace_id: &trace.trace_id, run_id: &trace.run_id, position: position, source_run_id: origin.as_ref().map(|it| &it.0),
            source_seq: origin.as_ref().map(|it| it.1), kind: input.kind(), text: input.text(), detail: input.detail(),
            action: &input_text(input, &screen.layout), screen: screen.activity.as_deref().map(short_class), target: input.target(),
            target_class: widget.map(|it| &it.class), target_resource_id: widget.map(|it| &it.resource_id),
            target_text: widget.and_then(|it| it.caption()), is_password: widget.is_some_and(|it| it.flags.has(Flags::PASSWORD)),
            widgets: &widgets(&screen.layout), x: input.point().map(|it| it.0), y: input.point().map(|it| it.1),
        })?;
    }
    Ok(())
}

fn push_trace(it: &MinimizedTrace, last: Option<&Layout>, push: &mut dyn FnMut(&Row<'_>) -> Result<()>) -> Result<()> {
    let symptom = it.symptom.as_ref();
    let assertion = symptom.and_then(|it| it.assertion.as_ref()).map(|it| json!(it).to_string());
    push(row! {
        trace_id: &it.trace_id, job_id: &it.job_id, app: &it.app, finding_id: &it.finding_id, run_id: &it.run_id,
        source: &it.source, goal: &it.goal, build: &it.build, method: &it.method, events_before: it.events_before,
        events: it.events, candidate: &it.candidate, replays: it.replays, checks: u64::from(it.checks),
        reproduced: u64::from(it.reproduced), rate_low: it.rate_low, rate_high: it.rate_high, confirmed: it.confirmed,
        finished_at: it.finished_at, expected: symptom.map(|it| &it.expected), got: symptom.map(|it| &it.got),
        assertion: &assertion, widgets: &last.map(widgets),
    })
}

/// A JSON array whose objects are like the rows of `widgets`, without the flags that have their usual value.
fn widgets(layout: &Layout) -> String {
    let rows = layout.widgets().iter().enumerate().map(|(idx, widget)| {
        let [x1, y1, x2, y2] = widget.bounds;
        let mut row = json!({
            "idx": idx, "parent": widget.parent, "class": widget.class,
            "resource_id": widget.resource_id, "text": widget.text, "description": widget.description,
            "x1": x1, "y1": y1, "x2": x2, "y2": y2,
        });
        for (name, _, usual) in Flags::NAMED.into_iter().filter(|&(_, flag, usual)| widget.flags.has(flag) != usual) {
            row[name] = json!(!usual);
        }
        row
    });
    Value::from_iter(rows).to_string()
}
