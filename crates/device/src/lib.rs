//! Apps that can be driven: one trait, and a back end for each kind of URL.

mod adb;
mod appium;
mod phone;
mod process;
pub mod replay;
mod server;
mod sim;
mod web;
mod webdriver;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tracelode_core::trace::{Hints, Input, Layout, Request};
use tracelode_core::{Error, Result};

pub use self::server::{Reset, Server};
pub use self::web::{Scope, StorageState, Watcher, remote_host, sample_file, web_keys};

/// An app on something that runs it. No call waits much longer than [`Options::timeout`].
/// Dropping it ends every process and session that it started.
pub trait Device: Send {
    fn app(&self) -> App;

    /// What it cannot do of the things below, for the user to be told.
    fn caveats(&self) -> Vec<String> {
        Vec::new()
    }

    /// Clears the app's data and starts it. What the device leaves to chance afterwards depends only on `seed`.
    fn reset(&mut self, seed: u64) -> Result<(), Fault>;

    /// Waits until the screen stands still and shows no loading indicator, at most [`Options::settle`], and reads it.
    fn observe(&mut self) -> Result<Observation, Fault>;

    fn perform(&mut self, input: &Input) -> Result<(), Fault>;

    /// A PNG of the screen that was last observed, if the device has pixels.
    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, Fault>;

    /// Begins a picture of the screen that was last observed, if the device can finish it while the next input is chosen.
    fn order_picture(&mut self) -> bool {
        false
    }

    /// The picture that was ordered last, as PNG or JPEG.
    fn collect_picture(&mut self) -> Option<Vec<u8>> {
        None
    }

    /// Whether [`Options::scope`] holds. A login may lie outside it.
    fn keep_in_scope(&mut self, _is_on: bool) {}

    /// Puts [`Options::storage_state`] back, and starts the app again with all else that it has stored.
    fn restore_login(&mut self) -> Result<(), Fault> {
        self.perform(&Input::Launch)
    }

    /// A text that a field of the last screen takes, on a device that does not take just any.
    fn known_text(&mut self, _field: usize) -> Option<String> {
        None
    }
}

/// The app under test.
#[derive(Clone, Debug, PartialEq)]
pub struct App {
    /// What its runs are filed under.
    pub name: String,
    /// A screen of any other package is outside the app.
    pub package: String,
    pub build: Option<String>,
    /// Present if `name` was made from a web address, which two apps can share.
    pub site: Option<Site>,
}

/// What tells two web apps of one name apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub origin: String,
    pub title: String,
}

/// A screen, and what the app logged since the last one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    pub package: String,
    /// The activity or route.
    pub activity: Option<String>,
    pub url: Option<String>,
    pub layout: Layout,
    pub hints: Hints,
    /// Whether the device knows that the app has no work under way, so that a second look would show nothing new.
    pub is_idle: bool,
    pub logs: Vec<LogLine>,
    /// The stack of each crash, ANR or uncaught exception.
    pub crashes: Vec<String>,
    /// Each with the time at which it was sent, in seconds since 1970.
    pub requests: Vec<(Request, f64)>,
}

impl Observation {
    /// The stacks of its crashes and server errors.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        let crashes = self.crashes.iter().filter(|stack| !stack.trim().is_empty()).cloned();
        crashes.chain(self.requests.iter().filter_map(|(request, _)| request.server_error()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    /// One of `VDIWEF`.
    pub level: char,
    pub tag: Option<String>,
    pub message: String,
}

/// Why a device did not do as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// The input did not reach the app, and the device is well: the widget is gone or covered, or there is no such key.
    #[error("{0}")]
    Undelivered(String),
    /// A recording does not say what the input does.
    #[error("{0}")]
    Unrecorded(String),
    /// The device died or did not answer in time. Opening it again may help.
    #[error("{0}")]
    Lost(String),
    /// Trying again would not help.
    #[error("{0}")]
    Fatal(String),
}

impl Fault {
    fn no_mouse() -> Self {
        Fault::Undelivered("the device has no mouse".into())
    }

    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let (Fault::Undelivered(cause) | Fault::Unrecorded(cause) | Fault::Lost(cause) | Fault::Fatal(cause)) =
            &mut self;
        *cause = reword(cause);
        self
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Error::Failed(fault.to_string())
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The package to test on a phone; for other devices, the name to file runs under.
    pub app: Option<String>,
    /// The longest wait for one action.
    pub timeout: Duration,
    /// The longest wait for a screen to come to rest.
    pub settle: Duration,
    /// Origins that a browser may reach beside the app's own.
    pub origins: Vec<String>,
    /// The pages of the app that a browser may open.
    pub scope: Scope,
    /// For every request to the app's own origin.
    pub headers: Vec<(String, String)>,
    /// What a browser holds at the start of each run.
    pub storage_state: Option<Arc<StorageState>>,
    /// The folder of the files that may be uploaded.
    pub uploads: Option<PathBuf>,
    /// For a WebDriver session, beside and over ours. A browser takes its flags and its program from them.
    pub capabilities: serde_json::Map<String, serde_json::Value>,
    /// Without `app`, the package that a phone had in front. Clones share it, so that a phone that is opened again
    /// drives the same app.
    pub adopted: Arc<OnceLock<String>>,
    /// Whether a browser has a window, for a person to use.
    pub has_window: bool,
    /// Without this, a device may give empty layouts where that is quicker.
    pub reads_trees: bool,
    /// Whether the app's data may be cleared on a phone that is no emulator.
    pub resets_data: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (timeout, settle) = (Duration::from_secs(30), Duration::from_secs(5));
        Options {
            app: None,
            timeout,
            settle,
            origins: Vec::new(),
            scope: Scope::default(),
            headers: Vec::new(),
            storage_state: None,
            uploads: None,
            capabilities: serde_json::Map::new(),
            adopted: Arc::default(),
            has_window: false,
            reads_trees: true,
            resets_data: false,
        }
    }
}

/// The start page, if `url` names a browser.
pub fn web_address(url: &str) -> Option<&str> {
    url.strip_prefix("web:")
}

/// Connects to the device that `url` names.
pub fn open(url: &str, options: &Options) -> Result<Box<dyn Device>> {
    match url.split_once(':') {
        Some(("sim", file)) => sim::open(file, options),
        Some(("web", address)) => web::open(address, options),
        Some(("appium", server)) => appium::open(server, options),
        Some(("adb", serial)) => adb::open(serial, options),
        _ => Err(Error::Usage(format!(
            "`{url}` is no device; give a web address, adb:SERIAL, appium:URL, sim:FILE or replay:APP"
        ))),
    }
}
