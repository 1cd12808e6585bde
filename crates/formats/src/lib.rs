//! The parsers, one for each format. They turn text into values and diagnostics, and know nothing of files or the lake.

pub mod android;
pub mod apk;
pub mod binary_xml;
pub mod blackout;
pub mod calls;
pub mod clock;
pub mod crash;
pub mod dex;
mod diagnostic;
pub mod droidbot;
pub mod dump;
mod gesture;
pub mod getevent;
mod input_log;
pub mod json;
pub mod json_lines;
pub mod lines;
pub mod logcat;
pub mod monkey;
pub mod monkey_script;
pub mod picture;
mod quoting;
pub mod rico;

use tracelode_core::trace::{Event, Layout};

pub use self::diagnostic::{Diagnostic, Diagnostics, Severity};
pub use self::input_log::InputLog;

/// A screen as a file describes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScreenTree {
    /// The package that owns the screen.
    pub package: Option<String>,
    /// The fully qualified class of its activity.
    pub activity: Option<String>,
    pub layout: Layout,
}

/// An event of a log or a script.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoggedEvent {
    pub event: Event,
    /// The line on which it starts, from 1.
    pub line: u64,
    /// Microseconds since 1970 on the log's own clock.
    pub time: Option<i64>,
    /// Whether an event just before this one could not be read.
    pub follows_loss: bool,
}
