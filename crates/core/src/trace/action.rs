//! Which events a widget handles, and which widget handles an event.

use super::selector::is_list_class;
use super::{Flags, Layout};

/// A kind of event that a widget can declare it handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Action {
    Touch,
    LongTouch,
    DoubleTouch,
    Scroll,
    SetText,
    RightClick,
    Drag,
}

impl Action {
    /// What a widget handles now. A list that says it is clickable means that its rows are.
    pub(super) fn offered(layout: &Layout, idx: usize) -> impl Iterator<Item = Action> + use<> {
        let widget = &layout.widgets()[idx];
        let list = widget.parent.map(|parent| &layout.widgets()[parent]).filter(|parent| is_list_class(parent));
        let taps = widget.flags.when(!is_list_class(widget)) | list.map(|list| list.flags).unwrap_or_default();
        let usable = widget.flags.has(Flags::VISIBLE | Flags::ENABLED);
        [
            (Action::Touch, taps.has(Flags::CLICKABLE) || widget.flags.has(Flags::CHECKABLE)),
            (Action::LongTouch, taps.has(Flags::LONG_CLICKABLE)),
            (Action::DoubleTouch, widget.flags.has(Flags::DOUBLE_CLICKABLE)),
            (Action::Scroll, widget.flags.has(Flags::SCROLLABLE)),
            (Action::SetText, widget.flags.has(Flags::EDITABLE)),
            (Action::RightClick, widget.flags.has(Flags::CONTEXT_CLICKABLE)),
            (Action::Drag, widget.flags.has(Flags::DRAGGABLE)),
        ]
        .into_iter()
        .filter_map(move |(action, handles)| (usable && handles).then_some(action))
    }
}

/// The widget that a touch at this point reaches.
pub fn widget_at(layout: &Layout, (x, y): (i32, i32)) -> Option<usize> {
    let under = layout.widgets().iter().enumerate().filter(|(_, widget)| {
        let [x1, y1, x2, y2] = widget.bounds;
        widget.flags.has(Flags::VISIBLE) && (x1..x2).contains(&x) && (y1..y2).contains(&y)
    });
    // Later widgets are drawn on top, and a touch rises to the first that handles it.
    under.map(|(idx, _)| idx).max_by_key(|&idx| (Action::offered(layout, idx).next().is_some(), idx))
}
