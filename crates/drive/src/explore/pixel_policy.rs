//! Shows an agent the screenshots of a run, and steps in where it has none to go by or has left the app.

use std::sync::Arc;

use tracelode_core::trace::{Id, Input};
use tracelode_gui::explore::{Avoided, Move, Rng, Texts};
use tracelode_gui::pixels::{Agent, Features, Picture, Transition};

use crate::session::{Run, Shot};

/// What was tried, for other policies of the same strategy to learn.
#[derive(Default)]
pub(super) struct Experience {
    pub moves: Vec<Move>,
    /// In stretches of steps that follow on each other.
    pub transitions: Vec<Vec<Transition>>,
    pub screenshots: Vec<Id>,
}

/// A run ends after so many inputs in a row with no picture, or outside the app.
const MAX_STEPS_OUTSIDE: usize = 4;
/// Choices in a row that `--avoid` may strike out.
const MAX_VETOES: usize = 200;

/// A screenshot as the agent sees it, or why it cannot.
type Seen = Result<(Id, Arc<Features>), String>;

pub(super) struct PixelPolicy {
    agent: Agent,
    texts: Texts,
    avoided: Avoided,
    rng: Rng,
    screen: Seen,
    /// The agent's own last choice, in pixels of the screenshot.
    chosen: Option<Input>,
    steps_outside: usize,
    experience: Experience,
}

impl PixelPolicy {
    pub fn new(agent: Agent, texts: Texts, avoided: Avoided) -> Self {
        let (screen, experience) = (Err(String::new()), Experience::default());
        PixelPolicy { agent, texts, avoided, rng: Rng::new(0), screen, chosen: None, steps_outside: 0, experience }
    }

    pub fn learn(&mut self, stretches: &[Vec<Transition>]) {
        stretches.iter().for_each(|transitions| self.agent.study(transitions));
    }

    pub fn start(&mut self, seed: u64, run: &Run<'_>) {
        (self.rng, self.steps_outside) = (Rng::new(seed), 0);
        self.screen = self.see(run.shot());
        self.begin_stretch();
    }

    pub fn choose(&mut self, run: &Run<'_>) -> Option<Input> {
        self.chosen = None;
        let Some((_, screen)) = self.screen.clone().ok().filter(|_| run.is_in_app()) else {
            self.steps_outside += 1;
            // A browser's own dialog has no picture. Either answer closes it, but only one lets the app go on.
            let accepts = self.screen.is_err() && self.avoided.names.is_empty() && self.rng.chance(0.7);
            let key = Input::Key(if accepts { "ENTER" } else { "BACK" }.into(), None);
            let is_away = !run.is_in_app() && self.steps_outside > 1;
            return (self.steps_outside <= MAX_STEPS_OUTSIDE).then_some(if is_away { Input::Launch } else { key });
        };
        self.steps_outside = 0;
        for _ in 0..MAX_VETOES {
            let mut input = self.agent.choose(&screen, &mut self.rng);
            if let Input::Type(text) = &mut input {
                *text = self.texts.any_word(&mut self.rng);
            }
            let for_device = input.clone().zoomed(1.0 / run.zoom(screen.size));
            self.chosen = Some(input);
            if self.avoided.allows_blind(|| run.screen(), &for_device) {
                return Some(for_device);
            }
            self.failed(None);
        }
        None
    }

    pub fn sent(&mut self, run: &Run<'_>) {
        let after = self.see(run.outcome().shot.as_ref());
        let before = std::mem::replace(&mut self.screen, after.clone());
        self.screen = self.see(run.shot());
        match (before, self.chosen.take(), after, self.screen.clone()) {
            (Ok((_, before)), Some(input), Ok((_, after)), Ok((_, later))) if run.is_in_app() => {
                self.teach(Transition { before, input, after, later, coverage: None });
            }
            // It leads to where the agent cannot act, so that trying it again should not look promising.
            (Ok((_, before)), Some(input), ..) => {
                self.teach(Transition::in_vain(before, input));
                self.begin_stretch();
            }
            _ => self.begin_stretch(),
        }
    }

    pub fn failed(&mut self, changed: Option<&Run<'_>>) {
        if let (Ok((_, screen)), Some(input)) = (self.screen.clone(), self.chosen.take()) {
            self.teach(Transition::in_vain(screen, input));
        }
        if let Some(run) = changed {
            self.screen = self.see(run.shot());
        }
    }

    pub fn blindness(&self) -> Option<&str> {
        self.screen.as_ref().err().map(String::as_str)
    }

    pub fn take_experience(&mut self) -> Experience {
        std::mem::take(&mut self.experience)
    }

    fn begin_stretch(&mut self) {
        self.agent.start_run();
        self.experience.transitions.push(Vec::new());
    }

    fn teach(&mut self, transition: Transition) {
        self.agent.learn(&transition);
        self.experience.transitions.last_mut().into_iter().for_each(|stretch| stretch.push(transition.clone()));
    }

    fn see(&mut self, shot: Option<&Shot>) -> Seen {
        let shot = shot.ok_or("the device gives no screenshot, as a secure window does not")?;
        if self.screen.as_ref().is_ok_and(|(id, _)| *id == shot.id) {
            return self.screen.clone();
        }
        let picture = Picture::decode(&shot.png).map_err(|cause| format!("its screenshot cannot be read: {cause}"))?;
        self.experience.screenshots.push(shot.id);
        Ok((shot.id, self.agent.perceive(&picture)))
    }
}
