//! Remembers which recordings and archives were read, so that an unchanged one is not parsed again.
//!
//! It is only a shortcut: an entry counts while its runs are in the lake, and losing the file costs time.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::summary::Problem;
use crate::storage::Folder;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Visit {
    /// Hash of the files' listing and of everything else that decides how it is read.
    pub stamp: String,
    pub run_ids: Vec<String>,
    pub problems: Vec<Problem>,
}

/// The last visit to each path.
pub(super) type Memo = BTreeMap<String, Visit>;

pub(super) fn path(lake: &Folder) -> PathBuf {
    lake.internal().join("visited.json")
}

/// The visits whose runs are all among `stored`.
pub(super) fn load<'a>(path: &Path, stored: impl Iterator<Item = &'a str>) -> Memo {
    let mut memo: Memo = fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let stored: HashSet<&str> = stored.collect();
    memo.retain(|_, visit| visit.run_ids.iter().all(|run_id| stored.contains(run_id.as_str())));
    memo
}

pub(super) fn save(path: &Path, memo: &Memo) {
    if let Ok(bytes) = serde_json::to_vec(memo) {
        let _ = fs::write(path, bytes);
    }
}
