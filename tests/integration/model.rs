//! The pipelines `model` and `calibrate`.

use std::fs;

use crate::recorder::{Screen, View, back, launch};
use crate::support::{APP, Sandbox, screen};

const EDGES: &str = "SELECT f.name, event, t.name, observations, usual FROM transitions
    JOIN states f ON f.state_id = from_state JOIN states t ON t.state_id = to_state ORDER BY 1, 2, 3";

#[test]
fn rows_share_an_event_and_a_rare_outcome_stays_as_evidence() {
    let sandbox = Sandbox::new();
    let list = |rows: usize| {
        Screen::new(
            APP,
            "List",
            vec![View::group("ListView", "list", (0..rows).map(|row| View::button("row", &row.to_string())).collect())],
        )
    };
    let mut recorder = sandbox.recorder(0);
    for rows in 2..12 {
        let (before, after) = (list(rows), screen(if rows == 5 { "Error" } else { "Item" }, &[]));
        recorder.step(&before, before.tap("row", rows - 1), &after);
    }
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["run", "model"]);
    assert_eq!(sandbox.rows("SELECT name, layouts FROM states ORDER BY 1"), ["Error|1", "Item|1", "List|10"]);
    assert_eq!(
        sandbox.rows(EDGES),
        ["List|touch ListView#list/*Button#row|Error|1|false", "List|touch ListView#list/*Button#row|Item|9|true"]
    );
}

#[test]
fn no_edge_spans_a_gap() {
    let sandbox = Sandbox::new();
    let screens = ["A", "B", "C", "D"].map(|name| screen(name, &[]));
    let mut recorder = sandbox.recorder(0);
    let events: Vec<_> = screens.windows(2).map(|pair| recorder.step(&pair[0], back(), &pair[1])).collect();
    fs::write(&events[1], "").unwrap();
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["run", "model"]);
    assert_eq!(sandbox.rows(EDGES), ["A|key BACK|B|1|true", "C|key BACK|D|1|true"]);
}

#[test]
fn plans_lead_to_the_rare_state_and_try_each_of_its_events() {
    let sandbox = Sandbox::new();
    let (main, rare) = (screen("Main", &["open", "idle"]), screen("Rare", &["left", "right"]));
    let mut recorder = sandbox.recorder(0);
    recorder.step(&Screen::new("other", "Home", vec![]), launch(APP), &main);
    for _ in 0..15 {
        recorder.step(&main, main.tap("idle", 0), &main);
    }
    recorder.step(&main, main.tap("open", 0), &rare);
    recorder.step(&rare, rare.tap("left", 0), &rare);
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["run", "calibrate", "--set", "walks=1"]);
    assert_eq!(
        sandbox.rows(
            "SELECT purpose, string_agg(event, ', ' ORDER BY seq) FROM plans GROUP BY plan_id, purpose ORDER BY 2"
        ),
        [
            "walk|touch Button#open",
            "extension|touch Button#open, key BACK",
            "extension|touch Button#open, touch Button#left",
            "extension|touch Button#open, touch Button#right",
        ],
    );
    assert_eq!(
        sandbox.rows("SELECT selector, observations, needed FROM coverage WHERE kind = 'touch' ORDER BY 1"),
        ["Button#idle|15|0", "Button#left|1|11", "Button#open|1|11", "Button#right|0|12"],
    );
}

#[test]
fn the_seed_decides_the_walks() {
    let sandbox = Sandbox::with_sample();
    let plans = |seed: &str| {
        sandbox.ok(&["run", "calibrate", "--seed", seed]);
        sandbox.rows("SELECT plan_id FROM plans WHERE seq = 0 ORDER BY 1")
    };
    let first = plans("1");
    assert!(first != plans("2") && first == plans("1"));
}
