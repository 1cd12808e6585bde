//! The writing end of ingest: stores what is new, replaces what has grown, and ignores the rest.

use std::path::Path;

use arrow::array::RecordBatch;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::Result;
use tracelode_core::text::path_text;
use tracelode_core::trace::Id;
use tracelode_formats::picture::perceptual_hash;

use super::arrivals::Arrivals;
use super::calls::{Calls, Source};
use super::code::{Apk, Apks};
use super::identity::{Identity, RunIndex, Verdict};
use super::readers::ReadReplay;
use super::recording::{Issue, Piece, Run, Severity};
use super::removal::{Replays, ids_in, remove_runs, remove_unused};
use super::summary::Summary;
use super::tables::Tables;
use super::{log_rows, minimized_rows};
use crate::storage::{Columns, Transaction, get};

pub(super) struct Store {
    tables: Tables,
    runs: RunIndex,
    arrivals: Arrivals,
    calls: Calls,
    apks: Apks,
    /// Hashes of the ids of the layouts and images in the lake.
    known: FxHashSet<Id>,
    /// The same of the reruns and the minimized traces.
    reruns: FxHashSet<Id>,
    /// A sum of the stored issues of each owner: a run, or a folder that gave none.
    issue_sums: FxHashMap<String, u64>,
    /// Owners whose stored issues no longer hold.
    outdated_issues: FxHashSet<String>,
    /// Folders that this ingest gave issues of their own.
    failing: FxHashSet<String>,
    /// The size of `known` after the last run.
    known_before: usize,
    /// Whether layouts were stored for a run that the lake had already, under another name.
    has_unused: bool,
}

fn issue_hash(source: &str, message: &str) -> u64 {
    Id::of(source).then(Id::of(message).0).0
}

fn issue_owners(batch: &RecordBatch) -> Result<impl Iterator<Item = &str>> {
    let (runs, folders) = (batch.texts("run_id")?, batch.texts("folder")?);
    Ok((0..batch.num_rows()).map(move |row| get(runs, row).unwrap_or(folders.value(row))))
}

impl Store {
    pub fn open(lake: Transaction) -> Result<Self> {
        let mut known = FxHashSet::default();
        ids_in(&lake, "layouts", "layout_id", &mut known)?;
        ids_in(&lake, "images", "image_id", &mut known)?;
        let mut reruns = FxHashSet::default();
        ids_in(&lake, "finding_reruns", "rerun_id", &mut reruns)?;
        ids_in(&lake, "minimized_traces", "trace_id", &mut reruns)?;
        let mut issue_sums: FxHashMap<String, u64> = FxHashMap::default();
        lake.scan("ingest_issues", &[], |batch| {
            let (sources, messages) = (batch.texts("source")?, batch.texts("message")?);
            for (row, owner) in issue_owners(batch)?.enumerate() {
                let sum = issue_sums.entry(owner.to_owned()).or_default();
                *sum = sum.wrapping_add(issue_hash(sources.value(row), messages.value(row)));
            }
            Ok(())
        })?;
        let (runs, calls) = (RunIndex::load(&lake)?, Calls::load(&lake)?);
        Ok(Store {
            apks: Apks::load(&lake)?,
            arrivals: Arrivals::load(&lake, "runs")?,
            tables: Tables::new(lake),
            runs,
            calls,
            known_before: known.len(),
            has_unused: false,
            known,
            reruns,
            issue_sums,
            outdated_issues: FxHashSet::default(),
            failing: FxHashSet::default(),
        })
    }

    pub fn run_ids(&self) -> impl Iterator<Item = &str> {
        self.runs.run_ids()
    }

    pub fn add_pieces(&mut self, pieces: &[Piece]) -> Result<()> {
        let mut is_new = |id: Id| self.known.insert(Id::of(id.hex().as_str()));
        let mut images = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Screen(screen) if is_new(screen.id) => self.tables.add_screen(screen)?,
                Piece::Image(image) if is_new(image.id) => images.push(image),
                _ => {}
            }
        }
        // Decoding is the dearest part of a picture, so it waits until the picture is known to be new.
        let hashes: Vec<Option<i64>> = images.par_iter().map(|image| perceptual_hash(&image.data).ok()).collect();
        images
            .into_iter()
            .zip(hashes)
            .try_for_each(|(image, hash)| image.push_row(hash, |row| self.tables.push("images", row)))
    }

    /// Returns the run's own id and what became of it.
    pub fn add_run(&mut self, run: &Run, folder: &str, key: &str, issues: &[Issue]) -> Result<(String, Verdict)> {
        let identity = Identity::of(run);
        let owner = Some((identity.run_id.as_str(), run.subject.app.as_str()));
        let verdict = self.runs.admit(&identity, key)?;
        let has_new_pieces = std::mem::replace(&mut self.known_before, self.known.len()) < self.known.len();
        self.has_unused |= has_new_pieces && matches!(verdict, Verdict::Known { .. });
        match &verdict {
            Verdict::Store { .. } => {
                let arrival = self.arrivals.of(&run.subject.app, run.subject.build.as_deref());
                self.tables.add_run(run, &identity, folder, key, arrival)?;
                log_rows::add(&mut self.tables, run, &identity.run_id)?;
                self.set_issues(owner, folder, issues)?;
            }
            // A copy changes nothing, whatever state it is in.
            Verdict::Known { source, .. } if source != key => {}
            Verdict::Known { run_id, .. } if *run_id == identity.run_id => self.set_issues(owner, folder, issues)?,
            // Files were damaged since they were read. The lake keeps the whole run, and notes them.
            Verdict::Known { .. } => {
                let skipped = issues.iter().filter(|issue| issue.severity == Severity::Skipped);
                self.set_issues(None, folder, &skipped.cloned().collect::<Vec<_>>())?;
            }
        }
        Ok((identity.run_id, verdict))
    }

    pub fn add_replay(&mut self, replay: &ReadReplay) -> Result<()> {
        let mut is_new = |id: &str| self.reruns.insert(Id::of(id));
        match replay {
            ReadReplay::Rerun(rerun) if is_new(rerun.id.hex().as_str()) => self.tables.add_rerun(rerun),
            ReadReplay::Minimized(read) if is_new(&read.trace.trace_id) => minimized_rows::add(&mut self.tables, read),
            _ => Ok(()),
        }
    }

    pub fn has_run(&self, run_id: &str) -> bool {
        self.runs.has(run_id)
    }

    pub fn add_calls(&mut self, source: &Source, summary: &mut Summary) -> Result<()> {
        let issues = self.calls.add(&mut self.tables, source, summary)?;
        // A folder can hold a GUI run as well, whose issues are kept under the folder's own name.
        let owner = if matches!(source, Source::Binary { .. }) { source.path().join("") } else { source.path().into() };
        self.set_issues(None, &path_text(&owner), &issues)
    }

    pub fn add_apk(&mut self, apk: Apk, summary: &mut Summary) -> Result<()> {
        let source = apk.source.clone();
        let issues = self.apks.add(&mut self.tables, apk, summary)?;
        self.set_issues(None, &source, &issues)
    }

    pub fn is_failing(&self, folder: &str) -> bool {
        self.failing.contains(folder)
    }

    pub fn is_replaced(&self, run_id: &str) -> bool {
        self.runs.replaced.contains(run_id)
    }

    /// Makes `issues` the stored issues of a run (its id and app), or of a folder that gave none.
    pub fn set_issues(&mut self, run: Option<(&str, &str)>, folder: &str, issues: &[Issue]) -> Result<()> {
        let owner = run.map_or(folder, |(run_id, _)| run_id);
        self.failing.extend(run.is_none().then(|| folder.to_owned()));
        let sum = issues.iter().map(|issue| issue_hash(&issue.source, &issue.message)).fold(0, u64::wrapping_add);
        if self.issue_sums.get(owner).copied().unwrap_or(0) == sum {
            return Ok(());
        }
        if self.issue_sums.insert(owner.to_owned(), sum).is_some() {
            self.outdated_issues.insert(owner.to_owned());
        }
        issues.iter().try_for_each(|issue| self.tables.add_issue(issue, run, folder))
    }

    /// Forgets the issues of paths under `roots` that gave no run before and were not met again.
    pub fn forget_mended(&mut self, roots: &[&Path]) {
        let is_mended = |owner: &&String| {
            !self.failing.contains(*owner) && roots.iter().any(|root| Path::new(owner).starts_with(path_text(root)))
        };
        self.outdated_issues.extend(self.issue_sums.keys().filter(is_mended).cloned());
    }

    /// Closes the new files and deletes what they replace.
    pub fn finish(self) -> Result<Transaction> {
        let mut lake = self.tables.finish(|lake| {
            // A path that was mistyped in an earlier command must not fail every later gate.
            let is_mistyped = |owner: &str, problem: Option<&str>| {
                problem == Some("unreadable_path")
                    && !self.failing.contains(owner)
                    && Path::new(owner).try_exists().is_ok_and(|it| !it)
            };
            lake.delete("ingest_issues", &["run_id", "folder", "problem"], |batch| {
                let issues = issue_owners(batch)?.zip(batch.texts("problem")?);
                Ok(issues
                    .map(|(owner, problem)| self.outdated_issues.contains(owner) || is_mistyped(owner, problem))
                    .collect())
            })
        })?;
        self.calls.finish(&mut lake)?;
        self.apks.finish(&mut lake)?;
        remove_runs(&mut lake, &self.runs.replaced, Replays::Keep)?;
        if self.has_unused {
            remove_unused(&mut lake)?;
        }
        Ok(lake)
    }
}
