//! From `FROM algorithm((SELECT ...), option => 1)` to the physical operator.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::catalog::Session;
use datafusion::common::tree_node::TreeNode;
use datafusion::common::{DFSchema, DFSchemaRef, plan_datafusion_err, plan_err};
use datafusion::error::Result;
use datafusion::execution::context::QueryPlanner;
use datafusion::logical_expr::physical_planning_context::PhysicalPlanningContext;
use datafusion::logical_expr::planner::{PlannedRelation, RelationPlanner, RelationPlannerContext, RelationPlanning};
use datafusion::logical_expr::{
    Expr, Extension, LogicalPlan, LogicalPlanBuilder, UserDefinedLogicalNode, UserDefinedLogicalNodeCore, cast, ident,
};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_planner::{DefaultPhysicalPlanner, ExtensionPlanner, PhysicalPlanner};
use datafusion::sql::sqlparser::ast::{self, FunctionArg, FunctionArgExpr, TableFactor};
use tracelode_lake::ColumnType;

use super::exec::GroupwiseExec;
use super::{Algorithm, Call, Input};
use crate::engine::table::by_thread;

/// The logical operator.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Groupwise {
    call: Call,
    inputs: Vec<LogicalPlan>,
    schema: DFSchemaRef,
}

impl PartialOrd for Groupwise {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (&self.call, &self.inputs).partial_cmp(&(&other.call, &other.inputs))
    }
}

impl UserDefinedLogicalNodeCore for Groupwise {
    fn name(&self) -> &'static str {
        "Groupwise"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        self.inputs.iter().collect()
    }

    fn schema(&self) -> &DFSchemaRef {
        &self.schema
    }

    fn expressions(&self) -> Vec<Expr> {
        Vec::new()
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Groupwise: {}", self.call)
    }

    fn with_exprs_and_inputs(&self, _: Vec<Expr>, inputs: Vec<LogicalPlan>) -> Result<Self> {
        Ok(Groupwise { call: self.call.clone(), inputs, schema: Arc::clone(&self.schema) })
    }

    /// Every input column is needed. Saying so lets the optimiser go on to prune the scans below.
    fn necessary_children_exprs(&self, _: &[usize]) -> Option<Vec<Vec<usize>>> {
        Some(self.inputs.iter().map(|input| (0..input.schema().fields().len()).collect()).collect())
    }
}

/// Plans calls of the algorithms, in SQL and then physically.
#[derive(Debug)]
pub(crate) struct Planner;

impl RelationPlanner for Planner {
    fn plan_relation(
        &self,
        relation: TableFactor,
        context: &mut dyn RelationPlannerContext,
    ) -> Result<RelationPlanning> {
        let call = match &relation {
            TableFactor::Table { name, alias, args: Some(args), .. } => {
                Algorithm::find(&name.to_string().to_lowercase())
                    .map(|algorithm| (algorithm, alias.clone(), args.args.clone()))
            }
            _ => None,
        };
        let Some((algorithm, alias, args)) = call else {
            return Ok(RelationPlanning::Original(Box::new(relation)));
        };
        let misuse =
            || plan_datafusion_err!("expected {}, where each input is a query in parentheses", algorithm.usage());
        let (mut inputs, mut options) = (Vec::new(), Vec::new());
        for arg in args {
            match arg {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(ast::Expr::Subquery(subquery))) => {
                    let (input, keys) = algorithm.all_inputs().nth(inputs.len()).ok_or_else(misuse)?;
                    let query =
                        context.plan(TableFactor::Derived { lateral: false, subquery, alias: None, sample: None })?;
                    let query = if keys == ["thread_id"] { by_thread(query)? } else { query };
                    inputs.push(conform(query, algorithm.name, input, keys)?);
                }
                FunctionArg::Named { name, arg, .. } => options.push((context.normalize_ident(name), written(&arg))),
                _ => return Err(misuse()),
            }
        }
        if inputs.len() < algorithm.all_inputs().count() {
            return Err(misuse());
        }
        // Without a qualifier, a column would be ambiguous beside one of the same name in a subquery.
        let schema = Arc::new(DFSchema::try_from_qualified_schema(algorithm.name, &(algorithm.output)())?);
        let node = Arc::new(Groupwise { call: Call::new(algorithm, options)?, inputs, schema });
        let plan = LogicalPlan::Extension(Extension { node });
        Ok(RelationPlanning::Planned(Box::new(PlannedRelation::new(plan, alias))))
    }
}

/// An option's value. A text is put in quotes as it is, since the parser's own way to escape it does not read back.
fn written(arg: &FunctionArgExpr) -> String {
    match arg {
        FunctionArgExpr::Expr(ast::Expr::Value(ast::ValueWithSpan {
            value: ast::Value::SingleQuotedString(text),
            ..
        })) => {
            format!("'{text}'")
        }
        other => other.to_string(),
    }
}

/// Picks the keys and the input's columns from `query`, in the types that the algorithm reads.
fn conform(query: LogicalPlan, algorithm: &str, input: &Input, keys: &[&'static str]) -> Result<LogicalPlan> {
    let wanted = keys.iter().map(|&key| (key, ColumnType::Text)).chain(input.columns());
    // Until types are coerced, a union claims those of its first side: https://github.com/apache/datafusion/issues/14380
    let has_final_types = !query.exists(|plan| Ok(matches!(plan, LogicalPlan::Union(_))))?;
    let mut columns = Vec::new();
    for (name, kind) in wanted.clone() {
        let Ok(field) = query.schema().field_with_unqualified_name(name) else {
            let all: Vec<&str> = wanted.map(|(name, _)| name).collect();
            return plan_err!(
                "input `{}` of {} needs one column `{name}`; it reads {}",
                input.name,
                algorithm,
                all.join(", ")
            );
        };
        columns.push(if has_final_types && *field.data_type() == kind.arrow() {
            ident(name)
        } else {
            cast(ident(name), kind.arrow()).alias(name)
        });
    }
    LogicalPlanBuilder::from(query).project(columns)?.build()
}

#[async_trait]
impl ExtensionPlanner for Planner {
    async fn plan_extension(
        &self,
        _: &dyn PhysicalPlanner,
        node: &dyn UserDefinedLogicalNode,
        _: &[&LogicalPlan],
        inputs: &[Arc<dyn ExecutionPlan>],
        _: &dyn Session,
        _: &PhysicalPlanningContext,
    ) -> Result<Option<Arc<dyn ExecutionPlan>>> {
        let Some(node) = node.as_any().downcast_ref::<Groupwise>() else { return Ok(None) };
        Ok(Some(Arc::new(GroupwiseExec::try_new(node.call.clone(), inputs.to_vec())?)))
    }
}

#[async_trait]
impl QueryPlanner for Planner {
    async fn create_physical_plan(&self, plan: &LogicalPlan, session: &dyn Session) -> Result<Arc<dyn ExecutionPlan>> {
        DefaultPhysicalPlanner::with_extension_planners(vec![Arc::new(Planner)])
            .create_physical_plan(plan, session)
            .await
    }
}
