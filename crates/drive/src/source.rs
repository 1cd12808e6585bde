//! The devices that the user named, in a form in which each can be opened again.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use tracelode_core::text::printable;
use tracelode_core::{Error, Progress, Result};
use tracelode_device::replay::Replay;
use tracelode_device::{self as device, Device, Options, Reset, Server};
use tracelode_lake::Lake;

use super::replay;
use super::script::Script;

/// Which screens get a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Screenshots {
    /// Each distinct screen, once
    All,
    /// The first screen of each page
    Few,
    /// No screen
    None,
}

/// What readies an app for each run, beside what its device does.
#[derive(Clone, Default)]
pub struct Preparation {
    pub reset: Option<Reset>,
    pub setup: Option<Arc<Script>>,
    pub has_storage_state: bool,
    /// Whether the explorer may log out and change its own account.
    pub allows_own_account: bool,
    /// The longest wait for the widget of a scripted step.
    pub patience: Duration,
    /// It runs for as long as any session does.
    pub server: Option<Arc<Server>>,
    /// Set once the app's server has taken a change that nothing resets.
    pub has_lasting_changes: Arc<AtomicBool>,
}

/// What every command that drives a device is told about it.
pub struct Devices {
    pub urls: Vec<String>,
    /// Copies of each.
    pub copies: usize,
    pub options: Options,
    /// In place of the version that the device reports.
    pub build: Option<String>,
    pub screenshots: Option<Screenshots>,
    pub preparation: Preparation,
}

type Opener = dyn Fn() -> Result<Box<dyn Device>> + Send + Sync;

/// One device.
#[derive(Clone)]
pub(crate) struct Source {
    pub url: String,
    /// Whether it has no clock, and does the same again for the same seed.
    pub is_repeatable: bool,
    pub build: Option<String>,
    pub screenshots: Screenshots,
    pub keeps_trees: bool,
    pub preparation: Preparation,
    pub open: Arc<Opener>,
}

impl Source {
    pub fn is_replay(&self) -> bool {
        self.url.starts_with("replay:")
    }

    pub fn is_web(&self) -> bool {
        device::web_address(&self.url).is_some()
    }

    pub fn note_loss(&self, cause: &str, progress: &dyn Progress) {
        progress.note(&printable(&format!("{} was lost, and is opened again: {cause}", self.url)));
    }
}

impl Devices {
    /// The lake in `lake` is read only for a `replay:`.
    pub(crate) fn sources(&self, lake: &Path) -> Result<Vec<Source>> {
        if self.preparation.reset.is_some() && self.urls.len() * self.copies > 1 {
            return Err(Error::Usage(
                "a reset would cut into the runs of the other devices; drive one at a time".into(),
            ));
        }
        let mut sources = Vec::new();
        for (nth, url) in self.urls.iter().enumerate() {
            let (scheme, address) = url.split_once(':').unwrap_or_default();
            if matches!(scheme, "adb" | "appium") && (self.copies > 1 || self.urls[..nth].contains(url)) {
                return Err(Error::Usage(format!(
                    "{url} is one phone, and cannot be driven twice at once; give a --device for each phone"
                )));
            }
            let open: Arc<Opener> = if scheme == "replay" {
                let recorded =
                    Arc::new(replay::load(&Lake::open(lake, &())?.snapshot()?, address, self.options.app.as_deref())?);
                Arc::new(move || Ok(Box::new(Replay::new(Arc::clone(&recorded)))))
            } else {
                let (url, options) = (url.clone(), self.options.clone());
                Arc::new(move || device::open(&url, &options))
            };
            let is_repeatable = matches!(scheme, "sim" | "replay");
            // Drawing a simulated screen takes many times as long as a step.
            let screenshots =
                self.screenshots.unwrap_or(if is_repeatable { Screenshots::Few } else { Screenshots::All });
            let (build, keeps_trees) = (self.build.clone(), self.options.reads_trees);
            let preparation = self.preparation.clone();
            let source = Source { url: url.clone(), is_repeatable, build, screenshots, keeps_trees, preparation, open };
            sources.extend(std::iter::repeat_n(source, self.copies));
        }
        Ok(sources)
    }
}
