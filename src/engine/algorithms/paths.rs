//! `shortest_paths`.

use std::collections::BTreeMap;

use tracelode_core::Result;
use tracelode_core::trace::Id;
use tracelode_gui::minimize::Paths;
use tracelode_lake::ColumnType::Text;
use tracelode_lake::{Columns, TableDef, row};

use super::Interner;
use crate::engine::operator::{Algorithm, Call, Group, Input};

/// A step, and its share of the graph.
const STEP_BYTES: usize = 96;

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "shortest_paths",
    about: "Finds the fewest steps from any start to the node of any goal of each finding, and ends them with the goal's own \
            step. Gives the columns of `shortened_steps`.",
    keys: &["app"],
    inputs: &[
        Input::of("steps", "run_id seq").with(&[("from_node", Text), ("to_node", Text)]).ordered_by(&[
            "run_id",
            "seq",
            "from_node",
            "to_node"
        ]),
        Input::of("moves", "").with(&[("node", Text)]).called("starts").ordered_by(&["node"]),
        Input::of("occurrences", "finding_id run_id seq").with(&[("node", Text)]).called("goals").ordered_by(&[
            "finding_id",
            "run_id",
            "seq",
            "node"
        ]),
    ],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("shortened_steps"),
    run,
});

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let (app, mut runs, mut places, mut moves, mut starts) =
        (group.key(0), Interner::default(), vec![], vec![], vec![]);
    while let Some(batch) = group.next(0)? {
        group.reserve(STEP_BYTES * batch.num_rows())?;
        let (ids, seqs, from, to) =
            (batch.texts("run_id")?, batch.ints("seq")?, batch.texts("from_node")?, batch.texts("to_node")?);
        for row in 0..batch.num_rows() {
            places.push((runs.number(ids.value(row)), seqs.value(row)));
            moves.push((Id::of(from.value(row)), Id::of(to.value(row))));
        }
    }
    while let Some(batch) = group.next(1)? {
        starts.extend(batch.texts("node")?.iter().flatten().map(Id::of));
    }
    let (paths, mut nearest) = (Paths::new(&moves, starts), BTreeMap::new());
    while let Some(batch) = group.next(2)? {
        let (findings, ids, seqs, nodes) =
            (batch.texts("finding_id")?, batch.texts("run_id")?, batch.ints("seq")?, batch.texts("node")?);
        for row in 0..batch.num_rows() {
            let node = Id::of(nodes.value(row));
            let Some(distance) = paths.distance(node) else { continue };
            let goal = (distance, node, (runs.number(ids.value(row)), seqs.value(row)));
            let best = nearest.entry(findings.value(row).to_owned()).or_insert(goal);
            *best = if distance < best.0 { goal } else { *best };
        }
    }
    for (finding_id, (_, node, last)) in &nearest {
        let way = paths.to(*node).unwrap_or_default().into_iter().map(|nth| places[nth]).chain([*last]);
        for (position, (run, seq)) in way.enumerate() {
            group.emit(
                row! { app: &app, finding_id: finding_id, position: position, run_id: runs.text(run), seq: seq },
            )?;
        }
    }
    Ok(())
}
