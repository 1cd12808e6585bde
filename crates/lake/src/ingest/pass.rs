//! One pass over the roots: a thread that finds, a few that read, and the caller's, which stores.

use std::ops::ControlFlow;
use std::path::Path;
use std::thread;

use crossbeam_channel::{Sender, bounded, unbounded};
use tracelode_core::text::path_text;
use tracelode_core::trace::{Digest, Id};
use tracelode_core::{Error, Progress, Result};

use super::code::Apk;
use super::collector::{Collector, Message};
use super::discover::{Found, Root, Walk};
use super::memo::{self, Memo};
use super::readers::{Reading, Sink};
use super::remote::Outage;
use super::store::Store;
use super::summary::Summary;
use super::{Options, passwords};
use crate::storage::Lake;

/// Recordings that are read at once. Each holds memory, and the files of a long one are read by rayon's whole pool.
const MAX_READERS: usize = 4;
/// Recordings that each reader may be ahead of the store, and messages that each recording may have waiting.
const RECORDINGS_AHEAD: usize = 3;
const MESSAGES_AHEAD: usize = 4;

/// Also says whether a folder was passed over as a copy of a run that was then replaced. If the
/// replacement is an edit, that copy is now a run of its own, and takes a second pass.
pub(super) fn pass(
    lake: &Lake,
    roots: &[Root],
    outage: &Outage,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Summary, bool)> {
    let transaction = lake.begin(progress)?;
    let (memo_path, scratch) = (memo::path(transaction.folder()), transaction.folder().internal());
    let mut store = Store::open(transaction)?;
    let mut memo = memo::load(&memo_path, store.run_ids());

    // Each find has a channel of its own. The store empties them in the order of finding, whichever is read first.
    let readers = rayon::current_num_threads().min(MAX_READERS);
    let ((jobs_tx, jobs), (turns_tx, turns)) = (unbounded(), bounded(readers * RECORDINGS_AHEAD));
    let collector = thread::scope(|scope| {
        scope.spawn(move || {
            let mut walk = Walk::new(options, |found| {
                let (messages, turn) = bounded(MESSAGES_AHEAD);
                go_on(turns_tx.send(turn))?;
                go_on(jobs_tx.send((found, messages)))
            });
            roots.iter().try_for_each(|root| walk.root(root))
        });
        let read =
            |(found, messages)| ReadingStage { messages, memo: &memo, options, scratch: &scratch }.read(found, true);
        for jobs in std::iter::repeat_n(jobs, readers) {
            // Reading fails only when storing has stopped, and that failure is the one to report.
            scope.spawn(move || jobs.into_iter().try_for_each(read).ok());
        }
        let mut collector = Collector::default();
        turns
            .into_iter()
            .flatten()
            .try_for_each(|message| collector.store(message, &mut store, progress))
            .map(|()| collector)
    });
    let collector = outage.get().map_or(collector, |outage| Err(Error::Failed(outage.clone())))?;

    if collector.summary.runs() + collector.summary.reruns + collector.summary.apks.iter().sum::<usize>() == 0
        && collector.summary.calls.is_empty()
    {
        let reasons =
            collector.summary.problems.iter().map(ToString::to_string).chain(collector.summary.passed_over_note());
        let reasons: String = reasons.map(|reason| format!("\n{reason}")).collect();
        return Err(Error::Failed(format!("no run could be read{reasons}")));
    }
    let again = collector.copied.iter().any(|run_id| store.is_replaced(run_id));
    store.forget_mended(&roots.iter().flat_map(Root::paths).collect::<Vec<_>>());
    let mut transaction = store.finish()?;
    passwords::conceal_after_ingest(&mut transaction, &collector.passwords, &options.secrets)?;
    transaction.commit()?;
    if !collector.visits.is_empty() {
        memo.extend(collector.visits);
        memo::save(&memo_path, &memo);
    }
    Ok((collector.summary, again))
}

fn go_on<E>(result: Result<(), E>) -> ControlFlow<()> {
    if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

fn stopped() -> Error {
    Error::Failed("ingest has stopped".into())
}

/// The reading of one find.
struct ReadingStage<'a> {
    messages: Sender<Message>,
    memo: &'a Memo,
    options: &'a Options,
    scratch: &'a Path,
}

impl ReadingStage<'_> {
    fn send(&self, message: Message) -> Result<()> {
        self.messages.send(message).map_err(|_| stopped())
    }

    fn read(&self, found: Found, is_outermost: bool) -> Result<()> {
        match found {
            Found::Nothing(path, issue) => {
                let source = path_text(&path);
                self.send(Message::Read(Reading {
                    key: source.clone(),
                    source,
                    run: None,
                    issues: vec![issue],
                    unconcealed_id: None,
                }))
            }
            Found::PassedOver(path) => self.send(Message::PassedOver(path)),
            Found::Calls(source) => self.send(Message::Calls(source)),
            Found::Apk(file) => self.send(Message::Apk(Box::new(Apk::read(&file, self.options)))),
            Found::Recording(recording) => self.visit(recording.key(), recording.stamp(), is_outermost, || {
                let pieces = &|pieces| self.send(Message::Pieces(pieces));
                let readings = &|reading| self.send(Message::Read(reading));
                let reruns = &|rerun| self.send(Message::Rerun(rerun));
                let found = passwords::read(&recording, self.options, Sink { pieces, readings, reruns })?;
                found.map_or(Ok(()), |found| self.send(Message::Passwords(found)))
            }),
            Found::Archive { input, kind, is_named } => {
                let mut stamp = Digest::default();
                input.stamp(stamp.number(self.options.only.map_or(0, |family| 1 + family as u64)));
                self.visit(&input.path, stamp.finish(), is_outermost, || {
                    let mut walk = Walk::new(self.options, |found| go_on(self.read(found, false)));
                    walk.archive(&input, kind, is_named, self.scratch).continue_value().ok_or_else(stopped)
                })
            }
        }
    }

    /// Calls `read` unless these files were read before in the same way. An archive is remembered as a whole.
    fn visit(&self, path: &Path, files: Id, is_outermost: bool, read: impl FnOnce() -> Result<()>) -> Result<()> {
        if !is_outermost {
            return read();
        }
        let (path, mut stamp) = (path_text(path), Digest::default());
        stamp
            .number(files.0)
            .text(self.options.app.as_deref())
            .text(self.options.build.as_deref())
            .text(env!("FINGERPRINT_ingest"));
        let stamp = self.options.readers.versions().fold(&mut stamp, |stamp, version| stamp.text(version));
        let stamp = stamp.finish().to_string();
        match self.memo.get(&path).filter(|visit| visit.stamp == stamp) {
            Some(visit) => self.send(Message::Remembered(visit.clone())),
            None => {
                self.send(Message::Enter { stamp })?;
                read()?;
                self.send(Message::Leave { path })
            }
        }
    }
}
