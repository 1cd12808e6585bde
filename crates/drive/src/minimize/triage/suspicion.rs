//! One finding in triage: makes the experiments that its search asks for, and records those that decide something.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use serde_json::json;
use tracelode_core::trace::{Control, Digest, Ending, Goal, Id, MinimizedTrace, Reproduced, Rerun};
use tracelode_core::{Progress, Result};
use tracelode_device::App;
use tracelode_gui::minimize::{Experiment, Purpose, Triage};

use super::Request;
use crate::Session;
use crate::minimize::device::{Candidate, Replay};
use crate::minimize::result::checked;
use crate::minimize::{Aim, Case};
use crate::replay_log::ReplayLog;
use crate::replayer::Recovery;

/// A cut waits as if it cost so many times as much, since a verdict on another finding is worth more.
const CUT_PENALTY: usize = 4;

pub(super) struct Suspicion<'a> {
    case: &'a Case,
    goal: &'a Goal,
    rank: u32,
    /// Stands for the finding in this test.
    id: Id,
    seed: u64,
    started: i64,
    triage: Triage<'a>,
    /// `None` when it is done.
    next: Option<Experiment>,
    /// The replay of the shortest steps that have reproduced.
    witness: Option<Replay>,
    /// The kind of control experiment that fits what that replay showed.
    control: Control,
    /// The help that it had.
    recovery: Recovery,
    replays: usize,
    /// The sum of their costs.
    spent: usize,
}

impl<'a> Suspicion<'a> {
    /// `None` if the case is not that of a finding.
    pub fn new(case: &'a Case, rank: u32, request: &Request<'_>) -> Option<Self> {
        let (Aim::Finding(goal), Some(finding_id)) = (&case.aim, &case.finding_id) else { return None };
        let mut id = Digest::default();
        let id = id.text(case.app.as_str()).text(finding_id.as_str()).number(request.started.cast_unsigned()).finish();
        let (seed, started) = (Id(request.seed).then(Id::of(finding_id).0).0, request.started);
        let triage = Triage::new(&case.problem, case.last.as_ref().map(|_| case.events.len() as u32));
        let (control, (witness, replays, spent)) = (Control::WithoutLast, Default::default());
        let next = triage.next(control);
        Some(Suspicion {
            case,
            goal,
            rank,
            id,
            seed,
            started,
            triage,
            next,
            witness,
            control,
            recovery: Recovery::PopUps,
            replays,
            spent,
        })
    }

    /// The lowest goes next. A finding's share of the time falls with the root of its rank.
    pub fn turn(&self) -> Option<f64> {
        Some((self.spent + cost(self.next.as_ref()?)) as f64 * f64::from(self.rank).sqrt())
    }

    pub fn play_next(
        &mut self,
        session: &mut Session,
        mut base: Option<&mut Session>,
        next_file: &dyn Fn() -> PathBuf,
        stop: &AtomicBool,
        progress: &dyn Progress,
    ) -> Result<()> {
        let Some(experiment @ Experiment { purpose, .. }) = self.next.clone() else { return Ok(()) };
        let (case, seed) = (self.case, Id(self.seed).then(self.replays as u64).0);
        let control = if let Purpose::Control(control) = purpose { Some(control) } else { None };
        // The verdict that a finding does not reproduce rests on the whole trace, which therefore gets every help.
        let recovery = match purpose {
            Purpose::Whole => Recovery::Navigation,
            Purpose::Shortcut | Purpose::Cut => Recovery::PopUps,
            Purpose::Control(_) | Purpose::Check => self.recovery,
        };
        let events = experiment.trace.iter().map(|&it| case.event(it)).collect();
        session.see_through(case.region_model.as_ref());
        let reference = self.witness.as_ref().and_then(|it| it.base_step.as_ref()).filter(|_| control.is_some());
        let candidate = Candidate { case, events, control, reference, recovery, seed, out: None };
        let Some(replay) = candidate.play(session, base.as_deref_mut(), stop, progress)? else { return Ok(()) };
        let replay = replay.unwrap_or_else(unreached);
        (self.replays, self.spent) = (self.replays + 1, self.spent + cost(&experiment));

        let is_shown = replay.verdict == Reproduced::Yes;
        let is_best = if is_shown {
            let played = replay.played.iter().map(|&place| experiment.trace[place]).collect();
            self.triage.reproduced(&experiment, played, case.last.is_some())
        } else {
            self.triage.missed(&experiment);
            false
        };
        let decides = match purpose {
            Purpose::Whole | Purpose::Check => true,
            Purpose::Shortcut => is_shown,
            Purpose::Control(_) => !is_best,
            Purpose::Cut => false,
        };
        if decides {
            let header = json!({ "rerun": self.rerun(control) });
            let played_on = base.filter(|_| control == Some(Control::OtherBuild)).unwrap_or(session);
            replay.log.write(&next_file(), played_on.app(), &header, Some(&replay.ending))?;
        }
        if is_best {
            self.control = self.control_for(&replay);
            (self.witness, self.recovery) = (Some(replay), recovery);
        }
        self.next = self.triage.next(self.control);
        Ok(())
    }

    fn control_for(&self, Replay { log, ending, .. }: &Replay) -> Control {
        let shows_in_wait =
            || log.before_last().verdict(self.goal, Some(Control::WithoutLast), ending) == Reproduced::Yes;
        match self.goal {
            Goal::Twin(_) => Control::OtherBuild,
            Goal::Outcome(_) if shows_in_wait() => Control::WithoutPrevious,
            _ => Control::WithoutLast,
        }
    }

    fn rerun(&self, control: Option<Control>) -> Rerun {
        let Case { app, finding_id, run_id, problem, last, .. } = self.case;
        let shown = last.as_ref().or_else(|| problem.whole.last().map(|&it| self.case.event(it)));
        Rerun {
            app: app.clone(),
            finding_id: finding_id.clone().unwrap_or_default(),
            run_id: run_id.clone(),
            seq: shown.map_or(0, |event| event.step.seq),
            started: self.started,
            attempt: self.replays as i32,
            goal: self.goal.clone(),
            control,
        }
    }

    /// Records the shortest steps that have reproduced, if any have.
    pub fn finish(&self, app: &App, next_file: &dyn Fn() -> PathBuf) -> Result<()> {
        let Some(((best, check), witness)) = self.triage.result().zip(self.witness.as_ref()) else { return Ok(()) };
        let case = self.case;
        let trace = MinimizedTrace {
            trace_id: format!("trace-{}", self.id),
            job_id: self.id.to_string(),
            app: Some(case.app.clone()),
            finding_id: case.finding_id.clone(),
            run_id: Some(case.run_id.clone()),
            goal: case.aim.to_string(),
            build: app.build.clone(),
            method: "triage".into(),
            events_before: case.problem.whole.len() + case.last.iter().count(),
            events: best.len(),
            candidate: case.spell(best),
            replays: self.replays,
            ..checked(check, check.successes > 0 && check.failures == 0)
        };
        witness.write_as(trace, &next_file(), app)
    }
}

fn cost(experiment: &Experiment) -> usize {
    experiment.cost() * if experiment.purpose == Purpose::Cut { CUT_PENALTY } else { 1 }
}

/// A replay that kept losing its device.
fn unreached(obstacle: String) -> Replay {
    let ending = Ending { obstacle: Some(obstacle.clone()), ..Ending::default() };
    let (log, played, origins) = (ReplayLog::default(), Vec::new(), Vec::new());
    Replay { verdict: Reproduced::Unreached(obstacle), log, ending, played, origins, base_step: None }
}
