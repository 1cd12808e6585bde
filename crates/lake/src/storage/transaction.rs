//! One writer's changes to several tables, made visible at once or not at all.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::sync::Arc;
use std::time::SystemTime;

use arrow::array::{BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::SchemaRef;
use tempfile::TempDir;
use tracelode_core::{Context, Error, Result};

use super::apps::{AppSet, differing, has_apps};
use super::bucket::{Bucket, Tag};
use super::disk::Disk;
use super::manifest::{DataFile, Manifest, StageRecord};
use super::parquet_file::{Drafts, TableWriter};
use super::{Analyses, BatchBuilder, Folder, Row, Snapshot, TableDef};

/// What gives a writer the right to commit.
pub(crate) enum Claim {
    Lock { disk: Disk, _held: File },
    Condition { bucket: Arc<Bucket>, tag: Tag, began: SystemTime, is_in_doubt: bool, _drafts: TempDir },
}

/// Dropping it without [`Transaction::commit`] changes nothing.
pub struct Transaction {
    /// The lake as it will be after the commit.
    pub(crate) manifest: Manifest,
    pub(crate) base: Manifest,
    pub(crate) drafts: Arc<Drafts>,
    pub(crate) claim: Claim,
}

impl fmt::Debug for Transaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("drafts", &self.drafts).finish_non_exhaustive()
    }
}

impl Transaction {
    pub fn folder(&self) -> &Folder {
        &self.drafts.folder
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn analyses(&mut self) -> &mut Analyses {
        &mut self.manifest.analyses
    }

    pub fn mark_free_of_passwords(&mut self) {
        self.manifest.may_hold_passwords = false;
    }

    /// Whether this transaction wrote the file.
    pub fn has_added(&self, table: &str, file: &DataFile) -> bool {
        !self.base.files(table).contains(file)
    }

    /// The lake as a commit would leave it. Nothing is stored, and other writers wait for as long as it lives.
    pub fn preview(self) -> Snapshot {
        let (folder, manifest) = (self.folder().clone(), self.manifest.clone());
        Snapshot { folder, manifest, read_lock: None, _uncommitted: Some(Arc::new(self)) }
    }

    /// Makes writers for other threads.
    pub fn drafts(&self) -> Arc<Drafts> {
        Arc::clone(&self.drafts)
    }

    pub fn writer(&self, schema: SchemaRef) -> TableWriter {
        self.drafts.writer(schema)
    }

    /// Streams columns of a table as this transaction sees it.
    pub fn scan(&self, table: &str, columns: &[&str], each: impl FnMut(&RecordBatch) -> Result<()>) -> Result<()> {
        self.folder().scan(table, self.manifest.files(table), columns, each)
    }

    pub(crate) fn each_text(&self, table: &str, column: &str, each: impl FnMut(&str)) -> Result<()> {
        self.folder().each_text(table, self.manifest.files(table), column, each)
    }

    pub(crate) fn rows_by_key(&self, table: &str, column: &str) -> Result<BTreeMap<String, i64>> {
        self.folder().rows_by_key(table, self.manifest.files(table), column)
    }

    /// Gives a table other content, which differs from the old in the rows of the `changed` apps; `None` if in any.
    pub fn replace(&mut self, name: &str, files: Vec<DataFile>, stage: Option<StageRecord>, changed: Option<AppSet>) {
        let old = self.manifest.version(name);
        let table = self.manifest.tables.entry(name.to_owned()).or_default();
        (table.files, table.stage) = (files, stage);
        match changed {
            Some(changed) => {
                table.changed_since.insert(old, AppSet::new());
                table.changed_since.values_mut().for_each(|apps| apps.extend(changed.iter().cloned()));
            }
            None => table.changed_since.clear(),
        }
    }

    /// Gives a recorded table more rows, or fewer.
    fn resize(&mut self, table: &str, files: Vec<DataFile>) -> Result<()> {
        let old = self.manifest.files(table);
        let is_by_app = TableDef::find(table).is_some_and(|table| has_apps(&table.schema()));
        let changed = if is_by_app && self.manifest.readers_of(table).next().is_some() {
            let [gone, new] = [(old, &files[..]), (&files, old)]
                .map(|(own, other)| self.folder().all_apps(table, own.iter().filter(|file| !other.contains(file))));
            Some(differing(&gone?, &new?))
        } else {
            None
        };
        self.replace(table, files, None, changed);
        Ok(())
    }

    pub fn append(&mut self, table: &str, files: Vec<DataFile>) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let current = self.manifest.files(table).iter().filter(|file| file.rows > 0);
        self.resize(table, current.cloned().chain(files).collect())
    }

    /// Deletes the rows that `to_delete` marks, given `columns`. Only files that hold one are rewritten.
    pub fn delete(
        &mut self,
        table: &'static str,
        columns: &[&str],
        to_delete: impl Fn(&RecordBatch) -> Result<Vec<bool>>,
    ) -> Result<()> {
        let files = self.without(table, self.manifest.files(table), columns, to_delete)?;
        if files == self.manifest.files(table) { Ok(()) } else { self.resize(table, files) }
    }

    /// Files that have the rows of `files` but for those that `to_delete` marks.
    pub(crate) fn without(
        &self,
        table: &str,
        files: &[DataFile],
        columns: &[&str],
        to_delete: impl Fn(&RecordBatch) -> Result<Vec<bool>>,
    ) -> Result<Vec<DataFile>> {
        let is_affected = |batch: &RecordBatch| Ok(to_delete(batch)?.contains(&true));
        self.edited(table, files, columns, is_affected, |batch| {
            let keep: BooleanArray = to_delete(batch)?.into_iter().map(|is_deleted| Some(!is_deleted)).collect();
            filter_record_batch(batch, &keep).context(table)
        })
    }

    /// Changes rows in the files that `is_open` picks. `edit` gives `None` for a batch that stays as it is.
    pub fn update(
        &mut self,
        table: &str,
        is_open: impl Fn(&Self, &DataFile) -> bool,
        edit: impl Fn(&RecordBatch) -> Result<Option<RecordBatch>>,
    ) -> Result<()> {
        let (open, mut files): (Vec<_>, Vec<_>) =
            self.manifest.files(table).iter().cloned().partition(|file| is_open(self, file));
        let is_affected = |batch: &RecordBatch| Ok(edit(batch)?.is_some());
        let edited = self.edited(table, &open, &[], is_affected, |it| Ok(edit(it)?.unwrap_or_else(|| it.clone())))?;
        if edited != open {
            files.extend(edited);
            self.replace(table, files, None, None);
        }
        Ok(())
    }

    /// `files`, with each that has an affected batch written anew. `is_affected` is shown only `columns`.
    fn edited(
        &self,
        table: &str,
        files: &[DataFile],
        columns: &[&str],
        is_affected: impl Fn(&RecordBatch) -> Result<bool>,
        edit: impl Fn(&RecordBatch) -> Result<RecordBatch>,
    ) -> Result<Vec<DataFile>> {
        let mut kept = Vec::new();
        for file in files.chunks(1) {
            let mut affected = false;
            self.folder().scan(table, file, columns, |batch| {
                affected = affected || is_affected(batch)?;
                Ok(())
            })?;
            if !affected {
                kept.extend_from_slice(file);
                continue;
            }
            let mut writer = self.writer(self.folder().read_schema(table, &file[0])?);
            self.folder().scan(table, file, &[], |batch| writer.write(&edit(batch)?))?;
            kept.extend(writer.finish()?);
        }
        Ok(kept)
    }

    /// Adds the rows that `fill` pushes to a recorded table.
    pub fn insert(
        &mut self,
        table: &'static str,
        fill: impl FnOnce(&mut dyn FnMut(&Row<'_>) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let schema = TableDef::schema_of(table);
        let (mut rows, mut writer) = (BatchBuilder::new(schema.clone()), self.writer(schema));
        fill(&mut |row| rows.push(row)?.map_or(Ok(()), |batch| writer.write(&batch)))?;
        rows.take()?.map_or(Ok(()), |batch| writer.write(&batch))?;
        self.append(table, writer.finish()?)
    }

    /// Deletes whole files, without reading them.
    pub fn drop_files(&mut self, table: &str, to_delete: impl Fn(&DataFile) -> bool) {
        let kept = self.manifest.files(table).iter().filter(|file| !to_delete(file)).cloned().collect();
        self.replace(table, kept, None, None);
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
        stale.iter().try_for_each(|table| self.empty(table)).map(|()| stale)
    }

    /// Leaves a computed table as if no pipeline had written it yet.
    pub fn empty(&mut self, table: &str) -> Result<()> {
        // The commit gives a built-in table its empty file. Only its files know the columns of any other.
        let mut schemas = self.manifest.files(table).iter().map(|file| self.folder().read_schema(table, file));
        match (TableDef::find(table), schemas.find(|schema| !matches!(schema, Err(Error::Damaged(_))))) {
            (Some(_), _) => self.replace(table, Vec::new(), None, None),
            (None, Some(schema)) => self.replace(table, self.writer(schema?).finish_table()?, None, None),
            (None, None) => self.drop_table(table),
        }
        Ok(())
    }

    /// A user's table stays in the manifest without files, so that those it had are cleared away.
    pub(crate) fn drop_table(&mut self, table: &str) {
        self.replace(table, Vec::new(), None, None);
    }
}
