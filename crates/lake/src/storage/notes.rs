//! Short lists that a machine keeps beside a lake, about things outside it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use tracelode_core::{Context, Result};

use super::Folder;

#[derive(Clone, Copy)]
pub enum Notes {
    /// The reports that were written from it, each as a hash of its content and its path.
    Reports,
    /// The hosts that were named as safe to test.
    SafeHosts,
    /// The sources of the runs that were forgotten, which exploring must not bring back.
    Forgotten,
}

impl Notes {
    fn path(self, lake: &Folder) -> PathBuf {
        lake.internal().join(match self {
            Notes::Reports => "reports.txt",
            Notes::SafeHosts => "safe-hosts.txt",
            Notes::Forgotten => "forgotten.txt",
        })
    }

    pub fn read(self, lake: &Folder) -> Result<BTreeSet<String>> {
        match fs::read(self.path(lake)) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(BTreeSet::new()),
            read => Ok(String::from_utf8_lossy(&read.at(&self.path(lake))?).lines().map(str::to_owned).collect()),
        }
    }

    /// In one appending write, so that it needs no lock.
    pub fn add(self, lake: &Folder, lines: impl IntoIterator<Item = String>) -> Result<()> {
        let (known, path) = (self.read(lake)?, self.path(lake));
        let new: String = lines.into_iter().filter(|line| !known.contains(line)).map(|line| line + "\n").collect();
        if new.is_empty() {
            return Ok(());
        }
        let file =
            fs::create_dir_all(lake.internal()).and_then(|()| File::options().create(true).append(true).open(&path));
        file.and_then(|mut file| file.write_all(new.as_bytes())).at(&path)
    }

    pub fn clear(self, lake: &Folder) -> Result<()> {
        match fs::remove_file(self.path(lake)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.at(&self.path(lake)),
        }
    }
}
