//! Runs that lack steps, screens or events.

use crate::device_logs::monkey;
use crate::support::{APP, Sandbox};

fn dump(button: &str) -> String {
    let node = |class: &str, more: &str| {
        format!(r#"<node index="0" class="android.widget.{class}" package="{APP}" enabled="true" {more}"#)
    };
    let root = node("FrameLayout", r#"bounds="[0,0][1080,1920]">"#);
    let button = node(
        "Button",
        &format!(r#"text="{button}" resource-id="{APP}:id/{button}" clickable="true" bounds="[0,0][500,200]"/>"#),
    );
    format!(
        r#"<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">{root}{button}</node></hierarchy>"#
    )
}

/// Analyses `runs`, expects `why` as the reason for no finding and no word of health, and returns the page.
#[track_caller]
fn analyze(sandbox: &Sandbox, why: &str) -> String {
    let terminal = sandbox.ok(&["analyze", "runs", "--fail-on-findings", "--allow", "nothing_judged"]).out;
    let page = sandbox.ok(&["report", "--out", "-"]).out;
    for text in [&terminal, &page] {
        assert!(text.contains(why), "{terminal}");
        assert!(["never tried", "events lost", "NaN", "could not vote"].iter().all(|word| !text.contains(word)));
    }
    assert_eq!(sandbox.value("SELECT count(*) FROM stuck_spans"), "0");
    page
}

#[test]
fn a_single_dump_is_drawn() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/window_dump.xml", dump("lonely"));
    assert!(analyze(&sandbox, "No events were recorded").contains(">lonely</text>"));
}

#[test]
fn a_monkey_run_is_no_restart_loop() {
    let sandbox = Sandbox::new();
    sandbox.write("runs/monkey.txt", monkey(1, None));
    analyze(&sandbox, "No crash in 1 run with a log. Events were recorded without their screens");
    assert_eq!(sandbox.value("SELECT steps, lost_steps FROM run_health"), "14|0");
}

#[test]
fn steps_whose_event_is_unknown_do_not_vote_and_are_neither_planned_nor_replayed() {
    let sandbox = Sandbox::new();
    for nth in 0..80 {
        let button = if nth == 41 { "odd" } else { ["first", "second"][nth % 2] };
        sandbox.write(&format!("runs/dump_{nth}.xml"), dump(button));
    }
    analyze(&sandbox, "Screens were recorded without the events between them");
    assert_eq!(sandbox.value("SELECT count(*), count(event) FROM moves WHERE kind = 'unknown'"), "79|0");
    assert_eq!(sandbox.value("SELECT count(*) FROM behaviours"), "0");
    sandbox.ok(&["run", "calibrate"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM plans WHERE kind = 'unknown' OR event = 'unknown'"), "0");

    let findings = "SELECT 'own' AS finding_id, app, 'own' AS oracle, 1 AS rank, 'odd' AS summary FROM runs";
    let occurrences = "SELECT 'own' AS finding_id, app, run_id, 3 AS seq FROM runs";
    sandbox.write("own.toml", format!("[oracles.own]\nfindings = \"{findings}\"\noccurrences = \"{occurrences}\""));
    sandbox.ok(&["run", "own.toml"]);
    sandbox.fails(&["export", "own", "--format", "adb"], 3, "has only screens");
}
