//! What an ingest did, for people.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tracelode_core::text::{count, printable, thousands};

use super::recording::{Issue, Severity};

/// What an ingest did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Runs that were new to the lake.
    pub added: usize,
    /// Runs that took the place of an older self.
    pub replaced: usize,
    /// Runs that the lake already had.
    pub unchanged: usize,
    /// Steps in the added and replacing runs.
    pub steps: usize,
    /// What was skipped, missing or repaired, by kind, worst first.
    pub problems: Vec<Problem>,
    /// Lines of logs in them.
    pub log_lines: usize,
    /// Crashes and ANRs in them.
    pub crashes: usize,
    /// Files in no known format, outside the folders of runs.
    pub passed_over: usize,
    /// The first of those.
    pub first_passed_over: Option<String>,
    /// Of all the runs met, as the lake has them.
    pub run_ids: Vec<String>,
    /// Of those that were stored.
    pub new_run_ids: Vec<String>,
    /// Reruns of findings met. They are no runs.
    pub reruns: usize,
    /// APKs that were new, that took the place of others, and that the lake had; and the instructions of the first two.
    pub apks: [usize; 3],
    pub apk_instructions: usize,
    /// The same for instruction traces.
    pub calls: CallSummary,
}

/// What an ingest did with instruction traces and base models.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CallSummary {
    /// Recordings that were new to the lake.
    pub added: usize,
    /// Recordings that took the place of an older self.
    pub replaced: usize,
    /// Recordings that the lake already had.
    pub unchanged: usize,
    /// Events in the added and replacing recordings.
    pub events: usize,
    /// Files of base models read.
    pub model_files: usize,
    /// Base models in them.
    pub models: usize,
}

impl CallSummary {
    pub(super) fn is_empty(&self) -> bool {
        self.added + self.replaced + self.unchanged + self.model_files == 0
    }
}

/// All issues of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// How bad it is.
    pub severity: Severity,
    /// The name in `ingest_issues.problem`.
    pub name: String,
    /// How many there were.
    pub count: usize,
    /// The first few, each as `path: message`.
    pub examples: Vec<String>,
}

const EXAMPLES: usize = 3;

/// Adds `more` to `problems`, which stay sorted and hold each kind once.
fn merge(problems: &mut Vec<Problem>, more: Problem) {
    match problems.binary_search_by(|known| (known.severity, &known.name).cmp(&(more.severity, &more.name))) {
        Ok(at) => {
            let known = &mut problems[at];
            known.count += more.count;
            known.examples.extend(more.examples.into_iter().take(EXAMPLES.saturating_sub(known.examples.len())));
        }
        Err(at) => problems.insert(at, more),
    }
}

pub(super) fn problems_of(issues: &[Issue]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for Issue { source, severity, problem, message } in issues {
        let examples = vec![format!("{source}: {message}")];
        merge(&mut problems, Problem { severity: *severity, name: (*problem).to_owned(), count: 1, examples });
    }
    problems
}

impl Summary {
    /// The runs that the command was about: the new ones, or else all that it met.
    pub fn brought(&self) -> &[String] {
        if self.new_run_ids.is_empty() { &self.run_ids } else { &self.new_run_ids }
    }

    pub(super) fn add_problems(&mut self, problems: &[Problem]) {
        for problem in problems {
            merge(&mut self.problems, problem.clone());
        }
    }

    /// A sentence on the files in no known format, if there were any.
    pub fn passed_over_note(&self) -> Option<String> {
        let first = printable(self.first_passed_over.as_ref()?);
        Some(format!("Passed over {} with no recording, such as {first}", count(self.passed_over, "file")))
    }

    /// Number of runs met.
    pub fn runs(&self) -> usize {
        self.added + self.replaced + self.unchanged
    }

    /// Number of inputs that could not be read.
    pub fn skipped(&self) -> usize {
        self.problems.iter().filter(|problem| problem.severity == Severity::Skipped).map(|problem| problem.count).sum()
    }
}

/// A sentence on the recordings of one kind, if there were any.
fn sentence(noun: &str, recordings: [usize; 3], stored: usize, unit: &str) -> Option<String> {
    let parts = recordings.iter().zip(["new", "grown or changed", "already in the lake"]);
    let parts: Vec<String> =
        parts.filter(|(many, _)| **many > 0).map(|(many, what)| format!("{many} {what}")).collect();
    let ending = if stored == 0 { String::new() } else { format!(", and stored {}", count(stored, unit)) };
    let all = count(recordings.iter().sum::<usize>(), noun);
    (!parts.is_empty()).then(|| format!("Read {all} ({}){ending}.", parts.join(", ")))
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let calls = &self.calls;
        let sentences = [
            sentence("run", [self.added, self.replaced, self.unchanged], self.steps, "step"),
            (self.log_lines + self.crashes > 0).then(|| {
                let crashes =
                    if self.crashes == 1 { "1 crash".into() } else { format!("{} crashes", thousands(self.crashes)) };
                format!("Their logs have {} and {crashes}.", count(self.log_lines, "line"))
            }),
            (self.reruns > 0).then(|| format!("Read {}.", count(self.reruns, "rerun"))),
            sentence("instruction trace", [calls.added, calls.replaced, calls.unchanged], calls.events, "event"),
            sentence("APK", self.apks, self.apk_instructions, "instruction"),
            (calls.model_files > 0).then(|| format!("Read {}.", count(calls.models, "base model"))),
        ];
        f.write_str(&sentences.into_iter().flatten().join(" "))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} × {}", self.severity.name(), self.count, self.name.replace('_', " "))?;
        // Unsaved screens are an everyday matter; one example says enough.
        let shown = if self.severity == Severity::Missing { 1 } else { EXAMPLES };
        self.examples.iter().take(shown).try_for_each(|example| write!(f, "\n  {}", printable(example)))
    }
}
