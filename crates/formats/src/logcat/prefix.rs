//! The layouts of a line's prefix, scanned by hand because logs are large.

use super::{Record, Stamp};

/// liblog cuts a prefix at this many bytes.
const LONGEST_PREFIX: usize = 128;
/// liblog pads a tag to this many bytes, and a pid to `PID_WIDTH`.
const TAG_WIDTH: usize = 8;
const PID_WIDTH: usize = 5;

/// Reads a line that has no space in front.
pub fn read(text: &str, expects_pid: bool) -> Option<Record<'_>> {
    let Some((time, rest)) = Stamp::read(text) else {
        return (slashed(text, expects_pid).or_else(|| parenthesised(text)))
            .or_else(|| cut_threadtime(text))
            .or_else(|| studio(text))
            .or_else(|| after_package(text));
    };
    // DDMS puts a colon after the time.
    let rest = rest.strip_prefix(':').unwrap_or(rest).strip_prefix(' ')?.trim_ascii_start();
    let record = (threadtime(rest).or_else(|| slashed(rest, expects_pid)))
        .or_else(|| studio(rest))
        .or_else(|| after_package(rest))?;
    Some(Record { time: Some(time), ..record })
}

/// `[ time uid:pid:tid L/tag ]`
pub fn long_header(text: &str) -> Option<Record<'_>> {
    let inside = text.strip_prefix("[ ")?.trim_ascii_end().strip_suffix(" ]")?;
    let (time, rest) = Stamp::read(inside.trim_ascii_start())?;
    let (before, name) = rest.split_once('/')?;
    let (ids, letter) = before.rsplit_once(' ')?;
    let mut ids = ids.rsplit(':').map(id);
    let (tid, pid) = (ids.next()?, ids.next()?);
    Some(Record { time: Some(time), level: Some(level(letter)?), tag: tag(name), pid, tid, message: "" })
}

pub fn tag(padded: &str) -> Option<&str> {
    Some(padded.trim_ascii()).filter(|tag| !tag.is_empty())
}

/// `uid pid tid L tag: message`, where the uid is optional and can be a name.
fn threadtime(text: &str) -> Option<Record<'_>> {
    let from_pid = |text| {
        let (pid, rest) = number(text)?;
        let (tid, rest) = number(rest.strip_prefix(' ')?.trim_ascii_start())?;
        Some(Record { pid: Some(pid), tid: Some(tid), ..spaced(rest.strip_prefix(' ')?)? })
    };
    from_pid(text).or_else(|| {
        let uid = text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        from_pid(text[uid..].strip_prefix([' ', ':'])?.trim_ascii_start())
    })
}

/// `L tag: message`
fn spaced(text: &str) -> Option<Record<'_>> {
    let (level, rest) = (level(text.get(..1)?)?, text.get(1..)?.strip_prefix(' ')?);
    let is_padded = rest.as_bytes().get(TAG_WIDTH - 1..TAG_WIDTH + 2) == Some(b" : ");
    let colon = if is_padded { TAG_WIDTH } else { colons(rest).next()? };
    Some(Record { level: Some(level), tag: tag(&rest[..colon]), message: after(rest, colon), ..Record::default() })
}

/// A `threadtime` line whose first columns were cut away, perhaps through a number.
fn cut_threadtime(text: &str) -> Option<Record<'_>> {
    if let Some(record) = number(text).and_then(|_| threadtime(text)) {
        return Some(record);
    }
    let text = text.trim_start_matches(|c: char| c.is_ascii_digit()).trim_ascii_start();
    let record = spaced(text)?;
    // With so little to go on, a sentence that starts with "I" or "A" must not pass.
    let (name, padded) = (record.tag?, text.get(2..colons(text).next()?)?);
    let is_sentence = text.starts_with('A') || (name.contains(' ') && !name.starts_with(char::is_uppercase));
    (!is_sentence && padded.starts_with(name) && (padded.len() >= TAG_WIDTH || padded.ends_with(' '))).then_some(record)
}

/// `L/tag(uid:pid): message` or `L/tag: message`
fn slashed(text: &str, expects_pid: bool) -> Option<Record<'_>> {
    let slash = text.bytes().take("VERBOSE/".len()).position(|byte| byte == b'/')?;
    let (name, rest) = (&text[..slash], &text[slash + 1..]);
    let is_word = matches!(name, "VERBOSE" | "DEBUG" | "INFO" | "WARN" | "ERROR" | "ASSERT");
    let level = Some(level(if is_word { &name[..1] } else { name })?);
    let first = colons(rest).next()?;
    let with_pid = |colon: usize| {
        let inside = rest[..colon].strip_suffix(')')?;
        let open = inside.bytes().rposition(|byte| byte == b'(')?;
        let ids = &inside[open + 1..];
        let pid = ids.bytes().rposition(|byte| byte == b':').map_or(ids, |at| &ids[at + 1..]);
        let is_prefix = colon == first || (ids.len() >= PID_WIDTH && (expects_pid || ids.starts_with(' ')));
        let pid = Some(id(pid).filter(|_| is_prefix)?);
        Some(Record { level, tag: tag(&inside[..open]), pid, message: after(rest, colon), ..Record::default() })
    };
    with_pid(first).or_else(|| colons(rest).skip(1).find_map(with_pid)).or_else(|| {
        let record = Record { level, tag: tag(&rest[..first]), message: after(rest, first), ..Record::default() };
        (!is_word && !text.starts_with("I/O ")).then_some(record)
    })
}

/// `L(uid:pid) message  (tag)` or `L(uid:pid:tid) message`
fn parenthesised(text: &str) -> Option<Record<'_>> {
    let level = Some(level(text.get(..1)?)?);
    let (ids, rest) = text.get(1..)?.strip_prefix('(')?.split_once(')')?;
    let message = rest.strip_prefix(' ').or(rest.is_empty().then_some(rest)).filter(|_| ids.len() >= PID_WIDTH)?;
    let mut ids = ids.rsplit(':');
    let (last, before, has_three) = (Some(id(ids.next()?)?), ids.next(), ids.next().is_some());
    let record = Record { level, pid: last, message, ..Record::default() };
    match (message.strip_suffix(')').and_then(|rest| rest.rsplit_once("  (")), before.and_then(id)) {
        (Some((message, name)), _) if !has_three => Some(Record { tag: tag(name), message, ..record }),
        (_, Some(pid)) => Some(Record { pid: Some(pid), tid: last, ..record }),
        _ => Some(record),
    }
}

/// `pid-tid/package L/tag: message` or `pid-tid tag package L  message`
fn studio(text: &str) -> Option<Record<'_>> {
    let (pid, rest) = number(text)?;
    let (tid, rest) = number(rest.strip_prefix('-')?)?;
    let record = match rest.strip_prefix('/') {
        Some(rest) => without_pid(rest.split_once(' ')?.1)?,
        // A date that is no stamp looks like a pid and a tid.
        None if matches!(rest.as_bytes(), [b' ', b'0'..=b'9', b'0'..=b'9', b':', ..]) => return None,
        None => columns(rest.strip_prefix(' ')?)?,
    };
    Some(Record { pid: Some(pid), tid: Some(tid), ..record })
}

fn columns(text: &str) -> Option<Record<'_>> {
    let bytes = text.as_bytes();
    let stands_alone = |&at: &usize| bytes[at - 1] == b' ' && bytes.get(at + 1).is_none_or(|&next| next == b' ');
    let mut levels = (2..bytes.len().min(LONGEST_PREFIX))
        .filter(stands_alone)
        .filter_map(|at| Some((at, level(text.get(at..=at)?)?)));
    // Two spaces come before the level, unless pasting has collapsed them.
    let (at, level) = levels.clone().find(|&(at, _)| bytes[at - 2] == b' ').or_else(|| levels.next())?;
    let (names, rest) = (text[..at].trim_ascii_end(), &text[at + 1..]);
    let name = names.rsplit_once(' ').map_or(names, |(name, _package)| name);
    let message = rest.strip_prefix("  ").or(rest.strip_prefix(' ')).unwrap_or(rest);
    Some(Record { level: Some(level), tag: tag(name), message, ..Record::default() })
}

/// `package L/tag: message`
fn after_package(text: &str) -> Option<Record<'_>> {
    let length = text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || b"._:?".contains(&byte)).count();
    let package = &text[..length];
    let is_package = package == "?" || (package.contains('.') && package.starts_with(char::is_lowercase));
    without_pid(text[length..].strip_prefix(' ').filter(|_| is_package)?)
}

fn without_pid(text: &str) -> Option<Record<'_>> {
    let (level, rest) = (level(text.get(..1)?)?, text.get(1..)?.strip_prefix('/')?);
    // The first versions of Android Studio ended a tag with a small colon.
    let plain = colons(rest).next();
    let (name, message) = match rest[..plain.unwrap_or(rest.len())].split_once('﹕') {
        Some((name, _)) => (name, after(rest, name.len() + '﹕'.len_utf8() - 1)),
        None => (&rest[..plain?], after(rest, plain?)),
    };
    Some(Record { level: Some(level), tag: tag(name), message, ..Record::default() })
}

/// The places of the colons that can end a prefix.
fn colons(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b':', &bytes[..bytes.len().min(LONGEST_PREFIX)])
        .filter(|at| bytes.get(at + 1).is_none_or(|&next| next == b' '))
}

fn after(text: &str, colon: usize) -> &str {
    let rest = &text[colon + 1..];
    rest.strip_prefix(' ').unwrap_or(rest)
}

fn level(letter: &str) -> Option<&'static str> {
    match letter.as_bytes() {
        b"V" => Some("V"),
        b"D" => Some("D"),
        b"I" => Some("I"),
        b"W" => Some("W"),
        b"E" => Some("E"),
        b"F" | b"A" => Some("F"),
        _ => None,
    }
}

fn number(text: &str) -> Option<(i32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let value = || digits.bytes().fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'));
    (1..=9).contains(&digits.len()).then(|| (value(), rest))
}

/// A padded pid or tid. Android 4.0 and older wrote a tid in hexadecimal.
fn id(text: &str) -> Option<i32> {
    let text = text.trim_ascii();
    match text.strip_prefix("0x") {
        Some(digits) => i32::from_str_radix(digits, 16).ok(),
        None => number(text).and_then(|(id, rest)| rest.is_empty().then_some(id)),
    }
}
