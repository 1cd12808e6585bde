//! The lines and words of a template, a text trace or a file of base models.

use std::io::{BufRead, ErrorKind, Read};

const MAX_LINE_BYTES: u64 = 1 << 20;

/// Calls `each` with the number and text of every line that is neither blank nor a comment.
///
/// An error names its line. If the fault is in a last line that has no end, the writer may have died there, and
/// that is returned as a note instead.
pub(super) fn each_line(
    mut input: impl BufRead,
    mut each: impl FnMut(usize, &str) -> Result<(), String>,
) -> Result<Option<String>, String> {
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        let is_cut = match input.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut bytes) {
            Ok(0) => break,
            Ok(_) => false,
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => true,
            Err(error) => return Err(format!("line {number}: {error}")),
        };
        if is_cut {
            return Ok(Some(format!("line {number}: the compressed file stops here")));
        }
        if bytes.len() as u64 > MAX_LINE_BYTES {
            return Err(format!("line {number}: is longer than 1 MiB"));
        }
        let line = str::from_utf8(&bytes).map(|line| line.trim_start_matches('\u{feff}').trim_ascii());
        let read = match line {
            Ok(line) if line.is_empty() || line.starts_with("//") => Ok(()),
            Ok(line) => each(number, line),
            Err(_) => Err("is not UTF-8".into()),
        };
        match read {
            Ok(()) => {}
            Err(cause) if bytes.ends_with(b"\n") || number == 1 => return Err(format!("line {number}: {cause}")),
            Err(cause) => return Ok(Some(format!("line {number}: has no end and was dropped: {cause}"))),
        }
    }
    Ok(None)
}

/// Checks a first line's name and version, and returns its other words.
pub(super) fn header<'a>(words: &'a [&'a str], name: &str) -> Result<&'a [&'a str], String> {
    match words {
        [first, "1", rest @ ..] if *first == name => Ok(rest),
        [first, version, ..] if *first == name => {
            Err(format!("has format version {version}, and this release reads version 1"))
        }
        _ => Err(format!("expected `{name} 1`")),
    }
}
