//! Tells a new run from a copy of a known one, from a grown one, and from an older self.
//!
//! A run is a set of parts, one hash per file read. Runs that share a folder or one of their first
//! events are compared, and a subset is an older self. The first event alone would not do: devices
//! started together record the same one, and its file can be the one that is damaged.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use rustc_hash::{FxHashMap, FxHashSet};

use super::recording::Run;
use crate::Result;
use crate::error::Context;
use crate::lake::{Columns, Transaction};
use crate::trace::{Digest, Id};

const SCRATCH: &str = "the lake's scratch file";
const ANCHORS: usize = 8;
/// The parts for the app and the build, which unrelated runs share too.
const ABOUT_BYTES: usize = 2 * size_of::<u32>();

pub(super) struct Identity {
    pub run_id: String,
    /// Hashes of the first events, separated by spaces.
    pub anchors: String,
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
            anchors: run.event_digests.iter().take(ANCHORS).map(Id::to_string).collect::<Vec<_>>().join(" "),
            parts: parts.iter().flat_map(|part| part.short().to_le_bytes()).collect(),
        }
    }
}

/// The number of bytes that two sorted lists of parts have in common.
fn shared_bytes(a: &[u8], b: &[u8]) -> usize {
    let numbers = |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect::<Vec<_>>();
    let b = numbers(b);
    size_of::<u32>() * numbers(a).iter().filter(|part| b.binary_search(part).is_ok()).count()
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
    entries: Vec<Entry>,
    /// The entries with each anchor, and those from each folder.
    by_key: FxHashMap<Id, Vec<usize>>,
    /// Rows are deleted by run id at the end, so an id that was replaced cannot come back before then.
    pub replaced: FxHashSet<String>,
    scratch: File,
}

impl RunIndex {
    fn new(scratch: File) -> Self {
        RunIndex { entries: Vec::new(), by_key: FxHashMap::default(), replaced: FxHashSet::default(), scratch }
    }

    pub fn load(lake: &Transaction) -> Result<Self> {
        let mut index = Self::new(tempfile::tempfile_in(lake.folder().internal()).context(SCRATCH)?);
        lake.scan("run_digests", &[], |batch| {
            let (ids, sources) = (batch.texts("run_id")?, batch.texts("source")?);
            let (anchors, parts) = (batch.texts("anchors")?, batch.binaries("parts")?);
            (0..batch.num_rows())
                .try_for_each(|i| index.insert(ids.value(i), sources.value(i), anchors.value(i), parts.value(i)))
        })?;
        Ok(index)
    }

    pub fn run_ids(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.run_id.as_str())
    }

    fn insert(&mut self, run_id: &str, source: &str, anchors: &str, parts: &[u8]) -> Result<()> {
        let offset = self.scratch.seek(SeekFrom::End(0)).context(SCRATCH)?;
        self.scratch.write_all(parts).context(SCRATCH)?;
        for key in anchors.split(' ').chain([source]) {
            self.by_key.entry(Id::of(key)).or_default().push(self.entries.len());
        }
        self.entries.push(Entry { run_id: run_id.to_owned(), source: source.to_owned(), offset, length: parts.len() });
        Ok(())
    }

    /// Decides what to do with a run read from `source`, and records the decision.
    pub fn admit(&mut self, run: &Identity, source: &str) -> Result<Verdict> {
        let with_key = |key: &str| self.by_key.get(&Id::of(key)).into_iter().flatten().copied();
        let start_alike: BTreeSet<usize> = run.anchors.split(' ').flat_map(with_key).collect();
        let mut replaces = Vec::new();
        for &at in start_alike.union(&with_key(source).collect()) {
            let known = &self.entries[at];
            let mut parts = vec![0; known.length];
            self.scratch.seek(SeekFrom::Start(known.offset)).context(SCRATCH)?;
            self.scratch.read_exact(&mut parts).context(SCRATCH)?;
            let (is_live, shared) = (!self.replaced.contains(&known.run_id), shared_bytes(&run.parts, &parts));
            if known.run_id == run.run_id || is_live && shared == run.parts.len() {
                return Ok(Verdict::Known { run_id: known.run_id.clone(), source: known.source.clone() });
            }
            // A folder that was cleared and used again holds another run, not this one edited.
            let is_edited =
                known.source == source && (start_alike.contains(&at) || 2 * shared > parts.len() + ABOUT_BYTES);
            if is_live && (shared >= parts.len() || is_edited) {
                replaces.push(known.run_id.clone());
            }
        }
        self.replaced.extend(replaces.iter().cloned());
        self.insert(&run.run_id, source, &run.anchors, &run.parts)?;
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
            index.admit(&Identity { run_id: format!("{parts:?}"), anchors: "o".into(), parts: bytes }, source).unwrap()
        };
        let store = |replaces: &[&str]| Verdict::Store { replaces: replaces.iter().map(|&id| id.into()).collect() };
        assert_eq!(admit(&[1, 3], "a"), store(&[]));
        assert_eq!(admit(&[1, 2, 3], "b"), store(&["[1, 3]"]));
        assert_eq!(admit(&[1, 2], "c"), Verdict::Known { run_id: "[1, 2, 3]".into(), source: "b".into() });
        assert_eq!(admit(&[1, 4], "d"), store(&[]));
        assert_eq!(admit(&[1, 5], "d"), store(&["[1, 4]"]));
    }
}
