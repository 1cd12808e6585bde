//! The lines and words of a template, a text trace or a file of base models.

use std::io::{BufRead, ErrorKind};
use std::ops::ControlFlow;

use crate::lines::{self, Line};

const MAX_LINE_MIB: usize = 1;

/// Calls `each` with the number and text of every line that is neither blank nor a comment.
///
/// An error names its line. If the fault is in a last line that has no end, the writer may have died there, and
/// that is returned as a note instead.
pub fn each_line(
    input: impl BufRead,
    mut each: impl FnMut(usize, &str) -> Result<(), String>,
) -> Result<Option<String>, String> {
    let mut next = 1;
    let read = lines::each_line(input, b'\n', MAX_LINE_MIB, |Line { number, text, is_ended, is_repaired }| {
        next = number + 1;
        let read = match text.trim_ascii() {
            _ if is_repaired => Err("is not UTF-8".into()),
            line if line.is_empty() || line.starts_with("//") => Ok(()),
            line => each(number as usize, line),
        };
        match read {
            Ok(()) => ControlFlow::Continue(()),
            Err(cause) if is_ended || number == 1 => ControlFlow::Break(Err(format!("line {number}: {cause}"))),
            Err(cause) => ControlFlow::Break(Ok(Some(format!("line {number}: has no end and was dropped: {cause}")))),
        }
    });
    match read {
        Ok(flow) => flow.break_value().unwrap_or(Ok(None)),
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Ok(Some(format!("line {next}: the compressed file stops here")))
        }
        Err(error) => Err(format!("line {next}: {error}")),
    }
}

/// Checks a first line's name and version, and returns its other words.
pub fn header<'a>(words: &'a [&'a str], name: &str) -> Result<&'a [&'a str], String> {
    match words {
        [first, "1", rest @ ..] if *first == name => Ok(rest),
        [first, version, ..] if *first == name => {
            Err(format!("has format version {version}, and this release reads version 1"))
        }
        _ => Err(format!("expected `{name} 1`")),
    }
}
