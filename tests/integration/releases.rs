//! What earlier releases stored still opens. `tests/fixtures` has lakes that they wrote.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::process::Stdio;
use std::time::Instant;

use datafusion::arrow::json::ArrayWriter;
use datafusion::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, Value};

use crate::secrets::is_black;
use crate::support::{Sandbox, assert_same_tables, copy_folder, repo};
use crate::traces::logged_crash;

/// Each fixture, where it goes, and the user's table in it that has the name of a built-in one.
const FIXTURES: [(&str, &str, &str); 3] =
    [("lake-v1", "lake", "methods"), ("pictures-and-calls-v1", "", "logs"), ("every-table-v1", "", "app_builds")];
const PASSWORD: &str = "Opal-Harbour-77";

fn manifest(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read("lake/_lake/manifest.json")).unwrap()
}

/// The rows of each table, read from its files without Tracelode.
fn stored_rows(sandbox: &Sandbox) -> BTreeMap<String, Vec<Map<String, Value>>> {
    let rows = |(table, entry): (&String, &Value)| {
        let mut json = ArrayWriter::new(Vec::new());
        for file in entry["files"].as_array().unwrap() {
            let file = File::open(sandbox.path("lake").join(table).join(file["name"].as_str().unwrap())).unwrap();
            let batches = ParquetRecordBatchReaderBuilder::try_new(file).unwrap().build().unwrap();
            batches.for_each(|batch| json.write(&batch.unwrap()).unwrap());
        }
        json.finish().unwrap();
        (table.clone(), serde_json::from_slice(&json.into_inner()).unwrap())
    };
    manifest(sandbox)["tables"].as_object().unwrap().iter().map(rows).collect()
}

#[test]
fn every_fixture_opens_with_each_value_of_each_row() {
    assert_eq!(fs::read_dir(repo("tests/fixtures")).unwrap().count(), FIXTURES.len());
    for (name, place, own) in FIXTURES {
        let sandbox = Sandbox::with_fixture(name, place);
        let old = stored_rows(&sandbox);
        assert!(sandbox.ok(&["lake", "verify"]).err.contains(&format!("Your table {own} is now user_{own}")));
        let new = stored_rows(&sandbox);
        for (table, rows) in &old {
            let migrated = &new[&if table == own { format!("user_{own}") } else { table.clone() }];
            assert_eq!(rows.len(), migrated.len(), "{name}: {table}");
            // A run's key gains its build.
            let is_kept = |(old, new): (&Map<String, Value>, &Map<String, Value>)| {
                old.iter().all(|(column, value)| {
                    new[column] == *value || (table.as_str(), column.as_str()) == ("run_digests", "source")
                })
            };
            assert!(rows.iter().zip(migrated).all(is_kept), "{name}: {table}");
        }
        for command in
            [&["report"][..], &["analyze"], &["report", "--format", "sarif"], &["lake", "compact"], &["lake", "verify"]]
        {
            assert!(!sandbox.ok(command).err.contains("Migrated"));
        }
        assert_eq!(sandbox.value(&format!("SELECT count(*) FROM user_{own}")), old[own].len().to_string());
    }
}

#[test]
fn one_fixture_has_rows_in_every_recorded_table() {
    let info = Sandbox::with_fixture("every-table-v1", "").ok(&["lake", "info"]).out;
    let is_of_version_1 = |line: &&str| line.ends_with("recorded") && !line.starts_with("requests ");
    let recorded: Vec<&str> = info.lines().filter(is_of_version_1).collect();
    assert!(recorded.len() >= 29 && recorded.iter().all(|line| line.split_whitespace().nth(1) != Some("0")), "{info}");
}

#[test]
fn a_migrated_lake_knows_its_runs_again_and_takes_the_kinds_of_input_that_a_users_table_kept_out() {
    let sandbox = Sandbox::with_fixture("pictures-and-calls-v1", "");
    assert!(sandbox.ok(&["ingest", "run"]).out.contains("1 already in the lake"));
    assert_eq!(sandbox.value("SELECT count(DISTINCT phash) FROM images"), "3");
    sandbox.write("crash.log", logged_crash("01-05 09:00:02.000", 7, "a.b", "save"));
    sandbox.ok(&["ingest", "crash.log"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM crashes"), "1");
    sandbox.write("own.toml", "[stages]\nlogs = 'SELECT kind FROM steps'");
    sandbox.fails(&["run", "own.toml"], 3, "no pipeline may replace it");
}

#[test]
fn an_old_baseline_still_accepts_its_findings_and_keeps_its_reasons() {
    let sandbox = Sandbox::with_fixture("every-table-v1", "");
    assert!(
        sandbox.ok(&["analyze", "--baseline", "baseline.txt"]).err.contains("Baseline: 0 new, 3 accepted, 0 gone.")
    );
    let report = sandbox.ok(&["report", "--format", "junit", "--out", "-", "--write-baseline", "baseline.txt"]).out;
    assert!(report.contains("Reproduced 2 of 2 times") && report.contains("Minimized to 4 steps"), "{report}");
    let (baseline, id) = (
        sandbox.read("baseline.txt"),
        sandbox.value("SELECT finding_id FROM findings WHERE app = 'com.example.notes'"),
    );
    assert!(
        baseline.contains("tracelode baseline 2\n")
            && baseline.contains("# Logins are short by design.\nbank | unknown | short-")
    );
    assert!(
        baseline.contains(&format!("# Fixed in the next release.\ncom.example.notes | anomaly | {id} |")),
        "{baseline}"
    );
}

#[test]
fn an_old_lakes_password_reaches_no_report_and_can_be_forgotten() {
    let sandbox = Sandbox::with_fixture("every-table-v1", "");
    let analyzed = sandbox.ok(&["analyze", "--out", "out"]);
    assert!(analyzed.err.contains("lake forget --passwords") && !analyzed.out.contains(PASSWORD));
    assert!(!sandbox.read("out/index.html").contains(PASSWORD));
    assert!(sandbox.places_with(PASSWORD, &[]).contains(&"steps".to_owned()));
    assert_eq!(is_black(&sandbox, (20, 5)), [false]);

    sandbox.ok(&["lake", "forget", "--passwords"]);
    sandbox.ok(&["lake", "verify"]);
    assert_eq!(sandbox.places_with(PASSWORD, &["login.jsonl"]), [""; 0]);
    assert_eq!([is_black(&sandbox, (20, 5)), is_black(&sandbox, (20, 30))], [[true], [false]]);
    let again = sandbox.ok(&["analyze", "login.jsonl"]);
    assert!(again.err.contains("1 already in the lake") && !again.err.contains("--passwords"), "{}", again.err);
}

#[test]
fn a_migration_that_is_killed_leaves_the_old_lake_or_the_new() {
    let sandbox = Sandbox::with_fixture("every-table-v1", "");
    let (old, started) = (stored_rows(&sandbox), Instant::now());
    sandbox.ok(&["lake", "info"]);
    let (duration, new) = (started.elapsed(), sandbox.tables(&[]));
    let (mut rng, mut left_old) = (ChaCha8Rng::seed_from_u64(0), 0);
    for nth in 0..40 {
        fs::remove_dir_all(sandbox.path("lake")).unwrap();
        copy_folder(&repo("tests/fixtures/every-table-v1/lake"), &sandbox.path("lake"));
        let mut child = sandbox.command(&["lake", "info"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // The first is killed at once, so that some kill hits it on any machine.
        std::thread::sleep(duration.mul_f64(f64::from(rng.next_u32()) / f64::from(u32::MAX) * f64::from(nth.min(1))));
        child.kill().and_then(|()| child.wait()).unwrap();
        if manifest(&sandbox)["format_version"] == 1 {
            assert!(stored_rows(&sandbox) == old);
            left_old += 1;
        }
        sandbox.ok(&["lake", "verify"]);
        assert_same_tables(&sandbox.tables(&[]), &new);
    }
    assert_ne!(left_old, 0);
}
