//! What a CI job uses: SARIF, JUnit and JSON reports, baselines, and completions.

use std::fs;

use quick_xml::Reader;
use quick_xml::events::Event;
use serde_json::{Value, json};

use crate::support::{APP, Sandbox, screen};

const NOTES: &str = "com.example.notes";

fn report(sandbox: &Sandbox, format: &str, more: &[&str]) -> String {
    sandbox.ok(&[&["report", "--format", format, "--out", "-"], more].concat()).out
}

fn json_report(sandbox: &Sandbox, format: &str, more: &[&str]) -> Value {
    serde_json::from_str(&report(sandbox, format, more)).unwrap()
}

/// The names of a document's elements. It must be well formed.
fn elements(xml: &str) -> Vec<String> {
    let (mut reader, mut names) = (Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                names.push(tag.name().as_ref().to_owned());
            }
            Event::Eof => return names,
            _ => {}
        }
    }
}

/// A lake with one step of [`APP`], and no findings yet.
fn ingested() -> Sandbox {
    let (sandbox, main) = (Sandbox::new(), screen("Main", &["go"]));
    sandbox.recorder(0).step(&main, main.tap("go", 0), &main);
    sandbox.ok(&["ingest", "runs"]);
    sandbox
}

/// Writes `own.toml`, whose findings have only the columns that must exist.
fn own_oracle(sandbox: &Sandbox, ids: &[&str], summary: &str) {
    let ids = ids.iter().map(|id| format!("('{id}')")).collect::<Vec<_>>().join(", ");
    let query = format!(
        "SELECT finding_id, app, 'own' AS oracle, 1 AS rank, {summary} AS summary FROM runs, (VALUES {ids}) t(finding_id)"
    );
    sandbox.write("own.toml", format!("[stages]\nfindings = '''\n{query}\n'''\n"));
}

#[test]
fn each_format_has_the_finding_and_its_steps() {
    let sandbox = Sandbox::with_sample();
    let main = screen("Main", &["go"]);
    sandbox.recorder(0).step(&main, main.tap("go", 0), &main);
    sandbox.ok(&["analyze", "runs"]);
    let (id, summary) =
        (sandbox.value("SELECT finding_id FROM findings"), sandbox.value("SELECT summary FROM findings"));

    let json = json_report(&sandbox, "json", &[]);
    let apps = json["apps"].as_array().unwrap().iter().map(|app| json!([app["app"], app["runs"], app["steps"]]));
    assert_eq!(Value::from_iter(apps), json!([[APP, 1, 1], [NOTES, 4, 500]]));
    assert_eq!(json["apps"][0]["judged"][0], json!({"unit": "events", "judged": 0, "total": 1}));
    let finding = &json["findings"][0];
    assert_eq!([&finding["finding_id"], &finding["summary"]], [&json!(id), &json!(summary)]);
    assert_eq!(finding["occurrences"].as_array().unwrap().len(), 4);
    let steps = finding["reproduction"]["steps"].as_array().unwrap();
    let last = steps.last().unwrap();
    assert_eq!(last["seq"].to_string(), sandbox.value("SELECT seq FROM finding_examples WHERE role = 'odd'"));
    assert_eq!([&steps[0]["kind"], &last["action"]], ["launch", "tap Button \"Edit\""]);

    let run = &json_report(&sandbox, "sarif", &[])["runs"][0];
    let result = &run["results"][0];
    assert_eq!([&run["tool"]["driver"]["rules"][0]["id"], &result["ruleId"]], ["anomaly"; 2]);
    assert_eq!(result["partialFingerprints"]["primaryLocationLineHash"], id);
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "com.example.notes/NoteActivity");
    assert_eq!(result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().len(), steps.len());

    let path = sandbox.ok(&["report", "--format", "junit", "--out", "out"]).out;
    let junit = fs::read_to_string(sandbox.path(path.trim())).unwrap();
    let suites =
        "testsuite properties property testcase system-out testsuite properties property testcase failure system-out";
    assert_eq!(elements(&junit)[1..].join(" "), suites);
    assert!(junit.contains("name=\"tracelode\" tests=\"2\" failures=\"1\"") && junit.contains("Steps to reproduce"));

    assert_eq!(
        elements(&report(&sandbox, "junit", &["--app", APP])),
        ["testsuites", "testsuite", "properties", "property", "testcase", "system-out"]
    );
    assert_eq!(json_report(&sandbox, "sarif", &["--app", APP])["runs"][0]["results"], json!([]));
    sandbox.fails(&["report", "--format", "json", "--app", "com.example.note"], 2, "did you mean `com.example.notes`?");
    let html = fs::read_to_string(sandbox.path("lake/report/index.html")).unwrap();
    assert!(report(&sandbox, "html", &[]).trim() == html.trim());
}

#[test]
fn missing_or_stale_findings_give_no_report_and_no_baseline() {
    let sandbox = ingested();
    let refused = |problem: &str| {
        for format in ["sarif", "junit", "json"] {
            sandbox.fails(&["report", "--format", format], 3, problem);
            assert_eq!(sandbox.run(&["report", "--format", format, "--out", "-"]).out, "");
        }
        sandbox.fails(&["report", "--write-baseline", "accepted"], 3, problem);
        assert!(!sandbox.path("lake/report/junit.xml").exists() && !sandbox.path("accepted").exists());
    };
    refused("findings has not been computed");
    sandbox.ok(&["analyze"]);
    assert!(sandbox.path(sandbox.ok(&["report", "--format", "junit"]).out.trim()).exists());
    let other = screen("Other", &["go"]);
    sandbox.recorder(1).step(&other, other.tap("go", 0), &other);
    sandbox.ok(&["ingest", "runs"]);
    refused("findings was computed from older data");
}

#[test]
fn another_oracle_needs_no_other_table_and_its_text_stays_text() {
    let sandbox = ingested();
    own_oracle(&sandbox, &["a", "b"], "concat('</failure>&\"[x](y){0}', chr(1), chr(10), chr(65535))");
    sandbox.ok(&["run", "own.toml"]);
    let finding = &json_report(&sandbox, "json", &[])["findings"][0];
    assert_eq!(finding["summary"], "</failure>&\"[x](y){0}\u{1}\n\u{ffff}");
    assert_eq!([&finding["occurrences"], &finding["reproduction"]], [&json!([]), &Value::Null]);
    let junit = report(&sandbox, "junit", &[]);
    assert_eq!(elements(&junit)[4..], ["testcase", "failure", "testcase", "failure", "system-out"]);
    assert!(!junit.contains(['\u{1}', '\u{ffff}']));
    let run = &json_report(&sandbox, "sarif", &[])["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"].as_array().unwrap().len(), 1);
    assert!(run["results"][0]["message"]["text"].as_str().unwrap().starts_with(r#"</failure>&"\[x\](y){{0}}"#));
    assert!(report(&sandbox, "html", &[]).contains("id=\"finding-b\""));

    sandbox.write("where.toml", "[stages]\noccurrences = \"SELECT 'b' AS finding_id, app, run_id, seq FROM steps\"");
    sandbox.ok(&["run", "where.toml"]);
    let steps = &json_report(&sandbox, "json", &[])["findings"][1]["reproduction"]["steps"];
    assert_eq!(steps[0]["action"], "tap Button \"go\"");
}

#[test]
fn a_baseline_lets_only_new_findings_fail() {
    let sandbox = ingested();
    let gate = ["run", "own.toml", "--baseline", "accepted", "--fail-on-findings"];
    let accepted = || fs::read_to_string(sandbox.path("accepted")).unwrap();
    own_oracle(&sandbox, &["b", "c"], "'once'");
    assert_eq!(sandbox.run(&["run", "own.toml", "--fail-on-findings"]).code, 1);
    assert!(sandbox.ok(&["report", "--write-baseline", "accepted"]).err.contains("2 added, 0 kept, 0 removed"));
    assert!(sandbox.ok(&gate).err.contains("0 new, 2 accepted, 0 gone"));

    sandbox.write(
        "accepted",
        accepted().replacen(APP, &format!("z.other | own | a | not in this lake\n# Meant so.\n{APP}"), 1),
    );
    own_oracle(&sandbox, &["a", "b"], "'twice'");
    sandbox.fails(&gate, 1, &format!("1 new, 1 accepted, 1 gone.\n  new: {APP} | own | a | twice\n"));
    sandbox.fails(&["report", "--baseline", "accepted", "--fail-on-findings"], 1, "1 new");

    let with = ["--baseline", "accepted"];
    let json = json_report(&sandbox, "json", &with);
    let gone = json!([{"finding_id": "c", "app": APP, "oracle": "own", "summary": "once"}]);
    assert_eq!(json["baseline"], json!({"new": 1, "accepted": 1, "gone": gone}));
    assert_eq!([&json["findings"][0]["accepted"], &json["findings"][1]["accepted"]], [false, true]);
    let results = &json_report(&sandbox, "sarif", &with)["runs"][0]["results"];
    assert_eq!([&results[0]["baselineState"], &results[1]["baselineState"]], ["new", "unchanged"]);
    assert_eq!(results[0]["suppressions"], json!([]));
    assert_eq!(results[1]["suppressions"][0]["justification"], "Meant so.");
    let junit = report(&sandbox, "junit", &with);
    assert_eq!(elements(&junit)[4..], ["testcase", "failure", "testcase", "skipped", "system-out"]);
    assert!(junit.contains("tests=\"2\" failures=\"1\" errors=\"0\" skipped=\"1\""));
    let html = || fs::read_to_string(sandbox.path("lake/report/index.html")).unwrap();
    assert_eq!(html().matches("Accepted in the baseline</b> (Meant so.)").count(), 1);

    assert!(sandbox.ok(&["report", "--write-baseline", "accepted"]).err.contains("1 added, 1 kept, 1 removed"));
    let lines =
        format!("{APP} | own | a | twice\n# Meant so.\n{APP} | own | b | once\nz.other | own | a | not in this lake\n");
    assert!(accepted().ends_with(&lines), "{}", accepted());
    assert!(!html().contains("Accepted in the baseline"));
    sandbox.ok(&gate);
}

#[test]
fn analyze_takes_a_baseline_and_refuses_a_bad_one_before_any_work() {
    let sandbox = Sandbox::with_sample();
    sandbox.ok(&["report", "--write-baseline", "ci/accepted"]);
    let ran = sandbox.ok(&["analyze", "--baseline", "ci/accepted", "--fail-on-findings"]);
    assert!(ran.err.contains("0 new, 1 accepted, 0 gone"));

    let damaged = "tracelode baseline 1\n<<<<<<< HEAD\n";
    sandbox.write("damaged", damaged);
    sandbox.write("empty", "");
    for (file, problem) in [("absent", "no such baseline"), ("damaged", "damaged: line 2"), ("empty", "not a baseline")]
    {
        for command in [&["analyze", "nowhere"][..], &["run", "default"], &["report"]] {
            sandbox.fails(&[command, &["--baseline", file]].concat(), 3, problem);
        }
    }
    sandbox.fails(&["report", "--write-baseline", "damaged"], 3, "line 2");
    assert_eq!(fs::read_to_string(sandbox.path("damaged")).unwrap(), damaged);
}

#[test]
fn completions_know_the_commands_and_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = sandbox.ok(&["completions", shell]).out;
        assert!(script.contains("record-jvm") && script.contains("write-baseline"), "{shell}");
    }
    sandbox.fails(&["completions", "csh"], 2, "possible values");
}
