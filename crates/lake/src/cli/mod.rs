//! The command line of ingest, for `tracelode` and for the stage binaries, which do nothing else.

mod args;
pub mod ingest;
pub mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use tracelode_core::{Context, Result};

pub use self::args::{Common, Ingest, Reading};
use crate::Family;
use crate::settings::Settings;

#[derive(Parser)]
#[command(version)]
struct StageCli {
    #[command(flatten)]
    ingest: Ingest,
    #[command(flatten)]
    common: Common,
}

/// Runs a stage binary, which reads one kind of trace.
pub fn main(family: Family, name: &'static str, about: &'static str) -> ExitCode {
    let matches = StageCli::command().name(name).about(about).get_matches();
    let StageCli { ingest, common } = StageCli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let project = common.start_threads().and_then(|()| common.project());
    terminal::exit_code(project.and_then(|(lake, settings)| ingest::run(&lake, &settings, &ingest, Some(family))))
}

impl Common {
    /// Rayon's pool is the one setting: the engine sizes itself by it.
    pub fn start_threads(&self) -> Result<()> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().context("cannot start threads")
    }

    /// The lake's place, and the settings.
    pub fn project(&self) -> Result<(PathBuf, Settings)> {
        let settings = Settings::find(self.config.as_deref())?;
        Ok((self.lake.clone().or_else(|| settings.lake.clone()).unwrap_or_else(|| "./lake".into()), settings))
    }
}
