//! `tracelode ingest`.

use std::path::{Path, PathBuf};

use tracelode_core::text::count;
use tracelode_core::{Error, Result};

use super::args::{Ingest, Reading};
use super::terminal::{Exit, Spinner, lines_of, print, say};
use crate::Lake;
use crate::ingest::{Options, Summary, Watch, ingest};
use crate::objects::as_url;
use crate::settings::Settings;
use crate::storage::Family;

pub fn options(settings: &Settings, reading: &Reading, only: Option<Family>) -> Options {
    Options::of_command(reading.app.clone(), reading.build.clone(), only).with_secrets(settings.secrets())
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn warnings(summary: &Summary) -> Vec<String> {
    let table = "The table ingest_issues lists each of these, but for those in copies of runs that the lake has.";
    let problems = summary.problems.iter().map(ToString::to_string);
    problems.chain((!summary.problems.is_empty()).then(|| table.to_owned())).chain(summary.passed_over_note()).collect()
}

/// Ingests, and warns of what was skipped.
pub fn read(
    lake: &Path,
    settings: &Settings,
    paths: &[PathBuf],
    reading: &Reading,
    only: Option<Family>,
) -> Result<Summary> {
    // A mistyped path should not leave an empty lake behind.
    if let (false, Some(path)) =
        (paths.iter().any(|path| path.exists() || is_stdin(path) || as_url(path).is_some()), paths.first())
    {
        return Err(Error::Failed(format!("{}: no such file or folder", path.display())));
    }
    let summary = ingest(
        &Lake::open_or_create(lake, &Spinner::default())?,
        paths,
        &options(settings, reading, only),
        &Spinner::default(),
    )?;
    warnings(&summary).iter().for_each(|warning| say(warning));
    Ok(summary)
}

pub fn check_strict(summary: &Summary, reading: &Reading) -> Result<()> {
    match summary.skipped() {
        skipped @ 1.. if reading.strict => {
            Err(Error::Failed(format!("--strict: skipped {}; the rest was stored", count(skipped, "input"))))
        }
        _ => Ok(()),
    }
}

pub fn run(lake: &Path, settings: &Settings, args: &Ingest, only: Option<Family>) -> Result<Exit> {
    if args.watch {
        return watch(lake, settings, args, only);
    }
    let summary = read(lake, settings, &args.paths, &args.reading, only)?;
    print(&summary.to_string())?;
    check_strict(&summary, &args.reading).map(|()| Exit::Done)
}

/// Ends only when it is interrupted, which is safe at any moment: each round is one commit.
fn watch(lake: &Path, settings: &Settings, args: &Ingest, only: Option<Family>) -> Result<Exit> {
    if args.paths.iter().any(|path| is_stdin(path) || path.exists() && !path.is_dir() && !path.is_file()) {
        return Err(Error::Usage("--watch follows folders and files, not a pipe; write the pipe to a file".into()));
    }
    if args.paths.iter().any(|path| as_url(path).is_some()) {
        return Err(Error::Usage(
            "--watch follows folders and files, not a URL; run `ingest` on it again instead".into(),
        ));
    }
    let (lake, options, mut watch) = (
        Lake::open_or_create(lake, &Spinner::default())?,
        options(settings, &args.reading, only),
        Watch::new(&args.paths),
    );
    say("Watching for changes; stop with Ctrl-C.");
    let mut said = Vec::new();
    loop {
        watch.wait();
        let outcome = ingest(&lake, &args.paths, &options, &Spinner::default());
        // A folder may be empty so far, and a log may be rotated while it is read.
        let warnings = outcome.as_ref().map_or_else(|error| vec![format!("waiting: {}", lines_of(error))], warnings);
        warnings.iter().filter(|warning| !said.contains(*warning)).for_each(|warning| say(warning));
        said = warnings;
        outcome.map_or(Ok(()), |summary| print(&summary.to_string()))?;
    }
}
