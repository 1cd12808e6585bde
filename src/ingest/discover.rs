//! Finds the recordings under the paths that the user gave.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::calls::Source;
use super::droidbot::{self, RunFolder};
use super::recording::{Issue, Severity};
use crate::lake::Family;

pub(super) enum Found {
    Run(RunFolder),
    Calls(Source),
    /// A path that gave no run, and why.
    Nothing(PathBuf, Issue),
}

fn nothing(path: &Path, problem: &'static str, message: impl Into<String>) -> Found {
    Found::Nothing(path.to_owned(), Issue::new(Severity::Skipped, problem, path, message))
}

/// The paths made absolute and sorted, without those that lie inside another.
pub(super) fn roots(paths: &[PathBuf]) -> Vec<PathBuf> {
    let resolve = |path: &PathBuf| {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.clone());
        // Pointing at a run's `events` folder means that run.
        match path.parent() {
            Some(parent) if droidbot::is_part_of_run(&path) && path.is_dir() => parent.to_owned(),
            _ => path,
        }
    };
    let mut roots: Vec<PathBuf> = paths.iter().map(resolve).collect();
    roots.sort();
    roots.dedup_by(|inner, outer| inner.starts_with(outer) && inner.exists());
    roots
}

/// Calls `emit` for each find, in order of path, until it returns false.
pub(super) fn discover(roots: &[PathBuf], only: Option<Family>, mut emit: impl FnMut(Found) -> bool) {
    // Links can lead to one run by several paths.
    let mut seen = HashSet::new();
    let mut emit_once = |found: Found| {
        let is_repeat = match &found {
            Found::Run(run) => !seen.insert((run.path.clone(), Family::Gui)),
            Found::Calls(source) => !seen.insert((source.path().to_owned(), Family::Calls)),
            Found::Nothing(..) => false,
        };
        is_repeat || emit(found)
    };
    for root in roots {
        if !walk(root, only, &mut emit_once) {
            return;
        }
    }
}

/// What lies directly in `folder`.
fn finds_in(folder: &Path, only: Option<Family>) -> Vec<Found> {
    let run =
        (only != Some(Family::Calls)).then(|| RunFolder::list(folder).transpose()).flatten().map(|run| match run {
            Ok(run) => Found::Run(run),
            Err(error) => nothing(folder, "unreadable_path", format!("cannot list the recording's files: {error}")),
        });
    let calls = if only == Some(Family::Gui) { Vec::new() } else { Source::list(folder) };
    run.into_iter().chain(calls.into_iter().map(Found::Calls)).collect()
}

fn walk(root: &Path, only: Option<Family>, emit: &mut impl FnMut(Found) -> bool) -> bool {
    if only != Some(Family::Gui)
        && let Some(source) = Source::of_file(root)
    {
        return emit(Found::Calls(source));
    }
    let mut found_any = false;
    let folders = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    for entry in folders.filter_entry(|entry| entry.file_type().is_dir() && !droidbot::is_part_of_run(entry.path())) {
        let finds = match entry {
            Ok(entry) => finds_in(&entry.path().canonicalize().unwrap_or_else(|_| entry.into_path()), only),
            // A link back to an ancestor hides nothing: the walk is already in there.
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                vec![nothing(error.path().unwrap_or(root), "unreadable_path", format!("cannot be read: {cause}"))]
            }
        };
        found_any |= !finds.is_empty();
        if !finds.into_iter().all(&mut *emit) {
            return false;
        }
    }
    let what = if root.is_dir() { "holds no recording" } else { "is a file, not a recording" };
    let runs = "a DroidBot, Kea or Genie output folder, with events/event_*.json";
    let calls = "an instruction trace (.trace, or .template with .tlog)";
    let expected = match only {
        Some(Family::Gui) => format!("{runs}, at any depth"),
        Some(Family::Calls) => format!("{calls}, at any depth"),
        None => format!("{runs}, at any depth, or {calls}"),
    };
    found_any || emit(nothing(root, "not_a_recording", format!("{what}; expected {expected}")))
}
