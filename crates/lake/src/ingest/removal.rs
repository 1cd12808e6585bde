//! Takes runs and recordings out of the lake, with everything that only they had.

use rustc_hash::FxHashSet;
use tracelode_core::Result;
use tracelode_core::trace::Id;

use crate::storage::{Columns, Family, SHARED, Shared, TableDef, Transaction};

/// Adds the hashes of a column's values to `ids`.
pub(super) fn ids_in(lake: &Transaction, table: &str, column: &str, ids: &mut FxHashSet<Id>) -> Result<()> {
    lake.each_text(table, column, |id| _ = ids.insert(Id::of(id)))
}

pub(super) fn delete(
    lake: &mut Transaction,
    table: &'static str,
    column: &str,
    to_delete: impl Fn(&str) -> bool,
) -> Result<()> {
    lake.delete(table, &[column], |batch| {
        Ok(batch.texts(column)?.iter().map(|id| id.is_some_and(&to_delete)).collect())
    })
}

/// The recorded tables of a family that have this column.
fn tables_with(family: Family, column: &str) -> impl Iterator<Item = &'static str> {
    let recorded = TableDef::all().iter().filter(move |table| table.family == family && table.recorded);
    recorded.filter(move |table| table.columns.iter().any(|own| own.name == column)).map(|table| table.name)
}

/// What becomes of the reruns and the shortened traces of a run that is removed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Replays {
    Remove,
    /// For a run that has grown, or is to come back. They took time on a device, and still hold.
    Keep,
}

const OF_REPLAYS: [&str; 4] = ["finding_reruns", "minimize_replays", "minimized_traces", "minimized_steps"];

pub(super) fn remove_runs(lake: &mut Transaction, run_ids: &FxHashSet<String>, replays: Replays) -> Result<()> {
    if run_ids.is_empty() {
        return Ok(());
    }
    for table in tables_with(Family::Gui, "run_id").filter(|table| !OF_REPLAYS.contains(table)) {
        delete(lake, table, "run_id", |run_id| run_ids.contains(run_id))?;
    }
    if replays == Replays::Remove {
        // Also those of the runs' older selves.
        let mut kept = FxHashSet::default();
        ids_in(lake, "runs", "run_id", &mut kept)?;
        OF_REPLAYS.into_iter().try_for_each(|table| delete(lake, table, "run_id", |id| !kept.contains(&Id::of(id))))?;
    }
    remove_unused(lake)
}

/// Removes the layouts and pictures that no run refers to.
pub(super) fn remove_unused(lake: &mut Transaction) -> Result<()> {
    for Shared { key, tables, references } in SHARED {
        let (mut stored, mut used) = (FxHashSet::default(), FxHashSet::default());
        ids_in(lake, tables[0], key, &mut stored)?;
        references.iter().try_for_each(|(table, column)| ids_in(lake, table, column, &mut used))?;
        if !stored.is_subset(&used) {
            tables.iter().try_for_each(|table| delete(lake, table, key, |id| !used.contains(&Id::of(id))))?;
        }
    }
    Ok(())
}

pub(super) fn remove_recordings(lake: &mut Transaction, recording_ids: &FxHashSet<String>) -> Result<()> {
    if recording_ids.is_empty() {
        return Ok(());
    }
    let mut threads = FxHashSet::default();
    lake.scan("call_threads", &["thread_id", "recording_id"], |batch| {
        let pairs = batch.texts("thread_id")?.iter().flatten().zip(batch.texts("recording_id")?.iter().flatten());
        threads.extend(pairs.filter(|(_, id)| recording_ids.contains(*id)).map(|(thread, _)| thread.to_owned()));
        Ok(())
    })?;
    lake.drop_files("exec_events", |file| file.thread.as_ref().is_some_and(|thread| threads.contains(thread)));
    // A lake from format version 1 may not say which thread a file holds.
    let unmarked = lake.manifest().files("exec_events").iter().any(|file| file.thread.is_none() && file.rows > 0);
    tables_with(Family::Calls, "recording_id")
        .filter(|table| unmarked || *table != "exec_events")
        .try_for_each(|table| delete(lake, table, "recording_id", |id| recording_ids.contains(id)))
}

pub(super) fn remove_apks(lake: &mut Transaction, apk_ids: &FxHashSet<String>) -> Result<()> {
    let mut tables = tables_with(Family::Code, "apk_id").filter(|_| !apk_ids.is_empty());
    tables.try_for_each(|table| delete(lake, table, "apk_id", |id| apk_ids.contains(id)))
}
