//! Who chooses a device's inputs: an explorer of trees, or an agent that sees only screenshots.

use tracelode_core::trace::Input;
use tracelode_gui::explore::{Avoided, Budget, Explorer, Strategy, Submission, Texts};
use tracelode_gui::pixels::Agent;

use super::pixel_policy::{Experience, PixelPolicy};
use crate::session::Run;

pub(super) enum Policy {
    Trees(Box<Explorer>),
    Pixels(Box<PixelPolicy>),
}

impl Policy {
    pub fn new(strategy: Strategy, texts: Texts, avoided: Avoided) -> Self {
        match Agent::of(strategy) {
            None => Policy::Trees(Box::new(Explorer::new(strategy, texts, avoided))),
            Some(agent) => Policy::Pixels(Box::new(PixelPolicy::new(agent, texts, avoided))),
        }
    }

    pub fn learn(&mut self, experience: &Experience) {
        match self {
            Policy::Trees(explorer) => explorer.learn(&experience.moves),
            Policy::Pixels(policy) => policy.learn(&experience.transitions),
        }
    }

    /// Begins a run on the screen that a reset led to.
    pub fn start(&mut self, seed: u64, budget: Budget, run: &Run<'_>) {
        match self {
            Policy::Trees(explorer) => {
                explorer.guard(run.account());
                explorer.start(seed, budget, run.screen());
            }
            Policy::Pixels(policy) => policy.start(seed, run),
        }
    }

    /// The next input, or `None` if the run should end.
    pub fn choose(&mut self, run: &Run<'_>) -> Option<Input> {
        match self {
            Policy::Trees(explorer) => explorer.choose(),
            Policy::Pixels(policy) => policy.choose(run),
        }
    }

    /// Tells what came of the input, if it submitted a form.
    pub fn sent(&mut self, input: &Input, run: &Run<'_>, has_crashed: bool) -> Option<Submission> {
        match self {
            Policy::Trees(explorer) => explorer.sent(input, run.screen(), has_crashed, &run.outcome().requests),
            Policy::Pixels(policy) => {
                policy.sent(run);
                None
            }
        }
    }

    /// The input was not delivered, or the device was lost over it. `changed` is the run if its screen is another now.
    pub fn failed(&mut self, input: &Input, changed: Option<&Run<'_>>) {
        match self {
            Policy::Trees(explorer) => explorer.failed(input, changed.map(Run::screen)),
            Policy::Pixels(policy) => policy.failed(changed),
        }
    }

    /// Why it cannot see the last screen, if it goes by pictures.
    pub fn blindness(&self) -> Option<&str> {
        if let Policy::Pixels(policy) = self { policy.blindness() } else { None }
    }

    /// Of the last run.
    pub fn take_experience(&mut self) -> Experience {
        match self {
            Policy::Trees(explorer) => Experience { moves: explorer.take_moves(), ..Experience::default() },
            Policy::Pixels(policy) => policy.take_experience(),
        }
    }
}
