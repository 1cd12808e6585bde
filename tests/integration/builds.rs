//! A finding belongs to a build.

use serde_json::Value;

use crate::kept::sim;
use crate::properties::spec;
use crate::script::{Script, help};
use crate::support::Sandbox;

const GATE: [&str; 3] = ["analyze", "runs", "--fail-on-findings"];

#[test]
fn an_intended_change_is_no_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/old.jsonl", help("help", Some("base"), 0, "Faq", false));
    sandbox.write("runs/new.jsonl", Script::run("help", Some("head"), 1).visits(&["Chat"; 3]).to_string());
    let out = sandbox.ok(&["analyze", "runs"]).out;
    assert!(
        out.contains("help: 0 findings (1 run, 7 steps); judged 0 of 2 events") && out.contains("(build head)"),
        "{out}"
    );
}

#[test]
fn a_fixed_bug_leaves_the_gate_and_its_build_can_still_be_asked_for() {
    let sandbox = Sandbox::new();
    let crash = Script::run("help", Some("1.9"), 1).visits(&["Faq"]).tap("help").crash("no page");
    sandbox.write("runs/old.jsonl", help("help", Some("1.9"), 0, "Faq", true) + &crash.to_string());
    sandbox.fails(&GATE, 1, "new: help | crash |");
    sandbox.write("runs/new.jsonl", help("help", Some("1.10"), 0, "Faq", false));
    sandbox.ok(&GATE);

    let json = sandbox.ok(&["report", "--build", "1.9", "--format", "json", "--out", "-"]).out;
    let findings = &serde_json::from_str::<Value>(&json).unwrap()["findings"];
    assert_eq!([0, 1].map(|nth| findings[nth]["build"].as_str()), [Some("1.9"); 2]);
    sandbox.ok(&["report", "--fail-on-findings"]);
    sandbox.fails(&["report", "--build", "2"], 2, "it has: 1.10, 1.9");
    sandbox.fails(&["analyze", "runs/old.jsonl", "--fail-on-findings"], 3, "--build 1.9");
    sandbox.write("runs/late.jsonl", help("help", Some("1.9"), 5, "Faq", false));
    sandbox.fails(&GATE, 3, "--build 1.9");
    sandbox.fails(&["analyze", "--build", "1.9", "--fail-on-findings"], 1, "new: help | anomaly |");
}

#[test]
fn builds_are_in_order_of_version_or_else_of_time_or_else_of_arrival() {
    for (builds, newest) in [
        ([("v2.0", 0), ("2.0-rc1", 1), ("1.12.3", 2)], "v2.0|version"),
        ([("10", 0), ("9", 1), ("2", 2)], "10|version"),
        ([("9f3c2aa", 0), ("1234567", 2), ("main", 1)], "1234567|time"),
        ([("c", 0), ("a", 0), ("b", 0)], "b|arrival"),
    ] {
        let sandbox = Sandbox::new();
        for (build, day) in builds {
            // A job writes to the same path each time.
            sandbox.write("run.jsonl", Script::run("help", None, day).visits(&["Faq"]).to_string());
            sandbox.ok(&["ingest", "run.jsonl", "--build", build]);
        }
        sandbox.ok(&["run", "builds"]);
        assert_eq!(sandbox.value("SELECT build, ordered_by FROM app_builds WHERE is_judged"), newest);
        assert_eq!(sandbox.value("SELECT count(*) FROM superseded_runs"), "2");
    }
}

#[test]
fn runs_that_may_be_of_different_apps_are_not_pooled_in_silence() {
    let sandbox = Sandbox::new();
    for (nth, port) in [3000, 8080].into_iter().enumerate() {
        let run = help("localhost", None, nth as u64, "Faq", false);
        sandbox.write(
            &format!("runs/{nth}.jsonl"),
            run.replacen('{', &format!(r#"{{"origin":"http://localhost:{port}","#), 1),
        );
        sandbox.write(&format!("runs/unnamed-{nth}.jsonl"), run.replacen(r#""app":"localhost","#, "", 1));
    }
    let err = sandbox.ok(&["analyze", "runs"]).err;
    assert!(
        err.contains("localhost: its runs are from several sites (http://localhost:3000, http://localhost:8080)"),
        "{err}"
    );
    assert!(err.contains("unknown: 2 runs name no app"), "{err}");
}

#[test]
fn a_fix_is_confirmed_by_rerunning_the_finding_of_the_build_before() {
    let sandbox = Sandbox::new();
    let [faulty, sound] = ["faulty", "sound"].map(|it| sim(&format!("examples/folders/{it}.toml")));
    for (device, build) in [(&faulty, "1"), (&sound, "2")] {
        sandbox.ok(&[
            "fuzz",
            "--device",
            device,
            "--build",
            build,
            "--spec",
            &spec("folders"),
            "--screenshots",
            "none",
        ]);
    }
    assert_eq!(sandbox.value("SELECT count(*) FROM findings"), "0");
    let out = sandbox.ok(&["rerun", "property-", "--device", &sound, "--build", "2", "--times", "1"]).out;
    assert!(out.contains("Reproduced 0 of 1 time on build 2."), "{out}");
    sandbox.ok(&["export", "property-", "--format", "adb"]);
}
