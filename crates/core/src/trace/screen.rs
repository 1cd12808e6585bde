//! The one reading of a layout: its regions, lists, rows, fields, controls and messages. It is the same for Android, iOS
//! and the web, and every analysis and driver starts from it. Each part is worked out once, when it is first asked for.

use std::sync::Arc;

use super::reading::{Notice, Reading, Sense};
use super::selector::{is_list_class, rows, selectors};
use super::{Action, Flags, Id, Layout, Widget, short_class, short_id};
use crate::words::{Meaning, Meanings, Words};

/// Android's own bars, which come and go as windows animate.
const SYSTEM_BARS: [&str; 2] = ["android:id/navigationBarBackground", "android:id/statusBarBackground"];

/// Widgets are given by their place in the layout.
#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub layout: &'a Layout,
    reading: &'a Reading,
}

/// A part of a screen whose widgets belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    Form,
    Dialog,
    /// Holds the app's own choices, and no data.
    Menu,
}

impl Layout {
    pub fn screen(&self) -> Screen<'_> {
        Screen { layout: self, reading: self.reading.0.get_or_init(Arc::default) }
    }
}

impl<'a> Screen<'a> {
    pub fn widget(self, idx: usize) -> &'a Widget {
        &self.layout.widgets()[idx]
    }

    fn all(self) -> std::ops::Range<usize> {
        0..self.layout.widgets().len()
    }

    /// The widget and the ones around it, from the inside out.
    pub fn upwards(self, idx: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(idx), move |&at| self.widget(at).parent)
    }

    pub fn is_shown(self, idx: usize) -> bool {
        let widget = self.widget(idx);
        widget.flags.has(Flags::VISIBLE) && !widget.id().is_some_and(|id| SYSTEM_BARS.contains(&id))
    }

    /// A name for each widget that means the same on similar screens, and on each row of a list.
    pub fn selectors(self) -> &'a [String] {
        self.reading.selectors.get_or_init(|| selectors(self.layout, |idx| self.is_row(idx)))
    }

    pub fn region(self, idx: usize) -> Option<Region> {
        match self.widget(idx).class.as_deref() {
            Some("form") => Some(Region::Form),
            Some("dialog") => Some(Region::Dialog),
            _ => self.meanings(idx).has(Meaning::Menu).then_some(Region::Menu),
        }
    }

    /// The innermost such region that a widget is or is in.
    pub fn region_around(self, idx: usize, region: Region) -> Option<usize> {
        self.upwards(idx).find(|&at| self.region(at) == Some(region))
    }

    /// Whether its class says that it holds rows. Other widgets can have rows too.
    pub fn is_list(self, idx: usize) -> bool {
        is_list_class(self.widget(idx))
    }

    pub fn is_row(self, idx: usize) -> bool {
        self.row_around(idx) == Some(idx)
    }

    /// The innermost row that a widget is or is in.
    pub fn row_around(self, idx: usize) -> Option<usize> {
        let rows = self.reading.rows.get_or_init(|| {
            let mut around: Vec<Option<u32>> = Vec::with_capacity(self.all().len());
            for (idx, is_row) in (0..).zip(rows(self.layout)) {
                let outer = self.widget(idx as usize).parent.and_then(|parent| around[parent]);
                around.push(if is_row { Some(idx) } else { outer });
            }
            around
        });
        rows[idx].map(|row| row as usize)
    }

    pub fn is_field(self, idx: usize) -> bool {
        self.widget(idx).flags.has(Flags::VISIBLE | Flags::EDITABLE)
    }

    pub fn fields(self) -> impl Iterator<Item = usize> {
        self.all().filter(move |&idx| self.is_field(idx))
    }

    /// What a widget handles now.
    pub fn actions(self, idx: usize) -> impl Iterator<Item = Action> + use<> {
        Action::offered(self.layout, idx)
    }

    /// Whether it is there to be pressed or typed into, even if it is disabled for now.
    pub fn is_control(self, idx: usize) -> bool {
        self.widget(idx).flags.has(Flags::VISIBLE | Flags::CLICKABLE) && !self.is_list(idx)
            || self.actions(idx).any(|action| action != Action::Scroll)
    }

    /// The widget that receives an event of this `kind` aimed at `idx`. A touch rises to the first widget that takes
    /// touches, or else to the row that it is in.
    pub fn receiver(self, idx: usize, kind: &str) -> usize {
        if kind != Action::Touch.into_str() && kind != Action::LongTouch.into_str() {
            return idx;
        }
        // A disabled button still swallows the touch.
        let takes_touches = |&at: &usize| {
            self.widget(at).flags.has(Flags::CLICKABLE) && !self.is_list(at)
                || self.actions(at).any(|action| matches!(action, Action::Touch | Action::LongTouch))
        };
        self.upwards(idx).find(takes_touches).or_else(|| self.row_around(idx)).unwrap_or(idx)
    }

    /// A hash of each action and selector that it offers, sorted.
    pub fn events(self) -> Vec<Id> {
        let offers = self.all().flat_map(|idx| self.actions(idx).map(move |action| (idx, action)));
        let mut events: Vec<Id> =
            offers.map(|(idx, action)| event_id(action.into_str(), &self.selectors()[idx])).collect();
        events.sort_unstable();
        events.dedup();
        events
    }

    /// Shared by the screens that offer the very same events.
    pub fn signature(self) -> Id {
        self.events().iter().fold(Id::default(), |all, event| all.then(event.0))
    }

    fn senses(self) -> &'a [Sense] {
        self.reading.senses.get_or_init(|| {
            let (words, mut senses) = (Words::in_use(), Vec::<Sense>::with_capacity(self.all().len()));
            for (idx, widget) in self.layout.widgets().iter().enumerate() {
                let of = |name: Option<&str>| name.map(|name| words.within(name)).unwrap_or_default();
                let (class, id) = (of(widget.class.as_deref().map(short_class)), of(widget.id().map(short_id)));
                // An id alone says so only of a picture or a text, since a container may stay when its content has come.
                let is_leaf = self.layout.end(idx) == idx + 1 && !class.has(Meaning::Container) && !self.is_list(idx);
                let is_loading = class.has(Meaning::Progress)
                    || is_leaf
                        && (id.has(Meaning::Progress)
                            || (class | id).has(Meaning::Loading) && !id.has(Meaning::Loaded))
                    || widget.caption().is_some_and(|caption| words.of_whole(caption).has(Meaning::Loading));
                let toast = (class | id).has(Meaning::Toast).then_some(Notice::Toast);
                let own = is_loading.then_some(Notice::Loading).or(toast);
                let notice = own.or_else(|| senses[widget.parent?].notice);
                senses.push(Sense { meanings: class | id, own, notice });
            }
            senses
        })
    }

    /// Of the words in its class and id.
    pub fn meanings(self, idx: usize) -> Meanings {
        self.senses()[idx].meanings
    }

    /// The notice that a widget is, or is a part of.
    pub fn notice(self, idx: usize) -> Option<Notice> {
        self.senses()[idx].notice
    }

    pub fn is_notice(self, idx: usize) -> bool {
        self.senses()[idx].own.is_some()
    }

    /// The widgets that say that the screen is still loading.
    pub fn indicators(self) -> impl Iterator<Item = usize> {
        self.all().filter(move |&idx| self.senses()[idx].own == Some(Notice::Loading) && self.is_shown(idx))
    }

    /// The texts in which the app speaks to its user: toasts, alerts and errors.
    pub fn messages(self) -> impl Iterator<Item = usize> {
        let speaks =
            move |at: usize| matches!(self.widget(at).class.as_deref(), Some("alert" | "status")) || self.is_error(at);
        self.all().filter(move |&idx| {
            let is_text = self.is_shown(idx) && self.widget(idx).text.is_some() && !self.is_field(idx);
            is_text && (self.notice(idx) == Some(Notice::Toast) || self.upwards(idx).take(3).any(speaks))
        })
    }

    /// Whether it is marked or named as an error.
    pub fn is_error(self, idx: usize) -> bool {
        !self.is_control(idx) && (self.widget(idx).flags.has(Flags::INVALID) || self.meanings(idx).has(Meaning::Error))
    }
}

/// The hash of an event in [`Screen::events`].
pub fn event_id(action: &str, selector: &str) -> Id {
    Id::of(action).then(Id::of(selector).0)
}

#[cfg(test)]
mod tests {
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
        let screen = layout.screen();
        let receivers =
            [(2, "touch"), (5, "touch"), (6, "touch"), (2, "scroll")].map(|(idx, kind)| screen.receiver(idx, kind));
        assert_eq!(receivers, [1, 4, 6, 2]);
        assert_eq!((screen.actions(3).count(), screen.actions(4).count()), (0, 1));
    }

    #[test]
    fn only_a_whole_word_on_a_leaf_makes_an_indicator() {
        let is_loading = |outline: &str| Layout::sketch(outline).screen().indicators().next().is_some();
        for outline in ["ContentLoadingProgressBar", "ImageView #loadingIcon", "TextView \"Loading…\""] {
            assert!(is_loading(outline), "{outline}");
        }
        for outline in [
            "ListView #downloading_list\n Row",
            "ListView #loading",
            "FrameLayout #loading",
            "Spinner",
            "ProgressBar +hidden",
        ] {
            assert!(!is_loading(outline), "{outline}");
        }
    }

    #[test]
    fn toasts_and_errors_are_messages_and_a_toaster_is_not() {
        let layout =
            Layout::sketch("Frame\n Snackbar\n  Text \"Saved\"\n Text #name_error \"Taken\"\n Text #toaster \"Oven\"");
        assert_eq!(Vec::from_iter(layout.screen().messages()), [2, 3]);
    }

    #[test]
    fn an_edited_layout_is_read_again() {
        let mut layout = Layout::sketch("Button #a");
        assert_eq!(layout.screen().selectors(), ["Button#a"]);
        layout.edit_texts(|id, _, _| *id.unwrap() = "b".into());
        assert_eq!(layout.screen().selectors(), ["Button#b"]);
    }
}
