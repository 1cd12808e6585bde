//! Joins a writer's changes with those that others have committed since it began, where the two do not interfere.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tracelode_core::trace::Id;
use tracelode_core::{Error, Result};

use super::manifest::{DataFile, Manifest};
use super::schema::{SHARED, Shared};
use super::{Columns, Transaction};

/// What follows a path in the key of a run that belongs to one build.
pub const BUILD_MARK: &str = "//build ";

/// The key of a run that no run of another build replaces, though it comes from the same path.
pub fn key_with_build(key: &str, build: &str) -> String {
    format!("{key}{BUILD_MARK}{}", Id::of(build))
}

/// If both sides added one of these values, the later writer would have decided otherwise had it known of the earlier.
const CLAIMS: [(&str, &str); 10] = [
    ("run_digests", "run_id"),
    ("run_digests", "source"),
    ("run_digests", "anchors"),
    ("ingest_issues", "folder"),
    ("finding_reruns", "rerun_id"),
    ("call_recordings", "recording_id"),
    ("call_recordings", "source"),
    ("base_models", "source"),
    ("minimize_replays", "job_id"),
    ("minimized_traces", "trace_id"),
];

/// What one side did.
#[derive(Default)]
struct Changes {
    added: BTreeMap<String, Vec<DataFile>>,
    has_removed: bool,
    has_computed: bool,
}

impl Changes {
    fn between(base: &Manifest, later: &Manifest) -> Self {
        let has_computed = (&base.analyses, base.may_hold_passwords) != (&later.analyses, later.may_hold_passwords);
        let mut changes = Changes { has_computed, ..Changes::default() };
        for (name, table) in &later.tables {
            let old = base.files(name);
            if table.stage.is_some() || base.stage(name).is_some() {
                changes.has_computed |= table.stage.as_ref() != base.stage(name) || table.files != old;
                continue;
            }
            let only_in = |own: &[DataFile], other: &[DataFile]| -> Vec<DataFile> {
                let other: FxHashSet<&String> = other.iter().map(|file| &file.name).collect();
                own.iter().filter(|file| file.rows > 0 && !other.contains(&file.name)).cloned().collect()
            };
            changes.has_removed |= !only_in(old, &table.files).is_empty();
            changes.added.insert(name.clone(), only_in(&table.files, old));
        }
        changes
    }

    fn files(&self, table: &str) -> &[DataFile] {
        self.added.get(table).map_or(&[], Vec::as_slice)
    }
}

impl Transaction {
    /// Makes `theirs` the base. It is a conflict if the work has to be done again.
    pub(crate) fn rebase(&mut self, theirs: Manifest) -> Result<()> {
        let (mut own, other) = (Changes::between(&self.base, &self.manifest), Changes::between(&self.base, &theirs));
        if own.has_removed
            || self.base.format_version != theirs.format_version
            || other.has_removed
            || own.has_computed && other.has_computed
            || self.overlap(&own, &other)?
        {
            return Err(Error::Conflict(format!("{}: another writer has changed what this one read", self.folder())));
        }
        for Shared { key, tables, .. } in SHARED {
            let keyed = tables[0];
            let stored = self.values(keyed, key, if own.files(keyed).is_empty() { &[] } else { other.files(keyed) })?;
            for &table in tables.iter().filter(|_| !stored.is_empty()) {
                let kept = self.without(table, own.files(table), &[key], |batch| {
                    Ok(batch.texts(key)?.iter().map(|id| id.is_some_and(|id| stored.contains(&Id::of(id)))).collect())
                })?;
                own.added.insert(table.to_owned(), kept);
            }
        }
        // The side that has computed tables comes first, so that the other's rows count as changes since.
        let (first, second) = match own.has_computed {
            true => (self.manifest.clone(), other.added),
            false => (theirs.clone(), own.added),
        };
        (self.manifest, self.base) = (first, theirs);
        second.into_iter().try_for_each(|(table, files)| self.append(&table, files))
    }

    fn overlap(&self, own: &Changes, other: &Changes) -> Result<bool> {
        let both = CLAIMS.iter().filter(|(table, _)| !own.files(table).is_empty() && !other.files(table).is_empty());
        for (table, column) in both {
            let [ours, theirs] = [own, other].map(|side| self.values(table, column, side.files(table)));
            if !ours?.is_disjoint(&theirs?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn values(&self, table: &str, column: &str, files: &[DataFile]) -> Result<FxHashSet<Id>> {
        let mut values = FxHashSet::default();
        self.folder().each_text(table, files, column, |value| match column {
            "anchors" => values.extend(value.split_whitespace().map(Id::of)),
            _ => values.extend(value.split(BUILD_MARK).take(1).map(Id::of)),
        })?;
        Ok(values)
    }
}
