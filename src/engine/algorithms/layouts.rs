//! Rebuilds layouts from rows of `widgets`, one at a time.

use datafusion::arrow::array::Array;
use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::Result;
use tracelode_core::trace::{Id, Layout, selectors};
use tracelode_gui::anomaly::Shown;
use tracelode_lake::ColumnType::{self, Bool, Int32, Text};
use tracelode_lake::{Columns, LayoutBuilder, WidgetRows};

use crate::engine::operator::{Group, Input};

const ALL_COLUMNS: &[(&str, ColumnType)] = &[
    ("x1", Int32),
    ("y1", Int32),
    ("x2", Int32),
    ("y2", Int32),
    ("focused", Bool),
    ("layout_id", Text),
    ("idx", Int32),
    ("parent", Int32),
    ("class", Text),
    ("resource_id", Text),
    ("text", Text),
    ("description", Text),
    ("visible", Bool),
    ("enabled", Bool),
    ("clickable", Bool),
    ("long_clickable", Bool),
    ("double_clickable", Bool),
    ("scrollable", Bool),
    ("checkable", Bool),
    ("editable", Bool),
    ("checked", Bool),
    ("selected", Bool),
    ("password", Bool),
];
const COLUMNS: &[(&str, ColumnType)] = ALL_COLUMNS.split_at(ALL_COLUMNS.len() - 1).0;

/// The widgets of a group of layouts.
pub(super) const PLACED_WIDGETS: Input = Input { name: "widgets", columns: COLUMNS, order: &["layout_id", "idx"] };
/// The same without positions and focus, which are then not sorted along.
pub(super) const WIDGETS: Input = Input { columns: COLUMNS.split_at(5).1, ..PLACED_WIDGETS };
/// The same with `password`, for an algorithm that follows typed text.
pub(super) const WIDGETS_AND_SECRETS: Input = Input { columns: ALL_COLUMNS.split_at(5).1, ..PLACED_WIDGETS };
/// The same as [`WIDGETS`] where `layout_id` is a key.
pub(super) const WIDGETS_OF_ONE: Input = Input { name: "widgets", columns: COLUMNS.split_at(6).1, order: &["idx"] };

pub(super) const SCREEN_TYPES: Input = Input {
    name: "screen_types",
    columns: &[("layout_id", Text), ("screen_type", Text), ("screen_name", Text), ("in_app", Bool)],
    order: &["layout_id"],
};
pub(super) const MASKS: Input =
    Input { name: "masks", columns: &[("selector", Text), ("screen_type", Text)], order: &[] };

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
            selectors(&layout).iter().map(is_masked).collect()
        };
        each(group, Id::of(id), Shown { name: name.to_owned(), in_app, layout, masked })
    })?;
    // What is left has no widgets.
    pending.into_iter().try_for_each(|(id, (_, name, in_app))| {
        each(group, id, Shown { name: name.to_owned(), in_app, ..Shown::default() })
    })
}
