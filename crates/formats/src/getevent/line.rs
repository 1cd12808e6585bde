//! One kernel input event, as getevent prints it or as sendevent takes it.

use std::borrow::Cow;

use crate::quoting::is_quoting_prefix;

pub const DEVICES: &str = "/dev/input/";

#[derive(Debug, PartialEq)]
pub enum Signal<'a> {
    EndOfFrame,
    EndOfContact,
    Dropped,
    Slot(i32),
    TrackingId(i32),
    /// An axis, 0 for x, and the value on it.
    Position(usize, i32),
    SinglePosition(usize, i32),
    /// 0 for the pressure or 1 for the size of a contact, and its value.
    Force(usize, i32),
    Touching(bool),
    /// A label or four hex digits, and whether the key goes down.
    Key(Cow<'a, str>, bool),
    Other,
}

#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    /// The device is empty where getevent watched only one.
    Event {
        time: Option<i64>,
        device: &'a str,
        signal: Signal<'a>,
    },
    /// A script's pause, in microseconds.
    Sleep(i64),
    Damaged,
    Other,
}

pub fn read(line: &str) -> Line<'_> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let opens_event = |at: usize| match words[at..] {
        [kind, code, value, ..] if is_hex(kind, 4) => is_hex(code, 4) && is_hex(value, 8),
        _ => words[at].starts_with("EV_") || words[at].ends_with("sendevent"),
    };
    let start = (0..words.len()).find(|&at| opens_event(at));
    let (before, event) = words.split_at(start.unwrap_or(words.len()));
    if before.first().is_some_and(|first| is_quoting_prefix(&format!("{first} "))) {
        return Line::Other;
    }
    match (before, event) {
        (["sleep", seconds] | [.., "shell", "sleep", seconds], []) => {
            seconds.parse::<f64>().map_or(Line::Other, |seconds| Line::Sleep((seconds * 1e6) as i64))
        }
        (_, []) if !is_remnant(line, before) => Line::Other,
        (_, [command, rest @ ..]) if command.ends_with("sendevent") => match rest.first() {
            Some(device) if device.starts_with(['/', '$']) => sent(rest).unwrap_or(Line::Damaged),
            _ => Line::Other,
        },
        _ => printed(before, event).unwrap_or(Line::Damaged),
    }
}

/// Whether a line starts as an event does.
fn is_remnant(line: &str, words: &[&str]) -> bool {
    let is_opening = |word: &&str| word.starts_with(DEVICES) && word.ends_with(':') || timestamp(word).is_some();
    let Some(at) = words.iter().rposition(is_opening) else { return line.starts_with("000") };
    words.get(at + 1).is_none_or(|next| next.starts_with(['0', '/']) || "EV_".starts_with(next))
}

fn printed<'a>(before: &[&'a str], event: &[&'a str]) -> Option<Line<'a>> {
    let [kind, code, value, ref after @ ..] = *event else { return None };
    // The remains of another event on the line show that a line break was lost.
    let is_type = |word: &&str| word.starts_with("EV_") || is_hex(word, 4);
    let comment = after.iter().position(|word| word.starts_with(['#', '/']) && !word.starts_with(DEVICES));
    let has_second = after.first() != Some(&"rate") && after[..comment.unwrap_or(after.len())].iter().any(is_type);
    let (device, before) = match before {
        [before @ .., device] if device.contains(DEVICES) => (device.strip_suffix(':')?, before),
        _ => ("", before),
    };
    if has_second
        || !device.is_empty() && !device.starts_with(DEVICES)
        || before.iter().any(|word| word.contains(DEVICES))
    {
        return None;
    }
    let value = match value {
        "UP" => 0,
        "DOWN" => 1,
        "REPEAT" => 2,
        _ if value.starts_with("MT_TOOL_") => 0,
        _ => u32::from_str_radix(value, 16).ok().filter(|_| is_hex(value, 8))?.cast_signed(),
    };
    let is_label =
        |word: &str| word.contains('_') && word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    let time = before.last().and_then(|word| timestamp(word));
    (is_hex(code, 4) || is_label(code)).then(|| Line::Event { time, device, signal: signal(kind, code.into(), value) })
}

fn sent<'a>(arguments: &[&'a str]) -> Option<Line<'a>> {
    let [device, kind, code, value, ..] = *arguments else { return None };
    let hex = |word: &str| word.parse::<u16>().ok().map(|number| format!("{number:04x}"));
    // Scripts write the id that lifts a finger as -1 or as 4294967295.
    let value = value.parse::<i32>().ok().or(value.parse().ok().map(u32::cast_signed))?;
    Some(Line::Event { time: None, device, signal: signal(&hex(kind)?, hex(code)?.into(), value) })
}

fn signal<'a>(kind: &str, code: Cow<'a, str>, value: i32) -> Signal<'a> {
    match (kind, code.as_ref()) {
        ("EV_SYN" | "0000", "SYN_REPORT" | "0000") => Signal::EndOfFrame,
        ("EV_SYN" | "0000", "SYN_MT_REPORT" | "0002") => Signal::EndOfContact,
        ("EV_SYN" | "0000", "SYN_DROPPED" | "0003") => Signal::Dropped,
        ("EV_ABS" | "0003", "ABS_MT_SLOT" | "002f") => Signal::Slot(value),
        ("EV_ABS" | "0003", "ABS_MT_TRACKING_ID" | "0039") => Signal::TrackingId(value),
        ("EV_ABS" | "0003", "ABS_MT_POSITION_X" | "0035") => Signal::Position(0, value),
        ("EV_ABS" | "0003", "ABS_MT_POSITION_Y" | "0036") => Signal::Position(1, value),
        ("EV_ABS" | "0003", "ABS_X" | "0000") => Signal::SinglePosition(0, value),
        ("EV_ABS" | "0003", "ABS_Y" | "0001") => Signal::SinglePosition(1, value),
        ("EV_ABS" | "0003", "ABS_MT_PRESSURE" | "003a") => Signal::Force(0, value),
        ("EV_ABS" | "0003", "ABS_MT_TOUCH_MAJOR" | "0030") => Signal::Force(1, value),
        ("EV_KEY" | "0001", "BTN_TOUCH" | "014a") => Signal::Touching(value != 0),
        // These say what touches the panel.
        ("EV_KEY" | "0001", tool) if ["BTN_TOOL_", "BTN_DIGI", "014"].iter().any(|start| tool.starts_with(start)) => {
            Signal::Other
        }
        ("EV_KEY" | "0001", _) if matches!(value, 0 | 1) => Signal::Key(code, value == 1),
        _ => Signal::Other,
    }
}

fn is_hex(word: &str, length: usize) -> bool {
    word.len() == length && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Reads `[  12.000034]`, or the older `12-34:` whose microseconds are not padded.
fn timestamp(word: &str) -> Option<i64> {
    let (seconds, microseconds) = match word.strip_suffix(']') {
        Some(time) => time.trim_start_matches('[').split_once('.').filter(|(_, fraction)| fraction.len() == 6)?,
        None => word.strip_suffix(':')?.split_once('-')?,
    };
    let microseconds = microseconds.parse::<u32>().ok().filter(|&count| count < 1_000_000)?;
    Some(i64::from(seconds.parse::<u32>().ok()?) * 1_000_000 + i64::from(microseconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_event() {
        for (line, time, device) in [
            (
                "[   12.000034] /dev/input/event1: EV_ABS  ABS_MT_POSITION_X  000001c4  ",
                Some(12_000_034),
                "/dev/input/event1",
            ),
            ("[1700000000.000034] EV_ABS 0035 000001c4", Some(1_700_000_000_000_034), ""),
            ("12-34: /dev/input/event1: 0003 0035 000001c4", Some(12_000_034), "/dev/input/event1"),
            ("0003 0035 000001c4  # EV_ABS", None, ""),
            ("adb shell sendevent /dev/input/event1 3 53 452", None, "/dev/input/event1"),
        ] {
            assert_eq!(read(line), Line::Event { time, device, signal: Signal::Position(0, 452) }, "{line}");
        }
    }

    #[test]
    fn a_broken_event_is_told_from_other_text() {
        let glued = "/dev/input/event1: 0003 00/dev/input/event1: 0003 0036 00000001";
        for line in
            ["0003 0035 0001", "[ 1.000000] /dev/in", "EV_KEY KEY_BACK DO", "sendevent /dev/input/event1 3", glued]
        {
            assert_eq!(read(line), Line::Damaged, "{line}");
        }
        for line in ["add device 1: /dev/input/event1", "    0001  0002  0003", "/dev/input/event1: Permission denied"]
        {
            assert_eq!(read(line), Line::Other, "{line}");
        }
    }
}
