//! The report's page of specifications, and the figures that head it.

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tracelode_core::Result;
use tracelode_flows::specs::short_parameters;

use super::templates::{Header, fill};
use crate::engine::fetch;

/// A page with more methods than this would be too slow to open; SQL and the exports have them all.
const MAX_METHODS: usize = 12_000;

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct SpecsOverview {
    pub recordings: u64,
    pub events: u64,
    pub methods: u64,
    pub methods_with_flows: u64,
    pub classes_with_flows: u64,
    pub flows: u64,
    pub assumed_flows: u64,
    pub methods_with_gaps: u64,
    pub skipped_invocations: u64,
    pub mean_draws: Option<f64>,
}

const OVERVIEW: &str = "
    SELECT * FROM (SELECT count(*) AS recordings, sum(events) AS events FROM call_recordings),
        (SELECT count(*) FILTER (WHERE invocations > 0) AS methods, sum(skipped) AS skipped_invocations FROM spec_methods),
        (SELECT count(*) AS flows, count(*) FILTER (WHERE basis = 'assumed') AS assumed_flows,
            count(DISTINCT class) AS classes_with_flows FROM flow_specs),
        (SELECT count(*) AS methods_with_flows, round(avg(CAST(mean_draws AS DECIMAL(30, 4))), 2)::DOUBLE AS mean_draws
            FROM spec_convergence),
        (SELECT count(*) AS methods_with_gaps FROM branch_gaps)";

/// Methods that other code can call come first, in case not all fit.
const METHODS: &str = "
    WITH paths AS (
        SELECT class, method, descriptor, source, sink,
            array_agg(source_path || ' → ' || sink_path ORDER BY source_path, sink_path) AS paths
        FROM flow_paths WHERE source_path <> source OR sink_path <> sink GROUP BY 1, 2, 3, 4, 5
    ), flows AS (
        SELECT class, method, descriptor, array_agg(
            named_struct('source', source, 'sink', sink, 'basis', basis, 'support', support, 'paths', paths) ORDER BY source, sink
        ) AS flows
        FROM flow_specs LEFT JOIN paths USING (class, method, descriptor, source, sink) GROUP BY 1, 2, 3
    )
    SELECT * FROM (
        SELECT m.class, m.method, m.descriptor, m.access, m.is_static, m.invocations, m.skipped, f.flows,
            c.mean_draws, g.branches, g.unseen, g.unseen_lines
        FROM spec_methods m
        LEFT JOIN flows f ON f.class = m.class AND f.method = m.method AND f.descriptor = m.descriptor
        LEFT JOIN spec_convergence c ON c.class = m.class AND c.method = m.method AND c.descriptor = m.descriptor
        LEFT JOIN branch_gaps g ON g.class = m.class AND g.method = m.method AND g.descriptor = m.descriptor
        WHERE NOT m.is_synthetic
    ) ORDER BY access NOT IN ('public', 'protected'), flows IS NULL, class, method, descriptor";

pub(crate) async fn specs_overview(session: &SessionContext) -> Result<SpecsOverview> {
    Ok(fetch(session, OVERVIEW).await?.pop().unwrap_or_default())
}

pub(super) async fn render(session: &SessionContext, header: &Header, overview: &SpecsOverview) -> Result<String> {
    let mut methods: Vec<Json> = fetch(session, &format!("{METHODS} LIMIT {}", MAX_METHODS + 1)).await?;
    let is_cut = methods.len() > MAX_METHODS;
    methods.truncate(MAX_METHODS);
    let text = |row: &Json, column: &str| row[column].as_str().unwrap_or_default().to_owned();
    methods.sort_by_cached_key(|row| ["class", "method", "descriptor"].map(|column| text(row, column)));
    for row in &mut methods {
        row["parameters"] = short_parameters(&text(row, "descriptor")).into();
    }
    let class = |methods: &[Json]| {
        let name = text(&methods[0], "class");
        let (package, short) = name.rsplit_once('.').unwrap_or(("", &name));
        let flows: usize = methods.iter().filter_map(|row| row["flows"].as_array()).map(Vec::len).sum();
        json!({ "package": package, "name": short, "flows": flows, "methods": methods })
    };
    let classes: Vec<Json> = methods.chunk_by(|a, b| a["class"] == b["class"]).map(class).collect();
    let context = json!({ "stamp": header.stamp, "outdated": header.outdated, "specs": overview, "classes": classes, "is_cut": is_cut });
    fill("specs.html", &context)
}
