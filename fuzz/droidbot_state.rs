//! Holds the quick reader of DroidBot's state files to serde_json: whatever it reads, serde_json reads alike.
#![no_main]

use tracelode_formats::droidbot::scan;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(scanned) = scan::Head::read(data).and_then(scan::Head::finish) {
        let text = str::from_utf8(data).expect("it is UTF-8");
        assert_eq!(scanned, serde_json::from_str(text).expect("serde_json reads it"));
    }
});
