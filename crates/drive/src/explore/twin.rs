//! Explores beside a base build, and plays some runs again on both builds to show what varies on its own.

use tracelode_core::Result;
use tracelode_core::trace::{Id, Input};
use tracelode_gui::rerun::{Landmarks, ReplayStep};

use super::worker::{Job, Shared};
use crate::session::{Run, Sent, Session};

/// For each event that is played again, this many are explored.
const EXPLORED_PER_REPEATED: usize = 5;

pub(super) struct Twin {
    base: Session,
    pair_id: Id,
    /// Those of the last run.
    steps: Vec<ReplayStep>,
    explored: usize,
    repeated: usize,
}

/// Notes a run's steps, so that it can be played again.
pub(super) struct Transcript<'a>(&'a mut Vec<ReplayStep>);

impl Transcript<'_> {
    pub fn send(&mut self, run: &mut Run<'_>, input: &Input) -> Result<Sent> {
        let (before, sent) = (run.screen(), run.send(input)?);
        if matches!(sent, Sent::Done { .. }) {
            self.0.push(ReplayStep::new(self.0.len() as i32, Some(input.clone()), Some(&before), false));
        }
        Ok(sent)
    }
}

impl Twin {
    pub fn new(base: Session) -> Self {
        Twin { base, pair_id: Id::default(), steps: Vec::new(), explored: 0, repeated: 0 }
    }

    /// The inner error says how a device was lost.
    pub fn start<'a>(
        &'a mut self,
        head: &'a mut Session,
        job: &Job,
    ) -> Result<Result<(Run<'a>, Transcript<'a>), String>> {
        self.pair_id = head.pair_id(&self.base, job.seed);
        self.steps.clear();
        let run = head.start_beside(&mut self.base, job.seed, Some(&job.file), &job.header, Some((self.pair_id, 0)))?;
        Ok(run.map(|run| (run, Transcript(&mut self.steps))))
    }

    /// Plays the last run again if that is due, as far as it goes the same way. Gives the cause if a device was lost.
    pub fn repeat(&mut self, head: &mut Session, job: &Job, shared: &Shared<'_>) -> Result<Option<String>> {
        let is_due = self.repeated * EXPLORED_PER_REPEATED <= self.explored;
        self.explored += self.steps.len();
        if !is_due || self.steps.is_empty() || shared.is_over() {
            return Ok(None);
        }
        // With another seed, what a simulated device leaves to chance varies too.
        let (seed, file) = (Id(job.seed).then(3).0, job.file.with_extension("again.jsonl"));
        let mut run =
            match head.start_beside(&mut self.base, seed, Some(&file), &job.header, Some((self.pair_id, 1)))? {
                Ok(run) => run,
                Err(cause) => return Ok(Some(cause)),
            };
        for step in self.steps.iter().take_while(|_| !shared.is_over()) {
            let screen = run.screen();
            let Ok(input) = step.aim(&screen, &Landmarks::of(&screen)) else { break };
            match run.send(&input)? {
                Sent::Done { .. } => self.repeated += 1,
                Sent::Refused { .. } => break,
                Sent::Lost { cause, .. } => return Ok(Some(cause)),
            }
        }
        Ok(None)
    }
}
