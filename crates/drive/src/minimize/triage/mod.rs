//! Replays many findings before a deadline: each beside a control experiment, and then with fewer and fewer steps.
//!
//! The devices are shared by weighted fair queueing, so that one long search cannot starve the other findings.

mod suspicion;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};
use std::{fs, thread};

use tracelode_core::text::{count, printable, thousands};
use tracelode_core::{Error, Progress, Result};
use tracelode_lake::{Lake, ingest};

use self::suspicion::Suspicion;
use super::Case;
use crate::folders::{create_next, run_file};
use crate::{Session, rerun};

/// How often the deadline and Ctrl-C are looked at.
const TICK: Duration = Duration::from_millis(20);

pub struct Request<'a> {
    /// By rank.
    pub cases: &'a [Case],
    pub seed: u64,
    /// As in `finding_reruns.started_at`.
    pub started: i64,
    pub deadline: Instant,
    /// It gets a folder for the recordings.
    pub out: &'a Path,
}

struct Queue<'a> {
    request: &'a Request<'a>,
    /// Those that no device is working on.
    waiting: Mutex<Vec<Suspicion<'a>>>,
    folder: PathBuf,
    files: AtomicU64,
    replays: AtomicU64,
    is_over: AtomicBool,
    progress: &'a dyn Progress,
}

/// Stores the verdicts and the shrunk steps that it gets to. It gives the error of the last device if all have failed.
pub fn triage(
    lake: &Lake,
    sessions: Vec<Session>,
    request: &Request<'_>,
    stop: &AtomicBool,
    progress: &dyn Progress,
) -> Result<Option<Error>> {
    let Some(app) = sessions.first().map(|session| session.app().clone()) else { return Ok(None) };
    let (_, folder) = create_next(request.out, rerun::FOLDER)?;
    let waiting = (1..).zip(request.cases).filter_map(|(rank, case)| Suspicion::new(case, rank, request));
    let (waiting, (files, replays, is_over)) = (Mutex::new(waiting.collect()), Default::default());
    let queue = &Queue { request, waiting, folder, files, replays, is_over, progress };
    let ended: Vec<Result<()>> = thread::scope(|scope| {
        let workers: Vec<_> = sessions.into_iter().map(|session| scope.spawn(move || queue.work(session))).collect();
        while !workers.iter().all(|worker| worker.is_finished()) {
            queue.is_over.store(stop.load(Relaxed) || Instant::now() >= request.deadline, Relaxed);
            thread::sleep(TICK);
        }
        workers.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    for suspicion in queue.waiting().iter() {
        suspicion.finish(&app, &|| queue.next_file())?;
    }
    // This removes the folder only if it is empty.
    if fs::remove_dir(&queue.folder).is_err() {
        ingest::ingest(lake, std::slice::from_ref(&queue.folder), &ingest::Options::default(), progress)?;
    }
    // Ctrl-C also reaches the programs that a device runs.
    if stop.load(Relaxed) {
        return Ok(None);
    } else if ended.iter().all(Result::is_err) {
        return Ok(ended.into_iter().filter_map(Result::err).next_back());
    }
    for error in ended.into_iter().filter_map(Result::err) {
        progress.note(&printable(&format!("warning: went on without one device: {error}")));
    }
    Ok(None)
}

impl<'a> Queue<'a> {
    fn waiting(&self) -> std::sync::MutexGuard<'_, Vec<Suspicion<'a>>> {
        self.waiting.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn next_file(&self) -> PathBuf {
        run_file(&self.folder, self.files.fetch_add(1, Relaxed) + 1)
    }

    fn take_next(&self) -> Option<Suspicion<'a>> {
        let mut waiting = self.waiting();
        let turns = waiting.iter().enumerate().filter_map(|(nth, suspicion)| Some((suspicion.turn()?, nth)));
        let (_, nth) = turns.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(waiting.remove(nth))
    }

    fn work(&self, mut session: Session) -> Result<()> {
        session.skip_pictures();
        let mut base = session.take_base();
        while !self.is_over.load(Relaxed)
            && let Some(mut suspicion) = self.take_next()
        {
            let (all, replays) = (self.request.cases.len(), self.replays.fetch_add(1, Relaxed) + 1);
            self.progress.status(&format!("replaying {}: replay {}", count(all, "suspicion"), thousands(replays)));
            let played =
                suspicion.play_next(&mut session, base.as_mut(), &|| self.next_file(), &self.is_over, self.progress);
            self.waiting().push(suspicion);
            played?;
        }
        Ok(())
    }
}
