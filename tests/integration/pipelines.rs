//! The pipeline runner.

use crate::notes;
use crate::support::{APP, Sandbox, files};

fn ingested() -> Sandbox {
    let sandbox = Sandbox::new();
    notes::record(&sandbox.path("runs"), APP, 1, 30, 0);
    sandbox.ok(&["ingest", "runs"]);
    sandbox
}

/// The stages whose line in the output of `args` has `marker`.
fn stages(sandbox: &Sandbox, args: &[&str], marker: &str) -> Vec<String> {
    let out = sandbox.ok(args).out;
    out.lines().filter(|line| line.contains(marker)).map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn changing_the_z_threshold_reruns_only_the_stages_after_it() {
    let sandbox = Sandbox::with_sample();
    let after_z = [
        "verdicts",
        "odd_steps",
        "vote_examples",
        "surprising_steps",
        "finding_examples",
        "vote_findings",
        "findings",
        "occurrences",
    ];
    let before = files(&sandbox.path("lake"));
    let dry_run = ["run", "default", "--set", "z_threshold=50", "--dry-run"];
    assert_eq!(stages(&sandbox, &dry_run, "would run"), after_z);
    assert_eq!(stages(&sandbox, &dry_run, "z_threshold changed from 3.0 to 50.0"), ["verdicts"]);
    assert!(files(&sandbox.path("lake")) == before);
    assert_eq!(stages(&sandbox, &dry_run[..4], " ran in "), after_z);
    assert_eq!(sandbox.value("SELECT count(*) FROM findings WHERE oracle = 'anomaly'"), "0");
    assert_eq!(sandbox.value("SELECT count(*) FROM surprising_steps WHERE claim = 'vote'"), "0");
    // A stage whose result comes out the same does not make the next ones run.
    assert_eq!(stages(&sandbox, &["run", "default", "--set", "z_threshold=60"], " ran in "), ["verdicts"]);
}

#[test]
fn a_users_pipeline_is_ordered_by_what_it_reads_and_takes_values_as_values() {
    let sandbox = ingested();
    let pipeline = |comment: &str| {
        format!(
            "include = ['model', 'more/base.toml']\n[parameters]\nnote = 'x'\nleast = 1\n[stages]\n\
             a_last = 'SELECT count(*) AS n, $note AS note FROM z_first WHERE visits >= $least {comment}'"
        )
    };
    sandbox.write("mine.toml", pipeline(""));
    sandbox.write(
        "more/base.toml",
        "\u{feff}[stages]\r\nz_first = 'WITH s AS (SELECT * FROM states) SELECT visits FROM s, range(1)'\r\n",
    );
    let run = ["run", "mine.toml", "--set", "note=it's'; DROP TABLE runs; --"];
    let ran = stages(&sandbox, &run, " ran in ");
    let place = |table: &str| ran.iter().position(|stage| stage == table).unwrap();
    assert!(place("states") < place("z_first") && place("z_first") < place("a_last"));
    assert_eq!(
        sandbox.value("SELECT n = (SELECT count(*) FROM states), note FROM a_last"),
        "true|it's'; DROP TABLE runs; --"
    );

    sandbox.write("mine.toml", pipeline("-- only a comment"));
    assert!(stages(&sandbox, &run, " ran in ").is_empty());
    sandbox.write("mine.toml", pipeline("AND true"));
    assert_eq!(stages(&sandbox, &run, "its query changed"), ["a_last"]);
}

#[test]
fn a_built_in_pipeline_can_be_copied_and_a_stage_overridden() {
    let sandbox = ingested();
    sandbox.ok(&["run", "model"]);
    sandbox.write("copy.toml", sandbox.ok(&["run", "model", "--print"]).out);
    assert!(sandbox.ok(&["run", "copy.toml"]).out.contains("Nothing to do"));
    sandbox.write("mine.toml", "include = ['model']\n[parameters]\nrare_share = 0\n[stages]\nstate_layouts = 'SELECT app, layout_id, layout_id AS state_id, 7 AS extra FROM layouts'");
    sandbox.write("all.toml", "include = ['calibrate', 'mine.toml']");
    sandbox.ok(&["run", "all.toml"]);
    assert_eq!(sandbox.value("SELECT count(*) = (SELECT count(*) FROM layouts) FROM states"), "true");
    assert_eq!(sandbox.value("SELECT DISTINCT extra FROM state_layouts"), "7");
}

#[test]
fn a_faulty_pipeline_says_where_and_commits_nothing() {
    let sandbox = ingested();
    let before = files(&sandbox.path("lake"));
    for (text, message) in [
        ("[stages]\na = 'SELECT 1\n", "line 2"),
        ("[stage]\na = 'SELECT 1'", "unknown field `stage`"),
        ("", "has no stages"),
        ("[stages]\na = 'SELECT * FROM b'\nb = 'SELECT * FROM a'", "through each other: a, b"),
        ("[stages]\na = 'SELECT * FROM stepz'", "stage a: there is no table `stepz` (did you mean `steps`?)"),
        ("[stages]\na = 'SELECT $x'", "stage a: there is no parameter $x"),
        ("[stages]\na = 'DROP TABLE runs'", "expected one SELECT"),
        ("[stages]\nsteps = 'SELECT 1'", "ingest writes this table"),
        ("[stages]\n'../x' = 'SELECT 1'", "a table's name"),
        ("[stages]\nfindings = 'SELECT 1 AS rank'", "must give a column finding_id"),
        ("include = ['bad.toml']", "include each other"),
        (
            "[stages]\na = 'SELECT seq FROM steps'\nb = 'SELECT 1 / (seq - 20) FROM a'",
            "stage b: Arrow error: Divide by zero",
        ),
    ] {
        sandbox.write("bad.toml", text);
        sandbox.fails(&["run", "bad.toml"], 3, message);
    }
    assert!(files(&sandbox.path("lake")) == before);
}

#[test]
fn a_lost_table_is_computed_again_and_an_uncomputed_input_is_warned_of() {
    let sandbox = ingested();
    sandbox.write("mine.toml", "[stages]\nmine = 'SELECT count(*) AS n FROM states'");
    assert!(sandbox.ok(&["run", "mine.toml"]).err.contains("stage mine: states has not been computed"));
    sandbox.ok(&["run", "model"]);
    std::fs::remove_dir_all(sandbox.path("lake/moves")).unwrap();
    assert_eq!(stages(&sandbox, &["run", "model"], " ran in "), ["moves"]);
    sandbox.ok(&["lake", "verify"]);
}

#[test]
fn wrong_names_and_values_are_usage_errors() {
    let sandbox = ingested();
    sandbox.fails(&["run", "anomaly"], 2, "did you mean `anomalies`?");
    sandbox.fails(&["run", "anomalies", "--set", "z_treshold=1"], 2, "did you mean `z_threshold`?");
    sandbox.fails(&["run", "anomalies", "--set", "z_threshold=high"], 2, "`high` is not a number");
    sandbox.fails(&["run", "anomalies", "--set", "max_odd_share=15"], 2, "above the greatest value, 1");
    sandbox.fails(&["run", "anomalies", "--set", "z_threshold=nan"], 2, "not a finite number");
}
