//! The crate as a library.

use std::sync::Arc;

use tracelode::datafusion::execution::memory_pool::GreedyMemoryPool;
use tracelode::datafusion::execution::runtime_env::RuntimeEnvBuilder;
use tracelode::datafusion::prelude::{SessionConfig, SessionContext};
use tracelode::engine::{self, Pipeline};
use tracelode::ingest::{self, Options};
use tracelode::lake::Lake;

use crate::notes;
use crate::support::{APP, Sandbox, files, repo};

fn lake(sandbox: &Sandbox, steps: usize) -> Lake {
    notes::record(&sandbox.path("runs"), APP, 1, steps, 0);
    let lake = Lake::open_or_create(sandbox.path("lake")).unwrap();
    assert_eq!(ingest::ingest(&lake, &[sandbox.path("runs")], &Options::default(), &()).unwrap().steps, steps);
    lake
}

async fn count(session: &SessionContext, query: &str) -> Result<usize, String> {
    let batches = session.sql(query).await.unwrap().collect().await.map_err(|error| error.to_string())?;
    Ok(batches.iter().map(|batch| batch.num_rows()).sum())
}

#[tokio::test]
async fn a_snapshot_outlives_the_commit_that_replaces_its_files() {
    let sandbox = Sandbox::new();
    let old = engine::session(&lake(&sandbox, 10).snapshot().unwrap()).unwrap();
    let lake = lake(&sandbox, 25);
    assert_eq!(files(&sandbox.path("lake/steps")).len(), 1);
    assert_eq!(count(&old, "SELECT * FROM steps").await, Ok(10));
    assert_eq!(count(&engine::session(&lake.snapshot().unwrap()).unwrap(), "SELECT * FROM steps").await, Ok(25));
}

#[tokio::test]
async fn the_operators_run_in_a_session_of_ones_own_with_any_batch_size() {
    let sandbox = Sandbox::new();
    let lake = lake(&sandbox, 60);
    Pipeline::load("behaviours").unwrap().run(&lake, &()).await.unwrap();
    let config = SessionConfig::new().with_batch_size(3).with_target_partitions(5);
    let session = engine::with_operators(SessionContext::new_with_config(config)).unwrap();
    engine::register_tables(&session, &lake.snapshot().unwrap()).unwrap();
    let call = "SELECT * FROM diff_behaviours((SELECT * FROM screen_types), (SELECT * FROM masks), (SELECT * FROM widgets), (SELECT * FROM moves))";
    let stored = count(&session, "SELECT * FROM behaviours").await;
    assert!(stored > Ok(50));
    assert_eq!(count(&session, call).await, stored);
    assert_eq!(count(&session, &format!("{call} INTERSECT SELECT * FROM behaviours")).await, stored);
}

#[tokio::test]
async fn an_algorithms_state_counts_against_the_memory_pool() {
    let runtime =
        RuntimeEnvBuilder::new().with_memory_pool(Arc::new(GreedyMemoryPool::new(8 << 20))).build_arc().unwrap();
    let config =
        SessionConfig::new().with_target_partitions(1).with_batch_size(500).with_sort_spill_reservation_bytes(1 << 20);
    let session = engine::with_operators(SessionContext::new_with_config_rt(config, runtime)).unwrap();
    let chain = |steps: usize| {
        format!(
            "SELECT * FROM mine_states((SELECT 'big' AS app, 'r' AS run_id, value AS seq, 'e' AS event, value AS before_layout,
                't' AS before_type, value + 1 AS after_layout, 't' AS after_type FROM range({steps})))"
        )
    };
    assert_eq!(count(&session, &chain(1000)).await, Ok(1001));
    let error = count(&session, &chain(40_000)).await.unwrap_err();
    assert!(error.contains("mine_states on big") && error.contains("GroupwiseExec"), "{error}");
}

#[tokio::test]
async fn analyze_gives_the_findings_of_the_command_and_says_what_was_not_judged() {
    let (sandbox, by_command) = (Sandbox::new(), Sandbox::with_sample());
    let lake = Lake::open_or_create(sandbox.path("lake")).unwrap();
    let mut options = tracelode::analyze::Options::default();
    let outcome = tracelode::analyze(&lake, &[repo("data/notes")], &options, &()).await.unwrap();
    let findings = Vec::from_iter(outcome.findings.iter().map(|it| format!("{}|{}", it.finding_id, it.summary)));
    assert_eq!(findings, by_command.rows("SELECT finding_id, summary FROM findings"));
    assert_eq!((findings.len(), outcome.warnings.len(), outcome.report.is_file()), (1, 0, true));

    sandbox.write("team.toml", "[gate]\nmin_judged = 1000");
    options.config = Some(sandbox.path("team.toml"));
    let again = tracelode::analyze(&lake, &[], &options, &()).await.unwrap();
    assert!(again.stages.iter().all(|stage| stage.reason.is_none()));
    assert!(again.warnings[0].ends_with("the floor is 1,000"), "{:?}", again.warnings);
}

#[test]
fn an_error_keeps_its_cause() {
    let error = Pipeline::load("missing.toml").unwrap_err();
    let cause = std::error::Error::source(&error).and_then(|cause| cause.downcast_ref::<std::io::Error>());
    assert_eq!(cause.map(std::io::Error::kind), Some(std::io::ErrorKind::NotFound));
}
