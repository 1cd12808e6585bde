//! Fuzzes the parsers of Monkey's log and of its scripts.
#![no_main]

use tracelode_formats::{Diagnostics, monkey, monkey_script};

/// The events of some lines, whatever log they belong to.
macro_rules! events {
    ($format:ident, $lines:expr) => {{
        let (mut parser, mut diagnostics) = ($format::Parser::default(), Diagnostics::default());
        (1..).zip($lines).for_each(|(number, line)| parser.push(number, line, &mut diagnostics));
        parser.finish(&mut diagnostics).into_iter().flat_map(|log| log.events).collect::<Vec<_>>()
    }};
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let lines: Vec<&str> = text.lines().collect();
    // A file that grows only gains events.
    let written = &lines[..usize::from(data.last().copied().unwrap_or(0)) % (lines.len() + 1)];
    let _ = (monkey::recognises(&text), monkey_script::recognises(&text));
    assert!(events!(monkey, &lines).starts_with(&events!(monkey, written)));
    assert!(events!(monkey_script, &lines).starts_with(&events!(monkey_script, written)));
});
