//! The arguments of `tracelode minimize`.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args, ValueEnum, value_parser};
use tracelode_gui::property::WidgetPattern;

use super::Devices;

#[derive(Args)]
#[command(
    override_usage = "tracelode minimize [OPTIONS] FINDING --device URL\n       \
        tracelode minimize [OPTIONS] --run RUN <--activity NAME|--crash [TEXT]|--widget SELECTOR|--spec FILE|--sql SQL> --device URL\n       \
        tracelode minimize [OPTIONS] --lines FILE --oracle 'CMD {}'",
    group = ArgGroup::new("subject").args(["finding", "run", "lines"]).required(true),
    group = ArgGroup::new("goal").args(["activity", "crash", "widget", "spec", "sql"]).requires("run").conflicts_with_all(["finding", "lines"]),
    mut_arg("jobs", |jobs| jobs.help("Make this many replays at once, on copies of each web, sim or replay device, or of the oracle")),
    mut_arg("timeout", |timeout| timeout.help(
        "The longest wait for one action of a device [default: 30s], or for the oracle [default: 5m, and then ten times its slowest success]"
    )),
    mut_arg("screenshots", |screenshots| screenshots.help("Which screens get a picture under --out [default: none]")),
)]
pub(in crate::cli) struct Minimize {
    /// A finding's id, or a unique start of one
    #[arg(value_name = "FINDING", value_parser = NonEmptyStringValueParser::new())]
    pub finding: Option<String>,
    /// Shrink this run instead, with a goal: its id, or a unique start of one
    #[arg(long, value_name = "RUN", requires = "goal", value_parser = NonEmptyStringValueParser::new())]
    pub run: Option<String>,
    /// Shrink the lines of this file instead, and print those that remain; - is standard input
    #[arg(long, value_name = "FILE", requires = "oracle", conflicts_with_all = ["urls", "literal", "no_model", "out"])]
    pub lines: Option<PathBuf>,
    /// For --lines: a shell command that exits with 0 if a candidate reproduces. {} is the candidate's file; without it,
    /// the candidate is its standard input
    #[arg(long, value_name = "CMD", conflicts_with_all = ["finding", "run"], value_parser = NonEmptyStringValueParser::new())]
    pub oracle: Option<String>,
    /// Seed of what a simulated device leaves to chance
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Do not use the replays that the lake has of this job, as after a change to the app or the oracle
    #[arg(long)]
    pub fresh: bool,
    /// Send the steps as a script would: do not wait, repeat one that did nothing, or close a pop-up
    #[arg(long)]
    pub literal: bool,
    /// Take no shortcuts from the lake, and know nothing of loops
    #[arg(long)]
    pub no_model: bool,
    /// Keep a recording of each replay in this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub goal: Goal,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub devices: Devices,
}

#[derive(Args)]
#[command(next_help_heading = "Goals for --run")]
pub(in crate::cli) struct Goal {
    /// Reach this page: a URL route, or an Android activity by its full or short name
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub activity: Option<String>,
    /// Crash, with this text in the stack if one is given
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "")]
    pub crash: Option<String>,
    /// Show a widget, written as in a property file, such as 'Button "Undo"'
    #[arg(long, value_name = "SELECTOR")]
    pub widget: Option<WidgetPattern>,
    /// Violate a property of this file
    #[arg(long, value_name = "FILE")]
    pub spec: Option<PathBuf>,
    /// Make this query give a row, or this condition hold, in a lake of the replay alone
    #[arg(long, value_name = "SQL", value_parser = NonEmptyStringValueParser::new())]
    pub sql: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "The search")]
pub(in crate::cli) struct Search {
    /// How to search
    #[arg(long, value_enum, default_value = "adaptive")]
    pub method: Method,
    /// For adaptive: the share of its replays in which the result is to reproduce [default: 0.9]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub rate: Option<f64>,
    /// For adaptive: by how much it may fall short of that; less takes more replays [default: 0.05]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub tolerance: Option<f64>,
    /// For ND3MIN: the most replays of a candidate [default: 20]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    pub nr: Option<u32>,
    /// For ND3MIN: the successes with which it passes [default: nine tenths of --nr]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    pub st: Option<u32>,
    /// For ND3MIN: the number of chunks to start with [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(2..))]
    pub parts: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(in crate::cli) enum Method {
    /// Learns which events matter, and confirms the result on fresh replays
    Adaptive,
    /// ND3MIN, confirming the promising candidates first
    Heuristic,
    /// ND3MIN, with the schedules that take the fewest rounds
    Mdp,
    /// ND3MIN, with the replays dealt evenly among the candidates
    RoundRobin,
    /// ND3MIN, one candidate after another
    Greedy,
    /// Plain delta debugging, which believes every replay
    Ddmin,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.01..=1.0).contains(share)).ok_or("expected a number from 0.01 to 1")
}
