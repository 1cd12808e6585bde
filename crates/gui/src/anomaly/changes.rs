//! The widgets in which two screens differ.

use tracelode_core::trace::{Layout, widget_name};

use super::edit::diff;
use super::tree::Tree;

/// A layout with what is known about it.
#[derive(Debug, Default)]
pub struct Shown {
    /// The activity, or the package of a screen outside the app.
    pub name: String,
    pub in_app: bool,
    pub layout: Layout,
    /// The widgets whose text is ignored.
    pub masked: Vec<bool>,
}

impl Shown {
    pub fn widget_name(&self, idx: usize) -> String {
        let widget = &self.layout.widgets()[idx];
        widget_name(widget.class.as_deref(), widget.id(), widget.caption())
    }
}

/// A difference, with positions in the layouts before and after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Removed(usize),
    Added(usize),
    /// The same widget with another text or state.
    Altered(usize, usize),
}

/// The visible widgets that a cheapest edit touches.
pub fn changes(before: &Shown, after: &Shown) -> Vec<Change> {
    // One name for both roots: they stand for no widget, so they must match each other.
    let (old, old_widgets) = Tree::new("", &before.layout, &before.masked);
    let (new, new_widgets) = Tree::new("", &after.layout, &after.masked);
    let (mut old_kept, mut new_kept) = (vec![false; old_widgets.len()], vec![false; new_widgets.len()]);
    let mut changes = Vec::new();
    for (x, y) in diff(&old.forest(), &new.forest()).pairs {
        if x > 0 && y > 0 && old.0[x].identity == new.0[y].identity {
            (old_kept[x - 1], new_kept[y - 1]) = (true, true);
            if old.0[x].label() != new.0[y].label() {
                changes.push(Change::Altered(old_widgets[x - 1], new_widgets[y - 1]));
            }
        }
    }
    let unmatched = |widgets: Vec<usize>, kept: Vec<bool>| {
        widgets.into_iter().zip(kept).filter_map(|(idx, kept)| (!kept).then_some(idx))
    };
    changes.extend(unmatched(old_widgets, old_kept).map(Change::Removed));
    changes.extend(unmatched(new_widgets, new_kept).map(Change::Added));
    changes
}

/// Whether two screens with these `changes` between them are versions of one, so that listing the
/// changes says more than naming the screens.
pub fn are_versions(a: &Shown, b: &Shown, changes: &[Change]) -> bool {
    let structural = changes.iter().filter(|change| !matches!(change, Change::Altered(..))).count();
    a.in_app && b.in_app && a.name == b.name && 3 * structural <= a.layout.widgets().len() + b.layout.widgets().len()
}
