//! The stage binaries store what `ingest` does, each for its kind of trace.

use std::process::Command;

use tracelode_lake::{Lake, ingest};
use tracelode_testkit::repo;

/// Each table with the checksums of its files.
fn content(lake: &Lake) -> Vec<(String, Vec<String>)> {
    let tables = lake.snapshot().unwrap().manifest.tables.into_iter();
    tables.map(|(name, table)| (name, table.files.into_iter().map(|file| file.checksum).collect())).collect()
}

#[test]
fn each_stores_the_same_files_and_refuses_the_other_kind() {
    let (gui, calls) = (env!("CARGO_BIN_EXE_tracelode-ingest-gui"), env!("CARGO_BIN_EXE_tracelode-ingest-calls"));
    for (binary, other, sample) in [(gui, calls, "data/notes"), (calls, gui, "data/ledger")] {
        let folder = tempfile::tempdir().unwrap();
        let whole = Lake::open_or_create(&folder.path().join("whole"), &()).unwrap();
        let summary = ingest::ingest(&whole, &[repo(sample)], &Default::default(), &()).unwrap();

        let run = |binary| Command::new(binary).current_dir(&folder).arg(repo(sample)).output().unwrap();
        assert_eq!(run(other).status.code(), Some(3));
        assert_eq!(String::from_utf8(run(binary).stdout).unwrap(), format!("{summary}\n"));
        assert_eq!(content(&Lake::open(&folder.path().join("lake"), &()).unwrap()), content(&whole));
    }
}
