//! Tells a file that is nothing but a pasted stack from one in which a stack merely occurs.

use crate::logcat::Record;

/// A stack copied out of a log can bring a few other lines with it, and a person adds some notes.
const MOST_STRAY_LOG_LINES: u64 = 5;
const MOST_NOTES: u64 = 50;
const MOST_LINES: u64 = 20_000;
/// How lines start in Markdown, source code, a build's log and Monkey's output.
const FOREIGN_STARTS: &[&str] = &[
    "```",
    "import ",
    "package ",
    "#include",
    "def ",
    "fn ",
    "/*",
    "> Task ",
    "FAILURE: ",
    "BUILD ",
    "[INFO]",
    "[ERROR]",
    "at org.gradle.",
    "at org.apache.maven.",
    ":Monkey:",
    ":Sending ",
    ":Switch:",
    "// CRASH: ",
    "// NOT RESPONDING: ",
];

/// Counts what a file holds besides reports.
#[derive(Default)]
pub struct LineCounts {
    lines: u64,
    report_lines: u64,
    stray_log_lines: u64,
    notes: u64,
    has_report: bool,
    is_something_else: bool,
}

impl LineCounts {
    pub fn of_log() -> Self {
        LineCounts { is_something_else: true, ..LineCounts::default() }
    }

    pub fn count(&mut self, record: &Record<'_>, is_in_report: bool) {
        if !self.may_be_paste() {
            return;
        }
        self.lines += 1;
        self.has_report |= is_in_report;
        if record.level.is_none() {
            let text = record.message.trim_ascii();
            self.is_something_else |= FOREIGN_STARTS.iter().any(|start| text.starts_with(start))
                || (!is_in_report && (is_code(text) || is_from_another_log(text)))
                || (!self.has_report && text.starts_with("## "));
            self.notes += u64::from(!is_in_report);
        } else if !is_in_report {
            self.stray_log_lines += 1;
            // `Log.e` writes one line of its own above a stack. More before it, or a calmer one, make it a log.
            let is_heading = self.stray_log_lines == 1 && matches!(record.level, Some("W" | "E" | "F"));
            self.is_something_else |= !self.has_report && !is_heading;
        }
    }

    pub fn count_report(&mut self, lines: u64) {
        self.report_lines += lines;
    }

    pub fn may_be_paste(&self) -> bool {
        !self.is_something_else
            && self.stray_log_lines <= MOST_STRAY_LOG_LINES
            && self.notes <= MOST_NOTES
            && self.lines <= MOST_LINES
    }

    pub fn is_paste(&self) -> bool {
        let has_few_strays = self.stray_log_lines <= 1 || self.stray_log_lines * 10 <= self.report_lines;
        self.may_be_paste() && has_few_strays && self.report_lines * 2 >= self.lines
    }
}

fn is_code(text: &str) -> bool {
    text.ends_with(['{', ';']) || text.ends_with("\"\"\"")
}

fn is_from_another_log(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || c == '[')
        && text.split([' ', '[', ']']).any(|word| matches!(word, "DEBUG" | "INFO" | "WARN" | "ERROR"))
}
