//! `lift_flows` and `explain_flows`.

use tracelode_core::{Error, Result};
use tracelode_flows::modelgen::{Lifter, Rules, Variant, routes};
use tracelode_lake::ColumnType::{Int32, Int64, Text};
use tracelode_lake::{TableDef, row};

use super::programs::{EVENTS, EventReader, PROGRAMS, Programs};
use super::schema;
use crate::engine::operator::{Algorithm, Call, Group, Setting};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "lift_flows",
    about: "Lifts the flows of every invocation in each thread. Gives the columns of `lifted_invocations`.",
    keys: &["thread_id"],
    inputs: &[EVENTS],
    lookups: Some(PROGRAMS),
    options: &[Setting::Flag("implicit"), Setting::Flag("colour_graph"), Setting::Count("max_events", 1_000_000)],
    output: || TableDef::schema_of("lifted_invocations"),
    run: lift,
});

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "explain_flows",
    about: "Given the events of one invocation, gives for each route of each flow the events that moved the data (`role` is `data`), then those by which the sink refers to it (`reference`).",
    keys: &["thread_id"],
    inputs: &[EVENTS],
    lookups: Some(PROGRAMS),
    options: &[Setting::Flag("implicit")],
    output: || {
        schema(&[
            ("thread_id", Text),
            ("source", Text),
            ("sink", Text),
            ("source_path", Text),
            ("sink_path", Text),
            ("basis", Text),
            ("step", Int32),
            ("seq", Int64),
            ("role", Text),
        ])
    },
    run: explain,
});

fn lift(group: &mut Group<'_>, call: &Call) -> Result<()> {
    let (thread_id, programs) = (group.key(0), group.shared::<Programs>()?);
    let (recording_id, program) = programs.of(&thread_id)?;
    let rules = Rules {
        implicit: call.option("implicit")?,
        colour_graph: call.option("colour_graph")?,
        max_events: call.option("max_events")?,
    };
    let (mut reader, mut reserved) = (EventReader::default(), 0);
    let variants = rayon::in_place_scope(|scope| {
        let mut lifter = Lifter::new(program, rules, scope);
        let stray = |seq: i64| {
            Error::Failed(format!("the event at seq {seq} cannot follow those before it, or `sites` lacks its site"))
        };
        while let Some(batch) = group.next(0)? {
            reader.read(&batch, program, lifter.inbox())?;
            lifter.advance().map_err(|place| stray(reader.seq(place)))?;
            let more = lifter.bytes().saturating_sub(reserved);
            group.reserve(more)?;
            reserved += more;
        }
        lifter.finish().map_err(|place| stray(reader.seq(place)))
    })?;
    for variant in variants {
        for [source, sink, source_path, sink_path, basis] in flow_cells(&variant) {
            group.emit(row! {
                recording_id: recording_id, thread_id: &thread_id, method_id: variant.method_id,
                witness_seq: reader.seq(variant.witness_seq), witness_events: variant.witness_events,
                invocations: variant.invocations, outcome: variant.outcome.into_str(),
                source: source, sink: sink, source_path: source_path, sink_path: sink_path, basis: basis,
            })?;
        }
    }
    Ok(())
}

/// The last five columns of a variant's rows.
fn flow_cells(variant: &Variant) -> Vec<[Option<&str>; 5]> {
    let mut rows = Vec::new();
    for (source, sink) in &variant.flows {
        let (before, routes) = (rows.len(), variant.routes.get().into_iter().flatten());
        rows.extend(
            routes
                .filter(|route| (&route.source, &route.sink) == (source, sink))
                .map(|route| [source, sink, &route.source_path, &route.sink_path, route.basis.into_str()].map(Some)),
        );
        if rows.len() == before {
            rows.push([Some(source.as_str()), Some(sink), None, None, variant.routes.get().map(|_| "colour_graph")]);
        }
    }
    if rows.is_empty() { vec![[None; 5]] } else { rows }
}

fn explain(group: &mut Group<'_>, call: &Call) -> Result<()> {
    /// An event, and the steps that remember what it did.
    const BYTES_PER_EVENT: usize = 96;
    let (thread_id, programs) = (group.key(0), group.shared::<Programs>()?);
    let (program, mut reader, mut events) = (programs.of(&thread_id)?.1, EventReader::default(), Vec::new());
    while let Some(batch) = group.next(0)? {
        group.reserve(batch.num_rows() * BYTES_PER_EVENT)?;
        reader.read(&batch, program, &mut events)?;
    }
    let routes = routes(program, &events, call.option("implicit")?, true);
    for route in routes.ok_or_else(|| Error::Failed("the events are not those of one whole invocation".into()))? {
        let (moves, links) =
            (route.chain.iter().map(|at| (at, "data")), route.links.iter().map(|at| (at, "reference")));
        for (step, (&place, role)) in moves.chain(links).enumerate() {
            group.emit(row! {
                thread_id: &thread_id, source: &route.source, sink: &route.sink, source_path: &route.source_path,
                sink_path: &route.sink_path, basis: route.basis.into_str(), step: step, seq: reader.seq(place), role: role,
            })?;
        }
    }
    Ok(())
}
