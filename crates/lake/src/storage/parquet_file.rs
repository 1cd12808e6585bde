//! Writes and reads the Parquet files of one table.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow::array::RecordBatch;
use arrow::datatypes::{Schema, SchemaRef};
use arrow::row::{RowConverter, SortField};
use futures::TryStreamExt;
use itertools::Itertools;
use parquet::arrow::async_reader::AsyncFileReader;
use parquet::arrow::{ArrowWriter, ParquetRecordBatchStreamBuilder, ProjectionMask};
use parquet::errors::ParquetError;
use parquet::file::metadata::{KeyValue, ParquetMetaData};
use tracelode_core::trace::Id;
use tracelode_core::{Context, Error, Result};

use super::apps::{self, Apps, FOOTER_KEY, has_apps};
use super::folder::Place;
use super::manifest::{DataFile, part_name};
use super::{Columns, Folder, Source, checksum, encoding};
use crate::objects::wait;

/// A row group is held in memory until it is complete, so this bounds the writer's memory.
const ROW_GROUP_BYTES: usize = 16 << 20;
/// Replacing a run rewrites the files that hold it, so files stay moderate.
pub(crate) const FILE_BYTES: usize = 128 << 20;

impl DataFile {
    /// Whether its writer may have gone on in another file.
    pub(crate) fn is_full(&self) -> bool {
        self.bytes >= FILE_BYTES as u64
    }
}

/// The new files of one transaction.
#[derive(Debug)]
pub struct Drafts {
    pub folder: Folder,
    /// Where they are written.
    local: PathBuf,
    commit: u64,
    pub(crate) first_number: u64,
    next_number: AtomicU64,
}

impl Drafts {
    pub(crate) fn new(folder: Folder, local: PathBuf, commit: u64, first_number: u64) -> Self {
        Drafts { folder, local, commit, first_number, next_number: first_number.into() }
    }

    pub fn writer(self: &Arc<Self>, schema: SchemaRef) -> TableWriter {
        TableWriter { drafts: Arc::clone(self), schema, thread: None, rows: None, open: None, done: Vec::new() }
    }

    /// The names of all that were begun.
    pub(crate) fn names(&self) -> impl Iterator<Item = String> {
        (self.first_number..self.next_number.load(Ordering::Relaxed)).map(|number| part_name(self.commit, number))
    }
}

struct OpenFile {
    name: String,
    path: PathBuf,
    writer: ArrowWriter<File>,
    /// `None` if the footer is not to list them.
    apps: Option<Apps>,
}

/// Streams batches into new files, which belong to no table until a commit says so.
pub struct TableWriter {
    drafts: Arc<Drafts>,
    schema: SchemaRef,
    thread: Option<String>,
    /// Present if the rows are hashed.
    rows: Option<RowConverter>,
    open: Option<OpenFile>,
    done: Vec<DataFile>,
}

impl TableWriter {
    /// Gives each app's share the sum of the hashes of its rows. A sum, because their order means nothing.
    pub fn hashing_rows(self) -> Result<Self> {
        let fields = self.schema.fields().iter().map(|field| SortField::new(field.data_type().clone()));
        Ok(TableWriter { rows: Some(RowConverter::new(fields.collect()).context("cannot hash rows")?), ..self })
    }

    /// Writes the events of one thread, in order, to a file of their own. Lifting then needs no sort.
    pub fn for_thread(self, thread_id: &str) -> Self {
        TableWriter { thread: Some(thread_id.to_owned()), ..self }
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        if batch.num_rows() == 0 {
            return Ok(());
        }
        let mut file = self.open.take().map_or_else(|| self.create(), Ok)?;
        if let Some(apps) = &mut file.apps {
            let rows = self
                .rows
                .as_ref()
                .map(|rows| rows.convert_columns(batch.columns()))
                .transpose()
                .context("cannot hash rows")?;
            apps::count(apps, batch, rows.iter().flatten().map(|row| Id::of(row).0));
        }
        file.writer.write(batch).at(&file.path)?;
        if file.writer.memory_size() >= ROW_GROUP_BYTES {
            file.writer.flush().at(&file.path)?;
        }
        if file.writer.bytes_written() >= FILE_BYTES && self.thread.is_none() {
            return self.close(file);
        }
        self.open = Some(file);
        Ok(())
    }

    /// The files written; none if there were no rows.
    pub fn finish(mut self) -> Result<Vec<DataFile>> {
        if let Some(file) = self.open.take() {
            self.close(file)?;
        }
        Ok(self.done)
    }

    /// At least one file, so that a glob over an empty table still finds its columns.
    pub fn finish_table(mut self) -> Result<Vec<DataFile>> {
        if self.open.is_none() && self.done.is_empty() {
            self.open = Some(self.create()?);
        }
        self.finish()
    }

    fn create(&self) -> Result<OpenFile> {
        let name = part_name(self.drafts.commit, self.drafts.next_number.fetch_add(1, Ordering::Relaxed));
        let path = self.drafts.local.join(&name);
        let properties =
            if self.thread.is_some() { encoding::for_thread_events() } else { encoding::for_table(&self.schema) };
        let file = File::create(&path).at(&path)?;
        let writer = ArrowWriter::try_new(file, Arc::clone(&self.schema), Some(properties)).at(&path)?;
        let apps = (self.rows.is_some() || has_apps(&self.schema)).then(Apps::new);
        Ok(OpenFile { name, path, writer, apps })
    }

    fn close(&mut self, OpenFile { name, path, mut writer, apps }: OpenFile) -> Result<()> {
        if let Some(apps) = &apps {
            writer.append_key_value_metadata(KeyValue::new(FOOTER_KEY.into(), serde_json::to_string(apps).at(&path)?));
        }
        let rows = writer.finish().at(&path)?.file_metadata().num_rows().cast_unsigned();
        let bytes = writer.inner().metadata().at(&path)?.len();
        let (checksum, blocks) = File::open(&path).and_then(|file| checksum::of(file, bytes)).at(&path)?;
        match &self.drafts.folder.place {
            Place::Disk(_) => writer.inner().sync_all().at(&path)?,
            Place::Bucket(bucket) => bucket.upload(&path, &name).and_then(|()| fs::remove_file(&path).at(&path))?,
        }
        let ends = |apps: Apps| Some([apps.keys().next()?.clone(), apps.keys().next_back()?.clone()]);
        let (thread, apps) = (self.thread.clone(), apps.filter(|_| has_apps(&self.schema)).and_then(ends));
        self.done.push(DataFile { name, rows, bytes, checksum, blocks, thread, apps });
        Ok(())
    }
}

impl Folder {
    /// Names the file, unless the cause does.
    fn failure(&self, table: &str, file: &DataFile, error: ParquetError) -> Error {
        match Error::inside(&error) {
            Some(Error::Damaged(message)) => Error::Damaged(message.clone()),
            Some(ours) => Error::Caused { message: ours.to_string(), source: error.into() },
            None => {
                Error::Caused { message: format!("{}: {error}", self.name_of(table, &file.name)), source: error.into() }
            }
        }
    }

    fn reader(&self, table: &str, file: &DataFile) -> Result<ParquetRecordBatchStreamBuilder<Source>> {
        wait(ParquetRecordBatchStreamBuilder::new(self.open(table, file)?)).map_err(|it| self.failure(table, file, it))
    }

    pub(crate) fn footer(&self, table: &str, file: &DataFile) -> Result<Arc<ParquetMetaData>> {
        wait(self.open(table, file)?.get_metadata(None)).map_err(|error| self.failure(table, file, error))
    }

    /// The columns, without what the footer says of this one file.
    pub fn read_schema(&self, table: &str, file: &DataFile) -> Result<SchemaRef> {
        Ok(Arc::new(Schema::new(self.reader(table, file)?.schema().fields().clone())))
    }

    /// Streams the named columns of `files`, or all columns if none is named.
    pub fn scan(
        &self,
        table: &str,
        files: &[DataFile],
        columns: &[&str],
        mut each: impl FnMut(&RecordBatch) -> Result<()>,
    ) -> Result<()> {
        for file in files.iter().filter(|file| file.rows > 0) {
            let (mut reader, failure) = (self.reader(table, file)?, |error| self.failure(table, file, error));
            if !columns.is_empty() {
                let mask = ProjectionMask::columns(reader.parquet_schema(), columns.iter().copied());
                reader = reader.with_projection(mask);
            }
            // Rows can be whole pictures, so a batch is sized by the file's mean row.
            let rows = (ROW_GROUP_BYTES as u64 * file.rows / file.bytes.max(1)).clamp(1, 8192);
            let mut batches = reader.with_batch_size(rows as usize).build().map_err(failure)?;
            while let Some(batch) = wait(batches.try_next()).map_err(failure)? {
                each(&batch)?;
            }
        }
        Ok(())
    }

    /// Streams the texts of one column, without its nulls.
    pub(crate) fn each_text(
        &self,
        table: &str,
        files: &[DataFile],
        column: &str,
        mut each: impl FnMut(&str),
    ) -> Result<()> {
        self.scan(table, files, &[column], |batch| {
            batch.texts(column).map(|it| it.iter().flatten().for_each(&mut each))
        })
    }

    /// The number of rows with each value of a column.
    pub(crate) fn rows_by_key(&self, table: &str, files: &[DataFile], column: &str) -> Result<BTreeMap<String, i64>> {
        let mut counts = BTreeMap::new();
        self.scan(table, files, &[column], |batch| {
            for (rows, key) in batch.texts(column)?.iter().flatten().dedup_with_count() {
                *counts.entry(key.to_owned()).or_default() += rows as i64;
            }
            Ok(())
        })?;
        Ok(counts)
    }
}
