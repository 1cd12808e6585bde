//! Finds a recorded widget again, by its selector, its label and its row.

use tracelode_core::trace::{Flags, Id, Layout, Point, label, widget_name};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Target {
    selector: String,
    class: Option<String>,
    label: Option<String>,
    row: Option<Row>,
    /// Its place among the widgets with its selector.
    nth: usize,
    pub centre: Point,
    /// For people.
    pub name: String,
}

/// The innermost row around a widget.
#[derive(Clone, Debug, PartialEq)]
struct Row {
    label: Option<String>,
    /// A hash of all its captions.
    content: Id,
}

fn row_around(layout: &Layout, idx: usize) -> Option<Row> {
    let (widgets, row) = (layout.widgets(), layout.screen().row_around(idx)?);
    let captions = widgets[row..layout.end(row)].iter().filter_map(|widget| widget.caption());
    let content = captions.fold(Id::default(), |all, caption| all.then(Id::of(caption).0));
    Some(Row { label: label(layout, row).map(str::to_owned), content })
}

impl Target {
    pub fn of(layout: &Layout, idx: usize) -> Option<Self> {
        let (widget, selectors) = (layout.widgets().get(idx)?, layout.screen().selectors());
        let label = label(layout, idx);
        Some(Target {
            nth: selectors[..idx].iter().filter(|selector| **selector == selectors[idx]).count(),
            selector: selectors[idx].clone(),
            class: widget.class.clone(),
            label: label.map(str::to_owned),
            row: row_around(layout, idx),
            centre: widget.centre(),
            name: widget_name(widget.class.as_deref(), widget.id(), label),
        })
    }

    /// The visible widget that is most like it. One with another text must have its selector and its place.
    pub fn find(&self, layout: &Layout) -> Option<usize> {
        let (widgets, selectors) = (layout.widgets(), layout.screen().selectors());
        let mut namesakes = 0..;
        let likeness = |idx: usize| {
            let nth = if selectors[idx] == self.selector { namesakes.next() } else { None };
            if widgets[idx].class != self.class || !widgets[idx].flags.has(Flags::VISIBLE) {
                return None;
            }
            let row = row_around(layout, idx);
            let has_label = label(layout, idx) == self.label.as_deref();
            let has_row_label = row.as_ref().map(|row| &row.label) == self.row.as_ref().map(|row| &row.label);
            let is_in_its_row = self.row.is_some() && has_row_label;
            let is_renamed = self.label.is_some() && has_label && has_row_label;
            let is_candidate = nth == Some(self.nth) || nth.is_some() && is_in_its_row || is_renamed;
            let distance = nth.map_or(usize::MAX, |nth| nth.abs_diff(self.nth));
            is_candidate.then_some((!has_row_label, !has_label, nth.is_none(), row != self.row, distance, idx))
        };
        (0..widgets.len()).filter_map(likeness).min().map(|(.., idx)| idx)
    }
}
