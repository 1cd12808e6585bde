//! Fuzzes the parser of getevent's log.
#![no_main]

use tracelode_formats::{Diagnostics, getevent};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let events = |lines: &[&str]| {
        let (mut parser, mut diagnostics) = (getevent::Parser::default(), Diagnostics::default());
        (1..).zip(lines).for_each(|(number, line)| parser.push(number, line, &mut diagnostics));
        parser.finish(&mut diagnostics).remove(0).events
    };
    let text = String::from_utf8_lossy(data);
    let lines: Vec<&str> = text.lines().collect();
    let _ = getevent::recognises(&text);
    // A file that grows only gains events.
    let written = &lines[..usize::from(data.last().copied().unwrap_or(0)) % (lines.len() + 1)];
    assert!(events(&lines).starts_with(&events(written)));
});
