//! `find_pages`.

use tracelode_core::Result;
use tracelode_core::trace::{Id, event_id};
use tracelode_gui::model::{DataWords, Variant, pages};
use tracelode_lake::ColumnType::{Int64, Text};
use tracelode_lake::{Columns, TableDef, get, row};

use crate::engine::operator::{Algorithm, Call, Group, Input};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "find_pages",
    about: "Groups each app's variants into pages, and finds the names in its routes. Gives the columns of `pages`.",
    keys: &["app"],
    inputs: &[
        Input::of("variants", "variant activity")
            .with(&[("layouts", Int64), ("action", Text), ("selector", Text)])
            .called("offers")
            .ordered_by(&["variant"]),
        Input::of("steps", "text").with(&[("before_route", Text), ("after_route", Text)]).called("clues"),
    ],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("pages"),
    run,
});

/// An event of a variant, with its entries in the tables of `Pages`.
const EVENT_BYTES: usize = 48;

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let (mut names, mut variants) = (Vec::<String>::new(), Vec::<Variant>::new());
    while let Some(batch) = group.next(0)? {
        let [ids, routes, actions, selectors] = batch.all_texts(["variant", "activity", "action", "selector"])?;
        let counts = batch.counts("layouts")?;
        for row in 0..batch.num_rows() {
            let name = ids.value(row);
            if names.last().is_none_or(|last| last != name) {
                let (route, layouts) = (get(routes, row).unwrap_or_default().into(), counts.value(row).unsigned_abs());
                names.push(name.to_owned());
                variants.push(Variant { id: Id::of(name), route, events: Vec::new(), layouts });
            }
            variants[names.len() - 1].events.push(event_id(actions.value(row), selectors.value(row)));
        }
        group.reserve(batch.num_rows() * EVENT_BYTES)?;
    }
    variants.iter_mut().for_each(|variant| variant.events.sort_unstable());
    let mut data = DataWords::default();
    while let Some(batch) = group.next(1)? {
        let [texts, from, to] = batch.all_texts(["text", "before_route", "after_route"])?;
        for row in 0..batch.num_rows() {
            match get(texts, row) {
                Some(text) => data.add_typed(text),
                None => data.add_click_on_row(from.value(row), to.value(row)),
            }
        }
    }
    let app = group.key(0);
    pages(&variants, &data).iter().zip(&names).try_for_each(|((route, first), variant)| {
        let route = Some(route.as_str()).filter(|route| !route.is_empty());
        group.emit(row! { app: &app, variant: variant, screen_type: &names[*first], route: route })
    })
}
