//! Reads recordings into the lake.
//!
//! ```text
//! discover ──folders──► read (files in parallel) ──screens, runs──► store ──► Parquet
//! ```
//!
//! The three parts run at once, joined by bounded channels, and the whole ingest is one commit.

mod discover;
mod droidbot;
mod files;
mod identity;
mod memo;
mod recording;
mod store;
mod summary;
mod tables;

use std::collections::HashSet;
use std::path::PathBuf;
use std::thread;

use crossbeam_channel::{Receiver, Sender, bounded};
use rustc_hash::FxHashSet;

use self::discover::Found;
use self::memo::{Memo, Visit};
pub use self::recording::Severity;
use self::recording::{Issue, Piece, Run};
use self::store::{Outcome, Store};
pub use self::summary::{Problem, Summary};
use crate::lake::Lake;
use crate::text::count;
use crate::trace::Digest;
use crate::{Error, Progress, Result};

/// How to ingest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Files the runs under this name instead of the package that they recorded.
    pub app: Option<String>,
}

enum Message {
    Pieces(Vec<Piece>),
    Read { folder: String, stamp: String, run: Option<Box<Run>>, issues: Vec<Issue> },
    Remembered(Vec<Problem>),
}

/// Ingests every recording under `paths`, in one commit.
///
/// Damaged files are recorded in `ingest_issues` and the rest is kept. It is an error if no run
/// could be read at all, and the lake is then left as it was.
pub fn ingest(lake: &Lake, paths: &[PathBuf], options: &Options, progress: &dyn Progress) -> Result<Summary> {
    let transaction = lake.begin(progress)?;
    let memo_path = transaction.folder().internal().join("visited.json");
    let mut store = Store::open(transaction)?;
    let mut memo = memo::load(&memo_path);
    let stored: HashSet<&str> = store.run_ids().collect();
    memo.retain(|_, visit| stored.contains(visit.run_id.as_str()));

    let roots = discover::roots(paths);
    let (found_tx, found_rx) = bounded(4);
    let (message_tx, message_rx) = bounded(4);
    let stored = thread::scope(|scope| {
        let (roots, memo) = (&roots, &memo);
        scope.spawn(move || discover::discover(roots, |found| found_tx.send(found).is_ok()));
        // Reading fails only when storing has stopped, and that failure is the one to report.
        scope.spawn(move || read_all(found_rx, &message_tx, memo, options).ok());
        store_all(message_rx, &mut store, progress)
    })?;

    if stored.summary.runs() == 0 {
        let reasons: String = stored.summary.problems.iter().map(|problem| format!("\n{problem}")).collect();
        return Err(Error::Failed(format!("no run could be read{reasons}")));
    }
    store.forget_mended(&roots, &stored.without_run);
    store.finish()?.commit()?;
    if !stored.visits.is_empty() {
        memo.extend(stored.visits);
        memo::save(&memo_path, &memo);
    }
    Ok(stored.summary)
}

fn read_all(found: Receiver<Found>, messages: &Sender<Message>, memo: &Memo, options: &Options) -> Result<()> {
    let send = |message: Message| messages.send(message).map_err(|_| Error::Failed("ingest has stopped".into()));
    for found in found {
        send(match found {
            Found::Nothing(path, issue) => Message::Read {
                folder: path.display().to_string(),
                stamp: String::new(),
                run: None,
                issues: vec![issue],
            },
            Found::Run(files) => {
                let (folder, app) = (files.path.display().to_string(), options.app.as_deref());
                let stamp = Digest::default().number(files.stamp().0).text(app).text(crate::BUILD).finish().to_string();
                match memo.get(&folder).filter(|visit| visit.stamp == stamp) {
                    Some(visit) => Message::Remembered(visit.problems.clone()),
                    None => {
                        let mut issues = Vec::new();
                        let run = droidbot::read(&files, app, &|pieces| send(Message::Pieces(pieces)), &mut issues)?;
                        Message::Read { folder, stamp, run: run.map(Box::new), issues }
                    }
                }
            }
        })?;
    }
    Ok(())
}

#[derive(Default)]
struct Stored {
    summary: Summary,
    visits: Memo,
    without_run: FxHashSet<String>,
}

fn store_all(messages: Receiver<Message>, store: &mut Store, progress: &dyn Progress) -> Result<Stored> {
    let mut stored = Stored::default();
    for message in messages {
        match message {
            Message::Pieces(pieces) => pieces.iter().try_for_each(|piece| store.add_piece(piece))?,
            Message::Remembered(problems) => {
                stored.summary.add_run(Outcome::Unchanged, 0);
                stored.summary.add_problems(&problems);
            }
            Message::Read { folder, stamp, run, issues } => {
                let problems = summary::tally(&issues);
                stored.summary.add_problems(&problems);
                if let Some(run) = run {
                    let (outcome, run_id) = store.add_run(&run, &folder, &issues)?;
                    stored.summary.add_run(outcome, run.steps.len());
                    // Permission can be granted without changing a file's size or time.
                    if issues.iter().all(|issue| issue.problem != "unreadable_file") {
                        stored.visits.insert(folder, Visit { stamp, run_id, problems });
                    }
                } else {
                    store.set_issues(None, &folder, &issues)?;
                    stored.without_run.insert(folder);
                }
            }
        }
        progress.status(&format!(
            "ingest: {}, {}",
            count(stored.summary.runs(), "run"),
            count(stored.summary.steps, "new step")
        ));
    }
    Ok(stored)
}
