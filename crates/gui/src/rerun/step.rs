//! A recorded step in a form that stands alone, so that any selection of a run's steps can be played.

use tracelode_core::trace::Input;

use super::Landmarks;
use super::target::Target;
use crate::explore::Sight;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Its position in its run.
    pub seq: i32,
    /// `None` if it is nothing that a device can be sent.
    input: Option<Input>,
    target: Option<Target>,
    /// The screen that it was sent to; `None` if any will do.
    pub screen: Option<Landmarks>,
    /// Whether it changed that screen.
    pub had_effect: bool,
}

impl Step {
    pub fn new(seq: i32, input: Option<Input>, before: Option<&Sight>, had_effect: bool) -> Self {
        let target = input.as_ref().and_then(Input::target).and_then(|idx| Target::of(&before?.layout, idx));
        let screen = before.filter(|_| input != Some(Input::Launch)).map(Landmarks::of);
        let input = input.filter(|input| input.target().is_some() == target.is_some());
        Step { seq, input, target, screen, had_effect }
    }

    pub fn is_meant_for(&self, screen: &Landmarks) -> bool {
        self.screen.as_ref().is_none_or(|own| own.is_like(screen))
    }

    /// The input for this screen, or why there is none.
    pub fn aim(&self, sight: &Sight) -> Result<Input, String> {
        self.aim_on(sight, &Landmarks::of(sight))
    }

    /// The same, for a screen whose landmarks are known.
    pub fn aim_on(&self, sight: &Sight, landmarks: &Landmarks) -> Result<Input, String> {
        let input = self.input.clone().ok_or("its event cannot be sent to a device")?;
        if !self.is_meant_for(landmarks) {
            return Err("the app showed another screen".into());
        }
        let Some(target) = &self.target else { return Ok(input) };
        let idx = target.find(&sight.layout).ok_or_else(|| format!("the screen had no {}", target.name))?;
        Ok(input.aimed_at(idx))
    }
}
