//! Follows folders and files that are still being written.
//!
//! It polls: change notices do not reach network shares or the mounts of containers, where recorders often write.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tracelode_core::text::path_text;
use tracelode_core::trace::{Digest, Id};
use walkdir::WalkDir;

use super::discover::resolve;
use super::input::Input;

const POLL: Duration = Duration::from_millis(500);
/// A recorder that never pauses is read this often all the same.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// Looking takes at most one part in this many of the time.
const IDLE_FACTOR: u32 = 4;

pub struct Watch<'a> {
    paths: &'a [PathBuf],
    /// As the paths were when they were last handed out.
    seen: Option<Id>,
}

impl<'a> Watch<'a> {
    pub fn new(paths: &'a [PathBuf]) -> Self {
        Watch { paths, seen: None }
    }

    /// Returns at once the first time, and then when the paths have changed and come to rest.
    pub fn wait(&mut self) {
        let mut now = self.stamp();
        let mut changed_at = None;
        let mut pause = POLL;
        while self.seen.is_some() {
            std::thread::sleep(pause);
            let (started, before) = (Instant::now(), now);
            now = self.stamp();
            pause = POLL.max(IDLE_FACTOR * started.elapsed());
            if Some(now) != self.seen && (now == before || changed_at.get_or_insert(started).elapsed() > LONGEST_WAIT) {
                break;
            }
        }
        self.seen = Some(now);
    }

    /// A hash of the names, sizes and times of all files. Those of a lake are left out, since ingest writes them.
    fn stamp(&self) -> Id {
        let is_lake_file = |path: &Path| path.ends_with("_lake") || path.extension().is_some_and(|it| it == "parquet");
        let walks = self.paths.iter().map(|path| WalkDir::new(resolve(path)).follow_links(true).into_iter());
        let entries = walks.flat_map(|walk| walk.filter_entry(|entry| !is_lake_file(entry.path()))).flatten();
        let stamps = entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
            let mut digest = Digest::default();
            digest.text(path_text(entry.path()).as_str());
            Input::on_disk(entry.into_path()).stamp(&mut digest);
            digest.finish().0
        });
        Id(stamps.fold(0, u64::wrapping_add))
    }
}
