//! The strings of a file that hold outlines and scripts: their lines, nesting and punctuation.

use std::fmt::{self, Display};
use std::sync::Arc;

use tracelode_core::text::{printable, suggestion};
use tracelode_core::{Error, Result};

const MAX_NESTING: usize = 20;
const MAX_LINE: usize = 1000;

#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<str>,
    pub line: usize,
}

impl Place {
    pub fn error(&self, cause: impl Display) -> Error {
        Error::Failed(format!("{self}: {}", printable(&cause.to_string())))
    }

    pub fn unknown<'a>(&self, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
        self.error(format!("unknown {what} `{name}`{}", suggestion(name, known)))
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, line {}", self.file, self.line)
    }
}

/// A string, and where it starts.
#[derive(Clone, Copy)]
pub(super) struct Snippet<'a> {
    pub text: &'a str,
    pub file: &'a Arc<str>,
    pub line: usize,
}

/// A line, and those indented under it.
pub(super) struct Line<'a> {
    pub place: Place,
    pub text: &'a str,
    pub children: Vec<Line<'a>>,
    indent: usize,
}

impl<'a> Snippet<'a> {
    /// Its lines as a tree, without blank ones and comments.
    pub fn lines(&self) -> Result<Vec<Line<'a>>> {
        let mut roots = Vec::new();
        for (offset, raw) in self.text.lines().enumerate() {
            let place = Place { file: self.file.clone(), line: self.line + offset };
            let (text, indent) = (raw.trim(), raw.chars().take_while(|c| c.is_whitespace()).count());
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            if text.len() > MAX_LINE {
                return Err(place.error(format!("the line is longer than {MAX_LINE} bytes")));
            }
            insert(&mut roots, Line { place, text, children: Vec::new(), indent }, 1)?;
        }
        Ok(roots)
    }
}

fn insert<'a>(siblings: &mut Vec<Line<'a>>, line: Line<'a>, depth: usize) -> Result<()> {
    match siblings.last_mut() {
        _ if depth > MAX_NESTING => Err(line.place.error(format!("lines are nested more than {MAX_NESTING} deep"))),
        Some(last) if last.indent < line.indent => insert(&mut last.children, line, depth + 1),
        Some(last) if last.indent > line.indent => Err(line.place.error("the indentation matches no line above")),
        _ => {
            siblings.push(line);
            Ok(())
        }
    }
}

/// The characters outside quotes, each with its offset and the number of brackets around it.
pub(super) fn unquoted(text: &str) -> impl Iterator<Item = (usize, char, i32)> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0);
    text.char_indices().filter_map(move |(at, c)| {
        match (quote, c) {
            _ if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '"' | '\'') => quote = Some(c),
            (None, _) => {
                depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
                return Some((at, c, depth));
            }
        }
        None
    })
}

/// The text before and after the first `mark` outside quotes and brackets.
pub(super) fn cut(text: &str, mark: char) -> Option<(&str, &str)> {
    let (at, ..) = unquoted(text).find(|&(_, c, depth)| c == mark && depth == 0)?;
    Some((text[..at].trim(), text[at + 1..].trim()))
}

pub(super) fn split(mut text: &str, mark: char) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some((part, rest)) = cut(text, mark) {
        parts.push(part);
        text = rest;
    }
    parts.push(text.trim());
    parts.retain(|part| !part.is_empty());
    parts
}

/// The name that a text starts with, and the rest.
pub(super) fn word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()));
    (name, rest.trim())
}

pub(super) fn is_name(text: &str) -> bool {
    word(text).0 == text && text.starts_with(|c: char| c.is_ascii_alphabetic())
}
