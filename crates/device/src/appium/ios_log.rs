//! An app's lines in the log of iOS, and its crash reports.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::LogLine;

/// The `bug_type` of a crash, in JSON since iOS 15 and as text before.
const CRASH_TYPES: [&str; 2] = ["309", "109"];

/// A simulator's `date time Df Name[pid:tid] text`, and a device's `Jan 1 time host Name(Library)[pid] <Notice>: text`.
static LINES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"^[0-9-]+ [0-9:.]+ (?<level>[A-Za-z]+) +(?<tag>[^\[]+)\[(?<pid>[0-9]+):[0-9a-f]+\] (?<text>.*)",
        r"^[A-Za-z]+ +[0-9]+ [0-9:.]+ \S+ (?<tag>[^\[]+)\[(?<pid>[0-9]+)\] <(?<level>[A-Za-z]+)>: (?<text>.*)",
    ]
    .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

pub fn line_of(pid: u64, line: &str) -> Option<LogLine> {
    let found = LINES.iter().find_map(|form| form.captures(line)).filter(|found| found["pid"].parse() == Ok(pid))?;
    let level = match &found["level"] {
        "Db" | "Debug" => 'D',
        "Warning" => 'W',
        "E" | "Error" => 'E',
        "F" | "Fault" | "Critical" => 'F',
        _ => 'I',
    };
    Some(LogLine { level, tag: Some(found["tag"].to_owned()), message: found["text"].to_owned() })
}

/// The exception and the frames of an `.ips` file, which is a line of JSON and then the report.
pub fn crash_of(bundle: &str, file: &str) -> Option<String> {
    let (header, body) = file.split_once('\n')?;
    let header: Value = serde_json::from_str(header).ok()?;
    if header["bundleID"] != bundle || !CRASH_TYPES.iter().any(|kind| header["bug_type"] == *kind) {
        return None;
    }
    let Ok(report) = serde_json::from_str::<Value>(body) else {
        return Some(body.split_once("Exception Type:").map_or(body, |(_, rest)| rest).trim().to_owned());
    };
    let thread = &report["threads"][index(&report["faultingThread"])];
    let frames = report["lastExceptionBacktrace"].as_array().or(thread["frames"].as_array());
    let image = |frame: &Value| word(&report["usedImages"][index(&frame["imageIndex"])]["name"]);
    let frames = frames.map_or(&[][..], Vec::as_slice);
    // Crashes are grouped by their first frames, and the system's are the same for every abort.
    let first_own = frames.iter().position(|frame| image(frame).starts_with(word(&report["procName"])));
    let mut stack = format!("{}: {}", word(&report["exception"]["type"]), word(&report["exception"]["signal"]));
    for frame in &frames[first_own.unwrap_or(0)..] {
        let place = frame["symbol"].as_str().map_or_else(|| format!("+{}", frame["imageOffset"]), str::to_owned);
        stack += &format!("\n\tat {place} ({})", image(frame));
    }
    Some(stack)
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or("unknown")
}

fn index(value: &Value) -> usize {
    value.as_u64().and_then(|index| index.try_into().ok()).unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_a_simulator_and_of_a_device_are_read() {
        let expected = Some(LogLine { level: 'E', tag: Some("My Notes".into()), message: "[db] full".into() });
        assert_eq!(line_of(7, "2026-01-05 09:00:00.123 E  My Notes[7:1a2b] [db] full"), expected);
        assert_eq!(line_of(7, "Jan  5 09:00:00 iPhone My Notes[7] <Error>: [db] full"), expected);
        assert_eq!(line_of(7, "Jan  5 09:00:00 iPhone locationd[70] <Error>: about Notes[7] <Error>: x"), None);
    }

    #[test]
    fn a_report_starts_at_the_apps_first_frame() {
        let file = r#"{"bundleID": "a.b", "bug_type": "309"}
            {"procName": "Notes", "exception": {"type": "EXC_CRASH", "signal": "SIGABRT"}, "faultingThread": 1,
             "usedImages": [{"name": "libsystem_c.dylib"}, {"name": "Notes"}],
             "threads": [{}, {"frames": [{"imageIndex": 0, "symbol": "abort"}, {"imageIndex": 1, "symbol": "save()"},
                                         {"imageIndex": 9, "imageOffset": 64}]}]}"#;
        assert_eq!(crash_of("a.b", file).unwrap(), "EXC_CRASH: SIGABRT\n\tat save() (Notes)\n\tat +64 (unknown)");
        assert_eq!((crash_of("c.d", file), crash_of("a.b", &file.replace("309", "202"))), (None, None));
        let old = "{\"bundleID\": \"a.b\", \"bug_type\": \"109\"}\nProcess: Notes\nException Type:  EXC_CRASH\n";
        assert_eq!(crash_of("a.b", old).unwrap(), "EXC_CRASH");
    }
}
