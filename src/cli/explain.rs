//! `tracelode explain`.

use std::path::Path;

use tracelode_core::text::{count, printable, thousands};
use tracelode_core::{Context, Result};
use tracelode_flows::specs::short_parameters;

use super::args::{Explain, TextOrJson};
use super::project::open_lake;
use super::terminal::{Exit, print};
use crate::report::{ChainLink, Explanation, explain};

/// Of a longer chain, this many steps are shown from each end.
const STEPS_SHOWN: usize = 15;

pub(super) async fn run(lake: &Path, args: &Explain) -> Result<Exit> {
    let lake = open_lake(lake)?.snapshot()?;
    let flows = explain(&lake, &args.method, args.source.as_deref(), args.sink.as_deref()).await?;
    print(&match args.format {
        TextOrJson::Json => serde_json::to_string(&flows).context("JSON")?,
        TextOrJson::Text if flows.is_empty() => {
            let which = if args.source.is_some() { "such a flow" } else { "a flow" };
            format!("No invocation of {} showed {which}.", printable(&args.method))
        }
        TextOrJson::Text => flows.iter().map(|flow| describe(flow, args.all)).collect::<Vec<_>>().join("\n\n"),
    })?;
    Ok(Exit::Done)
}

fn describe(flow: &Explanation, all: bool) -> String {
    let Explanation { class, method, source, sink, basis, steps, .. } = flow;
    let mut lines = vec![
        format!("{class}.{method}{}: {source} -> {sink}", short_parameters(&flow.descriptor)),
        format!("  {basis}, in {} of {}", thousands(flow.support), count(flow.invocations, "invocation")),
        format!(
            "  witness: thread {}, {} from seq {}",
            flow.witness_thread,
            count(flow.witness_events, "event"),
            flow.witness_seq
        ),
    ];
    lines.push(match steps.first() {
        Some(step) => format!("  route: {} -> {}", step.source_path, step.sink_path),
        None => "  No chain of instructions carries it; it follows from edges between colours.".into(),
    });
    let place = |step: &ChainLink| {
        let class = step.class.rsplit('.').next().unwrap_or_default();
        format!("{class}.{}{}", step.method, step.line.map(|line| format!(":{line}")).unwrap_or_default())
    };
    let hidden = if all || steps.len() <= 2 * STEPS_SHOWN + 1 { 0..0 } else { STEPS_SHOWN..steps.len() - STEPS_SHOWN };
    let shown = || steps.iter().enumerate().filter(|(nth, _)| !hidden.contains(nth));
    let width = shown().map(|(_, step)| place(step).chars().count()).max().unwrap_or(0).min(80);
    for (nth, step) in shown() {
        if nth > 0 && nth == hidden.end {
            lines.push(format!("    ... {}; --all shows them", count(hidden.len(), "more step")));
        }
        if nth > 0 && step.role != steps[nth - 1].role {
            lines.push(format!("  and {sink} refers to that object by:"));
        }
        let element = step.element.map(|index| format!(" #{index}")).unwrap_or_default();
        let callee = step.callee.as_ref().map(|callee| format!("  of {callee}")).unwrap_or_default();
        lines.push(format!("    {:>9}  {:<width$}  {}{element}{callee}", step.seq, place(step), step.instruction));
    }
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}
