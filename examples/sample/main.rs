//! Writes the synthetic sample: `cargo run --release --example sample -- data/notes`.

mod notes;
mod recorder;

use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    match std::env::args_os().nth(1).map(PathBuf::from) {
        Some(folder) if !folder.exists() => {
            notes::record_sample(&folder);
            ExitCode::SUCCESS
        }
        _ => {
            eprintln!("usage: sample DIR, where DIR does not exist yet");
            ExitCode::from(2)
        }
    }
}
