//! Explores each simulated app with planted faults in four ways, and counts the faults that keep their ids.
//!
//! `cargo bench --bench ids -- first`; `--help` has the rest.

#[path = "faults/score.rs"]
#[allow(dead_code, reason = "the benchmark of faults uses the rest")]
mod score;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use clap::Parser;

use self::score::{findings, tracelode};

/// The name, whether the screens have a button more, the seed and the events. The others are compared with the first.
const VARIATIONS: [(&str, bool, &str, &str); 4] = [
    ("base", false, "0", "10000"),
    ("seed", false, "1", "10000"),
    ("double", false, "0", "20000"),
    ("button", true, "0", "10000"),
];

#[derive(Parser)]
struct Args {
    #[arg(value_parser = ["first", "second"], default_values = ["first", "second"])]
    sets: Vec<String>,
    /// The name of a file of faults, such as `notes-2`; may be repeated
    #[arg(long)]
    only: Vec<String>,
    /// Keep the lakes here, and explore only what it lacks
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The ids of each fault's findings, in order of rank.
type Found = BTreeMap<String, Vec<String>>;

/// Counts the faults that the base and one variation both found.
#[derive(Clone, Copy, Default)]
struct Kept {
    faults: usize,
    /// Its first finding has an id that it had in the base.
    first: usize,
    /// All of them have.
    all: usize,
}

fn main() {
    let args = Args::parse();
    let scratch = tempfile::tempdir().expect("a folder can be made");
    let folder = args.keep.as_deref().unwrap_or(scratch.path());
    let (apps, with_button) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("data/apps"), scratch.path().join("apps"));
    for app in files(&apps) {
        write(&with_button.join(app.file_name().unwrap_or_default()), &add_button(&read(&app)));
    }
    println!("| set | another seed | doubled runs | an added button | faults that share an id | in one build |");
    println!("|{}", " --- |".repeat(6));
    for set in &args.sets {
        let mut cases = Vec::new();
        for file in files(&apps.join(set)) {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            if !args.only.is_empty() && !args.only.iter().any(|only| *only == name) {
                continue;
            }
            let changed = with_button.join(set).join(format!("{name}.toml"));
            write(&changed, &read(&file));
            cases.push(VARIATIONS.map(|(variation, has_button, seed, events)| {
                let lake = folder.join(set).join(format!("{name}.{variation}"));
                explore(if has_button { &changed } else { &file }, &lake, seed, events)
            }));
        }
        let kept = [1, 2, 3].map(|nth| {
            let Kept { faults, first, all } = kept(&cases, nth);
            format!("{}; all ids {}", share(first, faults), share(all, faults))
        });
        let everywhere = cases.iter().flatten();
        let faults = everywhere.clone().flat_map(Found::keys).collect::<BTreeSet<_>>().len();
        let in_one_build: BTreeSet<_> = cases.iter().flat_map(|case| collisions(case.iter())).flatten().collect();
        let shared = collisions(everywhere);
        shared.iter().for_each(|faults| eprintln!("one id: {faults:?}"));
        let sharing = shared.iter().flatten().collect::<BTreeSet<_>>().len();
        println!(
            "| {set} | {} | {} | {} |",
            kept.join(" | "),
            share(sharing, faults),
            share(in_one_build.len(), faults)
        );
    }
}

/// The app keeps its own name, so the files of its faults are like builds of it.
fn explore(app: &Path, lake: &Path, seed: &str, events: &str) -> Found {
    if !lake.exists() {
        let device = format!("sim:{}", app.display());
        tracelode(lake, &["explore", "--device", &device, "--screenshots", "none", "--seed", seed, "--events", events]);
    }
    tracelode(lake, &["run", "effects"]);
    let mut found = Found::new();
    for finding in findings(lake) {
        finding.fault.into_iter().for_each(|fault| found.entry(fault).or_default().push(finding.id.clone()));
    }
    found
}

fn kept(cases: &[[Found; 4]], nth: usize) -> Kept {
    let mut kept = Kept::default();
    for case in cases {
        for (fault, before, after) in case[0].iter().filter_map(|(it, ids)| Some((it, ids, case[nth].get(it)?))) {
            let is_kept = before.contains(&after[0]);
            if !is_kept {
                eprintln!("another id: {fault} ({})", VARIATIONS[nth].0);
            }
            kept.faults += 1;
            kept.first += usize::from(is_kept);
            kept.all += usize::from(after.iter().all(|id| before.contains(id)));
        }
    }
    kept
}

/// The groups of faults that were reported under one id.
fn collisions<'a>(lakes: impl Iterator<Item = &'a Found>) -> BTreeSet<BTreeSet<&'a String>> {
    let mut faults: BTreeMap<&String, BTreeSet<&String>> = BTreeMap::new();
    for (fault, ids) in lakes.flatten() {
        ids.iter().for_each(|id| _ = faults.entry(id).or_default().insert(fault));
    }
    faults.into_values().filter(|faults| faults.len() > 1).collect()
}

/// Ends each screen and dialog with a button that does nothing.
fn add_button(app: &str) -> String {
    const VIEW: &str = "\nview = '''\n";
    const END: &str = "Button #unrelated \"Help\"\n'''\ntap.unrelated = 'pass'\n";
    let parts = app.split(VIEW).enumerate();
    let parts = parts.map(|(nth, part)| if nth == 0 { part.to_owned() } else { part.replacen("'''\n", END, 1) });
    parts.collect::<Vec<_>>().join(VIEW)
}

fn files(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).expect("the apps can be listed").flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect()
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).expect("an app can be read")
}

fn write(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap_or(file)).expect("a folder can be made");
    fs::write(file, text).expect("an app can be written");
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.0}%)", 100.0 * part as f64 / whole.max(1) as f64)
}
