//! Which events a widget handles, and which widget handles an event.

use super::selector::is_list_class;
use super::{Flags, Layout};

/// A kind of event that a widget can declare it handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Action {
    Touch,
    LongTouch,
    DoubleTouch,
    Scroll,
    SetText,
}

impl Action {
    /// What a widget handles now. A list that says it is clickable means that its rows are.
    pub fn offered(layout: &Layout, idx: usize) -> impl Iterator<Item = Action> + use<> {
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
        ]
        .into_iter()
        .filter_map(move |(action, handles)| (usable && handles).then_some(action))
    }
}

/// The widget that receives an event of this `kind` aimed at `idx`. A touch rises to the first
/// widget that takes touches, or else to the row that it is in.
pub fn receiver(layout: &Layout, is_row: &[bool], idx: usize, kind: &str) -> usize {
    if kind != Action::Touch.into_str() && kind != Action::LongTouch.into_str() {
        return idx;
    }
    let widgets = layout.widgets();
    let upwards = || std::iter::successors(Some(idx), |&at| widgets[at].parent);
    // A disabled button still swallows the touch.
    let takes_touches = |&at: &usize| {
        let swallows = widgets[at].flags.has(Flags::CLICKABLE) && !is_list_class(&widgets[at]);
        swallows || Action::offered(layout, at).any(|action| matches!(action, Action::Touch | Action::LongTouch))
    };
    upwards().find(takes_touches).or_else(|| upwards().find(|&at| is_row[at])).unwrap_or(idx)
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

#[cfg(test)]
mod tests {
    use super::super::rows;
    use super::*;

    #[test]
    fn a_tap_on_text_goes_to_the_control_or_row_around_it() {
        let layout = Layout::sketch(
            "Frame
              Card +click
               TextView
              ListView +click
               Linear
                TextView
              TextView",
        );
        let receive = |idx, kind| receiver(&layout, &rows(&layout), idx, kind);
        assert_eq!([receive(2, "touch"), receive(5, "touch"), receive(6, "touch"), receive(2, "scroll")], [1, 4, 6, 2]);
        assert_eq!((Action::offered(&layout, 3).count(), Action::offered(&layout, 4).count()), (0, 1));
    }
}
