//! Explores beside a base build, and plays some runs again on both builds. That shows what varies on its own, and whether
//! a difference comes again.

use std::time::Instant;

use rustc_hash::FxHashSet;
use tracelode_core::Result;
use tracelode_core::trace::{Id, Input};
use tracelode_gui::rerun::{Landmarks, ReplayStep};
use tracelode_gui::twin::Finding;

use super::worker::{Job, Shared};
use crate::session::{Run, Sent, Session};

/// While nothing differs, so many events are explored for each that is played again, and so many of a run are.
const EXPLORED_PER_REPEATED: usize = 10;
const ROUTINE_REPEAT: usize = 25;
/// However much differs, at least so many are explored for each that is played again, the last run apart.
const MIN_EXPLORED_PER_REPEATED: usize = 3;

pub(super) struct Twin {
    base: Session,
    last: Transcript,
    explored: usize,
    repeated: usize,
    /// The differences that were played again.
    checked: FxHashSet<Id>,
}

/// What it takes to play a run again.
pub(super) struct Transcript {
    pair_id: Id,
    began: Instant,
    steps: Vec<ReplayStep>,
    partings: Vec<Finding>,
}

impl Transcript {
    fn new(pair_id: Id) -> Self {
        Transcript { pair_id, began: Instant::now(), steps: Vec::new(), partings: Vec::new() }
    }

    pub fn send(&mut self, run: &mut Run<'_>, input: &Input) -> Result<Sent> {
        let (before, sent) = (run.screen(), run.send(input)?);
        if matches!(sent, Sent::Done { .. }) {
            self.steps.push(ReplayStep::new(self.steps.len() as i32, Some(input.clone()), Some(&before), false));
        }
        Ok(sent)
    }

    /// A run also ends while there is still time to play it again.
    pub fn is_over(&self, run: &Run<'_>, shared: &Shared<'_>) -> bool {
        let is_late = |deadline: Instant| self.began.elapsed() > deadline.saturating_duration_since(Instant::now());
        run.needs_reset() || !self.steps.is_empty() && shared.deadline.is_some_and(is_late)
    }

    pub fn finish(&mut self, run: &Run<'_>) {
        self.partings = run.partings();
    }
}

impl Twin {
    pub fn new(base: Session) -> Self {
        Twin { base, last: Transcript::new(Id::default()), explored: 0, repeated: 0, checked: FxHashSet::default() }
    }

    /// The inner error says how a device was lost.
    pub fn start<'a>(
        &'a mut self,
        head: &'a mut Session,
        job: &Job,
    ) -> Result<Result<(Run<'a>, &'a mut Transcript), String>> {
        self.last = Transcript::new(head.pair_id(&self.base, job.seed));
        let pair = Some((self.last.pair_id, 0));
        let run = head.start_beside(&mut self.base, job.seed, Some(&job.file), &job.header, pair)?;
        Ok(run.map(|run| (run, &mut self.last)))
    }

    /// How many steps of the last run to play again.
    fn due(&mut self) -> usize {
        let affords = |share: usize| self.repeated * share <= self.explored;
        let (routine, may_check) = (affords(EXPLORED_PER_REPEATED), affords(MIN_EXPLORED_PER_REPEATED));
        self.explored += self.last.steps.len();
        let unchecked = self.last.partings.iter().filter(|it| may_check && self.checked.insert(it.id));
        // The step after a difference tells whether one build was only late.
        let last = unchecked.map(|it| it.places[0].seq + 2).max().unwrap_or(0);
        last.max(if routine { ROUTINE_REPEAT } else { 0 }).min(self.last.steps.len())
    }

    /// Plays the last run again if that is due, as far as it goes the same way. Gives the cause if a device was lost.
    pub fn repeat(&mut self, head: &mut Session, job: &Job, shared: &Shared<'_>) -> Result<Option<String>> {
        let (due, pair) = (self.due(), Some((self.last.pair_id, 1)));
        if due == 0 || shared.is_over() {
            return Ok(None);
        }
        // With another seed, what a simulated device leaves to chance varies too.
        let (seed, file) = (Id(job.seed).then(3).0, job.file.with_extension("again.jsonl"));
        let mut run = match head.start_beside(&mut self.base, seed, Some(&file), &job.header, pair)? {
            Ok(run) => run,
            Err(cause) => return Ok(Some(cause)),
        };
        for step in self.last.steps[..due].iter().take_while(|_| !shared.is_over()) {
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
