//! Remembers which folders were read, so that an unchanged one is not parsed again.
//!
//! It is only a shortcut: an entry counts while its run is in the lake, and losing the file costs time.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::summary::Problem;
use crate::lake::Folder;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Visit {
    /// Hash of the folder's listing and of everything else that decides how it is read.
    pub stamp: String,
    pub run_id: String,
    pub problems: Vec<Problem>,
}

/// The last visit to each folder.
pub(super) type Memo = BTreeMap<String, Visit>;

pub(super) fn path(lake: &Folder) -> PathBuf {
    lake.internal().join("visited.json")
}

pub(super) fn load(path: &Path) -> Memo {
    fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub(super) fn save(path: &Path, memo: &Memo) {
    if let Ok(bytes) = serde_json::to_vec(memo) {
        let _ = fs::write(path, bytes);
    }
}
