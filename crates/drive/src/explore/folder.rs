//! The recordings on disk: `exploration-0001/run-000001.jsonl`. They are all the state that an exploration has.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use tracelode_core::{Context, Error, Result};

use super::Plan;
use crate::folders::{RUN, create_next, numbered, run_file};

const EXPLORATION: [&str; 2] = ["exploration-", ""];

/// The `extra` of a run's header.
#[derive(Serialize, Deserialize)]
pub(super) struct Stamp {
    pub plan: Plan,
    /// What the device was reset with.
    pub seed: u64,
    /// Under a time budget: the moment, in seconds since 1970, at which it would have begun with no interruption.
    pub time_origin: Option<f64>,
}

#[derive(Deserialize)]
struct Header {
    app: String,
    extra: Stamp,
}

/// The folder of one exploration, and how much of the budget its files have used.
pub(super) struct Exploration {
    pub path: PathBuf,
    pub number: u64,
    pub last_run: u64,
    pub events: u64,
    pub time: Duration,
    _lock: File,
}

/// `None` while another process explores there. The system lifts the lock however that ends.
fn lock(folder: &Path) -> Result<Option<File>> {
    let file = File::open(folder).at(folder)?;
    // A file system without locks is no reason to stop.
    Ok((!matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock))).then_some(file))
}

/// The files of the runs, but for one that a kill left empty.
fn runs(folder: &Path) -> Result<Vec<(u64, PathBuf)>> {
    let mut runs = numbered(folder, RUN)?;
    runs.retain(|(_, file)| fs::metadata(file).is_ok_and(|it| it.len() > 0));
    Ok(runs)
}

/// The explorations under `out` that have a run and are not going on.
pub(super) fn finished(out: &Path) -> Result<Vec<PathBuf>> {
    let mut finished = Vec::new();
    for (_, path) in numbered(out, EXPLORATION)? {
        if !runs(&path)?.is_empty() && lock(&path)?.is_some() {
            finished.push(path);
        }
    }
    Ok(finished)
}

/// `None` if it is cut short or not ours.
fn header(file: &Path) -> Result<Option<Header>> {
    let first = BufReader::new(File::open(file).at(file)?).split(b'\n').next().transpose().at(file)?;
    Ok(first.and_then(|line| serde_json::from_slice(&line).ok()))
}

fn count_events(file: &Path) -> Result<u64> {
    let mut lines = BufReader::new(File::open(file).at(file)?).split(b'\n');
    let is_event = |line: &[u8]| line.starts_with(b"{\"event\"") && line.ends_with(b"}}");
    lines.try_fold(0, |events, line| line.map(|line| events + u64::from(is_event(&line)))).at(file)
}

impl Exploration {
    pub fn create(out: &Path) -> Result<Self> {
        let (number, path) = create_next(out, EXPLORATION)?;
        Self::enter(path, number)
    }

    fn enter(path: PathBuf, number: u64) -> Result<Self> {
        let busy = || Error::Failed(format!("{}: this exploration is still going on", path.display()));
        let _lock = lock(&path)?.ok_or_else(busy)?;
        Ok(Exploration { path, number, last_run: 0, events: 0, time: Duration::ZERO, _lock })
    }

    /// The last exploration of any of the apps, and its plan.
    pub fn resume(out: &Path, apps: &[&str]) -> Result<Option<(Self, Plan)>> {
        for (number, path) in numbered(out, EXPLORATION)?.into_iter().rev() {
            let runs = runs(&path)?;
            let headers = runs.iter().rev().map(|(_, file)| Ok(header(file)?.map(|header| (file, header))));
            let mut ours = headers.filter_map(Result::transpose);
            let is_ours =
                |found: &Result<(_, Header)>| found.as_ref().map_or(true, |it| apps.contains(&it.1.app.as_str()));
            let Some((file, Header { extra: stamp, .. })) = ours.find(is_ours).transpose()? else { continue };

            let mut exploration = Self::enter(path, number)?;
            exploration.last_run = numbered(&exploration.path, RUN)?.last().map_or(0, |(last, _)| *last);
            exploration.events = runs.iter().map(|(_, file)| count_events(file)).sum::<Result<u64>>()?;
            let ended = fs::metadata(file).and_then(|it| it.modified()).at(file)?;
            let seconds = stamp.time_origin.map_or(0.0, |origin| seconds_since_1970(ended) - origin);
            exploration.time = Duration::try_from_secs_f64(seconds).unwrap_or_default();
            return Ok(Some((exploration, stamp.plan)));
        }
        Ok(None)
    }

    pub fn run_file(&self, run: u64) -> PathBuf {
        run_file(&self.path, run)
    }

    /// Whether it has any recording. If not, its folder is removed.
    pub fn close(self) -> bool {
        fs::remove_dir(&self.path).is_err()
    }
}

pub(super) fn seconds_since_1970(time: SystemTime) -> f64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}
