//! Plays recorded steps on a device whose app may not go exactly as it did then.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tracelode_core::Error;
use tracelode_core::trace::{Capture, Input};
use tracelode_gui::rerun::{Landmarks, ReplayStep};

use super::session::{Run, RunEvent, Sent};

/// The most steps that are passed over because their screen, such as a pop-up, did not come up.
const MAX_DETOUR: usize = 4;
/// The most presses of BACK on the way to a step's screen.
const MAX_BACK_OUTS: usize = 3;
/// After so many steps in a row that could not be played, the app has gone elsewhere for good.
const MAX_MISSES: usize = 5;
/// A screen is no pop-up if one of so many next steps is meant for it.
const LOOKAHEAD: usize = 2;

/// What a replay does when a step's screen or widget is not there. If that does not help, the step is left out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recovery {
    /// Nothing, as a script would.
    None,
    /// It waits a moment, repeats an event that had no effect, and closes a pop-up that the recording did not meet.
    ///
    /// Shrinking may do no more. If it found its own way back from a screen, the steps that do so would seem
    /// unnecessary, and the result would reproduce in no other tool.
    PopUps,
    /// It also backs out of any screen, and skips ahead to a step that is meant for the screen at hand.
    Navigation,
}

/// Follows a replay.
pub(crate) trait Observer {
    fn notify(&mut self, _: &RunEvent) {}

    /// The last event reached the app. `step` is its place among the steps, or `None` if it was for recovery.
    fn sent(&mut self, _step: Option<usize>) {}

    /// Whether the replay has shown what was looked for, and can end.
    fn is_done(&self) -> bool {
        false
    }
}

/// Why a replay ended early.
pub(crate) enum Abort {
    Stopped,
    Lost(String),
    Failed(Error),
}

impl From<Error> for Abort {
    fn from(error: Error) -> Self {
        Abort::Failed(error)
    }
}

enum Attempt {
    Played,
    /// This many steps are not needed to go on from here.
    Detour(usize),
    Missed(String),
}

pub(crate) struct Replayer<'a, O> {
    pub run: Run<'a>,
    pub observer: O,
    recovery: Recovery,
    steps: &'a [&'a ReplayStep],
    /// The place of the step that is being played.
    pub at: usize,
    /// The places of those that were.
    pub played: Vec<usize>,
    /// Why the first step that was left out could not be played.
    pub obstacle: Option<String>,
    screen: Capture,
    landmarks: Landmarks,
    /// Where the last step led when it was recorded.
    expected: Option<&'a Landmarks>,
    /// The steps in a row that were left out.
    misses: usize,
}

impl<'a, O: Observer> Replayer<'a, O> {
    /// `start` is the screen on which the recording began.
    pub fn new(
        mut run: Run<'a>,
        steps: &'a [&'a ReplayStep],
        start: Option<&'a Landmarks>,
        recovery: Recovery,
        observer: O,
    ) -> Self {
        run.listen();
        let (at, played, obstacle, screen, landmarks, misses) = Default::default();
        let mut replayer = Replayer {
            run,
            observer,
            recovery,
            steps,
            at,
            played,
            obstacle,
            screen,
            landmarks,
            expected: start,
            misses,
        };
        replayer.take_news();
        replayer
    }

    /// `has_trial` says that what the last step does is the question, so that it gets no second chance.
    pub fn play_all(&mut self, has_trial: bool, stop: &AtomicBool) -> Result<(), Abort> {
        while let Some(step) = self.steps.get(self.at) {
            if stop.load(Relaxed) {
                return Err(Abort::Stopped);
            } else if self.observer.is_done() || self.recovery == Recovery::Navigation && self.misses == MAX_MISSES {
                break;
            }
            match self.play(step, !has_trial || self.at + 1 < self.steps.len()) {
                Ok(Attempt::Played) => {
                    self.played.push(self.at);
                    (self.at, self.misses, self.expected) = (self.at + 1, 0, step.leads_to.as_ref());
                }
                Ok(Attempt::Detour(length)) => self.at += length,
                Ok(Attempt::Missed(why)) => {
                    self.obstacle.get_or_insert_with(|| format!("at step {}, {why}", step.seq));
                    (self.at, self.misses) = (self.at + 1, self.misses + 1);
                }
                // Ctrl-C also reaches the programs that a device runs.
                Err(Abort::Lost(_)) if stop.load(Relaxed) => return Err(Abort::Stopped),
                Err(abort) => return Err(abort),
            }
        }
        Ok(())
    }

    pub fn has_played_last(&self) -> bool {
        self.played.last().is_some_and(|last| last + 1 == self.steps.len())
    }

    pub fn wait(&mut self) -> Result<(), Abort> {
        if self.recovery != Recovery::None {
            self.run.wait()?.map_err(Abort::Lost)?;
            self.take_news();
        }
        Ok(())
    }

    fn play(&mut self, step: &ReplayStep, may_repeat: bool) -> Result<Attempt, Abort> {
        let mut attempt = self.try_step(step, may_repeat)?;
        // Shrinking leaves out long stretches of steps, and recovers only at the first of each.
        if matches!(attempt, Attempt::Missed(_)) && (self.recovery == Recovery::Navigation || self.misses == 0) {
            if self.recovery != Recovery::None {
                self.wait()?;
                attempt = self.try_step(step, may_repeat)?;
            }
            let mut back_outs = 0;
            while matches!(attempt, Attempt::Missed(_)) && !step.is_meant_for(&self.landmarks) {
                let goes_on_here = |next: &&ReplayStep| next.screen.is_some() && next.is_meant_for(&self.landmarks);
                let detour = self.steps[self.at + 1..].iter().take(MAX_DETOUR).position(goes_on_here);
                let may_back_out = match self.recovery {
                    Recovery::None => false,
                    Recovery::PopUps => {
                        back_outs == 0 && detour.is_none_or(|nth| nth >= LOOKAHEAD) && self.is_pop_up(step)
                    }
                    Recovery::Navigation if let Some(nth) = detour => return Ok(Attempt::Detour(nth + 1)),
                    Recovery::Navigation => back_outs < MAX_BACK_OUTS && self.misses == 0,
                };
                if !may_back_out || self.observer.is_done() {
                    break;
                }
                let back = if self.landmarks.is_in_app() { Input::Key("BACK".into(), None) } else { Input::Launch };
                self.send(back, None)?;
                (attempt, back_outs) = (self.try_step(step, may_repeat)?, back_outs + 1);
            }
        }
        Ok(attempt)
    }

    /// Whether the last step should have led to this one's screen, and another of the app came.
    fn is_pop_up(&self, step: &ReplayStep) -> bool {
        self.landmarks.is_in_app()
            && self.expected.is_some_and(|it| step.is_meant_for(it) && !it.is_like(&self.landmarks))
    }

    fn try_step(&mut self, step: &ReplayStep, may_repeat: bool) -> Result<Attempt, Abort> {
        let input = match step.aim(&self.screen, &self.landmarks) {
            Ok(_) if self.observer.is_done() => return Ok(Attempt::Missed("the replay was over".into())),
            Ok(input) => input,
            Err(why) => return Ok(Attempt::Missed(why)),
        };
        let before =
            (may_repeat && step.had_effect && self.recovery != Recovery::None).then(|| self.screen.layout.clone());
        let attempt = self.send(input, Some(self.at))?;
        // The app may not have noticed the event.
        if matches!(attempt, Attempt::Played) && before.is_some_and(|before| before == self.screen.layout) {
            self.try_step(step, false)?;
        }
        Ok(attempt)
    }

    fn send(&mut self, input: Input, step: Option<usize>) -> Result<Attempt, Abort> {
        let outcome = self.run.send(&input)?;
        self.take_news();
        match outcome {
            // The crash that is looked for may be what took the device with it.
            Sent::Lost { cause, .. } if !self.observer.is_done() => return Err(Abort::Lost(cause)),
            Sent::Refused { fault, .. } => return Ok(Attempt::Missed(fault.to_string())),
            _ => self.observer.sent(step),
        }
        Ok(Attempt::Played)
    }

    fn take_news(&mut self) {
        for run_event in self.run.news() {
            self.observer.notify(&run_event);
            if let RunEvent::Screen(screen) = run_event {
                (self.landmarks, self.screen) = (Landmarks::of(&screen), screen);
            }
        }
    }
}
