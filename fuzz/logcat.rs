//! Fuzzes the reader of logcat, the finder of crashes and the alignment of clocks.
#![no_main]

use tracelode_formats::{clock, crash, logcat};

/// 2021-03-04 05:06:00, the minute of the seeds.
const START: i64 = 1_614_834_360_000_000;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    logcat::recognises(&text);
    crash::recognises(&logcat::with_plain_spaces(&text));

    let steps = [0, 7, 31, 50].map(|second| START + second * 1_000_000);
    let steps = &steps[..data.len() % (steps.len() + 1)];
    let mut survey = clock::Survey::new(steps, steps.get(1..).unwrap_or_default(), Some("a.b"));
    let (mut parser, mut finder, mut stamps) = (logcat::Parser::default(), crash::Finder::default(), Vec::new());
    for (number, line) in (1..).zip(text.lines().flat_map(logcat::records_in)) {
        if let Some(record) = parser.push(line) {
            assert!(line.contains(record.message));
            stamps.extend(record.time);
            survey.push(&record);
            finder.push(number, &record);
        }
    }

    let clock = survey.finish();
    for stamp in stamps {
        clock.time(stamp);
    }
    assert!(steps.is_empty() || clock.is_aligned() || clock.diagnostic().is_some());
    assert!(clock.diagnostic().is_none() || !steps.is_empty());
    let crashes = finder.finish();
    assert!(crashes.is_sorted_by(|a, b| a.line < b.line));
    for crash in crashes {
        assert!(!crash.exception.is_empty() && !crash.stack.is_empty());
    }
});
