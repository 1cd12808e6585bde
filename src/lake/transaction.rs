//! One writer's changes to several tables, made visible at once or not at all.

use std::fs::File;
use std::sync::Arc;

use datafusion::arrow::array::{BooleanArray, RecordBatch};
use datafusion::arrow::compute::filter_record_batch;
use datafusion::arrow::datatypes::SchemaRef;

use super::manifest::{DataFile, Manifest, Table};
use super::parquet_file::{PartNames, TableWriter};
use super::{Folder, TableDef, folder};
use crate::Result;

/// Holds the lake's write lock. Dropping it without [`Transaction::commit`] changes nothing.
pub(crate) struct Transaction {
    folder: Folder,
    /// The lake as it will be after the commit.
    manifest: Manifest,
    base: Manifest,
    names: Arc<PartNames>,
    _lock: File,
}

impl Transaction {
    pub(super) fn new(folder: Folder, base: Manifest, lock: File) -> Self {
        let names = Arc::new(PartNames { spare: folder.spare(), commit: base.commit + 1, next: 0.into() });
        Transaction { folder, manifest: base.clone(), base, names, _lock: lock }
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn writer(&self, schema: SchemaRef) -> TableWriter {
        TableWriter::new(Arc::clone(&self.names), schema)
    }

    /// Streams columns of a table as this transaction sees it.
    pub fn scan(&self, table: &str, columns: &[&str], each: impl FnMut(&RecordBatch) -> Result<()>) -> Result<()> {
        self.folder.scan(table, self.manifest.files(table), columns, each)
    }

    pub fn append(&mut self, table: &str, files: Vec<DataFile>) {
        if !files.is_empty() {
            let current = &mut self.manifest.tables.entry(table.to_owned()).or_default().files;
            current.retain(|file| file.rows > 0);
            current.extend(files);
        }
    }

    pub fn replace(&mut self, name: &str, table: Table) {
        self.manifest.tables.insert(name.to_owned(), table);
    }

    /// Deletes the rows that `doomed` marks, given `columns`. Only files that hold one are rewritten.
    pub fn delete(
        &mut self,
        table: &'static str,
        columns: &[&str],
        doomed: impl Fn(&RecordBatch) -> Result<Vec<bool>>,
    ) -> Result<()> {
        let mut files = Vec::new();
        for file in self.manifest.files(table).chunks(1) {
            let mut affected = false;
            self.folder.scan(table, file, columns, |batch| {
                affected |= doomed(batch)?.contains(&true);
                Ok(())
            })?;
            if !affected {
                files.extend_from_slice(file);
                continue;
            }
            let mut writer = self.writer(self.folder.read_schema(table, &file[0])?);
            self.folder.scan(table, file, &[], |batch| {
                let keep: BooleanArray = doomed(batch)?.into_iter().map(|doomed| Some(!doomed)).collect();
                writer.write(&filter_record_batch(batch, &keep)?)
            })?;
            files.extend(writer.finish()?);
        }
        self.replace(table, Table { files, stage: None });
        Ok(())
    }

    /// Deletes whole files, without reading them.
    pub fn drop_files(&mut self, table: &str, doomed: impl Fn(&DataFile) -> bool) {
        if let Some(table) = self.manifest.tables.get_mut(table) {
            table.files.retain(|file| !doomed(file));
        }
    }

    /// Gives a table other files with the same rows. What was computed from it stays as fresh as it was.
    pub fn rearrange(&mut self, table: &str, files: Vec<DataFile>) {
        let old = self.manifest.version(table);
        self.manifest.tables.entry(table.to_owned()).or_default().files = files;
        let new = self.manifest.version(table);
        let stages = self.manifest.tables.values_mut().filter_map(|table| table.stage.as_mut());
        for read in stages.filter_map(|stage| stage.inputs.get_mut(table)).filter(|read| **read == old) {
            read.clone_from(&new);
        }
    }

    /// Empties each table that was computed from rows that the lake may no longer have, and returns their names.
    pub fn empty_stale_tables(&mut self) -> Result<Vec<String>> {
        let stale: Vec<String> =
            self.manifest.tables.keys().filter(|table| self.manifest.is_stale(table)).cloned().collect();
        for table in &stale {
            // The commit gives a built-in table its empty file. Only its file knows the columns of any other.
            let files = match (TableDef::find(table), self.manifest.files(table).first()) {
                (None, Some(file)) => self.writer(self.folder.read_schema(table, file)?).finish_table()?,
                _ => Vec::new(),
            };
            self.replace(table, Table { files, stage: None });
        }
        Ok(stale)
    }

    /// Publishes the changes, if there are any.
    pub fn commit(mut self) -> Result<()> {
        for table in TableDef::all() {
            if self.manifest.files(table.name).is_empty() {
                let files = self.writer(table.schema()).finish_table()?;
                self.append(table.name, files);
            }
        }
        if self.manifest.tables == self.base.tables {
            return Ok(());
        }
        let tables = std::mem::take(&mut self.manifest.tables);
        let manifest = Manifest { commit: self.names.commit, tables, ..Manifest::empty() };
        folder::sync(&self.folder.spare())?;
        manifest.store(&self.folder.manifest())?;
        self.base = manifest;
        folder::sync(&self.folder.internal())?;
        self.folder.settle(&self.base)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // Gives back the disk space of an abandoned write. If this fails, the next writer does it.
        let _ = self.folder.settle(&self.base);
    }
}
