//! The instructions behind a flow, found by going through its witness again.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracelode_core::text::suggestion;
use tracelode_core::{Error, Result};
use tracelode_lake::Snapshot;

use super::specs::require_specs;
use crate::engine::{fetch, fetch_texts, literal, session_over};

/// A row of `flow_specs`, and how its witness shows it.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Explanation {
    pub class: String,
    pub method: String,
    pub descriptor: String,
    pub source: String,
    pub sink: String,
    pub basis: String,
    pub support: u64,
    pub invocations: u64,
    pub witness_thread: String,
    pub witness_seq: i64,
    pub witness_events: i64,
    /// Of its firmest route. There are none for a flow that only the colour graph gives.
    #[serde(default)]
    pub steps: Vec<ChainLink>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct ChainLink {
    #[serde(skip_serializing)]
    source: String,
    #[serde(skip_serializing)]
    sink: String,
    pub source_path: String,
    pub sink_path: String,
    pub basis: String,
    pub seq: i64,
    /// `data` if it moved the data, `reference` if the sink reaches that place by it.
    pub role: String,
    pub class: String,
    pub method: String,
    pub line: Option<i32>,
    pub instruction: String,
    pub element: Option<i32>,
    /// For a `result`, the method that was called.
    pub callee: Option<String>,
}

/// `wanted` is `Class.method`, with or without the package and the descriptor.
pub(crate) async fn explain(
    lake: &Snapshot,
    wanted: &str,
    source: Option<&str>,
    sink: Option<&str>,
) -> Result<Vec<Explanation>> {
    require_specs(lake)?;
    let session = session_over(lake, &[])?;
    let (name, descriptor) = wanted.split_at(wanted.find('(').unwrap_or(wanted.len()));
    // People write a nested class with a dot as often as with `$`.
    let (ending, descriptor) = (literal(&format!(".{name}").replace('$', ".")), literal(descriptor));
    let dotted = "replace('.' || class || '.' || method, '$', '.')";
    let is_wanted = format!("ends_with({dotted}, {ending}) AND starts_with(descriptor, {descriptor})");
    if fetch_texts(&session, &format!("SELECT class FROM spec_methods WHERE {is_wanted}")).await?.is_empty() {
        let query = "SELECT DISTINCT class || '.' || method AS name FROM spec_methods ORDER BY 1";
        let names = fetch_texts(&session, query).await?;
        let last_parts =
            |known: &'_ str| known.rmatch_indices('.').nth(name.matches('.').count()).map_or(0, |dot| dot.0 + 1);
        let hint = suggestion(name, names.iter().map(|known| &known[last_parts(known)..]));
        return Err(Error::Failed(format!(
            "no recording ran a method `{wanted}`{hint}; spec_methods lists those that did"
        )));
    }
    let query = format!("SELECT * FROM flow_specs WHERE {is_wanted} ORDER BY class, method, descriptor, source, sink");
    let mut flows: Vec<Explanation> = fetch(&session, &query).await?;
    flows.retain(|flow| source.is_none_or(|it| it == flow.source) && sink.is_none_or(|it| it == flow.sink));

    let lifting = lake.manifest.stage("lifted_invocations");
    let implicit = lifting.and_then(|stage| stage.parameters.get("implicit")).is_some_and(|value| value == "true");
    let mut replayed: HashMap<(String, i64), Vec<ChainLink>> = HashMap::new();
    for flow in &mut flows {
        let witness = (flow.witness_thread.clone(), flow.witness_seq);
        if !replayed.contains_key(&witness) {
            replayed.insert(witness.clone(), steps(&session, flow, implicit).await?);
        }
        let steps = replayed[&witness].iter();
        let steps: Vec<&ChainLink> = steps
            .filter(|step| (&step.source, &step.sink, &step.basis) == (&flow.source, &flow.sink, &flow.basis))
            .collect();
        let routes = steps.chunk_by(|a, b| (&a.source_path, &a.sink_path) == (&b.source_path, &b.sink_path));
        flow.steps = routes.min_by_key(|route| route.len()).unwrap_or_default().iter().copied().cloned().collect();
    }
    Ok(flows)
}

/// The steps of all routes in a flow's witness.
async fn steps(session: &SessionContext, flow: &Explanation, implicit: bool) -> Result<Vec<ChainLink>> {
    let (thread, first, end) =
        (literal(&flow.witness_thread), flow.witness_seq, flow.witness_seq + flow.witness_events);
    let query = format!("SELECT recording_id FROM call_threads WHERE thread_id = {thread}");
    let recording = literal(&fetch_texts(session, &query).await?.pop().unwrap_or_default());
    let query = format!(
        include_str!("../../pipelines/report/explanation.sql"),
        thread = thread,
        recording = recording,
        first = first,
        end = end,
        implicit = implicit
    );
    fetch(session, &query).await
}
