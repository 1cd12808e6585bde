//! One device and its policy, run after run.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use tracelode_core::trace::{Id, Input};
use tracelode_core::{Error, Progress, Result};
use tracelode_device::Fault;
use tracelode_gui::explore::{Budget, Submission};

use super::fuzzing::{FuzzedRun, Fuzzing};
use super::pixel_policy::Experience;
use super::policy::Policy;
use super::twin::Twin;
use crate::session::{Sent, Session};

/// A run ends after so many inputs in a row that were not delivered. An unrecorded one costs next to nothing.
const MAX_UNDELIVERED: u32 = 30;
const MAX_UNRECORDED: u32 = 10_000;
/// Runs in a row in which no control of the app was used.
const MAX_IDLE_RUNS: u32 = 10;

/// The log lines from which the pipeline `health` makes the table `form_health`.
const FORM_TAG: &str = "tracelode.form";

const PASSWORD_IN_PROPERTY_FILE: &str = "the property file types a password as plain text; \
    name it under [secrets] in tracelode.toml, and write text = \"{{secret:NAME}}\"";

/// A run to make.
pub(super) struct Job {
    pub file: PathBuf,
    pub seed: u64,
    pub events: usize,
    /// The share of the budget that is spent.
    pub spent: f64,
    pub header: serde_json::Value,
    /// What other devices have tried since this one's last job.
    pub news: Vec<Arc<Experience>>,
}

/// What all workers see and add to.
pub(super) struct Shared<'a> {
    pub stop: &'a AtomicBool,
    pub deadline: Option<Instant>,
    pub events: AtomicU64,
    pub progress: &'a dyn Progress,
}

#[derive(Default)]
pub(super) struct Report {
    pub events: u64,
    pub crashes: usize,
    pub refused: u64,
    pub submissions: Vec<Submission>,
    pub has_file: bool,
    pub was_lost: bool,
    pub experience: Experience,
    /// The device is of no more use.
    pub failure: Option<Error>,
}

pub(super) struct Worker {
    session: Session,
    policy: Policy,
    fuzzing: Option<Fuzzing>,
    twin: Option<Twin>,
    idle_runs: u32,
}

impl Shared<'_> {
    pub fn is_over(&self) -> bool {
        self.stop.load(Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl Worker {
    pub fn new(mut session: Session, policy: Policy, fuzzing: Option<Fuzzing>) -> Self {
        Worker { twin: session.take_base().map(Twin::new), session, policy, fuzzing, idle_runs: 0 }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn run(&mut self, job: &Job, shared: &Shared<'_>) -> Report {
        job.news.iter().for_each(|experience| self.policy.learn(experience));
        let mut report = Report::default();
        let loss = match (self.drive(job, shared, &mut report), &mut self.twin) {
            (Ok(None), Some(twin)) => twin.repeat(&mut self.session, job, shared),
            (loss, _) => loss,
        };
        match loss {
            Ok(None) => {}
            // Ctrl-C also reaches the programs that a device runs.
            _ if shared.stop.load(Relaxed) => {}
            Ok(Some(cause)) => {
                report.was_lost = true;
                self.session.source().note_loss(&cause, shared.progress);
            }
            Err(error) => report.failure = Some(error),
        }
        Report { experience: self.policy.take_experience(), ..report }
    }

    /// Gives the cause if the device was lost.
    fn drive(&mut self, job: &Job, shared: &Shared<'_>, report: &mut Report) -> Result<Option<String>> {
        let (app, policy) = (self.session.app().clone(), &mut self.policy);
        let url = self.session.source().url.clone();
        let started = match &mut self.twin {
            Some(twin) => twin.start(&mut self.session, job)?.map(|(run, transcript)| (run, Some(transcript))),
            None => self.session.start(job.seed, Some(&job.file), &job.header)?.map(|run| (run, None)),
        };
        let (mut run, mut transcript) = match started {
            Ok(started) => started,
            Err(cause) => return Ok(Some(cause)),
        };
        report.has_file = true;
        report.crashes += run.observation().failures().count();
        policy.start(Id(job.seed).then(1).0, Budget { length: job.events, spent: job.spent }, &run);
        let mut fuzzed = self.fuzzing.as_ref().map(|it| FuzzedRun::new(it, Id(job.seed).then(2).0, shared.stop));
        let mut loss = None;
        let (mut refusals, mut last_refusal, mut has_used_app) = (0, None, false);
        while report.events < job.events as u64 && !shared.is_over() && loss.is_none() {
            if transcript.as_ref().is_some_and(|it| it.is_over(&run, shared)) {
                break;
            }
            let chosen = match &mut fuzzed {
                Some(fuzzed) => fuzzed.choose(&run, policy),
                None => policy.choose(&run),
            };
            let Some(mut input) = chosen else { break };
            if let Input::SetText(field, text) = &mut input
                && let Some(known) = run.known_text(*field)
            {
                *text = known;
            }
            // The lake keeps the text of a property file.
            let is_given = |it: &Fuzzing| input.text().is_some_and(|text| it.spec.types(text));
            if run.redactor().types_unknown_password(&input) && self.fuzzing.as_ref().is_some_and(is_given) {
                return Err(Error::Usage(PASSWORD_IN_PROPERTY_FILE.into()));
            }
            let input = run.redactor().replayable(input);
            let uses_app =
                run.observation().package == app.package && (input.target().is_some() || input.point().is_some());
            let sent = match &mut transcript {
                Some(transcript) => transcript.send(&mut run, &input)?,
                None => run.send(&input)?,
            };
            fuzzed.iter_mut().try_for_each(|fuzzed| fuzzed.note(&mut run, &input, &sent))?;
            let is_step = match sent {
                Sent::Done { crashes } => {
                    if let Some(submission) = policy.sent(&input, &run, crashes > 0) {
                        run.log(FORM_TAG, &form_line(&submission))?;
                        report.submissions.push(submission);
                    }
                    (refusals, has_used_app) = (0, has_used_app || uses_app);
                    report.crashes += crashes;
                    true
                }
                Sent::Refused { fault, has_screen_changed } => {
                    policy.failed(&input, has_screen_changed.then_some(&run));
                    (refusals, report.refused) = (refusals + 1, report.refused + 1);
                    let limit = if matches!(fault, Fault::Unrecorded(_)) { MAX_UNRECORDED } else { MAX_UNDELIVERED };
                    last_refusal = Some(fault);
                    if refusals >= limit {
                        break;
                    }
                    false
                }
                Sent::Lost { cause, was_delivered } => {
                    policy.failed(&input, None);
                    loss = Some(cause);
                    was_delivered
                }
            };
            report.events += u64::from(is_step);
            shared.events.fetch_add(is_step.into(), Relaxed);
        }
        transcript.into_iter().for_each(|transcript| transcript.finish(&run));
        fuzzed.map_or(Ok(()), |fuzzed| fuzzed.finish(&mut run))?;
        if loss.is_some() {
            return Ok(loss);
        }
        // A run that used up its events was at least not stuck, however short it was.
        self.idle_runs = if has_used_app || report.events == job.events as u64 { 0 } else { self.idle_runs + 1 };
        if self.idle_runs < MAX_IDLE_RUNS {
            return Ok(None);
        }
        let why = match (&run.observation().package, last_refusal.filter(|_| refusals > 0)) {
            _ if let Some(cause) = policy.blindness() => cause.to_owned(),
            (other, _) if *other != app.package => format!("the screen is that of {other}, not of {}", app.package),
            (_, Some(fault)) => format!("the last input was refused: {fault}"),
            _ => "its screen offers none".to_owned(),
        };
        Err(Error::Failed(format!("{url}: gave up after {MAX_IDLE_RUNS} runs that used no control of the app; {why}")))
    }
}

fn form_line(Submission { form, refusal }: &Submission) -> String {
    let verdict = if refusal.is_some() { "refused" } else { "accepted" };
    [verdict, form, refusal.as_deref().unwrap_or_default()].map(|part| part.replace('\t', " ")).join("\t")
}
