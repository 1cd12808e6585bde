//! Gathers what the report shows and renders it.

use std::collections::HashMap;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, RecordBatch, StringArray};
use serde_json::{Value as Json, json};
use tracelode_core::Result;

use super::built_in::BUILT_IN;
use super::crashes::{self, Crash};
use super::examples::{self, Figure};
use super::graph::{self, State, Transition};
use super::overview::{AppOverview, totals};
use super::pictures::Pictures;
use super::templates::{Header, fill};
use super::{Reporter, check_apps, is_chosen, reach, responses, scenes, timelines};
use crate::engine::{execute, fetch, fetch_by};

/// Apps past this many get a line in the overview and no section.
const MAX_DETAILED_APPS: usize = 40;

const COMPARISONS: &str = include_str!("../../pipelines/report/comparisons.sql");

/// Tables of `sections.sql` that the templates show as they are: their name there, the column that
/// they are looked up by, and their order.
const LISTS: [(&str, &str, &str); 9] = [
    ("findings", "app", "rank"),
    ("steps", "finding_id", "seq"),
    ("occurrences", "finding_id", "source, seq"),
    ("coverage", "state_id", "state_id"),
    ("runs", "app", "lost_share DESC, source, run_id"),
    ("stuck", "app", "steps DESC, source, first_seq"),
    ("controls", "app", "tries DESC, screen_name, screen_type, event"),
    ("unstable", "app", "same_screen DESC, observations DESC, screen_type, event"),
    ("issues", "problem", "source, message"),
];

/// Renders the overview of the chosen apps, and a section for each of the first.
pub(super) async fn render(reporter: &Reporter<'_>, header: &Header) -> Result<String> {
    let (chosen, all_apps) = (&reporter.options.apps, reporter.overview().await?);
    check_apps(chosen, all_apps.iter().map(|app| app.app.as_str()))?;
    let apps: Vec<&AppOverview> = all_apps.iter().filter(|app| is_chosen(chosen, &app.app)).collect();
    let detailed = chosen.len().max(MAX_DETAILED_APPS);
    let session = reporter.session_with_views().await?;
    let findings = reporter.findings(chosen).await?;

    let names: ArrayRef = Arc::new(StringArray::from_iter_values(apps.iter().take(detailed).map(|app| &app.app)));
    let names = RecordBatch::try_from_iter([("app", names)]).map_err(crate::Error::from)?;
    session.register_batch("report_apps", names).map_err(crate::Error::from)?;
    execute(session, include_str!("../../pipelines/report/sections.sql")).await?;
    let mut lists: HashMap<&str, HashMap<String, Vec<Json>>> = HashMap::new();
    for (name, key, order) in LISTS {
        lists.insert(name, fetch_by(session, key, &format!("SELECT * FROM report_{name} ORDER BY {order}")).await?);
    }
    let pictures = Pictures::load(session).await?;
    let states =
        fetch_by::<State>(session, "app", "SELECT * FROM report_states ORDER BY visits DESC, state_id").await?;
    let query = "SELECT * FROM report_transitions ORDER BY observations DESC, event, to_state";
    let transitions = fetch_by::<Transition>(session, "app", query).await?;

    let section = |app: &&AppOverview| {
        let graph = graph::lay_out(
            states.get(&app.app).map_or(&[], Vec::as_slice),
            transitions.get(&app.app).map_or(&[], Vec::as_slice),
        );
        let figures: Vec<_> =
            graph.nodes.iter().map(|node| Figure::plain(&pictures, &node.state.example_layout, "", 0)).collect();
        json!({ "unexplored": app.why_unexplored(), "why_none": app.why_none(), "advice": app.advice(), "graph": graph, "figures": figures })
    };
    let with_lines = |(finding_id, crash): (String, Crash)| {
        (finding_id, json!({ "stack": crash.stack_lines(), "log": crash.log_lines(), "example": crash }))
    };
    let crashes: HashMap<_, _> = crashes::load(reporter).await?.into_iter().map(with_lines).collect();
    let accepted = findings.findings.iter().filter(|finding| finding.accepted);
    let reasons: HashMap<_, _> = accepted.map(|finding| (&finding.finding_id, &finding.reason)).collect();
    let remarks: HashMap<_, Vec<String>> =
        findings.findings.iter().map(|finding| (&finding.finding_id, finding.remarks().collect())).collect();
    let shortest =
        findings.findings.iter().filter_map(|finding| Some((&finding.finding_id, finding.shortest.as_ref()?)));
    let shortest: HashMap<_, _> =
        shortest.map(|(id, it)| (id, json!({ "heading": it.heading(), "steps": it.steps }))).collect();
    let context = json!({
        "stamp": header.stamp,
        "outdated": header.outdated,
        "headline": findings.headline,
        "headlines": HashMap::<_, _>::from_iter(findings.apps.iter().map(|app| (&app.app, &app.headline))),
        "comparisons": fetch::<Json>(session, COMPARISONS).await?,
        "has_vote": reporter.lake.manifest.stage(&BUILT_IN.vote_stage).is_some(),
        "warnings": findings.warnings,
        "apps": apps,
        "totals": totals(session, chosen).await?,
        "specs": reporter.specs().await?,
        "sections": apps.iter().take(detailed).map(section).collect::<Vec<_>>(),
        "lists": lists,
        "baseline": findings.baseline,
        "accepted": reasons,
        "remarks": remarks,
        "shortest": shortest,
        "examples": examples::load(session, &pictures).await?,
        "scenes": scenes::load(session, &pictures).await?,
        "timelines": timelines::load(session, &pictures).await?,
        "plots": reach::load(session).await?,
        "responses": responses::load(session, !reporter.lake.manifest.stand_ins().is_empty()).await?,
        "paths": reporter.taint_paths().await?,
        "analyses": reporter.taint_analyses().await?,
        "crashes": crashes,
        "pictures": pictures.by_id.values().collect::<Vec<_>>(),
    });
    fill("page.html", &context)
}
