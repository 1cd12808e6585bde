//! Replays findings on one device or several. Ingest then judges each replay from its file.

mod case;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{fs, thread};

use serde_json::json;
use tracelode_core::text::thousands;
use tracelode_core::trace::{Ending, Id, Rerun};
use tracelode_core::{Error, Progress, Result};
use tracelode_lake::{Lake, ingest};

pub use self::case::{Case, Example, load_cases};
use super::Session;
use super::folders::{create_next, run_file};
use super::law_watch::LawWatch;
use super::replayer::{Abort, Recovery, Replayer};

pub(crate) const FOLDER: [&str; 2] = ["rerun-", ""];

pub struct Request {
    pub cases: Vec<Case>,
    pub times: u16,
    pub seed: u64,
    /// The folder of all recordings.
    pub out: PathBuf,
}

pub struct Replayed {
    /// The recordings.
    pub folder: PathBuf,
    /// As in `finding_reruns.started_at`.
    pub started: i64,
    /// Why it ended early. The finished replays were stored all the same.
    pub failure: Option<Error>,
}

/// The replays to make, which the devices take in turn.
struct Queue<'a> {
    request: &'a Request,
    folder: &'a Path,
    started: i64,
    next: AtomicUsize,
    finished: AtomicUsize,
    stop: &'a AtomicBool,
    progress: &'a dyn Progress,
}

/// Replays until all is done or `stop` is set, and stores the results. It holds the lake's write lock only for that.
pub fn rerun(
    lake: &Lake,
    sessions: Vec<Session>,
    request: &Request,
    stop: &AtomicBool,
    progress: &dyn Progress,
) -> Result<Replayed> {
    // Shows, before any time is spent, that the lake can be written.
    drop(lake.begin(progress)?);
    let (_, folder) = create_next(&request.out, FOLDER)?;
    let started = super::now();
    let queue = &Queue { request, folder: &folder, started, next: 0.into(), finished: 0.into(), stop, progress };
    let failures: Vec<Error> = thread::scope(|scope| {
        let workers: Vec<_> = sessions.into_iter().map(|session| scope.spawn(move || queue.work(session))).collect();
        let ended = workers.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        ended.filter_map(Result::err).collect()
    });
    if queue.finished.load(Relaxed) > 0 {
        ingest::ingest(lake, std::slice::from_ref(&folder), &ingest::Options::default(), progress)
            .map_err(|error| Error::Failed(format!("{error}\nThe recordings are kept in {}.", folder.display())))?;
    } else {
        // This removes it only if it is empty.
        let _ = fs::remove_dir(&folder);
    }
    // Ctrl-C also reaches the programs that a device runs.
    let failure = failures.into_iter().next().filter(|_| !stop.load(Relaxed));
    Ok(Replayed { folder, started, failure })
}

impl Queue<'_> {
    fn work(&self, mut session: Session) -> Result<()> {
        let (cases, times) = (&self.request.cases, usize::from(self.request.times));
        loop {
            let nth = self.next.fetch_add(1, Relaxed);
            if nth >= cases.len() * times || self.stop.load(Relaxed) {
                return Ok(());
            }
            self.progress.status(&format!("replay {} of {}", thousands(nth + 1), thousands(cases.len() * times)));
            // Round by round, so that an interrupted command has tried every finding.
            let (case, attempt) = (&cases[nth % cases.len()], nth / cases.len() + 1);
            self.replay(&mut session, case, attempt, &run_file(self.folder, nth as u64 + 1))?;
        }
    }

    fn replay(&self, session: &mut Session, case: &Case, attempt: usize, file: &Path) -> Result<()> {
        let seed = Id(self.request.seed).then(Id::of(&case.finding_id).0).then(attempt as u64).0;
        let rerun = Rerun {
            app: case.app.clone(),
            finding_id: case.finding_id.clone(),
            run_id: case.run_id.clone(),
            seq: case.seq,
            started: self.started,
            attempt: attempt as i32,
            goal: case.goal.clone(),
            control: None,
        };
        let (header, source) = (json!({ "rerun": rerun }), session.source().clone());
        session.see_through(case.region_model.as_ref());
        // The session gives up on a device that is lost again and again.
        while !self.stop.load(Relaxed) {
            match session.start(seed, Some(file), &header)? {
                Ok(run) => {
                    let steps = Vec::from_iter(&case.steps);
                    let mut replayer =
                        Replayer::new(run, &steps, None, Recovery::Navigation, LawWatch::new(&case.goal));
                    let obstacle = match replayer.play_all(true, self.stop) {
                        Ok(()) => replayer.obstacle.take(),
                        Err(Abort::Lost(cause)) => {
                            Some(format!("at step {}, the device was lost: {cause}", steps[replayer.at].seq))
                        }
                        Err(Abort::Stopped) => break,
                        Err(Abort::Failed(error)) => return Err(error),
                    };
                    let ending = Ending {
                        is_at_end: replayer.has_played_last(),
                        obstacle,
                        symptom: replayer.observer.symptom.take(),
                    };
                    replayer.run.end_rerun(&ending)?;
                    self.finished.fetch_add(1, Relaxed);
                    break;
                }
                Err(cause) => source.note_loss(&cause, self.progress),
            }
        }
        Ok(())
    }
}
