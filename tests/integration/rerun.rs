//! `tracelode rerun`, on the simulator.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Sandbox, repo};

const OUTCOMES: &str = "SELECT outcome, count(*) FROM finding_reruns
    WHERE started_at = (SELECT max(started_at) FROM finding_reruns) GROUP BY 1 ORDER BY 1";

/// A list that can be added to and deleted from. One fault deletes the wrong row, and one crashes.
pub const PANTRY: &str = r#"
name = "pantry"
start = "list"
collections.items = { fields = { name = "" }, records = [{ name = "Rice" }, { name = "Salt" }, { name = "Oil" }] }

[screens.list]
vars = { draft = "" }
view = '''
Row
  Field #draft "What is missing?"; bind draft
  Button #add "Add"; enabled draft|trim
  Button #help "Help"
List #items; rows 20
  Row #item; for item in items
    Text #name "{{ item.name }}"
    Icon #drop "Delete"
'''
tap.add = 'add items(name = draft|trim); draft = ""'
tap.drop = 'remove item'
tap.help = 'open help'

[screens.help]
view = 'Button #done "Done"'
tap.done = 'close'
"#;
pub const PANTRY_FAULTS: &str = r#"
extends = "pantry.toml"

[[faults]]
id = "wrong-row"
kind = "wrong row"
what = "The first row is deleted in place of another."
needs = "Help was just read."
state = { helped = false }
after."help.tap.done" = 'helped = true'
after."list.tap.drop" = 'helped = false'
after."list.tap.add" = 'helped = false'
when = "helped"
instead."list.tap.drop" = 'remove items|first'

[[faults]]
id = "crash"
kind = "crash"
what = "Help crashes."
needs = "The list is empty."
when = "not items"
instead."list.tap.help" = 'crash "java.lang.IllegalStateException: empty"'
"#;

/// The sample with the finding of the vote, and a copy of its app with pieces of text replaced.
fn notes(changes: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["ingest", repo("data/notes").to_str().unwrap()]);
    sandbox.ok(&["run", "anomalies"]);
    change_notes(&sandbox, changes);
    sandbox
}

fn change_notes(sandbox: &Sandbox, changes: &[(&str, &str)]) {
    let names = ["sound.toml", "faulty.toml"];
    let mut texts = names.map(|name| fs::read_to_string(repo("examples/notes").join(name)).unwrap());
    for (old, new) in changes {
        assert!(texts.iter().any(|text| text.contains(old)), "{old}");
        texts = texts.map(|text| text.replace(old, new));
    }
    names.into_iter().zip(texts).for_each(|(name, text)| sandbox.write(name, text));
}

fn rerun(sandbox: &Sandbox, app: &str, more: &[&str]) -> String {
    sandbox.ok(&[&["rerun", "--device", &format!("sim:{app}")], more].concat()).out
}

fn report(sandbox: &Sandbox, format: &str) -> String {
    sandbox.ok(&["report", "--format", format, "--out", "-"]).out
}

#[test]
fn a_fault_reproduces_until_it_is_fixed_and_every_report_says_so() {
    let sandbox = notes(&[]);
    let recorded = || sandbox.value("SELECT count(*), (SELECT count(*) FROM layouts) AS l FROM steps");
    let before = recorded();
    let sentence = "Reproduced 5 of 5 times on build 1.0.";
    assert!(rerun(&sandbox, "faulty.toml", &[]).contains(sentence));
    assert_eq!(recorded(), before);
    for text in ["html", "sarif", "junit"].map(|format| report(&sandbox, format)) {
        assert!(text.contains(sentence), "{text}");
    }

    let id = sandbox.value("SELECT finding_id FROM findings WHERE oracle = 'anomaly'");
    rerun(&sandbox, "sound.toml", &[&id[..6], "--times", "3", "--build", "1.1"]);
    let json: Value = serde_json::from_str(&report(&sandbox, "json")).unwrap();
    let counts =
        json!({"build": "1.1", "times": 3, "reproduced": 0, "not_reproduced": 3, "unreached": 0, "obstacle": null});
    assert_eq!(json["findings"][0]["reruns"], counts);
    sandbox.ok(&["lake", "verify"]);
}

#[test]
fn a_flaky_fault_reproduces_at_times_and_alike_on_several_devices() {
    let sandbox = notes(&[("when = \"cancelled\"", "when = \"cancelled and random < 0.5\"")]);
    rerun(&sandbox, "faulty.toml", &["--times", "20"]);
    rerun(&sandbox, "faulty.toml", &["--times", "20", "--jobs", "3"]);
    let reproduced = sandbox.value("SELECT count(DISTINCT attempt) FROM finding_reruns WHERE outcome = 'reproduced'");
    let reproduced: u32 = reproduced.parse().unwrap();
    assert!((5..=15).contains(&reproduced), "{reproduced}");
    let expected = [format!("not_reproduced|{}", 20 - reproduced), format!("reproduced|{reproduced}")];
    assert_eq!(sandbox.rows(OUTCOMES), expected);
}

#[test]
fn a_changed_app_is_followed_as_far_as_it_can_be() {
    let sandbox = notes(&[
        ("records = [", "records = [{ title = \"Welcome\" }, "),
        ("notes|length < 6", "notes|length < 7"),
        ("Text #heading", "Text #banner \"New!\"\nText #heading"),
        ("Button #edit \"Edit\"", "Button #edit \"Change\""),
        ("#cancel", "#keep"),
        ("tap.cancel", "tap.keep"),
        ("[screens.main]", "[screens.main]\nresume = 'if not asked: asked = true; open rate'"),
        ("dark = false", "dark = false\nasked = false"),
        (
            "[screens.note]",
            "[screens.rate]\ndialog = true\nview = 'Button #later'\ntap.later = 'close'\n[screens.note]",
        ),
    ]);
    rerun(&sandbox, "faulty.toml", &[]);
    assert_eq!(sandbox.rows(OUTCOMES), ["reproduced|5"]);
    rerun(&sandbox, "sound.toml", &[]);
    assert_eq!(sandbox.rows(OUTCOMES), ["not_reproduced|5"]);

    change_notes(&sandbox, &[("Button #edit \"Edit\"", "Button #edit \"Edit\"; if false")]);
    let out = rerun(&sandbox, "faulty.toml", &[]);
    assert!(out.contains("could not get there 5 times") && out.contains("had no Button \"Edit\""), "{out}");
}

#[test]
fn effects_and_crashes_are_shown_exported_and_rerun_and_the_files_alone_give_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("pantry.toml", PANTRY);
    sandbox.write("faulty.toml", PANTRY_FAULTS);
    sandbox.ok(&["explore", "--device", "sim:faulty.toml", "--events", "1500", "--run-length", "30"]);
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows("SELECT oracle FROM findings ORDER BY rank"), ["crash", "effect"]);
    let effect = sandbox.value("SELECT finding_id FROM findings WHERE oracle = 'effect'");
    let html = report(&sandbox, "html");
    let article = html.split_once(&format!("id=\"finding-{effect}\"")).unwrap().1.split_once("</article>").unwrap().0;
    for part in ["Usually", "Instead", "Steps to reproduce"] {
        assert!(article.contains(part), "{part}");
    }
    assert_eq!(article.matches("<figure>").count(), 4);
    assert!(sandbox.ok(&["export", &effect, "--format", "maestro"]).out.contains("tapOn"));

    for (faults, expected) in [("crash", "crash"), ("wrong-row", "effect")] {
        rerun(&sandbox, &format!("faulty.toml?faults={faults}"), &["--times", "2", "--build", faults]);
        let reproduced = format!(
            "SELECT f.oracle FROM finding_reruns r JOIN findings f ON f.finding_id = r.finding_id
            WHERE r.build = '{faults}' AND outcome = 'reproduced'"
        );
        assert_eq!(sandbox.rows(&reproduced), [expected; 2]);
    }

    let worded = sandbox.value(
        "SELECT concat_ws(chr(10) || '     ', summary, 'Expected: ' || expected, 'Got: ' || got, cause)
        FROM findings WHERE oracle = 'effect'",
    );
    let out = sandbox.ok(&["analyze"]).out;
    assert!(
        worded.contains('\n')
            && out.contains(&format!(
                "  2. {worded}\n     Reproduced 0 of 2 times on build crash.\n     Reproduced 2 of 2 times"
            )),
        "{out}"
    );

    let results =
        || ["findings", "finding_reruns", "runs"].map(|it| sandbox.rows(&format!("SELECT * FROM {it} ORDER BY 1, 2")));
    let before = results();
    fs::remove_dir_all(sandbox.path("lake")).unwrap();
    for _ in 0..2 {
        assert!(sandbox.ok(&["analyze", "lake-recordings", "--strict"]).err.contains("Read 8 reruns."));
        assert_eq!(results(), before);
    }
}

#[test]
fn a_rerun_that_is_cut_short_or_damaged_counts_for_nothing() {
    let sandbox = notes(&[]);
    rerun(&sandbox, "faulty.toml", &["--times", "3"]);
    let edit = |nth: usize, change: fn(&str) -> String| {
        let file = format!("lake-recordings/rerun-0001/run-00000{nth}.jsonl");
        sandbox.write(&file, change(&fs::read_to_string(sandbox.path(&file)).unwrap()));
    };
    edit(1, |text| text.split_once("{\"rerun_end\"").unwrap().0.to_owned());
    edit(2, |text| text.replacen("{\"event\"", "{\"event", 1));
    fs::remove_dir_all(sandbox.path("lake")).unwrap();
    sandbox.ok(&["ingest", "lake-recordings"]);
    assert_eq!(sandbox.value("SELECT attempt, (SELECT count(*) FROM runs) AS runs FROM finding_reruns"), "3|0");
    assert_eq!(sandbox.rows("SELECT problem FROM ingest_issues ORDER BY 1"), ["damaged_line", "unfinished_rerun"]);
}

#[test]
fn what_cannot_be_rerun_is_refused_with_its_cause() {
    let sandbox = notes(&[]);
    sandbox.write("pantry.toml", PANTRY);
    let refused = |args: &[&str], code, message| sandbox.fails(&[&["rerun", "--device"], args].concat(), code, message);
    refused(&["sim:faulty.toml", "nothing"], 3, "no finding has an id that starts with `nothing`");
    refused(&["sim:faulty.toml", "--times", "0"], 2, "--times");
    refused(&["sim:pantry.toml"], 2, "the device runs pantry, which has no findings");
    refused(&["sim:faulty.toml", "--device", "sim:pantry.toml"], 2, "the devices run different apps");
    refused(&["sim:faulty.toml", "--lake", "none"], 3, "there is no lake here");
    let own = "SELECT DISTINCT 'own-1' AS finding_id, app, 'own' AS oracle, 1 AS rank, 'Odd.' AS summary FROM runs";
    sandbox.write("own.toml", format!("include = ['anomalies']\n[oracles.own]\nfindings = \"{own}\""));
    sandbox.ok(&["run", "own.toml"]);
    refused(&["sim:faulty.toml", "own"], 3, "finding own-1 cannot be rerun");
    assert!(!sandbox.path("lake-recordings").exists());
}
