//! A lake on a disk: its locks, and the housekeeping that makes the folders match the manifest.
//!
//! A data file is written in `_lake/spare/`, moves into its table's folder after the commit that
//! adds it, and moves back after the commit that replaces it. So a table's folder holds just its
//! current files, and a reader that began before a commit still finds the old ones.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tracelode_core::{Context, Error, Progress, Result};

use super::manifest::{FORMAT_VERSION, Manifest, is_part_name};

#[derive(Clone, Debug)]
pub(crate) struct Disk(pub PathBuf);

impl Disk {
    pub fn internal(&self) -> PathBuf {
        self.0.join(super::INTERNAL)
    }

    pub fn manifest(&self) -> PathBuf {
        self.internal().join("manifest.json")
    }

    /// What `lake repair` puts in place of a damaged manifest.
    pub fn manifest_copy(&self) -> PathBuf {
        self.internal().join("manifest.copy")
    }

    pub fn spare(&self) -> PathBuf {
        self.internal().join("spare")
    }

    pub fn write_lock(&self) -> PathBuf {
        self.internal().join("write.lock")
    }

    fn read_lock(&self) -> PathBuf {
        self.internal().join("read.lock")
    }

    /// Becomes the lake's one writer, after waiting for any other.
    pub fn lock_for_writing(&self, progress: &dyn Progress) -> Result<File> {
        fs::create_dir_all(self.spare()).at(&self.0)?;
        let path = self.write_lock();
        if let Some(lock) = try_lock(&path)? {
            return Ok(lock);
        }
        progress.note(&format!("waiting for another process to finish writing to {}", self.0.display()));
        let lock = lock_file(&path)?;
        lock.lock().at(&path).map(|()| lock)
    }

    /// While this is held, writers keep the files that they replace.
    pub fn lock_for_reading(&self) -> Option<File> {
        // A lake that cannot be locked is on a read-only disk, where nothing deletes its files.
        let path = self.read_lock();
        lock_file(&path).ok().or_else(|| File::open(&path).ok()).filter(|file| file.lock_shared().is_ok())
    }

    /// Opens a data file wherever it is now.
    pub fn open(&self, table: &str, name: &str) -> io::Result<File> {
        let (live, spare) = (self.0.join(table).join(name), self.spare().join(name));
        // In this order, because a file only ever moves spare, live, spare.
        for path in [&live, &spare, &live] {
            match File::open(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                opened => return opened,
            }
        }
        File::open(spare)
    }

    pub fn has_tables(&self) -> Result<bool> {
        for table in super::TableDef::all() {
            if !part_names(&self.0.join(table.name))?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Refuses a folder in which a new lake would mix its files with somebody else's.
    pub fn check_is_free(&self) -> Result<()> {
        let ours = super::TableDef::all().iter().map(|table| table.name).chain([super::REPORT]);
        match ours.filter(|_| !self.internal().is_dir()).find(|name| self.0.join(name).exists()) {
            Some(name) => Err(Error::Usage(format!(
                "{}: is no lake, and a new one there would write to its `{name}`; give --lake a new or empty folder",
                self.0.display()
            ))),
            None => Ok(()),
        }
    }

    /// The moves that would make the table folders match the manifest.
    pub fn pending_moves(&self, manifest: &Manifest) -> Result<Vec<(PathBuf, PathBuf)>> {
        let spare: HashSet<String> = part_names(&self.spare())?.into_iter().collect();
        let mut moves = Vec::new();
        for (name, table) in &manifest.tables {
            let folder = self.0.join(name);
            let wanted: HashSet<&String> = table.files.iter().map(|file| &file.name).collect();
            for replaced in part_names(&folder)?.iter().filter(|file| !wanted.contains(file)) {
                moves.push((folder.join(replaced), self.spare().join(replaced)));
            }
            for added in wanted.into_iter().filter(|file| spare.contains(*file)) {
                moves.push((self.spare().join(added), folder.join(added)));
            }
        }
        Ok(moves)
    }

    /// Finishes the last commit and deletes what no one can need. The caller holds the write lock.
    pub fn settle(&self, manifest: &Manifest) -> Result<()> {
        // First, so that the copy never lists a file that has been deleted.
        let bytes = manifest.to_bytes().at(&self.0)?;
        if manifest.format_version == FORMAT_VERSION
            && manifest.commit > 0
            && fs::read(self.manifest_copy()).ok().is_none_or(|copy| copy != bytes)
        {
            tracelode_core::file::write_durably(&self.manifest_copy(), &bytes)?;
        }
        for (from, to) in self.pending_moves(manifest)? {
            if let Some(folder) = to.parent() {
                fs::create_dir_all(folder).at(folder)?;
            }
            fs::rename(&from, &to).at(&from)?;
        }
        if let Some(_no_readers) = try_lock(&self.read_lock())? {
            for name in part_names(&self.spare())? {
                let path = self.spare().join(name);
                fs::remove_file(&path).at(&path)?;
            }
        }
        Ok(())
    }
}

pub(crate) fn part_names(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(Vec::new()),
        other => other.at(folder)?,
    };
    let mut names = Vec::new();
    for entry in entries {
        names.extend(entry.at(folder)?.file_name().into_string().ok().filter(|name| is_part_name(name)));
    }
    Ok(names)
}

fn lock_file(path: &Path) -> Result<File> {
    File::options().create(true).append(true).read(true).open(path).at(path)
}

/// Takes an exclusive lock if it is free. The system releases it when the process ends, however it ends.
pub(crate) fn try_lock(path: &Path) -> Result<Option<File>> {
    let file = lock_file(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).at(path),
    }
}

/// Makes the names in a folder survive a power cut.
pub(crate) fn sync(folder: &Path) -> Result<()> {
    File::open(folder).and_then(|folder| folder.sync_all()).at(folder)
}
