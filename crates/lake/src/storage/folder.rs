//! Where a lake lies: on a disk, or in a bucket.

use std::collections::HashMap;
use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tempfile::TempDir;
use tracelode_core::{Context, Result};

use super::apps::Apps;
use super::bucket::Bucket;
use super::disk::Disk;
use super::manifest::DataFile;
use super::source::{Content, Source, damaged};
use crate::objects::as_url;

#[derive(Clone, Debug)]
pub struct Folder {
    pub(crate) place: Place,
    /// What [`Folder::apps`] has found, by the file's checksum.
    pub(crate) known_apps: Arc<Mutex<HashMap<String, Arc<Apps>>>>,
    /// Present if this is a temporary copy, which lives as long as anything reads it.
    pub(crate) temporary: Option<Arc<TempDir>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Disk(Disk),
    Bucket(Arc<Bucket>),
}

impl Folder {
    /// `location` is a path or a URL.
    pub fn at(location: &Path) -> Result<Self> {
        let place = match as_url(location) {
            Some(url) => Place::Bucket(Arc::new(Bucket::open(url)?)),
            None => Place::Disk(Disk(std::path::absolute(location).at(location)?)),
        };
        Ok(Folder { place, known_apps: Arc::default(), temporary: None })
    }

    /// The lake's folder. A lake in a bucket has one too, for what only this machine needs.
    pub fn root(&self) -> &Path {
        match &self.place {
            Place::Disk(disk) => &disk.0,
            Place::Bucket(bucket) => &bucket.local,
        }
    }

    /// The local folder of everything that is not a table.
    pub fn internal(&self) -> PathBuf {
        self.root().join(super::INTERNAL)
    }

    /// What was typed at the SQL prompt.
    pub fn sql_history(&self) -> PathBuf {
        self.internal().join("sql-history.txt")
    }

    /// A data file, as a message names it.
    pub fn name_of(&self, table: &str, name: &str) -> String {
        format!("{self}/{table}/{name}")
    }

    /// Opens a data file wherever it is now.
    pub fn open(&self, table: &str, file: &DataFile) -> Result<Source> {
        Ok(Source::new(self.content(table, file)?, file.clone(), self.name_of(table, &file.name)))
    }

    pub(crate) fn content(&self, table: &str, file: &DataFile) -> Result<Content> {
        let disk = match &self.place {
            Place::Disk(disk) => disk,
            Place::Bucket(bucket) => return Ok(Content::Object(bucket.object(table, &file.name))),
        };
        let place = || self.name_of(table, &file.name);
        match disk.open(table, &file.name).and_then(|found| Ok((found.metadata()?.len(), found))) {
            Ok((bytes, found)) if bytes == file.bytes => Ok(Content::File(found)),
            Ok((bytes, _)) => Err(damaged(&place(), format!("has {bytes} bytes, and was written with {}", file.bytes))),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(damaged(&place(), error)),
            Err(error) => Err(error).context(place()),
        }
    }

    /// Whether all these files of a table are there, with their sizes.
    pub fn holds(&self, table: &str, files: &[DataFile]) -> bool {
        match &self.place {
            Place::Disk(_) => files.iter().all(|file| self.content(table, file).is_ok()),
            Place::Bucket(bucket) => bucket.holds(table, files),
        }
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Disk(disk) => disk.0.display().fmt(f),
            Place::Bucket(bucket) => f.write_str(&bucket.remote.url),
        }
    }
}
