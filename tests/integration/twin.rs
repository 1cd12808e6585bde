//! Twin builds, on the simulator.

use crate::support::{Sandbox, repo};

fn notes(build: &str) -> String {
    format!("sim:{}", repo(&format!("examples/notes/{build}.toml")).display())
}

#[test]
fn both_builds_get_the_same_events_and_only_the_head_is_judged() {
    let sandbox = Sandbox::new();
    let (head, base) = (notes("faulty"), notes("sound"));
    sandbox.ok(&["explore", &head, "--build", "1.0", "--against", &base, "--against-build", "2.0", "--events", "600"]);
    let steps = "SELECT r.*, s.seq, s.kind, s.text, s.target_resource_id FROM steps s JOIN runs r USING (run_id)";
    let counts = sandbox.value(&format!(
        "WITH s AS ({steps}) SELECT count(*), count(b.seq) FROM s h LEFT JOIN s b
        ON b.pair_side = 'base' AND b.pair_id = h.pair_id AND b.pair_round = h.pair_round AND b.seq = h.seq
            AND digest(b.kind, b.text, b.target_resource_id) = digest(h.kind, h.text, h.target_resource_id)
        WHERE h.pair_side = 'head' AND h.pair_round = 0"
    ));
    assert_eq!(counts, "600|600");
    let again: u32 =
        sandbox.value("SELECT sum(steps) FROM runs WHERE pair_side = 'base' AND pair_round = 1").parse().unwrap();
    assert!((60..=220).contains(&again), "{again}");
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows("SELECT build FROM app_builds WHERE is_judged"), ["1.0"]);
}

#[test]
fn builds_that_could_not_be_told_apart_or_reset_alike_are_refused() {
    let (sandbox, app) = (Sandbox::new(), notes("sound"));
    let fails =
        |more: &[&str], message| sandbox.fails(&[&["explore", &app, "--against", &app], more].concat(), 2, message);
    fails(&["--against-build", "1.0"], "both builds are called 1.0");
    fails(&["--reset", "true"], "give both --reset and --against-reset");
    fails(&["--reset", "true", "--against-reset", "true"], "would get each event twice");
}
