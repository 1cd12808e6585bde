//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};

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

/// A stage binary.
#[derive(Parser)]
#[command(version)]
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
    /// Ingest recordings, run the pipelines for them and write the report
    Analyze(Analyze),
    /// Read DroidBot, Kea and Genie output folders, instruction traces and base models into the lake
    Ingest(Ingest),
    /// Run a pipeline's stages that are out of date
    Run(Run),
    /// Query the lake, or open a prompt
    Sql(Sql),
    /// Write the report, as HTML, SARIF, JUnit XML or JSON
    Report(Report),
    /// Run a Java program and record the instructions of some of its classes
    RecordJvm(RecordJvm),
    /// Show the chain of instructions behind the flows of a method
    Explain(Explain),
    /// Write the steps that reproduce a finding, or the flow specifications for a static analyser
    Export(Export),
    /// Compare the flow specifications with other models
    #[command(subcommand)]
    Specs(SpecsCommand),
    /// Inspect and maintain the lake
    #[command(subcommand)]
    Lake(LakeCommand),
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(super) struct Reading {
    /// File the runs under this name instead of their package
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub app: Option<String>,
    /// File the runs under this build instead of the app's version name, such as a commit
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub build: Option<String>,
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
    #[command(flatten)]
    pub gate: Gate,
}

#[derive(Args)]
pub(super) struct Gate {
    /// Exit with 1 if the lake has any finding that the baseline does not accept
    #[arg(long)]
    pub fail_on_findings: bool,
    /// A file of accepted findings, as `report --write-baseline` writes it
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Do not mask the text that was typed into password fields
    #[arg(long)]
    pub show_passwords: bool,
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
    /// A .toml file, or one of: default, model, calibrate, behaviours, anomalies, health, compare, modelgen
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
    /// The report's folder, or - for standard output [default: report, in the lake]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The report's format
    #[arg(long, value_enum, default_value_t = ReportFormat::Html)]
    pub format: ReportFormat,
    /// Report on this app only; may be repeated
    #[arg(long = "app", value_name = "ID")]
    pub apps: Vec<String>,
    /// Also write or update this baseline, so that it accepts the findings reported
    #[arg(long, value_name = "FILE")]
    pub write_baseline: Option<PathBuf>,
    #[command(flatten)]
    pub gate: Gate,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ReportFormat {
    Html,
    Sarif,
    Junit,
    Json,
}

#[derive(Subcommand)]
pub(super) enum LakeCommand {
    /// Show the format version, and each table's size and freshness
    Info,
    /// Check every file against its checksum, and the recorded tables against each other
    Verify,
    /// Merge the small files that many ingests leave
    Compact,
    /// Remove runs and instruction recordings, and empty the tables computed from them
    Forget(Forget),
}

#[derive(Args)]
#[command(group = ArgGroup::new("filter").required(true).multiple(true), after_help = "What passes every filter is removed.")]
pub(super) struct Forget {
    /// The run or recording with this id, or a unique start of it; may be repeated
    #[arg(long = "run", value_name = "ID", group = "filter", value_parser = NonEmptyStringValueParser::new())]
    pub runs: Vec<String>,
    /// The runs of this app
    #[arg(long, value_name = "ID", group = "filter")]
    pub app: Option<String>,
    /// The runs of this build
    #[arg(long, value_name = "VERSION", group = "filter")]
    pub build: Option<String>,
    /// The runs that ended before this, on the recorder's clock: 2026-01-31 or 2026-01-31T18:00:00
    #[arg(long, value_name = "DATE", group = "filter", value_parser = moment)]
    pub before: Option<NaiveDateTime>,
    /// The runs and recordings that were read from this path or from under it
    #[arg(long, value_name = "PATH", group = "filter")]
    pub source: Option<PathBuf>,
    /// List what would be removed; change nothing
    #[arg(long)]
    pub dry_run: bool,
}

fn moment(text: &str) -> Result<NaiveDateTime, &'static str> {
    let midnight = text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN));
    midnight.or_else(|_| text.replacen(' ', "T", 1).parse()).or(Err("expected 2026-01-31 or 2026-01-31T18:00:00"))
}

const PORTS: &str = "expected this, return, arg#1, arg#2, ...";

fn port(text: &str) -> Result<String, &'static str> {
    let is_argument = text.strip_prefix("arg#").is_some_and(|nth| nth.parse::<std::num::NonZeroU8>().is_ok());
    (is_argument || ["this", "return"].contains(&text)).then(|| text.to_owned()).ok_or(PORTS)
}

#[derive(Args)]
pub(super) struct Explain {
    /// Class.method, with or without the package, and perhaps the start of its descriptor: ArrayList.add(I
    pub method: String,
    /// Only the flows from here: this, arg#1, ...
    #[arg(value_parser = port)]
    pub source: Option<String>,
    /// Only the flow to here: this, arg#1, ..., return
    #[arg(value_parser = port)]
    pub sink: Option<String>,
    /// Show every step of a long chain
    #[arg(long)]
    pub all: bool,
    /// How to print the chains
    #[arg(long, value_enum, default_value_t = TextOrJson::Text)]
    pub format: TextOrJson,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum TextOrJson {
    Text,
    Json,
}

#[derive(Args)]
pub(super) struct Export {
    /// A finding_id or a unique start of one, or `specs`
    #[arg(value_name = "FINDING|specs", value_parser = NonEmptyStringValueParser::new())]
    pub what: String,
    /// For a finding: a Maestro flow, an adb shell script or a DroidBot replay. For specs: STAMP annotations, a CodeQL
    /// data extension, FlowDroid summaries, or base models for tracelode itself
    #[arg(long, value_parser = ["maestro", "adb", "droidbot", "stamp", "codeql", "flowdroid", "models"])]
    pub format: String,
    /// The folder to write to [default: ./replay-FINDING for droidbot, ./specs-FORMAT for stamp and flowdroid, else
    /// standard output]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// For a finding: write what was typed into password fields, and not a variable
    #[arg(long)]
    pub show_passwords: bool,
    /// For specs: private, package-private and synthetic methods too
    #[arg(long)]
    pub all: bool,
    /// For specs: do not give an abstract method the flows of those that override it
    #[arg(long)]
    pub no_overrides: bool,
    /// For specs: leave out the flows that rest on the worst case of unrecorded code
    #[arg(long)]
    pub without_assumed: bool,
    /// For codeql: declare the methods without flows neutral
    #[arg(long)]
    pub neutral: bool,
    /// For stamp: refer to parameters by name, as STAMP's own model files do, and not as arg#1
    #[arg(long)]
    pub parameter_names: bool,
}

#[derive(Subcommand)]
pub(super) enum SpecsCommand {
    /// List the flows that both have, that they lack, and that the lake lacks
    Compare(Compare),
    /// Print the built-in base models. A .models file of your own goes in with `tracelode ingest`
    BaseModels,
}

#[derive(Args)]
pub(super) struct Compare {
    /// Files or folders of STAMP sources or tables, CodeQL YAML, FlowDroid XML or base models
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Only their classes whose names start with this; may be repeated
    #[arg(long = "class", value_name = "PREFIX")]
    pub classes: Vec<String>,
    /// Do not let the methods that override an abstract one stand for it
    #[arg(long)]
    pub no_overrides: bool,
    /// Leave out our flows that rest on the worst case of unrecorded code
    #[arg(long)]
    pub without_assumed: bool,
    /// How to print the flows
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub format: Format,
}

#[derive(Args)]
#[command(after_help = "The exit code is the command's own, unless nothing could be recorded.")]
pub(super) struct RecordJvm {
    /// Record the classes whose dotted names start with this; may be repeated, or a list with commas
    #[arg(long, value_name = "PREFIX", required = true, value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    pub include: Vec<String>,
    /// But not those that start with this
    #[arg(long, value_name = "PREFIX", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    pub exclude: Vec<String>,
    /// Record nothing while a method of these classes runs, such as a test framework's set-up
    #[arg(long, value_name = "PREFIX", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    pub mute: Vec<String>,
    /// The folder in which each JVM writes a recording of its own
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Stop recording after about this many log records, of one or more events each; the program runs on
    #[arg(long, value_name = "N")]
    pub max_records: Option<u64>,
    /// A folder with ASM's jars, or one jar with all of it [default: /usr/share/java]
    #[arg(long, value_name = "PATH")]
    pub asm: Option<PathBuf>,
    /// java and its arguments, or any command that starts JVMs
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}
