//! The events that can be sent to a screen, and how often each deserves to be.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Action, Capture, Direction, Id, Input, Modifier, Region, Screen};
use tracelode_core::words::{Meaning, Words};

use super::aim::{Aim, aim};
use super::language::switch_language;

// Weights, against a button's 1.
const BACK: f64 = 0.6;
const LAUNCH: f64 = 0.12;
const ENTER: f64 = 0.6;
const ESCAPE: f64 = 0.25;
const TYPING: f64 = 1.5;
/// A tap on a field mostly just gives it the focus, and a long one selects its text.
const FOCUSING: f64 = 0.05;
/// A gesture that nothing says the widget takes.
const GUESS: f64 = 0.12;
const SWEEP: f64 = 0.4;
const MAX_LIST: f64 = 2.0;
const MAX_MENU: f64 = 12.0;

pub(super) const UNDO: &str = "CTRL+Z";
pub(super) const REDO: &str = "CTRL+Y";
/// For an app that listens for keys.
const SHORTCUTS: [(&str, f64); 7] = [
    (UNDO, 0.4),
    (REDO, 0.2),
    ("FORWARD_DEL", 0.1),
    ("CTRL+A", 0.04),
    ("CTRL+C", 0.04),
    ("CTRL+V", 0.04),
    ("DPAD_DOWN", 0.04),
];
/// A click on these means one thing, however it is made.
const PLAIN_CONTROLS: [&str; 9] =
    ["a", "button", "checkbox", "radio", "select", "option", "tab", "menuitem", "summary"];

/// An event name, with an input for each widget that shares it. What to type, and where to drag, is chosen later.
#[derive(Clone)]
pub(super) struct Offer {
    pub event: Id,
    pub inputs: Vec<(Aim, Input)>,
    pub weight: f64,
}

pub(super) fn key(name: &str, field: Option<usize>) -> Input {
    Input::Key(name.to_owned(), field)
}

fn offer(screen: Screen<'_>, inputs: impl IntoIterator<Item = Input>, weight: f64) -> Offer {
    let inputs = Vec::from_iter(inputs.into_iter().enumerate().map(|(nth, input)| (aim(screen, &input, nth), input)));
    Offer { event: inputs[0].0.event, inputs, weight }
}

/// The widgets with each key, in the order of their first.
fn grouped<K: Copy + Eq + std::hash::Hash>(widgets: impl Iterator<Item = (K, usize)>) -> Vec<(K, Vec<usize>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<usize>)>::new(), FxHashMap::default());
    for (key, idx) in widgets {
        let place = *places.entry(key).or_insert(groups.len());
        groups.extend((place == groups.len()).then(|| (key, Vec::new())));
        groups[place].1.push(idx);
    }
    groups
}

pub(super) fn offers(shown: &Capture, words: &Words) -> Vec<Offer> {
    let (screen, hints, mut offers) = (shown.layout.screen(), &shown.hints, Vec::new());
    let selectors = screen.selectors();
    let actions = (0..selectors.len()).flat_map(|idx| screen.actions(idx).map(move |it| ((it, &*selectors[idx]), idx)));
    for ((action, _), widgets) in grouped(actions).into_iter().filter(|(_, it)| !switch_language(shown, it, words)) {
        let mut add = |input: &dyn Fn(usize) -> Input, weight| {
            offers.push(offer(screen, widgets.iter().copied().map(input), weight))
        };
        let (first, class) = (widgets[0], screen.widget(widgets[0]).class.as_deref().unwrap_or_default());
        match action {
            Action::Touch if class == "select" => add(&Input::Touch, FOCUSING),
            // On the web only a combobox is a field that takes clicks, and then shows its options.
            Action::Touch if screen.is_field(first) => {
                add(&Input::Touch, if hints.is_desktop { 1.0 } else { FOCUSING })
            }
            Action::LongTouch if screen.is_field(first) => add(&Input::LongTouch, 2.0 * FOCUSING),
            Action::Touch => {
                add(&Input::Touch, breadth(screen, &widgets));
                let is_plain = PLAIN_CONTROLS.contains(&class);
                if hints.is_desktop && !is_plain && screen.actions(first).all(|it| it != Action::DoubleTouch) {
                    // A click only selects what can be moved about.
                    let can_move =
                        screen.upwards(first).take(2).any(|at| screen.actions(at).any(|it| it == Action::Drag));
                    add(&Input::DoubleTouch, if can_move { 1.0 } else { GUESS });
                }
                if hints.is_desktop
                    && widgets.len() > 1
                    && !matches!(class, "a" | "button" | "option" | "radio" | "tab" | "menuitem")
                {
                    add(&|idx| Input::ModifiedTouch(idx, Modifier::Shift), GUESS);
                    (!is_plain).then(|| add(&|idx| Input::ModifiedTouch(idx, Modifier::Ctrl), GUESS / 2.0));
                }
            }
            Action::LongTouch => add(&Input::LongTouch, 1.0),
            Action::DoubleTouch => add(&Input::DoubleTouch, 1.0),
            Action::RightClick => add(&Input::RightClick, 0.6),
            Action::Drag => add(&|idx| Input::Drag(idx, (0, 0)), 0.6),
            Action::SetText => add(&|idx| Input::SetText(idx, String::new()), TYPING),
            Action::Scroll => {
                let weights = if screen.meanings(first).has(Meaning::Sideways) {
                    [0.02, 0.02, 0.3, 0.5]
                } else {
                    [0.2, 0.4, 0.02, 0.02]
                };
                // A web page's tree has what is scrolled out of sight too.
                let share = if hints.is_desktop { 0.2 } else { 1.0 };
                Direction::ALL
                    .into_iter()
                    .zip(weights)
                    .for_each(|(way, weight)| add(&|idx| Input::Scroll(idx, way), share * weight));
            }
        }
    }
    // A sweep over the rows of a grid selects them.
    let is_in_grid =
        |&idx: &usize| hints.is_desktop && screen.is_row(idx) && screen.widget(idx).class.as_deref() == Some("tr");
    let rows = (0..selectors.len()).filter(is_in_grid).filter(|&idx| screen.actions(idx).all(|it| it != Action::Drag));
    for (_, rows) in grouped(rows.map(|idx| (&*selectors[idx], idx))).into_iter().filter(|(_, rows)| rows.len() > 2) {
        offers.push(offer(screen, rows.into_iter().map(|idx| Input::Drag(idx, (0, 0))), SWEEP));
    }
    let hovered = hints.widgets.iter().filter(|(_, hint)| hint.hears_hover).map(|(&idx, _)| (&*selectors[idx], idx));
    offers.extend(
        grouped(hovered).into_iter().map(|(_, widgets)| offer(screen, widgets.into_iter().map(Input::Hover), GUESS)),
    );
    let shortcuts = SHORTCUTS.into_iter().filter(|_| hints.hears_keys);
    let keys = shortcuts.chain(hints.is_desktop.then_some(("ESCAPE", GUESS))).chain([("BACK", BACK)]);
    offers.extend(keys.map(|(name, weight)| offer(screen, [key(name, None)], weight)));
    offers.push(offer(screen, [Input::Launch], LAUNCH));
    offers
}

/// For a field that is being edited.
pub(super) fn keys_in(screen: Screen<'_>, field: usize) -> [Offer; 2] {
    [("ENTER", ENTER), ("ESCAPE", ESCAPE)].map(|(name, weight)| offer(screen, [key(name, Some(field))], weight))
}

/// A long list must not swamp the buttons around it, but each entry of a menu or tab bar is as good as a button.
fn breadth(screen: Screen<'_>, widgets: &[usize]) -> f64 {
    let [first, second, ..] = *widgets else { return 1.0 };
    let (count, class) = (widgets.len() as f64, screen.widget(first).class.as_deref().unwrap_or_default());
    let is_in_menu =
        class != "option" && screen.upwards(first).take(3).any(|idx| screen.region(idx) == Some(Region::Menu));
    // Buttons that each say something else, unlike the Delete button of every row.
    let are_links = (class == "a" || class.ends_with("utton") || class.ends_with("Link"))
        && screen.widget(first).caption() != screen.widget(second).caption()
        && count <= MAX_MENU;
    if is_in_menu || are_links { count.min(MAX_MENU) } else { count.sqrt().min(MAX_LIST) }
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::{Hints, Layout};

    use super::*;

    fn weights(outline: &str, hints: Hints) -> Vec<(&'static str, usize, f64)> {
        let offers =
            offers(&Capture { layout: Layout::sketch(outline), hints, ..Capture::default() }, &Words::in_use());
        offers.iter().map(|offer| (offer.inputs[0].1.kind(), offer.inputs.len(), offer.weight)).collect()
    }

    #[test]
    fn a_long_list_weighs_as_two_buttons_and_a_tab_bar_as_its_tabs() {
        let rows = "  Row +click\n".repeat(50);
        let tabs = "  Text +click\n".repeat(5);
        let found =
            weights(&format!("Frame\n ListView #notes\n{rows} Linear #tabs\n{tabs} Button +click"), Hints::default());
        assert_eq!(found[..3], [("touch", 50, 2.0), ("touch", 5, 5.0), ("touch", 1, 1.0)]);
    }

    #[test]
    fn a_field_that_takes_clicks_is_as_good_as_a_button_only_on_a_desktop() {
        let weight = |is_desktop| weights("Frame\n Edit +edit +click", Hints { is_desktop, ..Hints::default() })[0];
        assert_eq!([weight(true), weight(false)], [("touch", 1, 1.0), ("touch", 1, FOCUSING)]);
    }

    #[test]
    fn only_a_desktop_gets_modifiers_and_shortcuts() {
        let count = |hints| weights("ListView\n Row +click\n Row +click", hints).len();
        let desktop = Hints { is_desktop: true, ..Hints::default() };
        assert_eq!(
            [count(Hints::default()), count(desktop.clone()), count(Hints { hears_keys: true, ..desktop })],
            [3, 7, 14]
        );
    }
}
