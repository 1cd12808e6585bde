//! Undoes the ingest of chosen runs and recordings.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rustc_hash::FxHashSet;
use tracelode_core::secrets::Secrets;
use tracelode_core::{Context, Progress, Result};

use super::removal::Replays;
use super::selection::{Held, Selection};
use super::{conceal_passwords, memo, removal};
use crate::storage::{Columns, Family, Lake, Notes, Transaction, get};

pub struct Forgotten {
    pub removed: Vec<Held>,
    /// The computed tables that were emptied.
    pub emptied: Vec<String>,
}

/// Removes what `selection` chooses, and what was computed from it, in one commit.
pub fn forget(lake: &Lake, selection: &Selection, progress: &dyn Progress) -> Result<Forgotten> {
    let mut lake = lake.begin(progress)?;
    progress.status("forget");
    let has_issues = remove_issues_under(&mut lake, selection)?;
    let (removed, kept) = selection.split(lake.folder(), lake.manifest(), has_issues)?;
    removal::remove_runs(&mut lake, &ids(&removed, Family::Gui), Replays::Remove)?;
    removal::remove_recordings(&mut lake, &ids(&removed, Family::Calls))?;
    removal::remove_apks(&mut lake, &ids(&removed, Family::Code))?;
    remove_issues_of_paths(&mut lake, &removed, &kept)?;
    let emptied = lake.empty_stale_tables()?;

    // The memo quotes paths and damaged files. Should the commit fail, the missing entries cost only time.
    let (memo_path, kept_runs) = (memo::path(lake.folder()), ids(&kept, Family::Gui));
    memo::save(&memo_path, &memo::load(&memo_path, kept_runs.iter().map(String::as_str)));
    Notes::Forgotten.add(lake.folder(), removed.iter().map(|held| held.source.clone()))?;
    lake.commit()?;
    Ok(Forgotten { removed, emptied })
}

/// Puts tokens in place of passwords and of the `given` secrets, in one commit. Gives the names of the passwords.
pub fn forget_passwords(lake: &Lake, given: &Secrets, progress: &dyn Progress) -> Result<BTreeSet<String>> {
    let mut lake = lake.begin(progress)?;
    progress.status("forget");
    let names = conceal_passwords(&mut lake, given)?;
    // One quotes damaged files, and the other whatever was typed at the prompt.
    for path in [memo::path(lake.folder()), lake.folder().sql_history()] {
        path.exists().then(|| fs::remove_file(&path)).transpose().at(&path)?;
    }
    lake.commit().map(|()| names)
}

fn ids(held: &[Held], family: Family) -> FxHashSet<String> {
    held.iter().filter(|held| held.family == family).map(|held| held.id.clone()).collect()
}

/// The issues of instruction traces, and of files damaged since they were read, belong to a path and not to a run.
fn remove_issues_of_paths(lake: &mut Transaction, removed: &[Held], kept: &[Held]) -> Result<()> {
    let mut paths: FxHashSet<&Path> = removed.iter().map(|held| Path::new(&held.source)).collect();
    for held in kept {
        paths.remove(Path::new(&held.source));
    }
    remove_runless_issues(lake, |folder| paths.contains(folder))
}

/// A path that gave no run has only its issues to forget. Says whether there were any.
fn remove_issues_under(lake: &mut Transaction, selection: &Selection) -> Result<bool> {
    let (Some(source), before) = (selection.whole_source(), lake.manifest().rows("ingest_issues")) else {
        return Ok(false);
    };
    remove_runless_issues(lake, |folder| folder.starts_with(&source))?;
    Ok(lake.manifest().rows("ingest_issues") < before)
}

fn remove_runless_issues(lake: &mut Transaction, is_forgotten: impl Fn(&Path) -> bool + Sync) -> Result<()> {
    lake.delete("ingest_issues", &["run_id", "folder"], |batch| {
        let (runs, folders) = (batch.texts("run_id")?, batch.texts("folder")?);
        let is_deleted = |row| get(runs, row).is_none() && is_forgotten(Path::new(folders.value(row)));
        Ok((0..batch.num_rows()).map(is_deleted).collect())
    })
}
