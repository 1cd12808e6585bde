//! `cluster_behaviours`.

use tracelode_core::trace::{Digest, Id};
use tracelode_core::{Error, Result};
use tracelode_gui::anomaly::{Fingerprints, cluster};
use tracelode_lake::ColumnType::Int64;
use tracelode_lake::{Columns, TableDef, row};

use crate::engine::operator::{Algorithm, Call, Group, Input};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "cluster_behaviours",
    about: "Clusters the outcomes of each event on each page, in every scope and at every level. Gives the columns of `cluster_members`.",
    keys: &["app", "screen_type", "event"],
    inputs: &[Input::of("behaviours", "label context_id case_id fingerprints")
        .with(&[("observations", Int64), ("went_back", Int64)])
        .called("cases")
        .ordered_by(&["label", "context_id", "case_id"])],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("cluster_members"),
    run,
});

struct Case<'a> {
    label: &'a str,
    context_id: &'a str,
    case_id: &'a str,
    fingerprints: Fingerprints,
    observations: i64,
    went_back: i64,
}

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let batches = group.collect(0)?;
    let mut cases = Vec::new();
    for batch in &batches {
        group.reserve(2 * batch.num_rows() * size_of::<Case<'_>>())?;
        let [labels, contexts, ids] = batch.all_texts(["label", "context_id", "case_id"])?;
        let (hashes, observations, went_back) =
            (batch.binaries("fingerprints")?, batch.counts("observations")?, batch.counts("went_back")?);
        for row in 0..batch.num_rows() {
            let fingerprints = Fingerprints::from_bytes(hashes.value(row));
            cases.push(Case {
                label: labels.value(row),
                context_id: contexts.value(row),
                case_id: ids.value(row),
                fingerprints: fingerprints
                    .ok_or_else(|| Error::Failed("fingerprints must come from diff_behaviours".into()))?,
                observations: observations.value(row),
                went_back: went_back.value(row),
            });
        }
    }
    for same_label in cases.chunk_by(|a, b| a.label == b.label) {
        for same_context in same_label.chunk_by(|a, b| a.context_id == b.context_id) {
            // One step alone has no one to vote with, unless it is all there is.
            if same_context.len() > 1 || same_context[0].observations > 1 || cases.len() == 1 {
                emit_pool(group, "screen", same_context[0].context_id, same_context)?;
            }
        }
        if has_several(same_label, |case| case.context_id) {
            emit_pool(group, "label", same_label[0].label, same_label)?;
        }
    }
    if has_several(&cases, |case| case.label) { emit_pool(group, "similar", "", &cases) } else { Ok(()) }
}

fn has_several<'a>(sorted: &[Case<'a>], field: impl Fn(&Case<'a>) -> &'a str) -> bool {
    sorted.first().map(&field) != sorted.last().map(&field)
}

fn emit_pool(group: &mut Group<'_>, scope: &str, name: &str, cases: &[Case<'_>]) -> Result<()> {
    let [app, screen_type, event] = [0, 1, 2].map(|nth| group.key(nth));
    let pool_id = Digest::default().text(&*app).text(&*screen_type).text(&*event).text(scope).text(name).finish();
    for level in cluster(&cases.iter().map(|case| case.fingerprints).collect::<Vec<_>>()) {
        let rules = level.rules.join(", ");
        for (case, &leader) in cases.iter().zip(&level.leaders) {
            group.emit(row! {
                app: &app, screen_type: &screen_type, event: &event, scope: scope, pool_id: pool_id, level: level.level,
                rules: &rules, cluster_id: pool_id.then(level.level as u64).then(Id::of(cases[leader].case_id).0),
                context_id: case.context_id, case_id: case.case_id, observations: case.observations, went_back: case.went_back,
            })?;
        }
    }
    Ok(())
}
