//! Explores apps with planted faults, and scores the default pipeline beside the plain method.
//!
//! `cargo bench --bench faults -- first sound --only sim`; `--help` has the rest.

mod cases;
mod score;
#[path = "../webapps/mod.rs"]
#[allow(dead_code, reason = "the tests and the example use the rest")]
mod webapps;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Parser;

use self::cases::Case;
use self::score::{Finding, TOP, findings, tracelode};

#[derive(Parser)]
struct Args {
    #[arg(value_parser = ["first", "second", "sound"], default_values = ["first", "second", "sound"])]
    sets: Vec<String>,
    /// `sim`, `web` or the name of an app; may be repeated
    #[arg(long)]
    only: Vec<String>,
    #[arg(long, default_values = ["calibrated"])]
    strategy: Vec<String>,
    #[arg(long, default_values = ["default", "plain"])]
    pipeline: Vec<String>,
    /// Explore each app this often, with a seed and a lake each
    #[arg(long, default_value_t = 1)]
    seeds: u64,
    /// Keep the lakes here, and explore only what it lacks
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Default)]
struct Score {
    faults: usize,
    found: usize,
    /// Among the first ten of each app.
    findings: usize,
    real: usize,
    /// Of all findings, for each app.
    totals: Vec<usize>,
}

impl Score {
    fn add(&mut self, case: &Case, findings: &[Finding]) {
        let top = &findings[..findings.len().min(TOP)];
        let found: BTreeSet<&String> = top.iter().filter_map(|finding| finding.fault.as_ref()).collect();
        (self.faults, self.found) = (self.faults + case.faults.len(), self.found + found.len());
        self.findings += top.len();
        self.real += top.iter().filter(|finding| finding.fault.is_some()).count();
        self.totals.push(findings.len());
    }
}

fn main() {
    let args = Args::parse();
    let scratch = tempfile::tempdir().expect("a folder can be made");
    let folder = args.keep.as_deref().unwrap_or(scratch.path());
    let mut rows = Vec::new();
    for (set, strategy) in args.sets.iter().flat_map(|set| args.strategy.iter().map(move |strategy| (set, strategy))) {
        for kind in ["sim", "web"] {
            let is_chosen =
                |case: &Case| args.only.is_empty() || args.only.iter().any(|it| it == kind || *it == case.app);
            let cases: Vec<Case> =
                cases::all(set).into_iter().filter(|case| case.kind() == kind && is_chosen(case)).collect();
            let scores = score(&args, &cases, &folder.join(set).join(strategy), strategy);
            let named = args.pipeline.iter().zip(scores).filter(|_| !cases.is_empty());
            rows.extend(
                named.map(|(pipeline, score)| row(&format!("{set} | {kind} | {strategy} | {pipeline}"), &score)),
            );
        }
    }
    println!("| set | apps | strategy | pipeline | faults found | real among the first ten | findings for each app |");
    println!("|{}\n{}", " --- |".repeat(7), rows.join("\n"));
}

/// For each pipeline. What the first gets wrong goes to standard error.
fn score(args: &Args, cases: &[Case], folder: &Path, strategy: &str) -> Vec<Score> {
    let mut scores = vec![Score::default(); args.pipeline.len()];
    for (case, seed) in cases.iter().flat_map(|case| (0..args.seeds).map(move |seed| (case, seed))) {
        let lake = folder.join(format!("{}-{seed}", case.app));
        if !lake.exists() {
            case.explore(&lake, strategy, seed);
        }
        // The first runs last, and leaves its findings in the lake.
        for (nth, pipeline) in args.pipeline.iter().enumerate().rev() {
            // The lake would keep an earlier pipeline's crashes beside the findings of one that looks for none.
            tracelode(&lake, &["run", "crashes"]);
            tracelode(&lake, &["lake", "forget", "--oracle", "crash"]);
            tracelode(&lake, &["run", pipeline]);
            let findings = findings(&lake);
            scores[nth].add(case, &findings);
            if nth == 0 {
                let is_found = |fault: &&String| findings.iter().take(TOP).any(|it| it.fault.as_ref() == Some(fault));
                case.faults.iter().filter(|fault| !is_found(fault)).for_each(|fault| eprintln!("missed: {fault}"));
                let unplanted = findings.iter().take(TOP).filter(|finding| finding.fault.is_none());
                unplanted.for_each(|finding| eprintln!("not planted: {}: {}", case.app, finding.summary));
            }
        }
    }
    scores
}

fn row(name: &str, score: &Score) -> String {
    let share = |part: usize, whole: usize| match score.faults {
        0 => String::new(),
        _ => format!("{part} of {whole} ({:.0}%)", 100.0 * part as f64 / whole.max(1) as f64),
    };
    let mean = score.totals.iter().sum::<usize>() as f64 / score.totals.len() as f64;
    let most = score.totals.iter().max().unwrap_or(&0);
    format!(
        "| {name} | {} | {} | {mean:.1}, at most {most} |",
        share(score.found, score.faults),
        share(score.real, score.findings)
    )
}
