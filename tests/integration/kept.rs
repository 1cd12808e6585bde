//! Findings add up: no command erases what another oracle found, or what a baseline accepts of it.

use std::fs;

use crate::properties::spec;
use crate::script::help;
use crate::support::{Sandbox, repo};

const ORACLES: &str = "SELECT DISTINCT app, oracle FROM findings ORDER BY 1, 2";
pub const OWN_ORACLE: &str = "
[parameters]
page = 'Oops'

[oracles.pages]
findings = \"\"\"
SELECT DISTINCT 'page-' || digest(app, $page) AS finding_id, app, 1 AS rank, 'It shows ' || $page AS summary
FROM layouts WHERE ends_with(activity, $page)\"\"\"
occurrences = \"\"\"
SELECT 'page-' || digest(s.app, $page) AS finding_id, s.app, s.run_id, s.seq
FROM steps s JOIN layouts l ON l.layout_id = s.after_layout WHERE ends_with(l.activity, $page)\"\"\"
";

pub fn sim(file: &str) -> String {
    format!("sim:{}", repo(file).display())
}

fn with_help() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("help.jsonl", help("help", Some("1"), 0, "Faq", true));
    sandbox.ok(&["analyze", "help.jsonl"]);
    sandbox
}

fn fuzz(sandbox: &Sandbox, app: &str, properties: &str, flags: &[&str]) -> i32 {
    sandbox
        .run(&[&["fuzz", "--device", &sim(app), "--spec", &spec(properties), "--screenshots", "none"], flags].concat())
        .code
}

#[test]
fn fuzzing_one_app_keeps_the_findings_of_another() {
    let sandbox = with_help();
    assert_eq!(fuzz(&sandbox, "examples/folders/sound.toml", "folders", &["--fail-on-findings"]), 1);
    assert_eq!(sandbox.rows("SELECT oracle FROM findings WHERE app = 'help' OR oracle = 'property'"), ["anomaly"]);
}

#[test]
fn the_lake_forgets_a_property_file_only_when_it_is_told_to() {
    let sandbox = with_help();
    let has_violation = || sandbox.rows(ORACLES).contains(&"folders|property".to_owned());
    assert_eq!(fuzz(&sandbox, "examples/folders/faulty.toml", "folders", &[]), 0);
    assert_eq!(fuzz(&sandbox, "data/apps/notes.toml", "notes", &["--events", "300"]), 0);
    assert!(has_violation());
    sandbox.write("next.jsonl", help("help", Some("2"), 1, "Chat", false));
    sandbox.ok(&["ingest", "next.jsonl"]);
    sandbox.ok(&["run", "compare", "--set", "base=1", "--set", "head=2"]);
    assert!(has_violation());
    sandbox.ok(&["lake", "forget", "--app", "help"]);
    sandbox.ok(&["analyze"]);
    assert!(has_violation());
    assert_eq!(sandbox.rows("SELECT DISTINCT app FROM property_checks ORDER BY 1"), ["folders", "notes"]);

    sandbox.fails(&["lake", "forget", "--spec", "other.toml"], 2, "keeps no property file");
    sandbox.ok(&["lake", "forget", "--spec", &spec("folders")]);
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows("SELECT DISTINCT app FROM property_checks"), ["notes"]);
}

#[test]
fn a_comparison_and_an_analysis_keep_each_others_findings() {
    let sandbox = with_help();
    sandbox.write("next.jsonl", help("help", Some("2"), 1, "Chat", true));
    sandbox.ok(&["analyze", "next.jsonl"]);
    sandbox.ok(&["run", "compare", "--set", "base=1", "--set", "head=2"]);
    let both = ["help|anomaly", "help|compare"];
    assert_eq!(sandbox.rows(ORACLES), both);
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows(ORACLES), both);
    // Neither build is the newest any longer.
    sandbox.write("last.jsonl", help("help", Some("3"), 2, "Chat", false));
    sandbox.ok(&["analyze", "last.jsonl", "--fail-on-findings"]);
}

#[test]
fn a_users_oracle_and_its_accepted_line_outlast_analyze_and_its_own_file() {
    let sandbox = with_help();
    sandbox.write("own.toml", OWN_ORACLE);
    sandbox.ok(&["run", "own.toml"]);
    sandbox.ok(&["report", "--write-baseline", "accepted"]);
    let accepted = sandbox.read("accepted").replace("help | pages |", "# By design.\nhelp | pages |");
    assert!(accepted.contains("# By design.") && accepted.contains("help | anomaly |"), "{accepted}");
    sandbox.write("accepted", &accepted);
    fs::remove_file(sandbox.path("own.toml")).unwrap();
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows(ORACLES), ["help|anomaly", "help|pages"]);

    sandbox.fails(&["lake", "forget", "--oracle", "page"], 2, "pages");
    sandbox.ok(&["lake", "forget", "--oracle", "pages"]);
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows(ORACLES), ["help|anomaly"]);
    sandbox.ok(&["report", "--write-baseline", "accepted"]);
    assert_eq!(sandbox.read("accepted"), accepted);
}

#[test]
fn two_pipelines_each_get_their_own_value_of_a_parameter() {
    let sandbox = with_help();
    sandbox.write("one.toml", OWN_ORACLE);
    sandbox.write("two.toml", OWN_ORACLE.replace("Oops", "Faq").replace("oracles.pages", "oracles.others"));
    for command in [&["run", "one.toml"][..], &["run", "two.toml"], &["analyze"]] {
        sandbox.ok(command);
    }
    let own = "SELECT oracle, summary FROM findings WHERE oracle <> 'anomaly' ORDER BY 1";
    assert_eq!(sandbox.rows(own), ["others|It shows Faq", "pages|It shows Oops"]);
}

#[test]
fn a_value_that_was_set_holds_until_its_pipeline_runs_again() {
    let sandbox = with_help();
    sandbox.write("own.toml", OWN_ORACLE);
    sandbox.ok(&["run", "anomalies", "--set", "z_threshold=1000"]);
    sandbox.ok(&["run", "own.toml"]);
    assert_eq!(sandbox.rows(ORACLES), ["help|pages"]);
    sandbox.ok(&["analyze"]);
    assert_eq!(sandbox.rows(ORACLES), ["help|anomaly", "help|pages"]);
}

#[test]
fn a_users_finding_is_rerun_on_each_build_and_exported() {
    let (sandbox, device) = (Sandbox::new(), sim("examples/notes/sound.toml"));
    sandbox.ok(&["explore", "--device", &device, "--events", "200", "--screenshots", "none"]);
    sandbox.write("own.toml", format!("include = ['default']{}", OWN_ORACLE.replace("Oops", "EditorActivity")));
    sandbox.ok(&["run", "own.toml"]);
    for (build, times) in [("1.0", "2"), ("1.1", "4"), ("1.1", "3")] {
        sandbox.ok(&["rerun", "page-", "--device", &device, "--build", build, "--times", times]);
    }
    let report = sandbox.ok(&["report", "--format", "junit", "--out", "-"]).out;
    let reruns: Vec<&str> = report.lines().filter(|line| line.starts_with("Reproduced")).collect();
    assert_eq!(reruns, ["Reproduced 2 of 2 times on build 1.0.", "Reproduced 3 of 3 times on build 1.1."]);
    assert!(sandbox.ok(&["export", "page-", "--format", "adb"]).out.contains("input tap"));
}
