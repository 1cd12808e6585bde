//! Keeps exploration off the controls that the user named, and off the account that it is logged in with.

use tracelode_core::trace::{Action, Capture, Flags, Input, widget_at};

use super::account::Account;
use super::screen::ScreenControls;
use super::words::{contains_loosely, names};

#[derive(Clone, Debug, Default)]
pub struct Avoided {
    /// Parts of the captions or ids of controls.
    pub names: Vec<String>,
    pub account: Option<Account>,
}

impl Avoided {
    /// Tells whether an input to this screen is allowed.
    pub(super) fn on<'a>(&'a self, screen: &'a ScreenControls) -> impl Fn(&Input) -> bool {
        let of_account = self.account.as_ref().map(|account| account.widgets(screen)).unwrap_or_default();
        let is_named = |idx: usize| {
            let mut own = names(screen.screen().widget(idx));
            own.any(|name| self.names.iter().any(|part| contains_loosely(name, part)))
        };
        let is_marked = |idx: usize| of_account.get(idx) == Some(&true) || !self.names.is_empty() && is_named(idx);
        let is_shown = |idx: usize| screen.screen().widget(idx).flags.has(Flags::VISIBLE);
        let marked =
            Vec::from_iter((0..screen.layout().widgets().len()).filter(|&idx| is_shown(idx) && is_marked(idx)));
        move |input| match input {
            _ if marked.is_empty() => true,
            Input::Scroll(..) | Input::Hover(_) => true,
            Input::Key(name, Some(field)) if name == "ENTER" => !submits_to_one(screen, *field, &marked),
            _ => input.target().is_none_or(|idx| !covers(screen, idx, &marked)),
        }
    }

    /// For an input of one who does not see the tree: a tap at a point, or a key wherever the focus is.
    pub fn allows_blind(&self, shown: impl FnOnce() -> Capture, input: &Input) -> bool {
        if self.names.is_empty() {
            return true;
        }
        let screen = ScreenControls::new(shown());
        let focus = screen.layout().widgets().iter().position(|widget| widget.flags.has(Flags::FOCUSED));
        let aimed = match input {
            Input::Tap(point) => widget_at(screen.layout(), *point).map(Input::Touch),
            Input::Type(text) => focus.map(|field| Input::SetText(field, text.clone())),
            Input::Key(name, None) if name == "ENTER" => Some(Input::Key(name.clone(), focus)),
            _ => None,
        };
        // A tap on the bare window reaches none of the controls in it.
        let is_control = |idx| screen.screen().upwards(idx).any(|it| screen.screen().is_control(it));
        aimed.filter(|aimed| aimed.target().is_some_and(is_control)).is_none_or(|aimed| self.on(&screen)(&aimed))
    }
}

/// A tap can land on anything inside its widget, and can rise to a control around it. `marked` is sorted.
fn covers(screen: &ScreenControls, idx: usize, marked: &[usize]) -> bool {
    let takes_taps = |&outer: &usize| screen.screen().widget(outer).flags.has(Flags::CLICKABLE);
    marked.get(marked.partition_point(|&at| at < idx)).is_some_and(|at| screen.subtree(idx).contains(at))
        || screen.screen().upwards(idx).filter(takes_taps).any(|outer| marked.binary_search(&outer).is_ok())
}

/// ENTER in a field presses its form's button, which is taken to be among the closest that follow it.
fn submits_to_one(screen: &ScreenControls, field: usize, marked: &[usize]) -> bool {
    let is_button = |&idx: &usize| {
        let flags = screen.screen().widget(idx).flags;
        screen.screen().actions(idx).any(|it| it == Action::Touch)
            && !flags.has(Flags::EDITABLE)
            && !flags.has(Flags::CHECKABLE)
    };
    let buttons = Vec::from_iter((field + 1..screen.layout().widgets().len()).filter(is_button));
    let mut ends = screen.screen().upwards(field).skip(1).map(|outer| screen.layout().end(outer));
    let Some(end) = ends.find(|&end| buttons.iter().any(|&button| button < end)) else { return false };
    buttons.iter().any(|&button| button < end && covers(screen, button, marked))
}

#[cfg(test)]
mod tests {
    use super::super::offers::key;
    use super::*;

    #[test]
    fn a_named_control_is_reached_neither_by_a_tap_near_it_nor_by_enter() {
        let screen = ScreenControls::sketch(
            "Frame
              Card +click
               Text \"Logout\"
              Form
               Edit #card +edit
               Button #payNow +click
                Icon +click
              Form
               Edit #coupon +edit
               Button #apply +click",
        );
        let avoided = Avoided { names: vec!["log out".into(), "pay".into()], account: None };
        let allowed = [1, 5, 6, 9].map(|idx| avoided.on(&screen)(&Input::Touch(idx)));
        assert_eq!(allowed, [false, false, false, true]);
        assert_eq!([4, 8].map(|field| avoided.on(&screen)(&key("ENTER", Some(field)))), [false, true]);
    }
}
