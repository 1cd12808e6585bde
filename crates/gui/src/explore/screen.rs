//! A screen as exploration sees it: its type, and the names that the pipeline `model` gives to its events.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Action, Digest, Flags, Id, Input, Layout, Screen, is_in_row, receiver, rows, selectors};

/// Rows from this one on share a slot.
const LAST_SLOT: usize = 15;
/// Lists count as equally full from this many rows on.
const MANY_ROWS: usize = 3;
/// Of a longer form, only so many fields are told apart as filled or empty.
const FIELDS_TOLD_APART: usize = 3;

/// What is remembered of a screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub(super) layout: Id,
    pub(super) screen_type: Id,
    /// Which fields are filled and how full the lists are. They decide where Save or Delete leads.
    pub(super) data: Id,
    /// The number of rows in its longest list.
    pub(super) rows: u16,
    pub(super) in_app: bool,
}

/// An event, and which of the rows that share its name it went to. A menu's entries keep their places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Aim {
    pub(super) event: Id,
    pub(super) slot: usize,
}

/// The widgets that handle one action under one selector: a single control, or one in each row of a list.
pub(super) struct Handlers {
    pub action: Action,
    pub widgets: Vec<usize>,
}

#[derive(Default)]
pub struct ScreenControls {
    pub(super) shown: Screen,
    pub(super) spot: Spot,
    pub(super) selectors: Vec<String>,
    pub(super) handlers: Vec<Handlers>,
}

impl ScreenControls {
    pub fn new(shown: Screen) -> Self {
        let selectors = selectors(&shown.layout);
        let mut handlers: Vec<Handlers> = Vec::new();
        let mut places: FxHashMap<Id, usize> = FxHashMap::default();
        for (idx, selector) in selectors.iter().enumerate() {
            for action in Action::offered(&shown.layout, idx) {
                let place = *places.entry(event_name(action.into_str(), selector, "")).or_insert(handlers.len());
                if place == handlers.len() {
                    handlers.push(Handlers { action, widgets: Vec::new() });
                }
                handlers[place].widgets.push(idx);
            }
        }
        let mut place = Digest::default();
        place.text(shown.package.as_str()).text(shown.activity.as_deref());
        let offered = places.keys().fold(0, |sum: u64, name| sum.wrapping_add(name.0));
        let spot = Spot {
            layout: place.finish().then(shown.layout.content_hash().0),
            screen_type: if shown.in_app { place.finish().then(offered) } else { Id::of(&shown.package) },
            data: if shown.in_app { data(&shown.layout, &handlers) } else { Id::default() },
            rows: handlers.iter().map(|it| it.widgets.len().try_into().unwrap_or(u16::MAX)).max().unwrap_or(0),
            in_app: shown.in_app,
        };
        ScreenControls { shown, spot, selectors, handlers }
    }

    pub fn spot(&self) -> Spot {
        self.spot
    }

    /// `None` if the screen lacks the input's widget.
    pub fn aim(&self, input: &Input) -> Option<Aim> {
        let (kind, detail) = (input.kind(), input.detail().unwrap_or_default());
        let Some(target) = input.target() else { return Some(Aim::new(event_name(kind, "", detail), 0)) };
        self.selectors.get(target)?;
        let target = receiver(self.layout(), &rows(self.layout()), target, kind);
        let namesakes = self.handlers.iter().filter(|handlers| handlers.action.into_str() == kind);
        let nth = namesakes.filter_map(|handlers| handlers.widgets.binary_search(&target).ok()).next();
        Some(Aim::new(event_name(kind, &self.selectors[target], detail), nth.unwrap_or(0)))
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.shown.layout
    }

    pub(super) fn is_in_row(&self, idx: usize) -> bool {
        is_in_row(&self.selectors[idx])
    }

    /// The widgets that handle `action`.
    pub(super) fn handling(&self, action: Action) -> impl Iterator<Item = usize> {
        self.handlers.iter().filter(move |it| it.action == action).flat_map(|it| it.widgets.iter().copied())
    }

    /// The widget and the ones around it, from the inside out.
    pub(super) fn upwards(&self, idx: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(idx), |&at| self.layout().widgets()[at].parent)
    }
}

impl Aim {
    pub(super) fn new(event: Id, nth: usize) -> Self {
        Aim { event, slot: nth.min(LAST_SLOT) }
    }
}

pub(super) fn event_name(kind: &str, selector: &str, detail: &str) -> Id {
    Id::of(kind).then(Id::of(selector).0).then(Id::of(detail).0)
}

fn data(layout: &Layout, handlers: &[Handlers]) -> Id {
    let is_field = |widget: &&tracelode_core::trace::Widget| widget.flags.has(Flags::EDITABLE | Flags::VISIBLE);
    let mut data = Digest::default();
    for field in layout.widgets().iter().filter(is_field).take(FIELDS_TOLD_APART) {
        data.number(field.text.as_ref().is_some_and(|text| !text.is_empty()).into());
    }
    for handlers in handlers {
        data.number(handlers.widgets.len().min(MANY_ROWS) as u64);
    }
    data.finish()
}

#[cfg(test)]
impl ScreenControls {
    pub(super) fn sketch(outline: &str) -> ScreenControls {
        ScreenControls::new(Screen { in_app: true, layout: Layout::sketch(outline), ..Screen::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::controls;

    const LISTS: [&str; 4] = [
        "Frame\n ListView #l\n  Row +click\n   Text \"a\"\n Button #add +click",
        "Frame\n Text \"9:41\"\n ListView #l\n  Row +click\n   Text \"b\"\n  Row +click\n   Text \"c\"\n Button #add +click",
        "Frame\n ListView #l\n Button #add +click",
        "Frame\n ListView #l\n  Row +click\n Button #add +click +hidden",
    ];

    #[test]
    fn screens_are_of_one_type_exactly_when_the_model_finds_them_similar() {
        let screens = LISTS.map(ScreenControls::sketch);
        for (a, b) in screens.iter().flat_map(|a| screens.iter().map(move |b| (a, b))) {
            let are_similar = controls(a.layout(), &[]).1 == controls(b.layout(), &[]).1;
            assert_eq!(a.spot.screen_type == b.spot.screen_type, are_similar);
        }
        assert_ne!(screens[0].spot.data, screens[1].spot.data);
    }

    #[test]
    fn rows_share_an_event_and_differ_in_their_slot() {
        let screen = ScreenControls::sketch(LISTS[1]);
        let [first, text_of_second] = [3, 6].map(|idx| screen.aim(&Input::Touch(idx)).unwrap());
        assert_eq!((first.event, first.slot, text_of_second.slot), (text_of_second.event, 0, 1));
        assert_eq!(screen.aim(&Input::Touch(99)), None);
    }
}
