//! `tracelode test`.
//!
//! ```text
//! explore ──► analyse ──► triage the new findings ──► report
//!    ▲                            │ time is left
//!    └────────────────────────────┘
//! ```

mod budget;
mod results;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use itertools::Itertools;
use tracelode_core::text::count;
use tracelode_core::{Error, Progress, Result};
use tracelode_drive::explore::{Plan, Request, explore};
use tracelode_drive::minimize::triage::{self, triage};
use tracelode_drive::{Session, begin_test, default_folder};
use tracelode_gui::explore::{Strategy, Texts};
use tracelode_lake::{Lake, Snapshot};

use self::budget::{Budget, Round};
use self::results::Results;
use super::args::{Gate, Test};
use super::devices::{Opened, Setup};
use super::project::Project;
use super::report::write_html;
use super::status::Status;
use super::terminal::{Exit, print};
use super::{block_on, interrupt};
use crate::analyze::{self, Job};
use crate::cases::to_triage;
use crate::report::{self, Reporter, Verdict};

const DEFAULT_TIME: Duration = Duration::from_mins(10);
/// The steps of so many findings are in memory at once.
const BATCH: usize = 30;

/// A test under way.
struct Tester<'a> {
    args: &'a Test,
    lake: Lake,
    job: Job<'a>,
    options: &'a report::Options,
    /// Closed. Each phase opens devices like them.
    sessions: Vec<Session>,
    texts: Texts,
    avoid: Vec<String>,
    folder: PathBuf,
    /// As in `finding_reruns.started_at`.
    started: i64,
    deadline: Instant,
    budget: Budget,
    /// The findings that triage has been given, and those of them that have no steps to replay.
    tried: BTreeSet<String>,
    stepless: BTreeSet<String>,
    stop: &'a AtomicBool,
    status: &'a Status,
}

pub(super) fn run(project: &Project, args: &Test) -> Result<Exit> {
    let (began, driving) = (Instant::now(), &args.driving);
    if driving.resume {
        return Err(Error::Usage("a test judges the app as it is now, so it cannot --resume".into()));
    }
    let mut devices = driving.devices.clone();
    devices.urls.extend(args.url.clone());
    let setup = Setup::new(project, &devices, None)?.against(&args.against)?;
    let has_reset = setup.devices.preparation.reset.is_some();
    let (mut options, mut request) = (args.gate.report_options(&project.settings)?, analyze::Options::default());
    Job::new(&project.settings, &request)?;
    let (stop, status) = (interrupt::catch()?, Status::new());
    let Opened { mut sessions, texts, avoid, advice } = setup.open(&status)?;
    let apps = sessions.iter().map(|session| (session.app().name.clone(), session.app().build.clone()));
    let Ok((app, build)) = apps.dedup().exactly_one() else {
        return Err(Error::Usage("the devices run different apps or builds; test one at a time".into()));
    };
    (options.apps, request.ingest.build) = (vec![app.clone()], build);
    let (is_web, is_instant) = (sessions.iter().any(Session::is_web), sessions.iter().all(Session::is_repeatable));
    let lake = project.open_or_create()?;
    let out = driving.out.clone().unwrap_or_else(|| default_folder(&project.lake));
    let mut tester = Tester {
        args,
        folder: begin_test(&lake.snapshot()?, &mut sessions, &out)?,
        lake,
        job: Job::new(&project.settings, &request)?,
        options: &options,
        sessions: sessions.iter().map(Session::spare).collect(),
        texts,
        // A flag must not make the explorer press what the settings forbid.
        avoid: [avoid, driving.avoid.clone()].concat(),
        started: tracelode_drive::now(),
        deadline: began + driving.time.unwrap_or(DEFAULT_TIME),
        budget: Budget::new(driving.events, is_instant),
        tried: BTreeSet::new(),
        stepless: BTreeSet::new(),
        stop,
        status: &status,
    };
    // This removes the folder only if it is empty.
    let failure = tester.run(sessions).inspect_err(|_| drop(fs::remove_dir(&tester.folder)))?;
    let (lake, Tester { folder, stepless, .. }) = (tester.analyse()?, tester);
    drop(status);

    let reporter = Reporter::new(&lake, &options)?;
    let (report, mut findings, overview) = block_on(async {
        Ok((write_html(&reporter, None).await?, reporter.findings(&options.apps).await?, reporter.overview().await?))
    })?;
    let is_stopped = stop.load(Relaxed);
    let results = Results {
        findings: &findings,
        overview: overview.iter().find(|it| it.app == app),
        stepless: &stepless,
        time: began.elapsed(),
        is_cut_short: is_stopped || failure.is_some(),
        is_web,
        has_reset,
        // The results say it, in place of the warning of other commands.
        has_lasting_changes: advice.0.swap(false, Relaxed),
        lake: &project.lake,
        report: &report,
        recordings: &folder,
    };
    print(&results.to_string())?;
    failure.map_or(Ok(()), Err)?;

    let is_open = |it: &&report::Finding| it.verdict.is_none() && !it.accepted && !stepless.contains(&it.finding_id);
    let open = findings.findings.iter().filter(is_open).count();
    findings.retain(|finding| finding.verdict == Some(Verdict::Reproduced));
    let gate = Gate { fail_on_findings: true, ..args.gate.clone() };
    match gate.judge(&findings, &reporter, &project.settings, true)? {
        Exit::Done if is_stopped && open > 0 => {
            Err(Error::Failed(format!("the test was stopped before it had replayed {}", count(open, "suspicion"))))
        }
        exit => Ok(exit),
    }
}

impl Tester<'_> {
    fn left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn spares(&self) -> Vec<Session> {
        self.sessions.iter().map(Session::spare).collect()
    }

    /// Gives the failure of the devices, if that ended it.
    fn run(&mut self, open: Vec<Session>) -> Result<Option<Error>> {
        let mut next = Some((self.budget.first_round(self.left()), open));
        while let Some((Round { time, events }, sessions)) = next {
            let (began, driving) = (Instant::now(), &self.args.driving);
            let plan = Plan {
                strategy: driving.devices.no_trees.then_some(Strategy::Pixels),
                events,
                seconds: Some(time.as_secs_f64()),
                seed: driving.seed,
                run_length: driving.run_length.map(|length| length as usize),
                avoid: self.avoid.clone(),
            };
            let (texts, out) = (self.texts.clone(), self.folder.clone());
            let request = Request { plan, texts, out, resume: false, fuzzing: None };
            let explored = explore(&self.lake, sessions, &request, self.stop, self.status)?;
            let Some(stored) = explored.stored else {
                // With no run of its own, a test would report on older ones.
                let none = || Error::Failed("the test ended before its first step; give it more --time".into());
                return match explored.failure {
                    failure if self.budget.has_explored() => Ok(failure),
                    failure => Err(failure.unwrap_or_else(none)),
                };
            };
            stored.problems.iter().for_each(|problem| self.status.note(&problem.to_string()));
            if explored.failure.is_some() || self.stop.load(Relaxed) {
                return Ok(explored.failure);
            }
            let lake = self.analyse()?;
            let suspicions = self.suspicions(&lake)?;
            let totals = explored.totals;
            self.budget.spend(totals.events, totals.time, began.elapsed().saturating_sub(totals.time));
            if let failure @ Some(_) = self.triage(&lake, &suspicions)? {
                return Ok(failure);
            }
            next =
                self.budget.next_round(self.left()).filter(|_| !self.stop.load(Relaxed)).map(|it| (it, self.spares()));
        }
        Ok(None)
    }

    /// As `analyze` would with no flags, so that it gives the same from the recordings.
    fn analyse(&self) -> Result<Snapshot> {
        Ok(block_on(self.job.run(&self.lake, true, self.status))?.1)
    }

    /// The findings that are yet to be replayed, by rank. Those that the baseline accepts come last.
    fn suspicions(&self, lake: &Snapshot) -> Result<Vec<String>> {
        let mut findings =
            block_on(async { Reporter::new(lake, self.options)?.findings(&self.options.apps).await })?.findings;
        findings.retain(|finding| !self.tried.contains(&finding.finding_id));
        findings.sort_by_key(|finding| finding.accepted);
        Ok(findings.into_iter().map(|finding| finding.finding_id).collect())
    }

    fn triage(&mut self, lake: &Snapshot, suspicions: &[String]) -> Result<Option<Error>> {
        let deadline = Instant::now() + self.left().saturating_sub(self.budget.reporting());
        for batch in suspicions.chunks(BATCH) {
            if Instant::now() >= deadline || self.stop.load(Relaxed) {
                break;
            }
            self.status.status("reading the steps");
            let ids = Vec::from_iter(batch.iter().map(String::as_str));
            let cases = block_on(to_triage(lake, &ids, self.args.against.url.is_some()))?;
            let has_steps = |id: &String| cases.iter().any(|case| case.finding_id.as_ref() == Some(id));
            self.stepless.extend(batch.iter().filter(|id| !has_steps(id)).cloned());
            self.tried.extend(batch.iter().cloned());
            let (seed, started) = (self.args.driving.seed.unwrap_or(0), self.started);
            let request = triage::Request { cases: &cases, seed, started, deadline, out: &self.folder };
            if let failure @ Some(_) = triage(&self.lake, self.spares(), &request, self.stop, self.status)? {
                return Ok(failure);
            }
        }
        Ok(None)
    }
}
