//! What the vote reports, and what it lets pass.

use crate::recorder::{Recorder, Screen, View, back};
use crate::support::{APP, Sandbox, screen};

fn analysed(record: impl FnOnce(&mut Recorder)) -> Sandbox {
    let sandbox = Sandbox::new();
    record(&mut sandbox.recorder(0));
    sandbox.ok(&["analyze", "runs"]);
    sandbox
}

fn repeat(recorder: &mut Recorder, times: usize, before: &Screen, button: &str, after: &Screen) {
    for _ in 0..times {
        recorder.step(before, before.tap(button, 0), after);
    }
}

fn titled(activity: &str, title: &str, button: &'static str) -> Screen {
    Screen::new(APP, activity, vec![View::label("title", title), View::button(button, button)])
}

fn summaries(sandbox: &Sandbox) -> Vec<String> {
    sandbox.rows("SELECT summary FROM findings ORDER BY rank")
}

#[test]
fn one_odd_outcome_takes_as_many_observations_as_coverage_says() {
    let (main, next) = (screen("Main", &["go"]), screen("Next", &[]));
    let with_usual = |usual: usize| {
        analysed(|recorder| {
            repeat(recorder, usual, &main, "go", &next);
            repeat(recorder, 1, &main, "go", &main);
        })
    };
    let (short, enough) = (with_usual(10), with_usual(11));
    assert_eq!(
        short.value("SELECT (SELECT count(*) FROM findings), needed FROM coverage WHERE observations > 0"),
        "0|1"
    );
    let said = short.ok(&["analyze"]).out;
    assert!(said.contains("Too few repeats") && said.contains("tap Button \"go\" on Main (1 more)"), "{said}");
    assert_eq!(
        summaries(&enough),
        ["On Main, tap Button \"go\": usually it opens Next (11 of 12 times), but once it changed nothing."]
    );
    assert_eq!(
        enough.value("SELECT round(z, 3), oracle, seq FROM findings JOIN occurrences USING (finding_id)"),
        "3.015|anomaly|11"
    );
}

#[test]
fn an_odd_outcome_on_the_same_screen_outranks_a_stronger_one_on_a_similar_screen() {
    let sandbox = analysed(|recorder| {
        for item in 0..60 {
            repeat(
                recorder,
                1,
                &titled("Item", &item.to_string(), "open"),
                "open",
                &screen(if item == 7 { "Error" } else { "Viewer" }, &[]),
            );
        }
        repeat(recorder, 20, &screen("Main", &["save"]), "save", &screen("Done", &["undo", "close"]));
        repeat(recorder, 2, &screen("Main", &["save"]), "save", &screen("Done", &["close"]));
    });
    assert_eq!(
        sandbox.rows("SELECT rank, evidence, occurrences FROM findings ORDER BY z"),
        ["1|same_screen|2", "2|similar_screen|1"]
    );
    assert!(summaries(&sandbox)[0].ends_with("but twice it did so without Button \"undo\"."));
}

#[test]
fn a_screen_that_differs_only_in_text_cannot_hide_its_odd_outcome_in_a_state_of_its_own() {
    let with_odd = |times: usize| {
        analysed(|recorder| {
            repeat(recorder, 80, &titled("Cart", "full", "pay"), "pay", &screen("Receipt", &[]));
            repeat(recorder, times, &titled("Cart", "restored", "pay"), "pay", &screen("Error", &[]));
        })
    };
    assert_eq!(with_odd(3).value("SELECT evidence, occurrences FROM findings"), "similar_screen|3");
    // Seen often and with nothing else to compare, it is a habit of that screen. It still gets its vote.
    assert_eq!(with_odd(9).rows("SELECT verdict FROM verdicts"), ["own_behaviour"]);
}

#[test]
fn a_title_that_changes_with_every_screen_is_no_clock() {
    let sandbox = analysed(|recorder| {
        let notes = titled("Notes", "Notes", "settings");
        for visit in 0..60 {
            let settings = titled("Settings", if visit == 30 { "null" } else { "Settings" }, "up");
            repeat(recorder, 1, &notes, "settings", &settings);
            recorder.step(&settings, if visit % 2 == 0 { back() } else { settings.tap("up", 0) }, &notes);
        }
    });
    assert_eq!(sandbox.value("SELECT count(*) FROM masks"), "0");
    assert_eq!(sandbox.value("SELECT difference, seq FROM findings JOIN occurrences USING (finding_id)"), "wording|60");
}

#[test]
fn a_fault_is_found_when_its_outcome_is_normal_on_a_similar_screen() {
    let sandbox = analysed(|recorder| {
        let (empty, filled) = (titled("Form", "", "send"), titled("Form", "text", "send"));
        repeat(recorder, 30, &empty, "send", &empty);
        repeat(recorder, 30, &filled, "send", &screen("Sent", &[]));
        repeat(recorder, 1, &filled, "send", &filled);
    });
    assert_eq!(sandbox.rows("SELECT seq FROM occurrences"), ["60"]);
}

#[test]
fn a_switch_that_sometimes_stays_put_is_found_beside_a_clock() {
    let sandbox = analysed(|recorder| {
        let show = |on: bool, step: usize| {
            let switch = View { checked: Some(on), ..View::button("switch", "Wi-Fi") };
            Screen::new(
                APP,
                "Main",
                vec![
                    View::label("clock", &(step / 7).to_string()),
                    switch,
                    View::button("a", "a"),
                    View::button("b", "b"),
                ],
            )
        };
        let mut on = false;
        for step in 0..180 {
            let (before, button) = (show(on, step), ["switch", "a", "b"][step % 3]);
            on ^= button == "switch" && step != 90;
            repeat(recorder, 1, &before, button, &show(on, step + 1));
        }
    });
    assert_eq!(sandbox.rows("SELECT selector, reason FROM masks"), ["TextView#clock|changes_unpredictably"]);
    assert_eq!(sandbox.rows("SELECT seq FROM occurrences"), ["90"]);
    assert_eq!(
        sandbox.rows("SELECT action_text FROM control_health WHERE status = 'no_effect' ORDER BY 1"),
        ["tap Button \"a\"", "tap Button \"b\""]
    );
}

#[test]
fn what_an_app_does_by_design_is_not_reported() {
    let sandbox = analysed(|recorder| {
        // A menu is a list whose rows differ.
        let menu = Screen::new(
            APP,
            "Menu",
            vec![View::group("ListView", "menu", vec![View::button("row", "Open"), View::button("row", "About")])],
        );
        repeat(recorder, 40, &menu, "row", &screen("Open", &[]));
        recorder.step(&menu, menu.tap("row", 1), &screen("About", &[]));
        // Back returns to wherever one came from.
        let help = screen("Help", &[]);
        for parent in ["Often"; 20].into_iter().chain(["Seldom"]).map(|name| screen(name, &["help"])) {
            repeat(recorder, 1, &parent, "help", &help);
            recorder.step(&help, back(), &parent);
        }
        // A coin.
        repeat(recorder, 80, &screen("Coin", &["toss"]), "toss", &screen("Heads", &[]));
        repeat(recorder, 20, &screen("Coin", &["toss"]), "toss", &screen("Tails", &[]));
        // A list that is longer on one visit.
        let inbox = |rows: usize| {
            Screen::new(APP, "Inbox", vec![View::group("ListView", "mail", vec![View::button("row", "Hi"); rows])])
        };
        repeat(recorder, 30, &screen("Start", &["inbox"]), "inbox", &inbox(2));
        repeat(recorder, 1, &screen("Start", &["inbox"]), "inbox", &inbox(3));
    });
    assert_eq!(summaries(&sandbox), [""; 0]);
    assert!(sandbox.ok(&["analyze"]).out.contains("Rare outcomes of 3 events looked harmless"));
    assert_eq!(
        sandbox.rows("SELECT DISTINCT verdict FROM verdicts ORDER BY 1"),
        ["back_navigation", "own_behaviour", "too_common"]
    );
}

#[test]
fn a_finding_keeps_its_id_when_more_runs_arrive() {
    let (main, next) = (screen("Main", &["go"]), screen("Next", &[]));
    let record = |recorder: &mut Recorder| {
        repeat(recorder, 20, &main, "go", &next);
        repeat(recorder, 1, &main, "go", &Screen::new("com.example.home", "Home", vec![]));
    };
    let sandbox = analysed(record);
    let id = sandbox.value("SELECT finding_id FROM findings");
    record(&mut sandbox.recorder(1));
    sandbox.ok(&["analyze", "runs"]);
    assert_eq!(sandbox.value("SELECT finding_id, occurrences FROM findings"), format!("{id}|2"));
    assert!(summaries(&sandbox)[0].ends_with("twice it left the app for com.example.home."));
}
