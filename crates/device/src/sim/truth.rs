//! Finds the steps at which a fault made a difference, by running the app without it too.

use tracelode_core::Result;
use tracelode_core::trace::Input;

use super::Simulator;
use super::step::{Event, Outcome};

impl Outcome {
    fn looks_like(&self, other: &Outcome) -> bool {
        (&self.view.activity, &self.view.widgets, &self.crash)
            == (&other.view.activity, &other.view.widgets, &other.crash)
    }
}

impl Simulator {
    /// Whether a fault changed the step from the present outcome to `next`, or earlier damage shows in it.
    ///
    /// While damage does not show, a twin that was spared it gets the same inputs. Both show the same
    /// widgets, so an input means the same to both.
    pub(super) fn shows(&mut self, fault: usize, input: Option<&Input>, event: &Event, next: &Outcome) -> Result<bool> {
        let others = self.faults.without(fault);
        let mut has_shown = false;
        if let Some(twin) = self.twins[fault].take()
            && let Ok(event) = input.map_or(Ok(Event::Wait), |input| twin.view.event(input))
        {
            let twin = self.step(&twin.world, &event, others)?;
            has_shown = !twin.looks_like(next);
            self.twins[fault] = Some(twin).filter(|twin| !has_shown && twin.world.state != next.world.state);
        }
        if !next.struck.has(fault) {
            return Ok(has_shown);
        }
        let sound = self.step(&self.present.world, event, others)?;
        let (is_visible, is_damaged) = (!sound.looks_like(next), sound.world.state != next.world.state);
        if is_damaged && !is_visible {
            self.twins[fault].get_or_insert(sound);
        }
        Ok(has_shown || is_visible || is_damaged)
    }
}
