//! Refuses the windows that would arrive at an executor with another meaning.

use std::sync::Arc;

use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{Result, plan_err};
use datafusion::physical_plan::windows::{BoundedWindowAggExec, WindowAggExec};
use datafusion::physical_plan::{ExecutionPlan, WindowExpr};

/// What DataFusion's encoding of a plan would leave out of this window. It has no accessors for these, so they are read
/// from the debug text, and a test of each notices if that changes.
/// Upstream, for logical plans: <https://github.com/apache/datafusion/issues/17417>
fn lost_part(window: &dyn WindowExpr) -> Option<&'static str> {
    let text = format!("{window:?}");
    let is_aggregate = !text.contains("WindowUDFExpr");
    let counts_rows = ["lead(", "lag(", "nth_value("].iter().any(|name| window.name().starts_with(name));
    if is_aggregate {
        text.contains("filter: Some(").then_some("FILTER")
    } else if text.contains("ignore_nulls: true") {
        Some("IGNORE NULLS")
    } else {
        (counts_rows && text.contains("is_reversed: true"))
            .then_some("the reverse of an order that the query also uses")
    }
}

pub(super) fn check(plan: &Arc<dyn ExecutionPlan>) -> Result<()> {
    let check_node = |node: &Arc<dyn ExecutionPlan>| {
        let bounded = node.downcast_ref::<BoundedWindowAggExec>().map(BoundedWindowAggExec::window_expr);
        let windows = bounded.or_else(|| node.downcast_ref::<WindowAggExec>().map(WindowAggExec::window_expr));
        match windows.unwrap_or_default().iter().find_map(|window| lost_part(window.as_ref())) {
            Some(part) => plan_err!("a cluster cannot run a window with {part}; rewrite it, or leave out --cluster"),
            None => Ok(TreeNodeRecursion::Continue),
        }
    };
    plan.apply(check_node).map(drop)
}
