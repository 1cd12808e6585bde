//! `digest_shared_texts`.

use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_core::trace::{Id, Side};
use tracelode_gui::twin::SharedTexts;
use tracelode_lake::ColumnType::Text;
use tracelode_lake::{Columns, TableDef, row};

use super::layouts::{MASKS, SCREEN_TYPES, WIDGETS, each_screen};
use crate::engine::operator::{Algorithm, Call, Group, Input};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "digest_shared_texts",
    about: "Hashes what each layout says, as far as two builds both have the words. Gives the columns of `compared_texts`.",
    keys: &["app"],
    inputs: &[SCREEN_TYPES, MASKS, WIDGETS, Input::of("layouts", "layout_id").with(&[("side", Text)]).called("shown")],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("compared_texts"),
    run,
});

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let mut shown: FxHashMap<Id, (String, Vec<Side>)> = FxHashMap::default();
    for batch in group.collect(3)? {
        let [ids, sides] = batch.all_texts(["layout_id", "side"])?;
        for (id, side) in ids.iter().zip(sides).filter_map(|(id, side)| id.zip(side)) {
            let side = if side == Side::Head.into_str() { Side::Head } else { Side::Base };
            shown.entry(Id::of(id)).or_insert_with(|| (id.to_owned(), Vec::new())).1.push(side);
        }
    }
    let (mut texts, mut layouts) = (SharedTexts::default(), Vec::new());
    each_screen(group, |group, id, screen| {
        let Some((name, sides)) = shown.remove(&id).filter(|_| screen.in_app) else { return Ok(()) };
        layouts.push(name);
        group.reserve(texts.add(&screen.layout, &screen.masked, &sides))
    })?;
    let app = group.key(0);
    layouts
        .iter()
        .zip(texts.digests())
        .try_for_each(|(id, texts)| group.emit(row! { app: &app, layout_id: id, texts: texts }))
}
