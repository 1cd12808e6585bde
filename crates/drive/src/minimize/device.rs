//! Plays a candidate on a device, and says whether it met the aim.

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;
use tracelode_core::trace::{Control, Ending, Goal, Id, Reproduced};
use tracelode_core::{Context, Progress, Result};

use super::aim::Watch;
use super::case::{Event, filled_fields};
use super::pool::{Outcome, Player};
use super::{Aim, Case, ReplayOptions};
use crate::Session;
use crate::last_step::LastStep;
use crate::replay_log::ReplayLog;
use crate::replayer::{Abort, Observer, Recovery, Replayer};
use crate::session::{Run, RunEvent};

/// A candidate that loses the device so often is taken to be the cause.
const MAX_LOSSES: usize = 3;

pub struct DevicePlayer<'a> {
    pub session: Session,
    pub case: &'a Case,
    pub replay_options: &'a ReplayOptions,
    pub progress: &'a dyn Progress,
}

/// A replay to make.
pub(super) struct Candidate<'a> {
    pub case: &'a Case,
    pub events: Vec<&'a Event>,
    pub control: Option<Control>,
    /// For a control on the base build: its last step in the replay that showed the finding.
    pub reference: Option<&'a LastStep>,
    pub recovery: Recovery,
    pub seed: u64,
    /// The folder for a recording of it.
    pub out: Option<&'a Path>,
}

/// What came of one.
#[derive(Clone)]
pub struct Replay {
    pub(super) verdict: Reproduced,
    pub(super) log: ReplayLog,
    pub(super) ending: Ending,
    /// The places of the candidate's events that were played.
    pub(super) played: Vec<usize>,
    /// For each event of the log, the run and the step that it was; `None` if it closed a pop-up.
    pub(super) origins: Vec<Option<(String, i32)>>,
    /// The base build's last step, if it played too.
    pub(super) base_step: Option<LastStep>,
}

struct Watched<'a> {
    watch: Watch<'a>,
    log: ReplayLog,
}

impl Observer for Watched<'_> {
    fn notify(&mut self, run_event: &RunEvent) {
        // The log ends with the screen that met the aim.
        if !self.is_done() {
            self.log.notify(run_event);
        }
        self.watch.notify(run_event);
    }

    fn sent(&mut self, step: Option<usize>) {
        self.log.sent(step);
    }

    fn is_done(&self) -> bool {
        self.watch.is_met
    }
}

impl Player for DevicePlayer<'_> {
    fn play(&mut self, trace: &[u32], seed: u64, stop: &AtomicBool) -> Result<Option<Outcome>> {
        let (case, out) = (self.case, self.replay_options.out.as_deref());
        let events: Vec<&Event> = trace.iter().map(|&it| case.event(it)).chain(&case.last).collect();
        let recovery = if self.replay_options.is_literal { Recovery::None } else { Recovery::PopUps };
        let candidate = Candidate { case, events, control: None, reference: None, recovery, seed, out };
        let outcome = |replay: Replay| {
            if replay.verdict == Reproduced::Yes {
                let played = replay.played.iter().filter(|&&place| place < trace.len()).map(|&it| it as u32).collect();
                return Outcome::Reproduced { played, replay: Some(Box::new(replay)) };
            }
            let (found, all) = (replay.origins.iter().flatten().count(), candidate.events.len());
            Outcome::Missed(Some(format!("{} of {all} steps found their screen and widget", found.min(all))))
        };
        Ok(candidate
            .play(&mut self.session, None, stop, self.progress)?
            .map(|it| it.map_or_else(Outcome::Lost, outcome)))
    }
}

impl Candidate<'_> {
    /// `None` if `stop` was set first. The inner error says how the device was lost again and again.
    /// `base` plays along if the aim is that the builds part.
    pub fn play(
        &self,
        session: &mut Session,
        mut base: Option<&mut Session>,
        stop: &AtomicBool,
        progress: &dyn Progress,
    ) -> Result<Option<Result<Replay, String>>> {
        let mut losses = 0;
        loop {
            match self.try_once(session, base.as_deref_mut(), stop) {
                Ok(replay) => return Ok(Some(Ok(replay))),
                // Ctrl-C also reaches the programs that a device runs.
                Err(Abort::Lost(_)) if stop.load(Relaxed) => return Ok(None),
                Err(Abort::Stopped) => return Ok(None),
                Err(Abort::Failed(error)) => return Err(error),
                Err(Abort::Lost(cause)) => {
                    session.source().note_loss(&cause, progress);
                    losses += 1;
                    // A device that is gone for good makes the session give up instead.
                    if losses >= MAX_LOSSES && !session.is_failing() {
                        return Ok(Some(Err(format!("the device was lost {losses} times: {cause}"))));
                    }
                }
            }
        }
    }

    fn try_once(&self, session: &mut Session, base: Option<&mut Session>, stop: &AtomicBool) -> Result<Replay, Abort> {
        let Candidate { case, control, seed, .. } = *self;
        let query = if let Aim::Query(query) = &case.aim { Some(query) } else { None };
        let scratch = query.map(|_| tempfile::tempdir().context("cannot make a temporary folder")).transpose()?;
        let scratch = scratch.as_ref().map(|folder| folder.path());
        let file = self.out.or(scratch).map(|folder| new_file(folder, seed)).transpose()?;
        // Replays are copies, and must not vote with the app's own runs.
        let header = json!({ "app": format!("{}-minimize", case.app) });
        let signature = if let Aim::Finding(Goal::Twin(signature)) = &case.aim { Some(signature) } else { None };
        let run = match base.filter(|_| signature.is_some()) {
            Some(base) => session.start_beside(base, seed, file.as_deref(), &header, None)?,
            None => session.start(seed, file.as_deref(), &header)?,
        };
        let mut run = run.map_err(Abort::Lost)?;
        run.base().into_iter().for_each(Run::listen);
        let steps = Vec::from_iter(self.events.iter().map(|event| &event.step));
        let observer = Watched { watch: Watch::new(&case.aim), log: ReplayLog::default() };
        let mut replayer = Replayer::new(run, &steps, case.start.as_ref(), self.recovery, observer);
        let ends_in_wait = control == Some(Control::WithoutLast);
        replayer.play_all(case.last.is_some() && !ends_in_wait, stop)?;
        let is_busy = replayer.run.observation().layout.screen().indicators().next().is_some();
        if !replayer.observer.is_done() && (is_busy || ends_in_wait || signature.is_some()) {
            replayer.wait()?;
        }
        let has_played_last = steps.is_empty() || replayer.has_played_last();
        let Replayer { observer: Watched { mut watch, mut log }, mut run, played, obstacle, .. } = replayer;
        let (mut symptom, mut base_step) = (watch.laws.symptom.take(), None);
        let head_requests = run.outcome().requests.clone();
        if let Some((signature, base)) = signature.zip(run.base()) {
            let mut base_log = ReplayLog::default();
            base.news().iter().for_each(|run_event| base_log.notify(run_event));
            base_step = LastStep::of(&base_log, &base.outcome().requests).filter(|_| has_played_last);
            let (own, other) = match self.reference {
                Some(reference) => {
                    log = base_log;
                    (base_step.clone(), Some(reference))
                }
                None => (LastStep::of(&log, &head_requests), base_step.as_ref()),
            };
            symptom = own.zip(other).and_then(|(own, other)| own.parts_from(other, signature));
        }
        // A button that rightly does nothing for an empty form must not pass for one that is dead.
        let is_filled = || log.before_last().last_screen().is_some_and(|it| case.filled.is_subset(&filled_fields(it)));
        let ending = Ending { is_at_end: has_played_last && (ends_in_wait || is_filled()), obstacle, symptom };
        let of = |is_met: bool| if is_met { Reproduced::Yes } else { Reproduced::No };
        let verdict = match (&case.aim, query.zip(file.as_deref()).zip(scratch)) {
            (_, Some(((query, file), scratch))) => of(query.holds(file, scratch)?),
            (Aim::Finding(goal), _) => log.verdict(goal, control, &ending),
            _ => of(watch.finish()),
        };
        let origin = |place: usize| (self.events[place].run_id.clone(), self.events[place].step.seq);
        let origins = log.places().iter().map(|place| place.map(origin)).collect();
        Ok(Replay { verdict, log, ending, played, origins, base_step })
    }
}

fn new_file(folder: &Path, seed: u64) -> Result<std::path::PathBuf> {
    let file = folder.join(format!("replay-{}.jsonl", Id(seed)));
    fs::create_dir_all(folder).at(folder)?;
    // It is there if the same replay was broken off.
    let _ = fs::remove_file(&file);
    Ok(file)
}
