//! Rebuilds layouts from rows of `widgets`, one at a time.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::Result;
use tracelode_core::trace::{Id, Layout};
use tracelode_gui::anomaly::Shown;
use tracelode_lake::{Columns, LayoutBuilder, WidgetRows, get};

use crate::engine::operator::{Group, Input};

/// The input `widgets` with its tree, texts and usual flags, and `$more` columns.
macro_rules! widgets {
    ($more:literal) => {
        Input::of(
            "widgets",
            concat!(
                $more,
                " idx parent class resource_id text description visible enabled clickable \
            long_clickable double_clickable scrollable checkable editable checked selected \
            context_clickable draggable"
            ),
        )
    };
}

/// The widgets of a group of layouts.
pub(super) const WIDGETS: Input = widgets!("layout_id").ordered_by(&["layout_id", "idx"]);
/// The same with `password`, for an algorithm that follows typed text.
pub(super) const WIDGETS_AND_SECRETS: Input = widgets!("layout_id password").ordered_by(WIDGETS.order);
/// The same with positions and focus, in any order or sorted.
pub(super) const UNSORTED_WIDGETS: Input = widgets!("layout_id x1 y1 x2 y2 focused");
pub(super) const PLACED_WIDGETS: Input = UNSORTED_WIDGETS.ordered_by(WIDGETS.order);
/// All that a device showed of them, in any order.
pub(super) const WIDGETS_AS_SHOWN: Input = widgets!("layout_id x1 y1 x2 y2 focused password expanded invalid");
/// The same as [`WIDGETS`] where `layout_id` is a key.
pub(super) const WIDGETS_OF_ONE: Input = widgets!("").ordered_by(&["idx"]);

pub(super) const SCREEN_TYPES: Input =
    Input::of("screen_types", "layout_id screen_type screen_name in_app").ordered_by(&["layout_id"]);
pub(super) const MASKS: Input = Input::of("masks", "selector screen_type");

/// Where each layout was shown.
pub(super) const PLACES: Input = Input::of("layouts", "layout_id activity in_app");
const PLACE_BYTES: usize = 96;

#[derive(Clone, Default)]
pub(super) struct Place {
    pub activity: Option<String>,
    pub in_app: bool,
}

/// Reads an input [`PLACES`].
pub(super) fn read_places(group: &mut Group<'_>, input: usize) -> Result<BTreeMap<Id, Place>> {
    let mut places = BTreeMap::new();
    while let Some(batch) = group.next(input)? {
        group.reserve(batch.num_rows() * PLACE_BYTES)?;
        let ([ids, activities], in_app) = (batch.all_texts(["layout_id", "activity"])?, batch.bools("in_app")?);
        let place = |row: usize| Place { activity: get(activities, row).map(str::to_owned), in_app: in_app.value(row) };
        places.extend((0..batch.num_rows()).map(|row| (Id::of(ids.value(row)), place(row))));
    }
    Ok(places)
}

/// Calls `each` with every layout in `input`.
pub(super) fn each_layout(
    group: &mut Group<'_>,
    input: usize,
    mut each: impl FnMut(&mut Group<'_>, &str, Layout) -> Result<()>,
) -> Result<()> {
    let mut current: Option<(String, LayoutBuilder)> = None;
    while let Some(batch) = group.next(input)? {
        let rows = WidgetRows::new(&batch, true)?;
        for row in 0..batch.num_rows() {
            let (id, _) = rows.place(row);
            if let Some((id, layout)) = current.take_if(|(own, _)| own != id) {
                each(group, &id, layout.finish(&id)?)?;
            }
            current.get_or_insert_with(|| (id.to_owned(), LayoutBuilder::default())).1.push(&rows, row);
        }
    }
    current.map_or(Ok(()), |(id, layout)| each(group, &id, layout.finish(&id)?))
}

/// Calls `each` with every layout of the inputs [`SCREEN_TYPES`], [`MASKS`] and widgets, which come first and in that order.
pub(super) fn each_screen(
    group: &mut Group<'_>,
    mut each: impl FnMut(&mut Group<'_>, Id, Shown) -> Result<()>,
) -> Result<()> {
    let types = group.collect(0)?;
    let mut pending: FxHashMap<Id, (Id, &str, bool)> = FxHashMap::default();
    for batch in &types {
        let (ids, types) = (batch.texts("layout_id")?, batch.texts("screen_type")?);
        let (names, in_app) = (batch.texts("screen_name")?, batch.bools("in_app")?);
        let entry =
            |row: usize| (Id::of(ids.value(row)), (Id::of(types.value(row)), names.value(row), in_app.value(row)));
        pending.extend((0..batch.num_rows()).map(entry));
    }
    let mut masks: FxHashSet<(Id, Option<Id>)> = FxHashSet::default();
    while let Some(batch) = group.next(1)? {
        let pairs = batch.texts("selector")?.iter().zip(batch.texts("screen_type")?);
        masks.extend(pairs.filter_map(|(selector, screen_type)| Some((Id::of(selector?), screen_type.map(Id::of)))));
    }
    each_layout(group, 2, |group, id, layout| {
        let Some((screen_type, name, in_app)) = pending.remove(&Id::of(id)) else { return Ok(()) };
        let is_masked = |selector: &String| {
            [None, Some(screen_type)].iter().any(|&scope| masks.contains(&(Id::of(selector), scope)))
        };
        let masked = if masks.is_empty() {
            vec![false; layout.widgets().len()]
        } else {
            layout.screen().selectors().iter().map(is_masked).collect()
        };
        each(group, Id::of(id), Shown { name: name.to_owned(), in_app, layout, masked })
    })?;
    // What is left has no widgets.
    pending.into_iter().try_for_each(|(id, (_, name, in_app))| {
        each(group, id, Shown { name: name.to_owned(), in_app, ..Shown::default() })
    })
}
