//! Data properties: `fuzz`, the pipeline `properties`, and the tutorial.

use std::fs;

use crate::docs::blocks;
use crate::support::{Sandbox, assert_same_tables, copy_folder, repo};

/// As `fuzz` logs them, and as the pipeline finds them.
const ONLINE: &str = "SELECT run_id, message FROM logs WHERE tag = 'tracelode.verdict' ORDER BY 1, 2";
const OFFLINE: &str = "
    SELECT run_id, concat(first_seq, '-', seq, ' ', coalesce(operation, '-'), ': ', coalesce(violation, verdict))
    FROM property_checks ORDER BY 1, 2";

pub fn spec(name: &str) -> String {
    repo(&format!("data/properties/{name}.toml")).display().to_string()
}

#[track_caller]
pub fn assert_online_is_offline(sandbox: &Sandbox) {
    let online = sandbox.rows(ONLINE);
    assert!(!online.is_empty());
    assert_eq!(online, sandbox.rows(OFFLINE));
}

fn fuzzed(app: &str, properties: &str, flags: &[&str]) -> Sandbox {
    let (sandbox, device) = (Sandbox::new(), format!("sim:{}", repo(app).display()));
    sandbox.ok(&[&["fuzz", "--device", &device, "--spec", &spec(properties), "--screenshots", "none"], flags].concat());
    sandbox
}

#[test]
fn only_interleaving_finds_the_bug_of_the_paper() {
    let violations = |interleave| {
        let sandbox = fuzzed("examples/folders/faulty.toml", "folders", &["--interleave", interleave]);
        assert_ne!(
            sandbox.value("SELECT count(*) FROM property_checks WHERE operation = 'rename' AND verdict = 'held'"),
            "0"
        );
        sandbox.rows("SELECT operation, violation FROM property_examples")
    };
    assert_eq!(violations("all"), ["rename|wrong_behaviour"]);
    assert_eq!([violations("random"), violations("none")].concat(), [""; 0]);
}

#[test]
fn sound_apps_hold_every_operation_and_violate_none() {
    let apps = ["notes", "tasks", "files"].map(|app| (format!("data/apps/{app}.toml"), app));
    for (app, properties) in apps.into_iter().chain([("examples/folders/sound.toml".into(), "folders")]) {
        let sandbox = fuzzed(&app, properties, &["--events", "3000", "--fail-on-findings"]);
        let operations = fs::read_to_string(spec(properties)).unwrap().matches("[[operations]]").count();
        let held = sandbox
            .value("SELECT count(DISTINCT operation) FROM property_checks WHERE verdict = 'held' AND kind IS NOT NULL");
        assert_eq!(held, operations.to_string(), "{app}");
    }
}

#[test]
fn bugs_behind_a_refusal_or_an_empty_search_are_found() {
    for (file, bug, properties, operation) in [
        ("tasks-3", "tasks-project-not-created", "tasks", "add project"),
        ("files", "files-search-again-finds-nothing", "files", "search"),
    ] {
        let sandbox = fuzzed(&format!("data/apps/second/{file}.toml?faults={bug}"), properties, &["--events", "6000"]);
        assert!(sandbox.rows("SELECT operation FROM property_examples").contains(&operation.into()), "{bug}");
    }
}

#[test]
fn a_field_that_is_not_saved_is_named_beside_an_operation_with_the_same_tap() {
    let sandbox = Sandbox::new();
    let with_body = r##"
        [[operations]]
        name = "edit"
        kind = "update"
        events = [{ tap = "#note" }, { page = "note" }, { tap = "#edit" }, { type = "#body", field = "body" }, { tap = "#save" }]
        [data.note.fields]
        body = {}
        [data.note.pages.note]
        on = "#words"
        name = "#title"
        fields.body = "#body""##;
    sandbox.write("notes.toml", fs::read_to_string(spec("notes")).unwrap() + with_body);
    let sound = fs::read_to_string(repo("data/apps/notes.toml")).unwrap();
    sandbox.write("sound.toml", &sound);
    sandbox.write("faulty.toml", sound.replace("note.body = body; close", "close"));
    let fuzz = |app: &str| {
        sandbox.ok(&[
            "fuzz",
            "--device",
            &format!("sim:{app}.toml"),
            "--app",
            app,
            "--spec",
            "notes.toml",
            "--screenshots",
            "none",
        ]);
        let verdicts = "SELECT DISTINCT operation, verdict, field FROM property_checks WHERE verdict <> 'unknown'";
        sandbox.rows(&format!("{verdicts} AND operation IN ('edit', 'rename') AND app = '{app}' ORDER BY 1, 2"))
    };
    assert_eq!(fuzz("sound"), ["edit|held|", "rename|held|"]);
    assert!(fuzz("faulty").contains(&"edit|violated|body".into()));
    assert_online_is_offline(&sandbox);
    let [finding] = &sandbox.rows("SELECT app, expected, got, assertion FROM findings")[..] else { panic!() };
    let [app, expected, got, assertion] = finding.split('|').collect::<Vec<_>>()[..] else { panic!("{finding}") };
    assert!(app == "faulty" && expected.contains("`body`") && got.starts_with("`body` \""), "{finding}");
    // No text can be looked for where the body should have been emptied.
    let kind = if expected.ends_with("no `body`") { "differs" } else { "contains" };
    assert_eq!(serde_json::from_str::<serde_json::Value>(assertion).unwrap()["kind"], kind, "{finding}");
}

#[test]
fn the_recordings_alone_give_the_online_verdicts() {
    for (app, properties) in [("first/tasks", "tasks"), ("second/files-5", "files"), ("second/notes-2", "notes")] {
        let sandbox = fuzzed(&format!("data/apps/{app}.toml"), properties, &["--run-length", "37", "--jobs", "2"]);
        assert_online_is_offline(&sandbox);
        assert_ne!(sandbox.value("SELECT count(*) FROM findings"), "0", "{app}");
        let before = sandbox.tables(&["source"]);
        fs::remove_dir_all(sandbox.path("lake")).unwrap();
        sandbox.ok(&["ingest", "lake-recordings"]);
        sandbox.ok(&["run", "properties", "--set", &format!("spec={}", spec(properties)), "--threads", "1"]);
        assert_same_tables(&before, &sandbox.tables(&["source"]));
    }
}

#[test]
fn a_run_is_followed_across_the_batches_that_are_checked_at_once() {
    let flags = ["--events", "40000", "--run-length", "15000", "--threads", "1"];
    let sandbox = fuzzed("data/apps/tasks.toml", "tasks", &flags);
    assert_eq!(sandbox.value("SELECT max(steps) FROM runs"), "15000");
    assert_online_is_offline(&sandbox);
}

#[test]
fn the_lake_keeps_the_file_and_a_change_to_it_reruns_the_check() {
    let sandbox = fuzzed("examples/folders/faulty.toml", "folders", &["--fail-fast"]);
    let count = || sandbox.value("SELECT count(*) FROM findings WHERE oracle = 'property'");
    sandbox.ok(&["analyze"]);
    assert_eq!(count(), "1");
    let report = fs::read_to_string(sandbox.path("lake/report/index.html")).unwrap();
    assert!(report.contains("class=\"moment violated\"") && report.contains("<dt>expected</dt>"));

    // Quotes must reach the operator as they are.
    let text = fs::read_to_string(spec("folders")).unwrap().replace("name = \"rename\"", "name = \"it's ''so''\"");
    sandbox.write("mine.toml", text);
    sandbox.ok(&["lake", "forget", "--spec", &spec("folders")]);
    sandbox.ok(&["run", "properties", "--set", "spec=mine.toml"]);
    assert_eq!(sandbox.value("SELECT operation FROM property_examples"), "it's ''so''");
    assert!(sandbox.ok(&["run", "properties", "--set", "spec=mine.toml"]).out.contains("Nothing to do"));
    sandbox.write("mine.toml", sandbox.read("mine.toml").replace("it's", "it is"));
    assert!(sandbox.ok(&["run", "properties", "--set", "spec=mine.toml"]).out.contains("property_files changed\n"));
    assert_eq!(sandbox.value("SELECT operation FROM property_examples"), "it is ''so''");
}

#[test]
fn a_wrong_or_idle_file_is_told_of() {
    let sandbox = Sandbox::with_sample();
    sandbox.write("bad.toml", "[data.a]\nrows = '#a b'\n[[operations]]\nname = 'x'\nkind = 'read'\nevents = []");
    sandbox.fails(&["property", "check", "bad.toml"], 3, "bad.toml:2:8: a widget is written");
    sandbox.fails(&["run", "properties", "--set", "spec=bad.toml"], 2, "bad.toml:2:8:");
    sandbox.fails(&["fuzz", "--device", "sim:none", "--spec", "bad.toml"], 3, "bad.toml:2:8:");
    sandbox.fails(&["run", "properties"], 3, "--set spec=FILE");
    let idle = sandbox.ok(&["run", "properties", "--set", &format!("spec={}", spec("todomvc"))]);
    assert!(idle.err.contains("no operation of the property file could be judged"), "{}", idle.err);
    let checked = sandbox.ok(&["property", "check", &spec("todomvc")]);
    assert!(checked.out.contains("\n  #new-todo\n"));
    assert!(checked.err.contains("gets no verdict: no run has its events in their order"), "{}", checked.err);
}

#[test]
fn the_tutorial_runs_and_prints_what_it_says() {
    let sandbox = Sandbox::new();
    copy_folder(&repo("examples/folders"), &sandbox.path("examples/folders"));
    sandbox.write("folders.toml", &blocks("docs/guides/properties.md", "toml")[0]);
    sandbox.write("owners.toml", &blocks("docs/guides/properties.md", "toml")[1]);
    sandbox.ok(&["property", "check", "owners.toml"]);
    let mut printed = String::new();
    for line in blocks("docs/guides/properties.md", "sh").concat().lines() {
        let (words, quoted) = line.strip_prefix("tracelode ").unwrap().split_once(" '").unwrap_or((&line[10..], ""));
        let args: Vec<&str> = words.split(' ').chain(quoted.strip_suffix('\'')).collect();
        printed += &sandbox.ok(&args).out;
    }
    assert!(printed.contains(blocks("docs/guides/properties.md", "text")[0].trim()), "{printed}");
    let at = |sentence| printed.find(sentence).unwrap_or_else(|| panic!("{printed}"));
    assert!(at("Reproduced 5 of 5") < at("Reproduced 0 of 5"));
    let by_chance = [
        "sql",
        "--lake",
        "old",
        "--format",
        "csv",
        "SELECT DISTINCT operation FROM property_checks WHERE verdict = 'held'",
    ];
    assert!(sandbox.ok(&by_chance).out.contains("\nrename\n"));
    sandbox.ok(&["property", "check", "suggested.toml"]);
}
