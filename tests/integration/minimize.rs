//! `tracelode minimize` and the pipeline `shorten`, on the simulator and a fake phone.

use std::fs;

use serde_json::Value;
use tracelode_testkit::fake_phones::{FakeAdb, PACKAGE};

use crate::properties::spec;
use crate::rerun::{PANTRY, PANTRY_FAULTS};
use crate::support::{Ran, Sandbox, repo};

const FAULTY: &str = "sim:faulty.toml";
const TO_THE_CRASH: [&str; 4] = ["drop", "drop", "drop", "help"];

/// Random runs of the pantry, which starts with three items and whose Help crashes if there are none.
fn pantry(events: &str, run_length: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pantry.toml", PANTRY);
    sandbox.write("faulty.toml", PANTRY_FAULTS);
    sandbox.ok(&[
        "explore",
        "--device",
        FAULTY,
        "--strategy",
        "random",
        "--events",
        events,
        "--run-length",
        run_length,
    ]);
    sandbox
}

fn only_run(sandbox: &Sandbox) -> String {
    sandbox.value("SELECT run_id FROM runs")
}

/// The ids of the widgets that the latest result acts on.
fn targets(sandbox: &Sandbox) -> Vec<String> {
    sandbox.rows(
        "SELECT coalesce(split_part(target_resource_id, '/', 2), kind) FROM minimized_steps
        WHERE trace_id = (SELECT trace_id FROM minimized_traces ORDER BY finished_at DESC LIMIT 1) ORDER BY position",
    )
}

fn finding(sandbox: &Sandbox, oracle: &str) -> String {
    sandbox.value(&format!("SELECT finding_id FROM findings WHERE oracle = '{oracle}' ORDER BY rank LIMIT 1"))
}

fn report(sandbox: &Sandbox, format: &str) -> String {
    sandbox.ok(&["report", "--format", format, "--out", "-"]).out
}

#[test]
fn a_run_shrinks_to_each_kind_of_goal() {
    let sandbox = pantry("500", "500");
    let run = only_run(&sandbox);
    for (goal, expected) in [
        (["--activity", "HelpActivity"], &["help"][..]),
        (["--widget", "Button \"Done\""], &["help"]),
        (["--crash", "IllegalStateException"], &TO_THE_CRASH),
        (["--sql", "SELECT 1 FROM widgets WHERE resource_id LIKE '%/done'"], &["help"]),
    ] {
        let out = sandbox.ok(&[&["minimize", "--run", &run[..8], "--device", FAULTY], &goal[..]].concat()).out;
        assert!(out.starts_with(&format!("Shrank 500 events to {} in", expected.len())), "{out}");
        assert!(out.contains("fresh replays (95% interval: "), "{out}");
        assert_eq!(targets(&sandbox), expected, "{goal:?}");
    }
    assert_eq!(sandbox.value("SELECT count(*), sum(steps) FROM runs"), "1|500");
    sandbox.ok(&["lake", "verify"]);

    sandbox.ok(&["lake", "forget", "--run", &run]);
    for table in ["minimize_replays", "minimized_traces", "minimized_steps"] {
        assert_eq!(sandbox.value(&format!("SELECT count(*) FROM {table}")), "0", "{table}");
    }
}

#[test]
fn a_flaky_app_shrinks_with_every_method_and_on_several_devices() {
    let sandbox = pantry("500", "500");
    let run = only_run(&sandbox);
    sandbox.write("pantry.toml", format!("drop_rate = 0.05\n{PANTRY}"));
    for more in [&["--jobs", "3"][..], &["--no-model"], &["--method", "heuristic"], &["--method", "mdp", "--jobs", "4"]]
    {
        sandbox.ok(&[&["minimize", "--run", &run, "--crash", "--device", FAULTY, "--fresh"], more].concat());
        let mut targets = targets(&sandbox);
        // A step that the app did not notice is sent again.
        targets.dedup();
        assert_eq!(targets, ["drop", "help"], "{more:?}");
    }
    assert_eq!(sandbox.rows("SELECT events FROM minimized_traces"), ["4"; 4]);
}

#[test]
fn reports_and_exports_use_the_best_trace_known() {
    let sandbox = pantry("1500", "100");
    sandbox.ok(&["analyze"]);
    let crash = finding(&sandbox, "crash");
    let taps = |more: &[&str]| {
        let script = sandbox.ok(&[&["export", &crash, "--format", "adb"], more].concat()).out;
        script.lines().filter(|line| line.contains("input tap")).count()
    };
    let assert_told = |sentence: &str| {
        for format in ["html", "sarif", "junit"] {
            assert!(report(&sandbox, format).contains(sentence), "{format}: {sentence}");
        }
    };
    let recorded = taps(&[]);
    assert_ne!(recorded, TO_THE_CRASH.len());

    sandbox.ok(&["run", "shorten"]);
    assert_told("Shortened to 4 steps from the recordings, unconfirmed on a device");
    assert_eq!((taps(&[]), taps(&["--recorded"])), (TO_THE_CRASH.len(), recorded));

    let out = sandbox.ok(&["minimize", &crash[..10], "--device", FAULTY]).out;
    assert_eq!(targets(&sandbox), TO_THE_CRASH);
    assert_told("Minimized to 4 steps after a reset, which reproduced in");
    let (json, trace): (Value, _) = (
        serde_json::from_str(&report(&sandbox, "json")).unwrap(),
        sandbox.value("SELECT trace_id FROM minimized_traces"),
    );
    assert_eq!(json["findings"][0]["shortest"]["trace_id"], trace);
    assert!(out.contains(&format!("Next: tracelode export {trace} --format adb")), "{out}");
    assert_eq!(sandbox.ok(&["export", &trace, "--format", "maestro"]).out.matches("tapOn").count(), 4);
    assert_eq!((taps(&[]), taps(&["--recorded"])), (TO_THE_CRASH.len(), recorded));
}

#[test]
fn a_finding_of_the_vote_keeps_the_history_that_it_needs() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["ingest", repo("data/notes").to_str().unwrap()]);
    sandbox.ok(&["run", "anomalies"]);
    let (id, device) =
        (finding(&sandbox, "anomaly"), |name| format!("sim:{}", repo("examples/notes").join(name).display()));
    sandbox.ok(&["minimize", &id, "--device", &device("faulty.toml"), "--out", "replays"]);
    assert_eq!(targets(&sandbox)[1..], ["delete", "cancel", "edit"]);
    let replays = sandbox.value("SELECT count(*) FROM minimize_replays");
    assert_eq!(fs::read_dir(sandbox.path("replays")).unwrap().count().to_string(), replays);

    sandbox.fails(&["minimize", &id, "--device", &device("sound.toml")], 3, "the whole trace does not reproduce");
    assert_eq!(sandbox.value("SELECT count(*) FROM minimized_traces"), "1");
}

#[test]
fn a_violated_property_shrinks_as_a_finding_and_as_a_goal() {
    let (sandbox, spec) = (Sandbox::new(), spec("folders"));
    let device = format!("sim:{}", repo("examples/folders/faulty.toml").display());
    sandbox.ok(&["fuzz", "--device", &device, "--spec", &spec, "--screenshots", "none"]);
    let (id, run) = (finding(&sandbox, "property"), sandbox.value("SELECT run_id FROM property_examples"));
    for subject in [&[id.as_str()][..], &["--run", &run, "--spec", &spec]] {
        sandbox.ok(&[&["minimize", "--device", &device], subject].concat());
        let targets = targets(&sandbox);
        let place = |id: &str| targets.iter().position(|it| it.contains(id)).unwrap_or_else(|| panic!("{targets:?}"));
        assert!(place("search") < place("rename") && targets.len() <= 12, "{targets:?}");
    }
}

#[test]
fn recorded_runs_shrink_with_no_device_at_all() {
    let sandbox = pantry("500", "500");
    sandbox.ok(&["minimize", "--run", &only_run(&sandbox), "--activity", "HelpActivity", "--device", "replay:pantry"]);
    assert_eq!(targets(&sandbox).last().unwrap(), "help");
}

#[test]
fn a_device_that_dies_is_opened_again_and_one_that_stays_away_loses_nothing() {
    let (sandbox, fake) = (Sandbox::new(), FakeAdb::new(34));
    let device = ["--device", "adb:", "--app", PACKAGE, "--settle", "0"];
    let adb = |args: &[&str]| {
        Ran::from(sandbox.command(&[args, &device].concat()).env("ADB", fake.program()).output().unwrap())
    };
    assert_eq!(adb(&["explore", "--strategy", "random", "--events", "30", "--seed", "1"]).code, 0);
    let run = sandbox.value(
        "SELECT min(run_id) FROM steps s JOIN layouts l ON l.layout_id = after_layout WHERE activity LIKE '%.Second'",
    );
    let minimize = || adb(&["minimize", "--run", &run, "--activity", "Second", "--rate", "0.6", "--tolerance", "0.3"]);

    fake.set("die", "input tap").set("absence", "");
    let ran = minimize();
    assert!(ran.code == 3 && ran.err.contains("gave up") && ran.err.contains("goes on from there"), "{}", ran.err);
    assert_eq!(sandbox.value("SELECT count(*) FROM minimize_replays WHERE outcome <> 'reproduced'"), "0");

    fake.set("gone", "0").set("die", "input tap").set("absence", "1");
    let ran = minimize();
    assert!(ran.code == 0 && ran.err.contains("was lost, and is opened again"), "{}", ran.err);
    assert_eq!(sandbox.value("SELECT events, confirmed, checks = reproduced FROM minimized_traces"), "1|true|true");
}

#[test]
fn what_cannot_be_minimized_is_refused_with_its_cause() {
    let sandbox = pantry("100", "100");
    let run = only_run(&sandbox);
    let refused = |args: &[&str], code, message| {
        sandbox.fails(&[&["minimize", "--device", FAULTY], args].concat(), code, message)
    };
    refused(&[], 2, "required");
    refused(&["--run", &run], 2, "--activity");
    refused(&["--run", &run, "--crash", "--activity", "HelpActivity"], 2, "cannot be used with");
    refused(&["--run", "nothing", "--crash"], 3, "no run has an id that starts with `nothing`");
    refused(&["--run", &run, "--activity", "HlepActivity"], 3, "did you mean `HelpActivity`");
    refused(&["--run", &run, "--widget", "#missing"], 3, "never shows the widget #missing");
    refused(&["--run", &run, "--widget", "Button \"Done"], 2, "--widget");
    refused(&["--run", &run, "--sql", "SELECT nothing FROM steps"], 2, "--sql");
    refused(&["--run", &run, "--crash", "NoSuchError"], 3, "does not reproduce");
    refused(&["nothing"], 3, "finding");
}
