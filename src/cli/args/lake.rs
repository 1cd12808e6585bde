//! The arguments of `tracelode lake`.

use std::path::PathBuf;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args, Subcommand};

#[derive(Subcommand)]
pub(in crate::cli) enum LakeCommand {
    /// Show the format version, and each table's size and freshness
    Info,
    /// Check every file against its checksum, and the recorded tables against each other
    Verify,
    /// Merge the small files that many ingests leave
    Compact,
    /// Drop damaged files and the runs that were in them, so that ingest can bring those back
    Repair,
    /// Remove runs and recordings, passwords or oracles, with the tables and the reports that were made from them
    Forget(Forget),
}

#[derive(Args)]
#[command(group = ArgGroup::new("filter").required(true).multiple(true), after_help = "What passes every filter is removed.")]
pub(in crate::cli) struct Forget {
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
    /// Instead, put tokens in place of the passwords that an earlier release stored, and of the secrets of the settings
    #[arg(long, group = "filter", conflicts_with_all = OF_RUNS)]
    pub passwords: bool,
    /// Instead, stop running this oracle; may be repeated
    #[arg(long = "oracle", value_name = "NAME", group = "filter", conflicts_with_all = OF_RUNS, conflicts_with = "passwords")]
    pub oracles: Vec<String>,
    /// Instead, stop checking this property file; may be repeated
    #[arg(long = "spec", value_name = "FILE", group = "filter", conflicts_with_all = OF_RUNS, conflicts_with = "passwords")]
    pub specs: Vec<PathBuf>,
    /// List what would be removed; change nothing
    #[arg(long)]
    pub dry_run: bool,
}

const OF_RUNS: [&str; 6] = ["runs", "app", "build", "before", "source", "dry_run"];

fn moment(text: &str) -> Result<NaiveDateTime, &'static str> {
    let midnight = text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN));
    midnight.or_else(|_| text.replacen(' ', "T", 1).parse()).or(Err("expected 2026-01-31 or 2026-01-31T18:00:00"))
}
