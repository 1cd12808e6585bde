//! `lake forget`.

use std::fs;

use crate::notes;
use crate::recorder::{back, launch};
use crate::support::{APP, Sandbox, assert_same_tables, files, repo, screen};

pub const TRACE: &str =
    "tracelode-trace 1\nenter demo.Box.id(Ljava/lang/Object;)Ljava/lang/Object; item@2\nreturn item\n";

/// Two runs on 5 and 6 January 2026. Only the second, of build 2.0, has a screen, a picture and an issue of note.
fn two_runs() -> Sandbox {
    let sandbox = Sandbox::new();
    let (home, private) = (screen("Main", &["open"]), screen("Private", &["confidential"]));
    let mut first = sandbox.recorder(0);
    first.step(&home, launch(APP), &home);
    let mut second = sandbox.recorder(1);
    second.step(&home, home.tap("open", 0), &private);
    second.step(&private, private.tap("confidential", 0), &private);
    second.step(&private, back(), &home);
    let state = second.save(&private);
    let picture = state.to_str().unwrap().replace("state_", "screen_").replace(".json", ".png");
    image::RgbImage::new(4, 4).save(picture).unwrap();
    sandbox.write("runs/1/events/event_2026-01-06_100000.json", "{");
    sandbox.write(&format!("runs/1/dumpsys_package_{APP}.txt"), "versionName=2.0\n");
    sandbox.ok(&["analyze", "runs"]);
    sandbox
}

#[test]
fn nothing_of_a_run_stays_and_ingest_brings_it_back() {
    let sandbox = two_runs();
    let own = "[stages]\ntexts = 'SELECT text FROM widgets'\nloud = 'SELECT upper(text) AS text FROM texts'\none = 'SELECT 1 AS n'";
    sandbox.write("own.toml", own);
    sandbox.ok(&["run", "own.toml"]);
    let whole = sandbox.tables(&["arrival"]);
    assert_eq!((whole["images"].len(), whole["ingest_issues"].len()), (1, 1));

    let said = sandbox.ok(&["lake", "forget", "--build", "2.0"]).err;
    for part in ["Forgot 1 run.", "`tracelode analyze` computes", "For loud, texts, run your own", "lake/report"] {
        assert!(said.contains(part), "{said}");
    }
    sandbox.ok(&["lake", "verify"]);
    let left = sandbox.tables(&[]);
    assert!(!format!("{left:?}").to_lowercase().contains("confidential"));
    assert_eq!(left["one"].len(), 1);
    assert!(files(&sandbox.path("lake/_lake/spare")).is_empty());
    assert!(!fs::read_to_string(sandbox.path("lake/_lake/visited.json")).unwrap().contains("runs/1"));

    let other = Sandbox::new();
    other.ok(&["analyze", sandbox.path("runs/0").to_str().unwrap()]);
    other.ok(&["run", sandbox.path("own.toml").to_str().unwrap()]);
    for (paths, expected) in [(&[][..], other.tables(&["arrival"])), (&["runs"], whole)] {
        sandbox.ok(&[&["analyze"], paths].concat());
        sandbox.ok(&["run", "own.toml"]);
        assert_same_tables(&sandbox.tables(&["arrival"]), &expected);
    }
}

#[test]
fn filters_combine_and_a_dry_run_changes_nothing() {
    let sandbox = two_runs();
    let id = sandbox.value("SELECT run_id FROM runs WHERE build = '2.0'");
    fs::remove_dir_all(sandbox.path("runs/1")).unwrap();
    let before = files(&sandbox.path("lake"));
    let listed = |filters: &[&str]| -> String {
        let out = sandbox.ok(&[&["lake", "forget", "--dry-run"], filters].concat()).out;
        out.lines().map(|line| line.chars().last().unwrap()).collect()
    };
    assert_eq!(listed(&["--app", APP]), "01");
    assert_eq!(listed(&["--app", APP, "--build", "1.0"]), "0");
    assert_eq!(listed(&["--run", &id[..6]]), "1");
    assert_eq!(listed(&["--before", "2026-01-06"]), "0");
    assert_eq!(listed(&["--before", "2026-01-06T09:00:03"]), "0");
    assert_eq!(listed(&["--before", "2026-01-06 12:00:00"]), "01");
    assert_eq!(listed(&["--source", "runs/"]), "01");
    assert_eq!(listed(&["--source", "runs/0/../1"]), "1");

    sandbox.fails(&["lake", "forget"], 2, "required");
    sandbox.fails(&["lake", "forget", "--dry-run"], 2, "required");
    sandbox.fails(&["lake", "forget", "--run", ""], 2, "--run");
    sandbox.fails(&["lake", "forget", "--before", "yesterday"], 2, "expected 2026-01-31");
    sandbox.fails(&["lake", "forget", "--run", &id, "--run", "x"], 3, "starts with `x`");
    sandbox.fails(&["lake", "forget", "--run", &id, "--build", "1.0"], 3, "no run or recording matches");
    sandbox.fails(&["lake", "forget", "--source", "run"], 3, "no run or recording matches");
    sandbox.fails(&["lake", "forget", "--app", "com.example.ap"], 3, "did you mean `com.example.app`");
    assert!(files(&sandbox.path("lake")) == before);
}

#[test]
fn a_prefix_of_several_ids_is_refused() {
    let sandbox = Sandbox::new();
    notes::record(&sandbox.path("runs"), APP, 17, 3, 0);
    sandbox.ok(&["ingest", "runs"]);
    let shared = sandbox.value("SELECT left(run_id, 1) FROM runs GROUP BY 1 HAVING count(*) > 1 LIMIT 1");
    sandbox.fails(&["lake", "forget", "--run", &shared], 3, "give more of it");
}

#[test]
fn a_recording_of_instructions_goes_and_the_runs_keep_their_results() {
    let sandbox = two_runs();
    sandbox.ok(&["analyze", repo("data/ledger").to_str().unwrap()]);
    let before = sandbox.tables(&[]);
    // Its last line has no end, which is an issue of the path.
    sandbox.write("cut.trace", format!("{TRACE}ent"));
    sandbox.ok(&["analyze", "cut.trace"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM ingest_issues"), "2");
    assert!(sandbox.ok(&["lake", "forget", "--source", "cut.trace"]).err.contains("1 instruction recording."));
    sandbox.ok(&["lake", "verify"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM flow_specs"), "0");
    assert_eq!(sandbox.tables(&[])["states"], before["states"]);
    sandbox.ok(&["analyze"]);
    assert_same_tables(&sandbox.tables(&[]), &before);
}

#[test]
fn files_kept_for_a_reader_are_mentioned_and_go_later() {
    let sandbox = two_runs();
    let reader = tracelode::lake::Lake::open(sandbox.path("lake")).unwrap().snapshot().unwrap();
    assert!(sandbox.ok(&["lake", "forget", "--app", APP]).err.contains("a reader is at work"));
    assert_eq!(reader.verify().unwrap(), [""; 0]);
    drop(reader);
    sandbox.ok(&["lake", "compact"]);
    assert!(files(&sandbox.path("lake/_lake/spare")).is_empty());
    assert!(sandbox.tables(&[]).values().all(Vec::is_empty));
}
