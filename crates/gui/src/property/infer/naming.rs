//! Writes selectors for recorded widgets.

use tracelode_core::trace::{Flags, Layout, label, short_class, short_id};

use crate::property::selector::{quote, word};

/// The ancestors without an id that a path names.
const MAX_UNNAMED: usize = 3;

/// Its id, or else its class.
pub(super) fn part(layout: &Layout, idx: usize) -> String {
    let widget = &layout.widgets()[idx];
    let class = || widget.class.as_deref().map_or("*".to_owned(), |class| word("", short_class(class)));
    widget.id().map_or_else(class, |id| word("#", short_id(id)))
}

/// The same, with its position if an earlier sibling would match too.
pub(super) fn own_part(layout: &Layout, idx: usize) -> String {
    let (widgets, own) = (layout.widgets(), part(layout, idx));
    let is_namesake = |&it: &usize| {
        let is_alike =
            widgets[idx].id().map_or(widgets[it].class == widgets[idx].class, |id| widgets[it].id() == Some(id));
        is_alike && widgets[it].flags.has(Flags::VISIBLE)
    };
    let namesakes: Vec<usize> = layout.children(widgets[idx].parent).filter(is_namesake).collect();
    match namesakes.iter().position(|&it| it == idx) {
        Some(nth) if namesakes.len() > 1 => format!("{own}[{}]", nth + 1),
        _ => own,
    }
}

/// From the nearest widget with an id down to this one.
pub(super) fn path(layout: &Layout, idx: usize) -> String {
    let mut parts = Vec::new();
    for at in std::iter::successors(Some(idx), |&at| layout.widgets()[at].parent).take(MAX_UNNAMED + 1) {
        parts.insert(0, own_part(layout, at));
        if layout.widgets()[at].id().is_some() {
            break;
        }
    }
    parts.join(" > ")
}

/// For a widget that is in no row of data.
pub(super) fn control(layout: &Layout, idx: usize) -> String {
    let (widgets, own) = (layout.widgets(), &layout.widgets()[idx]);
    let has_own_id = own.id().is_some_and(|id| widgets.iter().filter(|it| it.id() == Some(id)).count() == 1);
    match label(layout, idx).filter(|_| !own.flags.has(Flags::EDITABLE)) {
        _ if has_own_id => part(layout, idx),
        Some(caption) if own.caption() == Some(caption) => format!("{} {}", part(layout, idx), quote(caption)),
        Some(caption) => quote(caption),
        None => path(layout, idx),
    }
}
