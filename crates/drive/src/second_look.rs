//! Decides when a screen is worth reading again before the next event: an app may just be slow.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Digest, Flags, Id, Input, Widget};
use tracelode_device::Observation;

/// An event that has done nothing so often, however long it was given, is taken at its word.
const ENOUGH_LOOKS: u32 = 3;

#[derive(Default)]
struct Habit {
    has_had_effect: bool,
    looks_in_vain: u32,
}

#[derive(Default)]
pub(crate) struct SecondLooks {
    habits: FxHashMap<Id, Habit>,
}

/// A step that asks for a second look.
pub(crate) struct Trigger(Id);

impl SecondLooks {
    pub fn trigger(&mut self, before: &Observation, input: &Input, after: &Observation) -> Option<Trigger> {
        if after.is_idle {
            return None;
        }
        let mut event = Digest::default();
        event.text(before.activity.as_deref()).text(input.kind()).text(input.detail());
        if let Some(widget) = input.target().and_then(|idx| before.layout.widgets().get(idx)) {
            event.text(widget.class.as_deref()).text(widget.id());
        }
        if after.layout.screen().indicators().next().is_some() {
            // A bar that only shows a value is in vain every time.
            let event = event.text("loading").text(after.activity.as_deref()).finish();
            return self.is_worth_it(event).then_some(Trigger(event));
        }
        let event = event.finish();
        if !looks_the_same(before, after) {
            self.habits.entry(event).or_default().has_had_effect = true;
            return None;
        }
        self.is_worth_it(event).then_some(Trigger(event))
    }

    fn is_worth_it(&self, event: Id) -> bool {
        self.habits.get(&event).is_none_or(|habit| habit.has_had_effect || habit.looks_in_vain < ENOUGH_LOOKS)
    }

    pub fn settle(&mut self, Trigger(event): Trigger, has_changed: bool) {
        let habit = self.habits.entry(event).or_default();
        habit.has_had_effect |= has_changed;
        habit.looks_in_vain += u32::from(!has_changed);
    }
}

/// A tap moves the focus even when the app does nothing.
fn looks_the_same(before: &Observation, after: &Observation) -> bool {
    let (old, new) = (before.layout.widgets(), after.layout.widgets());
    let is_alike = |(a, b): (&Widget, &Widget)| {
        (&a.class, &a.text, &a.description, a.bounds, a.flags | Flags::FOCUSED)
            == (&b.class, &b.text, &b.description, b.bounds, b.flags | Flags::FOCUSED)
    };
    before.activity == after.activity && old.len() == new.len() && old.iter().zip(new).all(is_alike)
}
