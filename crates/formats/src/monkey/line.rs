//! The things that Monkey prints, wherever on a line they stand.

use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;
use tracelode_core::trace::Event;

use super::actions;
use super::motion::Phase;
use crate::gesture::Position;
use crate::input_log::event;
use crate::quoting::pattern;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Touch,
    Trackball,
    /// Before Android 4, both were worded alike.
    Either,
}

pub enum Entry {
    /// The packages on the command line.
    Arguments(Vec<String>),
    Seed,
    AllowedPackage(String),
    /// Something that only `-v -v` prints.
    VeryVerbose,
    Waited(i64),
    CalendarTime(i64),
    End,
    Motion(Source, Phase, Vec<Position>),
    KeyDown(String, Event),
    KeyUp(String),
    Whole(Event),
}

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r":Sending |:Sending$|:SendKey|:Switch:|:Permission (?:grant|revoke) |// Shell command |",
        r":Monkey: seed=|:AllowPackage: |args: \[|// Selecting main activities|// Seeded: |",
        r"Sleeping for |Wait Event for |//\[calendar_time:|Events injected: "
    ))
});
static MOTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^:Sending (Touch|Trackball) \(([A-Z_]+|[0-9]+)(?: [0-9]+)?\):((?: [0-9]+:\([-0-9.E]+, ?[-0-9.E]+\))+)")
});
static OLD_MOTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^:Sending (Pointer|Trackball) ([A-Z_]+) x=([-0-9.E]+) y=(-?[0-9]+\.[0-9][-0-9E]*)"));
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^:Send(?:ing )?Key \(ACTION_(DOWN|UP)\): ?([0-9]+)(?:\s*$|\s+//(?: (KEYCODE_[A-Z0-9_]+)\s*$)?)")
});
static COMPONENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"[;:] ?component=([^;/\s]+/[^;/\s]+);(?:\S*;)?end"));
static DATE_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"([0-9]{4})[-/]([0-9]{2})[-/]([0-9]{2})[T _]([0-9]{2}):([0-9]{2}):([0-9]{2})(?:[.,:]([0-9]+))?")
});

/// Cuts a line into its prefix and the texts of its entries. Two streams in one file can put several on a line.
pub fn split(line: &str) -> (&str, Vec<&str>) {
    let edges: Vec<usize> = OPENING.find_iter(line).map(|found| found.start()).chain([line.len()]).collect();
    (&line[..edges[0]], edges.windows(2).map(|edge| &line[edge[0]..edge[1]]).collect())
}

/// Whether an event is lost if this text cannot be read.
pub fn announces_event(text: &str) -> bool {
    [":Send", ":Switch", ":Permission"].iter().any(|opening| text.starts_with(opening))
}

pub fn read(text: &str) -> Option<Entry> {
    let after = |opening| text.strip_prefix(opening);
    if announces_event(text) {
        motion(text).or_else(|| key(text)).or_else(|| whole_event(text).map(Entry::Whole))
    } else if let Some(rest) = after("// Shell command ") {
        Some(Entry::Whole(actions::shell_command(rest.rsplit_once(" status was ")?.0)))
    } else if let Some(rest) = after("args: [") {
        let words: Vec<&str> = rest.split_once(']')?.0.split(", ").collect();
        let packages = words.windows(2).filter(|pair| pair[0] == "-p").map(|pair| pair[1].to_owned());
        // Other programs print their arguments too, but Monkey's have options and a count.
        let is_monkeys = words[0].starts_with('-')
            && words[0].parse::<f64>().is_err()
            && words.iter().any(|word| word.parse::<u64>().is_ok());
        is_monkeys.then(|| Entry::Arguments(packages.collect()))
    } else if let Some(rest) = after(":AllowPackage: ") {
        let name = rest.split(|letter: char| !letter.is_ascii_alphanumeric() && !"._".contains(letter)).next()?;
        (!name.is_empty()).then(|| Entry::AllowedPackage(name.to_owned()))
    } else if let Some(rest) = after("Sleeping for ").or(after("Wait Event for ")) {
        actions::microseconds(rest.split_once(" milliseconds")?.0).map(Entry::Waited)
    } else if let Some(rest) = after("//[calendar_time:") {
        date_time(rest.split_once("system_uptime")?.0).map(Entry::CalendarTime)
    } else if let Some(rest) = after("Events injected: ") {
        rest.starts_with(|letter: char| letter.is_ascii_digit()).then_some(Entry::End)
    } else if let Some(rest) = after(":Monkey: seed=") {
        rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '-').then_some(Entry::Seed)
    } else {
        text.starts_with("// Se").then_some(Entry::VeryVerbose)
    }
}

/// The first date with a year and a time of day, in microseconds since 1970 as it is written.
pub fn date_time(text: &str) -> Option<i64> {
    let found = DATE_TIME.captures(text)?;
    let number = |group: usize| found[group].parse::<u32>().ok();
    let fraction = format!("{:0<6.6}", found.get(7).map_or("", |digits| digits.as_str())).parse().ok()?;
    let date = NaiveDate::from_ymd_opt(found[1].parse().ok()?, number(2)?, number(3)?)?;
    Some(date.and_hms_micro_opt(number(4)?, number(5)?, number(6)?, fraction)?.and_utc().timestamp_micros())
}

fn motion(text: &str) -> Option<Entry> {
    let (found, fingers) = if let Some(found) = MOTION.captures(text) {
        let pairs = found[3].split_terminator(')').map(|finger| finger.split_once('(')?.1.split_once(','));
        let fingers = pairs.map(|pair| actions::position(pair?.0, pair?.1.trim())).collect::<Option<_>>()?;
        (found, fingers)
    } else {
        let found = OLD_MOTION.captures(text)?;
        let finger = actions::position(&found[3], &found[4])?;
        (found, vec![finger])
    };
    let source = match &found[1] {
        "Touch" => Source::Touch,
        "Trackball" => Source::Trackball,
        _ => Source::Either,
    };
    let phase = match &found[2] {
        "ACTION_DOWN" => Phase::Down,
        "ACTION_MOVE" | "ACTION_POINTER_DOWN" | "ACTION_POINTER_UP" => Phase::Move,
        "ACTION_UP" => Phase::Up,
        "ACTION_CANCEL" => Phase::Cancel,
        _ => return None,
    };
    Some(Entry::Motion(source, phase, fingers))
}

fn key(text: &str) -> Option<Entry> {
    let found = KEY.captures(text)?;
    let code = found[2].to_owned();
    if &found[1] == "UP" {
        return Some(Entry::KeyUp(code));
    }
    let event = actions::key(found.get(3).map_or(&code, |name| name.as_str()))?;
    Some(Entry::KeyDown(code, event))
}

fn whole_event(text: &str) -> Option<Event> {
    if let Some(rest) = text.strip_prefix(":Sending rotation degree=") {
        actions::rotation(rest.split_once(',')?.0)
    } else if let Some(rest) = text.strip_prefix(":Sending Flip keyboardOpen=") {
        (rest.starts_with("true") || rest.starts_with("false")).then(|| actions::flip(rest.starts_with("true")))
    } else if let Some(rest) = text.strip_prefix(":Permission ") {
        Some(event("permission", Some(rest.split_once(" to package ")?.0)))
    } else {
        Some(actions::launch(&COMPONENT.captures(text.strip_prefix(":Switch")?)?[1].replace("%24", "$")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_needs_a_real_date_with_a_year() {
        assert_eq!(date_time("[1970-01-02T00:00:01.1234567Z] "), Some(86_401_123_456));
        assert_eq!(date_time("1970/01/01 00:00:02,5 INFO "), Some(2_500_000));
        assert_eq!(date_time("01-02 00:00:01.123  7  7 I Monkey  : "), None);
        assert_eq!(date_time("1970-02-30 00:00:00 "), None);
    }
}
