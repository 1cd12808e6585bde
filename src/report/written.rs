//! Remembers the reports that were written from a lake, so that forgetting can remove them too.

use std::fs;
use std::path::{Path, PathBuf};

use tracelode_core::file::write_atomically;
use tracelode_core::trace::Id;
use tracelode_core::{Context, Result};
use tracelode_lake::{Folder, Notes, REPORT};

use super::Source;

const FILES: [&str; 5] = ["index.html", "specs.html", "findings.sarif", "junit.xml", "findings.json"];

impl Source<'_> {
    pub(super) fn publish(&self, path: &Path, text: &str) -> Result<()> {
        write_atomically(path, text.as_bytes())?;
        let note = format!("{} {}", Id::of(text), path.canonicalize().at(path)?.display());
        // A lake that cannot be written to cannot forget either.
        let _ = Notes::Reports.add(&self.lake.folder, [note]);
        Ok(())
    }
}

/// Removes the reports in the lake, and those elsewhere that are still as they were written. Gives their paths.
pub(crate) fn remove_reports(lake: &Folder) -> Result<Vec<PathBuf>> {
    let notes = Notes::Reports.read(lake)?;
    let is_unchanged = |(hash, path): &(&str, &str)| fs::read(path).is_ok_and(|text| Id::of(text).to_string() == *hash);
    let elsewhere =
        notes.iter().filter_map(|note| note.split_once(' ')).filter(is_unchanged).map(|(_, path)| path.into());
    let mut removed = Vec::new();
    for path in FILES.map(|name| lake.root().join(REPORT).join(name)).into_iter().chain(elsewhere) {
        if path.is_file() {
            fs::remove_file(&path).at(&path)?;
            removed.push(path);
        }
    }
    Notes::Reports.clear(lake).map(|()| removed)
}
