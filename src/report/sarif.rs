//! The findings as SARIF 2.1.0.

use std::collections::BTreeSet;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};
use tracelode_core::text::printable;

use super::built_in::Oracle;
use super::findings::{Finding, Findings};
use super::taint::PathStep;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RESERVED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub(super) fn render(findings: &Findings) -> Json {
    let oracles: BTreeSet<&str> = findings.findings.iter().map(|finding| finding.oracle.as_str()).collect();
    let result = |finding: &Finding| {
        let rule_index = oracles.range(..finding.oracle.as_str()).count();
        result(finding, rule_index, findings.baseline.is_some())
    };
    let notification = |level: &str, text: String| json!({ "level": level, "message": { "text": literal(&text) } });
    let warnings = findings.warnings.iter().map(|warning| notification("warning", warning.to_string()));
    let headlines = findings.apps.iter().map(|app| notification("note", format!("{}: {}", app.app, app.headline)));
    let notifications: Vec<Json> = warnings.chain(headlines).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Tracelode",
                "version": env!("CARGO_PKG_VERSION"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": oracles.iter().copied().map(rule).collect::<Vec<_>>(),
            }},
            "results": findings.findings.iter().map(result).collect::<Vec<_>>(),
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
            "properties": { "headline": findings.headline, "apps": findings.apps },
        }],
    })
}

fn level(oracle: &str) -> &'static str {
    Oracle::named(oracle).map_or("warning", |known| &known.level)
}

fn rule(oracle: &str) -> Json {
    let other = format!("Finding of the oracle {oracle}");
    let (title, about) = match Oracle::named(oracle) {
        Some(known) => (known.title.as_str(), known.about.as_str()),
        None => (other.as_str(), "A pipeline found a suspected bug in recorded runs."),
    };
    json!({
        "id": oracle,
        "shortDescription": { "text": literal(title) },
        "fullDescription": { "text": about },
        "help": { "text": "Follow the steps to reproduce. If the behaviour is intended, accept it with `tracelode report --write-baseline FILE`." },
        "defaultConfiguration": { "level": level(oracle) },
    })
}

fn result(finding: &Finding, rule_index: usize, has_baseline: bool) -> Json {
    let mut lines = vec![finding.summary.clone()];
    lines.extend(finding.paragraphs().flat_map(|paragraph| [String::new()].into_iter().chain(paragraph)));
    let mut result = json!({
        "ruleId": finding.oracle,
        "ruleIndex": rule_index,
        "level": level(&finding.oracle),
        "message": { "text": lines.iter().map(|line| literal(line)).join("\n") },
        "locations": [{ "physicalLocation": place(finding) }],
        // GitHub reads the second only.
        "partialFingerprints": { "findingId/v1": finding.finding_id, "primaryLocationLineHash": finding.finding_id },
        "properties": { "app": finding.app, "rank": finding.rank },
    });
    let Finding { cause, build, expected, got, verdict, .. } = finding;
    let optional = json!({ "cause": cause, "build": build, "expected": expected, "got": got, "verdict": verdict });
    for (name, value) in optional.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        result["properties"][name] = value.clone();
    }
    if let Some(reruns) = &finding.reruns {
        result["properties"]["reruns_by_build"] = json!(finding.reruns_by_build);
        result["properties"]["reruns"] = json!(reruns);
    }
    if let Some(frame) = finding.crash.as_ref().and_then(|crash| crash.frame.as_ref()) {
        result["locations"][0]["logicalLocations"] = json!([{ "fullyQualifiedName": frame }]);
    }
    if !finding.occurrences.is_empty() {
        result["occurrenceCount"] = json!(finding.occurrences.len());
    }
    if let Some(steps) =
        finding.shortest.as_ref().map(|it| &it.steps).or(finding.reproduction.as_ref().map(|it| &it.steps))
    {
        let steps = steps.iter().map(|step| {
            json!({ "location": { "physicalLocation": place(finding), "message": { "text": literal(&step.in_words()) } } })
        });
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps.collect::<Vec<_>>() }] }]);
    }
    if let Some(sink) = finding.path.last() {
        let steps: Vec<Json> =
            finding.path.iter().map(|step| json!({ "location": code_location(finding, step) })).collect();
        result["locations"] = json!([code_location(finding, sink)]);
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps }] }]);
    }
    if has_baseline {
        let justification = finding.reason.as_deref().unwrap_or("Accepted in the baseline.");
        let suppression = json!({ "kind": "external", "status": "accepted", "justification": justification });
        result["baselineState"] = json!(if finding.accepted { "unchanged" } else { "new" });
        result["suppressions"] = json!(finding.accepted.then_some(suppression).as_slice());
    }
    result
}

/// Code scanning wants a relative path, and opens a new alert when that changes. A finding has no source line, and
/// its trace files have other names in every run, so the path is made of the app and the screen. A crash can happen on
/// several screens, so its exception stands in.
fn place(finding: &Finding) -> Json {
    let within = finding.crash.as_ref().map(|crash| &crash.exception).or(finding.screen.as_ref());
    let names = [&finding.app].into_iter().chain(within).filter(|name| !name.is_empty());
    json!({
        "artifactLocation": { "uri": uri(names.map(String::as_str)) },
        "region": { "startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1 },
    })
}

/// The source file under its package, which code scanning looks for below the repository's root.
fn code_location(finding: &Finding, step: &PathStep) -> Json {
    let mut physical = place(finding);
    if let Some(file) = &step.file {
        physical = json!({ "artifactLocation": { "uri": uri(file.split('/')) }, "region": { "startLine": step.line.unwrap_or(1).max(1) } });
    }
    json!({
        "physicalLocation": physical,
        "logicalLocations": [{ "fullyQualifiedName": step.method }],
        "message": { "text": literal(&step.words) },
    })
}

fn uri<'a>(segments: impl Iterator<Item = &'a str>) -> String {
    segments.map(|segment| utf8_percent_encode(segment, RESERVED_IN_PATH)).join("/")
}

/// In a message, braces would start a placeholder and brackets a link.
fn literal(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    escapes.iter().fold(printable(text), |text, (plain, escaped)| text.replace(plain, escaped))
}
