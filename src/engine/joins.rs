//! Turns hash joins, which hold one side in memory, into sort-merge joins, which spill.
//!
//! DataFusion's own switch for this does nothing in a plan with one partition.
//! Upstream: <https://github.com/apache/datafusion/issues/24768>

use std::sync::Arc;

use datafusion::arrow::compute::SortOptions;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::config::ConfigOptions;
use datafusion::error::Result;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::joins::{HashJoinExec, SortMergeJoinExec};

/// It must come before the rules that add the sorts.
#[derive(Debug)]
pub(super) struct MergeJoins;

impl PhysicalOptimizerRule for MergeJoins {
    fn optimize(&self, plan: Arc<dyn ExecutionPlan>, _: &ConfigOptions) -> Result<Arc<dyn ExecutionPlan>> {
        let replaced = plan.transform_up(|node| {
            // Only a hash join knows what `NOT IN` makes of nulls: https://github.com/apache/datafusion/issues/25546
            let Some(join) =
                node.downcast_ref::<HashJoinExec>().filter(|it| !it.null_aware && !it.contains_projection())
            else {
                return Ok(Transformed::no(node));
            };
            let merge = SortMergeJoinExec::try_new(
                Arc::clone(join.left()),
                Arc::clone(join.right()),
                join.on().to_vec(),
                join.filter().cloned(),
                *join.join_type(),
                vec![SortOptions::default(); join.on().len()],
                join.null_equality(),
            )?;
            Ok(Transformed::yes(Arc::new(merge) as _))
        })?;
        Ok(replaced.data)
    }

    fn name(&self) -> &'static str {
        "merge_joins"
    }

    fn schema_check(&self) -> bool {
        true
    }
}
