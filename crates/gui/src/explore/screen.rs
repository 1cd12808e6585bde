//! A screen as exploration sees it: what it offers, under the names that the pipeline `model` gives to events.

use std::sync::Arc;

use tracelode_core::trace::{Capture, Digest, Flags, Hint, Id, Input, Layout, Screen, label};
use tracelode_core::words::{Meanings, Words};

use super::aim::{Aim, aim};
use super::offers::{Offer, offers};
use super::words::{meanings, names};

/// An input that was tried.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub from: Spot,
    pub aim: Aim,
    /// `None` if it was not delivered, or its outcome is not known.
    pub to: Option<Spot>,
    /// Whether it was the first of its run.
    pub is_first: bool,
}

/// What is remembered of a screen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spot {
    pub(super) layout: Id,
    /// Its activity or route, or the package of another app.
    pub(super) route: Arc<str>,
    /// As in [`Screen::events`], which decide its page.
    pub(super) events: Arc<[Id]>,
    /// The names of its offers, which include keys and directions. Sorted.
    pub(super) offered: Arc<[Id]>,
    /// The names that a tap on each of its disabled controls would have.
    pub(super) disabled: Arc<[Id]>,
    /// The number of rows in its longest list.
    pub(super) rows: usize,
    pub(super) in_app: bool,
}

pub struct ScreenControls {
    pub(super) shown: Capture,
    pub(super) spot: Spot,
    pub(super) offers: Vec<Offer>,
    pub(super) words: Arc<Words>,
}

impl Default for ScreenControls {
    fn default() -> Self {
        ScreenControls::new(Capture::default())
    }
}

impl ScreenControls {
    pub fn new(shown: Capture) -> Self {
        let words = Words::in_use();
        let (mut place, offers) = (Digest::default(), offers(&shown, &words));
        place.text(shown.package.as_str()).text(shown.activity.as_deref());
        let mut offered = Vec::from_iter(offers.iter().map(|offer| offer.event).filter(|_| shown.in_app));
        offered.sort_unstable();
        let screen = shown.layout.screen();
        let is_disabled = |&idx: &usize| screen.is_control(idx) && !screen.widget(idx).flags.has(Flags::ENABLED);
        let disabled = (0..shown.layout.widgets().len()).filter(is_disabled);
        let spot = Spot {
            layout: place.finish().then(shown.layout.content_hash().0),
            route: if shown.in_app { shown.activity.as_deref().unwrap_or_default() } else { &shown.package }.into(),
            events: if shown.in_app { screen.events() } else { Vec::new() }.into(),
            offered: offered.into(),
            disabled: disabled.map(|idx| aim(screen, &Input::Touch(idx), 0).event).collect(),
            rows: offers.iter().map(|offer| offer.inputs.len()).max().unwrap_or(0),
            in_app: shown.in_app,
        };
        ScreenControls { shown, spot, offers, words }
    }

    pub fn spot(&self) -> Spot {
        self.spot.clone()
    }

    /// `None` if the screen lacks the input's widget.
    pub fn aim(&self, input: &Input) -> Option<Aim> {
        let Some(target) = input.target() else { return Some(aim(self.screen(), input, 0)) };
        self.layout().widgets().get(target)?;
        let input = input.clone().aimed_at(self.screen().receiver(target, input.kind()));
        let own = aim(self.screen(), &input, 0);
        let namesakes = self.offers.iter().filter(|offer| offer.event == own.event).flat_map(|offer| &offer.inputs);
        Some(namesakes.into_iter().find(|(_, other)| other.target() == input.target()).map_or(own, |(aim, _)| *aim))
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.shown.layout
    }

    pub(super) fn screen(&self) -> Screen<'_> {
        self.shown.layout.screen()
    }

    pub(super) fn hint(&self, idx: usize) -> &Hint {
        self.shown.hints.of(idx)
    }

    pub(super) fn class(&self, idx: usize) -> &str {
        self.layout().widgets()[idx].class.as_deref().unwrap_or_default()
    }

    pub(super) fn subtree(&self, idx: usize) -> std::ops::Range<usize> {
        idx..self.layout().end(idx)
    }

    /// What a control's id and caption mean, or else the end of its address.
    pub(super) fn says(&self, idx: usize) -> Meanings {
        let (widget, url) = (self.screen().widget(idx), self.hint(idx).url.as_deref());
        let path = url.filter(|_| widget.text.is_none()).and_then(|url| url.split('?').next());
        let ending = path.into_iter().flat_map(|path| path.rsplit('/').take(2));
        meanings(&self.words, names(widget).chain(label(self.layout(), idx)).chain(ending))
    }
}

#[cfg(test)]
impl ScreenControls {
    pub(super) fn sketch(outline: &str) -> ScreenControls {
        ScreenControls::new(Capture { in_app: true, layout: Layout::sketch(outline), ..Capture::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_share_an_event_and_differ_in_their_slot() {
        let screen =
            ScreenControls::sketch("Frame\n ListView #l\n  Row +click\n   Text \"b\"\n  Row +click\n   Text \"c\"");
        let [first, text_of_second] = [2, 5].map(|idx| screen.aim(&Input::Touch(idx)).unwrap());
        assert_eq!((first.event, first.slot, text_of_second.slot), (text_of_second.event, 0, 1));
        assert_eq!(screen.aim(&Input::Touch(99)), None);
    }
}
