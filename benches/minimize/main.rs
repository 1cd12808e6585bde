//! Shrinking traces: the time to solve the MDP, and the methods side by side on simulated and on recorded apps.
//!
//! `cargo bench --bench minimize -- sim --only tasks`; `--help` has the rest.

mod cases;
mod flaky;
mod methods;
#[path = "../support/peer.rs"]
#[allow(dead_code, reason = "the other benches use the rest")]
mod peer;
#[path = "../faults/score.rs"]
#[allow(dead_code, reason = "the benchmark of faults uses the rest")]
mod score;
mod subject;
mod table;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::{Parser, ValueEnum};
use rayon::prelude::*;

use self::cases::Source;
use self::methods::{METHODS, Outcome};

/// Candidates, and the seconds that they may take.
const MDP_TARGETS: [(usize, f64); 3] = [(3, 1.0), (4, 30.0), (5, 600.0)];

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    Mdp,
    /// Flaky simulated apps
    Sim,
    /// The same, with `--literal`
    Literal,
    /// The real recordings under CORPORA, through `replay:`
    Replay,
}

#[derive(Parser)]
struct Args {
    #[arg(value_enum, default_values = ["mdp", "sim", "literal", "replay"])]
    parts: Vec<Part>,
    /// An app or a kind of flakiness; may be repeated
    #[arg(long)]
    only: Vec<String>,
    /// Runs of each simulated app with each kind of flakiness, and goals of each real run
    #[arg(long, default_value_t = 6)]
    runs: usize,
    /// Keep the lakes here, and record only what it lacks
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn mdp() -> bool {
    let solve = |&(candidates, limit): &(usize, f64)| {
        let (start, (states, rounds)) = (Instant::now(), crate::subject::solve_mdp(candidates));
        let seconds = start.elapsed().as_secs_f64();
        println!("{candidates} candidates: {states} states in {seconds:.2} s (at most {limit}); {rounds:.2} rounds");
        seconds <= limit
    };
    MDP_TARGETS.iter().filter(|target| !solve(target)).count() == 0
}

fn compare(args: &Args, part: Part, folder: &Path) -> bool {
    let mut sources = match part {
        Part::Replay => cases::recorded(folder),
        _ => cases::simulated(folder),
    };
    sources.retain(|it| args.only.is_empty() || args.only.iter().any(|only| *only == it.app || only == it.flakiness));
    let measure = |source: &Source| {
        let measure = |case: cases::Case| {
            let (start, outcomes) = (Instant::now(), METHODS.map(|method| methods::measure(&case, method)));
            let each = outcomes.map(|it| format!("{} -> {} at {:.2}", it.replays, it.events, it.rate)).join(", ");
            eprintln!("{} {} {case}: {each} ({:.0?})", source.app, source.flakiness, start.elapsed());
            outcomes
        };
        Vec::from_iter(source.cases(args.runs, matches!(part, Part::Literal)).into_iter().map(measure))
    };
    let outcomes: Vec<[Outcome; METHODS.len()]> = sources.par_iter().with_max_len(1).flat_map(measure).collect();
    println!("\n{part:?}: {} cases of {} at most\n", outcomes.len(), sources.len() * args.runs);
    table::print(&outcomes)
}

fn main() -> ExitCode {
    let (args, scratch) = (Args::parse(), tempfile::tempdir().expect("a folder can be made"));
    let folder = args.keep.as_deref().unwrap_or(scratch.path());
    std::fs::create_dir_all(folder).expect("the folder can be made");
    let meets_target = |&part: &Part| if let Part::Mdp = part { mdp() } else { compare(&args, part, folder) };
    let misses = args.parts.iter().filter(|part| !meets_target(part)).count();
    if misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
