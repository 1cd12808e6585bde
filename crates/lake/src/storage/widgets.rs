//! Reads rows of `widgets` back into layouts.

use arrow::array::{Array, Int32Array, RecordBatch, StringArray};
use tracelode_core::trace::{Flags, Id, Layout, Widget};
use tracelode_core::{Context, Error, Result};

use super::{Columns, get};

/// A batch of `widgets`. It may lack the columns of bounds and flags.
pub struct WidgetRows<'a> {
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
        for (name, flag, _) in Flags::NAMED.into_iter().filter(|(name, ..)| has(name)) {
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

/// Puts a layout's widgets in order. They come in stretches, each with the `idx` of its first widget.
pub fn in_order<S: IntoIterator>(layout_id: &str, mut stretches: Vec<(i32, S)>) -> Result<Vec<S::Item>> {
    stretches.sort_unstable_by_key(|(first, _)| *first);
    let mut widgets = Vec::with_capacity(stretches.len());
    for (first, stretch) in stretches {
        if usize::try_from(first) != Ok(widgets.len()) {
            let idx = widgets.len();
            return Err(Error::Failed(format!(
                "layout {layout_id} needs each of its widgets once, and has no single widget {idx}"
            )));
        }
        widgets.extend(stretch);
    }
    Ok(widgets)
}

/// The rows of one layout so far, in any order.
#[derive(Default)]
pub struct LayoutBuilder(Vec<(i32, [Widget; 1])>);

impl LayoutBuilder {
    /// Gives the number of widgets that it has now.
    pub fn push(&mut self, rows: &WidgetRows<'_>, row: usize) -> usize {
        self.0.push((rows.place(row).1, [rows.widget(row)]));
        self.0.len()
    }

    pub fn finish(self, layout_id: &str) -> Result<Layout> {
        Layout::new(in_order(layout_id, self.0)?).context(format_args!("layout {layout_id}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_join_in_any_order_but_leave_no_gap_and_do_not_overlap() {
        let join = |second| in_order("a", vec![(second, vec![7]), (0, vec![5, 6])]).ok();
        assert_eq!([join(2), join(3), join(1)], [Some(vec![5, 6, 7]), None, None]);
    }
}
