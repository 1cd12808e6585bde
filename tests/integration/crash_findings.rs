//! The oracle `crash`, and its findings in every output.

use std::fs;

use serde_json::{Value, json};

use crate::device_logs::{Logcat, crashes_at, monkey, quiet_line, stack, timed_run};
use crate::recorder::{Screen, View, launch};
use crate::report::HOSTILE;
use crate::support::{APP, Sandbox, screen};

const PASSWORD: &str = "Zq7x  secret";

/// A run that logs in, and then crashes once in each of `methods`. Another app crashes too.
fn record(sandbox: &Sandbox, nth: usize, message: &str, methods: &[&str]) {
    let (mut recorder, mut log) = (sandbox.recorder(nth), Logcat::default());
    let (home, main) = (Screen::new("com.example.home", "Home", vec![]), screen("Main", &["save"]));
    let mut login = Screen::new(APP, "Login", vec![View { class: "EditText", ..View::label("secret", "") }]);
    login.views[1]["is_password"] = json!(true);
    for method in methods {
        recorder.step(&home, launch(APP), &login);
        log.line(recorder.now, 'I', "Store", "opened");
        recorder.step(&login, json!({"event_type": "set_text", "view": login.views[1], "text": PASSWORD}), &main);
        log.line(recorder.now, 'D', "Auth", &format!("sending {PASSWORD} {HOSTILE}"));
        recorder.step(&main, main.tap("save", 0), &home);
        log.crash(recorder.now, APP, &stack(message, &[method]));
    }
    log.line(recorder.now, 'I', "Store", "closed");
    log.crash(recorder.now, "com.example.other", &stack("elsewhere", &["other"]));
    fs::write(recorder.folder.join("logcat.txt"), log.0).unwrap();
}

/// An analysed lake with two crashes, whose message has markup, control characters and a password.
pub fn hostile_crashes() -> Sandbox {
    let sandbox = Sandbox::new();
    record(&sandbox, 0, &format!("]]>{{0}}\u{7}{HOSTILE} {PASSWORD}"), &["save", "save", "load"]);
    sandbox.ok(&["analyze", "runs"]);
    sandbox
}

fn report(sandbox: &Sandbox, format: &str) -> String {
    sandbox.ok(&["report", "--format", format, "--out", "-"]).out
}

#[test]
fn each_stack_is_one_finding_that_ranks_before_the_vote_and_keeps_its_id() {
    let sandbox = Sandbox::new();
    let (mut recorder, main, next) = (sandbox.recorder(9), screen("Start", &["go"]), screen("Next", &["a"]));
    for nth in 0..20 {
        recorder.step(&main, main.tap("go", 0), if nth == 3 { &main } else { &next });
    }
    sandbox.ok(&["analyze", "runs"]);
    let voted = sandbox.value("SELECT finding_id, summary FROM findings");
    record(&sandbox, 0, "no  row 7", &["load", "save", "save"]);
    sandbox.ok(&["analyze", "runs"]);
    let ids = sandbox.rows("SELECT finding_id FROM findings ORDER BY rank");
    record(&sandbox, 1, "no  row 7", &["save"]);
    let ran = sandbox.run(&["analyze", "runs", "--fail-on-findings"]);

    let summary = format!(
        "Java crash, java.lang.IllegalStateException at {APP}.Store.save(Store.java:42): \"no row 7\" (3 times in 2 runs)."
    );
    assert!(ran.code == 1 && ran.out.contains(&format!("  1. {summary}")), "{}", ran.out);
    assert_eq!(sandbox.rows("SELECT finding_id FROM findings ORDER BY rank"), ids);
    assert_eq!(
        sandbox.rows("SELECT rank, oracle, occurrences, screen_name FROM findings ORDER BY rank"),
        ["1|crash|3|Main", "2|crash|1|Main", "3|anomaly|1|Start"]
    );
    assert_eq!(sandbox.value("SELECT finding_id, summary FROM findings WHERE rank = 3"), voted);
    assert_eq!(
        sandbox.rows(&format!("SELECT seq FROM occurrences WHERE finding_id = '{}' ORDER BY 1", ids[0])),
        ["2", "5", "8"]
    );
}

#[test]
fn every_report_has_the_stack_and_the_steps_as_text_and_no_password() {
    let sandbox = hostile_crashes();
    for format in ["html", "sarif", "junit", "json"] {
        let text = report(&sandbox, format);
        for part in ["performClick(View.java:7448)", "tap Button", "secret:PASSWORD_1"] {
            assert!(text.contains(part), "{format} lacks {part}");
        }
        assert!(!text.contains("Zq7x") && !text.contains("elsewhere"), "{format}");
    }
    let terminal = sandbox.ok(&["analyze"]).out;
    assert!(terminal.contains("\\u{7}") && !terminal.contains("Zq7x"), "{terminal}");

    let html = report(&sandbox, "html");
    for part in [
        "before step 2",
        "class=\"mark target\"",
        "D Auth: sending {{secret:PASSWORD_1}} &lt;script&gt;",
        "Runs affected (1)",
    ] {
        assert!(html.contains(part), "{part}");
    }
    assert!(!html.contains("<script") && !report(&sandbox, "junit").contains(['\u{7}']));

    let json: Value = serde_json::from_str(&report(&sandbox, "json")).unwrap();
    let (crash, steps) = (&json["findings"][0]["crash"], &json["findings"][0]["reproduction"]["steps"]);
    assert_eq!(
        [&crash["kind"], &crash["log"][0]["message"], &steps[2]["action"]],
        ["java", "opened", "tap Button \"save\""]
    );
    assert_eq!([&crash["seq"], &crash["runs"][0]["crashes"]], [2, 2]);

    let sarif: Value = serde_json::from_str(&report(&sandbox, "sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!([&result["ruleId"], &result["level"]], ["crash", "error"]);
    let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(*uri, format!("{APP}/java.lang.IllegalStateException"));
}

#[test]
fn a_baseline_keeps_a_crash_until_a_log_shows_it_gone() {
    let sandbox = hostile_crashes();
    let written = || sandbox.ok(&["report", "--write-baseline", "accepted"]).err;
    assert!(written().contains("2 added"));
    assert!(!fs::read_to_string(sandbox.path("accepted")).unwrap().contains("Zq7x"));
    sandbox.ok(&["analyze", "--baseline", "accepted", "--fail-on-findings"]);

    sandbox.ok(&["lake", "forget", "--oracle", "crash"]);
    let unseen = sandbox.ok(&["run", "anomalies"]).err;
    assert!(unseen.contains(&format!("warning: {APP}: it has crashes")), "{unseen}");
    assert!(written().contains("0 removed"));

    let main = screen("Main", &["save"]);
    for (log, removed) in [(None, "0 removed"), (Some(monkey(1, None)), "2 removed")] {
        ["lake", "runs"].iter().for_each(|folder| fs::remove_dir_all(sandbox.path(folder)).unwrap());
        sandbox.recorder(0).step(&main, main.tap("save", 0), &main);
        log.iter().for_each(|log| sandbox.write("runs/monkey.txt", log));
        sandbox.ok(&["analyze", "runs"]);
        assert!(written().contains(removed), "{removed}");
    }
}

#[test]
fn a_crash_is_replayed_from_the_launch_before_it() {
    let sandbox = hostile_crashes();
    let id = sandbox.value("SELECT finding_id FROM findings WHERE rank = 2");
    let flow = sandbox.ok(&["export", &id, "--format", "maestro"]).out;
    let steps: Vec<&str> = flow.lines().filter(|line| line.starts_with("# step")).collect();
    assert_eq!(steps, ["# step 6: intent", "# step 7: set_text", "# step 8: touch"]);
    assert!(flow.contains("PASSWORD_1") && !flow.contains("Zq7x"));
}

#[test]
fn the_launches_within_a_monkey_run_do_not_restart_its_replay() {
    let sandbox = Sandbox::new();
    sandbox.write("monkey.txt", monkey(1, Some(&stack("no row", &["save"]))));
    sandbox.ok(&["analyze", "monkey.txt"]);
    let script = sandbox.ok(&["export", "crash-", "--format", "adb"]).out;
    let counts = ["am force-stop", "am start", "input tap 1000 1801", "input swipe 500 900"];
    assert_eq!(counts.map(|command| script.matches(command).count()), [1, 4, 1, 1], "{script}");
    assert!(report(&sandbox, "html").contains("Steps to reproduce (14)"));
}

#[test]
fn a_pasted_stack_is_a_finding_without_steps() {
    let sandbox = Sandbox::new();
    let overflow = stack("too deep", &["save"; 300]).join("\n");
    sandbox.write("crash.txt", format!("FATAL EXCEPTION: main\nProcess: {APP}, PID: 4321\n{overflow}\n"));
    let ran = sandbox.ok(&["analyze", "crash.txt"]);
    assert!(ran.out.contains("(once in 1 run).") && !ran.out.contains("Health"), "{}", ran.out);
    assert_eq!(sandbox.value("SELECT app, rank, occurrences FROM findings"), format!("{APP}|1|0"));
    let html = report(&sandbox, "html");
    assert!(
        html.contains("No recorded step leads to it") && html.contains("more lines") && html.contains("performClick")
    );
    assert!(!html.contains("Steps to reproduce") && !html.contains("Coverage and health"));
    sandbox.fails(&["export", "crash-", "--format", "adb"], 3, "no recorded event leads to this crash");
}

#[test]
fn an_anr_ranks_after_a_native_crash_and_each_has_the_last_20_lines_before_it() {
    let sandbox = Sandbox::new();
    let (mut log, now) = (Logcat::default(), chrono::NaiveDateTime::default());
    for line in [&format!("ANR in {APP} ({APP}/.Main)"), "PID: 4321", "Reason: Input dispatching timed out"] {
        log.line(now, 'E', "ActivityManager", line);
    }
    (0..30).for_each(|nth| log.line(now, 'I', "Store", &format!("row {nth}")));
    for line in [
        "*** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***",
        &format!("pid: 4322, tid: 4322, name: main  >>> {APP} <<<"),
        "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0",
        "backtrace:",
        "    #00 pc 0000000000001234  /data/app/lib/arm64/libstore.so (store_save+20)",
    ] {
        log.line(now, 'F', "DEBUG", line);
    }
    sandbox.write("logcat.txt", log.0.replace('\n', "\n\n"));
    sandbox.ok(&["analyze", "logcat.txt"]);
    let summaries = sandbox.rows("SELECT summary FROM findings ORDER BY rank");
    assert!(
        summaries[0].starts_with("Native crash, SIGSEGV at ") && summaries[0].contains("store_save"),
        "{summaries:?}"
    );
    assert_eq!(
        summaries[1],
        format!("Not responding (ANR) in {APP}/.Main: \"Input dispatching timed out\" (once in 1 run).")
    );
    let json: Value = serde_json::from_str(&report(&sandbox, "json")).unwrap();
    let lines = json["findings"][0]["crash"]["log"].as_array().unwrap();
    assert_eq!((lines.len(), &lines[19]["message"]), (20, &json!("row 29")));
}

#[test]
fn a_crash_in_a_run_of_no_app_is_shown_under_its_package() {
    let sandbox = Sandbox::new();
    sandbox.write("run/script.txt", "count= 1\nspeed= 1.0\nstart data >>\nTap(1,2)\n");
    sandbox.write("run/logcat.txt", crashes_at(&[("10:00:06", APP), ("10:00:07", "com.example.other")]));
    let (terminal, html) = (sandbox.ok(&["analyze", "run"]).out, report(&sandbox, "html"));
    for app in [APP, "com.example.other"] {
        assert!(terminal.contains(&format!("{app}: 1 finding (1 run, 1 step)")), "{terminal}");
        assert!(html.contains(&format!("<h2>{app}")), "{app}");
    }
    assert!(!terminal.contains("No crash") && !html.contains("No crash"), "{terminal}");
    assert!(html.contains("2 findings in 3 apps,\n1 run and 1 step; judged"));
    let own = sandbox.ok(&["report", "--app", APP, "--out", "-"]).out;
    assert!(own.contains("1 finding in 1 app,\n1 run and 1 step; judged") && own.contains("performClick"));
    let json: Value = serde_json::from_str(&report(&sandbox, "json")).unwrap();
    assert_eq!([&json["apps"][0]["app"], &json["apps"][0]["headline"]], [APP, "judged 1 of 1 run for crashes"]);
    let heading = format!("from line 1 of logcat.txt (run: {}):", sandbox.value("SELECT source FROM runs"));
    assert!(report(&sandbox, "junit").contains(&heading));
}

#[test]
fn the_summary_tells_of_crashes_outside_the_run() {
    let old = crashes_at(&[("08:41:00", APP)]) + &quiet_line("10:00");
    for (log, ending) in [
        (old.clone(), "(once in 1 run; logged outside the time of the run)."),
        (old + &crashes_at(&[("10:00:06", APP)]), "(twice in 1 run; 1 of them logged outside the time of the run)."),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("run/trace.jsonl", timed_run("10:00"));
        sandbox.write("run/logcat.txt", log);
        let terminal = sandbox.ok(&["analyze", "run"]).out;
        assert!(terminal.contains(ending), "{terminal}");
    }
}

#[test]
fn a_widget_without_bounds_is_replayed_by_its_text_or_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("run/trace.jsonl", timed_run("10:00"));
    sandbox.write("run/logcat.txt", crashes_at(&[("10:00:11", APP)]));
    sandbox.ok(&["analyze", "run"]);
    let script = sandbox.ok(&["export", "crash-", "--format", "adb"]);
    assert!(!script.out.contains("input tap") && script.err.contains("left out"), "{}", script.out);
    let flow = sandbox.ok(&["export", "crash-", "--format", "maestro"]).out;
    assert_eq!(flow.matches("- tapOn:\n    text: \"Go\"").count(), 2, "{flow}");
}
