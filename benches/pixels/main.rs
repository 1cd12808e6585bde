//! Exploring and analysing from pixels: the thesis's simulated apps, real web apps, real screenshots, and speed.
//!
//! `cargo bench --bench pixels -- sim`; `--help` has the rest.

#[path = "../support/cost.rs"]
#[allow(dead_code, reason = "the other benches use the rest")]
mod cost;
#[path = "../support/peer.rs"]
#[allow(dead_code, reason = "the other benches use the rest")]
mod peer;
mod player;
#[path = "../faults/score.rs"]
#[allow(dead_code, reason = "the benchmark of faults uses the rest")]
mod score;
mod sim;
mod speed;
mod states;
mod web;
#[path = "../webapps/mod.rs"]
#[allow(dead_code, reason = "the tests and the example use the rest")]
mod webapps;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Sim,
    Web,
    States,
    Bug,
    Speed,
}

#[derive(Parser)]
struct Args {
    #[arg(value_enum, default_values = ["sim", "web", "states", "bug", "speed"])]
    parts: Vec<Part>,
    /// Of `sim`
    #[arg(long, default_value_t = 20)]
    seeds: u64,
    /// Of `web`, for each app and strategy
    #[arg(long, default_value_t = 300)]
    events: u64,
    /// Keep the lakes of real apps here, and record only what it lacks
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn query<T: DeserializeOwned>(lake: &Path, sql: &str) -> Vec<T> {
    let table = score::tracelode(lake, &["sql", "--format", "csv", sql]);
    csv::Reader::from_reader(table.as_bytes()).into_deserialize().map(|row| row.expect("the columns fit")).collect()
}

fn main() -> ExitCode {
    let (args, scratch) = (Args::parse(), tempfile::tempdir().expect("a folder can be made"));
    let folder = args.keep.as_deref().unwrap_or(scratch.path());
    let meets_target = |part: &Part| match part {
        Part::Sim => sim::run(args.seeds),
        Part::Web => web::reach(folder, args.events),
        Part::States => states::run(folder),
        Part::Bug => web::bug(folder),
        Part::Speed => speed::run(),
    };
    let misses = args.parts.iter().filter(|part| !meets_target(part)).count();
    if misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
