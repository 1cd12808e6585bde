//! What the tests of several crates share.

pub mod fake_phones;

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

/// Property tests draw the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// A file of the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in tests/").join(path)
}
