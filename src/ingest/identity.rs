//! Tells a new run from a copy of a known one, from a grown one, and from an older self.
//!
//! A run is a set of parts, one hash per file read. Runs that start with the same event are compared:
//! a subset is an older self. The first event alone would not do, because devices started together
//! record the same one.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use rustc_hash::{FxHashMap, FxHashSet};

use super::recording::Run;
use crate::Result;
use crate::error::Context;
use crate::lake::{Columns, Transaction};
use crate::trace::{Digest, Id};

const SCRATCH: &str = "the lake's scratch file";

pub(super) struct Identity {
    pub run_id: String,
    pub origin: String,
    /// Sorted little-endian 32-bit hashes.
    pub parts: Vec<u8>,
}

impl Identity {
    pub fn of(run: &Run) -> Self {
        let part = |name: &str, content: Id| Id::of(name).then(content.0);
        let mut parts = run.event_digests.clone();
        parts.push(part("app", Id::of(&run.subject.app)));
        parts.extend(run.subject.build.as_ref().map(|build| part("build", Id::of(build))));
        parts.extend(
            run.captures.iter().map(|capture| part(&capture.file, capture.layout.then(Id::of(&capture.recorder_id).0))),
        );
        parts.extend(run.screenshots.iter().map(|screenshot| part(&screenshot.file, screenshot.image)));
        parts.sort_unstable_by_key(|part| (part.short(), part.0));
        let mut digest = Digest::default();
        for part in &parts {
            digest.number(part.0);
        }
        Identity {
            run_id: digest.finish().to_string(),
            origin: run.event_digests.first().copied().unwrap_or_default().to_string(),
            parts: parts.iter().flat_map(|part| part.short().to_le_bytes()).collect(),
        }
    }
}

fn is_subset(small: &[u8], large: &[u8]) -> bool {
    let mut large = large.as_chunks::<4>().0.iter();
    small.as_chunks::<4>().0.iter().all(|part| large.any(|other| other == part))
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    /// The lake has this run or a fuller version, under the given id and from the given folder.
    Known { run_id: String, source: String },
    /// The run is to be stored, in place of these older selves.
    Store { replaces: Vec<String> },
}

struct Entry {
    run_id: String,
    source: String,
    offset: u64,
    length: usize,
}

/// The runs in the lake. Their parts wait in a scratch file, so memory does not follow the steps.
pub(super) struct RunIndex {
    by_origin: FxHashMap<String, Vec<Entry>>,
    /// Rows are deleted by run id at the end, so an id that was replaced cannot come back before then.
    pub replaced: FxHashSet<String>,
    scratch: File,
}

impl RunIndex {
    fn new(scratch: File) -> Self {
        RunIndex { by_origin: FxHashMap::default(), replaced: FxHashSet::default(), scratch }
    }

    pub fn load(lake: &Transaction) -> Result<Self> {
        let mut index = Self::new(tempfile::tempfile_in(lake.folder().internal()).context(SCRATCH)?);
        lake.scan("run_digests", &[], |batch| {
            let (ids, sources) = (batch.texts("run_id")?, batch.texts("source")?);
            let (origins, parts) = (batch.texts("origin")?, batch.binaries("parts")?);
            (0..batch.num_rows())
                .try_for_each(|i| index.insert(ids.value(i), sources.value(i), origins.value(i), parts.value(i)))
        })?;
        Ok(index)
    }

    pub fn run_ids(&self) -> impl Iterator<Item = &str> {
        self.by_origin.values().flatten().map(|entry| entry.run_id.as_str())
    }

    fn insert(&mut self, run_id: &str, source: &str, origin: &str, parts: &[u8]) -> Result<()> {
        let offset = self.scratch.seek(SeekFrom::End(0)).context(SCRATCH)?;
        self.scratch.write_all(parts).context(SCRATCH)?;
        let entry = Entry { run_id: run_id.to_owned(), source: source.to_owned(), offset, length: parts.len() };
        self.by_origin.entry(origin.to_owned()).or_default().push(entry);
        Ok(())
    }

    /// Decides what to do with a run read from `source`, and records the decision.
    pub fn admit(&mut self, run: &Identity, source: &str) -> Result<Verdict> {
        let mut replaces = Vec::new();
        for known in self.by_origin.get(&run.origin).into_iter().flatten() {
            let is_live = !self.replaced.contains(&known.run_id);
            let mut parts = vec![0; known.length];
            self.scratch
                .seek(SeekFrom::Start(known.offset))
                .and_then(|_| self.scratch.read_exact(&mut parts))
                .context(SCRATCH)?;
            if known.run_id == run.run_id || is_live && is_subset(&run.parts, &parts) {
                return Ok(Verdict::Known { run_id: known.run_id.clone(), source: known.source.clone() });
            }
            // The same start in the same folder, with other content, is the same run edited.
            if is_live && (is_subset(&parts, &run.parts) || known.source == source) {
                replaces.push(known.run_id.clone());
            }
        }
        self.replaced.extend(replaces.iter().cloned());
        self.insert(&run.run_id, source, &run.origin, &run.parts)?;
        Ok(Verdict::Store { replaces })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_replaces_and_divergence_does_not() {
        let mut index = RunIndex::new(tempfile::tempfile().unwrap());
        let mut admit = |parts: &[u32], source: &str| {
            let bytes = parts.iter().flat_map(|part| part.to_le_bytes()).collect();
            index.admit(&Identity { run_id: format!("{parts:?}"), origin: "o".into(), parts: bytes }, source).unwrap()
        };
        let store = |replaces: &[&str]| Verdict::Store { replaces: replaces.iter().map(|&id| id.into()).collect() };
        assert_eq!(admit(&[1, 3], "a"), store(&[]));
        assert_eq!(admit(&[1, 2, 3], "b"), store(&["[1, 3]"]));
        assert_eq!(admit(&[1, 2], "c"), Verdict::Known { run_id: "[1, 2, 3]".into(), source: "b".into() });
        assert_eq!(admit(&[1, 4], "d"), store(&[]));
        assert_eq!(admit(&[1, 5], "d"), store(&["[1, 4]"]));
    }
}
