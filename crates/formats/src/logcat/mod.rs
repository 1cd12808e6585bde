//! The lines of an Android log, in the layouts of `logcat -v`, Android Studio and DDMS.

mod prefix;
mod stamp;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use self::stamp::Stamp;

/// One line, with whatever its prefix says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Record<'a> {
    pub time: Option<Stamp>,
    /// `V`, `D`, `I`, `W`, `E` or `F`. Every line with a prefix has one.
    pub level: Option<&'static str>,
    pub tag: Option<&'a str>,
    pub pid: Option<i32>,
    pub tid: Option<i32>,
    pub message: &'a str,
}

#[derive(Default)]
pub struct Parser {
    /// The header of `-v long` that is in force, without its tag.
    header: Option<Record<'static>>,
    header_tag: String,
    /// No blank line has come since the header, so a line that looks prefixed is only quoted.
    in_body: bool,
    /// The last prefix gave a pid, which tells `brief` with a colon in its tag from `tag`.
    expects_pid: bool,
}

impl Parser {
    /// `None` for blank lines, dividers and the headers of `-v long`.
    pub fn push<'a>(&'a mut self, line: &'a str) -> Option<Record<'a>> {
        let line = without_colour(line.trim_end_matches(['\r', '\n']));
        let text = line.trim_ascii_start();
        if text.is_empty() || is_divider(text) {
            self.in_body = false;
            return None;
        }
        if let Some(Record { time, level, tag, pid, tid, .. }) = prefix::long_header(text) {
            tag.unwrap_or_default().clone_into(&mut self.header_tag);
            (self.header, self.in_body) = (Some(Record { time, level, tag: None, pid, tid, message: "" }), true);
            return None;
        }
        if !self.in_body
            && let Some(record) = prefix::read(text, self.expects_pid)
        {
            (self.header, self.expects_pid) = (None, record.pid.is_some());
            return Some(record);
        }
        Some(match self.header {
            Some(header) => Record { tag: prefix::tag(&self.header_tag), message: line, ..header },
            None => Record { message: line, ..Record::default() },
        })
    }
}

/// A line that was copied from a web page has no-break spaces in its prefix or its indent. Those of a message stay.
pub fn with_plain_spaces(line: &str) -> Cow<'_, str> {
    const PREFIX_BYTES: usize = 24;
    if line[..line.floor_char_boundary(PREFIX_BYTES)].contains('\u{a0}') {
        line.replace('\u{a0}', " ").into()
    } else {
        line.into()
    }
}

/// Splits a line at each CR that a prefix follows. Any other CR is part of a message.
pub fn records_in(line: &str) -> impl Iterator<Item = &str> {
    const LONGEST_PREFIX: usize = 256;
    let is_prefixed = |rest: &str| {
        let start = rest[..rest.floor_char_boundary(LONGEST_PREFIX)].split('\r').next().unwrap_or_default();
        Parser::default().push(start).is_some_and(|record| record.pid.is_some())
    };
    let ends = memchr::memchr_iter(b'\r', line.as_bytes()).filter(move |&at| is_prefixed(&line[at + 1..]));
    ends.chain([line.len()])
        .scan(0, |start, end| Some(line[std::mem::replace(start, end + 1)..end].trim_end_matches('\r')))
}

/// Whether the start of a file is mostly log lines and their continuations.
pub fn recognises(head: &str) -> bool {
    /// A Markdown heading outweighs the few log lines that a page quotes.
    const HEADING_WEIGHT: usize = 10;

    let mut parser = Parser::default();
    let (mut own, mut foreign, mut is_sure, mut continues) = (0, 0, false, false);
    for line in head.split(['\n', '\r']).filter(|line| !line.is_empty()) {
        let text = line.trim_ascii();
        match parser.push(line) {
            None if is_divider(text) => (own, is_sure) = (own + 1, true),
            None => {}
            Some(record) if record.level.is_some() => {
                is_sure |= record.time.is_some() || record.pid.is_some();
                (own, continues) = (own + 1, true);
            }
            Some(_) if (continues && is_continuation(line)) || (own > 0 && is_frame(text)) => own += 1,
            Some(_) if own == 0 && text.starts_with("```") => return false,
            Some(_) if is_from_shell(text) => continues = false,
            Some(_) => {
                let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
                (foreign, continues) = (foreign + if is_heading { HEADING_WEIGHT } else { 1 }, false);
            }
        }
    }
    own >= foreign && (is_sure || own > foreign + 1)
}

/// Android Studio gives a prefix only to the first line of a message.
fn is_continuation(line: &str) -> bool {
    let is_code = line.trim_ascii_end().ends_with([';', '{', '}', ',', '"']);
    !is_code && line.starts_with([' ', '\t'])
}

fn is_frame(text: &str) -> bool {
    (text.starts_with("at ") && text.ends_with(')')) || text.starts_with("Caused by: ")
}

fn is_from_shell(text: &str) -> bool {
    ["* daemon ", "- waiting for device", "adb", "error: ", "^C"].iter().any(|start| text.starts_with(start))
        || text.split(' ').any(|word| word == "logcat")
}

fn is_divider(text: &str) -> bool {
    text.strip_prefix("--------- ")
        .is_some_and(|rest| rest.starts_with("beginning of ") || rest.starts_with("switch to "))
}

fn without_colour(mut line: &str) -> &str {
    while let Some(code) = line.strip_prefix("\x1b[")
        && let Some(rest) = code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m')
    {
        line = rest;
    }
    line.strip_suffix("\x1b[0m").unwrap_or(line)
}
