//! The query engine: a DataFusion session over the lake, with the algorithms as table functions, and pipelines.
//!
//! ```no_run
//! # async fn example() -> tracelode::Result<()> {
//! use tracelode::engine::{Pipeline, session};
//!
//! let lake = tracelode::lake::Lake::open("lake")?;
//! Pipeline::load("anomalies")?.run(&lake, &()).await?;
//! let findings = session(&lake.snapshot()?)?.sql("SELECT summary FROM findings").await?;
//! findings.show().await?;
//! # Ok(())
//! # }
//! ```

mod algorithms;
pub(crate) mod cluster;
mod depth;
mod effort;
mod fingerprint;
mod functions;
mod joins;
mod memory;
mod opener;
mod operator;
mod pipeline;
mod query;
pub(crate) mod sql;
pub(crate) mod statements;
mod table;
mod thread_scan;
mod windows;

use std::sync::Arc;

use datafusion::execution::SessionStateBuilder;
use datafusion::prelude::{SessionConfig, SessionContext};
use tracelode_lake::Snapshot;

use self::cluster::Cluster;
use self::effort::Effort;
pub use self::memory::limit_memory;
use self::operator::Planner;
pub use self::operator::{Operator, Rows, add_operator};
pub use self::pipeline::{Pipeline, StageOutcome, StagePlan};
pub(crate) use self::pipeline::{forget_analyses, read_properties, read_sources_and_sinks};
pub(crate) use self::query::{execute, fetch, fetch_by, fetch_texts, stream};
use self::table::LakeTable;
use crate::Result;

/// Adds the algorithms and the SQL functions to a session of your own. It sets the session's query planner.
pub fn with_operators(session: SessionContext) -> Result<SessionContext> {
    let state = SessionStateBuilder::new_from_existing(session.state()).with_query_planner(Arc::new(Planner)).build();
    let session = SessionContext::new_with_state(state);
    session.register_relation_planner(Arc::new(Planner))?;
    functions::Function::all().for_each(|function| session.register_udf(function.udf()));
    for shortcut in sql::SHORTCUTS {
        session.register_udtf(shortcut.name, Arc::new(shortcut));
    }
    Ok(session)
}

/// Registers every table of `lake` in a session, in place of any table of the same name.
pub fn register_tables(session: &SessionContext, lake: &crate::lake::Snapshot) -> Result<()> {
    register(session, &lake.0, &[], |table| table)
}

/// The same for a user's queries. With views they filter, join and group up to a third faster.
pub(crate) fn register_tables_with_views(session: &SessionContext, lake: &Snapshot) -> Result<()> {
    register(session, lake, &[], LakeTable::with_views)
}

/// Each of the `stand_ins` is a name in queries, and the table of the lake that it stands for.
fn register(
    session: &SessionContext,
    lake: &Snapshot,
    stand_ins: &[(&str, &str)],
    adapt: fn(LakeTable) -> LakeTable,
) -> Result<()> {
    for (name, stored) in lake.manifest.table_names().map(|name| (name, name)).chain(stand_ins.iter().copied()) {
        let table = LakeTable::new(&lake.folder, &lake.manifest, stored, lake.read_lock.clone())?;
        session.deregister_table(name)?;
        session.register_table(name, Arc::new(adapt(table)))?;
    }
    Ok(())
}

/// A session with the operators and the tables of `lake`. It uses as many partitions as rayon has threads.
pub fn session(lake: &crate::lake::Snapshot) -> Result<SessionContext> {
    session_over(&lake.0, &[])
}

/// The same, where some tables stand in for others.
pub(crate) fn session_over(lake: &Snapshot, stand_ins: &[(&str, &str)]) -> Result<SessionContext> {
    let session = empty_session(None)?;
    register(&session, lake, stand_ins, |table| table).map(|()| session)
}

/// The same for our own queries, which see the screens that the model was mined from.
pub(crate) fn report_session(lake: &Snapshot) -> Result<SessionContext> {
    session_over(lake, &lake.manifest.stand_ins())
}

pub(crate) fn empty_session(cluster: Option<&Cluster>) -> Result<SessionContext> {
    session_with(rayon::current_num_threads(), cluster)
}

fn session_with(partitions: usize, cluster: Option<&Cluster>) -> Result<SessionContext> {
    let mut config = SessionConfig::new().with_target_partitions(partitions).with_information_schema(true);
    // Pipelines use no views, which keep whole pages alive through sorts and spills.
    // Upstream: https://github.com/apache/datafusion/issues/19414
    config.options_mut().sql_parser.map_string_types_to_utf8view = false;
    config.options_mut().execution.parquet.schema_force_view_types = false;
    // Each sort sets this aside, and a plan can have dozens.
    config.options_mut().execution.sort_spill_reservation_bytes = 1 << 20;
    let config = cluster.into_iter().fold(config, |config, cluster| cluster.configure(config));
    let state = SessionStateBuilder::new().with_config(config).with_default_features().build();
    with_operators(SessionContext::new_with_state(Effort::Quick.applied_to(state)?))
}

/// A text as it stands in a query.
pub(crate) fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
