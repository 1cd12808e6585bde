//! The lake's promises: versions, checks, and readers and writers side by side.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::notes;
use crate::support::{APP, Sandbox, files};

fn ingested() -> Sandbox {
    let sandbox = Sandbox::new();
    notes::record(&sandbox.path("runs"), APP, 1, 20, 0);
    sandbox.ok(&["ingest", "runs"]);
    sandbox
}

fn only_file(sandbox: &Sandbox, table: &str) -> std::path::PathBuf {
    let folder = sandbox.path("lake").join(table);
    let names: Vec<_> = files(&folder).into_keys().collect();
    assert_eq!(names.len(), 1);
    folder.join(&names[0])
}

#[test]
fn a_newer_format_is_refused_by_name_and_left_alone() {
    let sandbox = ingested();
    sandbox.write("lake/_lake/manifest.json", r#"{"format_version": 7, "written_by": "tracelode 9.0.0", "tables": 1}"#);
    let before = files(&sandbox.path("lake"));
    for command in [&["lake", "info"][..], &["ingest", "runs"], &["sql", "SELECT 1"]] {
        sandbox.fails(command, 3, "format version 7, written by tracelode 9.0.0");
    }
    assert!(files(&sandbox.path("lake")) == before);
}

#[test]
fn a_lost_or_tampered_manifest_costs_no_data() {
    let sandbox = ingested();
    let manifest = fs::read_to_string(sandbox.path("lake/_lake/manifest.json")).unwrap();
    sandbox.write("lake/_lake/manifest.json", manifest.replace("\"steps\"", "\"../steps\""));
    sandbox.fails(&["ingest", "runs"], 3, "manifest is damaged");
    fs::remove_file(sandbox.path("lake/_lake/manifest.json")).unwrap();
    sandbox.fails(&["ingest", "runs"], 3, "manifest is missing");
    sandbox.write("lake/_lake/manifest.json", manifest);
    sandbox.ok(&["lake", "verify"]);
    sandbox.fails(&["sql", "SELECT 1", "--lake", "runs"], 3, "there is no lake here");
}

#[test]
fn verify_names_changed_missing_and_foreign_files() {
    let sandbox = ingested();
    let steps = only_file(&sandbox, "steps");
    let mut bytes = fs::read(&steps).unwrap();
    bytes[40] ^= 1;
    fs::write(&steps, bytes).unwrap();
    fs::remove_file(only_file(&sandbox, "runs")).unwrap();
    sandbox.write("lake/widgets/mine.parquet", "x");
    for message in ["3 problems", "its content has changed", "runs/commit-", "mine.parquet: is not part of the lake"] {
        sandbox.fails(&["lake", "verify"], 3, message);
    }
    sandbox.fails(&["sql", "SELECT * FROM runs"], 3, "runs/commit-");
}

#[test]
fn verify_checks_tables_against_each_other() {
    // Its manifest has no checksum that would give the edit away.
    let sandbox = Sandbox::with_fixture("lake-v1", "lake");
    let path = sandbox.path("lake/_lake/manifest.json");
    let mut manifest: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    manifest["tables"]["runs"]["files"] = serde_json::json!([]);
    manifest["tables"]["widgets"]["files"] = serde_json::json!([]);
    fs::write(path, manifest.to_string()).unwrap();
    sandbox.fails(&["lake", "verify"], 3, "steps: 125 rows have a run_id that is not in runs");
    sandbox.fails(&["lake", "verify"], 3, "state another number of widgets");
}

#[test]
fn info_tells_current_tables_from_stale_ones() {
    let sandbox = ingested();
    let status = |table: &str| {
        let info = sandbox.ok(&["lake", "info"]).out;
        info.lines()
            .find(|line| line.starts_with(&format!("{table} ")))
            .unwrap()
            .rsplit("  ")
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!([status("steps"), status("states")], ["recorded", "not computed"]);
    sandbox.ok(&["run", "model"]);
    assert_eq!(status("states"), "up to date");
    notes::record(&sandbox.path("runs"), APP, 1, 30, 0);
    sandbox.ok(&["ingest", "runs"]);
    assert_eq!(status("states"), "stale");
    assert!(sandbox.ok(&["sql", "SELECT count(*) FROM states"]).err.contains("states was computed from older data"));
}

#[test]
fn a_second_writer_waits_while_readers_go_on() {
    let sandbox = ingested();
    let lock = fs::File::open(sandbox.path("lake/_lake/write.lock")).unwrap();
    lock.lock().unwrap();
    notes::record(&sandbox.path("runs"), APP, 2, 20, 0);
    let mut writer = sandbox.command(&["ingest", "runs"]).stderr(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut messages = BufReader::new(writer.stderr.take().unwrap()).lines();
    assert!(messages.next().unwrap().unwrap().starts_with("waiting for another process"));
    assert_eq!(sandbox.value("SELECT count(*) FROM runs"), "1");
    lock.unlock().unwrap();
    assert!(writer.wait().unwrap().success());
    assert_eq!(sandbox.value("SELECT count(*) FROM runs"), "2");
}

#[test]
fn a_commit_whose_files_were_not_moved_yet_is_finished_by_the_next_reader() {
    let sandbox = ingested();
    let steps = only_file(&sandbox, "steps");
    fs::rename(&steps, sandbox.path("lake/_lake/spare").join(steps.file_name().unwrap())).unwrap();
    sandbox.write("lake/steps/commit-000000-0000.parquet", "replaced by that commit");
    assert_eq!(sandbox.value("SELECT count(*) FROM steps"), "20");
    assert_eq!(only_file(&sandbox, "steps"), steps);
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_lake() {
    let sandbox = ingested();
    let before = files(&sandbox.path("lake"));
    notes::record(&sandbox.path("runs"), APP, 3, 100, 0);
    for command in [["ingest", "runs"], ["run", "model"]] {
        let ran = crate::support::Ran::from(sandbox.with_little_room(&command).output().unwrap());
        assert!(ran.code == 3 && ran.err.contains("File too large"), "{}", ran.err);
        assert!(files(&sandbox.path("lake")) == before);
    }
}
