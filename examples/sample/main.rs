//! Writes synthetic recordings: `cargo run --release --example sample -- DIR [RUNS STEPS]`.
//!
//! Without a size it writes the sample in `data/notes`.

mod notes;
mod recorder;

use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let folder = args.first().map(Path::new).filter(|folder| !folder.exists());
    let size: Vec<Option<usize>> = args.iter().skip(1).map(|arg| arg.parse().ok()).collect();
    match (folder, size.as_slice()) {
        (Some(folder), []) => notes::record_sample(folder),
        (Some(folder), &[Some(runs), Some(steps)]) => notes::record(folder, notes::PACKAGE, runs, steps, 0),
        _ => {
            eprintln!("usage: sample DIR [RUNS STEPS], where DIR does not exist yet");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
