//! Pieces of source code that JavaScript and Python have in common. Text from a trace stays text in them.

use itertools::Itertools;
use tracelode_core::text::printable;

use super::super::input::Text;

const WIDTH: usize = 116;

/// The functions that run in the page.
pub(super) const PAGE_FUNCTIONS: &str = include_str!("script/page.js");

/// A JSON string is also one of JavaScript and of Python.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A long list takes several lines.
pub(super) fn quoted_list(texts: &[String]) -> String {
    let joined = |line: String, next: String| {
        if line.len() + next.len() < WIDTH - 12 { Ok(format!("{line}, {next}")) } else { Err((line, next)) }
    };
    texts.iter().map(|text| quoted(text)).coalesce(joined).join(",\n        ")
}

/// `variable` spells the reading of a variable of the environment, given its quoted name.
pub(super) fn expression(text: &Text, variable: fn(String) -> String) -> String {
    match text {
        Text::Plain(text) => quoted(text),
        Text::Variable(name) => variable(quoted(name)),
        Text::Pieces(pieces) => pieces.iter().map(|piece| expression(piece, variable)).join(" + "),
    }
}

/// The lines of a comment, each after `mark`.
pub(super) fn comment(mark: &str, text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace().map(printable) {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{mark} {word}")),
        }
    }
    lines
}

/// Those functions of some JavaScript files that `code` calls, directly or not, with their comments.
pub(super) fn functions_for(code: &str, files: &[&str]) -> String {
    let all = Vec::from_iter(files.iter().flat_map(|file| file.split("\n\n/**").skip(1)));
    let name = |function: &str| {
        let head = function.lines().find_map(|line| line.trim_start_matches("async ").strip_prefix("function "))?;
        head.split_once('(').map(|(name, _)| name.to_owned())
    };
    let is_called = |name: &str, code: &str| {
        let calls = code.match_indices(&format!("{name}(")).any(|(at, _)| !code[..at].ends_with(char::is_alphanumeric));
        calls || [format!("({name})"), format!("${{{name}}}")].iter().any(|it| code.contains(it))
    };
    // A function calls only those that come after it.
    let mut used = String::new();
    for function in all {
        if name(function).is_some_and(|name| is_called(&name, code) || is_called(&name, &used)) {
            used += &format!("\n/**{}\n", function.trim_end());
        }
    }
    used
}
