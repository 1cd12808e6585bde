//! `tracelode record-jvm`.

use std::process::ExitStatus;

use indicatif::HumanBytes;
use tracelode_core::text::count;
use tracelode_core::{Error, Result};
use walkdir::WalkDir;

use super::args::RecordJvm;
use super::status::Notes;
use super::terminal::{Exit, say};
use crate::record::{Options, record};

/// As a shell would report it.
fn exit_of(status: ExitStatus) -> Exit {
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None::<i32>;
    Exit::AsCommand(
        status.code().or(signal.map(|signal| 128 + signal)).and_then(|code| code.try_into().ok()).unwrap_or(3),
    )
}

pub(super) fn run(args: &RecordJvm) -> Result<Exit> {
    let options = Options {
        include: args.include.clone(),
        exclude: args.exclude.clone(),
        mute: args.mute.clone(),
        out: args.out.clone(),
        asm: args.asm.clone(),
        max_records: args.max_records,
    };
    let recorded = record(&options, &args.command, &Notes)?;
    let files = recorded.recordings.iter().flat_map(WalkDir::new).flatten();
    let logs = files.filter(|file| file.path().extension().is_some_and(|ending| ending == "tlog"));
    let sizes: Vec<u64> = logs.filter_map(|log| Some(log.metadata().ok()?.len())).collect();
    if sizes.is_empty() {
        let why = match recorded.recordings.len() {
            0 => "the command started no JVM".to_owned(),
            _ => format!(
                "no code ran in a class whose name starts with {}, or the JVM was halted within a second",
                args.include.join(" or ")
            ),
        };
        if recorded.status.success() {
            return Err(Error::Failed(format!("nothing was recorded: {why}")));
        }
        say(&format!("Nothing was recorded: {why}."));
    } else {
        let (threads, bytes, out) = (count(sizes.len(), "thread"), HumanBytes(sizes.iter().sum()), args.out.display());
        say(&format!("Recorded {threads} ({bytes}) in {out}; `tracelode analyze` on that folder lifts them."));
    }
    Ok(exit_of(recorded.status))
}
