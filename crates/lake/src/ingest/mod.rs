//! Reads recordings into the lake.
//!
//! ```text
//! input ──files──► discover ──recordings──► readers (files in parallel) ──screens, runs──► store ──► Parquet
//! ```
//!
//! The last three run at once, joined by bounded channels, and the whole ingest is one commit. Logs and instruction
//! traces are too large to pass through a channel: `store` streams them from their files.

mod arrivals;
mod calls;
mod code;
mod collector;
mod custom;
mod discover;
mod droidbot;
mod files;
mod forget;
mod identity;
pub mod input;
mod log_rows;
mod memo;
mod minimized_rows;
mod pass;
mod passwords;
mod readers;
mod recording;
mod remote;
mod removal;
mod repair;
mod selection;
mod store;
mod summary;
mod tables;
mod watch;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use tracelode_core::secrets::Secrets;
use tracelode_core::{Context, Progress, Result};
pub use tracelode_formats::Severity;

pub use self::custom::Reader;
use self::custom::Readers;
use self::discover::Root;
pub use self::forget::{Forgotten, forget, forget_passwords};
pub use self::minimized_rows::add_minimized;
use self::pass::pass;
pub use self::passwords::{conceal_passwords, holds_passwords};
use self::remote::Outage;
pub use self::repair::{Repaired, repair};
pub use self::selection::{Held, Selection};
pub use self::summary::{CallSummary, Problem, Summary};
pub use self::watch::Watch;
use crate::storage::{Family, Lake, until_committed};

/// How to ingest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Files the runs under this name instead of the package that they recorded.
    pub app: Option<String>,
    /// Files the runs under this build instead of the version name that they recorded.
    pub build: Option<String>,
    /// A stage binary reads one kind of trace.
    only: Option<Family>,
    readers: Readers,
    /// Those of the settings.
    secrets: Arc<Secrets>,
}

impl Options {
    /// Also reads a format of your own.
    pub fn with_reader(mut self, reader: impl Reader) -> Self {
        self.readers.0.push(Arc::new(reader));
        self
    }

    #[doc(hidden)]
    pub fn with_secrets(self, secrets: Secrets) -> Self {
        Options { secrets: secrets.into(), ..self }
    }

    pub(crate) fn of_command(app: Option<String>, build: Option<String>, only: Option<Family>) -> Self {
        Options { app, build, only, ..Options::default() }
    }
}

/// See `tracelode::ingest::ingest`.
pub fn ingest(lake: &Lake, paths: &[PathBuf], options: &Options, progress: &dyn Progress) -> Result<Summary> {
    let scratch = lake.folder().internal();
    fs::create_dir_all(&scratch).at(&scratch)?;
    let outage = Outage::default();
    let roots = Root::of(paths, &scratch, &outage)?;
    let pass = || until_committed(progress, || pass(lake, &roots, &outage, options, progress));
    let (mut summary, again) = pass()?;
    if again {
        let (more, _) = pass()?;
        summary.unchanged = summary.unchanged.saturating_sub(more.added);
        summary.added += more.added;
        summary.steps += more.steps;
        summary.log_lines += more.log_lines;
        summary.crashes += more.crashes;
    }
    Ok(summary)
}
