//! Fuzzes the parser of getevent's log.
#![no_main]

use tracelode_formats::{Doubts, getevent};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let events = |lines: &[&str]| {
        let (mut parser, mut doubts) = (getevent::Parser::default(), Doubts::default());
        (1..).zip(lines).for_each(|(number, line)| parser.push(number, line, &mut doubts));
        parser.finish(&mut doubts).remove(0).events
    };
    let text = String::from_utf8_lossy(data);
    let lines: Vec<&str> = text.lines().collect();
    let _ = getevent::recognises(&text);
    // A file that grows only gains events.
    let written = &lines[..usize::from(data.last().copied().unwrap_or(0)) % (lines.len() + 1)];
    assert!(events(&lines).starts_with(&events(written)));
});
