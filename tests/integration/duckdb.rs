//! Another engine reads the lake with plain globs.

use std::process::Command;

use crate::notes;
use crate::support::{APP, Ran, Sandbox, repo};

/// Asserts that DuckDB reads every cell of every table and counts the rows that Tracelode does.
pub fn assert_same_counts(sandbox: &Sandbox) {
    let names: Vec<String> =
        sandbox.rows("SHOW TABLES").iter().map(|row| row.split('|').next().unwrap().to_owned()).collect();
    let script = "import duckdb, sys\nfor name in sys.argv[1:]: print(name, len(duckdb.sql(f\"FROM 'lake/{name}/**/*.parquet'\").fetchall()), sep='|')";
    let python = std::env::var("PYTHON").unwrap_or("python3".into());
    let ran: Ran =
        Command::new(python).args(["-c", script]).args(&names).current_dir(sandbox.path("")).output().unwrap().into();
    assert_eq!(ran.code, 0, "{}", ran.err);
    let ours: Vec<String> =
        names.iter().map(|name| sandbox.value(&format!("SELECT '{name}', count(*) FROM {name}"))).collect();
    assert_eq!(ran.out.lines().collect::<Vec<_>>(), ours);
}

#[test]
#[ignore = "needs Python with duckdb"]
fn duckdb_counts_the_same_rows_before_and_after_files_are_replaced() {
    let sandbox = Sandbox::new();
    notes::record(&sandbox.path("runs"), APP, 1, 30, 0);
    sandbox.ok(&["ingest", "runs"]);
    assert_same_counts(&sandbox);
    sandbox.ok(&["analyze"]);
    notes::record(&sandbox.path("runs"), APP, 3, 200, 0);
    sandbox.ok(&["analyze", "runs", repo("data/ledger").to_str().unwrap()]);
    assert_same_counts(&sandbox);
}

#[test]
#[ignore = "needs Python with duckdb"]
fn the_python_recipe_reads_the_findings() {
    let sandbox = Sandbox::with_sample();
    let python = std::env::var("PYTHON").unwrap_or("python3".into());
    let recipe = crate::docs::blocks("docs/guides/lake.md", "python").concat();
    let ran: Ran = Command::new(python).args(["-c", &recipe]).current_dir(sandbox.path("")).output().unwrap().into();
    let ours = sandbox.rows("SELECT concat_ws(' ', app, rank, summary) FROM findings ORDER BY app, rank");
    assert!(!ours.is_empty());
    assert_eq!(ran.out.lines().collect::<Vec<_>>(), ours, "{}", ran.err);
}
