//! `mine_states`.

use tracelode_core::Result;
use tracelode_core::trace::Id;
use tracelode_gui::model::{Options, Step, mine};
use tracelode_lake::{Columns, TableDef, get, row};

use super::Interner;
use crate::engine::operator::{Algorithm, Call, Group, Input, Setting};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "mine_states",
    about: "Merges each app's similar layouts into states. Gives the columns of `state_layouts`.",
    keys: &["app"],
    inputs: &[Input::of("moves", "run_id seq event before_layout before_type after_layout after_type")
        .ordered_by(&["run_id", "seq"])],
    lookups: None,
    options: &[Setting::Count("min_repeats", 2), Setting::Share("rare_share", 0.15)],
    output: || TableDef::schema_of("state_layouts"),
    run,
});

/// A step, its sorted copy and its edge; a layout's name, edges and place in the automaton.
const STEP_BYTES: usize = 96;
const LAYOUT_BYTES: usize = Interner::ENTRY_BYTES + 128;

fn run(group: &mut Group<'_>, call: &Call) -> Result<()> {
    let (mut layouts, mut types, mut events) = (Interner::default(), Interner::default(), Interner::default());
    let (mut classes, mut steps) = (Vec::new(), Vec::new());
    while let Some(batch) = group.next(0)? {
        let known = classes.len();
        let sides = super::sides(&batch)?;
        for (row, event) in batch.texts("event")?.iter().enumerate() {
            let [from, to] = sides.map(|(ids, screen_types)| {
                let layout = layouts.number(get(ids, row)?);
                if layout == classes.len() {
                    classes.push(types.number(screen_types.value(row)));
                }
                Some(layout)
            });
            if let (Some(from), Some(event), Some(to)) = (from, event, to) {
                steps.push(Step { from, event: events.number(event), to });
            }
        }
        group.reserve(batch.num_rows() * STEP_BYTES + (classes.len() - known) * LAYOUT_BYTES)?;
    }
    let mut options = Options::default();
    (options.min_repeats, options.rare_share) = (call.option("min_repeats")?, call.option("rare_share")?);
    let app = group.key(0);
    mine(&classes, &steps, &options).into_iter().enumerate().try_for_each(|(layout, state)| {
        let state_id = Id::of(types.text(classes[layout])).then(state as u64);
        group.emit(row! { app: &app, layout_id: layouts.text(layout), state_id: state_id })
    })
}
