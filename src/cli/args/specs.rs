//! The commands around flow specifications, and `export`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand, ValueEnum};

use super::Format;

const PORTS: &str = "expected this, return, arg#1, arg#2, ...";

fn port(text: &str) -> Result<String, &'static str> {
    let is_argument = text.strip_prefix("arg#").is_some_and(|nth| nth.parse::<std::num::NonZeroU8>().is_ok());
    (is_argument || ["this", "return"].contains(&text)).then(|| text.to_owned()).ok_or(PORTS)
}

#[derive(Args)]
pub(in crate::cli) struct Explain {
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
pub(in crate::cli) enum TextOrJson {
    Text,
    Json,
}

#[derive(Args)]
pub(in crate::cli) struct Export {
    /// A finding_id or the trace_id of a minimized trace, or a unique start of one; or `specs`
    #[arg(value_name = "FINDING|specs", value_parser = NonEmptyStringValueParser::new())]
    pub what: String,
    /// For a finding: a regression test for Playwright or Selenium, a bug report in Markdown, a Maestro flow, an adb
    /// shell script or a DroidBot replay. For specs: STAMP annotations,
    /// a CodeQL data extension, FlowDroid summaries, or base models for tracelode itself
    #[arg(long, value_parser = [
        "playwright", "selenium", "markdown", "maestro", "adb", "droidbot", "stamp", "codeql", "flowdroid", "models",
    ])]
    pub format: String,
    /// The folder to write to [default: ./replay-FINDING for droidbot, ./specs-FORMAT for stamp and flowdroid, else
    /// standard output]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// For a finding: write the steps as they were recorded, even if a shorter trace is known
    #[arg(long)]
    pub recorded: bool,
    /// For a finding: write the values of secrets, from the settings or the environment, and not variables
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
pub(in crate::cli) enum SpecsCommand {
    /// List the flows that both have, that they lack, and that the lake lacks
    Compare(Compare),
    /// Print the built-in base models. A .models file of your own goes in with `tracelode ingest`
    BaseModels,
}

#[derive(Args)]
pub(in crate::cli) struct Compare {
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
pub(in crate::cli) struct RecordJvm {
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
