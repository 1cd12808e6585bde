//! `tracelode sql`.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::recorder::{Screen, View, back};
use crate::support::{APP, Sandbox};

const AWKWARD: [&str; 4] = ["=1+1", "a,\"b\"\nc", "it's \u{1b}[31m", "-5"];

/// A lake with one step that adds a row to a list of awkward texts.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let list = |texts: &[&str]| {
        Screen::new(
            APP,
            "Main",
            vec![View::group("ListView", "list", texts.iter().map(|text| View::label("row", text)).collect())],
        )
    };
    sandbox.recorder(0).step(&list(&AWKWARD[..3]), back(), &list(&AWKWARD));
    sandbox.ok(&["ingest", "runs"]);
    sandbox
}

#[test]
fn text_stays_text_in_every_format() {
    let sandbox = sandbox();
    let query = "SELECT w.text FROM steps JOIN widgets w ON layout_id = after_layout WHERE idx > 1 ORDER BY idx";
    let json: Vec<serde_json::Value> =
        serde_json::from_str(&sandbox.ok(&["sql", "--format", "json", query]).out).unwrap();
    assert_eq!(json.iter().map(|row| row["text"].as_str().unwrap()).collect::<Vec<_>>(), AWKWARD);
    assert_eq!(sandbox.rows(query), ["'=1+1", AWKWARD[1], AWKWARD[2], "-5"]);
    assert!(sandbox.ok(&["sql", "--format", "csv", "--raw", query]).out.starts_with("text\n=1+1\n"));
    assert!(sandbox.ok(&["sql", query]).out.contains("it's \\u{1b}[31m"));
}

#[test]
fn empty_and_long_results_are_well_formed() {
    let sandbox = sandbox();
    let none = "SELECT seq, kind FROM steps WHERE false";
    assert_eq!(sandbox.ok(&["sql", "--format", "csv", none]).out, "seq,kind\n");
    assert_eq!(sandbox.ok(&["sql", "--format", "json", none]).out, "[]\n");
    assert!(sandbox.ok(&["sql", none]).out.contains("| seq | kind |"));
    let long = sandbox.ok(&["sql", "--format", "json", "SELECT value, NULL AS nothing FROM range(20000)"]).out;
    assert_eq!(serde_json::from_str::<Vec<serde_json::Value>>(&long).unwrap().len(), 20_000);
}

#[test]
fn show_and_describe_come_from_the_schemas() {
    let sandbox = sandbox();
    assert!(sandbox.rows("SHOW TABLES").contains(&"runs|1|One row per recorded run.".to_owned()));
    assert!(
        sandbox
            .rows("DESCRIBE steps")
            .contains(&"seq|Int32|NO|Position in the run, from 0, in order of time.".to_owned())
    );
    assert!(sandbox.rows("SHOW FUNCTIONS").iter().any(|row| row.starts_with("screen_tree(layout_id)|")));
}

#[test]
fn trees_can_be_outlined_searched_and_compared() {
    let sandbox = sandbox();
    let (before, after) =
        (sandbox.value("SELECT before_layout FROM steps"), sandbox.value("SELECT after_layout FROM steps"));
    assert_eq!(
        sandbox.rows(&format!("SELECT widget FROM screen_tree('{before}') WHERE idx < 3 ORDER BY idx")),
        ["FrameLayout", "  ListView #list", "    TextView \"=1+1\""]
    );
    assert_eq!(sandbox.value(&format!("SELECT count(*) FROM subtree('{after}', 1)")), "5");
    assert_eq!(sandbox.value("SELECT count(*) FROM find_widgets('IT''S')"), "2");
    assert_eq!(
        sandbox.value(&format!("SELECT * FROM layout_diff('{before}', '{after}')")),
        "added||5||TextView \"-5\""
    );
    sandbox.fails(&["sql", &format!("SELECT * FROM layout_diff('{before}', 'x')")], 3, "layout `x` is not among");
}

#[test]
fn the_operator_shows_in_plans_with_what_it_needs_and_its_metrics() {
    let sandbox = Sandbox::with_sample();
    let query = "SELECT * FROM mine_states((SELECT * FROM moves), min_repeats => 3)";
    let plan = sandbox.ok(&["sql", "--threads", "2", "--format", "csv", &format!("EXPLAIN {query}")]).out;
    for part in ["GroupwiseExec: mine_states, min_repeats=3", "SortExec: expr=[app@0 ASC, run_id@1 ASC, seq@2 ASC]"] {
        assert!(plan.contains(part), "{plan}");
    }
    let analysed = sandbox.ok(&["sql", "--format", "csv", &format!("EXPLAIN ANALYZE {query}")]).out;
    let line = analysed.lines().find(|line| line.contains("GroupwiseExec")).unwrap();
    assert!(
        ["output_rows=", "input_rows=500", "groups=1", "peak_mem_used="].iter().all(|metric| line.contains(metric)),
        "{line}"
    );
    let stages = sandbox.ok(&["run", "default", "--explain"]).out;
    assert_eq!(stages.matches("GroupwiseExec").count(), 11);
}

#[test]
fn the_rows_of_a_single_group_are_not_shuffled() {
    let sandbox = Sandbox::with_sample();
    let one_app = format!("'{}'", sandbox.value("SELECT app FROM runs LIMIT 1"));
    let [all, one] = ["app", &one_app].map(|app| {
        let moves = format!("SELECT {app} AS app, * EXCEPT (app) FROM moves");
        let query = format!("SELECT * FROM mine_states(({moves})) ORDER BY layout_id");
        [&format!("EXPLAIN {query}"), &query]
            .map(|sql| sandbox.ok(&["sql", "--threads", "2", "--format", "csv", sql]).out)
    });
    assert!(all[0].contains("Hash([app") && !one[0].contains("Hash([app"), "{}\n{}", all[0], one[0]);
    assert_eq!(all[1], one[1]);
}

#[test]
fn an_operator_s_columns_are_told_from_those_of_a_subquery() {
    let (sandbox, states) = (Sandbox::with_sample(), "SELECT count(*) FROM mine_states((SELECT * FROM moves))");
    let all = sandbox.value(states);
    assert_ne!(all, "0");
    assert_eq!(sandbox.value(&format!("{states} WHERE app IN (SELECT app FROM runs)")), all);
    assert_eq!(sandbox.value(&format!("{states} WHERE mine_states.app NOT IN (SELECT app FROM runs)")), "0");
}

#[test]
fn mistakes_get_errors_that_help() {
    let sandbox = sandbox();
    for (query, message) in [
        ("SELECT * FROM step", "there is no table `step` (did you mean `steps`?)"),
        ("SELEC 1", "Line: 1, Column: 1"),
        ("DELETE FROM steps", "SQL only reads the lake"),
        ("COPY runs TO 'lake/runs/x.parquet'", "SQL only reads the lake"),
        ("CREATE OR REPLACE VIEW steps AS SELECT 1", "SQL only reads the lake"),
        ("SELECT * FROM mine_states('moves')", "expected mine_states((moves), min_repeats => 2"),
        ("SELECT * FROM mine_states((SELECT * FROM steps))", "needs one column `event`"),
        (
            "SELECT * FROM mine_states((SELECT * FROM moves), rare_share => 2)",
            "rare_share must be a number from 0 to 1",
        ),
        (
            "SELECT * FROM name_controls((SELECT * FROM widgets WHERE idx <> 1), (SELECT *, before_layout AS layout_id FROM steps))",
            "has no single widget 1",
        ),
    ] {
        sandbox.fails(&["sql", query], 3, message);
    }
}

#[test]
fn statements_come_from_standard_input_and_a_closed_pipe_is_no_error() {
    let sandbox = sandbox();
    let mut command = sandbox.command(&["sql", "--format", "csv"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(b"CREATE VIEW v AS SELECT * FROM range(100000000); SELECT * FROM v;")
        .unwrap();
    let mut start = [0; 8];
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((&start, output.status.code(), output.stderr.len()), (b"value\n0\n", Some(0), 0));
}

#[test]
fn hash_distance_counts_the_bits_that_differ() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("lake")).unwrap();
    let pairs = "(VALUES (5, 5), (5, 6), (-1, 0), (NULL, 1)) t(a, b)";
    assert_eq!(
        sandbox.rows(&format!("SELECT hash_distance(a, b), hash_distance(a, 1) FROM {pairs}")),
        ["0|1", "2|1", "64|63", "|"]
    );
}
