//! Rebuilds layouts from rows of `widgets`, one at a time.

use datafusion::arrow::array::{Array, Int32Array, RecordBatch, StringArray};
use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Flags, Id, Layout, Widget, selectors};
use tracelode_core::{Context, Error, Result};
use tracelode_gui::anomaly::Shown;
use tracelode_lake::ColumnType::{self, Bool, Int32, Text};
use tracelode_lake::{Columns, get};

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

const FLAGS: [(&str, Flags); 12] = [
    ("focused", Flags::FOCUSED),
    ("visible", Flags::VISIBLE),
    ("enabled", Flags::ENABLED),
    ("clickable", Flags::CLICKABLE),
    ("long_clickable", Flags::LONG_CLICKABLE),
    ("double_clickable", Flags::DOUBLE_CLICKABLE),
    ("scrollable", Flags::SCROLLABLE),
    ("checkable", Flags::CHECKABLE),
    ("editable", Flags::EDITABLE),
    ("checked", Flags::CHECKED),
    ("selected", Flags::SELECTED),
    ("password", Flags::PASSWORD),
];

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

/// A batch of any of the inputs of widgets above.
pub(super) struct WidgetRows<'a> {
    ids: &'a StringArray,
    positions: &'a Int32Array,
    parents: &'a Int32Array,
    texts: [&'a StringArray; 4],
    edges: [Option<&'a Int32Array>; 4],
    flags: Vec<Flags>,
}

impl<'a> WidgetRows<'a> {
    pub fn new(batch: &'a RecordBatch, keeps_bounds: bool) -> Result<Self> {
        let has = |name: &str| batch.column_by_name(name).is_some();
        let mut flags = vec![Flags::default(); batch.num_rows()];
        for (name, flag) in FLAGS.into_iter().filter(|(name, _)| has(name)) {
            let column = batch.bools(name)?;
            column
                .values()
                .set_indices()
                .filter(|&row| column.is_valid(row))
                .for_each(|row| flags[row] = flags[row] | flag);
        }
        Ok(WidgetRows {
            ids: batch.texts("layout_id")?,
            positions: batch.ints("idx")?,
            parents: batch.ints("parent")?,
            texts: [
                batch.texts("class")?,
                batch.texts("resource_id")?,
                batch.texts("text")?,
                batch.texts("description")?,
            ],
            edges: ["x1", "y1", "x2", "y2"].map(|name| (keeps_bounds && has(name)).then(|| batch.ints(name).ok())?),
            flags,
        })
    }

    /// Its `layout_id` and `idx`.
    pub fn place(&self, row: usize) -> (&'a str, i32) {
        (self.ids.value(row), self.positions.value(row))
    }

    fn bounds(&self, row: usize) -> [i32; 4] {
        self.edges.map(|column| column.map_or(0, |column| column.value(row)))
    }

    pub fn widget(&self, row: usize) -> Widget {
        let [class, resource_id, text, description] = self.texts.map(|column| get(column, row).map(str::to_owned));
        let parent = get(self.parents, row).and_then(|parent| parent.try_into().ok());
        Widget { parent, class, resource_id, text, description, bounds: self.bounds(row), flags: self.flags[row] }
    }

    /// The same for rows that give the same [`Self::widget`].
    pub fn hash(&self, row: usize) -> Id {
        let pair = |high: i32, low: i32| u64::from(high as u32) << 32 | u64::from(low as u32);
        let [x1, y1, x2, y2] = self.bounds(row);
        let numbers =
            [pair(get(self.parents, row).unwrap_or(-1), self.flags[row].0.into()), pair(x1, y1), pair(x2, y2)];
        let texts = self.texts.map(|column| get(column, row).map_or(0, |text| Id::of(text).0));
        let mut bytes = [[0; 8]; 7];
        bytes.iter_mut().zip(numbers.into_iter().chain(texts)).for_each(|(bytes, part)| *bytes = part.to_le_bytes());
        Id::of(bytes.as_flattened())
    }
}

pub(super) fn lacks_widget(layout_id: &str, idx: usize) -> Error {
    Error::Failed(format!("layout {layout_id} needs each of its widgets once, and has no single widget {idx}"))
}

/// Calls `each` with every layout in `input`.
pub(super) fn each_layout(
    group: &mut Group<'_>,
    input: usize,
    mut each: impl FnMut(&mut Group<'_>, &str, Layout) -> Result<()>,
) -> Result<()> {
    let (mut current, mut widgets) = (String::new(), Vec::new());
    let mut finish = |group: &mut Group<'_>, id: &str, widgets: &mut Vec<Widget>| match std::mem::take(widgets) {
        widgets if widgets.is_empty() => Ok(()),
        widgets => each(group, id, Layout::new(widgets).context(format_args!("layout {id}"))?),
    };
    while let Some(batch) = group.next(input)? {
        let rows = WidgetRows::new(&batch, true)?;
        for row in 0..batch.num_rows() {
            let (id, idx) = rows.place(row);
            if id != current {
                finish(group, &current, &mut widgets)?;
                id.clone_into(&mut current);
            }
            if usize::try_from(idx) != Ok(widgets.len()) {
                return Err(lacks_widget(id, widgets.len()));
            }
            widgets.push(rows.widget(row));
        }
    }
    finish(group, &current, &mut widgets)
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
