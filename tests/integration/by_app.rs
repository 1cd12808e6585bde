//! Stages that compute apps apart: in batches, and only those that have changed.

use crate::farm::{self, wide_run};
use crate::support::{Sandbox, assert_same_tables, files};

const APPS: [&str; 4] = ["a", "b", "c", "d"];
/// Batches of a few thousand steps.
const TIGHT: [&str; 4] = ["--memory-limit", "256MiB", "--threads", "3"];

/// The stages that ran, and for how many apps.
fn ran(sandbox: &Sandbox, pipeline: &str) -> Vec<String> {
    let out = sandbox.ok(&["run", pipeline]).out;
    let stage = |line: &str| {
        let (_, apps) = line.split_once(" ran in ")?.1.split_once(':')?.0.split_once(" s")?;
        Some(format!("{}{apps}", line.split(' ').next()?))
    };
    out.lines().filter_map(stage).collect()
}

#[track_caller]
fn assert_is_as_a_full_run(sandbox: &Sandbox, recordings: &str) {
    let fresh = Sandbox::new();
    fresh.ok(&["ingest", sandbox.path(recordings).to_str().unwrap()]);
    fresh.ok(&["run", "default"]);
    assert_same_tables(&sandbox.tables(&[]), &fresh.tables(&[]));
    sandbox.ok(&["lake", "verify"]);
    let hashes = |sandbox: &Sandbox| {
        let manifest = std::fs::read(sandbox.path("lake/_lake/manifest.json")).unwrap();
        let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap();
        manifest["tables"]
            .as_object()
            .unwrap()
            .values()
            .map(|table| table["stage"]["content"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(hashes(sandbox), hashes(&fresh));
}

#[test]
fn a_new_run_a_new_app_and_a_grown_run_compute_their_app_alone() {
    let sandbox = Sandbox::new();
    farm::record(&sandbox, "runs", &APPS, 2, 300, 0);
    sandbox.ok(&["analyze", "runs"]);
    let whole = std::fs::read_to_string(sandbox.path("runs/c-2.jsonl")).unwrap();
    let changes: [&dyn Fn(); 3] = [
        &|| farm::record(&sandbox, "runs/later", &["b"], 1, 300, 1),
        &|| farm::record(&sandbox, "runs/new", &["bb"], 1, 300, 2),
        &|| sandbox.write("runs/c-2.jsonl", whole.clone() + "{\"event\": {\"kind\": \"key\", \"detail\": \"BACK\"}}\n"),
    ];
    for change in changes {
        change();
        sandbox.ok(&["ingest", "runs"]);
        let stages = ran(&sandbox, "default");
        assert!(stages.contains(&"moves for 1 app".to_owned()), "{stages:?}");
        let is_whole = |stage: &&String| !stage.ends_with(" for 1 app");
        assert_eq!(
            stages.iter().filter(is_whole).filter(|it| *it != "logged_runs").collect::<Vec<_>>(),
            ["app_builds", "app_crashes"]
        );
        assert_is_as_a_full_run(&sandbox, "runs");
    }
}

#[test]
fn changes_add_up_over_ingests_compaction_and_other_pipelines() {
    let sandbox = Sandbox::new();
    farm::record(&sandbox, "runs", &APPS, 1, 200, 0);
    sandbox.ok(&["analyze", "runs"]);
    for (seed, app) in (1..).zip(["a", "d"]) {
        farm::record(&sandbox, &format!("runs/{app}"), &[app], 1, 200, seed);
        sandbox.ok(&["ingest", "runs"]);
        sandbox.ok(&["lake", "compact"]);
        assert!(ran(&sandbox, "model").contains(&"moves for 1 app".to_owned()));
    }
    assert!(ran(&sandbox, "default").contains(&"behaviours for 2 apps".to_owned()));
    assert_is_as_a_full_run(&sandbox, "runs");
    let manifest = std::fs::read_to_string(sandbox.path("lake/_lake/manifest.json")).unwrap();
    assert!(!manifest.contains("changed_since"));
    assert_eq!(files(&sandbox.path("lake/moves")).len(), 1);
}

#[test]
fn batches_give_the_tables_of_one_query_also_when_the_apps_take_turns() {
    let (whole, batched) = (Sandbox::new(), Sandbox::new());
    farm::record(&whole, "runs", &["b5", "e5"], 2, 400, 0);
    for run in 0..96 {
        whole.write(
            &format!("runs/{run:02}.jsonl"),
            wide_run(&format!("{}", (b'a' + run as u8 % 8) as char), run, 100, 60),
        );
    }
    whole.ok(&["analyze", "runs"]);
    batched.ok(&["ingest", whole.path("runs").to_str().unwrap()]);
    batched.ok(&[&["run", "default"][..], &TIGHT].concat());
    let without_recordings = |sandbox: &Sandbox| sandbox.tables_where(|name| name != "widgets", &[]);
    assert_same_tables(&without_recordings(&whole), &without_recordings(&batched));
    assert!(files(&batched.path("lake/_lake/spare")).is_empty());
}

#[test]
fn a_users_stage_is_by_app_only_if_it_says_so_and_is_held_to_it() {
    let sandbox = Sandbox::new();
    farm::record(&sandbox, "runs", &APPS, 1, 50, 0);
    let stages = "[stages]\nmine = 'SELECT app, count(*) AS n FROM steps GROUP BY app'\nshares = 'SELECT app, n * 100 / sum(n) OVER () AS percent FROM mine'";
    sandbox.write("mine.toml", format!("by_app = ['mine']\n{stages}"));
    sandbox.write("moved.toml", "by_app = ['moved']\n[stages]\nmoved = \"SELECT 'x' || app AS app FROM runs\"");
    // It replaces a table that built-in stages join by run, so those must see all apps again.
    sandbox.write("merged.toml", "include = ['model']\n[stages]\nscreen_types = \"SELECT 'all' AS app, layout_id, 't' AS screen_type, 'n' AS screen_name, in_app FROM layouts\"");
    sandbox.ok(&["ingest", "runs"]);
    ["mine.toml", "moved.toml", "merged.toml"].iter().for_each(|pipeline| drop(ran(&sandbox, pipeline)));
    farm::record(&sandbox, "runs/later", &["c"], 1, 300, 1);
    sandbox.ok(&["ingest", "runs"]);

    assert_eq!(ran(&sandbox, "mine.toml"), ["mine for 1 app", "shares"]);
    assert_eq!(sandbox.rows("SELECT * FROM shares ORDER BY app"), ["a|10", "b|10", "c|70", "d|10"]);
    assert_eq!(ran(&sandbox, "merged.toml")[4..6], ["screen_types", "moves"]);
    sandbox.fails(&["run", "moved.toml"], 3, "app c: it is listed in by_app, but gives rows of another app, `xc`");
    sandbox.write("mine.toml", format!("by_app = ['min']\n{stages}"));
    sandbox.fails(&["run", "mine.toml"], 3, "has no stage or oracle `min` (did you mean `mine`?)");
    sandbox.write("mine.toml", "by_app = ['mine']\n[stages]\nmine = 'SELECT count(*) AS n FROM steps'");
    sandbox.fails(&["run", "mine.toml"], 3, "must give a text column app");
}
