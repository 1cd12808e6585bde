//! Fuzzes the readers of other tools' flow models. The first byte chooses the format.
#![no_main]

use std::sync::LazyLock;

use tracelode_flows::specs;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a scratch folder"));

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((choice, content)) = data.split_first() else { return };
    let path = FOLDER.path().join(["A.java", "a.tsv", "a.yml", "a.B.xml", "a.models"][usize::from(*choice) % 5]);
    std::fs::write(&path, content).expect("the scratch folder can be written");
    let _ = specs::read(&[path]);
});
