//! The files of one output folder, in the order they were written.

use std::io;
use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use chrono::format::{Item, Parsed, StrftimeItems, parse_and_remainder};
use smallvec::SmallVec;

use crate::ingest::input::{Folder, Input, Listing};

const EVENTS: &str = "events";
const SCREEN_FOLDERS: [&str; 3] = ["states", "all_states", "every_states"];

static TAG_TIME: LazyLock<Vec<Item<'static>>> = LazyLock::new(|| StrftimeItems::new("%Y-%m-%d_%H%M%S").collect());

/// A file of a run, named `<prefix>_<tag>.<extension>`.
pub(in crate::ingest) struct RunFile {
    /// The path relative to the run, with `/`.
    pub name: String,
    pub input: Input,
    /// The numbers in the tag.
    numbers: SmallVec<[u64; 6]>,
    clock: OnceLock<(Option<i64>, Option<u64>)>,
}

impl RunFile {
    fn new(name: String, input: Input) -> Self {
        let file = RunFile { name, input, numbers: SmallVec::new(), clock: OnceLock::new() };
        let numbers = file.key().1.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
        RunFile { numbers: numbers.collect(), ..file }
    }

    /// The folder and the tag, which a state shares with its screenshot.
    pub fn key(&self) -> (&str, &str) {
        let (folder, file) = self.name.rsplit_once('/').unwrap_or(("", &self.name));
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        (folder, stem.split_once('_').map_or(stem, |(_, tag)| tag))
    }

    /// The time in the tag, in microseconds, and the counter after it or instead of it.
    pub fn clock(&self) -> (Option<i64>, Option<u64>) {
        *self.clock.get_or_init(|| {
            let (tag, mut fields) = (self.key().1, Parsed::new());
            let rest = parse_and_remainder(&mut fields, tag, TAG_TIME.iter());
            match rest.and_then(|rest| Ok((fields.to_naive_datetime_with_offset(0)?, rest))) {
                Ok((time, rest)) => {
                    (Some(time.and_utc().timestamp_micros()), rest.strip_prefix('-').and_then(|n| n.parse().ok()))
                }
                Err(_) => (None, tag.parse().ok()),
            }
        })
    }

    /// Orders by the numbers in the tag, so `-9` comes before `-10`.
    fn order(&self) -> (&[u64], &str) {
        (&self.numbers, &self.name)
    }
}

/// A folder that holds event files or saved screens.
pub(in crate::ingest) struct RunFolder {
    pub path: PathBuf,
    pub events: Vec<RunFile>,
    pub states: Vec<RunFile>,
    pub screenshots: Vec<RunFile>,
    /// `utg.js` and the `dumpsys_package_` files.
    pub about: Vec<RunFile>,
}

impl RunFolder {
    /// Takes the run's parts out of the listing of `folder`; `None` if it holds no run.
    pub fn take_from(folder: &Folder, listing: &mut Listing) -> io::Result<Option<Self>> {
        let (mut events, mut saved, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for part in
            listing.folders.iter().filter(|inner| inner.name == EVENTS || SCREEN_FOLDERS.contains(&&*inner.name))
        {
            let files = part.list()?.files;
            let (all, wanted): (_, fn(&str) -> bool) = if part.name == EVENTS {
                (&mut events, is_event)
            } else {
                (&mut saved, |it| is_state(it) || is_screenshot(it))
            };
            let found = named(&part.name, files, wanted);
            parts.extend(found.iter().any(|file| file.name.ends_with(".json")).then(|| part.name.clone()));
            all.extend(found);
        }
        if parts.is_empty() {
            return Ok(None);
        }
        listing.folders.retain(|inner| !parts.contains(&inner.name));
        let is_about = |name: &str| name == "utg.js" || name.starts_with("dumpsys_package_") && name.ends_with(".txt");
        let about = named("", listing.files.extract_if(.., |file| is_about(&file.name())).collect(), is_about);
        saved.sort_by(|a, b| a.order().cmp(&b.order()));
        let (states, screenshots) = saved.into_iter().partition(|file| file.name.ends_with(".json"));
        Ok(Some(RunFolder { path: folder.path.clone(), events, states, screenshots, about }))
    }

    pub fn files(&self) -> impl Iterator<Item = &Input> {
        [&self.events, &self.states, &self.screenshots, &self.about].into_iter().flatten().map(|file| &file.input)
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

/// Whether this is a run's folder of events or screens, and not a folder that happens to share the name.
pub(in crate::ingest) fn is_part_of_run(folder: &Folder) -> bool {
    let holds = |wanted: fn(&str) -> bool| {
        folder.list().is_ok_and(|listing| listing.files.iter().any(|file| wanted(&file.name())))
    };
    match folder.name.as_str() {
        EVENTS => holds(is_event),
        name => SCREEN_FOLDERS.contains(&name) && holds(is_state),
    }
}

/// The wanted files of the run's inner `folder`, in order.
fn named(folder: &str, files: Vec<Input>, wanted: impl Fn(&str) -> bool) -> Vec<RunFile> {
    let file = |input: Input| {
        let name = Some(input.name()).filter(|name| wanted(name))?;
        Some(RunFile::new(if folder.is_empty() { name } else { [folder, "/", &name].concat() }, input))
    };
    let mut files: Vec<RunFile> = files.into_iter().filter_map(file).collect();
    files.sort_by(|a, b| a.order().cmp(&b.order()));
    // `gzip -k` leaves the original beside its copy.
    files.dedup_by(|copy, original| copy.name == original.name);
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(name: &str) -> RunFile {
        RunFile::new(name.into(), Input::on_disk(name.into()))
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
