//! One query of a stage, over all rows or over those of some apps, streamed into new files.

use std::sync::Arc;

use datafusion::arrow::datatypes::SchemaRef;
use datafusion::prelude::DataFrame;
use futures::TryStreamExt;
use tokio::sync::RwLock;
use tracelode_lake::{AppSet, DataFile, Drafts, apps_of, has_apps};

use super::stage::Stage;
use crate::engine::cluster::Cluster;
use crate::engine::effort::Effort;
use crate::engine::table::LakeTable;
use crate::engine::{session_with, sql};
use crate::{Error, Result};

/// What the jobs of one stage share.
pub(super) struct Site {
    pub stage: Arc<Stage>,
    pub inputs: Vec<(String, LakeTable)>,
    pub drafts: Arc<Drafts>,
    pub cluster: Option<Cluster>,
    /// A job that needs all the memory takes this for itself.
    pub memory: RwLock<()>,
}

pub(super) struct Job {
    pub site: Arc<Site>,
    /// `None` for all rows.
    pub apps: Option<AppSet>,
    pub partitions: usize,
}

pub(super) struct Output {
    pub schema: SchemaRef,
    pub files: Vec<DataFile>,
}

impl Job {
    pub async fn run(self) -> Result<Output> {
        let mut effort = Effort::Quick;
        loop {
            let attempt = if effort == Effort::Serial {
                let _alone = self.site.memory.write().await;
                self.attempt(effort).await
            } else {
                let _beside_others = self.site.memory.read().await;
                self.attempt(effort).await
            };
            effort = match attempt {
                Ok(output) => return Ok(output),
                Err(error) => effort.after(error).map_err(|error| self.placed(error))?,
            };
        }
    }

    fn placed(&self, error: Error) -> Error {
        match self.apps.as_ref().and_then(|apps| apps.first().zip(apps.last())) {
            Some((first, last)) if first == last => Error::Failed(format!("app {first}: {error}")),
            Some((first, last)) => Error::Failed(format!("apps {first} to {last}: {error}")),
            None => error,
        }
    }

    async fn attempt(&self, effort: Effort) -> Result<Output> {
        let Site { stage, inputs, drafts, cluster, .. } = &*self.site;
        let session = session_with(self.partitions, cluster.as_ref())?;
        for (name, table) in inputs {
            let table = self.apps.as_ref().map_or_else(|| Ok(table.clone()), |apps| table.of_apps(apps))?;
            if let Some((recorded, _)) = stage.stand_ins.iter().find(|(_, stand_in)| stand_in == name) {
                session.register_table(*recorded, Arc::new(table.clone()))?;
            }
            session.register_table(name, Arc::new(table))?;
        }
        let state = session.state();
        let plan = state.statement_to_plan(sql::wrap(stage.statement.clone())).await?;
        let schema = Arc::new(stage.stored_schema(plan.schema().as_arrow())?);
        if stage.is_by_app && !has_apps(&schema) {
            return Err(Error::Failed("it is listed in by_app, so its query must give a text column app".into()));
        }
        let mut rows = effort.start(DataFrame::new(state, plan), cluster.as_ref()).await?;
        let mut writer = drafts.writer(Arc::clone(&schema)).hashing_rows()?;
        while let Some(batch) = rows.try_next().await? {
            let batch = Stage::conformed(&batch, &schema)?;
            if let Some(apps) = &self.apps {
                let mut last = None;
                let mut stretches = apps_of(&batch).filter(|&app| last.replace(app) != Some(app));
                if let Some(stranger) = stretches.find(|app| !apps.contains(*app)) {
                    return Err(Error::Failed(format!(
                        "it is listed in by_app, but gives rows of another app, `{stranger}`"
                    )));
                }
            }
            writer.write(&batch)?;
        }
        Ok(Output { files: writer.finish()?, schema })
    }
}
