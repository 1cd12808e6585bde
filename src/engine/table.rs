//! A lake table as DataFusion sees it: exactly the files that one commit lists.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::datatypes::{DataType, FieldRef, Fields, Schema, SchemaRef};
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, Statistics, project_schema};
use datafusion::datasource::physical_plan::{FileGroup, FileScanConfigBuilder, ParquetSource};
use datafusion::datasource::source::DataSourceExec;
use datafusion::datasource::{provider_as_source, source_as_provider};
use datafusion::error::Result;
use datafusion::execution::object_store::ObjectStoreUrl;
use datafusion::logical_expr::{
    BinaryExpr, Expr, LogicalPlan, Operator, TableProviderFilterPushDown, TableType, ident, lit,
};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::empty::EmptyExec;
use datafusion::physical_plan::filter::FilterExecBuilder;
use tracelode_lake::{APP, AppSet, DataFile, Folder, KEY_COLUMNS, Manifest, ReadLock, TableDef, has_apps};

use super::opener::{Opener, Shipped};

#[derive(Clone, Debug)]
pub(super) struct LakeTable {
    schema: SchemaRef,
    files: Vec<DataFile>,
    opener: Arc<Opener>,
    by_thread: bool,
    /// What picks the table's rows, and their number, if the files have others too.
    own_rows: Option<(Expr, u64)>,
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
        let opener = Arc::new(Opener::new(folder, name, read_lock));
        Ok(LakeTable {
            schema,
            files: files.iter().filter(|file| file.rows > 0).cloned().collect(),
            opener,
            by_thread: false,
            own_rows: None,
        })
    }

    pub fn with_files(&self, files: Vec<DataFile>) -> Self {
        LakeTable { files, ..self.clone() }
    }

    /// The rows of some apps. A table without apps stays whole.
    pub fn of_apps(&self, apps: &AppSet) -> crate::Result<Self> {
        if !has_apps(&self.schema) {
            return Ok(self.clone());
        }
        let Opener { folder, table, .. } = &*self.opener;
        let files = folder.files_of(table, &self.files, apps)?;
        let (own, others): (Vec<_>, Vec<_>) =
            folder.all_apps(table, &files)?.into_iter().partition(|(app, _)| apps.contains(app));
        // A filter on one app also tells the planner that the rows need no sort by app.
        let is_needless = others.is_empty() && own.len() > 1;
        let (Some((first, _)), Some((last, _)), false) = (own.first(), own.last(), is_needless) else {
            return Ok(self.with_files(files));
        };
        // The reader skips pages by a range, but not by a long list: https://github.com/apache/datafusion/issues/8609
        let mut filter = ident(APP).gt_eq(lit(first)).and(ident(APP).lt_eq(lit(last)));
        if others.iter().any(|(app, _)| (first..last).contains(&app)) {
            filter = filter.and(ident(APP).in_list(own.iter().map(|(app, _)| lit(app)).collect(), false));
        } else if first == last {
            filter = ident(APP).eq(lit(first));
        }
        if first.is_empty() {
            filter = filter.or(ident(APP).is_null());
        }
        let own_rows = Some((filter, own.iter().map(|(_, share)| share.rows).sum()));
        Ok(LakeTable { own_rows, ..self.with_files(files) })
    }

    /// The same table with its texts as views, which point into a page's dictionary instead of copying from it.
    pub fn with_views(self) -> Self {
        // The order and the ranges that a scan by thread declares are of plain texts.
        if self.files.iter().any(|file| file.thread.is_some()) {
            return self;
        }
        let viewed = |field: &FieldRef| match field.data_type() {
            DataType::Utf8 => Arc::new(field.as_ref().clone().with_data_type(DataType::Utf8View)),
            _ => Arc::clone(field),
        };
        LakeTable { schema: Arc::new(Schema::new(self.schema.fields().iter().map(viewed).collect::<Fields>())), ..self }
    }

    /// The same table, scanned a thread at a time, if each of its files holds one.
    pub fn by_thread(&self) -> Option<Self> {
        self.files.iter().all(|file| file.thread.is_some()).then(|| LakeTable { by_thread: true, ..self.clone() })
    }
}

/// Whether a filter names the apps, runs or layouts that it wants.
fn picks_keys(filter: &Expr) -> bool {
    let is_key = |expr: &Expr| expr.try_as_col().is_some_and(|column| KEY_COLUMNS.contains(&column.name()));
    match filter {
        Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) => is_key(left) && right.as_literal().is_some(),
        Expr::BinaryExpr(BinaryExpr { left, op: Operator::Or, right }) => picks_keys(left) && picks_keys(right),
        Expr::InList(list) => !list.negated && is_key(&list.expr),
        _ => false,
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

    /// The scan only looks at the filters. DataFusion applies them, and hands them to the Parquet reader for pruning.
    fn supports_filters_pushdown(&self, filters: &[&Expr]) -> Result<Vec<TableProviderFilterPushDown>> {
        let support = |filter: &&Expr| match picks_keys(filter) {
            true => TableProviderFilterPushDown::Inexact,
            false => TableProviderFilterPushDown::Unsupported,
        };
        Ok(filters.iter().map(support).collect())
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        if self.files.is_empty() {
            return Ok(Arc::new(EmptyExec::new(project_schema(&self.schema, projection)?)));
        }
        let Some((filter, _)) = &self.own_rows else {
            return self.scan_files(session, projection.cloned(), filters, limit);
        };
        let wanted = projection.cloned().unwrap_or_else(|| (0..self.schema.fields().len()).collect());
        let app = self.schema.index_of(APP)?;
        let read = wanted.iter().copied().chain((!wanted.contains(&app)).then_some(app)).collect();
        let rows = self.scan_files(session, Some(read), filters, None)?;
        let filter = session.create_physical_expr(filter.clone(), &DFSchema::try_from(rows.schema())?)?;
        // The scan's count is already that of the rows that pass.
        let filter = FilterExecBuilder::new(filter, rows).with_default_selectivity(100);
        Ok(Arc::new(filter.apply_projection(Some((0..wanted.len()).collect()))?.build()?))
    }
}

impl LakeTable {
    fn scan_files(
        &self,
        session: &dyn Session,
        projection: Option<Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let stored: u64 = self.files.iter().map(|file| file.rows).sum();
        // The count lets the planner pick the small side of a join.
        let rows = self.own_rows.as_ref().map_or(stored, |(_, rows)| *rows);
        let mut options = session.table_options().parquet.clone();
        // Filtering while decoding pays where it skips long stretches of rows. On scattered rows it doubles the time.
        // Upstream: https://github.com/apache/datafusion/issues/20324
        options.global.pushdown_filters |= filters.iter().any(picks_keys) || rows < stored / 2;
        let source = ParquetSource::new(self.schema())
            .with_table_parquet_options(options)
            .with_parquet_file_reader_factory(Arc::clone(&self.opener) as _);
        let shipped = session.config().get_extension::<Shipped>().map(|shipped| shipped.0(&self.opener.folder));
        let files = self.files.iter().map(|file| self.opener.locate(file, shipped.is_some()));
        let url = shipped.as_ref().map_or_else(|| Ok(ObjectStoreUrl::local_filesystem()), ObjectStoreUrl::parse)?;
        let config = FileScanConfigBuilder::new(url, Arc::new(source));
        // Ballista cannot deal out ranges of threads, and so shuffles and sorts the events.
        // Upstream: https://github.com/apache/datafusion/issues/22395
        let config = if self.by_thread && shipped.is_none() {
            let partitions = session.config().target_partitions();
            super::thread_scan::lay_out(config, &self.schema, self.files.iter().zip(files).collect(), partitions)?
        } else {
            config.with_file_group(FileGroup::new(files.collect()))
        };
        let config = config
            .with_statistics(Statistics::new_unknown(&self.schema).with_num_rows(Precision::Inexact(rows as usize)))
            .with_projection_indices(projection)?
            .with_limit(limit)
            .build();
        Ok(DataSourceExec::from_data_source(config))
    }
}

/// Makes the scans in `plan` go thread by thread, where their files allow it.
pub(super) fn by_thread(plan: LogicalPlan) -> Result<LogicalPlan> {
    let replaced = plan.transform(|mut node| {
        let LogicalPlan::TableScan(scan) = &mut node else { return Ok(Transformed::no(node)) };
        let table = source_as_provider(&scan.source).ok();
        let Some(table) = table.and_then(|table| table.downcast_ref::<LakeTable>()?.by_thread()) else {
            return Ok(Transformed::no(node));
        };
        scan.source = provider_as_source(Arc::new(table));
        Ok(Transformed::yes(node))
    })?;
    Ok(replaced.data)
}
