//! Runs Ballista's tasks, but steers clear of two faults of its scheduler.
//! No upstream issue is known for either.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use ballista_core::JobId;
use ballista_core::serde::protobuf::{RuntimeStatsReport, ShuffleWritePartition, TaskColumnStats, WindowStateReport};
use ballista_executor::execution_engine::{DefaultExecutionEngine, ExecutionEngine, QueryStageExecutor};
use datafusion::common::exec_err;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::metrics::MetricsSet;
use datafusion::prelude::SessionConfig;

/// Why a task was refused. The client then starts the whole job again.
pub(super) const REPEATED_STAGE: &str = "an executor was lost, and a stage of the job had to be repeated";

#[derive(Default)]
pub(super) struct Tasks(DefaultExecutionEngine);

#[derive(Debug)]
struct Task(Arc<dyn QueryStageExecutor>);

impl ExecutionEngine for Tasks {
    fn create_query_stage_exec(
        &self,
        job: JobId,
        stage: usize,
        task: usize,
        partitions: Vec<usize>,
        plan: Arc<dyn ExecutionPlan>,
        folder: &str,
        config: &SessionConfig,
    ) -> Result<Arc<dyn QueryStageExecutor>> {
        Ok(Arc::new(Task(self.0.create_query_stage_exec(job, stage, task, partitions, plan, folder, config)?)))
    }
}

/// `id` is `TID JOB/STAGE.ATTEMPT/TASK.ATTEMPT`.
fn is_first_attempt(id: &str) -> bool {
    id.rsplit('/').nth(1).is_some_and(|stage| stage.ends_with(".0"))
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

#[async_trait]
impl QueryStageExecutor for Task {
    /// When the scheduler repeats a stage, it keeps what the surviving executors gave the first time, and those rows come twice.
    async fn execute_query_stage(&self, task: usize, context: Arc<TaskContext>) -> Result<Vec<ShuffleWritePartition>> {
        if !context.task_id().is_some_and(|id| is_first_attempt(&id)) {
            return exec_err!("{REPEATED_STAGE}");
        }
        self.0.execute_query_stage(task, context).await
    }

    /// The scheduler gives each task only its own branches of a `UNION`, and yet expects as many metrics from each. If they
    /// differ it drops the news that the task has ended, and the job waits for ever.
    fn collect_plan_metrics(&self) -> Vec<MetricsSet> {
        Vec::new()
    }

    fn collect_runtime_stats_reports(&self) -> Vec<RuntimeStatsReport> {
        self.0.collect_runtime_stats_reports()
    }

    fn collect_window_state_reports(&self) -> Result<Vec<WindowStateReport>> {
        self.0.collect_window_state_reports()
    }

    fn collect_column_stats(&self) -> Vec<TaskColumnStats> {
        self.0.collect_column_stats()
    }
}
