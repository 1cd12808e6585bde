//! The pipeline `health`.

use crate::recorder::{Screen, back, launch};
use crate::support::{APP, Sandbox, screen};

#[test]
fn lost_events_and_idle_controls_are_counted() {
    let sandbox = Sandbox::new();
    let (main, other) = (screen("Main", &["dead", "never", "either"]), screen("Other", &[]));
    let (home, browser) =
        (Screen::new("com.example.home", "Home", vec![]), Screen::new("com.example.browser", "Page", vec![]));
    let mut recorder = sandbox.recorder(0);
    for _ in 0..5 {
        recorder.step(&home, launch(APP), &main);
        recorder.step(&main, back(), &home);
    }
    recorder.step(&home, launch(APP), &main);
    for _ in 0..22 {
        recorder.step(&main, main.tap("dead", 0), &main);
    }
    recorder.step(&main, main.tap("either", 0), &other);
    recorder.step(&other, back(), &main);
    recorder.step(&main, main.tap("either", 0), &browser);
    for _ in 0..24 {
        recorder.step(&browser, back(), &browser);
    }
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["run", "health"]);

    assert_eq!(
        sandbox.rows("SELECT cause, first_seq, last_seq, screen_name FROM stuck_spans ORDER BY 2"),
        ["restart_loop|0|9|Main", "circling|12|32|Main", "outside_app|36|59|com.example.browser"],
    );
    assert_eq!(
        sandbox.value(
            "SELECT steps, restart_loop_steps, outside_steps, lost_steps, stuck_steps, outside_share FROM run_health"
        ),
        "60|10|30|35|55|0.5"
    );
    assert_eq!(
        sandbox.rows("SELECT event, tries, status FROM control_health ORDER BY 1"),
        ["touch Button#dead|22|no_effect", "touch Button#either|2|works", "touch Button#never|0|untried"],
    );
    assert_eq!(
        sandbox.value("SELECT event, outcomes, top_share, same_screen FROM unstable_events"),
        "touch Button#either|2|0.5|true"
    );
}

#[test]
fn a_lost_event_ends_a_stuck_span() {
    let sandbox = Sandbox::new();
    let (mut recorder, browser) = (sandbox.recorder(0), Screen::new("com.example.browser", "Page", vec![]));
    let events: Vec<_> = (0..50).map(|_| recorder.step(&browser, back(), &browser)).collect();
    std::fs::write(&events[25], "").unwrap();
    sandbox.ok(&["analyze", "runs"]);
    assert_eq!(sandbox.rows("SELECT first_seq, last_seq FROM stuck_spans ORDER BY 1"), ["0|24", "25|48"]);
}
