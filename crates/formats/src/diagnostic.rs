//! What a parser has to say about its input.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};

/// How bad an issue is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// An input could not be read.
    Skipped,
    /// A recording refers to something that it lacks.
    Missing,
    /// An input was read with a correction.
    Repaired,
}

impl Severity {
    /// The word in `ingest_issues.severity`.
    pub fn name(self) -> &'static str {
        match self {
            Severity::Skipped => "skipped",
            Severity::Missing => "missing",
            Severity::Repaired => "repaired",
        }
    }
}

/// One thing that is wrong with a file. The message names the place and the cause, and follows the file's path.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The name in `ingest_issues.problem`.
    pub problem: &'static str,
    pub message: String,
}

impl Diagnostic {
    pub fn skipped(problem: &'static str, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Skipped, problem, message: message.into() }
    }

    pub fn missing(problem: &'static str, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Missing, problem, message: message.into() }
    }

    pub fn repaired(problem: &'static str, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Repaired, problem, message: message.into() }
    }

    /// The same with its place, or what it is about, before the message.
    pub fn prefixed(self, prefix: impl Display) -> Self {
        Diagnostic { message: format!("{prefix} {}", self.message), ..self }
    }

    pub fn of_error(error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::FileTooLarge => Diagnostic::skipped("too_large", error.to_string()),
            ErrorKind::UnexpectedEof => Diagnostic::skipped("damaged_file", format!("is cut short: {error}")),
            ErrorKind::InvalidData => Diagnostic::skipped("damaged_file", format!("is damaged: {error}")),
            _ => Diagnostic::skipped("unreadable_file", format!("cannot be read: {error}")),
        }
    }
}

/// The diagnostics about one file. It can have a million bad lines, so past the first few of a kind they are only counted.
#[derive(Debug, Default)]
pub struct Diagnostics {
    listed: Vec<Diagnostic>,
    counts: Vec<(Severity, &'static str, usize)>,
}

impl Diagnostics {
    const LISTED_OF_A_KIND: usize = 20;

    pub fn add(&mut self, diagnostic: Diagnostic) {
        let kind = (diagnostic.severity, diagnostic.problem);
        let at =
            self.counts.iter().position(|&(severity, problem, _)| (severity, problem) == kind).unwrap_or_else(|| {
                self.counts.push((kind.0, kind.1, 0));
                self.counts.len() - 1
            });
        self.counts[at].2 += 1;
        if self.counts[at].2 <= Self::LISTED_OF_A_KIND {
            self.listed.push(diagnostic);
        }
    }

    /// Whether no input had to be skipped.
    pub fn has_no_skip(&self) -> bool {
        self.counts.iter().all(|(severity, ..)| *severity != Severity::Skipped)
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(mut self) -> Self::IntoIter {
        for (severity, problem, count) in self.counts {
            if let more @ 1.. = count.saturating_sub(Self::LISTED_OF_A_KIND) {
                self.listed.push(Diagnostic { severity, problem, message: format!("has {more} more of this kind") });
            }
        }
        self.listed.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_one_kind_is_counted_and_hides_no_other() {
        let mut diagnostics = Diagnostics::default();
        (0..25).for_each(|line| diagnostics.add(Diagnostic::skipped("damaged_line", format!("line {line}"))));
        diagnostics.add(Diagnostic::repaired("invalid_text", "line 30"));
        let messages: Vec<String> = diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect();
        assert_eq!(messages[19..], ["line 19", "line 30", "has 5 more of this kind"]);
    }
}
