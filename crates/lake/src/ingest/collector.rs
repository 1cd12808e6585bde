//! Hands what was read to the store, and keeps count of what became of it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use tracelode_core::text::{count, path_text};
use tracelode_core::{Progress, Result};

use super::calls;
use super::code::Apk;
use super::identity::{Identity, Verdict};
use super::memo::{Memo, Visit};
use super::passwords::Found;
use super::readers::{ReadReplay, Reading};
use super::recording::{Issue, Piece, Run};
use super::store::Store;
use super::summary::{self, Summary};

pub(super) enum Message {
    Pieces(Vec<Piece>),
    Read(Reading),
    Rerun(ReadReplay),
    Calls(calls::Source),
    Apk(Box<Apk>),
    Passwords(Found),
    PassedOver(PathBuf),
    Remembered(Visit),
    /// What comes between these two is one visit.
    Enter {
        stamp: String,
    },
    Leave {
        path: String,
    },
}

/// What a run adds to the summary.
#[derive(Clone, Copy)]
struct Size {
    steps: usize,
    log_lines: usize,
    crashes: usize,
}

#[derive(Default)]
pub(super) struct Collector {
    pub summary: Summary,
    pub visits: Memo,
    pub passwords: Found,
    /// The runs of which a copy was met.
    pub copied: HashSet<String>,
    /// Of each run stored.
    sizes: HashMap<String, Size>,
    /// The visit under way, for as long as it can stand in for another reading.
    visit: Option<Visit>,
}

impl Collector {
    pub fn store(&mut self, message: Message, store: &mut Store, progress: &dyn Progress) -> Result<()> {
        match message {
            Message::Pieces(pieces) => return store.add_pieces(&pieces),
            Message::Passwords(found) => self.passwords.extend(&found),
            Message::Enter { stamp } => self.visit = Some(Visit { stamp, ..Visit::default() }),
            Message::Leave { path } => {
                self.visits
                    .extend(self.visit.take().filter(|visit| !visit.run_ids.is_empty()).map(|visit| (path, visit)));
            }
            Message::PassedOver(path) => {
                self.summary.passed_over += 1;
                self.summary.first_passed_over.get_or_insert_with(|| path_text(&path));
            }
            Message::Calls(source) => {
                self.visit = None;
                progress.status(&format!("ingest: {}", source.path().display()));
                store.add_calls(&source, &mut self.summary)?;
            }
            Message::Apk(apk) => {
                self.visit = None;
                progress.status(&format!("ingest: {}", apk.source));
                store.add_apk(*apk, &mut self.summary)?;
            }
            Message::Rerun(rerun) => {
                (self.visit, self.summary.reruns) = (None, self.summary.reruns + 1);
                store.add_replay(&rerun)?;
            }
            Message::Remembered(visit) => {
                visit.run_ids.iter().for_each(|run_id| self.count_copy(run_id));
                self.summary.run_ids.extend(visit.run_ids);
                self.summary.add_problems(&visit.problems);
            }
            Message::Read(reading) => self.store_reading(reading, store)?,
        }
        let (runs, steps) = (count(self.summary.runs(), "run"), count(self.summary.steps, "new step"));
        progress.status(&format!("ingest: {runs}, {steps}"));
        Ok(())
    }

    fn store_reading(&mut self, reading: Reading, store: &mut Store) -> Result<()> {
        let Reading { source, key, run, issues, unconcealed_id } = reading;
        let run_id = match (run, unconcealed_id.filter(|run_id| store.has_run(run_id))) {
            (None, _) => store.set_issues(None, &source, &issues).map(|()| None)?,
            (Some(run), Some(run_id)) if run_id != Identity::of(&run).run_id => {
                self.count_copy(&run_id);
                Some(run_id)
            }
            (Some(run), _) => {
                let (own_id, verdict) = store.add_run(&run, &source, &key, &issues)?;
                Some(self.count(own_id, verdict, &run))
            }
        };
        self.summary.run_ids.extend(run_id.clone());
        let problems = summary::problems_of(&issues);
        self.summary.add_problems(&problems);
        // Permission can be granted without changing a file's size or time, and a stamp lacks the pictures that a trace names.
        let is_outside_stamp = |issue: &Issue| matches!(issue.problem, "unreadable_file" | "unreadable_screenshot");
        let can_change = store.is_failing(&source) || issues.iter().any(is_outside_stamp);
        match (&mut self.visit, run_id) {
            (Some(visit), Some(run_id)) if !can_change => {
                visit.run_ids.push(run_id);
                visit.problems.extend(problems);
            }
            _ => self.visit = None,
        }
        Ok(())
    }

    /// Counts a run, and returns the id under which the lake has it.
    fn count(&mut self, own_id: String, verdict: Verdict, run: &Run) -> String {
        let replaces = match verdict {
            Verdict::Store { replaces } => replaces,
            Verdict::Known { run_id, .. } => {
                self.count_copy(&run_id);
                return run_id;
            }
        };
        let summary = &mut self.summary;
        *if replaces.is_empty() { &mut summary.added } else { &mut summary.replaced } += 1;
        let size = Size { steps: run.steps.len(), log_lines: run.logs.line_count(), crashes: run.logs.crashes.len() };
        summary.steps += size.steps;
        summary.log_lines += size.log_lines;
        summary.crashes += size.crashes;
        for older in replaces.iter().filter_map(|older| self.sizes.remove(older)) {
            summary.steps -= older.steps;
            summary.log_lines -= older.log_lines;
            summary.crashes -= older.crashes;
        }
        summary.new_run_ids.push(own_id.clone());
        self.sizes.insert(own_id.clone(), size);
        own_id
    }

    fn count_copy(&mut self, run_id: &str) {
        self.summary.unchanged += 1;
        self.copied.insert(run_id.to_owned());
    }
}
