//! Arguments, progress and exit codes of the binaries. Not part of the library's API.

mod analyze;
mod args;
mod ingest;
mod lake;
mod output;
mod pipeline;
mod sql;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command, Common, IngestCli};
use self::terminal::{Exit, exit_code};
use crate::Result;
use crate::error::Context;

/// Runs `tracelode`.
pub fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    exit_code(set_threads(&common).and_then(|()| match &command {
        Command::Analyze(args) => block_on(analyze::analyze(&common.lake, args)),
        Command::Ingest(args) => ingest::run(&common.lake, &args.paths, &args.reading),
        Command::Run(args) => block_on(pipeline::run(&common.lake, args)),
        Command::Sql(args) => block_on(sql::run(&common.lake, args)),
        Command::Report(args) => block_on(analyze::report(&common.lake, args)),
        Command::Lake(command) => lake::run(&common.lake, command),
    }))
}

/// Runs `tracelode-ingest-gui`.
pub fn ingest_gui() -> ExitCode {
    let IngestCli { ingest, common } = IngestCli::parse();
    exit_code(set_threads(&common).and_then(|()| ingest::run(&common.lake, &ingest.paths, &ingest.reading)))
}

/// Rayon's pool is the one setting: the engine sizes itself by it.
fn set_threads(common: &Common) -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(common.threads.map_or(0, usize::from))
        .build_global()
        .context("cannot start threads")
}

fn block_on(command: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    // Each partition of each operator holds a blocking thread while it waits for its input.
    builder.worker_threads(rayon::current_num_threads()).max_blocking_threads(512 + 32 * rayon::current_num_threads());
    let runtime = builder.enable_all().build().context("cannot start threads")?;
    let result = runtime.block_on(command);
    // A query that was cut short may still have workers winding down.
    runtime.shutdown_background();
    result
}
