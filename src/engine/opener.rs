//! Gives DataFusion the bytes and the footers of one table's files.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::common::internal_datafusion_err;
use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::physical_plan::ParquetFileReaderFactory;
use datafusion::error::Result;
use datafusion::parquet::arrow::async_reader::AsyncFileReader;
use datafusion::physical_plan::metrics::ExecutionPlanMetricsSet;
use tracelode_lake::{DataFile, FileCache, Folder, ReadLock};

/// Opens files through the lake, which finds them even if a later commit has moved them.
#[derive(Debug)]
pub(super) struct Opener {
    pub folder: Folder,
    pub table: String,
    /// The files that a plan has been given, by name.
    located: Mutex<HashMap<String, (DataFile, Arc<FileCache>)>>,
    _read_lock: ReadLock,
}

impl Opener {
    pub fn new(folder: &Folder, table: &str, read_lock: ReadLock) -> Self {
        Opener { folder: folder.clone(), table: table.to_owned(), located: Mutex::default(), _read_lock: read_lock }
    }

    /// An executor has no manifest, so the path of a file that `is_shipped` holds all that it takes to check it.
    pub fn locate(&self, file: &DataFile, is_shipped: bool) -> PartitionedFile {
        let mut located = self.located.lock().unwrap_or_else(PoisonError::into_inner);
        located.entry(file.name.clone()).or_insert_with(|| (file.clone(), Arc::default()));
        let DataFile { name, bytes, checksum, blocks, .. } = file;
        let checks = if is_shipped { format!("{bytes}/{checksum}-{blocks}/") } else { String::new() };
        PartitionedFile::new(format!("{}/{checks}{name}", self.table), *bytes)
    }
}

impl ParquetFileReaderFactory for Opener {
    fn create_reader(
        &self,
        _: usize,
        file: PartitionedFile,
        _: Option<usize>,
        _: &ExecutionPlanMetricsSet,
    ) -> Result<Box<dyn AsyncFileReader + Send>> {
        let name = file.object_meta.location.filename().unwrap_or_default();
        let known = self.located.lock().unwrap_or_else(PoisonError::into_inner).get(name).cloned();
        let (file, cache) = known.ok_or_else(|| internal_datafusion_err!("{name} is no file of {}", self.table))?;
        Ok(Box::new(self.folder.open(&self.table, &file).map_err(crate::Error::from)?.sharing(cache)))
    }
}

/// Marks a session whose plans go to other processes, and says how those are to name a lake's files.
pub(super) struct Shipped(pub fn(&tracelode_lake::Folder) -> String);
