//! A recorded step in a form that stands alone, so that any selection of a run's steps can be played.

use tracelode_core::trace::{Capture, Input};

use super::Landmarks;
use super::target::Target;

#[derive(Clone, Debug, PartialEq)]
pub struct ReplayStep {
    /// Its position in its run.
    pub seq: i32,
    /// `None` if it is nothing that a device can be sent.
    input: Option<Input>,
    target: Option<Target>,
    /// The screen that it was sent to; `None` if any will do.
    pub screen: Option<Landmarks>,
    /// The screen that it led to, where that matters.
    pub leads_to: Option<Landmarks>,
    /// Whether it changed that screen.
    pub had_effect: bool,
}

impl ReplayStep {
    pub fn new(seq: i32, input: Option<Input>, before: Option<&Capture>, had_effect: bool) -> Self {
        let target = input.as_ref().and_then(Input::target).and_then(|idx| Target::of(&before?.layout, idx));
        let screen = before.filter(|_| input != Some(Input::Launch)).map(Landmarks::of);
        let input = input.filter(|input| input.target().is_some() == target.is_some());
        ReplayStep { seq, input, target, screen, leads_to: None, had_effect }
    }

    pub fn is_meant_for(&self, screen: &Landmarks) -> bool {
        self.screen.as_ref().is_none_or(|own| own.is_like(screen))
    }

    /// The input for this screen, or why there is none.
    pub fn aim(&self, screen: &Capture, landmarks: &Landmarks) -> Result<Input, String> {
        let input = self.input.clone().ok_or("its event cannot be sent to a device")?;
        if !self.is_meant_for(landmarks) {
            return Err("the app showed another screen".into());
        }
        let Some(target) = &self.target else { return Ok(input) };
        let idx = target.find(&screen.layout).ok_or_else(|| format!("the screen had no {}", target.name))?;
        Ok(match input {
            // As far as it was dragged then.
            Input::Drag(_, (x, y)) => {
                let ((old_x, old_y), (new_x, new_y)) = (target.centre, screen.layout.widgets()[idx].centre());
                Input::Drag(
                    idx,
                    (x.saturating_add(new_x.saturating_sub(old_x)), y.saturating_add(new_y.saturating_sub(old_y))),
                )
            }
            other => other.aimed_at(idx),
        })
    }
}
