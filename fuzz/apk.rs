//! Fuzzes the readers of APKs, DEX files and binary XML, and the analysis of whatever they accept.
#![no_main]

use std::sync::LazyLock;

use tracelode_flows::taint::{BUILT_IN, Library, Options, Origin, SOURCES_AND_SINKS, analyse};

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library::default();
    let texts = BUILT_IN.into_iter().chain([(Origin::Android, SOURCES_AND_SINKS)]);
    texts.for_each(|(origin, text)| library.add(origin, text).expect("the built-in models are sound"));
    library
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut file = data.to_vec();
    if tracelode_formats::binary_xml::is_binary(data) {
        drop((tracelode_formats::binary_xml::manifest(data), tracelode_formats::binary_xml::views("", data)));
    } else if tracelode_formats::dex::is_dex(data) && data.len() >= 36 {
        // Otherwise no change would get past the size and the checksum.
        file[32..36].copy_from_slice(&(data.len() as u32).to_le_bytes());
        let checksum = adler2::adler32_slice(&file[12..]);
        file[8..12].copy_from_slice(&checksum.to_le_bytes());
    }
    if let Ok(package) = tracelode_formats::apk::parse(&file) {
        analyse(&package.code, &LIBRARY, &Options { depth: 2, budget: 100_000, libraries: Vec::new() });
    }
});
