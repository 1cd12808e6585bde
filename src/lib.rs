//! Tracelode turns recorded app traces into a Parquet lake and mines it.
//!
//! ```no_run
//! # async fn example() -> tracelode::Result<()> {
//! let lake = tracelode::lake::Lake::open_or_create("lake")?;
//! let outcome = tracelode::analyze(&lake, &["recordings".into()], &Default::default(), &()).await?;
//! outcome.findings.iter().for_each(|finding| println!("{}: {}", finding.app, finding.summary));
//! # Ok(())
//! # }
//! ```
//!
//! The same step by step:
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

pub mod analyze;
mod cases;
#[doc(hidden)]
pub mod cli;
pub mod engine;
mod error;
pub mod lake;
mod project;
mod record;
pub mod report;

/// The version of DataFusion whose types appear in [`engine`].
pub use datafusion;
pub use tracelode_core::Progress;

pub use self::analyze::analyze;
pub use self::error::{Error, Result};

/// The algorithms that can be called on plain slices. The others are called through SQL.
pub mod analysis {
    /// The edit distance of two trees.
    pub mod anomaly {
        pub use tracelode_gui::anomaly::{Diff, Forest, diff};
    }

    /// Walks to the rarest states of a model.
    pub mod calibrate {
        pub use tracelode_gui::calibrate::{Options, State, Walk, walks};
    }

    /// Merges screens into states.
    pub mod model {
        pub use tracelode_gui::model::{Options, Step, mine};
    }
}

/// Reads recordings into the lake.
pub mod ingest {
    use std::path::PathBuf;

    /// ```
    /// use std::io::{self, BufRead, Write};
    ///
    /// use tracelode::ingest::{Options, Reader, ingest};
    ///
    /// /// After a first line `KEYS`, the name of a key on each line.
    /// struct Keys;
    ///
    /// impl Reader for Keys {
    ///     fn version(&self) -> &str {
    ///         "keys 1"
    ///     }
    ///
    ///     fn recognises(&self, _name: &str, head: &[u8]) -> bool {
    ///         head.starts_with(b"KEYS\n")
    ///     }
    ///
    ///     fn translate(&self, file: &mut dyn BufRead, out: &mut dyn Write) -> io::Result<()> {
    ///         writeln!(out, r#"{{"tracelode": 1, "app": "tv"}}"#)?;
    ///         file.lines().skip(1).try_for_each(|key| writeln!(out, r#"{{"event": {{"kind": "key", "detail": {:?}}}}}"#, key?))
    ///     }
    /// }
    ///
    /// let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("a.keys"), "KEYS\nDPAD_UP\nENTER\n")?;
    /// let lake = tracelode::lake::Lake::open_or_create(folder.path().join("lake"))?;
    /// let summary = ingest(&lake, &[folder.path().join("a.keys")], &Options::default().with_reader(Keys), &())?;
    /// assert_eq!(summary.steps, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub use tracelode_lake::ingest::Reader;
    pub use tracelode_lake::ingest::{CallSummary, Options, Problem, Severity, Summary};

    use crate::lake::Lake;
    use crate::{Progress, Result};

    /// Ingests every recording under `paths`: folders, files and archives, their URLs, or `-` for standard input.
    ///
    /// Damaged files are recorded in `ingest_issues` and the rest is kept. It is an error if no run
    /// could be read at all, and the lake is then left as it was.
    pub fn ingest(lake: &Lake, paths: &[PathBuf], options: &Options, progress: &dyn Progress) -> Result<Summary> {
        Ok(tracelode_lake::ingest::ingest(&lake.0, paths, options, progress)?)
    }
}
