//! The physical operator.

use std::fmt;
use std::sync::Arc;

use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result;
use datafusion::execution::memory_pool::MemoryConsumer;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::expressions::col;
use datafusion::physical_expr::{
    AcrossPartitions, EquivalenceProperties, LexOrdering, OrderingRequirements, PhysicalSortExpr,
};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::metrics::{BaselineMetrics, ExecutionPlanMetricsSet, MetricBuilder, MetricsSet};
use datafusion::physical_plan::stream::RecordBatchReceiverStream;
use datafusion::physical_plan::{
    DisplayAs, DisplayFormatType, Distribution, ExecutionPlan, ExecutionPlanProperties, InputDistributionRequirements,
    Partitioning, PhysicalExpr, PlanProperties,
};
use tokio::runtime::Handle;
use tracelode_lake::BatchBuilder;

use super::Call;
use super::group::Worker;
use super::run::Prepared;

/// Runs an algorithm once for each group of its inputs.
///
/// ```text
///  input 0, by key, sorted     input 1, by key, sorted          output
///    a | 1                       a | x
///    a | 2                       c | y           ──►     run([1, 2], [x])
///    b | 3                                               run([3], [])
///                                                        run([], [y])
/// ```
///
/// It only states what it needs: equal keys of all inputs in one partition, sorted by key and then in
/// the algorithm's order. DataFusion plans the repartitioning and the sorts, which spill. An algorithm
/// with one such input may also have lookups, which every partition shares.
#[derive(Debug)]
pub(in crate::engine) struct GroupwiseExec {
    call: Call,
    inputs: Vec<Arc<dyn ExecutionPlan>>,
    keys: Vec<Vec<Arc<dyn PhysicalExpr>>>,
    orders: Vec<Option<OrderingRequirements>>,
    /// Whether the keys are constant. A shuffle would then leave the other partitions empty, and DataFusion
    /// holds back no input while any partition is: it would buffer and spill all rows.
    /// Upstream: <https://github.com/apache/datafusion/issues/22090>
    has_one_group: bool,
    shared: Arc<Prepared>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

impl GroupwiseExec {
    pub fn try_new(call: Call, inputs: Vec<Arc<dyn ExecutionPlan>>) -> Result<Self> {
        let algorithm = call.algorithm().map_err(crate::Error::from)?;
        let (mut keys, mut orders) = (Vec::new(), Vec::new());
        for (plan, (input, own_keys)) in inputs.iter().zip(algorithm.all_inputs()) {
            let columns =
                |names: &[&str]| names.iter().map(|name| col(name, &plan.schema())).collect::<Result<Vec<_>>>();
            let order = columns(&[own_keys, input.order].concat())?.into_iter().map(PhysicalSortExpr::new_default);
            keys.push(columns(own_keys)?);
            orders.push(LexOrdering::new(order).map(OrderingRequirements::from));
        }
        let has_one_group = inputs.iter().zip(&keys).any(|(plan, keys)| is_constant(plan, keys));
        let partitions = inputs.first().map_or(1, |input| input.output_partitioning().partition_count());
        let properties = PlanProperties::new(
            EquivalenceProperties::new((algorithm.output)()),
            Partitioning::UnknownPartitioning(partitions),
            EmissionType::Incremental,
            Boundedness::Bounded,
        );
        Ok(GroupwiseExec {
            call,
            inputs,
            keys,
            orders,
            has_one_group,
            shared: Arc::default(),
            properties: Arc::new(properties),
            metrics: ExecutionPlanMetricsSet::new(),
        })
    }

    #[cfg(feature = "cluster")]
    pub fn call(&self) -> &Call {
        &self.call
    }

    /// The number of inputs that are not lookups.
    fn grouped(&self) -> usize {
        self.keys.iter().filter(|keys| !keys.is_empty()).count()
    }
}

fn is_constant(plan: &Arc<dyn ExecutionPlan>, keys: &[Arc<dyn PhysicalExpr>]) -> bool {
    let is_uniform =
        |key| matches!(plan.equivalence_properties().is_expr_constant(key), Some(AcrossPartitions::Uniform(_)));
    !keys.is_empty() && keys.iter().all(is_uniform)
}

impl DisplayAs for GroupwiseExec {
    fn fmt_as(&self, format: DisplayFormatType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = self.call.algorithm().map(|algorithm| algorithm.keys.join(", ")).unwrap_or_default();
        match format {
            DisplayFormatType::TreeRender => write!(f, "algorithm={}\ngroups={keys}", self.call),
            _ => write!(f, "GroupwiseExec: {}, groups=[{keys}]", self.call),
        }
    }
}

impl ExecutionPlan for GroupwiseExec {
    fn name(&self) -> &'static str {
        "GroupwiseExec"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        self.inputs.iter().collect()
    }

    fn input_distribution_requirements(&self) -> InputDistributionRequirements {
        // DataFusion partitions all of a node's inputs alike or none, so several inputs with lookups get one partition.
        // No upstream issue is known.
        if self.has_one_group || (2..self.keys.len()).contains(&self.grouped()) {
            return InputDistributionRequirements::new(vec![Distribution::SinglePartition; self.keys.len()]);
        }
        let distribution = |keys: &Vec<_>| match keys.len() {
            0 => Distribution::SinglePartition,
            _ => Distribution::KeyPartitioned(keys.clone()),
        };
        let distributions = self.keys.iter().map(distribution).collect();
        match self.grouped() {
            1 => InputDistributionRequirements::new(distributions),
            _ => InputDistributionRequirements::co_partitioned(distributions),
        }
    }

    fn required_input_ordering(&self) -> Vec<Option<OrderingRequirements>> {
        self.orders.clone()
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, children: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        // What it asks of its inputs must not change while they are optimised.
        Ok(Arc::new(GroupwiseExec {
            has_one_group: self.has_one_group,
            ..GroupwiseExec::try_new(self.call.clone(), children)?
        }))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let (grouped, lookups) = self.inputs.split_at(self.grouped());
        let inputs =
            grouped.iter().map(|input| input.execute(partition, Arc::clone(&context))).collect::<Result<Vec<_>>>()?;
        let mut stream = RecordBatchReceiverStream::builder(self.schema(), 2);
        let metric = || MetricBuilder::new(&self.metrics);
        let worker = Worker {
            runtime: Handle::current(),
            output: stream.tx(),
            rows: BatchBuilder::new(self.schema()),
            memory: MemoryConsumer::new("its GroupwiseExec").register(context.memory_pool()),
            baseline: BaselineMetrics::new(&self.metrics, partition),
            input_rows: metric().counter("input_rows", partition),
            groups: metric().counter("groups", partition),
            peak_memory: metric().gauge("peak_mem_used", partition),
        };
        let (call, lookups, shared) = (self.call.clone(), lookups.to_vec(), Arc::clone(&self.shared));
        let lookups = move || lookups.iter().map(|input| Ok(input.execute(0, Arc::clone(&context))?)).collect();
        stream.spawn_blocking(move || Ok(worker.run(&call, inputs, &shared, lookups).map_err(crate::Error::from)?));
        Ok(stream.build())
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }
}
