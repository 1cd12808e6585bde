//! `plan_walks`.

use datafusion::arrow::array::RecordBatch;
use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_core::trace::Id;
use tracelode_gui::calibrate::{Options, State, walks};
use tracelode_lake::{Columns, TableDef, get, row};

use crate::engine::operator::{Algorithm, Call, Group, Input, Setting};

const MOVES: Input = Input::of("transitions", "from_state event to_state kind selector label detail text")
    .ordered_by(&["from_state", "event", "to_state"]);

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "plan_walks",
    about: "Plans random walks to each app's least-visited states, and extends each by every event of its goal. Gives the columns of `plans`.",
    keys: &["app"],
    inputs: &[
        Input::of("states", "state_id visits starts").ordered_by(&["state_id"]),
        MOVES,
        MOVES.called("extensions"),
    ],
    lookups: None,
    options: &[Setting::Count("walks", 50), Setting::Count("max_length", 20), Setting::Count("seed", 0)],
    output: || TableDef::schema_of("plans"),
    run,
});

struct Move<'a> {
    from: &'a str,
    event: &'a str,
    to: Option<&'a str>,
    /// Kind, selector, label, detail and text.
    how: [Option<&'a str>; 5],
}

fn moves(batches: &[RecordBatch]) -> Result<Vec<Move<'_>>> {
    let mut moves = Vec::new();
    for batch in batches {
        let [from, event, to] = batch.all_texts(["from_state", "event", "to_state"])?;
        let how = batch.all_texts(["kind", "selector", "label", "detail", "text"])?;
        let at = |row: usize| Move {
            from: from.value(row),
            event: event.value(row),
            to: get(to, row),
            how: how.map(|column| get(column, row)),
        };
        moves.extend((0..batch.num_rows()).map(at));
    }
    Ok(moves)
}

fn run(group: &mut Group<'_>, call: &Call) -> Result<()> {
    let (app, batches) = (group.key(0), [group.collect(0)?, group.collect(1)?, group.collect(2)?]);
    let (mut ids, mut states) = (Vec::new(), Vec::new());
    for batch in &batches[0] {
        let (names, visits, starts) = (batch.texts("state_id")?, batch.counts("visits")?, batch.counts("starts")?);
        for row in 0..batch.num_rows() {
            ids.push(names.value(row));
            states.push(State { visits: visits.value(row).unsigned_abs(), starts: starts.value(row).unsigned_abs() });
        }
    }
    let numbers: FxHashMap<&str, usize> = ids.iter().copied().zip(0..).collect();
    let ends = |edge: &Move<'_>| Some((*numbers.get(edge.from)?, *numbers.get(edge.to?)?));
    let (edges, transitions): (Vec<_>, Vec<_>) =
        moves(&batches[1])?.into_iter().filter_map(|edge| Some((ends(&edge)?, edge))).unzip();
    let extensions = moves(&batches[2])?;

    let mut options = Options::default();
    (options.walks, options.max_length) = (call.option("walks")?, call.option("max_length")?);
    options.seed = call.option("seed")?;
    for (priority, walk) in (1usize..).zip(walks(&states, &edges, &options)) {
        let goal = ids[walk.goal];
        let at_goal = extensions[extensions.partition_point(|last| last.from < goal)..]
            .iter()
            .take_while(|last| last.from == goal);
        for last in std::iter::once(None).chain(at_goal.map(Some)) {
            let steps = walk.edges.iter().map(|&edge| &transitions[edge]).chain(last);
            let plan_id =
                steps.clone().fold(Id::of(&app).then(priority as u64), |id, step| id.then(Id::of(step.event).0));
            for (seq, step) in steps.enumerate() {
                let [kind, selector, label, detail, text] = step.how;
                group.emit(row! {
                    app: &app, plan_id: plan_id, seq: seq, purpose: if last.is_some() { "extension" } else { "walk" },
                    priority: priority, goal_state: goal, from_state: step.from, event: step.event, to_state: step.to,
                    kind: kind, selector: selector, label: label, detail: detail, text: text,
                })?;
            }
        }
    }
    Ok(())
}
