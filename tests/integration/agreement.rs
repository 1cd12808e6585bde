//! Specifications lifted from the JDK, against the models that STAMP's and FlowDroid's authors wrote.
//!
//! `docs/agreement.tsv` has a verdict on each disagreement. One that it lacks counts against the lifter.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::corpora::corpus;
use crate::support::{Sandbox, repo};
use crate::workloads::{RECORDED, Workloads};

const KEY: [&str; 6] = ["class", "method", "parameters", "source", "sink", "outcome"];

/// Whether the flow of each disagreement is real.
fn verdicts() -> BTreeMap<String, bool> {
    let verdict = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        (cells[..KEY.len()].join(" "), cells[7].parse().unwrap())
    };
    fs::read_to_string(repo("docs/agreement.tsv")).unwrap().lines().skip(1).map(verdict).collect()
}

#[derive(Debug, Default)]
struct Score {
    both: u32,
    real_only_ours: u32,
    false_ours: u32,
    real_only_theirs: u32,
    false_theirs: u32,
}

impl Score {
    fn add(&mut self, outcome: &str, is_real: Option<bool>) {
        *match (outcome, is_real) {
            ("both", _) => &mut self.both,
            ("only_ours", Some(true)) => &mut self.real_only_ours,
            ("only_ours", _) => &mut self.false_ours,
            (_, Some(false)) => &mut self.false_theirs,
            _ => &mut self.real_only_theirs,
        } += 1;
    }

    fn precision(&self) -> f64 {
        f64::from(self.both + self.real_only_ours) / f64::from(self.both + self.real_only_ours + self.false_ours)
    }

    /// Of their real flows, as in the thesis.
    fn recall(&self) -> f64 {
        f64::from(self.both) / f64::from(self.both + self.real_only_theirs)
    }
}

#[test]
#[ignore = "needs a JDK, libasm-java, libguava-testlib-java and the corpora"]
fn lifted_specifications_agree_with_independent_models() {
    let sandbox = Sandbox::new();
    for (_, java) in Workloads::compile(&sandbox.path("")).all() {
        let java: Vec<&str> = java.iter().map(String::as_str).collect();
        sandbox.ok(&[&["record-jvm", "--out", "traces"], &RECORDED[..], &["--", "java"], &java].concat());
    }
    sandbox.ok(&["analyze", "traces", "--strict"]);
    let covered = "SELECT count(*), count(DISTINCT class) FROM spec_methods
        WHERE class LIKE 'java.%' AND access = 'public' AND NOT is_synthetic AND flows > 0";
    let covered: Vec<u32> = sandbox.value(covered).split('|').map(|count| count.parse().unwrap()).collect();
    println!("public methods with flows, and their classes: {covered:?}");
    assert!(covered[0] >= 300 && covered[1] >= 50);

    let (verdicts, mut all) = (verdicts(), Score::default());
    for models in ["flow-models/stamp.tsv", "flow-models/flowdroid"] {
        let compared = sandbox.ok(&["specs", "compare", "--format", "json", corpus(models).to_str().unwrap()]);
        let (comparison, mut own) = (serde_json::from_str::<Value>(&compared.out).unwrap(), Score::default());
        for row in comparison["rows"].as_array().unwrap() {
            let cells = KEY.map(|column| row[column].as_str().unwrap());
            let (outcome, is_real) = (cells[5], verdicts.get(&cells.join(" ")).copied());
            if outcome != "both" && is_real.is_none() {
                println!("no verdict: {}", cells.join(" "));
            }
            own.add(outcome, is_real);
            all.add(outcome, is_real);
        }
        println!("{models}: {}\n  {own:?}: {:.4}, {:.4}", comparison["totals"], own.precision(), own.recall());
    }
    println!("together: {all:?}: precision {:.4}, recall {:.4}", all.precision(), all.recall());
    assert!(all.precision() >= 0.99 && all.recall() >= 0.97);
}
