//! Arguments, progress and exit codes of the binaries. Not part of the library's API.

mod access;
mod analyze;
mod args;
mod cluster;
mod compare;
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
mod init;
mod interrupt;
mod lake;
mod minimize;
mod output;
mod pipeline;
mod play;
mod project;
mod property;
mod record;
mod report;
mod rerun;
mod specs;
mod sql;
mod status;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use tracelode_core::{Context, Result};
use tracelode_lake::cli::{ingest, terminal};

use self::args::{Cli, Command};
use self::project::Project;
use self::terminal::exit_code;
use crate::engine;

/// Runs `tracelode`.
pub fn main() -> ExitCode {
    let Cli { command, common } = Cli::from_arg_matches(&args::help::with_groups(Cli::command()).get_matches())
        .unwrap_or_else(|error| error.exit());
    let limits = common.start_threads().and_then(|()| Ok(common.memory_limit.map_or(Ok(()), engine::limit_memory)?));
    let project = || Project::find(&common);
    exit_code(limits.and_then(|()| match &command {
        Command::Taint(args) => block_on(analyze::taint(&project()?, args)),
        Command::Demo => block_on(demo::run(project()?.lake)),
        Command::Init { schema } => init::run(common.config.as_deref(), *schema),
        Command::Cluster(command) => block_on(cluster::run(command)),
        Command::Analyze(args) => block_on(analyze::analyze(&project()?, args)),
        Command::Compare(args) => block_on(compare::run(&project()?, args)),
        Command::Ingest(args) => project().and_then(|it| ingest::run(&it.lake, &it.settings, args, None)),
        Command::Test(args) => test::run(&project()?, args),
        Command::Explore(args) => explore::run(&project()?, args),
        Command::Fuzz(args) => fuzz::run(&project()?, args),
        Command::Record(args) => demonstration::run(&project()?, args),
        Command::Play(args) => play::run(&project()?, args),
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

fn block_on<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    // Each partition of each operator holds a blocking thread while it waits for its input.
    builder.worker_threads(rayon::current_num_threads()).max_blocking_threads(512 + 32 * rayon::current_num_threads());
    // Plans are walked and encoded by recursion, so workers need a stack like the main thread's.
    builder.thread_stack_size(8 << 20);
    let runtime = builder.enable_all().build().context("cannot start threads")?;
    let result = runtime.block_on(command);
    // A query that was cut short may still have workers winding down.
    runtime.shutdown_background();
    result
}
