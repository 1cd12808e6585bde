//! A screen tree.

use std::ops::{BitAnd, BitOr};

use super::reading::Cache;

/// The yes-or-no properties of a widget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u16);

impl Flags {
    /// Each with its name in the lake and in JSON Lines, and the value that it has when it is left out there.
    pub const NAMED: [(&str, Flags, bool); 16] = [
        ("visible", Flags::VISIBLE, true),
        ("enabled", Flags::ENABLED, true),
        ("clickable", Flags::CLICKABLE, false),
        ("long_clickable", Flags::LONG_CLICKABLE, false),
        ("double_clickable", Flags::DOUBLE_CLICKABLE, false),
        ("scrollable", Flags::SCROLLABLE, false),
        ("checkable", Flags::CHECKABLE, false),
        ("editable", Flags::EDITABLE, false),
        ("checked", Flags::CHECKED, false),
        ("selected", Flags::SELECTED, false),
        ("focused", Flags::FOCUSED, false),
        ("password", Flags::PASSWORD, false),
        ("context_clickable", Flags::CONTEXT_CLICKABLE, false),
        ("draggable", Flags::DRAGGABLE, false),
        ("expanded", Flags::EXPANDED, false),
        ("invalid", Flags::INVALID, false),
    ];

    pub const VISIBLE: Flags = Flags(1);
    pub const ENABLED: Flags = Flags(1 << 1);
    pub const CLICKABLE: Flags = Flags(1 << 2);
    pub const LONG_CLICKABLE: Flags = Flags(1 << 3);
    pub const SCROLLABLE: Flags = Flags(1 << 4);
    pub const CHECKABLE: Flags = Flags(1 << 5);
    pub const EDITABLE: Flags = Flags(1 << 6);
    pub const CHECKED: Flags = Flags(1 << 7);
    pub const SELECTED: Flags = Flags(1 << 8);
    pub const FOCUSED: Flags = Flags(1 << 9);
    pub const PASSWORD: Flags = Flags(1 << 10);
    pub const DOUBLE_CLICKABLE: Flags = Flags(1 << 11);
    pub const CONTEXT_CLICKABLE: Flags = Flags(1 << 12);
    pub const DRAGGABLE: Flags = Flags(1 << 13);
    pub const EXPANDED: Flags = Flags(1 << 14);
    pub const INVALID: Flags = Flags(1 << 15);

    /// Whether every flag of `other` is set.
    pub fn has(self, other: Flags) -> bool {
        self & other == other
    }

    /// These flags if `condition` holds, else none.
    pub fn when(self, condition: bool) -> Flags {
        if condition { self } else { Flags::default() }
    }
}

impl BitOr for Flags {
    type Output = Flags;
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl BitAnd for Flags {
    type Output = Flags;
    fn bitand(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }
}

/// A node of a screen tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Widget {
    /// Position of the parent in the layout; `None` for a root.
    pub parent: Option<usize>,
    /// Its class.
    pub class: Option<String>,
    /// The id that the developer gave it.
    pub resource_id: Option<String>,
    /// The text it shows.
    pub text: Option<String>,
    /// Its accessibility description.
    pub description: Option<String>,
    /// Left, top, right and bottom edge, as recorded.
    pub bounds: [i32; 4],
    /// What it handles and the state it is in.
    pub flags: Flags,
}

impl Widget {
    /// Its text, or else its description, if that says anything.
    pub fn caption(&self) -> Option<&str> {
        let texts = [&self.text, &self.description].into_iter().flatten();
        texts.map(|text| text.trim()).find(|text| !text.is_empty())
    }

    pub fn centre(&self) -> (i32, i32) {
        let [x1, y1, x2, y2] = self.bounds;
        (x1.midpoint(x2), y1.midpoint(y2))
    }

    /// Its resource id, if it has one that is not blank.
    pub fn id(&self) -> Option<&str> {
        self.resource_id.as_deref().filter(|id| !id.is_empty())
    }
}

/// Why a list of widgets is not a layout.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayoutError {
    /// The widget at this position does not follow its parent's subtree.
    #[error("widget {0} is not in pre-order")]
    NotPreOrder(usize),
    /// The tree is deeper than any real screen.
    #[error("widgets are nested more than {} deep", Layout::MAX_DEPTH)]
    TooDeep,
    /// The tree is larger than any real screen.
    #[error("the screen has more than {} widgets", Layout::MAX_WIDGETS)]
    TooLarge,
}

/// The widgets of one screen in pre-order. Several roots (windows) are allowed, and so is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    widgets: Vec<Widget>,
    /// One past the last descendant of each widget.
    ends: Vec<usize>,
    depths: Vec<usize>,
    pub(super) reading: Cache,
}

impl Layout {
    pub const MAX_DEPTH: usize = 500;
    pub const MAX_WIDGETS: usize = 100_000;

    /// Checks that `widgets` are in pre-order and within the limits on size and depth.
    pub fn new(widgets: Vec<Widget>) -> Result<Self, LayoutError> {
        let (ends, depths) = nesting(widgets.iter().map(|widget| widget.parent))?;
        Ok(Layout { widgets, ends, depths, reading: Cache::default() })
    }

    /// The widgets in pre-order.
    pub fn widgets(&self) -> &[Widget] {
        &self.widgets
    }

    pub fn into_widgets(self) -> Vec<Widget> {
        self.widgets
    }

    /// Lets `edit` change each widget's id, and its text and description, which it gets with the widget's bounds.
    pub fn edit_texts(&mut self, mut edit: impl FnMut(Option<&mut String>, [Option<&mut String>; 2], [i32; 4])) {
        self.reading = Cache::default();
        for Widget { resource_id, text, description, bounds, .. } in &mut self.widgets {
            edit(resource_id.as_mut(), [text.as_mut(), description.as_mut()], *bounds);
        }
    }

    /// One past the last descendant of `idx`.
    pub fn end(&self, idx: usize) -> usize {
        self.ends[idx]
    }

    pub fn depth(&self, idx: usize) -> usize {
        self.depths[idx]
    }

    /// The children of `parent`, or the roots.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> + '_ {
        let (first, end) = parent.map_or((0, self.widgets.len()), |p| (p + 1, self.ends[p]));
        let within = move |idx: usize| (idx < end).then_some(idx);
        std::iter::successors(within(first), move |&idx| within(self.ends[idx]))
    }
}

/// One past the last descendant of each widget, and the depth of each.
pub(super) fn nesting(
    parents: impl ExactSizeIterator<Item = Option<usize>>,
) -> Result<(Vec<usize>, Vec<usize>), LayoutError> {
    let count = parents.len();
    if count > Layout::MAX_WIDGETS {
        return Err(LayoutError::TooLarge);
    }
    let (mut ends, mut depths) = (vec![count; count], Vec::with_capacity(count));
    let mut open: Vec<usize> = Vec::new();
    for (idx, parent) in parents.enumerate() {
        while open.last().copied() != parent {
            ends[open.pop().ok_or(LayoutError::NotPreOrder(idx))?] = idx;
        }
        if open.len() > Layout::MAX_DEPTH {
            return Err(LayoutError::TooDeep);
        }
        depths.push(open.len());
        open.push(idx);
    }
    Ok((ends, depths))
}

impl Layout {
    /// For tests: reads an indented outline such as `Button #save "Save" +click`, one widget a line.
    pub fn sketch(outline: &str) -> Layout {
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut widgets = Vec::new();
        for line in outline.lines().filter(|line| !line.trim().is_empty()) {
            let indent = line.len() - line.trim_start().len();
            open.retain(|&(outer, _)| outer < indent);
            let mut widget = Widget {
                parent: open.last().map(|&(_, idx)| idx),
                flags: Flags::VISIBLE | Flags::ENABLED,
                ..Widget::default()
            };
            for word in line.split_whitespace() {
                match word.split_at(1) {
                    ("#", id) => widget.resource_id = Some(format!("app:id/{id}")),
                    ("\"", text) => widget.text = Some(text.trim_end_matches('"').to_owned()),
                    ("+", "click") => widget.flags = widget.flags | Flags::CLICKABLE,
                    ("+", "checked") => widget.flags = widget.flags | Flags::CHECKED,
                    ("+", "edit") => widget.flags = widget.flags | Flags::EDITABLE,
                    ("+", "hidden") => widget.flags = widget.flags & Flags(!Flags::VISIBLE.0),
                    ("+", "disabled") => widget.flags = widget.flags & Flags(!Flags::ENABLED.0),
                    _ => widget.class = Some(format!("android.widget.{word}")),
                }
            }
            open.push((indent, widgets.len()));
            widgets.push(widget);
        }
        Layout::new(widgets).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_parents(parents: impl IntoIterator<Item = Option<usize>>) -> Result<Layout, LayoutError> {
        Layout::new(parents.into_iter().map(|parent| Widget { parent, ..Widget::default() }).collect())
    }

    #[test]
    fn children_skip_over_grandchildren() {
        let layout = with_parents([None, Some(0), Some(1), Some(0), None]).unwrap();
        assert_eq!(layout.children(Some(0)).collect::<Vec<_>>(), [1, 3]);
        assert_eq!(layout.children(None).collect::<Vec<_>>(), [0, 4]);
        assert_eq!(layout.children(Some(2)).count(), 0);
    }

    #[test]
    fn other_orders_and_excess_are_refused() {
        assert_eq!(with_parents([None, Some(0), Some(0), Some(1)]), Err(LayoutError::NotPreOrder(3)));
        assert_eq!(with_parents([Some(0)]), Err(LayoutError::NotPreOrder(0)));
        assert_eq!(with_parents((0..600usize).map(|i| i.checked_sub(1))), Err(LayoutError::TooDeep));
        assert_eq!(with_parents(vec![None; 100_001]), Err(LayoutError::TooLarge));
    }

    #[test]
    fn the_hash_sees_nesting() {
        assert_ne!(Layout::sketch("A\n B\n C").content_hash(), Layout::sketch("A\n B\n  C").content_hash());
    }
}
