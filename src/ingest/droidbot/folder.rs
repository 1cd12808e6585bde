//! The files of one output folder, in the order they were written.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use chrono::NaiveDateTime;

use crate::trace::{Digest, Id};

const EVENTS: &str = "events";
const SCREEN_FOLDERS: [&str; 3] = ["states", "all_states", "every_states"];

/// A file of a run, named `<prefix>_<tag>.<extension>`.
#[derive(Debug)]
pub(in crate::ingest) struct RunFile {
    /// The path relative to the run, with `/`.
    pub name: String,
    pub bytes: u64,
    modified: u64,
}

impl RunFile {
    /// The folder and the tag, which a state shares with its screenshot.
    pub fn key(&self) -> (&str, &str) {
        let (folder, file) = self.name.rsplit_once('/').unwrap_or(("", &self.name));
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        (folder, stem.split_once('_').map_or(stem, |(_, tag)| tag))
    }

    /// The time in the tag, in microseconds, and the counter after it or instead of it.
    pub fn clock(&self) -> (Option<i64>, Option<u64>) {
        let tag = self.key().1;
        match NaiveDateTime::parse_and_remainder(tag, "%Y-%m-%d_%H%M%S") {
            Ok((time, rest)) => {
                (Some(time.and_utc().timestamp_micros()), rest.strip_prefix('-').and_then(|n| n.parse().ok()))
            }
            Err(_) => (None, tag.parse().ok()),
        }
    }

    /// Orders by the numbers in the tag, so `-9` comes before `-10`.
    fn order(&self) -> (Vec<u64>, String) {
        let numbers = self.key().1.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
        (numbers.collect(), self.name.clone())
    }
}

/// A folder that holds event files or saved screens.
#[derive(Debug)]
pub(in crate::ingest) struct RunFolder {
    pub path: PathBuf,
    pub events: Vec<RunFile>,
    pub states: Vec<RunFile>,
    pub screenshots: Vec<RunFile>,
    /// `utg.js` and the `dumpsys_package_` files.
    pub about: Vec<RunFile>,
}

impl RunFolder {
    /// Lists the run in `path`; `None` if it holds none.
    pub fn list(path: &Path) -> io::Result<Option<Self>> {
        let events = list(path, EVENTS, is_event)?;
        let mut saved = Vec::new();
        for folder in SCREEN_FOLDERS {
            saved.extend(list(path, folder, |name| is_state(name) || is_screenshot(name))?);
        }
        saved.sort_by_cached_key(RunFile::order);
        let (states, screenshots): (Vec<_>, Vec<_>) = saved.into_iter().partition(|file| file.name.ends_with(".json"));
        if events.is_empty() && states.is_empty() {
            return Ok(None);
        }
        let about =
            list(path, "", |name| name == "utg.js" || name.starts_with("dumpsys_package_") && name.ends_with(".txt"))?;
        Ok(Some(RunFolder { path: path.to_owned(), events, states, screenshots, about }))
    }

    /// A hash of the files' names, sizes and times. While it stays the same there is nothing new to read.
    pub fn stamp(&self) -> Id {
        let mut digest = Digest::default();
        for file in [&self.events, &self.states, &self.screenshots, &self.about].into_iter().flatten() {
            digest.text(file.name.as_str()).number(file.bytes).number(file.modified);
        }
        digest.finish()
    }
}

fn is_event(name: &str) -> bool {
    name.starts_with("event_") && name.ends_with(".json")
}

fn is_state(name: &str) -> bool {
    name.starts_with("state_") && name.ends_with(".json")
}

fn is_screenshot(name: &str) -> bool {
    name.starts_with("screen_") && [".png", ".jpg", ".jpeg"].iter().any(|extension| name.ends_with(extension))
}

/// Whether `path` is a run's folder of events or screens, and not a folder that happens to share the name.
pub(in crate::ingest) fn is_part_of_run(path: &Path) -> bool {
    let holds = |wanted: fn(&str) -> bool| {
        fs::read_dir(path)
            .is_ok_and(|entries| entries.flatten().any(|entry| entry.file_name().to_str().is_some_and(wanted)))
    };
    match path.file_name().and_then(|name| name.to_str()) {
        Some(EVENTS) => holds(is_event),
        Some(name) => SCREEN_FOLDERS.contains(&name) && holds(is_state),
        None => false,
    }
}

fn list(run: &Path, folder: &str, wanted: impl Fn(&str) -> bool) -> io::Result<Vec<RunFile>> {
    let entries = match fs::read_dir(run.join(folder)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(Vec::new()),
        other => other?,
    };
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if wanted(&name) {
            // A file that cannot be examined is listed all the same, so that reading it reports why.
            let metadata = fs::metadata(entry.path()).ok();
            let modified =
                metadata.as_ref().and_then(|metadata| metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok());
            files.push(RunFile {
                name: if folder.is_empty() { name } else { format!("{folder}/{name}") },
                bytes: metadata.map_or(0, |metadata| metadata.len()),
                modified: modified.map_or(0, |since| since.as_nanos() as u64),
            });
        }
    }
    files.sort_by_cached_key(RunFile::order);
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(name: &str) -> RunFile {
        RunFile { name: name.into(), bytes: 0, modified: 0 }
    }

    #[test]
    fn counters_order_as_numbers() {
        assert!(
            file("events/event_2020-02-21_220645-9.json").order()
                < file("events/event_2020-02-21_220645-10.json").order()
        );
        assert!(file("all_states/state_2.json").order() < file("all_states/state_10.json").order());
    }

    #[test]
    fn tags_give_a_time_or_a_counter_or_both() {
        assert_eq!(file("events/event_1970-01-01_000002.json").clock(), (Some(2_000_000), None));
        assert_eq!(file("events/event_1970-01-01_000002-7.json").clock(), (Some(2_000_000), Some(7)));
        assert_eq!(file("all_states/state_7.json").clock(), (None, Some(7)));
        assert_eq!(file("events/event_x.json").clock(), (None, None));
    }
}
