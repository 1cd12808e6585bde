//! Sends a query's plan to the scheduler, and fetches its rows from the executors.

use std::sync::Arc;
use std::time::Duration;

use ballista_core::execution_plans::execute_physical_plan;
use ballista_core::extension::SessionConfigExt;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::datasource::source_as_provider;
use datafusion::execution::{SendableRecordBatchStream, SessionStateBuilder};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_plan::ExecutionPlanProperties;
use datafusion::physical_plan::coalesce_partitions::CoalescePartitionsExec;
use datafusion::prelude::{DataFrame, SessionConfig};
use datafusion_proto::protobuf::PhysicalPlanNode;
use tracelode_core::words::Words;
use url::Url;

use super::codec::Codec;
use super::tasks::REPEATED_STAGE;
use super::{files, windows};
use crate::engine::joins::MergeJoins;
use crate::engine::opener::Shipped;
use crate::engine::table::LakeTable;
use crate::{Error, Result};

const ANSWER_TIME: Duration = Duration::from_secs(10);
/// Of a job that loses an executor each time.
const MAX_TRIES: u32 = 4;

/// A scheduler that has answered.
#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    url: String,
}

/// The host and the port in `http://HOST:PORT` or `HOST:PORT`.
pub(super) fn host_and_port(url: &str) -> Result<(String, u16)> {
    let parsed = Url::parse(&format!("http://{}", url.trim_start_matches("http://"))).ok();
    let parts = parsed.filter(|it| it.path() == "/").and_then(|it| Some((it.host_str()?.to_owned(), it.port()?)));
    parts
        .ok_or_else(|| Error::Usage(format!("{url}: expected the scheduler's address, such as http://127.0.0.1:50050")))
}

/// Whether the scheduler has an executor.
pub(super) fn is_ready(host: &str, port: u16) -> Result<bool> {
    let config = ureq::Agent::config_builder().proxy(None).timeout_global(Some(ANSWER_TIME));
    match ureq::Agent::from(config.build()).get(format!("http://{host}:{port}/readyz")).call() {
        Ok(_) => Ok(true),
        Err(ureq::Error::StatusCode(503)) => Ok(false),
        Err(error) => Err(Error::Failed(format!(
            "{host}:{port}: no scheduler answers ({error}); start one with `tracelode cluster scheduler`"
        ))),
    }
}

/// Whether the plan is a query that reads the lake. Anything else is done where it was typed.
fn is_for_cluster(plan: &LogicalPlan) -> Result<bool> {
    use LogicalPlan::{Analyze, Copy, Dml, Explain, TableScan};
    let mut reads_lake = false;
    plan.apply_with_subqueries(|node| {
        if let TableScan(scan) = node {
            reads_lake |= source_as_provider(&scan.source).is_ok_and(|table| table.is::<LakeTable>());
        }
        Ok(if matches!(node, Analyze(_) | Copy(_) | Dml(_) | Explain(_)) {
            TreeNodeRecursion::Stop
        } else {
            TreeNodeRecursion::Continue
        })
    })?;
    Ok(reads_lake)
}

impl Cluster {
    /// A job would wait for ever on a scheduler without executors, so that is refused here.
    /// Upstream, a related fault: <https://github.com/apache/datafusion-ballista/issues/2029>
    pub fn connect(url: &str) -> Result<Self> {
        if !Words::in_use().own().is_empty() {
            return Err(Error::Usage("executors know only the built-in words; leave out --cluster or `words`".into()));
        }
        let (host, port) = host_and_port(url)?;
        let url = format!("http://{host}:{port}");
        match is_ready(&host, port)? {
            true => Ok(Cluster { url }),
            false => Err(Error::Failed(format!(
                "{url}: the scheduler has no executor; start one with `tracelode cluster executor --scheduler {url}`"
            ))),
        }
    }

    /// Switches off what cannot cross from one process to another.
    pub(in crate::engine) fn configure(&self, config: SessionConfig) -> SessionConfig {
        let partitions = config.target_partitions();
        config.upgrade_for_ballista().with_target_partitions(partitions)
    }

    pub(in crate::engine) async fn start(&self, frame: DataFrame) -> Result<SendableRecordBatchStream> {
        if !is_for_cluster(frame.logical_plan())? {
            return Ok(frame.execute_stream().await?);
        }
        let (mut state, plan) = frame.into_parts();
        state.config_mut().set_extension(Arc::new(Shipped(files::url_of)));
        // Ballista cuts a hash join into stages after the planner has come to rely on the order of its rows.
        // Upstream, a related fault: https://github.com/apache/datafusion-ballista/issues/2065
        let mut rules = PhysicalOptimizer::new().rules;
        rules.insert(0, Arc::new(MergeJoins));
        let state = SessionStateBuilder::new_from_existing(state).with_physical_optimizer_rules(rules).build();
        let (plan, config) = (state.create_physical_plan(&plan).await?, state.config().clone());
        windows::check(&plan)?;
        // With one last task, the scheduler cannot list rows of a lost executor beside those of its stand-in.
        // No upstream issue is known.
        let plan = match plan.output_partitioning().partition_count() {
            1 => plan,
            _ => Arc::new(CoalescePartitionsExec::new(plan)),
        };
        let (ballista, codec, mut tries) = (config.ballista_config(), Codec::default(), 1);
        loop {
            let (url, plan, id) = (self.url.clone(), Arc::clone(&plan), state.session_id().to_owned());
            match execute_physical_plan::<PhysicalPlanNode>(url, &ballista, plan, &codec, id, config.clone()).await {
                Ok(rows) => return Ok(rows),
                Err(error) if tries < MAX_TRIES && error.to_string().contains(REPEATED_STAGE) => tries += 1,
                Err(error) => {
                    let cause = without_wrappers(Error::from(error).to_string());
                    return Err(Error::Failed(format!("the cluster at {}: {cause}", self.url)));
                }
            }
        }
    }
}

/// The scheduler passes on a task's error in its debug form, where the message is a quoted text inside nested names.
fn without_wrappers(error: String) -> String {
    let wrapped = error.split_once("runtime execution error: DataFusionError(").map(|(_, wrapped)| wrapped);
    let quoted = wrapped.and_then(|wrapped| wrapped.get(wrapped.find('"')?..=wrapped.rfind('"')?));
    quoted.and_then(|quoted| serde_json::from_str(quoted).ok()).unwrap_or(error)
}
