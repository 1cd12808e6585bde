//! Computes stages into a transaction: each whole, or in batches of apps, or for the changed apps alone.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use datafusion::catalog::TableProvider;
use datafusion::common::runtime::SpawnedTask;
use futures::{StreamExt, TryStreamExt, stream};
use tracelode_core::{Context, Progress};
use tracelode_lake::{AppSet, DataFile, Transaction, has_apps};

use super::batches::{self, Batch, ROW_BYTES};
use super::job::{Job, Output, Site};
use super::stage::Stage;
use super::store::store;
use crate::Result;
use crate::engine::cluster::Cluster;
use crate::engine::memory::queries_at_once;
use crate::engine::table::LakeTable;

/// An input that the batches would read more often than this is first sorted by app, for this run.
const MAX_TIMES_READ: f64 = 6.0;
/// A smaller one is quicker read again than sorted.
const FEW_ROW_GROUPS: usize = 2;

pub(super) struct Computer<'a> {
    pub lake: Transaction,
    cluster: Option<&'a Cluster>,
    progress: &'a dyn Progress,
    /// The size of each app's recordings, once a stage has needed it.
    sizes: Option<BTreeMap<String, u64>>,
    /// The sorted copies of inputs, each with the apps that it has.
    sorted: HashMap<String, (AppSet, Vec<DataFile>)>,
}

impl<'a> Computer<'a> {
    pub fn new(lake: Transaction, cluster: Option<&'a Cluster>, progress: &'a dyn Progress) -> Self {
        Computer { lake, cluster, progress, sizes: None, sorted: HashMap::new() }
    }

    /// Replaces the stage's table. Returns the number of apps if only those were computed.
    pub async fn compute(&mut self, stage: &Arc<Stage>, status: &str) -> Result<Option<usize>> {
        self.progress.status(status);
        // A writer needs no read lock: on a disk, only it could remove files.
        let table =
            |name: &String| Ok((name.clone(), LakeTable::new(self.lake.folder(), self.lake.manifest(), name, None)?));
        let mut inputs = stage.inputs.iter().map(table).collect::<Result<Vec<_>>>()?;
        let changed = stage.changed_apps(self.lake.folder(), self.lake.manifest());
        let rows = |(table, bytes): (&str, u64)| self.lake.manifest().rows(table) * bytes;
        let is_large = ROW_BYTES.into_iter().map(rows).sum::<u64>() > batches::batch_bytes();
        let batches = match changed.is_some() || stage.is_by_app && is_large {
            true => self.batches(&inputs, changed.as_ref())?,
            false => Vec::new(),
        };
        for (name, table) in inputs.iter_mut().filter(|(_, table)| batches.len() > 1 && has_apps(&table.schema())) {
            *table = self.in_order_of_apps(name, table, &batches).await?;
        }
        let output = self.run(Arc::clone(stage), inputs, batches, status).await?;
        store(&mut self.lake, stage, output, changed.as_ref())?;
        let all = self.sizes.as_ref().map_or(0, BTreeMap::len);
        Ok(changed.map(|apps| apps.len()).filter(|&apps| apps < all))
    }

    fn batches(&mut self, inputs: &[(String, LakeTable)], changed: Option<&AppSet>) -> Result<Vec<Batch>> {
        let (folder, lake) = (self.lake.folder(), self.lake.manifest());
        let mut sizes = self.sizes.take().unwrap_or_default();
        for (table, bytes) in if sizes.is_empty() { &ROW_BYTES[..] } else { &[] } {
            for (app, share) in folder.all_apps(table, lake.files(table))? {
                *sizes.entry(app).or_default() += share.rows * bytes;
            }
        }
        // With all recorded apps, every stage has the same batches, and each reads whole files of the stage before.
        let mut apps = changed.cloned().unwrap_or_else(|| sizes.keys().cloned().collect());
        for (name, _) in inputs.iter().filter(|(_, table)| changed.is_none() && has_apps(&table.schema())) {
            apps.extend(folder.all_apps(name, lake.files(name))?.into_keys());
        }
        Ok(batches::deal(apps, self.sizes.insert(sizes), batches::batch_bytes()))
    }

    /// A farm records its apps in turn. Each batch would then read nearly all of the table.
    async fn in_order_of_apps(&mut self, name: &str, table: &LakeTable, batches: &[Batch]) -> Result<LakeTable> {
        let apps: AppSet = batches.iter().flat_map(|batch| &batch.apps).cloned().collect();
        if let Some((_, files)) = self.sorted.get(name).filter(|(held, _)| apps.is_subset(held)) {
            return Ok(table.with_files(files.clone()));
        }
        let mut row_groups = Vec::new();
        for file in self.lake.folder().files_of(name, self.lake.manifest().files(name), &apps)? {
            row_groups.extend(self.lake.folder().app_ranges(name, &file)?);
        }
        if row_groups.len() <= FEW_ROW_GROUPS || batches::times_read(batches, &row_groups) <= MAX_TIMES_READ {
            return Ok(table.clone());
        }
        let (sort, status) = (Stage::sorting(name, &table.schema())?, format!("sorting {name} by app"));
        self.progress.status(&status);
        let inputs = vec![(name.to_owned(), table.of_apps(&apps)?)];
        let files = self.run(Arc::new(sort), inputs, Vec::new(), &status).await.context(&status)?.files;
        self.sorted.insert(name.to_owned(), (apps, files.clone()));
        Ok(table.with_files(files))
    }

    /// Runs a query for each batch, or one over all rows if there is none.
    async fn run(
        &self,
        stage: Arc<Stage>,
        inputs: Vec<(String, LakeTable)>,
        batches: Vec<Batch>,
        status: &str,
    ) -> Result<Output> {
        let (drafts, cluster) = (self.lake.drafts(), self.cluster.cloned());
        let site = Arc::new(Site { stage, inputs, drafts, cluster, memory: tokio::sync::RwLock::new(()) });
        let at_once = if self.cluster.is_some() { rayon::current_num_threads() } else { queries_at_once() };
        let total: u64 = batches.iter().map(|batch| batch.bytes).sum();
        let job = |batch: Batch| {
            // One partition needs no shuffle. Only a batch that would outlast the rest is worth more.
            let partitions = if batch.bytes * at_once as u64 > total { at_once } else { 1 };
            Job { site: Arc::clone(&site), apps: Some(batch.apps), partitions }
        };
        let mut jobs: Vec<Job> = batches.into_iter().map(job).collect();
        jobs.extend(jobs.is_empty().then(|| Job { site: Arc::clone(&site), apps: None, partitions: at_once }));

        let (count, mut outputs) = (jobs.len(), Vec::new());
        let mut running =
            stream::iter(jobs).map(|job| SpawnedTask::spawn(job.run()).join_unwind()).buffer_unordered(at_once);
        while let Some(output) = running.try_next().await.context("the query was cancelled")? {
            outputs.push(output?);
            self.progress.status(&format!("{status}, {} of {count} batches", outputs.len()));
        }
        let schema = Arc::clone(&outputs[0].schema);
        Ok(Output { schema, files: outputs.into_iter().flat_map(|output| output.files).collect() })
    }
}
