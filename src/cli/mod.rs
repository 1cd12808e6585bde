//! Arguments, progress and exit codes of the binaries. Not part of the library's API.

mod analyze;
mod args;
mod cluster;
mod completions;
mod demo;
mod demonstration;
mod devices;
mod explain;
mod explore;
mod export;
mod forget;
mod fuzz;
mod gate;
mod ingest;
mod init;
mod interrupt;
mod lake;
mod minimize;
mod output;
mod pipeline;
mod project;
mod property;
mod record;
mod report;
mod rerun;
mod specs;
mod sql;
mod status;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use self::args::{Cli, Command, Common, IngestCli};
use self::project::Project;
use self::terminal::exit_code;
use crate::Result;
use crate::engine::{self, turns};
use crate::error::Context;
use crate::lake::Family;

/// Runs `tracelode`.
pub fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    let limits = set_threads(&common).and_then(|()| common.memory_limit.map_or(Ok(()), engine::limit_memory));
    let project = || Project::find(&common);
    exit_code(limits.and_then(|()| match &command {
        Command::Taint(args) => block_on(analyze::taint(&project()?, args)),
        Command::Demo => block_on(demo::run(project()?.lake)),
        Command::Init { schema } => init::run(common.config.as_deref(), *schema),
        Command::Cluster(command) => block_on(cluster::run(command)),
        Command::Analyze(args) => block_on(analyze::analyze(&project()?, args)),
        Command::Ingest(args) => ingest::run(&project()?, args, None),
        Command::Explore(args) => explore::run(&project()?, args),
        Command::Fuzz(args) => fuzz::run(&project()?, args),
        Command::Record(args) => demonstration::run(&project()?, args),
        Command::Property(command) => property::run(&project()?.lake, command),
        Command::Rerun(args) => rerun::run(&project()?, args),
        Command::Minimize(args) => minimize::run(&project()?, args),
        Command::Run(args) => block_on(pipeline::run(&project()?, args)),
        Command::Sql(args) => block_on(sql::run(&project()?.lake, args)),
        Command::Report(args) => block_on(report::run(&project()?, args)),
        Command::Completions { shell } => completions::run(*shell),
        Command::RecordJvm(args) => record::run(args),
        Command::Explain(args) => block_on(explain::run(&project()?.lake, args)),
        Command::Export(args) => block_on(export::run(&project()?, args)),
        Command::Specs(command) => block_on(specs::run(&project()?.lake, command)),
        Command::Lake(command) => lake::run(&project()?, command),
    }))
}

/// Runs `tracelode-ingest-gui`.
pub fn ingest_gui() -> ExitCode {
    ingest_only(Family::Gui, "tracelode-ingest-gui", "Reads GUI recordings into a lake, as `tracelode ingest` does")
}

/// Runs `tracelode-ingest-calls`.
pub fn ingest_calls() -> ExitCode {
    let about = "Reads instruction traces and base models into a lake, as `tracelode ingest` does";
    ingest_only(Family::Calls, "tracelode-ingest-calls", about)
}

fn ingest_only(family: Family, name: &'static str, about: &'static str) -> ExitCode {
    let matches = IngestCli::command().name(name).about(about).get_matches();
    let IngestCli { ingest, common } = IngestCli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    exit_code(set_threads(&common).and_then(|()| ingest::run(&Project::find(&common)?, &ingest, Some(family))))
}

/// Rayon's pool is the one setting: the engine sizes itself by it.
fn set_threads(common: &Common) -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(common.threads.map_or(0, usize::from))
        .build_global()
        .context("cannot start threads")?;
    turns::limit(rayon::current_num_threads());
    Ok(())
}

fn block_on<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    // Each partition of each operator holds a blocking thread while it waits for its input.
    builder.worker_threads(rayon::current_num_threads()).max_blocking_threads(512 + 32 * rayon::current_num_threads());
    // Plans are walked and encoded by recursion, so workers need a stack like the main thread's.
    builder.thread_stack_size(8 << 20);
    builder.on_thread_unpark(turns::take).on_thread_park(turns::give_up).on_thread_stop(turns::give_up);
    let runtime = builder.enable_all().build().context("cannot start threads")?;
    let result = runtime.block_on(turns::in_turn(command));
    turns::give_up();
    // A query that was cut short may still have workers winding down.
    runtime.shutdown_background();
    result
}
