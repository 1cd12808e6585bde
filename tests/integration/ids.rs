//! An id names the fault, and nothing about the runs that showed it.

use std::collections::BTreeMap;

use crate::support::Sandbox;

const PANTRY: &str = r#"
name = "pantry"
start = "list"

[screens.list]
view = '''
Toolbar "Pantry"
Button #shelf "Shelf"
Button #about "About"
'''
tap.shelf = 'open shelf'
tap.about = 'open about'

[screens.shelf]
view = '''
Toolbar "Shelf"
Text #jam "Jam"
Button #done "Done"
'''
tap.done = 'close'

[screens.about]
view = '''
Toolbar "About"
Text #version "First edition"
Button #close "Close"
'''
tap.close = 'close'
"#;

/// Two faults of one control, and one of them on another control too.
const FAULTS: &str = r#"
extends = "pantry.toml"

[[faults]]
id = "shelf-dead"
kind = "dead control"
what = "Shelf does nothing."
needs = "Chance."
when = "random < 0.04"
instead."list.tap.shelf" = "pass"

[[faults]]
id = "shelf-astray"
kind = "wrong screen"
what = "Shelf opens About."
needs = "Chance."
when = "random > 0.96"
instead."list.tap.shelf" = "open about"

[[faults]]
id = "done-dead"
kind = "dead control"
what = "Done does nothing."
needs = "Chance."
when = "random < 0.05"
instead."shelf.tap.done" = "pass"
"#;

/// It strikes under the toolbar's arrow and the key alike.
const BACK: &str = r#"
extends = "pantry.toml"

[[faults]]
id = "back-dead"
kind = "dead control"
what = "Going back does nothing."
needs = "Chance."
when = "random < 0.06"
instead."shelf.back" = "pass"
"#;

fn explored(app: &str, device: &str, seed: &str, events: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pantry.toml", app);
    sandbox.write("faults.toml", FAULTS);
    sandbox.write("back.toml", BACK);
    let choices = ["--strategy", "random", "--screenshots", "none", "--seed", seed, "--events", events];
    sandbox.ok(&[&["explore", "--device", device], &choices[..]].concat());
    sandbox
}

/// The id of each fault, after a pipeline has run.
fn ids(sandbox: &Sandbox, pipeline: &str) -> BTreeMap<String, String> {
    sandbox.ok(&["run", pipeline]);
    let rows = sandbox.rows(
        "SELECT l.message, string_agg(DISTINCT f.finding_id, ' ') FROM findings f
        JOIN occurrences o ON o.finding_id = f.finding_id
        JOIN logs l ON l.run_id = o.run_id AND l.seq = o.seq AND l.tag = 'fault' GROUP BY 1",
    );
    rows.iter().filter_map(|row| row.split_once('|')).map(|(fault, id)| (fault.to_owned(), id.to_owned())).collect()
}

#[test]
fn each_fault_has_an_id_of_its_own_that_outlasts_a_seed_more_runs_and_an_added_button() {
    let base = explored(PANTRY, "sim:faults.toml", "0", "1500");
    let known = ids(&base, "effects");
    assert_eq!(known.len(), 3, "{known:?}");
    assert_eq!(base.value("SELECT count(*), count(DISTINCT finding_id) FROM findings"), "3|3");
    assert_eq!(ids(&base, "anomalies"), known, "the vote alone");

    let with_button = PANTRY.replace("\n'''\n", "\nButton #help \"Help\"\n'''\ntap.help = 'pass'\n");
    for (name, app, seed, events) in
        [("seed", PANTRY, "1", "1500"), ("doubled", PANTRY, "0", "3000"), ("button", &with_button, "0", "2000")]
    {
        assert_eq!(ids(&explored(app, "sim:faults.toml", seed, events), "effects"), known, "{name}");
    }
}

#[test]
fn findings_that_share_an_id_are_one_and_keep_their_former_ids() {
    let sandbox = explored(PANTRY, "sim:back.toml", "0", "2000");
    for pipeline in ["effects", "anomalies"] {
        let id = &ids(&sandbox, pipeline)["back-dead"];
        let former = sandbox.value("SELECT former_id FROM findings");
        assert!(former.split(' ').count() == 2 && !former.contains(id), "{pipeline}: {former}");
        let events = "SELECT count(DISTINCT event), count(*) FROM occurrences JOIN moves USING (run_id, seq)";
        assert_eq!(sandbox.value(events), sandbox.value("SELECT 2, occurrences FROM findings"), "{pipeline}");
        let examples = sandbox.rows("SELECT finding_id, role FROM finding_examples ORDER BY role");
        assert_eq!(examples, [format!("{id}|odd"), format!("{id}|usual")], "{pipeline}");
    }
}

#[test]
fn a_fault_counts_as_looked_for_only_where_its_control_was_tried() {
    let known = ids(&explored(PANTRY, "sim:faults.toml", "0", "1500"), "effects");
    let sandbox = Sandbox::new();
    sandbox.write("pantry.toml", PANTRY);
    sandbox.ok(&["explore", "--device", "sim:pantry.toml", "--avoid", "done", "--events", "300"]);
    for pipeline in ["effects", "anomalies"] {
        sandbox.ok(&["run", pipeline]);
        let prefixes = sandbox.rows("SELECT id_prefix FROM oracle_coverage WHERE oracle = 'anomaly' AND judged > 0");
        let is_judged = |fault: &str| prefixes.iter().any(|prefix| known[fault].starts_with(prefix));
        assert_eq!(["shelf-dead", "shelf-astray", "done-dead"].map(is_judged), [true, true, false], "{pipeline}");
    }
}
