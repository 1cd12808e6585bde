//! Keeps to the events that can still get a verdict, once the budget is too small to give all of them one.

use super::knowledge::Event;

/// The observations that a verdict needs.
pub(super) const ENOUGH: f64 = 12.0;
/// The share of the budget that goes to discovery in any case.
const DISCOVERY_SHARE: f64 = 0.16;
/// The most steps that are set aside for repeats. They are enough for the events that are used most, and the rest of a
/// larger budget finds more in the parts of a large app that have not been tried.
const MAX_RESERVE: f64 = 1100.0;
/// With the way to it.
const STEPS_PER_REPEAT: f64 = 1.5;
/// An event with so many observations is as good as finished.
const FUNDED: f64 = 8.0;
/// An app has had its repeats once those that are still owed are fewer than this share of the steps so far.
const NEGLIGIBLE: f64 = 0.03;
const LEAST: f64 = 0.006;

#[derive(Clone, Copy, Default)]
pub(super) struct Focus {
    is_narrow: bool,
    /// Whether nearly every event that does something has enough for a verdict.
    pub is_done: bool,
}

impl Focus {
    /// `steps` have taken the share `spent` of the budget.
    pub fn new(events: &[Event], steps: usize, spent: f64) -> Self {
        let begun = events.iter().filter(|event| event.effects > 0);
        let owed: f64 = begun.map(|event| (ENOUGH - f64::from(event.steps)).max(0.0)).sum();
        let reserve = (STEPS_PER_REPEAT * owed).min(MAX_RESERVE);
        Focus {
            is_narrow: spent >= DISCOVERY_SHARE && reserve * spent > steps as f64 * (1.0 - spent),
            is_done: owed < NEGLIGIBLE * steps as f64,
        }
    }

    /// From 0 to 1.
    pub fn on(self, event: &Event) -> f64 {
        if self.is_narrow { (f64::from(event.steps) / FUNDED).powi(3).clamp(LEAST, 1.0) } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_events_are_dropped_only_when_the_budget_cannot_pay_for_them() {
        let events =
            Vec::from_iter([1; 50].into_iter().chain([9]).map(|steps| Event { steps, effects: 1, ..Event::default() }));
        let weights = |steps, spent| [0, 50].map(|nth| Focus::new(&events, steps, spent).on(&events[nth]));
        assert_eq!([weights(10, 0.1), weights(5000, 0.5), weights(500, 0.5)], [[1.0, 1.0], [1.0, 1.0], [LEAST, 1.0]]);
    }

    #[test]
    fn an_app_is_done_when_few_repeats_are_owed_for_the_steps_taken() {
        let events = [2, 40].map(|steps| Event { steps, effects: 1, ..Event::default() });
        assert_eq!([0, 100, 1000].map(|steps| Focus::new(&events, steps, 0.5).is_done), [false, false, true]);
    }
}
