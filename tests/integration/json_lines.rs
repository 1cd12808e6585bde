//! Tracelode's own format.

use std::process::Command;

use base64::Engine;
use serde_json::{Value, json};

use crate::docs::blocks;
use crate::support::{APP, Ran, Sandbox, repo};
use crate::traces::{dump, png, stack};

fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

fn key(name: &str) -> Value {
    json!({"event": {"kind": "key", "detail": name}})
}

fn everything() -> Vec<Value> {
    let field = json!({"class": "EditText", "resource_id": "a:id/name", "editable": true, "bounds": [0, 0, 50.5, 20]});
    vec![
        json!({"tracelode": 1, "app": "Notes", "package": APP, "build": "7", "extra": {"device": 3}}),
        json!({"event": {"kind": "launch", "time": "2026-01-05T09:00:00+01:00"}}),
        json!({"screen": {"package": APP, "activity": ".Form", "widgets": [{"children": [field]}], "screenshot": "shots/1.png"}}),
        json!({"event": {"kind": "set_text", "target": {"resource_id": "name"}, "text": "é", "time": 1_767_603_602.5}}),
        json!({"log": {"level": "W", "tag": "Db", "message": "slow"}}),
        json!({"screen": {"xml": dump("Save"), "screenshot_base64": base64::prelude::BASE64_STANDARD.encode(png(1))}}),
        json!({"screen": {"xml": dump("Saved")}}),
        json!({"event": {"kind": "touch", "x": 5, "y": 5, "text": null}}),
        json!({"crash": {"stack": stack("save")}}),
        json!({"crash": {"stack": "TypeError: x is null\n  at save (app.js:1:2)"}}),
    ]
}

#[test]
fn every_kind_of_line_becomes_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("out/trace", lines(&everything()));
    sandbox.write("out/shots/1.png", png(0));
    let ran = sandbox.ok(&["ingest", "out", "--strict"]);
    assert_eq!(ran.err, "");
    assert_eq!(
        sandbox.value("SELECT app, package, build, format, screens FROM runs"),
        format!("Notes|{APP}|7|jsonl|3")
    );
    assert_eq!(
        sandbox.rows("SELECT kind, lifecycle, target, target_class, text, gap, after_layout IS NULL, time, file FROM steps ORDER BY seq"),
        [
            "launch|launch|||||false|2026-01-05T09:00:00|trace:2",
            "set_text||1|EditText|é||false|2026-01-05T09:00:02.500|trace:4",
            "touch||1|||screen_changed|true||trace:8",
        ]
    );
    assert_eq!(sandbox.value("SELECT max(activity), bool_and(in_app) FROM layouts"), format!("{APP}.Form|true"));
    assert_eq!(sandbox.rows("SELECT seq, file FROM screenshots ORDER BY seq"), ["0|shots/1.png", "1|trace:6"]);
    assert_eq!(sandbox.value("SELECT seq, level, tag, message FROM logs"), "1|W|Db|slow");
    assert_eq!(
        sandbox.rows("SELECT seq, kind, exception, in_app FROM crashes ORDER BY line"),
        ["2|java|java.lang.IllegalStateException|true", "2|other|TypeError|true"]
    );
    sandbox.ok(&["lake", "verify"]);
}

#[test]
fn a_bad_line_leaves_a_gap_and_a_bad_header_loses_only_its_run() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.png", png(0));
    let trace = lines(&[
        json!({"tracelode": 1, "app": "a"}),
        key("A"),
        json!({"event": {"knid": "key"}}),
        key("B"),
        json!({"screen": {"screenshot": "../secret.png"}}),
        json!({"tracelode": 2, "app": "b"}),
        key("C"),
        json!({"tracelode": 1, "app": "c"}),
        json!({"event": {"kind": "key", "detail": "D", "tiem": 1}}),
    ]);
    sandbox.write("out/t.jsonl", trace.clone() + "{\"event\": {\"ki");
    sandbox.ok(&["ingest", "out"]);
    assert_eq!(sandbox.rows("SELECT app, detail, gap FROM steps ORDER BY 2"), ["a|A|", "a|B|lost_event", "c|D|"]);
    let issues = sandbox.rows("SELECT severity, message FROM ingest_issues ORDER BY message");
    let expected = [
        "repaired|line 10: is not finished",
        "skipped|line 3: is not a line of a trace: missing field `kind`",
        "skipped|line 5: the screenshot \"../secret.png\" is not a relative path inside",
        "skipped|line 6: has format version 2",
        "repaired|line 9: the field \"tiem\" is not stored",
    ];
    assert!(
        issues.len() == 5 && issues.iter().zip(expected).all(|(issue, start)| issue.starts_with(start)),
        "{issues:#?}"
    );

    sandbox.write("out/t.jsonl", trace + &lines(&[key("E")]));
    assert!(sandbox.ok(&["ingest", "out"]).out.contains("1 grown or changed, 1 already"));
    assert_eq!(sandbox.value("SELECT count(*), (SELECT count(*) FROM ingest_issues) AS issues FROM steps"), "4|4");
}

#[test]
fn a_trace_read_after_every_line_ends_up_as_one_run() {
    let (sandbox, mut trace) = (Sandbox::new(), everything());
    trace.insert(1, json!({"screen": {"xml": dump("Home")}}));
    sandbox.write("shots/1.png", png(0));
    for written in 2..=trace.len() {
        sandbox.write("t.jsonl", lines(&trace[..written]));
        sandbox.ok(&["ingest", "t.jsonl"]);
        assert_eq!(sandbox.value("SELECT count(*) FROM runs"), "1", "after line {written}");
    }
    assert_eq!(sandbox.value("SELECT steps, (SELECT count(*) FROM crashes) FROM runs"), "3|2");
}

#[test]
fn the_example_in_the_manual_is_read_without_complaint() {
    let sandbox = Sandbox::new();
    sandbox.write("example.jsonl", blocks("docs/reference/json-lines.md", "json").concat());
    assert_eq!(sandbox.ok(&["ingest", "example.jsonl"]).err, "");
    assert_eq!(
        sandbox.value("SELECT count(*), count(target), (SELECT count(*) FROM crashes) AS crashes FROM steps"),
        "2|1|1"
    );
}

#[test]
#[ignore = "needs Python with jsonschema"]
fn the_schema_and_the_reader_object_to_the_same_lines() {
    let wrong = [
        json!({"tracelode": 1, "app": ""}),
        json!({"tracelode": 2}),
        json!({"event": {}}),
        json!({"screen": {"widgets": [{"id": "a"}]}}),
        json!({"event": {"kind": "touch", "x": 1}}),
        json!({"event": {"kind": "touch", "target": {"id": "a"}}}),
        json!({"event": {"kind": "key", "time": 1_767_603_602_000_u64}}),
        json!({"event": {"kind": "key", "time": "5 January"}}),
        json!({"screen": {"widgets": [], "xml": dump("a")}}),
        json!({"screen": {"widgets": [{"bounds": [1, 2]}]}}),
        json!({"log": {"message": "a", "level": "warn"}}),
        json!({"crash": {"stack": " "}}),
        json!({"log": {"message": "a"}, "crash": {"stack": "b"}}),
    ];
    let (sandbox, right) = (Sandbox::new(), everything());
    sandbox.write("out/t.jsonl", lines(&right) + &lines(&wrong[2..]) + &lines(&wrong[..2]));
    sandbox.write("out/shots/1.png", png(0));
    sandbox.ok(&["ingest", "out"]);
    let refused = sandbox.rows(
        "SELECT CAST(regexp_replace(message, '^line (\\d+):(?s:.*)', '\\1') AS INT) FROM ingest_issues ORDER BY 1",
    );
    assert_eq!(refused, (right.len() + 1..=right.len() + wrong.len()).map(|line| line.to_string()).collect::<Vec<_>>());

    let script = "import json, jsonschema, sys\n\
        schema = json.load(open(sys.argv[1])); jsonschema.Draft202012Validator.check_schema(schema)\n\
        is_valid = jsonschema.Draft202012Validator(schema).is_valid\n\
        for number, line in enumerate(open(sys.argv[2], encoding='utf-8'), 1): is_valid(json.loads(line)) or print(number)";
    let mut python = Command::new(std::env::var("PYTHON").unwrap_or("python3".into()));
    let ran: Ran = python
        .args(["-c", script])
        .arg(repo("schemas/trace.schema.json"))
        .arg(sandbox.path("out/t.jsonl"))
        .output()
        .unwrap()
        .into();
    assert_eq!(ran.out.lines().collect::<Vec<_>>(), refused, "{}", ran.err);
}

#[test]
fn a_picture_that_is_finished_after_its_line_is_read_the_next_time() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.jsonl",
        lines(&[json!({"tracelode": 1, "app": "a"}), json!({"screen": {"screenshot": "1.png"}}), key("A")]),
    );
    sandbox.write("1.png", "");
    sandbox.fails(&["ingest", "t.jsonl", "--strict"], 3, "is empty");
    sandbox.write("1.png", png(0));
    sandbox.ok(&["ingest", "t.jsonl", "--strict"]);
    assert_eq!(sandbox.value("SELECT count(*), (SELECT count(*) FROM images) AS images FROM runs"), "1|1");
}
