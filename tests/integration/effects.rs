//! What the analysis of effects finds in simulated apps, and what it lets pass.

use serde_json::{Value, json};

use crate::support::{Sandbox, repo};

/// The findings whose steps are mostly those at which a fault struck, with the claim that speaks for them.
const REAL: &str = "
    WITH marked AS (
        SELECT o.finding_id, max(l.message) AS fault FROM occurrences o
        LEFT JOIN logs l ON l.run_id = o.run_id AND l.seq = o.seq AND l.tag = 'fault'
        GROUP BY 1 HAVING 2 * count(l.message) >= count(*))
    SELECT DISTINCT m.fault || ' ' || s.claim FROM marked m
    JOIN surprising_steps s ON s.finding_id = m.finding_id AND s.verdict IN ('odd', 'merged') AND s.role = 'example'";

fn analysed(app: &str, events: &str) -> Sandbox {
    analysed_with_seed(app, events, "0")
}

fn analysed_with_seed(app: &str, events: &str, seed: &str) -> Sandbox {
    let (sandbox, device) = (Sandbox::new(), format!("sim:{}", repo("data/apps").join(app).display()));
    sandbox.ok(&["explore", "--device", &device, "--events", events, "--seed", seed, "--screenshots", "none"]);
    sandbox.ok(&["run", "default"]);
    sandbox
}

fn assert_finds(sandbox: &Sandbox, expected: &[&str]) {
    let real = sandbox.rows(REAL);
    assert!(expected.iter().all(|one| real.iter().any(|it| it == one)), "{real:?}");
}

#[test]
fn the_row_acted_on_is_the_one_that_changes_and_none_is_added_twice() {
    let sandbox = analysed("first/tasks.toml", "4000");
    assert_finds(&sandbox, &["tasks-tick-wrong-row hits_subject", "tasks-added-twice adds_no_twins"]);
    let cause = sandbox.rows("SELECT cause FROM findings WHERE summary LIKE '%tap Button \"Add\"%'").concat();
    assert!(cause.contains("[tap ImageButton \"Delete\" on DetailActivity] came"), "{cause}");
}

#[test]
fn typed_text_shows_up_whole_and_a_count_follows_its_list() {
    let sandbox = analysed("first/files.toml", "10000");
    assert_finds(&sandbox, &["files-rename-cuts-name copies", "files-count-late counts"]);
    // The plain method reads no text. Far down its list, it hits such a step by chance.
    sandbox.ok(&["run", "plain"]);
    let struck = "SELECT count(*) FROM findings JOIN occurrences USING (finding_id) JOIN logs USING (run_id, seq)
        WHERE message = 'files-rename-cuts-name' AND rank <= 10";
    assert_eq!(sandbox.value(struck), "0");
}

#[test]
fn loading_that_never_ends_is_told_from_slow_loading() {
    for seed in ["0", "1", "2"] {
        let sandbox = analysed_with_seed("first/shop.toml?faults=shop-cart-loads-forever", "4000", seed);
        assert_eq!(sandbox.rows(REAL), ["shop-cart-loads-forever loads"], "{seed}");
        assert_eq!(sandbox.value("SELECT count(*) FROM findings"), "1", "{seed}");
    }
}

#[test]
fn feeds_toasts_pop_ups_and_lost_events_raise_the_votes_alarms_and_not_ours() {
    for app in ["news.toml", "tasks.toml"] {
        let sandbox = analysed(app, "4000");
        assert_eq!(sandbox.rows("SELECT summary FROM findings"), [""; 0], "{app}");
        assert_ne!(sandbox.value("SELECT count(*) FROM vote_findings"), "0", "{app}");
    }
}

#[test]
fn clocks_in_a_list_may_move_on_between_two_looks() {
    assert_eq!(analysed("alarms.toml", "4000").rows("SELECT summary FROM findings"), [""; 0]);
}

#[test]
fn a_feed_is_known_even_if_some_run_typed_one_of_its_texts() {
    let (sandbox, device) = (analysed("mail.toml", "10000"), format!("sim:{}", repo("data/apps/mail.toml").display()));
    sandbox.write("copy.toml", "events = [{ tap = '#compose' }, { type = '#to', text = 'news@example.org' }]");
    sandbox.ok(&["play", "copy.toml", "--device", &device, "--screenshots", "none"]);
    sandbox.ok(&["run", "default"]);
    assert_eq!(sandbox.rows("SELECT summary FROM findings WHERE summary LIKE '%before a restart%'"), [""; 0]);
}

#[test]
fn an_edit_of_a_field_that_the_list_does_not_show_need_not_change_its_row() {
    let (sandbox, device) = (Sandbox::new(), format!("sim:{}", repo("data/apps/alarms.toml").display()));
    let (shown, unshown) = ("{ tap = '#later' }", "{ tap = '#vibrate' }");
    for run in 1..=2 {
        let label = |nth: usize| format!("{{ type = '#label', text = 'Gym {run}{nth}' }}");
        let both = |edit: &str| format!("{edit}, {unshown}");
        let mut edits =
            Vec::from_iter((0..4).flat_map(|nth| [shown.into(), label(nth), both(shown), both(&label(nth + 4))]));
        edits.insert(3 * run, unshown.into());
        let events =
            Vec::from_iter(edits.iter().map(|edit| format!("{{ tap = '#alarm' }}, {edit}, {{ tap = '#save' }}")));
        sandbox.write("edits.toml", format!("events = [{}]", events.join(", ")));
        sandbox.ok(&["play", "edits.toml", "--device", &device, "--screenshots", "none"]);
    }
    sandbox.ok(&["run", "default"]);
    assert_eq!(sandbox.rows("SELECT summary FROM findings"), [""; 0]);
}

/// Nothing in the history tells when Next goes astray.
const CORRIDOR: &str = r#"
name = "corridor"
start = "hall"
screens.hall = { view = "Button #next\nButton #other", tap.next = "open yard", tap.other = "open cellar" }
screens.yard = { view = "Text #gate\nButton #next", tap.next = "close" }
screens.cellar = { view = "Text #wine\nButton #next", tap.next = "close" }
"#;
const ASTRAY: &str = r#"
extends = "corridor.toml"

[[faults]]
id = "astray"
kind = "wrong screen"
what = "Next opens the cellar."
needs = "Chance."
when = "random < 0.03"
instead."hall.tap.next" = "open cellar"
"#;

#[test]
fn a_screen_and_control_that_break_their_habit_by_chance_are_a_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("corridor.toml", CORRIDOR);
    sandbox.write("astray.toml", ASTRAY);
    sandbox.ok(&["explore", "--device", "sim:astray.toml", "--strategy", "random", "--events", "1500"]);
    sandbox.ok(&["run", "default"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM findings"), "1");
    let struck = "SELECT DISTINCT l.message FROM occurrences LEFT JOIN logs l USING (run_id, seq)";
    assert_eq!(sandbox.rows(struck), ["astray"]);
    let told = sandbox.value("SELECT expected, got, assertion FROM findings");
    assert_eq!(told, r#"It opens YardActivity.|It opened CellarActivity.|{"kind":"route","route":"YardActivity"}"#);
    sandbox.ok(&["run", "default", "--set", "false_discovery_rate=0"]);
    assert_eq!(sandbox.value("SELECT count(*) FROM findings"), "0");
}

/// A list of `rows` rows whose first is deleted and replaced, again and again. In three runs, one deletion takes the second.
fn deletions(runs: usize, deletions: usize, rows: usize) -> Vec<String> {
    let sandbox = Sandbox::new();
    for run in 0..runs {
        let mut names = Vec::from_iter((0..rows).map(|nth| format!("r{run}n{nth}")));
        let screen = |names: &[String]| {
            let cells = |name| json!([{"class": "Text", "resource_id": "name", "text": name}, button("delete")]);
            let rows = Vec::from_iter(names.iter().map(|name| json!({"class": "Row", "children": cells(name)})));
            let list = json!({"class": "ListView", "resource_id": "items", "children": rows});
            json!({"screen": {"activity": "Main", "widgets": [{"class": "Frame", "children": [button("add"), list]}]}})
        };
        let mut lines = vec![json!({"tracelode": 1, "app": "list"}), screen(&names)];
        for nth in 0..deletions {
            names.remove(usize::from(run < 3 && nth == run));
            lines.extend([json!({"event": {"kind": "touch", "target": 5}}), screen(&names)]);
            names.push(format!("r{run}a{nth}"));
            lines.extend([json!({"event": {"kind": "touch", "target": 1}}), screen(&names)]);
        }
        sandbox.write(&format!("runs/{run}.jsonl"), lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    }
    sandbox.ok(&["ingest", "runs"]);
    sandbox.ok(&["run", "effects"]);
    sandbox.rows("SELECT usual_count, observations, assertion FROM findings")
}

fn button(name: &str) -> Value {
    json!({"class": "Button", "resource_id": name, "text": "x", "clickable": true})
}

#[test]
fn neither_many_steps_nor_many_rows_lose_a_finding_or_its_counts() {
    for (runs, each, rows) in [(42, 100, 3), (4, 8, 320)] {
        let found = deletions(runs, each, rows);
        let counts = format!(r#"{}|{}|{{"kind":"text","text":"r0n0","min":0,"max":0"#, runs * each - 3, runs * each);
        assert!(found.len() == 1 && found[0].starts_with(&counts), "{found:?}");
    }
}

#[test]
fn surprises_do_not_depend_on_the_number_of_threads() {
    let sandbox = analysed("first/notes.toml", "3000");
    let with_threads = |threads: &str| {
        sandbox.ok(&["analyze", "lake-recordings", "--lake", threads, "--threads", threads]);
        let all = "SELECT * FROM surprising_steps ORDER BY position, role, run_id, seq";
        sandbox.ok(&["sql", "--lake", threads, "--format", "csv", all]).out
    };
    let alone = with_threads("1");
    assert!(alone.contains(",odd,") && alone == with_threads("4"));
}
