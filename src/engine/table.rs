//! A lake table as DataFusion sees it: exactly the files that one commit lists.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::stats::Precision;
use datafusion::common::{Statistics, exec_datafusion_err, project_schema};
use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::physical_plan::{
    FileGroup, FileScanConfigBuilder, ParquetFileReaderFactory, ParquetSource,
};
use datafusion::datasource::source::DataSourceExec;
use datafusion::error::Result;
use datafusion::execution::object_store::ObjectStoreUrl;
use datafusion::logical_expr::{Expr, TableType};
use datafusion::parquet::arrow::async_reader::AsyncFileReader;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::empty::EmptyExec;
use datafusion::physical_plan::metrics::ExecutionPlanMetricsSet;

use crate::lake::{DataFile, Folder, Manifest, ReadLock, TableDef};

#[derive(Clone, Debug)]
pub(super) struct LakeTable {
    schema: SchemaRef,
    files: Vec<DataFile>,
    opener: Arc<Opener>,
    by_thread: bool,
}

/// Opens files through the lake, which finds them even if a later commit has moved them.
#[derive(Debug)]
struct Opener {
    folder: Folder,
    table: String,
    _read_lock: ReadLock,
}

impl LakeTable {
    pub fn new(folder: &Folder, manifest: &Manifest, name: &str, read_lock: ReadLock) -> crate::Result<Self> {
        let files = manifest.files(name);
        // A stage may have added columns to a built-in table, or made a table of its own.
        let schema = match (TableDef::find(name), manifest.stage(name), files.first()) {
            (Some(table), None, _) | (Some(table), _, None) => table.schema(),
            (_, _, Some(file)) => folder.read_schema(name, file)?,
            (None, _, None) => {
                return Err(crate::Error::Failed(format!("the lake's manifest lists no file for table {name}")));
            }
        };
        let opener = Arc::new(Opener { folder: folder.clone(), table: name.to_owned(), _read_lock: read_lock });
        Ok(LakeTable {
            schema,
            files: files.iter().filter(|file| file.rows > 0).cloned().collect(),
            opener,
            by_thread: false,
        })
    }

    /// The same table, scanned a thread at a time, if each of its files holds one.
    pub fn by_thread(&self) -> Option<Self> {
        self.files.iter().all(|file| file.thread.is_some()).then(|| LakeTable { by_thread: true, ..self.clone() })
    }
}

#[async_trait]
impl TableProvider for LakeTable {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        _: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        if self.files.is_empty() {
            return Ok(Arc::new(EmptyExec::new(project_schema(&self.schema, projection)?)));
        }
        let files = self
            .files
            .iter()
            .map(|file| PartitionedFile::new(format!("{}/{}", self.opener.table, file.name), file.bytes));
        // The count lets the planner pick the small side of a join.
        let rows = Precision::Inexact(self.files.iter().map(|file| file.rows as usize).sum());
        let source = ParquetSource::new(self.schema())
            .with_table_parquet_options(session.table_options().parquet.clone())
            .with_parquet_file_reader_factory(Arc::clone(&self.opener) as _);
        let config = FileScanConfigBuilder::new(ObjectStoreUrl::local_filesystem(), Arc::new(source));
        let config = if self.by_thread {
            let partitions = session.config().target_partitions();
            super::thread_scan::lay_out(config, &self.schema, self.files.iter().zip(files).collect(), partitions)?
        } else {
            config.with_file_group(FileGroup::new(files.collect()))
        };
        let config = config
            .with_statistics(Statistics::new_unknown(&self.schema).with_num_rows(rows))
            .with_projection_indices(projection.cloned())?
            .with_limit(limit)
            .build();
        Ok(DataSourceExec::from_data_source(config))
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
        let location = &file.object_meta.location;
        let opened = self.folder.open(&self.table, location.filename().unwrap_or_default());
        let file = opened.map_err(|error| {
            exec_datafusion_err!("{}/{location}: {error}; see `tracelode lake verify`", self.folder.root().display())
        })?;
        Ok(Box::new(tokio::fs::File::from_std(file)))
    }
}
