//! From lake to findings at two sizes, ten times apart: `cargo bench --bench scale [-- STEPS]`.
//!
//! All steps are of one app, the hardest case for memory. It reads peak memory from `/proc`, so it needs Linux.

#[allow(dead_code)] // The bench records its own sizes, not the sample.
#[path = "../examples/sample/notes.rs"]
mod notes;
#[path = "../examples/sample/recorder.rs"]
mod recorder;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

const STEPS_PER_RUN: usize = 1000;
const REPEATS: usize = 3;
const MAX_MEBIBYTES: f64 = 2048.0;
const MAX_RATIO: f64 = 12.0;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    mebibytes: f64,
}

fn tracelode(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tracelode"));
    command.current_dir(folder).args(args);
    command
}

fn measure(folder: &Path, args: &[&str]) -> Cost {
    let started = Instant::now();
    let mut child = tracelode(folder, args).stdout(Stdio::null()).spawn().expect("tracelode starts");
    let mut kibibytes: f64 = 0.0;
    while child.try_wait().expect("tracelode can be waited for").is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        kibibytes = kibibytes.max(peak.unwrap_or(0.0));
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(
        child.wait().expect("tracelode has ended").success() && kibibytes > 0.0,
        "{args:?} failed or could not be measured"
    );
    Cost { seconds: started.elapsed().as_secs_f64(), mebibytes: kibibytes / 1024.0 }
}

/// The median time and the highest peak of the default pipeline, each time on a freshly ingested lake.
fn run(steps: usize) -> Cost {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    notes::record(&folder.join("runs"), notes::PACKAGE, steps / STEPS_PER_RUN, STEPS_PER_RUN, 0);
    let repeat = |_| {
        let _ = fs::remove_dir_all(folder.join("lake"));
        [measure(folder, &["ingest", "runs"]), measure(folder, &["run", "default"])]
    };
    let costs: Vec<[Cost; 2]> = (0..REPEATS).map(repeat).collect();
    let [ingest, pipeline] = [0, 1].map(|phase| {
        let mut seconds: Vec<f64> = costs.iter().map(|cost| cost[phase].seconds).collect();
        seconds.sort_by(f64::total_cmp);
        Cost {
            seconds: seconds[REPEATS / 2],
            mebibytes: costs.iter().map(|cost| cost[phase].mebibytes).fold(0.0, f64::max),
        }
    });
    let sizes = "SELECT (SELECT count(*) FROM steps) AS steps, (SELECT count(*) FROM layouts) AS layouts,
        (SELECT count(*) FROM widgets) AS widgets, (SELECT count(*) FROM findings) AS findings";
    tracelode(folder, &["sql", sizes]).status().expect("tracelode starts");
    for (name, cost) in [("ingest", ingest), ("lake to findings", pipeline)] {
        println!("{name:<17} {:>7.2} s {:>6.0} MiB", cost.seconds, cost.mebibytes);
    }
    pipeline
}

fn main() -> ExitCode {
    let steps = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(1_000_000).max(10 * STEPS_PER_RUN);
    let (small, large) = (run(steps / 10), run(steps));
    let ratio = large.seconds / small.seconds;
    println!(
        "ten times the steps: {ratio:.1} times the time (at most {MAX_RATIO}), {:.0} MiB (under {MAX_MEBIBYTES})",
        large.mebibytes
    );
    if ratio <= MAX_RATIO && large.mebibytes < MAX_MEBIBYTES { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
