//! Shares the budget out among the devices, a run at a time, and passes on what each has learnt.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use rustc_hash::FxHashSet;
use tracelode_core::text::{count, printable, thousands};
use tracelode_core::trace::Id;
use tracelode_core::{Error, Progress};
use tracelode_device::App;
use tracelode_gui::explore::{Atlas, Submission};

use super::folder::{Exploration, Stamp, seconds_since_1970};
use super::pixel_policy::Experience;
use super::worker::{Job, Report, Shared, Worker};
use super::{DEFAULT_RUN_LENGTH, Plan};

const STATUS_INTERVAL: Duration = Duration::from_millis(200);

/// What this call did. Runs from before an interruption do not count.
#[derive(Debug, Default)]
pub struct Totals {
    pub runs: u64,
    pub events: u64,
    pub screen_types: usize,
    /// Distinct ones that a strategy without trees saw.
    pub screenshots: usize,
    pub crashes: usize,
    /// Inputs that were undelivered or unrecorded.
    pub refused: u64,
    /// Each form that was submitted, with the app's last answer if it never took it.
    pub forms: BTreeMap<String, Option<String>>,
    pub losses: u64,
    pub time: Duration,
    pub is_budget_spent: bool,
}

/// A worker, as the schedule sees it.
struct WorkerState {
    app: App,
    /// `None` once it has failed.
    jobs: Option<Sender<Job>>,
    /// The events that its run may still take; zero if it is idle.
    granted: u64,
    news: Vec<Arc<Experience>>,
}

pub(super) struct Schedule<'a> {
    plan: &'a Plan,
    strategy: String,
    exploration: &'a Exploration,
    salt: u64,
    shared: Arc<Shared<'a>>,
    began: Instant,
    time_origin: Option<f64>,
    last_run: u64,
    workers: Vec<WorkerState>,
    totals: Totals,
    atlas: Atlas,
    screenshots: FxHashSet<Id>,
    failure: Option<Error>,
}

impl<'a> Schedule<'a> {
    pub fn new(
        plan: &'a Plan,
        strategy: String,
        exploration: &'a Exploration,
        salt: u64,
        stop: &'a AtomicBool,
        progress: &'a dyn Progress,
    ) -> Self {
        let began = Instant::now();
        let deadline = plan.time_budget().and_then(|time| began.checked_add(time.saturating_sub(exploration.time)));
        Schedule {
            plan,
            strategy,
            exploration,
            salt,
            shared: Arc::new(Shared { stop, deadline, events: 0.into(), progress }),
            began,
            time_origin: deadline.map(|_| seconds_since_1970(SystemTime::now()) - exploration.time.as_secs_f64()),
            last_run: exploration.last_run,
            workers: Vec::new(),
            totals: Totals::default(),
            atlas: Atlas::default(),
            screenshots: FxHashSet::default(),
            failure: None,
        }
    }

    /// Every device is closed when this returns. The error is that of the last device, if all of them failed.
    pub fn run(mut self, workers: Vec<Worker>) -> (Totals, Option<Error>) {
        // Devices without a clock move in rounds, so that timing cannot change what a run knows or is granted.
        let in_rounds = workers.iter().all(|worker| worker.session().source().is_repeatable);
        let (reports_tx, reports) = unbounded();
        thread::scope(|scope| {
            for (nth, mut worker) in workers.into_iter().enumerate() {
                let ((jobs_tx, jobs), reports) = (unbounded(), reports_tx.clone());
                let (app, shared) = (worker.session().app().clone(), Arc::clone(&self.shared));
                self.workers.push(WorkerState { app, jobs: Some(jobs_tx), granted: 0, news: Vec::new() });
                let mut run = move |job: Job| {
                    let report = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| worker.run(&job, &shared)));
                    let failure = || Some(Error::Failed("the thread of a device panicked".into()));
                    report.unwrap_or_else(|_| Report { failure: failure(), ..Report::default() })
                };
                scope.spawn(move || jobs.into_iter().try_for_each(|job| reports.send((nth, run(job))).ok()));
            }
            drop(reports_tx);
            while let busy @ 1.. = self.hand_out() {
                let mut finished: Vec<_> =
                    (0..if in_rounds { busy } else { 1 }).flat_map(|_| self.wait(&reports)).collect();
                finished.sort_by_key(|(nth, _)| *nth);
                finished.into_iter().for_each(|(nth, report)| self.take_in(nth, report));
            }
            self.workers.clear();
        });
        let is_out_of_time = self.shared.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let is_budget_spent = is_out_of_time || self.events_left() == 0;
        let (time, screen_types, screenshots) = (self.began.elapsed(), self.atlas.pages(), self.screenshots.len());
        (Totals { time, screen_types, screenshots, is_budget_spent, ..self.totals }, self.failure)
    }

    fn events_left(&self) -> u64 {
        let granted: u64 = self.workers.iter().map(|worker| worker.granted).sum();
        let budget = self.plan.event_budget().unwrap_or(u64::MAX);
        budget.saturating_sub(self.exploration.events + self.totals.events + granted)
    }

    /// The share of the budget that is used up, of events or of time.
    fn spent(&self) -> f64 {
        let of_events =
            self.plan.event_budget().map(|all| (self.exploration.events + self.totals.events) as f64 / all as f64);
        let of_time = self.plan.seconds.map(|all| (self.exploration.time + self.began.elapsed()).as_secs_f64() / all);
        of_events.unwrap_or(0.0).max(of_time.unwrap_or(0.0))
    }

    /// Gives each idle device a run, and says how many are busy.
    fn hand_out(&mut self) -> usize {
        let is_idle = |&nth: &usize| self.workers[nth].granted == 0 && self.workers[nth].jobs.is_some();
        let idle: Vec<usize> = (0..self.workers.len()).filter(is_idle).collect();
        for (nth, &idx) in idle.iter().enumerate() {
            let fair_share = self.events_left().div_ceil((idle.len() - nth) as u64);
            let events = fair_share.min(self.plan.run_length.unwrap_or(DEFAULT_RUN_LENGTH) as u64);
            if events == 0 || self.shared.is_over() {
                break;
            }
            self.last_run += 1;
            let seed =
                Id(self.plan.seed.unwrap_or(0)).then(self.salt).then(self.exploration.number).then(self.last_run).0;
            let stamp = Stamp { plan: self.plan.clone(), seed, time_origin: self.time_origin };
            let header = serde_json::json!({ "strategy": self.strategy, "extra": stamp });
            let spent = self.spent();
            let (worker, file) = (&mut self.workers[idx], self.exploration.run_file(self.last_run));
            let job =
                Job { file, seed, events: events as usize, spent, header, news: std::mem::take(&mut worker.news) };
            if worker.jobs.as_ref().is_some_and(|jobs| jobs.send(job).is_ok()) {
                worker.granted = events;
            }
        }
        self.workers.iter().filter(|worker| worker.granted > 0).count()
    }

    fn wait(&self, reports: &Receiver<(usize, Report)>) -> Option<(usize, Report)> {
        loop {
            let events = self.exploration.events + self.shared.events.load(Relaxed);
            let budget = self.plan.event_budget().map(|all| format!(" of {}", thousands(all))).unwrap_or_default();
            let (runs, seconds) = (count(self.last_run, "run"), self.began.elapsed().as_secs());
            self.shared
                .progress
                .status(&format!("exploring: {}{budget} events, {runs}, {seconds} s", thousands(events)));
            match reports.recv_timeout(STATUS_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
        }
    }

    fn take_in(&mut self, from: usize, report: Report) {
        self.totals.runs += u64::from(report.has_file);
        self.totals.events += report.events;
        self.totals.crashes += report.crashes;
        self.totals.refused += report.refused;
        self.totals.losses += u64::from(report.was_lost);
        report.experience.moves.iter().for_each(|made| self.atlas.add(made));
        for Submission { form, refusal } in report.submissions {
            let known = self.totals.forms.entry(form).or_insert_with(|| refusal.clone());
            *known = known.take().and(refusal);
        }
        self.screenshots.extend(&report.experience.screenshots);
        self.workers[from].granted = 0;

        let (experience, app) = (Arc::new(report.experience), self.workers[from].app.clone());
        for (nth, other) in self.workers.iter_mut().enumerate() {
            if nth != from && other.jobs.is_some() && other.app == app {
                other.news.push(Arc::clone(&experience));
            }
        }

        let Some(failure) = report.failure else { return };
        self.workers[from].jobs = None;
        if self.workers.iter().any(|worker| worker.jobs.is_some()) {
            self.shared.progress.note(&printable(&format!("{failure}; the other devices go on")));
        } else {
            self.failure = Some(failure);
        }
    }
}
