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
    assert!((25..=300).contains(&again), "{again}");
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

/// The sample app with one fault that strikes every time, as a device.
pub fn notes_with(sandbox: &Sandbox, fault: &str) -> String {
    sandbox.write("sound.toml", std::fs::read(repo("examples/notes/sound.toml")).unwrap());
    let header = "extends = 'sound.toml'\n[[faults]]\nid = 'planted'\nkind = 'planted'\nwhat = 'Planted.'\nneeds = 'Nothing.'\nwhen = 'true'";
    sandbox.write("head.toml", format!("{header}\n{fault}\n"));
    "sim:head.toml".into()
}

const FINDINGS: &str =
    "SELECT finding_id, summary, expected, got, assertion FROM findings WHERE oracle = 'twin' ORDER BY rank";

#[test]
fn a_regression_is_one_finding_that_comes_back_in_the_head_alone() {
    for (fault, got) in [
        ("instead.'note.tap.edit' = 'pass'", "It changes nothing."),
        ("instead.'main.tap.settings' = 'open editor'", "It is at "),
        ("instead.'confirm.tap.confirm' = 'close to main'", "It shows "),
    ] {
        let sandbox = Sandbox::new();
        let head = notes_with(&sandbox, fault);
        sandbox.ok(&["explore", &head, "--build", "1.1", "--against", &notes("sound"), "--events", "400"]);
        sandbox.ok(&["run", "twins"]);
        let found = sandbox.value(FINDINGS);
        let [id, _, _, told, assertion] = found.split('|').collect::<Vec<_>>()[..] else { panic!("{found}") };
        assert!(told.starts_with(got), "{found}");
        serde_json::from_str::<tracelode_core::trace::Assertion>(assertion).unwrap();
        for (device, build) in [(&head, "1.1"), (&notes("sound"), "1.0")] {
            sandbox.run(&["rerun", id, "--device", device, "--build", build, "--times", "1"]);
        }
        let outcomes = sandbox.rows("SELECT build, outcome FROM finding_reruns ORDER BY build");
        assert_eq!(outcomes, ["1.0|not_reproduced", "1.1|reproduced"], "{found}");
    }
}

#[test]
fn analyze_on_the_recordings_and_compare_give_the_same_finding() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::new());
    sandbox.ok(&["explore", &notes("faulty"), "--build", "1.1", "--against", &notes("sound"), "--events", "1000"]);
    let ran = sandbox.run(&["compare", "1.0", "1.1", "--fail-on-findings"]);
    let summary =
        "On NoteActivity, tap Button \"Edit\": the base build is at EditorActivity, but the head build changes nothing";
    assert!(
        ran.code == 1 && ran.out.contains("1 difference between 1.0 and 1.1") && ran.out.contains(summary),
        "{}{}",
        ran.out,
        ran.err
    );
    other.ok(&["analyze", sandbox.path("lake-recordings").to_str().unwrap()]);
    assert_eq!(other.value(FINDINGS), sandbox.value(FINDINGS));
}

#[test]
fn two_copies_of_a_build_do_not_differ() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["explore", &notes("faulty"), "--against", &notes("faulty"), "--events", "500"]);
    let ran = sandbox.ok(&["compare", "base", "1.0", "--fail-on-findings"]);
    assert_eq!(ran.out, "Found no difference between base and 1.0.\n");
    assert!(ran.err.contains("500 of 500 steps against the base build"), "{}", ran.err);
}
