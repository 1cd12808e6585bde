//! Drops damaged files, and the runs and recordings that had rows in them, so that ingest can store those again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use rustc_hash::FxHashSet;
use tracelode_core::trace::Id;
use tracelode_core::{Progress, Result};

use super::removal::{self, Replays, ids_in};
use super::selection::held;
use super::{Severity, memo};
use crate::row;
use crate::storage::{BUILD_MARK, Columns, DataFile, Family, Lake, LostFile, SHARED, Shared, TableDef, Transaction};

pub struct Repaired {
    pub files: Vec<LostFile>,
    /// Where the runs, recordings and APKs that were dropped had been read from.
    pub sources: BTreeSet<String>,
}

/// A table with a row for each owner, a column of it that counts the owner's rows in another table, and that table.
type Count = (&'static str, &'static str, &'static str);

const RUN_COUNTS: [Count; 6] = [
    ("runs", "steps", "steps"),
    ("run_digests", "captures", "captures"),
    ("run_digests", "screenshots", "screenshots"),
    ("run_digests", "logs", "logs"),
    ("run_digests", "crashes", "crashes"),
    ("run_digests", "requests", "requests"),
];

/// In one commit.
pub fn repair(lake: &Lake, progress: &dyn Progress) -> Result<Repaired> {
    let mut lake = lake.begin(progress)?;
    let files = lake.drop_damaged_files(progress)?;
    let has_lost_rows =
        |lost: &&LostFile| lost.file.rows > 0 && TableDef::find(&lost.table).is_some_and(|it| it.recorded);
    let lost: Vec<&LostFile> = files.iter().filter(has_lost_rows).collect();
    let mut sources = BTreeSet::new();
    if !lost.is_empty() {
        let mut known = sources_by_id(&lake)?;
        let runs = broken_runs(&mut lake)?;
        let recordings = broken_owners(&lake, Family::Calls, "recording_id", &lost)?;
        let apks = broken_owners(&lake, Family::Code, "apk_id", &lost)?;
        sources.extend(runs.iter().chain(&recordings).chain(&apks).filter_map(|id| known.remove(id)));
        // Nothing else says which inputs had been skipped.
        if lost.iter().any(|lost| lost.table == "ingest_issues") {
            sources.extend(held(lake.folder(), lake.manifest())?.into_iter().map(|held| held.source));
        }
        removal::remove_runs(&mut lake, &runs, Replays::Keep)?;
        remove_stray_events(&mut lake, &recordings)?;
        removal::remove_recordings(&mut lake, &recordings)?;
        removal::remove_apks(&mut lake, &apks)?;
        note_losses(&mut lake, &sources)?;
        lake.empty_stale_tables()?;
        // It would keep ingest from reading the issues of an unchanged recording again.
        let _ = fs::remove_file(memo::path(lake.folder()));
    }
    lake.commit().map(|()| Repaired { files, sources })
}

/// The gate then fails until each has been ingested again or forgotten.
fn note_losses(lake: &mut Transaction, sources: &BTreeSet<String>) -> Result<()> {
    lake.insert("ingest_issues", |push| {
        sources.iter().try_for_each(|source| {
            push(row! {
                source: source, message: "lost rows to damage in the lake; ingest it again", severity: Severity::Skipped.name(),
                problem: "lost_in_lake", run_id: None::<&str>, app: None::<&str>, folder: source,
            })
        })
    })
}

fn sources_by_id(lake: &Transaction) -> Result<HashMap<String, String>> {
    let mut sources = HashMap::new();
    // For the runs whose own rows are lost.
    lake.scan("run_digests", &["run_id", "source"], |batch| {
        for (run_id, key) in batch.texts("run_id")?.iter().flatten().zip(batch.texts("source")?.iter().flatten()) {
            let path = Path::new(key.split(BUILD_MARK).next().unwrap_or(key));
            let is_nth_run =
                path.file_name().and_then(|name| name.to_str()).is_some_and(|name| name.starts_with("run "));
            sources
                .insert(run_id.to_owned(), path.parent().filter(|_| is_nth_run).unwrap_or(path).display().to_string());
        }
        Ok(())
    })?;
    sources.extend(held(lake.folder(), lake.manifest())?.into_iter().map(|held| (held.id, held.source)));
    Ok(sources)
}

/// The owners that have another number of rows than they state, and those that have rows and state nothing.
fn miscounted(lake: &Transaction, key: &str, (owners, column, table): Count) -> Result<FxHashSet<String>> {
    let (mut found, mut wrong) = (lake.rows_by_key(table, key)?, FxHashSet::default());
    lake.scan(owners, &[key, column], |batch| {
        let stated: Vec<Option<i64>> = match batch.ints(column) {
            Ok(counts) => counts.iter().map(|count| count.map(i64::from)).collect(),
            Err(_) => batch.counts(column)?.iter().collect(),
        };
        for (id, stated) in batch.texts(key)?.iter().flatten().zip(stated) {
            wrong.extend((stated != Some(found.remove(id).unwrap_or(0))).then(|| id.to_owned()));
        }
        Ok(())
    })?;
    wrong.extend(found.into_keys());
    Ok(wrong)
}

fn broken_runs(lake: &mut Transaction) -> Result<FxHashSet<String>> {
    let layouts = miscounted(lake, "layout_id", ("layouts", "widgets", "widgets"))?;
    ["layouts", "widgets"]
        .into_iter()
        .try_for_each(|it| removal::delete(lake, it, "layout_id", |id| layouts.contains(id)))?;

    let [runs, digests] = ["runs", "run_digests"].map(|table| lake.rows_by_key(table, "run_id"));
    let [runs, digests] = [runs?, digests?].map(|counts| FxHashSet::from_iter(counts.into_keys()));
    let mut broken: FxHashSet<String> = runs.symmetric_difference(&digests).cloned().collect();
    for count in RUN_COUNTS {
        broken.extend(miscounted(lake, "run_id", count)?);
    }
    for Shared { key, tables, references } in SHARED {
        let mut stored = FxHashSet::default();
        ids_in(lake, tables[0], key, &mut stored)?;
        for &(table, column) in references {
            lake.scan(table, &["run_id", column], |batch| {
                let rows = batch.texts("run_id")?.iter().flatten().zip(batch.texts(column)?);
                let dangling = rows.filter(|(_, id)| id.is_some_and(|id| !stored.contains(&Id::of(id))));
                broken.extend(dangling.map(|(run_id, _)| run_id.to_owned()));
                Ok(())
            })?;
        }
    }
    Ok(broken)
}

/// These tables have no counts. An owner's rows lie together, so it lost some if it has none left, or if they lie at
/// the edge of a lost file.
fn broken_owners(lake: &Transaction, family: Family, key: &str, lost: &[&LostFile]) -> Result<FxHashSet<String>> {
    let owners = |table: &str| lake.rows_by_key(table, key).map(BTreeMap::into_keys);
    let tables = || TableDef::all().iter().filter(|it| it.recorded && it.columns.iter().any(|own| own.name == key));
    let listed: FxHashSet<String> = owners(family.recordings())?.collect();
    let mut broken = FxHashSet::default();
    for table in tables().map(|table| table.name) {
        let (left, own) = (FxHashSet::from_iter(owners(table)?), lost.iter().filter(|lost| lost.table == table));
        broken.extend(left.difference(&listed).cloned());
        for lost in own {
            broken.extend(listed.difference(&left).cloned());
            let is_kept = |file: &&DataFile| lake.manifest().files(table).contains(file);
            let beside: Vec<DataFile> = lost.neighbours.iter().flatten().filter(is_kept).cloned().collect();
            broken.extend(lake.folder().rows_by_key(table, &beside, key)?.into_keys());
        }
    }
    if family == Family::Calls {
        // Each thread's events have a file of their own.
        broken.extend(miscounted(lake, key, ("call_recordings", "events", "exec_events"))?);
    }
    Ok(broken)
}

/// Removing a recording finds its events by its threads, which may be what was lost.
fn remove_stray_events(lake: &mut Transaction, recordings: &FxHashSet<String>) -> Result<()> {
    if recordings.is_empty() {
        return Ok(());
    }
    let threads = lake.rows_by_key("call_threads", "thread_id")?;
    lake.drop_files("exec_events", |file| file.thread.as_ref().is_some_and(|thread| !threads.contains_key(thread)));
    Ok(())
}
