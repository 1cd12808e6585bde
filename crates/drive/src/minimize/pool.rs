//! Answers a search's questions: from the journal if it can, and else on several players at once.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Instant;

use tracelode_core::text::{count, printable, thousands};
use tracelode_core::trace::Id;
use tracelode_core::{Error, Result};
use tracelode_gui::minimize::{self, Halt, Oracle, Trace};

use super::device::Replay;
use super::journal::{Entry, Journal};
use super::{Request, ranges};

/// So many replays may run out of time before any has reproduced.
const MAX_FIRST_TIMEOUTS: usize = 2;

pub enum Outcome {
    /// With the places of the candidate's events that were played, and the replay if it was on a device.
    Reproduced {
        played: Vec<u32>,
        replay: Option<Box<Replay>>,
    },
    /// These three say what happened, in words that follow "In this replay,".
    Missed(Option<String>),
    TimedOut(String),
    Lost(String),
}

/// A device, or a shell command.
pub trait Player: Send {
    /// `None` if `stop` was set first. After an error, the player is of no more use.
    fn play(&mut self, trace: &[u32], seed: u64, stop: &AtomicBool) -> Result<Option<Outcome>>;
}

pub(super) struct Pool<'a> {
    pub request: &'a Request<'a>,
    pub journal: Journal<'a>,
    pub spell: &'a (dyn Fn(&[u32]) -> String + Sync),
    players: Vec<Box<dyn Player + 'a>>,
    /// It stays when a player drops out, since it steers the search.
    width: usize,
    pub replays: usize,
    pub reused: usize,
    /// The length of the shortest trace that has reproduced.
    shortest: Option<usize>,
    /// The candidate that reproduced last, and its replay with the fewest inputs.
    pub witness: Option<(String, Box<Replay>)>,
    timeouts: usize,
    pub last_failure: Option<String>,
    failure: Option<Error>,
}

struct Task<'a> {
    nth: usize,
    request: minimize::Request<'a>,
    candidate: String,
}

type Finished<'a> = (Task<'a>, Result<Option<Outcome>>, f64);

impl<'a> Pool<'a> {
    pub fn new(
        players: Vec<Box<dyn Player + 'a>>,
        journal: Journal<'a>,
        spell: &'a (dyn Fn(&[u32]) -> String + Sync),
        request: &'a Request<'a>,
    ) -> Self {
        let (width, (shortest, witness, last_failure, failure)) = (players.len(), Default::default());
        Pool {
            request,
            journal,
            spell,
            players,
            width,
            replays: 0,
            reused: 0,
            shortest,
            witness,
            timeouts: 0,
            last_failure,
            failure,
        }
    }

    pub fn cause_of_halt(&self) -> String {
        // Ctrl-C also reaches the programs that a device runs.
        self.failure
            .as_ref()
            .filter(|_| !self.request.stop.load(Relaxed))
            .map_or("interrupted".into(), Error::to_string)
    }

    /// Writes each replay down as it ends. Gives back the tasks that were not done.
    fn play_round<'t>(&mut self, tasks: Vec<Task<'t>>, answers: &mut [Option<Trace>]) -> Result<Vec<Task<'t>>> {
        let (queue, players) = (&Mutex::new(tasks.into_iter()), std::mem::take(&mut self.players));
        let (seed, stop, (sender, finished)) = (self.request.seed, self.request.stop, crossbeam_channel::unbounded());
        let work = move |mut player: Box<dyn Player + 'a>, sender: crossbeam_channel::Sender<Finished<'t>>| loop {
            let Some(task) = queue.lock().ok().and_then(|mut tasks| tasks.next()) else { return Some(player) };
            let seed = Id(seed).then(Id::of(&task.candidate).0).then(task.request.attempt.into()).0;
            let (start, outcome) = (Instant::now(), player.play(task.request.trace, seed, stop));
            let is_broken = outcome.is_err();
            if sender.send((task, outcome, start.elapsed().as_secs_f64())).is_err() || is_broken {
                return None;
            }
        };
        let mut left = Vec::new();
        thread::scope(|scope| {
            let start = |(player, sender)| scope.spawn(move || work(player, sender));
            let workers: Vec<_> = players.into_iter().zip(vec![sender; self.width]).map(start).collect();
            for (task, outcome, seconds) in finished {
                match outcome {
                    Ok(Some(outcome)) => answers[task.nth] = self.note(&task, outcome, seconds)?,
                    Ok(None) => left.push(task),
                    Err(error) => {
                        if workers.len() > 1 && !stop.load(Relaxed) {
                            self.request
                                .progress
                                .note(&printable(&format!("warning: going on without one device: {error}")));
                        }
                        self.failure = Some(error);
                        left.push(task);
                    }
                }
            }
            let ended =
                workers.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            self.players = ended.flatten().collect();
            Ok::<(), Error>(())
        })?;
        left.extend(queue.lock().iter_mut().flat_map(|tasks| tasks.by_ref()));
        Ok(left)
    }

    fn note(&mut self, task: &Task<'_>, outcome: Outcome, seconds: f64) -> Result<Option<Trace>> {
        let (name, played, detail) = match outcome {
            Outcome::Reproduced { played, replay } => {
                if let Some(replay) = replay
                    && self.witness.as_ref().is_none_or(|(candidate, best)| {
                        *candidate != task.candidate || replay.origins.len() < best.origins.len()
                    })
                {
                    self.witness = Some((task.candidate.clone(), replay));
                }
                ("reproduced", Some(ranges::spell(played.into_iter().map(|place| ("", place)))), None)
            }
            Outcome::Missed(detail) => ("not_reproduced", None, detail),
            Outcome::Lost(detail) => ("lost", None, Some(detail)),
            Outcome::TimedOut(detail) => {
                self.timeouts += 1;
                if self.timeouts == 1 && self.shortest.is_some() {
                    self.request.progress.note(&format!("warning: {detail}; such a replay counts as not reproduced"));
                }
                ("timed_out", None, Some(detail))
            }
        };
        if played.is_none() {
            self.last_failure.clone_from(&detail);
        }
        let (candidate, attempt) = (task.candidate.clone(), task.request.attempt);
        let (events, answer) =
            (task.request.trace.len() + self.journal.job.fixed_events, self.answer(task, played.as_deref()));
        self.journal.add(Entry { candidate, events, attempt, outcome: name.into(), played, detail, seconds })?;
        Ok(answer)
    }

    fn answer(&mut self, task: &Task<'_>, played: Option<&str>) -> Option<Trace> {
        self.replays += 1;
        let trace = task.request.trace;
        let played: Trace = ranges::read(played?, trace.len())?.into_iter().map(|place| trace[place]).collect();
        self.shortest = Some(self.shortest.map_or(played.len(), |length| length.min(played.len())));
        Some(played)
    }

    fn show_progress(&self) {
        let shortest = self.shortest.map(|length| count(length + self.journal.job.fixed_events, "event"));
        let best = shortest.map_or("not reproduced yet".into(), |length| format!("reproduced with {length}"));
        self.request.progress.status(&format!("replay {}: {best}", thousands(self.replays + 1)));
    }
}

impl Oracle for Pool<'_> {
    fn width(&self) -> usize {
        self.width
    }

    fn replay(&mut self, requests: &[minimize::Request<'_>]) -> Result<Vec<Option<Trace>>, Halt> {
        let (mut answers, mut tasks) = (vec![None; requests.len()], Vec::new());
        for (nth, &request) in requests.iter().enumerate() {
            let task = Task { nth, request, candidate: (self.spell)(request.trace) };
            match self.journal.find(&task.candidate, request.attempt).map(|played| played.map(str::to_owned)) {
                Some(played) => (answers[nth], self.reused) = (self.answer(&task, played.as_deref()), self.reused + 1),
                None => tasks.push(task),
            }
        }
        while !tasks.is_empty() {
            if self.players.is_empty() || self.request.stop.load(Relaxed) {
                return Err(Halt);
            }
            self.show_progress();
            tasks =
                self.play_round(tasks, &mut answers).map_err(|error| self.failure = Some(error)).map_err(|()| Halt)?;
        }
        if self.shortest.is_none() && self.timeouts >= MAX_FIRST_TIMEOUTS {
            let detail = self.last_failure.as_deref().unwrap_or_default();
            self.failure = Some(Error::Failed(format!("on the whole trace, {detail}; mend it, or raise --timeout")));
            return Err(Halt);
        }
        Ok(answers)
    }
}
