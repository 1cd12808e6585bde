//! Fuzzes the listing of archives, decompression and the splitting of lines.
#![no_main]

use std::ops::ControlFlow;

use tracelode_formats::Diagnostics;
use tracelode_lake::ingest::input::{Archive, ArchiveKind, Input};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let scratch = std::env::temp_dir();
    let mut files = vec![Input::from_pipe("pipe", data, &scratch).expect("memory can be read")];
    while let Some(file) = files.pop() {
        let Some(kind) = file.head().ok().and_then(|head| ArchiveKind::of(&head)) else {
            let _ = file.read(1 << 20);
            let _ = file.each_line(&mut Diagnostics::default(), |line, _| {
                if line.number < 1000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            continue;
        };
        let mut folders = Vec::from_iter(Archive::open(&file, kind, &scratch).map(|archive| archive.root));
        while let Some(folder) = folders.pop() {
            let listing = folder.list().expect("an archive's folders are in memory");
            assert!(listing.files.iter().all(|member| member.path.parent() == Some(&folder.path)));
            files.extend(listing.files);
            folders.extend(listing.folders);
        }
    }
});
