//! The first half of a repair: a manifest that can be read, and only files that can.

use std::fs;
use std::path::Path;

use tracelode_core::{Context, Error, Progress, Result};

use super::folder::Place;
use super::{DataFile, Folder, Lake, Manifest, TableDef, Transaction};

/// A file that was dropped.
pub struct LostFile {
    pub table: String,
    pub file: DataFile,
    /// The table's files before and after it, if rows that belong together may go on in those.
    pub neighbours: [Option<DataFile>; 2],
}

impl Lake {
    /// Puts its copy in place of a damaged manifest, and says whether it did.
    pub fn restore_manifest(dir: &Path, progress: &dyn Progress) -> Result<bool> {
        let lake = Lake { folder: Folder::at(dir)? };
        let Err(error) = lake.load() else { return Ok(false) };
        let (Place::Disk(disk), true) = (&lake.folder.place, lake.folder.internal().is_dir()) else {
            return Err(without_copy(&lake, error));
        };
        let _writing = disk.lock_for_writing(progress)?;
        let Ok(Some(copy)) = Manifest::load(&disk.manifest_copy()) else { return Err(without_copy(&lake, error)) };
        let (found, sound) = (fs::read(disk.manifest()).unwrap_or_default(), copy.to_bytes().at(dir)?);
        // Damage can make the version look like a later one, but a later release would change more than that.
        let is_one_byte_off =
            found.len() == sound.len() && found.iter().zip(&sound).filter(|(a, b)| a != b).count() == 1;
        if !matches!(error, Error::Damaged(_)) && !is_one_byte_off {
            return Err(error);
        }
        tracelode_core::file::write_durably(&disk.manifest(), &sound).map(|()| true)
    }
}

fn without_copy(lake: &Lake, error: Error) -> Error {
    match error {
        Error::Damaged(_) => Error::Failed(format!(
            "{lake}: its manifest cannot be read, and it has no sound copy; restore _lake/manifest.json from a backup, or ingest into a new lake"
        )),
        other => other,
    }
}

impl Transaction {
    /// Drops each file that is missing or damaged, and the rest of a computed table that had one.
    pub fn drop_damaged_files(&mut self, progress: &dyn Progress) -> Result<Vec<LostFile>> {
        let mut lost = Vec::new();
        for (name, table) in self.manifest.tables.clone() {
            progress.status(&format!("repair: {name}"));
            let before = lost.len();
            for (nth, file) in table.files.iter().enumerate() {
                match self.folder().check_content(&name, file) {
                    Err(Error::Damaged(_)) => {
                        let previous = table.files[..nth].last().filter(|previous| previous.is_full());
                        let neighbours = [previous, table.files.get(nth + 1).filter(|_| file.is_full())];
                        let neighbours = neighbours.map(|it| it.cloned());
                        lost.push(LostFile { table: name.clone(), file: file.clone(), neighbours });
                    }
                    checked => checked?,
                }
            }
            match &lost[before..] {
                [] => {}
                own if TableDef::find(&name).is_some_and(|table| table.recorded) => {
                    self.drop_files(&name, |file| own.iter().any(|lost| lost.file == *file));
                }
                _ => self.empty(&name)?,
            }
        }
        Ok(lost)
    }
}
