//! The replays of a job. Each goes to a journal at once, and from there into `minimize_replays` now and then.

use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use arrow::array::{AsArray, Float64Array, TimestampMicrosecondArray};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tracelode_core::trace::Id;
use tracelode_core::{Context, Error, Progress, Result};
use tracelode_lake::{Columns, Lake, get, row};

use super::Request;
use crate::history::scan;
use crate::now;

const TABLE: &str = "minimize_replays";
/// Each commit adds a file.
const COMMIT_INTERVAL: Duration = Duration::from_secs(60);

/// A trace, a goal and the devices: all that decides what a replay does.
#[derive(Default)]
pub(super) struct Job {
    pub id: Id,
    pub app: Option<String>,
    pub finding_id: Option<String>,
    pub run_id: Option<String>,
    pub goal: String,
    pub source: Option<String>,
    pub build: Option<String>,
    /// The events that every candidate ends with, and that the search does not see.
    pub fixed_events: usize,
}

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Entry {
    pub candidate: String,
    pub events: usize,
    pub attempt: u32,
    pub outcome: String,
    /// `None` unless it reproduced.
    pub played: Option<String>,
    pub detail: Option<String>,
    pub seconds: f64,
}

/// An entry with the start of its job, and its own time.
type Line = (i64, i64, Entry);

pub(super) struct Journal<'a> {
    pub job: Job,
    /// As in `started_at`.
    pub started: i64,
    lake: &'a Lake,
    progress: &'a dyn Progress,
    journal: File,
    path: PathBuf,
    pending: Vec<Line>,
    last_commit: Instant,
    /// By candidate and attempt: `played`, and the seconds.
    known: FxHashMap<(Id, u32), (Option<String>, f64)>,
}

impl<'a> Journal<'a> {
    /// Takes over what a killed command left in its journal.
    pub fn open(request: &Request<'a>, job: Job) -> Result<Self> {
        let Request { lake, progress, .. } = *request;
        // Shows, before any time is spent, that the lake can be written.
        drop(lake.begin(progress)?);
        let path = lake.folder().internal().join(format!("minimize-{}.jsonl", job.id));
        let journal = File::options().create(true).append(true).read(true).open(&path).at(&path)?;
        match journal.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(Error::Failed("another command is minimizing the same trace".into()));
            }
            locked => locked.at(&path)?,
        }
        // The last line may be cut short.
        let lines = BufReader::new(&journal).lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
        let (pending, known) = (lines.collect(), FxHashMap::default());
        let mut journal =
            Journal { job, started: now(), lake, progress, journal, path, pending, last_commit: Instant::now(), known };
        let stored = journal.stored()?;
        let times: FxHashSet<i64> = stored.iter().map(|(_, time, _)| *time).collect();
        journal.pending.retain(|(_, time, _)| !times.contains(time));
        let mut earlier = [stored, journal.pending.clone()].concat();
        journal.commit()?;

        let latest = earlier.iter().map(|(started, ..)| *started).max();
        // A lost device says nothing about a candidate.
        earlier.retain(|(started, _, entry)| Some(*started) == latest && entry.outcome != "lost");
        // If nothing reproduced, the user has probably mended the oracle or the device since.
        if !request.is_fresh && earlier.iter().any(|(.., entry)| entry.played.is_some()) {
            journal.started = latest.unwrap_or(journal.started);
            earlier.iter().for_each(|(.., entry)| journal.remember(entry));
        }
        Ok(journal)
    }

    fn stored(&self) -> Result<Vec<Line>> {
        let (lake, job_id, mut lines) = (self.lake.snapshot()?, self.job.id.to_string(), Vec::new());
        scan(&lake, TABLE, |batch| {
            let time = |name| batch.typed::<TimestampMicrosecondArray>(name, AsArray::as_primitive_opt);
            let (starts, ends) = (time("started_at")?, time("finished_at")?);
            let seconds: &Float64Array = batch.typed("seconds", AsArray::as_primitive_opt)?;
            let (jobs, candidates, outcomes) =
                (batch.texts("job_id")?, batch.texts("candidate")?, batch.texts("outcome")?);
            let (attempts, played) = (batch.ints("attempt")?, batch.texts("played")?);
            for row in (0..batch.num_rows()).filter(|&row| jobs.value(row) == job_id) {
                let entry = Entry {
                    candidate: candidates.value(row).into(),
                    events: 0,
                    attempt: attempts.value(row).unsigned_abs(),
                    outcome: outcomes.value(row).into(),
                    played: get(played, row).map(Into::into),
                    detail: None,
                    seconds: seconds.value(row),
                };
                lines.push((starts.value(row), ends.value(row), entry));
            }
            Ok(())
        })?;
        Ok(lines)
    }

    fn remember(&mut self, entry: &Entry) {
        self.known.insert((Id::of(&entry.candidate), entry.attempt), (entry.played.clone(), entry.seconds));
    }

    /// The `played` of a replay that has been made.
    pub fn find(&self, candidate: &str, attempt: u32) -> Option<Option<&str>> {
        self.known.get(&(Id::of(candidate), attempt)).map(|(played, _)| played.as_deref())
    }

    pub fn slowest_success(&self) -> Option<Duration> {
        let successes = self.known.values().filter(|(played, _)| played.is_some());
        successes.filter_map(|(_, seconds)| Duration::try_from_secs_f64(*seconds).ok()).max()
    }

    pub fn add(&mut self, entry: Entry) -> Result<()> {
        self.remember(&entry);
        // The time tells a job's replays apart.
        let time = self.pending.last().map_or(0, |(_, last, _)| last + 1).max(now());
        let line: Line = (self.started, time, entry);
        self.journal.write_all((serde_json::to_string(&line).at(&self.path)? + "\n").as_bytes()).at(&self.path)?;
        self.pending.push(line);
        if self.last_commit.elapsed() >= COMMIT_INTERVAL { self.commit() } else { Ok(()) }
    }

    fn commit(&mut self) -> Result<()> {
        if !self.pending.is_empty() {
            let (mut lake, job) = (self.lake.begin(self.progress)?, &self.job);
            lake.insert(TABLE, |push| {
                self.pending.iter().try_for_each(|(started, finished, entry)| {
                    push(row! {
                        job_id: job.id, started_at: *started, app: &job.app, finding_id: &job.finding_id, run_id: &job.run_id,
                        candidate: &entry.candidate, events: entry.events, attempt: u64::from(entry.attempt),
                        outcome: &entry.outcome, played: &entry.played, detail: &entry.detail, seconds: entry.seconds,
                        finished_at: *finished,
                    })
                })
            })?;
            lake.commit()?;
        }
        (self.pending, self.last_commit) = (Vec::new(), Instant::now());
        self.journal.set_len(0).at(&self.path)
    }

    pub fn close(mut self) -> Result<()> {
        self.commit()?;
        fs::remove_file(&self.path).at(&self.path)
    }
}
