//! Tracelode turns recorded app traces into a Parquet lake and mines it.
//!
//! ```no_run
//! # async fn example() -> tracelode::Result<()> {
//! use tracelode::{engine::Pipeline, ingest, lake::Lake, report};
//!
//! let lake = Lake::open_or_create("lake")?;
//! ingest::ingest(&lake, &["recordings".into()], &ingest::Options::default(), &())?;
//! Pipeline::load("default")?.run(&lake, &()).await?;
//! report::write(&lake.snapshot()?, "report".as_ref(), &report::Options::default()).await?;
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

pub mod analysis;
mod android;
#[doc(hidden)]
pub mod cli;
mod device;
mod drive;
pub mod engine;
mod error;
pub mod ingest;
pub mod lake;
mod objects;
mod progress;
mod record;
pub mod report;
mod secrets;
mod settings;
mod specs;
mod text;
mod trace;

/// The version of DataFusion whose types appear in [`engine`].
pub use datafusion;
#[doc(hidden)]
pub use drive::explore::unstable as unstable_pixels;
#[doc(hidden)]
pub use drive::minimize::unstable;
pub use error::{Error, Result};
pub use progress::Progress;

/// A hash of this build's source. What another build cached is computed again.
const BUILD: &str = env!("TRACELODE_BUILD");

/// Property tests draw the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
