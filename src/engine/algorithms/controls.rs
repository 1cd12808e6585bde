//! `name_controls`.

use tracelode_core::Result;
use tracelode_gui::model::controls;
use tracelode_lake::{Columns, TableDef, row};

use super::layouts::{WIDGETS_OF_ONE, each_layout};
use crate::engine::operator::{Algorithm, Call, Group, Input};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "name_controls",
    about: "Names the events that each layout offers and those that were sent to it. Gives the columns of `controls`.",
    keys: &["layout_id", "app"],
    inputs: &[WIDGETS_OF_ONE, Input::of("steps", "target kind").called("sent").ordered_by(&["target", "kind"]),],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("controls"),
    run,
});

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let (app, mut sent) = (group.key(1), Vec::new());
    while let Some(batch) = group.next(1)? {
        let events = batch.ints("target")?.iter().zip(batch.texts("kind")?);
        sent.extend(events.filter_map(|(target, kind)| Some((usize::try_from(target?).ok()?, kind?.to_owned()))));
        sent.dedup();
    }
    each_layout(group, 0, |group, layout_id, layout| {
        let (controls, signature) = (controls(&layout, &sent), layout.screen().signature().to_string());
        controls.iter().try_for_each(|control| {
            group.emit(row! {
                app: &app, layout_id: layout_id, idx: control.idx, action: control.action, offered: control.offered,
                selector: &control.selector, label: control.label, action_text: &control.action_text, signature: &signature,
            })
        })
    })
}
