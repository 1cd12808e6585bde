//! Opens a lake, and migrates one of an earlier format.

use std::fs;
use std::path::Path;

use tracelode_core::{Context, Error, Progress, Result};

use crate::storage::folder::Place;
use crate::storage::{Folder, Lake};

impl Lake {
    /// Opens the lake in `dir`, which must exist. It is a folder, or `s3://BUCKET/FOLDER`.
    pub fn open(dir: &Path, progress: &dyn Progress) -> Result<Self> {
        let lake = Lake { folder: Folder::at(dir)? };
        let exists = match &lake.folder.place {
            // An empty folder is what a first ingest leaves when it is killed at once.
            Place::Disk(disk) => {
                disk.internal().is_dir() || fs::read_dir(dir).is_ok_and(|mut all| all.next().is_none())
            }
            Place::Bucket(_) => lake.load()?.1.is_some(),
        };
        if !exists {
            let dir = dir.display();
            return Err(Error::Failed(format!(
                "{dir}: there is no lake here; make one with `tracelode ingest PATH --lake {dir}`"
            )));
        }
        lake.migrated(progress)
    }

    /// Opens the lake in `dir`, and makes an empty one if there is none.
    pub fn open_or_create(dir: &Path, progress: &dyn Progress) -> Result<Self> {
        let lake = Lake { folder: Folder::at(dir)? }.migrated(progress)?;
        match &lake.folder.place {
            Place::Disk(disk) => disk.check_is_free().and_then(|()| fs::create_dir_all(disk.spare()).at(dir))?,
            Place::Bucket(_) => fs::create_dir_all(lake.folder.internal()).at(lake.path())?,
        }
        Ok(lake)
    }
}
