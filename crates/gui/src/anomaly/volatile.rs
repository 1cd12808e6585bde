//! Learns which widgets' text varies on its own.
//!
//! A text that the user drives changes under some events and not under others. A clock changes when
//! nothing was done, or at the same rate whatever is done, or always and to values that cannot be foreseen.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Flags, Id, Layout, is_in_row};

use super::tree::text_hash;

/// Evidence must come from this many gaps or distinct events. One event's fault cannot supply it.
const MIN_SOURCES: usize = 3;
/// A text changes "always" from this share of steps on, given at least this many.
const ALWAYS: f64 = 0.9;
const MIN_STEPS_FOR_ALWAYS: usize = 20;
/// The event may explain at most this share of the variance in whether the text changes.
const MAX_EXPLAINED: f64 = 0.25;
/// Changes between steps must be at least this share of all: a few are just slow redraws.
const MIN_SPONTANEOUS_SHARE: f64 = 0.1;
/// The bit of a selector's hash that says it names something in the rows of a list.
const IN_ROW: u32 = 1;

/// The hashes of each selector and of the texts under it, sorted by selector.
#[derive(Debug, Default)]
pub struct Texts(Box<[(u32, u32)]>);

impl Texts {
    /// Adds the selectors met to `names`.
    pub fn of(layout: &Layout, names: &mut FxHashMap<u32, String>) -> Self {
        let mut texts = Vec::new();
        for (widget, selector) in layout.widgets().iter().zip(layout.screen().selectors()) {
            if widget.flags.has(Flags::VISIBLE) && !widget.flags.has(Flags::EDITABLE) && widget.caption().is_some() {
                let slot = Id::of(selector).short() & !IN_ROW | if is_in_row(selector) { IN_ROW } else { 0 };
                names.entry(slot).or_insert_with(|| selector.clone());
                texts.push((slot, text_hash(widget)));
            }
        }
        texts.sort_by_key(|&(slot, _)| slot);
        let joined = |rows: &[(u32, u32)]| {
            (rows[0].0, rows.iter().fold(Id::default(), |all, row| all.then(row.1.into())).short())
        };
        Texts(texts.chunk_by(|a, b| a.0 == b.0).map(joined).collect())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// The selectors on both screens, each with its old and its new text.
    fn shared<'a>(&'a self, after: &'a Texts) -> impl Iterator<Item = (u32, u32, u32)> + 'a {
        self.0.iter().filter_map(|&(slot, old)| {
            Some((slot, old, after.0[after.0.binary_search_by_key(&slot, |text| text.0).ok()?].1))
        })
    }
}

/// Two successive screens.
pub struct Sighting<'a> {
    pub before: &'a Texts,
    pub after: &'a Texts,
    /// What was done between them, told apart by the types of both screens; `None` if nothing was.
    pub event: Option<Id>,
    /// The label of the event's target.
    pub label: Id,
}

#[derive(Debug, PartialEq)]
pub struct Mask {
    pub selector: u32,
    pub reason: &'static str,
    pub evidence: usize,
}

#[derive(Clone, Copy, Default)]
struct ChangeCount {
    steps: usize,
    changes: usize,
}

#[derive(Default)]
struct History {
    spontaneous: usize,
    by_event: FxHashMap<Id, ChangeCount>,
}

impl History {
    fn total(&self) -> ChangeCount {
        self.by_event.values().fold(ChangeCount::default(), |sum, count| ChangeCount {
            steps: sum.steps + count.steps,
            changes: sum.changes + count.changes,
        })
    }

    /// The share of the variance in "changed or not" that lies between events, less what chance gives.
    fn explained_by_event(&self) -> f64 {
        let total = self.total();
        let rate = total.changes as f64 / total.steps as f64;
        let deviation =
            |count: &ChangeCount| (count.changes as f64 - rate * count.steps as f64).powi(2) / count.steps as f64;
        let chi_square = self.by_event.values().map(deviation).sum::<f64>() / (rate * (1.0 - rate));
        let freedom = self.by_event.len() as f64 - 1.0;
        (chi_square - freedom) / (total.steps as f64 - freedom)
    }
}

/// The selectors whose text varies on its own, in order.
pub fn learn<'a>(sightings: impl Iterator<Item = &'a Sighting<'a>> + Clone) -> Vec<Mask> {
    let changing: FxHashSet<u32> = (sightings.clone())
        .flat_map(|sighting| sighting.before.shared(sighting.after))
        .filter_map(|(slot, old, new)| (old != new).then_some(slot))
        .collect();
    let mut histories: FxHashMap<u32, History> = FxHashMap::default();
    for sighting in sightings.clone() {
        for (slot, old, new) in sighting.before.shared(sighting.after).filter(|(slot, ..)| changing.contains(slot)) {
            let (history, changed) = (histories.entry(slot).or_default(), usize::from(old != new));
            match sighting.event {
                None => history.spontaneous += changed,
                Some(event) => {
                    let count = history.by_event.entry(event).or_default();
                    *count = ChangeCount { steps: count.steps + 1, changes: count.changes + changed };
                }
            }
        }
    }

    let judge = |(&selector, history): (&u32, &History)| {
        let (total, events) = (history.total(), history.by_event.len());
        let mask = |reason, evidence| Mask { selector, reason, evidence };
        if history.spontaneous >= MIN_SOURCES
            && history.spontaneous as f64 >= MIN_SPONTANEOUS_SHARE * total.changes as f64
        {
            return Some(mask("changes_between_steps", history.spontaneous));
        }
        if total.changes as f64 >= ALWAYS * total.steps as f64 {
            let enough = events >= MIN_SOURCES && total.steps >= MIN_STEPS_FOR_ALWAYS;
            return (enough && !is_foreseeable(selector, sightings.clone()))
                .then(|| mask("changes_at_every_step", events));
        }
        let mixed = history.by_event.values().filter(|count| 0 < count.changes && count.changes < count.steps).count();
        // A tiny app has no three events to offer.
        let enough = mixed >= MIN_SOURCES || mixed >= 2 && 2 * mixed >= events;
        // Whether an event changes a list depends on what the list holds, which looks like chance.
        (enough && selector & IN_ROW == 0 && history.explained_by_event() <= MAX_EXPLAINED)
            .then(|| mask("changes_unpredictably", mixed))
    };
    let mut masks: Vec<Mask> = histories.iter().filter_map(judge).collect();
    masks.sort_unstable_by_key(|mask| mask.selector);
    masks
}

/// Whether the event mostly tells the new text, as with a title. Or whether it does together with the
/// old text, and better than the old text alone: true of a calculator's display, false of a seconds hand.
fn is_foreseeable<'a>(selector: u32, sightings: impl Iterator<Item = &'a Sighting<'a>>) -> bool {
    let (mut by_event, mut by_both) = (Predictor::default(), Predictor::default());
    let (mut by_old_text, mut right_without_event) = (FxHashMap::default(), 0);
    for sighting in sightings {
        let shared = sighting.before.shared(sighting.after).find(|(slot, ..)| *slot == selector);
        if let Some((event, (_, old, new))) = sighting.event.zip(shared) {
            let (input, blind_guess) = (event.then(sighting.label.0), by_old_text.insert(old, new));
            by_event.guess(input, new);
            right_without_event += usize::from(by_both.guess(input.then(old.into()), new) && blind_guess == Some(new));
        }
    }
    by_event.mostly_right() || by_both.mostly_right() && by_both.right > right_without_event
}

/// Guesses that a cause gives the text that it gave last time.
#[derive(Default)]
struct Predictor {
    last: FxHashMap<Id, u32>,
    made: usize,
    right: usize,
}

impl Predictor {
    /// Returns whether there was a last time to guess from.
    fn guess(&mut self, cause: Id, text: u32) -> bool {
        let guess = self.last.insert(cause, text);
        self.made += usize::from(guess.is_some());
        self.right += usize::from(guess == Some(text));
        guess.is_some()
    }

    fn mostly_right(&self) -> bool {
        2 * self.right > self.made
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The reason for masking a text that goes from `old` to `new` under each of 600 events, four kinds in no pattern.
    fn verdict(slot: u32, mut next: impl FnMut(u32, u64, u32) -> (bool, u32)) -> Option<&'static str> {
        let (mut texts, mut events, mut value) = (vec![Texts([(slot, 0)].into())], Vec::new(), 0);
        for step in 0..600 {
            let event = Id(step.into()).then(0).0 % 4;
            let (acted, new) = next(step, event, value);
            value = new;
            texts.push(Texts([(slot, value)].into()));
            events.push(acted.then_some(Id(event)));
        }
        let sightings: Vec<_> = (events.into_iter().enumerate())
            .map(|(at, event)| Sighting { before: &texts[at], after: &texts[at + 1], event, label: Id(0) })
            .collect();
        learn(sightings.iter()).first().map(|mask| mask.reason)
    }

    #[test]
    fn clocks_are_masked() {
        assert_eq!(verdict(2, |step, _, _| (true, step / 20)), Some("changes_unpredictably"));
        assert_eq!(verdict(2, |step, _, _| (true, step + 1)), Some("changes_at_every_step"));
        assert_eq!(verdict(2, |step, _, _| (true, (step + 1) % 60)), Some("changes_at_every_step"));
        assert_eq!(verdict(2, |step, _, _| (step % 50 != 0, step / 50)), Some("changes_between_steps"));
    }

    #[test]
    fn rows_that_change_now_and_then_are_data() {
        assert_eq!(verdict(2 | IN_ROW, |step, _, _| (true, step / 20)), None);
    }

    #[test]
    fn text_that_events_drive_is_not_masked_even_when_it_sometimes_fails() {
        assert_eq!(verdict(2, |step, event, old| (true, old + u32::from(event == 0 && step % 30 != 0))), None);
        assert_eq!(verdict(2, |_, event, old| (true, (old + event as u32 + 1) % 10)), None);
    }
}
