//! `tracelode test`, on the simulator.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::rerun::{PANTRY, PANTRY_FAULTS};
use crate::support::{Ran, Sandbox, files};
use crate::twin::notes_with;

const SHRUNK: &str = "SELECT split_part(target_resource_id, '/', 2) FROM minimized_steps s
    JOIN minimized_traces t ON t.trace_id = s.trace_id JOIN findings f ON f.finding_id = t.finding_id";

/// A form that is saved, and opened again.
const PROFILE: &str = r#"
name = "profile"
start = "home"
data = { saved_name = "Ann", saved_city = "Leeds" }

[screens.home]
view = '''
Text #greeting "Hello, {{ saved_name }}"
Button #edit "Edit profile"
'''
tap.edit = 'open editor(name = saved_name, city = saved_city)'

[screens.editor]
vars = { name = "", city = "" }
view = '''
Field #name "Name"; bind name
Field #city "City"; bind city
Button #save "Save"
'''
tap.save = 'saved_name = name; saved_city = city; close'
"#;

fn pantry() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pantry.toml", PANTRY);
    sandbox.write("faulty.toml", PANTRY_FAULTS);
    sandbox
}

#[track_caller]
fn test(sandbox: &Sandbox, app: &str, more: &[&str], code: i32) -> Ran {
    let ran = sandbox.run(&[&["test", &format!("sim:{app}"), "--events", "1500", "--run-length", "30"], more].concat());
    assert_eq!(ran.code, code, "{}{}", ran.err, ran.out);
    ran
}

fn report(sandbox: &Sandbox, format: &str) -> String {
    sandbox.ok(&["report", "--format", format, "--out", "-"]).out
}

/// The findings of the JSON report.
pub fn findings(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_str::<Value>(&report(sandbox, "json")).unwrap()["findings"].as_array().unwrap().clone()
}

/// Changes the recordings of the first test's replays, and analyses that test in a new lake.
fn rewrite_replays(sandbox: &Sandbox, change: impl Fn(String) -> String) {
    let folder = "lake-recordings/test-0001/rerun-0001";
    for (file, content) in files(&sandbox.path(folder)) {
        sandbox.write(&format!("{folder}/{}", file.display()), change(String::from_utf8(content).unwrap()));
    }
    fs::remove_dir_all(sandbox.path("lake")).unwrap();
    sandbox.ok(&["analyze", "lake-recordings/test-0001"]);
}

#[test]
fn faults_are_reproduced_and_shrunk_and_the_recordings_alone_give_the_same() {
    let sandbox = pantry();
    let out = test(&sandbox, "faulty.toml", &[], 1).out;
    let shrunk = |oracle: &str| sandbox.rows(&format!("{SHRUNK} WHERE oracle = '{oracle}' ORDER BY position"));
    assert_eq!(shrunk("crash"), ["drop", "drop", "drop", "help"], "{out}");
    assert_eq!(shrunk("effect"), ["help", "done", "drop"], "{out}");
    let crash = sandbox.value("SELECT finding_id FROM findings WHERE rank = 1");
    let expected = format!(
        "       4. tap Button \"Help\" on ListActivity
     Reproduced 2 of 2 times, and not without the last step.
     Test: tracelode export {crash} --format maestro --lake ./lake\n"
    );
    assert!(out.contains(&expected) && out.contains("Recordings: ./lake-recordings/test-0001"), "{out}");
    assert_eq!(sandbox.ok(&["export", &crash, "--format", "maestro"]).out.matches("tapOn").count(), 4);
    let html = sandbox.read("lake/report/index.html");
    for text in [out, html, report(&sandbox, "sarif"), report(&sandbox, "junit")] {
        assert!(text.contains("Expected: The app goes on without an error.") && text.contains("Got: Java crash"));
    }

    let results = || {
        let tables = ["findings", "finding_reruns", "minimized_traces", "minimized_steps"];
        (findings(&sandbox), sandbox.tables_where(|name| tables.contains(&name), &[]))
    };
    let before = results();
    assert_eq!(before.0[0]["verdict"], "reproduced");
    fs::remove_dir_all(sandbox.path("lake")).unwrap();
    fs::remove_file(sandbox.path("pantry.toml")).unwrap();
    for _ in 0..2 {
        sandbox.ok(&["analyze", "lake-recordings", "--strict"]);
        assert_eq!(results(), before);
    }
}

#[test]
fn a_baseline_accepts_a_fault_and_a_later_test_forgets_one_that_was_fixed() {
    let sandbox = pantry();
    sandbox.ok(&["explore", "sim:faulty.toml", "--events", "600", "--run-length", "30"]);
    test(&sandbox, "faulty.toml?faults=crash", &[], 1);
    assert_eq!(sandbox.rows("SELECT oracle FROM findings"), ["crash"]);
    sandbox.ok(&["report", "--write-baseline", "accepted"]);
    let out = test(&sandbox, "faulty.toml?faults=crash", &["--baseline", "accepted"], 0).out;
    assert!(out.contains("Accepted in the baseline:\n  1. Java crash") && !out.contains("Reproduced:"), "{out}");

    let out = test(&sandbox, "pantry.toml", &[], 0).out;
    assert!(out.contains("nothing looked wrong") && out.contains("Explored 1,500 steps"), "{out}");
    fs::remove_dir_all(sandbox.path("lake")).unwrap();
    sandbox.ok(&["analyze", "lake-recordings", "--fail-on-findings"]);

    // What is recorded afterwards is judged together with that test.
    sandbox.ok(&["explore", "sim:faulty.toml?faults=crash", "--events", "600", "--run-length", "30"]);
    let out = sandbox.ok(&["analyze"]).out;
    assert!(out.contains("(70 runs, 2,100 steps)"), "{out}");
}

#[test]
fn what_does_not_come_back_is_listed_apart_and_fails_nothing() {
    let sandbox = pantry();
    // The explorer's device has read the app by the first reset, and that of the replays reads it afterwards.
    let mended_to = |mended: &str, code| {
        sandbox.write("app.toml", PANTRY_FAULTS);
        sandbox.write("mended.toml", mended);
        test(&sandbox, "app.toml", &["--reset", "cp mended.toml app.toml"], code).out
    };
    let out = mended_to(PANTRY, 0);
    assert!(out.contains("Did not reproduce:\n  1. Java crash") && !out.contains("Reproduced:"), "{out}");

    mended_to(&PANTRY_FAULTS.replace("not items", "false"), 1);
    let ranked = sandbox.rows("SELECT oracle, verdict FROM findings ORDER BY rank");
    assert_eq!([&ranked[0], &ranked[ranked.len() - 1]], ["effect|reproduced", "crash|not_reproduced"]);
    assert_eq!(findings(&sandbox)[0]["oracle"], "effect");
}

#[test]
fn an_interruption_reports_what_there_is_and_is_no_pass() {
    let sandbox = pantry();
    let mut command = sandbox.command(&["test", "sim:faulty.toml", "--events", "100000000", "--time", "1h"]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let has_crashed = || {
        let runs = fs::read_dir(sandbox.path("lake-recordings/test-0001/exploration-0001")).into_iter().flatten();
        runs.flatten().any(|run| fs::read_to_string(run.path()).is_ok_and(|text| text.contains("{\"crash\"")))
    };
    let deadline = Instant::now() + Duration::from_secs(60);
    while !has_crashed() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT).unwrap();
    let Ran { code, out, err } = child.wait_with_output().unwrap().into();
    assert!(code == 3 && err.contains("stopped before it had replayed"), "{err}");
    assert!(out.contains("Could not be replayed:\n  1. Java crash") && out.contains("The test ended first."), "{out}");
    assert!(sandbox.read("lake/report/index.html").contains("IllegalStateException"));
}

#[test]
fn a_test_that_can_judge_nothing_does_not_pass() {
    let sandbox = pantry();
    sandbox.fails(&["test"], 2, "give --device");
    sandbox.fails(&["test", "sim:faulty.toml", "--resume"], 2, "cannot --resume");
    sandbox.fails(&["test", "sim:faulty.toml", "--baseline", "missing"], 3, "missing");
    assert!(!sandbox.path("lake").exists());
    sandbox.fails(&["test", "sim:pantry.toml", "--time", "1ns"], 3, "before its first step");
    sandbox.fails(&["test", "sim:pantry.toml", "--events", "5", "--min-judged", "3"], 3, "--allow below_floor");
}

#[test]
fn a_regression_is_shrunk_on_both_builds() {
    let sandbox = Sandbox::new();
    let head = notes_with(&sandbox, "instead.'confirm.tap.confirm' = 'close to main'");
    // With this seed the example is a note that the app starts with, so no step has to make it.
    let ran = sandbox.run(&["test", &head, "--against", "sim:sound.toml", "--events", "300", "--seed", "1"]);
    assert!(ran.code == 1 && ran.out.contains("2 of 2 times on build 1.0, and not on the base build."), "{}", ran.out);
    assert_eq!(
        sandbox.rows(&format!("{SHRUNK} WHERE oracle = 'twin' ORDER BY position")),
        ["row", "delete", "confirm"]
    );
    let before = findings(&sandbox);
    fs::remove_dir_all(sandbox.path("lake")).unwrap();
    sandbox.ok(&["analyze", "lake-recordings", "--strict"]);
    assert_eq!(findings(&sandbox), before);

    // As if the base had differed from itself.
    let seen = r#""obstacle":null,"symptom":{"expected":"One.","got":"Another.","assertion":null}"#;
    rewrite_replays(&sandbox, |text| {
        if text.contains("other_build") { text.replace(r#""obstacle":null"#, seen) } else { text }
    });
    assert_eq!(sandbox.value("SELECT DISTINCT verdict FROM findings WHERE oracle = 'twin'"), "also_in_control");
    assert!(report(&sandbox, "junit").contains("but also on the base build."));
}

#[test]
fn a_broken_law_is_told_with_the_values_of_its_shrunk_steps() {
    let sandbox = Sandbox::new();
    sandbox.write("sound.toml", PROFILE);
    sandbox.write("lossy.toml", PROFILE.replace(" saved_city = city;", ""));
    let ran = sandbox.run(&["test", "sim:lossy.toml", "--events", "200"]);
    assert!(ran.code == 1 && ran.out.contains("Got: The form shows \"Leeds\".\n"), "{}{}", ran.err, ran.out);
    let id = sandbox.value("SELECT finding_id FROM findings WHERE rank = 1 AND oracle = 'law'");
    let steps = sandbox.rows(&format!("{SHRUNK} WHERE rank = 1 ORDER BY position"));
    assert_eq!(steps, ["edit", "city", "save", "edit"]);
    for (device, sentence) in
        [("sim:lossy.toml", "Reproduced 1 of 1 time"), ("sim:sound.toml", "Reproduced 0 of 1 time")]
    {
        assert!(sandbox.ok(&["rerun", &id, "--device", device, "--times", "1"]).out.contains(sentence), "{device}");
    }

    // As if the shrunk replay had met other data than the long run did.
    rewrite_replays(&sandbox, |text| text.replace("Leeds", "Derby"));
    assert_eq!(sandbox.value("SELECT got FROM findings WHERE rank = 1"), "The form shows \"Leeds\".");
    assert_eq!(findings(&sandbox)[0]["got"], "The form shows \"Derby\".");
}
