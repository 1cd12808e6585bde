//! Where recordings go: a numbered folder for each command, and in it a numbered file for each run.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use tracelode_core::{Context, Result};
use tracelode_lake::objects::as_url;

pub(crate) const RUN: [&str; 2] = ["run-", ".jsonl"];

/// The folder for the recordings of a lake: beside it, so that they outlive it. For a lake in S3, in the current folder.
pub fn default_folder(lake: &Path) -> PathBuf {
    let lake = if as_url(lake).is_some() { lake.file_name().map_or(lake, Path::new) } else { lake };
    let whole = if lake.file_name().is_some() { None } else { lake.canonicalize().ok() };
    let lake = whole.as_deref().unwrap_or(lake);
    let mut name = lake.file_name().unwrap_or("lake".as_ref()).to_owned();
    name.push("-recordings");
    lake.with_file_name(name)
}

/// The entries of `folder` that have a number between these affixes, in order.
pub(crate) fn numbered(folder: &Path, [prefix, suffix]: [&str; 2]) -> Result<Vec<(u64, PathBuf)>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        other => other.at(folder)?,
    };
    let number =
        |path: &Path| path.file_name()?.to_str()?.strip_prefix(prefix)?.strip_suffix(suffix)?.parse::<u32>().ok();
    let mut found = Vec::new();
    for entry in entries {
        let path = entry.at(folder)?.path();
        found.extend(number(&path).map(|number| (number.into(), path)));
    }
    found.sort();
    Ok(found)
}

/// Makes a folder in `out` with the next free number.
pub(crate) fn create_next(out: &Path, affixes @ [prefix, suffix]: [&str; 2]) -> Result<(u64, PathBuf)> {
    fs::create_dir_all(out).at(out)?;
    let mut number = numbered(out, affixes)?.last().map_or(0, |(last, _)| *last);
    loop {
        number += 1;
        let path = out.join(format!("{prefix}{number:04}{suffix}"));
        match fs::create_dir(&path) {
            // Another command has just begun.
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created.at(&path).map(|()| (number, path)),
        }
    }
}

pub(crate) fn run_file(folder: &Path, run: u64) -> PathBuf {
    folder.join(format!("{}{run:06}{}", RUN[0], RUN[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recordings_lie_beside_the_lake() {
        assert_eq!(
            ["./lake", "a/b/"].map(|it| default_folder(it.as_ref())),
            ["./lake-recordings", "a/b-recordings"].map(PathBuf::from)
        );
        assert!(default_folder(".".as_ref()).is_absolute());
    }
}
