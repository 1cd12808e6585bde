//! The name of an input, by which it is known on other screens.

use tracelode_core::trace::{Id, Input, Screen, event_id, label};

/// Rows from this one on share a slot.
const LAST_SLOT: usize = 15;

/// An event, and which of the widgets that share its name it went to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Aim {
    pub(super) event: Id,
    /// Its gesture and its widget's class.
    pub(super) sort: Id,
    /// Its gesture and its widget's id, which controls in many places may share.
    pub(super) id: Option<Id>,
    /// Tells the entries of a menu apart.
    pub(super) label: Id,
    /// Tells the first row of a list from the last.
    pub(super) slot: usize,
    pub(super) is_in_row: bool,
}

/// For an input to the `nth` of the widgets that share its name.
pub(super) fn aim(screen: Screen<'_>, input: &Input, nth: usize) -> Aim {
    let (selector, caption) =
        input.target().map(|idx| (&*screen.selectors()[idx], label(screen.layout, idx))).unwrap_or_default();
    let (event, class) =
        (event_id(input.kind(), selector), input.target().and_then(|idx| screen.widget(idx).class.as_deref()));
    Aim {
        event: input.detail().map_or(event, |detail| event.then(Id::of(detail).0)),
        sort: event_id(input.kind(), class.unwrap_or_default()).then(Id::of(input.detail().unwrap_or_default()).0),
        id: input.target().and_then(|idx| screen.widget(idx).id()).map(|id| event_id(input.kind(), id)),
        label: Id::of(caption.unwrap_or_default()),
        slot: nth.min(LAST_SLOT),
        is_in_row: input.target().is_some_and(|idx| screen.row_around(idx).is_some()),
    }
}
