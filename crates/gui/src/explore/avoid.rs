//! Keeps exploration off the controls that the user named.

use tracelode_core::trace::{Action, Flags, Input, Screen, widget_at};

use super::screen::ScreenControls;
use super::words::{contains_loosely, names};

/// Parts of the captions or ids of controls.
#[derive(Clone, Debug, Default)]
pub struct Avoided(pub Vec<String>);

impl Avoided {
    pub(super) fn allows(&self, screen: &ScreenControls, input: &Input) -> bool {
        match input {
            _ if self.0.is_empty() => true,
            Input::Scroll(..) => true,
            Input::Key(name, Some(field)) if name == "ENTER" => !self.submits_to_one(screen, *field),
            _ => input.target().is_none_or(|idx| !self.covers(screen, idx)),
        }
    }

    /// For an input of one who does not see the tree: a tap at a point, or a key wherever the focus is.
    pub fn allows_blind(&self, shown: impl FnOnce() -> Screen, input: &Input) -> bool {
        if self.0.is_empty() {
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
        let is_control =
            |idx| screen.upwards(idx).any(|it| Action::offered(screen.layout(), it).any(|it| it != Action::Scroll));
        aimed.filter(|aimed| aimed.target().is_some_and(is_control)).is_none_or(|aimed| self.allows(&screen, &aimed))
    }

    /// A tap can land on anything inside its widget, and can rise to a control around it.
    fn covers(&self, screen: &ScreenControls, idx: usize) -> bool {
        let (layout, widgets) = (screen.layout(), screen.layout().widgets());
        let around = screen.upwards(idx).skip(1).filter(|&outer| widgets[outer].flags.has(Flags::CLICKABLE));
        let shown = (idx..layout.end(idx)).chain(around).filter(|&at| widgets[at].flags.has(Flags::VISIBLE));
        shown.flat_map(|at| names(&widgets[at])).any(|name| self.0.iter().any(|part| contains_loosely(name, part)))
    }

    /// ENTER in a field presses its form's button, which is taken to be among the closest that follow it.
    fn submits_to_one(&self, screen: &ScreenControls, field: usize) -> bool {
        let is_button = |&idx: &usize| {
            let flags = screen.layout().widgets()[idx].flags;
            idx > field && !flags.has(Flags::EDITABLE) && !flags.has(Flags::CHECKABLE)
        };
        let buttons: Vec<usize> = screen.handling(Action::Touch).filter(is_button).collect();
        let mut ends = screen.upwards(field).skip(1).map(|outer| screen.layout().end(outer));
        let Some(end) = ends.find(|&end| buttons.iter().any(|&button| button < end)) else { return false };
        buttons.iter().any(|&button| button < end && self.covers(screen, button))
    }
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
        let avoided = Avoided(vec!["log out".into(), "pay".into()]);
        let allowed = [1, 5, 6, 9].map(|idx| avoided.allows(&screen, &Input::Touch(idx)));
        assert_eq!(allowed, [false, false, false, true]);
        assert_eq!([4, 8].map(|field| avoided.allows(&screen, &key("ENTER", Some(field)))), [false, true]);
    }
}
