//! Runs a search for a short trace on devices or on a shell command, and keeps every replay in the lake.
//!
//! ```text
//! case (a run and its aim) ──► device players ─┐
//! lines of a file ───────────► shell players ──┴─► pool ◄──► tracelode_gui::minimize
//!                                                   │
//!                                                 journal ──► lake ◄── result
//! ```

mod aim;
mod case;
mod device;
mod journal;
mod lines;
mod pool;
mod ranges;
mod result;
mod shell;
mod shortcuts;
pub mod triage;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use tracelode_core::text::{count, thousands};
use tracelode_core::trace::{Digest, Id};
use tracelode_core::{Error, Progress, Result};
use tracelode_device::App;
use tracelode_gui::minimize::{Found, Method, Minimized, Problem, minimize};
use tracelode_lake::Lake;

pub use self::aim::{Aim, Query};
pub use self::case::Case;
pub use self::device::DevicePlayer;
use self::journal::{Job, Journal};
pub use self::lines::Lines;
use self::pool::Pool;
pub use self::pool::{Outcome, Player};
use self::shell::Shell;
use super::Session;

/// What every search is told.
pub struct Request<'a> {
    pub lake: &'a Lake,
    /// The folder of all recordings, which gets that of the result.
    pub recordings: &'a Path,
    pub method: Method,
    pub seed: u64,
    /// Whether to leave earlier replays unused.
    pub is_fresh: bool,
    pub stop: &'a AtomicBool,
    pub progress: &'a dyn Progress,
}

/// How steps are sent to a device.
#[derive(Clone, Default)]
pub struct ReplayOptions {
    /// Without waiting, repeating or closing pop-ups, as a script would.
    pub is_literal: bool,
    /// The folder for a recording of each replay.
    pub out: Option<PathBuf>,
}

pub struct Shrunk {
    /// As in `minimized_traces`.
    pub trace_id: String,
    pub found: Found,
    pub events_before: usize,
    pub events: usize,
    pub replays: usize,
    /// Those of them that an earlier command had made.
    pub reused: usize,
}

pub fn shrink_run(
    case: &Case,
    mut sessions: Vec<Session>,
    replay_options: &ReplayOptions,
    request: &Request<'_>,
) -> Result<Shrunk> {
    let mut id = Digest::default();
    id.text(case.run_id.as_str()).text(case.finding_id.as_deref()).text(case.aim.identity().as_str());
    // No URL, since a server's port may change and the app stay the same. In the simulator it chooses the faults.
    let devices = sessions.iter().map(|it| (it.source().is_repeatable.then(|| it.source().url.as_str()), it.app()));
    for (url, name, build) in
        std::collections::BTreeSet::from_iter(devices.map(|(url, app)| (url, &app.name, &app.build)))
    {
        id.text(url).text(name.as_str()).text(build.as_deref());
    }
    let job = Job {
        id: id.number(replay_options.is_literal.into()).number(request.seed).finish(),
        app: Some(case.app.clone()),
        finding_id: case.finding_id.clone(),
        run_id: Some(case.run_id.clone()),
        goal: case.aim.to_string(),
        source: None,
        build: sessions.first().and_then(|session| session.app().build.clone()),
        fixed_events: case.last.iter().count(),
    };
    let journal = Journal::open(request, job)?;
    sessions.iter_mut().for_each(|session| session.see_through(case.region_model.as_ref()));
    let app = sessions.first().map(|session| session.app().clone());
    let player = |session| {
        Box::new(DevicePlayer { session, case, replay_options, progress: request.progress }) as Box<dyn Player>
    };
    search(
        &case.problem,
        Pool::new(sessions.into_iter().map(player).collect(), journal, &|trace| case.spell(trace), request),
        app.as_ref(),
    )
}

/// `timeout` is for one call of `command`.
pub fn shrink_lines(
    lines: &Lines,
    command: &str,
    (copies, timeout): (usize, Option<Duration>),
    request: &Request<'_>,
) -> Result<Shrunk> {
    let limit = timeout.map_or(0, |limit| limit.as_millis() as u64);
    let id =
        Digest::default().number(Id::of(&lines.content).0).text(command).number(limit).number(request.seed).finish();
    let job = Job { id, goal: command.to_owned(), source: Some(lines.source.clone()), ..Job::default() };
    let journal = Journal::open(request, job)?;
    let shell = Shell::new(lines, command, timeout, journal.slowest_success());
    let players = (0..copies).map(|_| Box::new(&shell) as Box<dyn Player>).collect();
    search(&lines.problem(), Pool::new(players, journal, &Lines::spell, request), None)
}

fn search(problem: &Problem, mut pool: Pool<'_>, app: Option<&App>) -> Result<Shrunk> {
    let outcome = match minimize(problem, pool.request.method, &mut pool) {
        Ok(Minimized::Found(found)) => result::store(&mut pool, problem, found, app),
        Ok(Minimized::TooRare(sample)) => {
            let verdict = match sample.successes {
                0 => format!("does not reproduce: it failed all {}", count(sample.runs(), "replay")),
                some => format!(
                    "reproduced in only {some} of {} replays, and this method asks for three quarters; the default does not",
                    sample.runs()
                ),
            };
            let last = pool
                .last_failure
                .as_ref()
                .map(|detail| format!("\nIn the last that failed, {detail}"))
                .unwrap_or_default();
            Err(Error::Failed(format!("the whole trace {verdict}{last}")))
        }
        Err(_) => {
            let (cause, replays) = (pool.cause_of_halt(), thousands(pool.replays));
            Err(Error::Failed(format!(
                "{cause}\nThe lake has the replays so far ({replays}); the same command goes on from there."
            )))
        }
    };
    pool.journal.close().and(outcome)
}
