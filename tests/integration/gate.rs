//! No gate passes without evidence, and each result says how much it had.

use image::ImageFormat;
use serde_json::json;

use crate::kept::{OWN_ORACLE, sim};
use crate::properties::spec;
use crate::script::{Script, button, field, help};
use crate::support::Sandbox;
use crate::traces::picture;

const GATE: [&str; 3] = ["analyze", "runs", "--fail-on-findings"];

fn with_sound_run() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("runs/help.jsonl", help("help", None, 0, "Faq", false));
    sandbox
}

#[test]
fn input_that_was_skipped_fails_every_gate_until_it_is_mended() {
    let damaged = help("help", None, 1, "Faq", false).replacen("{\"event\"", "{event", 3);
    let headless = help("help", None, 1, "Faq", false).split_once('\n').unwrap().1.to_owned();
    for content in [damaged, headless, String::new()] {
        let sandbox = with_sound_run();
        sandbox.write("runs/more.jsonl", content);
        sandbox.fails(&GATE, 3, "more.jsonl");
        sandbox.fails(&["report", "--fail-on-findings"], 3, "--allow skipped_input");
        sandbox.ok(&["report", "--fail-on-findings", "--allow", "skipped_input"]);
        sandbox.write("runs/more.jsonl", help("help", None, 1, "Faq", false));
        sandbox.ok(&GATE);
    }
}

#[test]
fn a_path_that_does_not_exist_fails_that_gate_alone() {
    let sandbox = with_sound_run();
    sandbox.fails(&["analyze", "runs", "rnus", "--fail-on-findings"], 3, "rnus");
    sandbox.ok(&GATE);
    std::fs::create_dir(sandbox.path("runs/shard")).unwrap();
    sandbox.fails(&["analyze", "runs/help.jsonl", "runs/shard", "--fail-on-findings"], 3, "holds no recording");
}

#[test]
fn a_playwright_trace_is_no_run_of_screenshots() {
    let sandbox = with_sound_run();
    sandbox.write("runs/trace/trace.trace", "{\"version\":8,\"type\":\"context-options\",\"origin\":\"library\"}\n");
    (0..3).for_each(|nth| {
        sandbox.write(&format!("runs/trace/resources/page@1-{nth}.jpeg"), picture(nth, 100, ImageFormat::Jpeg))
    });
    sandbox.fails(&GATE, 3, "is a trace of Playwright");
    assert_eq!(sandbox.rows("SELECT app FROM runs"), ["help"]);
}

#[test]
fn recordings_that_show_nothing_fail_with_their_cause() {
    let start = || Script::run("app", None, 0);
    let lost = (0..20).fold(start(), |run, nth| run.screen(["A", "B"][nth % 2], &[button("here")]).tap("elsewhere"));
    let login = |run: Script, nth: usize| {
        run.screen("Login", &[field("pw", "", true), button("in"), button(&"x".repeat(nth % 5 + 1))]).tap("in")
    };
    let still = (0..30).fold(start(), |run, _| run.screen("Welcome", &[button("next")]).tap("next"));
    let blank = (0..9).fold(start(), |run, _| run.screen("/", &[]).event(json!({"kind": "launch"})));
    let refused = |run: Script, _| {
        run.screen("/", &[field("pw", "", true), button("in")]).tap("in").screen("/", &[button("ok")]).tap("ok")
    };
    for (run, cause) in [
        (blank, "first_screen"),
        ((0..30).fold(start(), refused), "first_screen"),
        (lost, "no_target"),
        ((0..90).fold(start(), login), "first_screen"),
        (still, "first_screen"),
        (start().visits(&["Faq"]), "nothing_judged"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("runs/run.jsonl", run.to_string());
        sandbox.fails(&GATE, 3, cause);
        sandbox.ok(&[&GATE[..], &["--allow", cause, "--allow", "nothing_judged"]].concat());
    }
}

#[test]
fn an_app_of_one_screen_that_works_passes() {
    let switch = |state: &str| [button("switch"), json!({"class": "Text", "text": state})];
    let run = (0..60).fold(Script::run("lamp", None, 0), |run, nth| {
        run.screen("Main", &switch(["On", "Off"][nth % 2])).tap("switch")
    });
    let sandbox = Sandbox::new();
    sandbox.write("runs/run.jsonl", run.to_string());
    sandbox.ok(&GATE);
}

#[test]
fn an_oracle_that_does_not_say_what_it_judged_is_no_evidence_for_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/run.jsonl", Script::run("app", None, 0).visits(&["Faq"]).to_string());
    sandbox.ok(&["ingest", "runs"]);
    sandbox.write("own.toml", OWN_ORACLE.replace("oracles.pages", "oracles.crash"));
    sandbox.write("accepted", "tracelode baseline 2\napp | crash | crash-1 | Once.");
    assert!(sandbox.ok(&["run", "own.toml", "--fail-on-findings", "--baseline", "accepted"]).err.contains("0 gone"));
    sandbox.fails(&["run", "anomalies", "--fail-on-findings"], 3, "nothing_judged");
}

#[test]
fn findings_from_a_table_that_was_emptied_pass_no_gate() {
    let sandbox = with_sound_run();
    sandbox.write("runs/other.jsonl", help("other", None, 0, "Faq", false));
    sandbox.ok(&GATE);
    sandbox.write("helper.toml", "[stages]\nhelper = 'SELECT * FROM layouts'");
    sandbox.write("own.toml", OWN_ORACLE.replace("FROM layouts", "FROM helper"));
    for command in [&["run", "helper.toml"][..], &["run", "own.toml"], &["lake", "forget", "--app", "other"]] {
        sandbox.ok(command);
    }
    sandbox.fails(&["analyze", "--fail-on-findings"], 3, "helper has not been computed");
    sandbox.ok(&["run", "helper.toml"]);
    sandbox.ok(&["analyze", "--fail-on-findings"]);
}

#[test]
fn a_property_that_never_applied_fails() {
    let sandbox = with_sound_run();
    sandbox.fails(&[&GATE[..], &["--spec", &spec("folders")]].concat(), 3, "no operation of the property file");

    let sandbox = with_sound_run();
    sandbox.write("tracelode.toml", format!("[apps.Help]\nproperties = ['{}']", spec("folders")));
    sandbox.fails(&GATE, 3, "did you mean `help`");

    let sandbox = Sandbox::new();
    let text = std::fs::read_to_string(spec("folders")).unwrap();
    let unreachable = "\n[[operations]]\nname = 'export'\nkind = 'read'\nevents = [{ tap = '#no_such_button' }]\n";
    sandbox.write("more.toml", text + unreachable);
    let fuzz = ["fuzz", "--device", &sim("examples/folders/sound.toml"), "--spec", "more.toml", "--fail-on-findings"];
    sandbox.fails(&fuzz, 3, "were never judged: export;");
}

#[test]
fn every_format_has_the_headline_and_a_setting_makes_a_floor_of_it() {
    let sandbox = with_sound_run();
    sandbox.write(
        "runs/rare.jsonl",
        Script::run("help", None, 1).screen("Rare", &[button("a")]).tap("a").visits(&[]).to_string(),
    );
    let headline = "judged 2 of 3 events";
    assert!(sandbox.ok(&GATE).out.trim_start().lines().next().unwrap().contains(headline));
    for format in ["html", "sarif", "junit", "json"] {
        assert!(sandbox.ok(&["report", "--format", format, "--out", "-"]).out.contains(headline), "{format}");
    }
    for (floor, code) in [("2", 0), ("3", 3), ("'66%'", 0), ("'67%'", 3)] {
        sandbox.write("tracelode.toml", format!("[gate]\nmin_judged = {floor}"));
        assert_eq!(sandbox.run(&GATE).code, code, "{floor}");
    }
    sandbox.ok(&[&GATE[..], &["--min-judged", "1"]].concat());
}

#[test]
fn an_accepted_finding_is_gone_only_once_its_event_was_judged_again() {
    let sandbox = Sandbox::new();
    let accept = |build: &str, run: String| {
        sandbox.write("run.jsonl", run);
        sandbox.ok(&["analyze", "run.jsonl", "--build", build]);
        sandbox.ok(&["report", "--write-baseline", "accepted"]).err
    };
    assert!(accept("1", help("help", None, 0, "Faq", true)).contains("1 added"));
    let elsewhere = (0..30)
        .fold(Script::run("help", None, 1), |run, nth| run.screen(["A", "B"][nth % 2], &[button("go")]).tap("go"));
    assert!(accept("2", elsewhere.to_string()).contains("0 removed"));
    assert!(accept("3", help("help", None, 2, "Faq", false)).contains("1 removed"));
}
