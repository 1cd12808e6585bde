//! `lake compact`.

use std::fs;

use crate::notes;
use crate::support::{APP, Sandbox, assert_same_tables, copy_folder, files, repo};

/// A lake that got each of three runs from an ingest of its own.
fn scattered() -> Sandbox {
    let sandbox = Sandbox::new();
    for runs in 1..=3 {
        notes::record(&sandbox.path("runs"), APP, runs, 20, 0);
        sandbox.ok(&["ingest", "runs"]);
    }
    assert_eq!(files(&sandbox.path("lake/steps")).len(), 3);
    sandbox
}

#[test]
fn the_rows_stay_and_no_stage_runs_again() {
    let sandbox = scattered();
    sandbox.ok(&["analyze"]);
    let (before, plan) = (sandbox.tables(&[]), sandbox.ok(&["run", "default", "--dry-run"]).out);
    assert!(sandbox.ok(&["lake", "compact"]).out.contains("steps: 3 files into 1"));
    assert_eq!(files(&sandbox.path("lake/steps")).len(), 1);
    assert!(files(&sandbox.path("lake/_lake/spare")).is_empty());
    sandbox.ok(&["lake", "verify"]);
    assert_same_tables(&sandbox.tables(&[]), &before);
    assert!(!sandbox.ok(&["lake", "info"]).out.contains("stale"));
    assert_eq!(sandbox.ok(&["run", "default", "--dry-run"]).out, plan);

    let compact = files(&sandbox.path("lake"));
    assert!(sandbox.ok(&["lake", "compact"]).out.contains("already compact"));
    assert!(files(&sandbox.path("lake")) == compact);
}

#[test]
fn each_app_comes_together() {
    let sandbox = Sandbox::new();
    for (nth, app) in ["b", "a", "b"].into_iter().enumerate() {
        notes::record(&sandbox.path("runs"), APP, nth + 1, 2, 0);
        let newest = fs::read_dir(sandbox.path("runs")).unwrap().map(|run| run.unwrap().path()).max().unwrap();
        sandbox.ok(&["ingest", newest.to_str().unwrap(), "--app", app]);
    }
    sandbox.ok(&["lake", "compact"]);
    let stored = sandbox.ok(&["sql", "--threads", "1", "--format", "csv", "SELECT app, seq FROM steps"]).out;
    assert_eq!(stored.lines().skip(1).collect::<Vec<_>>(), ["a,0", "a,1", "b,0", "b,1", "b,0", "b,1"]);
}

#[test]
fn a_stale_table_stays_stale() {
    let sandbox = scattered();
    sandbox.ok(&["run", "model"]);
    notes::record(&sandbox.path("runs"), APP, 4, 20, 0);
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["lake", "compact"]);
    assert!(sandbox.ok(&["sql", "SELECT count(*) FROM states"]).err.contains("computed from older data"));
}

#[test]
fn each_thread_keeps_its_file() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["ingest", repo("data/ledger").to_str().unwrap()]);
    sandbox.write("more.trace", crate::forget::TRACE);
    sandbox.ok(&["ingest", "more.trace"]);
    let events = files(&sandbox.path("lake/exec_events"));
    assert_eq!(events.len(), 2);
    assert!(sandbox.ok(&["lake", "compact"]).out.contains("sites: 2 files into 1"));
    assert!(files(&sandbox.path("lake/exec_events")) == events);
    sandbox.ok(&["lake", "verify"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reader_keeps_the_files_that_it_started_with() {
    let sandbox = scattered();
    let snapshot = tracelode::lake::Lake::open(sandbox.path("lake")).unwrap().snapshot().unwrap();
    let session = tracelode::engine::session(&snapshot).unwrap();
    sandbox.ok(&["lake", "compact"]);
    let steps = session.sql("SELECT kind FROM steps").await.unwrap().collect().await.unwrap();
    assert_eq!(steps.iter().map(|batch| batch.num_rows()).sum::<usize>(), 60);
}

#[test]
fn a_damaged_file_gets_no_new_checksum() {
    let sandbox = scattered();
    let (name, mut bytes) = files(&sandbox.path("lake/steps")).pop_first().unwrap();
    bytes[40] ^= 1;
    fs::write(sandbox.path("lake/steps").join(name), bytes).unwrap();
    let before = files(&sandbox.path("lake"));
    sandbox.fails(&["lake", "compact"], 3, "its content has changed");
    assert!(files(&sandbox.path("lake")) == before);
}

#[test]
fn a_released_lake_can_be_compacted_and_forgotten() {
    let sandbox = Sandbox::new();
    copy_folder(&repo("tests/fixtures/lake-v1"), &sandbox.path("lake"));
    notes::record(&sandbox.path("runs"), APP, 1, 20, 0);
    sandbox.ok(&["ingest", "runs"]);
    assert!(sandbox.ok(&["lake", "compact"]).out.contains("steps: 2 files into 1"));
    sandbox.ok(&["lake", "forget", "--source", "runs"]);
    sandbox.ok(&["lake", "verify"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM steps"), "125");
    assert!(sandbox.ok(&["lake", "info"]).out.contains("format version 2,"));
}
