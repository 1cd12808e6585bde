//! The command line.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};

/// Turns recorded app traces into a Parquet lake, and mines it for bugs that do not crash.
#[derive(Parser)]
#[command(
    name = "tracelode",
    version,
    after_help = "Exit codes: 0 done, 1 findings under --fail-on-findings, 2 usage, 3 failure."
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

/// Reads GUI recordings into a lake, as `tracelode ingest` does.
#[derive(Parser)]
#[command(name = "tracelode-ingest-gui", version)]
pub(super) struct IngestCli {
    #[command(flatten)]
    pub ingest: Ingest,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub(super) struct Common {
    /// The lake's folder
    #[arg(long, global = true, value_name = "DIR", default_value = "./lake")]
    pub lake: PathBuf,
    /// Number of worker threads [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Ingest recordings, run the default pipeline and write the report
    Analyze(Analyze),
    /// Read DroidBot, Kea and Genie output folders into the lake
    Ingest(Ingest),
    /// Run a pipeline's stages that are out of date
    Run(Run),
    /// Query the lake, or open a prompt
    Sql(Sql),
    /// Write the HTML report
    Report(Report),
    /// Inspect the lake
    #[command(subcommand)]
    Lake(LakeCommand),
}

#[derive(Args)]
pub(super) struct Reading {
    /// File the runs under this name instead of their package
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub app: Option<String>,
    /// Exit with 3 if any input had to be skipped; the rest is still stored
    #[arg(long)]
    pub strict: bool,
}

#[derive(Args)]
pub(super) struct Tuning {
    /// Set a parameter of the pipeline, such as z_threshold=4
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub assignments: Vec<(String, String)>,
    /// Seed of every random choice
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Exit with 1 if the lake has any finding afterwards
    #[arg(long)]
    pub fail_on_findings: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected NAME=VALUE")
}

#[derive(Args)]
pub(super) struct Analyze {
    /// Folders that hold recordings, at any depth. With none, analyses what the lake holds
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub tuning: Tuning,
    /// The report's folder [default: report, in the lake]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Ingest {
    /// Folders that hold recordings, at any depth
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub(super) struct Run {
    /// A .toml file, or one of: default, model, calibrate, behaviours, anomalies, health
    pub pipeline: String,
    #[command(flatten)]
    pub tuning: Tuning,
    /// Show the parameters, the stages and why each would run; change nothing
    #[arg(long, group = "instead")]
    pub dry_run: bool,
    /// Show each stage's physical plan; change nothing
    #[arg(long, group = "instead")]
    pub explain: bool,
    /// Print a built-in pipeline's file, to copy and change
    #[arg(long, group = "instead")]
    pub print: bool,
}

#[derive(Args)]
pub(super) struct Sql {
    /// Statements, separated by `;`. With none, opens a prompt or reads standard input
    #[arg(value_name = "SQL", allow_hyphen_values = true)]
    pub statements: Option<String>,
    /// How to print rows
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub format: Format,
    /// In CSV, do not put ' before a text that a spreadsheet would run as a formula
    #[arg(long)]
    pub raw: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Table,
    Csv,
    Json,
}

#[derive(Args)]
pub(super) struct Report {
    /// The report's folder [default: report, in the lake]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The report's format
    #[arg(long, value_parser = ["html"], default_value = "html")]
    pub format: String,
    /// Report on this app only; may be repeated
    #[arg(long = "app", value_name = "ID")]
    pub apps: Vec<String>,
    /// Exit with 1 if the lake has any finding
    #[arg(long)]
    pub fail_on_findings: bool,
}

#[derive(Subcommand)]
pub(super) enum LakeCommand {
    /// Show the format version, and each table's size and freshness
    Info,
    /// Check every file against its checksum, and the recorded tables against each other
    Verify,
}
