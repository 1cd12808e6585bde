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

/// Checks one run, step by step.
pub struct Checker {
    screen: Rc<View>,
    trail: Trail,
    detectors: Vec<Box<dyn Detector>>,
}

impl Default for Checker {
    fn default() -> Self {
        Checker { screen: Rc::new(View::new(Capture::default())), trail: Trail::default(), detectors: laws::all() }
    }
}

impl Checker {
    /// Takes the first screen, or one that came with no step.
    pub fn show(&mut self, screen: Capture) {
        self.screen = Rc::new(View::new(screen));
    }

    /// `input` is `None` if the event is unknown.
    pub fn step(&mut self, seq: i32, input: Option<Input>, after: Capture) -> Vec<Check> {
        let before = std::mem::replace(&mut self.screen, Rc::new(View::new(after)));
        self.trail.push(input, before, Rc::clone(&self.screen));
        let mut checks = Checks::new(seq);
        self.detectors.iter_mut().for_each(|detector| detector.step(&self.trail, &mut checks));
        if self.trail.now().is_settled() { checks.into_vec() } else { Vec::new() }
    }
}
