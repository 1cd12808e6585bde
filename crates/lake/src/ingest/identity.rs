//! Tells a new run from a copy of a known one, from a grown one, and from an older self.
//!
//! A run is a set of parts, one hash per file read. Runs that share a folder or one of their first
//! events are compared, and a subset is an older self. The first event alone would not do: devices
//! started together record the same one, and its file can be the one that is damaged.
//!
//! The lines of its logs are a second set. They can outnumber the rest by far, and a device that was not cleared
//! repeats them in the next run, so they do not show that two runs are one.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Digest, Id};
use tracelode_core::{Context, Result};

use super::recording::{LogHashes, Run};
use crate::storage::{BUILD_MARK, Columns, Transaction, get};

const SCRATCH: &str = "the lake's scratch file";
/// The parts for the app and the build, which unrelated runs share too.
const ABOUT_BYTES: usize = 2 * size_of::<u32>();

pub(super) struct Identity {
    pub run_id: String,
    /// Hashes of the first events and log lines, separated by spaces.
    pub anchors: String,
    /// Sorted little-endian 32-bit hashes.
    pub parts: Vec<u8>,
    pub log_parts: Vec<u8>,
    /// How many of the anchors, from the first, no other recording can have.
    unique_anchors: usize,
    /// Whether its parts can change as it grows. Otherwise a run that lacks one of them is another run.
    can_change: bool,
    /// The one that `--app` changes, if it has it.
    app_part: Option<[u8; 4]>,
}

impl Identity {
    pub fn of(run: &Run) -> Self {
        let mut parts = run.parts.clone();
        let app_part = parts.iter().find(|&&part| part == Run::app_part(&run.subject.app));
        let app_part = app_part.map(|part| part.short().to_le_bytes());
        parts.extend(run.subject.build.as_ref().map(|build| Run::part("build", Id::of(build))));
        parts.sort_unstable_by_key(|part| (part.short(), part.0));
        let mut digest = Digest::default();
        for part in &parts {
            digest.number(part.0);
        }
        let logs = &run.logs.hashes;
        if let Some(sum) = logs.iter().map(|log| log.sum).reduce(u64::wrapping_add) {
            digest.number(sum);
        }
        let lines = logs.iter().flat_map(LogHashes::finished_lines).copied().sorted_unstable();
        let mut anchors = run.anchors.iter().chain(logs.iter().map(|log| &log.anchor));
        Identity {
            run_id: digest.finish().to_string(),
            anchors: anchors.join(" "),
            parts: parts.iter().flat_map(|part| part.short().to_le_bytes()).collect(),
            log_parts: lines.flat_map(u32::to_le_bytes).collect(),
            unique_anchors: if run.is_dated { run.anchors.len() } else { 0 },
            can_change: run.can_change,
            app_part,
        }
    }
}

fn without_build(key: &str) -> &str {
    key.rsplit_once(BUILD_MARK).map_or(key, |(path, _)| path)
}

/// The number of bytes that two sorted lists of parts have in common.
fn shared_bytes(a: &[u8], b: &[u8]) -> usize {
    let mut b = b.as_chunks().0.iter().copied().map(u32::from_le_bytes).peekable();
    let is_in_b = |part: &u32| {
        while b.next_if(|other| other < part).is_some() {}
        b.next_if_eq(part).is_some()
    };
    size_of::<u32>() * a.as_chunks().0.iter().copied().map(u32::from_le_bytes).filter(is_in_b).count()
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
    log_length: usize,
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
            let logs = batch.binaries("log_parts")?;
            (0..batch.num_rows()).try_for_each(|i| {
                let parts = [parts.value(i), get(logs, i).unwrap_or_default()];
                index.insert(ids.value(i), sources.value(i), anchors.value(i), parts)
            })
        })?;
        Ok(index)
    }

    pub fn run_ids(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.run_id.as_str())
    }

    pub fn has(&self, run_id: &str) -> bool {
        let mut entries = self.by_key.get(&Id::of(run_id)).into_iter().flatten();
        entries.any(|&at| self.entries[at].run_id == run_id) && !self.replaced.contains(run_id)
    }

    fn insert(&mut self, run_id: &str, source: &str, anchors: &str, parts: [&[u8]; 2]) -> Result<()> {
        let offset = self.scratch.seek(SeekFrom::End(0)).context(SCRATCH)?;
        parts.iter().try_for_each(|parts| self.scratch.write_all(parts)).context(SCRATCH)?;
        for key in anchors.split(' ').chain([without_build(source), run_id]) {
            self.by_key.entry(Id::of(key)).or_default().push(self.entries.len());
        }
        let [length, log_length] = parts.map(<[u8]>::len);
        self.entries.push(Entry { run_id: run_id.to_owned(), source: source.to_owned(), offset, length, log_length });
        Ok(())
    }

    /// Decides what to do with a run read from `source`, and records the decision.
    pub fn admit(&mut self, run: &Identity, source: &str) -> Result<Verdict> {
        let with_key = |key: &str| self.by_key.get(&Id::of(key)).into_iter().flatten().copied();
        let anchors = || run.anchors.split(' ');
        let start_alike: BTreeSet<usize> = anchors().take(run.unique_anchors).flat_map(with_key).collect();
        let mut replaces = Vec::new();
        for at in anchors().chain([without_build(source), &run.run_id]).flat_map(with_key).collect::<BTreeSet<usize>>()
        {
            let known = &self.entries[at];
            let mut stored = vec![0; known.length + known.log_length];
            self.scratch.seek(SeekFrom::Start(known.offset)).context(SCRATCH)?;
            self.scratch.read_exact(&mut stored).context(SCRATCH)?;
            let (parts, log_parts) = stored.split_at(known.length);
            let (shared, shared_log) = (shared_bytes(&run.parts, parts), shared_bytes(&run.log_parts, log_parts));
            let is_live = !self.replaced.contains(&known.run_id);
            let is_within = (shared, shared_log) == (run.parts.len(), run.log_parts.len());
            let has_all = shared + shared_log == stored.len();
            // With the same parts, they differ in a log's unfinished last line, and a file's later state is the fuller.
            let is_later = has_all && known.source == source;
            if known.run_id == run.run_id || is_live && is_within && !is_later {
                return Ok(Verdict::Known { run_id: known.run_id.clone(), source: known.source.clone() });
            }
            let is_the_difference =
                |name: [u8; 4]| shared + name.len() == parts.len() && shared_bytes(&name, parts) == 0;
            let is_renamed = run.app_part.is_some_and(is_the_difference)
                && parts.len() == run.parts.len()
                && shared_log == log_parts.len();
            // A folder that was cleared and used again holds another run, not this one changed.
            let is_edited = run.can_change && (start_alike.contains(&at) || 2 * shared > parts.len() + ABOUT_BYTES);
            // A recorder may name the build only later.
            let is_from_here = known.source == source
                || known.source == without_build(source)
                || without_build(&known.source) == source;
            if is_live && (has_all || known.source == source && is_renamed || is_from_here && is_edited) {
                replaces.push(known.run_id.clone());
            }
        }
        self.replaced.extend(replaces.iter().cloned());
        self.insert(&run.run_id, source, &run.anchors, [&run.parts, &run.log_parts])?;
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
            let (run_id, anchors) = (format!("{parts:?}"), "o".into());
            let run = Identity {
                run_id,
                anchors,
                parts: bytes,
                log_parts: vec![],
                unique_anchors: 1,
                can_change: true,
                app_part: None,
            };
            index.admit(&run, source).unwrap()
        };
        let store = |replaces: &[&str]| Verdict::Store { replaces: replaces.iter().map(|&id| id.into()).collect() };
        assert_eq!(admit(&[1, 3], "a"), store(&[]));
        assert_eq!(admit(&[1, 2, 3], "b"), store(&["[1, 3]"]));
        assert_eq!(admit(&[1, 2], "c"), Verdict::Known { run_id: "[1, 2, 3]".into(), source: "b".into() });
        assert_eq!(admit(&[1, 4], "d"), store(&[]));
        assert_eq!(admit(&[1, 5], "d"), store(&["[1, 4]"]));
    }
}
