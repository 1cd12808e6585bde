//! Computes windows over whole partitions, such as `sum(x) OVER (PARTITION BY k)`, a few partitions at a time.
//!
//! DataFusion's operator for them collects all of its input, and counts none of it against the memory pool.
//! Upstream: <https://github.com/apache/datafusion/issues/22946>

use std::fmt;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, RecordBatch};
use datafusion::arrow::compute::{concat, concat_batches};
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::utils::evaluate_partition_ranges;
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalSortExpr;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::metrics::{BaselineMetrics, ExecutionPlanMetricsSet, MetricsSet};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::windows::WindowAggExec;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, ExecutionPlan, PhysicalExpr, PlanProperties, WindowExpr,
};
use futures::{TryStreamExt, stream};

/// It must come last, when the input is sorted and partitioned as the window needs.
#[derive(Debug)]
pub(super) struct StreamWindows;

impl PhysicalOptimizerRule for StreamWindows {
    fn optimize(&self, plan: Arc<dyn ExecutionPlan>, _: &ConfigOptions) -> Result<Arc<dyn ExecutionPlan>> {
        let replaced = plan.transform_up(|node| {
            let Some(window) = node.downcast_ref::<WindowAggExec>() else { return Ok(Transformed::no(node)) };
            Ok(Transformed::yes(Arc::new(StreamedWindowExec {
                input: Arc::clone(window.input()),
                windows: window.window_expr().to_vec(),
                keys: window.partition_by_sort_keys()?,
                properties: Arc::clone(window.properties()),
                metrics: ExecutionPlanMetricsSet::new(),
            }) as _))
        })?;
        Ok(replaced.data)
    }

    fn name(&self) -> &'static str {
        "stream_windows"
    }

    fn schema_check(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
struct StreamedWindowExec {
    input: Arc<dyn ExecutionPlan>,
    windows: Vec<Arc<dyn WindowExpr>>,
    keys: Vec<PhysicalSortExpr>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

impl DisplayAs for StreamedWindowExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.windows.iter().map(|window| window.name()).collect();
        write!(f, "StreamedWindowExec: {}", names.join(", "))
    }
}

impl ExecutionPlan for StreamedWindowExec {
    fn name(&self) -> &'static str {
        "StreamedWindowExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.input]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, mut children: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(Arc::new(StreamedWindowExec { input: children.swap_remove(0), ..Self::clone(&self) }))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let state = Streaming {
            memory: MemoryConsumer::new("one partition of a window").register(context.memory_pool()),
            input: Some(self.input.execute(partition, context)?),
            input_schema: self.input.schema(),
            open: Vec::new(),
            baseline: BaselineMetrics::new(&self.metrics, partition),
            plan: self.clone(),
        };
        let next = |mut state: Streaming| async move { Ok(state.next().await?.map(|batch| (batch, state))) };
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), stream::try_unfold(state, next))))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }
}

struct Streaming {
    plan: StreamedWindowExec,
    input: Option<SendableRecordBatchStream>,
    input_schema: SchemaRef,
    /// Rows whose last partition may go on in the next batch.
    open: Vec<RecordBatch>,
    memory: MemoryReservation,
    baseline: BaselineMetrics,
}

impl Streaming {
    async fn next(&mut self) -> Result<Option<RecordBatch>> {
        while let Some(input) = &mut self.input {
            let Some(batch) = input.try_next().await? else {
                self.input = None;
                break;
            };
            let cut = self.partitions(&batch)?.last().map_or(0, |last| last.start);
            if cut > 0 {
                self.open.push(batch.slice(0, cut));
                let done = self.finish()?;
                return self.hold(batch.slice(cut, batch.num_rows() - cut)).map(|()| Some(done));
            }
            self.hold(batch)?;
        }
        if self.open.is_empty() { Ok(None) } else { self.finish().map(Some) }
    }

    fn hold(&mut self, batch: RecordBatch) -> Result<()> {
        let sizes = batch.columns().iter().map(|column| column.to_data().get_slice_memory_size());
        // The rows are copied once more as they are joined.
        self.memory.try_grow(2 * sizes.sum::<Result<usize, _>>()?)?;
        self.open.extend((batch.num_rows() > 0).then_some(batch));
        Ok(())
    }

    fn partitions(&self, batch: &RecordBatch) -> Result<Vec<std::ops::Range<usize>>> {
        let keys = self.plan.keys.iter().map(|key| key.evaluate_to_sort_column(batch));
        evaluate_partition_ranges(batch.num_rows(), &keys.collect::<Result<Vec<_>>>()?)
    }

    fn finish(&mut self) -> Result<RecordBatch> {
        let _timer = self.baseline.elapsed_compute().timer();
        let rows = concat_batches(&self.input_schema, &std::mem::take(&mut self.open))?;
        let partitions: Vec<RecordBatch> =
            self.partitions(&rows)?.into_iter().map(|range| rows.slice(range.start, range.len())).collect();
        let mut columns = rows.columns().to_vec();
        for window in &self.plan.windows {
            let parts = partitions.iter().map(|part| window.evaluate(part)).collect::<Result<Vec<ArrayRef>>>()?;
            columns.push(concat(&parts.iter().map(AsRef::as_ref).collect::<Vec<&dyn Array>>())?);
        }
        self.memory.free();
        self.baseline.record_output(rows.num_rows());
        Ok(RecordBatch::try_new(self.plan.schema(), columns)?)
    }
}
