//! Plays a file of steps as one run, and stores it.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::json;
use tracelode_core::{Error, Progress, Result};
use tracelode_lake::{Lake, ingest};

use crate::folders::{create_next, run_file};
use crate::history;
use crate::script::Script;
use crate::session::{Run, Sent, Session};

/// Gives the number of steps, and the recording. A run that could not be played to its end is stored too.
pub fn play(
    lake: &Lake,
    mut session: Session,
    script: &Script,
    out: &Path,
    progress: &dyn Progress,
) -> Result<(usize, PathBuf)> {
    drop(lake.begin(progress)?);
    session.join_test(history::latest_test(&lake.snapshot()?, &session.app().name)?);
    let (_, folder) = create_next(out, ["play-", ""])?;
    let file = run_file(&folder, 1);
    let run = session.start(0, Some(&file), &json!({"strategy": "script"})).and_then(|run| run.map_err(Error::Failed));
    // This removes the folder only if it is empty.
    let played = play_steps(run.inspect_err(|_| drop(std::fs::remove_dir(&folder)))?, script);
    drop(session);
    ingest::ingest(lake, &[folder], &ingest::Options::default(), progress)?;
    played.map(|steps| (steps, file))
}

fn play_steps(mut run: Run<'_>, script: &Script) -> Result<usize> {
    let mut played = 0;
    for step in &script.steps {
        let start = Instant::now();
        let input = loop {
            match step.aim(&run.screen()) {
                Err(_) if !step.is_optional && run.may_wait(start) => _ = run.wait()?.map_err(Error::Failed)?,
                aimed => break aimed,
            }
        };
        let sent = match input {
            Err(_) if step.is_optional => continue,
            input => run.send(&input.map_err(|why| script.failure(step, &why))?)?,
        };
        match sent {
            Sent::Done { .. } => played += 1,
            Sent::Refused { fault, .. } => return Err(script.failure(step, &fault.to_string())),
            Sent::Lost { cause, .. } => return Err(script.failure(step, &cause)),
        }
    }
    Ok(played)
}
