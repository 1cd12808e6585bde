//! Laws that every user interface keeps: what was saved reads back, a count agrees with its rows, Previous undoes Next.
//! They need no repeats, so one run can show a bug that happens every time.
//!
//! ```text
//! screens ──► view (lists, fields, counts) ──► trail (what each step meant) ──► laws ──► held or failed
//! ```

mod act;
mod check;
mod laws;
#[cfg(test)]
mod sketch;
mod trail;
pub mod view;

use std::rc::Rc;

use tracelode_core::trace::{Capture, Input};

pub use self::act::Act;
use self::check::Checks;
pub use self::check::{Check, Failure, Law};
use self::laws::Detector;
use self::trail::Trail;
use self::view::View;

pub struct Step<'a> {
    pub seq: i32,
    /// `None` if the event is unknown.
    pub input: Option<&'a Input>,
    pub before: &'a Capture,
    pub after: &'a Capture,
}

/// Checks the steps of one run.
pub fn check(run: &[Step<'_>]) -> Vec<Check> {
    let mut checker = Checker::default();
    run.iter().flat_map(|step| checker.step(step)).collect()
}

/// Checks one run, step by step.
pub struct Checker {
    trail: Trail,
    detectors: Vec<Box<dyn Detector>>,
}

impl Default for Checker {
    fn default() -> Self {
        Checker { trail: Trail::default(), detectors: laws::all() }
    }
}

impl Checker {
    pub fn step(&mut self, step: &Step<'_>) -> Vec<Check> {
        let last = self.trail.last().map(|turn| &turn.after).filter(|last| last.shows(step.before));
        let before = last.cloned().unwrap_or_else(|| Rc::new(View::new(step.before.clone())));
        self.trail.push(step.input.cloned(), before, Rc::new(View::new(step.after.clone())));
        let mut checks = Checks::new(step.seq);
        self.detectors.iter_mut().for_each(|detector| detector.step(&self.trail, &mut checks));
        if self.trail.now().is_settled() { checks.into_vec() } else { Vec::new() }
    }
}
