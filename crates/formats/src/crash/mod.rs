//! Java crashes, native crashes and ANRs, in a log, in Monkey's output or pasted alone.

mod anr;
mod finder;
mod java;
mod java_frames;
mod native;
mod paste;
mod report;
mod stack;
#[cfg(test)]
mod tests;

use tracelode_core::trace::{Digest, Id};

pub use self::finder::{Finder, recognises};
use super::logcat::Stamp;

/// The exception of a report that was cut off before it named one.
const UNKNOWN: &str = "unknown";
/// How many of the app's frames make a `stack_id`, and how many others do where the app has none.
const APP_FRAMES: usize = 3;
const OTHER_FRAMES: usize = 5;

/// Its name is the word in `crashes.kind`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Kind {
    #[default]
    Java,
    Native,
    Anr,
    /// A server's answer of 5xx.
    Http,
    /// Not of Android, such as a script's.
    Other,
}

impl Kind {
    /// Lakes keep these ids, so neither this nor the parts that go into it may change.
    fn stack_id(self, exception: &str, parts: &[impl AsRef<str>]) -> Id {
        let mut digest = Digest::default();
        digest.text(self.into_str()).text(exception);
        for part in parts {
            digest.text(part.as_ref());
        }
        digest.finish()
    }
}

/// As in `crashes.stack_id`.
pub fn stack_id(stack: &str) -> Id {
    Crash::of_stack(stack).stack_id
}

/// The fields are the columns of `crashes`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crash {
    pub kind: Kind,
    pub stack_id: Id,
    pub process: Option<String>,
    pub pid: Option<i32>,
    pub thread: Option<String>,
    pub exception: String,
    pub message: Option<String>,
    pub frame: Option<String>,
    pub stack: String,
    pub time: Option<Stamp>,
    pub line: u64,
    /// The package that the text names as the one that failed.
    named_package: Option<String>,
}

impl Crash {
    /// The process without its `:suffix`; with no process, the package that the text leaves no doubt about.
    pub fn package(&self) -> Option<&str> {
        self.process.as_deref().and_then(|process| process.split(':').next()).or(self.named_package.as_deref())
    }
}

/// The words of a text's first line that hold no number, address or path.
fn steady_words(text: &str) -> String {
    let is_steady = |word: &&str| !word.contains(|c: char| c.is_ascii_digit() || matches!(c, '/' | '@'));
    text.lines().next().unwrap_or_default().split_whitespace().filter(is_steady).collect::<Vec<_>>().join(" ")
}

fn owned(text: &str) -> Option<String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The pid at the start of `text`. Zero stands for an unknown one.
fn leading_pid(text: &str) -> Option<i32> {
    text.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|&pid| pid > 0)
}
