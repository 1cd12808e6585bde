//! The events that can be sent to a screen, and how often each deserves to be.

use tracelode_core::trace::{Action, Direction, Flags, Id, Input};

use super::avoid::Avoided;
use super::screen::{Aim, ScreenControls, event_name};
use super::words::{code_names, mentions};

// Weights, against a button's 1.
const BACK: f64 = 0.6;
const LAUNCH: f64 = 0.12;
const ENTER: f64 = 0.6;
const ESCAPE: f64 = 0.25;
const TYPING: f64 = 1.5;
const MAX_LIST: f64 = 2.0;
const MAX_MENU: f64 = 12.0;

const MENU_WORDS: &[&str] = &[
    "menu",
    "menuitem",
    "tab",
    "tabs",
    "tablist",
    "nav",
    "navbar",
    "navigation",
    "drawer",
    "filters",
    "toolbar",
    "option",
    "options",
    "radio",
];
const LINK_WORDS: &[&str] = &["a", "link", "button"];

/// An event name, with an input for each widget that shares it. What to type is chosen later.
pub(super) struct Offer {
    pub event: Id,
    pub inputs: Vec<(Aim, Input)>,
    pub weight: f64,
    /// Whether every screen of this type offers it.
    pub is_constant: bool,
}

pub(super) fn key(name: &str, field: Option<usize>) -> Input {
    Input::Key(name.to_owned(), field)
}

/// What a screen of the app offers. `typed_in` is the field that was typed into last, if it is still there.
pub(super) fn offers(screen: &ScreenControls, avoided: &Avoided, typed_in: Option<usize>) -> Vec<Offer> {
    let mut offers = Vec::new();
    let mut add = |inputs: Vec<Input>, weight: f64, is_constant: bool| {
        let Some(first) = inputs.first() else { return };
        let selector = first.target().map_or("", |idx| &screen.selectors[idx]);
        let event = event_name(first.kind(), selector, first.detail().unwrap_or_default());
        let aimed = inputs.into_iter().enumerate().map(|(nth, input)| (Aim::new(event, nth), input));
        let inputs = aimed.filter(|(_, input)| avoided.allows(screen, input)).collect();
        offers.push(Offer { event, inputs, weight, is_constant });
    };
    for handlers in &screen.handlers {
        let widgets = &handlers.widgets;
        let each = |input: &dyn Fn(usize) -> Input| widgets.iter().map(|&idx| input(idx)).collect();
        match handlers.action {
            // A tap on a field mostly just gives it the focus, and a long one selects its text.
            Action::Touch | Action::LongTouch if screen.layout().widgets()[widgets[0]].flags.has(Flags::EDITABLE) => {
                add(each(if handlers.action == Action::Touch { &Input::Touch } else { &Input::LongTouch }), 0.1, true)
            }
            Action::Touch => add(each(&Input::Touch), breadth(screen, widgets), true),
            Action::LongTouch => add(each(&Input::LongTouch), 1.0, true),
            Action::DoubleTouch => add(each(&Input::DoubleTouch), 1.0, true),
            Action::SetText => add(each(&|idx| Input::SetText(idx, String::new())), TYPING, true),
            Action::Scroll => {
                for (direction, weight) in Direction::ALL.into_iter().zip(scroll_weights(screen, widgets[0])) {
                    add(each(&|idx| Input::Scroll(idx, direction)), weight, true);
                }
            }
        }
    }
    let is_being_edited = |&idx: &usize| {
        let field = &screen.layout().widgets()[idx];
        field.flags.has(Flags::FOCUSED) && field.text.as_ref().is_some_and(|text| !text.is_empty())
    };
    if let Some(field) = typed_in.or_else(|| screen.handling(Action::SetText).find(is_being_edited)) {
        add(vec![key("ENTER", Some(field))], ENTER, false);
        add(vec![key("ESCAPE", Some(field))], ESCAPE, false);
    }
    add(vec![key("BACK", None)], BACK, true);
    add(vec![Input::Launch], LAUNCH, true);
    offers.retain(|offer| !offer.inputs.is_empty());
    offers
}

/// A long list must not swamp the buttons around it, but each entry of a menu or tab bar is as good as a button.
fn breadth(screen: &ScreenControls, widgets: &[usize]) -> f64 {
    let [first, second, ..] = *widgets else { return 1.0 };
    let (all, count) = (screen.layout().widgets(), widgets.len() as f64);
    let is_called_menu = mentions(screen.upwards(first).take(3).flat_map(|idx| code_names(&all[idx])), MENU_WORDS);
    // Buttons that each say something else, unlike the Delete button of every row.
    let are_links = mentions(code_names(&all[first]).take(1), LINK_WORDS)
        && all[first].caption() != all[second].caption()
        && count <= MAX_MENU;
    if is_called_menu || are_links { count.min(MAX_MENU) } else { count.sqrt().min(MAX_LIST) }
}

/// In the order of [`Direction::ALL`].
fn scroll_weights(screen: &ScreenControls, idx: usize) -> [f64; 4] {
    let is_sideways = mentions(code_names(&screen.layout().widgets()[idx]), &["horizontal", "pager", "carousel"]);
    if is_sideways { [0.02, 0.02, 0.3, 0.5] } else { [0.2, 0.4, 0.02, 0.02] }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weights(outline: &str, typed_in: Option<usize>) -> Vec<(&'static str, usize, f64)> {
        let offers = offers(&ScreenControls::sketch(outline), &Avoided::default(), typed_in);
        offers.iter().map(|offer| (offer.inputs[0].1.kind(), offer.inputs.len(), offer.weight)).collect()
    }

    #[test]
    fn a_long_list_weighs_as_two_buttons_and_a_tab_bar_as_its_tabs() {
        let rows = "  Row +click\n".repeat(50);
        let tabs = "  Text +click\n".repeat(5);
        let found = weights(&format!("Frame\n ListView #notes\n{rows} Linear #tabs\n{tabs} Button +click"), None);
        assert_eq!(found[..3], [("touch", 50, 2.0), ("touch", 5, 5.0), ("touch", 1, 1.0)]);
    }

    #[test]
    fn enter_and_escape_are_offered_only_after_typing() {
        let keys = |typed_in| weights("Frame\n Edit +edit", typed_in).iter().filter(|it| it.0 == "key").count();
        assert_eq!((keys(None), keys(Some(1))), (1, 3));
    }
}
