//! The command line.

mod cluster;
mod drive;
pub(super) mod help;
mod lake;
mod minimize;
mod property;
mod specs;

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
pub(super) use tracelode_lake::cli::{Common, Ingest, Reading};
use tracelode_lake::settings::{Cause, Floor};

pub(super) use self::cluster::ClusterCommand;
pub(super) use self::drive::{Access, Against, Devices, Driving, Explore, Fuzz, Play, Record, Rerun, Test};
pub(super) use self::lake::{Forget, LakeCommand};
pub(super) use self::minimize::{Goal, Method, Minimize, Search};
pub(super) use self::property::{Out, PropertyCommand};
pub(super) use self::specs::{Compare, Explain, Export, RecordJvm, SpecsCommand, TextOrJson};

/// Turns recorded app traces into a Parquet lake, and mines it for bugs that do not crash.
#[derive(Parser)]
#[command(
    name = "tracelode",
    version,
    after_help = "`tracelode COMMAND --help` explains a command.\nExit codes: 0 done, 1 findings under test or --fail-on-findings, 2 usage, 3 failure."
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Explore an app, replay and shrink what looks wrong, and fail if any of it reproduces
    Test(Box<Test>),
    /// Read recordings, look for bugs in them, and write the report
    Analyze(Analyze),
    /// Analyse a built-in recording of a real app, to see what a result looks like
    Demo,
    /// Write a tracelode.toml, for the settings that a team keeps in its repository
    Init {
        /// Print its JSON Schema instead
        #[arg(long)]
        schema: bool,
    },
    /// Read recordings, logs, instruction traces and APKs into the lake
    Ingest(Ingest),
    /// Explore an app in a browser, on a phone or in the simulator, and record it
    Explore(Explore),
    /// Run a property file's operations among random events, and check the app's data
    Fuzz(Fuzz),
    /// Record what you do in a browser, for a login or to learn properties from it
    Record(Record),
    /// Send the steps of a file to a device, and record what happens
    Play(Play),
    /// Find what one build in the lake does differently from another
    Compare(CompareBuilds),
    /// Check, import, learn and suggest property files
    #[command(subcommand)]
    Property(PropertyCommand),
    /// Replay the steps of findings on a device, and say how often each reproduces
    Rerun(Rerun),
    /// Shrink a finding, a run or a file to the few steps that reproduce a failure
    Minimize(Box<Minimize>),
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
    /// Write a finding as a test script, or flow specifications for an analyser
    Export(Export),
    /// Find where an Android app lets private data out, by static analysis of its APK
    Taint(Taint),
    /// Compare the flow specifications with other models
    #[command(subcommand)]
    Specs(SpecsCommand),
    /// Inspect and maintain the lake
    #[command(subcommand)]
    Lake(LakeCommand),
    /// Run the scheduler or an executor of a cluster
    #[command(subcommand)]
    Cluster(ClusterCommand),
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

#[derive(Args, Clone, Default)]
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

#[derive(Args, Clone, Default)]
pub(super) struct Gate {
    /// Exit with 1 if the lake has any finding that the baseline does not accept, and with 3 if too little was judged
    #[arg(long)]
    pub fail_on_findings: bool,
    /// A file of accepted findings, as `report --write-baseline` writes it
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// The least that must have been judged of each app: a count such as 20, or a share such as 25%
    #[arg(long, value_name = "FLOOR")]
    pub min_judged: Option<Floor>,
    /// Let this cause warn, and not fail the gate; may be repeated
    #[arg(long, value_enum, value_name = "CAUSE", value_delimiter = ',')]
    pub allow: Vec<Cause>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected NAME=VALUE")
}

#[derive(Args, Default)]
pub(super) struct Analyze {
    /// Folders, files and archives that hold recordings, their URLs, or - for standard input. With none, analyses what the lake holds
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub tuning: Tuning,
    /// Also check this property file, from now on
    #[arg(long, value_name = "FILE")]
    pub spec: Option<PathBuf>,
    /// Model every run from its screenshots, even where it has trees
    #[arg(long)]
    pub pixels: bool,
    /// The report's folder [default: report, in the lake]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct CompareBuilds {
    /// The build to compare with, such as the last release; or a run's id, or a folder of runs
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub base: String,
    /// The build under test
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    pub head: String,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Args, Clone)]
pub(super) struct Taint {
    /// APKs or DEX files, or folders of them
    #[arg(value_name = "APK", required = true)]
    pub paths: Vec<PathBuf>,
    /// In place of the built-in list: a .models file, or FlowDroid's text or XML
    #[arg(long, value_name = "FILE")]
    pub sources_sinks: Option<PathBuf>,
    /// Also use the models of STAMP, CodeQL or FlowDroid in this file or folder
    #[arg(long, value_name = "PATH")]
    pub models: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub tuning: Tuning,
    /// The report's folder [default: report, in the lake]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Run {
    /// A .toml file, or a built-in pipeline such as default, compare or properties. An unknown name lists them all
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
    /// Send the queries to this scheduler, in --threads partitions
    #[arg(long, value_name = "URL")]
    pub cluster: Option<String>,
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
    /// Send the queries to this scheduler, in --threads partitions
    #[arg(long, value_name = "URL")]
    pub cluster: Option<String>,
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
    /// Report on this build, for the apps that have it [default: each app's newest]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub build: Option<String>,
    /// Also write or update this baseline, so that it accepts the findings reported [default: that of --baseline or the settings]
    #[arg(long, value_name = "FILE")]
    pub write_baseline: Option<Option<PathBuf>>,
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
