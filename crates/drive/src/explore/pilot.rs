//! Who chooses a device's inputs: an explorer of trees, or a watcher of screenshots.

use tracelode_core::trace::{Id, Input};
use tracelode_gui::explore::{Avoided, Explorer, Move, Strategy, Texts};
use tracelode_gui::pixels::{Agent, Lesson};

use super::watcher::Watcher;
use crate::session::Run;

/// What was tried, for other pilots of the same strategy to learn.
#[derive(Default)]
pub(super) struct Experience {
    pub moves: Vec<Move>,
    /// In stretches of steps that follow on each other.
    pub lessons: Vec<Vec<Lesson>>,
    pub screenshots: Vec<Id>,
}

pub(super) enum Pilot {
    Trees(Box<Explorer>),
    Pixels(Box<Watcher>),
}

impl Pilot {
    pub fn new(strategy: Strategy, texts: Texts, avoided: Avoided) -> Self {
        match Agent::of(strategy) {
            None => Pilot::Trees(Box::new(Explorer::new(strategy, texts, avoided))),
            Some(agent) => Pilot::Pixels(Box::new(Watcher::new(agent, texts, avoided))),
        }
    }

    pub fn learn(&mut self, experience: &Experience) {
        match self {
            Pilot::Trees(explorer) => explorer.learn(&experience.moves),
            Pilot::Pixels(watcher) => watcher.learn(&experience.lessons),
        }
    }

    /// Begins a run of at most `length` steps on the screen that a reset led to.
    pub fn start(&mut self, seed: u64, length: usize, run: &Run<'_>) {
        match self {
            Pilot::Trees(explorer) => explorer.start(seed, length, run.sight()),
            Pilot::Pixels(watcher) => watcher.start(seed, run),
        }
    }

    /// The next input, or `None` if the run should end.
    pub fn choose(&mut self, run: &Run<'_>) -> Option<Input> {
        match self {
            Pilot::Trees(explorer) => explorer.choose(),
            Pilot::Pixels(watcher) => watcher.choose(run),
        }
    }

    pub fn sent(&mut self, input: &Input, run: &Run<'_>, has_crashed: bool) {
        match self {
            Pilot::Trees(explorer) => explorer.sent(input, run.sight(), has_crashed),
            Pilot::Pixels(watcher) => watcher.sent(run),
        }
    }

    /// The input was not delivered, or the device was lost over it. `changed` is the run if its screen is another now.
    pub fn failed(&mut self, input: &Input, changed: Option<&Run<'_>>) {
        match self {
            Pilot::Trees(explorer) => explorer.failed(input, changed.map(Run::sight)),
            Pilot::Pixels(watcher) => watcher.failed(changed),
        }
    }

    /// Why it cannot see the last screen, if it goes by pictures.
    pub fn blindness(&self) -> Option<&str> {
        if let Pilot::Pixels(watcher) = self { watcher.blindness() } else { None }
    }

    /// Of the last run.
    pub fn take_experience(&mut self) -> Experience {
        match self {
            Pilot::Trees(explorer) => Experience { moves: explorer.take_moves(), ..Experience::default() },
            Pilot::Pixels(watcher) => watcher.take_experience(),
        }
    }
}
