//! Tells a log from a document that quotes one, and takes a terminal's colours off its lines.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;?]*[A-Za-z]"));
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^#{1,6} +[^a-z ]"));
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\s*(import \S|from \S+ import |package [a-zA-Z0-9_.]+;?$|#include|/\*|<[!?a-z]|use \S+;|",
        r"(def|class|fn|func|fun|function|const|let|val|var|public|private|pub) \S.*[(={:])|",
        r#""""|'''|= *(r#*)?["`]\\?$|<<-?['"]?[A-Z]+"#
    ))
});

pub fn without_colours(line: &str) -> Cow<'_, str> {
    if line.contains('\x1b') { COLOUR.replace_all(line, "") } else { Cow::Borrowed(line) }
}

/// The lines that are not blank, whatever ends them.
pub fn lines(head: &str) -> impl Iterator<Item = &str> {
    head.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty())
}

/// Whether what stands before a log's words makes them a string, a comment or an item of a list.
pub fn is_quoting_prefix(prefix: &str) -> bool {
    prefix.contains(['"', '\'', '`'])
        || ["# ", "//", "* ", "- ", "> ", "| "].iter().any(|mark| prefix.trim_start().starts_with(mark))
}

/// Whether `head` has lines of a log, and is neither source code nor Markdown.
pub fn is_bare_log(head: &str, is_log_line: impl Fn(&str) -> bool) -> bool {
    let (mut logged, mut others, mut has_heading) = (0, 0, false);
    for line in lines(head) {
        if line.trim_start().starts_with("```") || line.trim() == "~~~" {
            return false;
        } else if is_log_line(line) {
            if has_heading && logged == 0 && line.starts_with("    ") {
                return false;
            }
            logged += 1;
        } else if logged == 0 && CODE.is_match(line) {
            return false;
        } else if !line.starts_with([' ', '/', ':', '#', '*']) {
            others += 1;
        } else {
            has_heading |= logged == 0 && HEADING.is_match(line);
        }
    }
    // A note above a log looks like a heading too, but no prose comes with it.
    logged > 0 && (!has_heading || logged > others * 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_markdown_are_no_logs() {
        let is_log = |head| is_bare_log(head, |line| line.trim() == "LOG");
        for head in ["LOG", "$ run\r\nLOG\r\n", "# Second try\nLOG\nLOG", "data=\"a.b\"\nLOG\nclass a.B: failed"] {
            assert!(is_log(head), "{head}");
        }
        let code = ["import re\nLOG", "SAMPLE = \"\"\"\nLOG", "/*\nLOG\n*/", "cat <<EOF\nLOG"];
        for head in ["", "```\nLOG", "# Notes\n\n    LOG", "# Notes\nIt prints:\nLOG"].into_iter().chain(code) {
            assert!(!is_log(head), "{head}");
        }
    }
}
