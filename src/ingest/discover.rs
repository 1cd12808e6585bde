//! Finds the recordings under the paths that the user gave.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::droidbot::{self, RunFolder};
use super::recording::{Issue, Severity};

pub(super) enum Found {
    Run(RunFolder),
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
pub(super) fn discover(roots: &[PathBuf], mut emit: impl FnMut(Found) -> bool) {
    // Links can lead to one run by several paths.
    let mut seen = HashSet::new();
    let mut emit_once =
        |found: Found| matches!(&found, Found::Run(run) if !seen.insert(run.path.clone())) || emit(found);
    for root in roots {
        if !walk(root, &mut emit_once) {
            return;
        }
    }
}

fn walk(root: &Path, emit: &mut impl FnMut(Found) -> bool) -> bool {
    let mut found_any = false;
    let folders = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    for entry in folders.filter_entry(|entry| entry.file_type().is_dir() && !droidbot::is_part_of_run(entry.path())) {
        let found = match entry {
            Ok(entry) => {
                let folder = entry.path().canonicalize().unwrap_or_else(|_| entry.into_path());
                match RunFolder::list(&folder) {
                    Ok(None) => continue,
                    Ok(Some(run)) => Found::Run(run),
                    Err(error) => {
                        nothing(&folder, "unreadable_path", format!("cannot list the recording's files: {error}"))
                    }
                }
            }
            // A link back to an ancestor hides nothing: the walk is already in there.
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                nothing(error.path().unwrap_or(root), "unreadable_path", format!("cannot be read: {cause}"))
            }
        };
        found_any = true;
        if !emit(found) {
            return false;
        }
    }
    let what = if root.is_dir() { "holds no recording" } else { "is a file, not a recording" };
    let expected = "expected a DroidBot, Kea or Genie output folder, with events/event_*.json, at any depth";
    found_any || emit(nothing(root, "not_a_recording", format!("{what}; {expected}")))
}
