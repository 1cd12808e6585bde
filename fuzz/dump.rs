//! Fuzzes the reader of screen dumps.
#![no_main]

use tracelode_formats::{Diagnostics, dump};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    dump::is_dump(&text);
    match dump::parse(&text, &mut Diagnostics::default()) {
        Ok(dump) => assert!(!dump.screens.is_empty()),
        Err(diagnostic) => assert!(!diagnostic.message.contains('\n')),
    }
    // Any text comes back from the references that Android writes for it, one for each half of an emoji.
    let references: String = text.encode_utf16().take(64).map(|unit| format!("&#{unit};")).collect();
    let expected = String::from_utf16_lossy(&text.encode_utf16().take(64).collect::<Vec<_>>());
    let xml = format!("<hierarchy><node text=\"{references}\"/></hierarchy>");
    let dump = dump::parse(&xml, &mut Diagnostics::default()).expect("the XML is whole");
    assert_eq!(dump.screens[0].layout.widgets()[0].text.as_deref().unwrap_or_default(), expected);
});
