//! Fuzzes the parser of Tracelode's own format.
#![no_main]

use tracelode_formats::Diagnostics;
use tracelode_formats::crash::Crash;
use tracelode_formats::json_lines::{self, Line};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    json_lines::recognises(&text);
    let mut layout = None;
    for line in text.lines().filter_map(|line| json_lines::parse(line, &mut Diagnostics::default()).ok()) {
        match line {
            Line::Screen(mut screen) => layout = screen.take_tree(&mut Diagnostics::default()).ok().flatten(),
            Line::Event(event) => {
                if let Some((target, tree)) = event.target.as_ref().zip(layout.as_ref()) {
                    assert!(target.find(&tree.layout).is_none_or(|idx| idx < tree.layout.widgets().len()));
                }
                event.into_event(None);
            }
            Line::Crash(crash) => drop(Crash::of_stack(&crash.stack)),
            Line::Header(_) | Line::Log(_) | Line::Request(_) | Line::Screenshot(_) | Line::RerunEnd(_) => {}
        }
    }
});
