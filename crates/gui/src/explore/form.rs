//! Finishes what typing began: fills the form's other fields and submits it. By chance alone, data is seldom created.

use tracelode_core::trace::{Action, Flags, Input, label};

use super::field::{Wanted, wanted};
use super::offers::Offer;
use super::rng::Rng;
use super::screen::{Aim, ScreenControls};
use super::words::{mentions, names};

/// Of going on to submit. The rest are drafts that get cancelled or left behind.
const FINISH_CHANCE: f64 = 0.85;
const FILL_EMPTY_CHANCE: f64 = 0.92;
const OVERWRITE_CHANCE: f64 = 0.4;

const SUBMIT_WORDS: &[&str] = &[
    "save", "add", "ok", "done", "submit", "create", "send", "post", "go", "login", "signin", "sign", "register",
    "apply", "confirm", "next", "continue", "update", "rename", "insert", "publish",
];
const CANCEL_WORDS: &[&str] = &["cancel", "close", "clear", "delete", "remove", "discard", "back", "up", "reset"];

/// A field by its selector and its place among those that share it, since typing can move it in the tree.
type Field = (String, usize);

#[derive(Default)]
pub(super) struct Form {
    /// The fields typed into, in order, since the last input of another kind.
    typed: Vec<Field>,
    /// Whether ENTER was pressed and changed nothing.
    ignores_enter: bool,
}

fn namesakes<'a>(screen: &'a ScreenControls, selector: &'a str) -> impl Iterator<Item = usize> {
    screen.handling(Action::SetText).filter(move |&idx| screen.selectors[idx] == selector)
}

fn find(screen: &ScreenControls, (selector, nth): &Field) -> Option<usize> {
    namesakes(screen, selector).nth(*nth)
}

impl Form {
    pub fn note(&mut self, before: &ScreenControls, input: &Input, has_changed: bool) {
        match input {
            Input::SetText(field, _) => {
                let selector = &before.selectors[*field];
                self.typed.push((selector.clone(), namesakes(before, selector).take_while(|idx| idx != field).count()));
            }
            Input::Key(name, _) if name == "ENTER" && !has_changed && !self.ignores_enter => self.ignores_enter = true,
            _ => *self = Form::default(),
        }
    }

    /// The field that was typed into last.
    pub fn field(&self, screen: &ScreenControls) -> Option<usize> {
        find(screen, self.typed.last()?)
    }

    /// The next input towards submitting, unless nothing was typed or the form is left as it is.
    pub fn next(&self, screen: &ScreenControls, offers: &[Offer], rng: &mut Rng) -> Option<(Aim, Input)> {
        let field = self.field(screen)?;
        let inputs = || offers.iter().flat_map(|offer| &offer.inputs);
        let is_search = wanted(screen, field) == Wanted::Search;
        let done: Vec<usize> = self.typed.iter().filter_map(|typed| find(screen, typed)).collect();
        let is_due = |other: usize, rng: &mut Rng| {
            let is_empty = screen.layout().widgets()[other].text.as_deref().is_none_or(str::is_empty);
            !done.contains(&other)
                && screen.is_in_row(other) == screen.is_in_row(field)
                && wanted(screen, other) != Wanted::Search
                && rng.chance(if is_empty { FILL_EMPTY_CHANCE } else { OVERWRITE_CHANCE })
        };
        if !is_search
            && !self.ignores_enter
            && let Some(fill) = inputs().find(|(_, it)| matches!(it, Input::SetText(other, _) if is_due(*other, rng)))
        {
            return Some(fill.clone());
        }
        // Many searches show their results as the query is typed, and those are worth using.
        if !rng.chance(if is_search { 0.4 } else { FINISH_CHANCE }) {
            return None;
        }
        let weight = |input: &Input| match input {
            Input::Key(name, Some(_)) if name == "ENTER" && !self.ignores_enter => 1.0,
            Input::Key(name, Some(_)) if name == "ESCAPE" => 0.08,
            Input::Touch(button) => submit_weight(screen, field, *button, is_search),
            _ => 0.0,
        };
        rng.weighted(inputs().map(|aimed| (aimed, weight(&aimed.1)))).cloned()
    }
}

/// How likely `button` submits `field`, against ENTER's 1: by what it says, and by how near it is in the tree.
fn submit_weight(screen: &ScreenControls, field: usize, button: usize, is_search: bool) -> f64 {
    let (layout, widget) = (screen.layout(), &screen.layout().widgets()[button]);
    let says = |words| mentions(names(widget).chain(label(layout, button)), words);
    let levels = screen.upwards(field).take_while(|&outer| !(outer..layout.end(outer)).contains(&button)).count();
    let nearness = 1.0 / levels.max(1) as f64;
    if widget.flags.has(Flags::EDITABLE) || widget.flags.has(Flags::CHECKABLE) {
        0.0
    } else if says(if is_search { &["search", "go", "find"] } else { SUBMIT_WORDS }) {
        2.0 + 2.0 * nearness
    } else if says(CANCEL_WORDS) || screen.is_in_row(button) && !screen.is_in_row(field) {
        0.0
    } else {
        0.2 * nearness * nearness
    }
}
