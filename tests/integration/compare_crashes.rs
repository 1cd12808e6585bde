//! New crashes in the pipeline `compare`, and what it says that it left out.

use crate::device_logs::{crashes_at, monkey, quiet_line, stack, timed_run};
use crate::recorder::Recorder;
use crate::support::{APP, Ran, Sandbox, screen};

/// A build's Monkey runs, each with the app's frames of its crash, or none.
fn record(sandbox: &Sandbox, build: &str, runs: &[&[&str]]) {
    for (nth, methods) in runs.iter().enumerate() {
        let crash = (!methods.is_empty()).then(|| stack("no row", methods));
        let seed = nth + 20 * usize::from(build == "new");
        sandbox.write(&format!("{build}/{nth}/monkey.txt"), monkey(seed, crash.as_deref()));
    }
    sandbox.ok(&["ingest", build, "--build", build]);
}

fn record_screens(sandbox: &Sandbox, build: &str, app: &str) {
    let (main, folder) = (screen("Main", &["go"]), format!("screens/{build}/{app}"));
    Recorder::new(&sandbox.path(&folder), APP, folder.len() + usize::from(build == "new")).step(
        &main,
        main.tap("go", 0),
        &main,
    );
    sandbox.ok(&["ingest", &folder, "--build", build, "--app", app]);
}

fn compare(sandbox: &Sandbox, more: &[&str]) -> Ran {
    sandbox.run(&[&["run", "compare", "--set", "base=old", "--set", "head=new", "--fail-on-findings"], more].concat())
}

#[test]
fn one_crash_that_the_base_lacks_fails_the_gate_under_the_id_that_analyze_gives_it() {
    let sandbox = Sandbox::new();
    record(&sandbox, "old", &[&["load"], &[], &[]]);
    record(&sandbox, "new", &[&["load"], &["save"], &[]]);
    record(&sandbox, "later", &[&["save"]]);
    let ran = compare(&sandbox, &[]);
    assert!(ran.code == 1 && !ran.err.contains("warning"), "{}", ran.err);
    assert_eq!(
        sandbox.value("SELECT oracle, rank, occurrences, summary FROM findings"),
        format!(
            "crash|1|1|New in the head build: Java crash, java.lang.IllegalStateException at {APP}.Store.save(Store.java:42): \
             \"no row\" (1 of 3 runs, against 0 of 3; the base may have missed it by chance)."
        )
    );
    assert_eq!(sandbox.value("SELECT build FROM occurrences JOIN runs USING (run_id)"), "new");
    let page = sandbox.ok(&["report", "--out", "-"]).out;
    assert!(page.contains("Runs affected (1)") && page.contains("performClick") && !page.contains("Store.load"));
    assert!(sandbox.ok(&["export", "crash-", "--format", "adb"]).out.contains("input tap 1000 1821"));

    sandbox.ok(&["analyze"]);
    sandbox.ok(&["report", "--write-baseline", "accepted"]);
    let ran = compare(&sandbox, &["--baseline", "accepted"]);
    assert!(ran.code == 0 && ran.err.contains("0 new, 1 accepted, 0 gone"), "{}", ran.err);
}

#[test]
fn a_crash_that_may_well_be_old_is_a_warning() {
    let quiet: &[&str] = &[];
    for (old, new, verdict, warning) in [
        (vec![&["save", "tap"][..]], vec![&["save", "key"][..]], "other_callers", "the base fails alike"),
        (vec![quiet], vec![&["save"][..], quiet, quiet, quiet, quiet], "too_rare", "(1 of 5 runs, against 0 of 1)"),
    ] {
        let sandbox = Sandbox::new();
        record(&sandbox, "old", &old);
        record(&sandbox, "new", &new);
        let ran = compare(&sandbox, &[]);
        assert!(ran.code == 0 && ran.err.contains(warning), "{}", ran.err);
        assert_eq!(sandbox.value("SELECT verdict FROM compared_crashes"), verdict);
        assert_eq!(compare(&sandbox, &["--set", "max_miss_chance=1"]).code, i32::from(verdict == "too_rare"));
    }
}

#[test]
fn a_crash_of_any_run_of_the_bases_build_is_not_new() {
    let sandbox = Sandbox::new();
    record(&sandbox, "old", &[&[], &["save"]]);
    record(&sandbox, "new", &[&["save"]]);
    let base = format!("base={}", sandbox.path("old/0").canonicalize().unwrap().display());
    assert_eq!(compare(&sandbox, &["--set", &base]).code, 0);
    assert_eq!(sandbox.value("SELECT verdict FROM compared_crashes"), "known_in_build");
}

#[test]
fn a_base_without_logs_does_not_call_a_crash_new_and_a_head_without_screens_loses_none() {
    let sandbox = Sandbox::new();
    record_screens(&sandbox, "old", APP);
    record(&sandbox, "new", &[&["save"]]);
    let ran = compare(&sandbox, &[]);
    assert!(ran.code == 1 && ran.err.contains("no run of the head has steps with screens"), "{}", ran.err);
    let summary = sandbox.value("SELECT summary FROM findings");
    assert!(summary.starts_with("In the head") && summary.contains("the base has no logs"), "{summary}");
}

#[test]
fn what_was_not_compared_is_said_in_each_report() {
    let sandbox = Sandbox::new();
    record(&sandbox, "old", &[&[]]);
    record_screens(&sandbox, "new", APP);
    assert!(compare(&sandbox, &[]).err.contains("nothing can be compared"));
    record_screens(&sandbox, "old", APP);
    record_screens(&sandbox, "old", "dropped");
    let ran = compare(&sandbox, &[]);
    assert!(ran.code == 3 && ran.err.contains("--allow nothing_judged"), "{}", ran.err);
    let reports = ["html", "sarif", "json"].map(|format| sandbox.ok(&["report", "--format", format, "--out", "-"]).out);
    for text in reports.iter().chain([&ran.err]) {
        assert!(text.contains("only the base has runs") && text.contains("no run of the head has a log"), "{text}");
    }
    sandbox.ok(&["lake", "forget", "--oracle", "compare"]);
    assert!(!sandbox.ok(&["analyze"]).err.contains("compared"));
}

#[test]
fn the_number_of_threads_changes_no_report_and_no_replay() {
    let outputs = |threads: &str| {
        let sandbox = Sandbox::new();
        record(&sandbox, "old", &[&["load"], &[]]);
        record(&sandbox, "new", &[&["load"], &["save"], &["save"], &["open"]]);
        let run = |args: &[&str]| sandbox.ok(&[args, &["--threads", threads]].concat()).out;
        let mut outputs = Vec::new();
        for pipeline in [&["analyze"][..], &["run", "compare", "--set", "base=old", "--set", "head=new"]] {
            run(pipeline);
            outputs.push(run(&["report", "--format", "json", "--out", "-"]));
            outputs.push(run(&[
                "export",
                &sandbox.value("SELECT finding_id FROM findings WHERE rank = 1"),
                "--format",
                "adb",
            ]));
        }
        outputs.concat().replace(sandbox.path("").canonicalize().unwrap().to_str().unwrap(), "")
    };
    assert_eq!(outputs("1"), outputs("5"));
}

#[test]
fn a_crash_outside_a_run_does_not_count_for_its_side() {
    let compared = |base_log: &str, head_log: &str| {
        let sandbox = Sandbox::new();
        for (build, minute, log) in [("old", "10:00", base_log), ("new", "10:05", head_log)] {
            sandbox.write(&format!("{build}/trace.jsonl"), timed_run(minute));
            sandbox.write(&format!("{build}/logcat.txt"), log);
            sandbox.ok(&["ingest", build, "--build", build]);
        }
        (compare(&sandbox, &[]), sandbox)
    };
    let stale = crashes_at(&[("08:41:00", APP)]) + &quiet_line("10:00") + &quiet_line("10:05");
    let (ran, sandbox) = compared(&quiet_line("10:00"), &stale);
    assert!(ran.code == 0 && ran.err.contains("logged outside the time of the run"), "{}", ran.err);
    assert_eq!(sandbox.value("SELECT problem FROM compare_warnings"), "outside_run");

    let shared = stale + &crashes_at(&[("10:05:06", APP)]);
    let (ran, sandbox) = compared(&shared, &shared);
    assert!(ran.code == 1 && !ran.err.contains("warning"), "{}", ran.err);
    assert_eq!(sandbox.value("SELECT verdict, base_runs, head_runs FROM compared_crashes"), "new|0|1");
    let json = sandbox.ok(&["report", "--format", "json", "--out", "-"]).out;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["findings"][0]["crash"]["runs"][0]["crashes"], 1);
}

#[test]
fn lone_logs_that_name_no_app_are_compared_once_it_is_given() {
    let crashes = [("10:05:06", APP), ("10:05:07", "com.example.other")];
    for head_log in [crashes_at(&crashes[..1]), crashes_at(&crashes)] {
        let sandbox = Sandbox::new();
        sandbox.write("old/logcat.txt", quiet_line("10:00").repeat(3));
        sandbox.write("new/logcat.txt", head_log);
        let ingested_with = |options: &[&str]| {
            for build in ["old", "new"] {
                sandbox.ok(&[&["ingest", build, "--build", build], options].concat());
            }
            compare(&sandbox, &[])
        };
        let ran = ingested_with(&[]);
        assert!(ran.code == 3 && ran.err.contains("again with --app"), "{}", ran.err);
        let ran = ingested_with(&["--app", APP]);
        assert!(ran.code == 1 && !ran.err.contains("warning"), "{}", ran.err);
        assert_eq!(sandbox.value("SELECT app, verdict FROM compared_crashes"), format!("{APP}|new"));
    }
}
