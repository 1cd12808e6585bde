//! Fuzzes the readers of Rico's hierarchies and gestures.
#![no_main]

use tracelode_formats::{Diagnostics, rico};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    rico::is_hierarchy(&text);
    rico::is_gestures(&text);
    if let Ok(screen) = rico::parse_hierarchy(&text, &mut Diagnostics::default()) {
        assert_eq!(screen.layout.widgets().iter().filter(|widget| widget.parent.is_none()).count(), 1);
    }
    for gesture in rico::parse_gestures(&text, &mut Diagnostics::default()).unwrap_or_default() {
        assert!(gesture.screen.bytes().all(|byte| byte.is_ascii_digit()));
        assert!(gesture.event.is_none_or(|event| event.detail.is_some() == (event.kind == "swipe")));
    }
});
