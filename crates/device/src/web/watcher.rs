//! A browser with a window, which tells what a person does in it.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tracelode_core::trace::Input;
use tracelode_core::{Error, Result};

use super::Browser;
use super::page::Snapshot;
use super::tabs::Halt;
use crate::{App, Fault, Observation, Options};

pub struct Watcher {
    pub(super) browser: Browser,
    screen: Option<Observation>,
}

#[derive(Deserialize)]
struct WatchedPage {
    events: Vec<WatchedEvent>,
    screen: Snapshot,
}

/// The columns of `steps`, and the screen that the event went to.
#[derive(Deserialize)]
struct WatchedEvent {
    kind: String,
    target: Option<usize>,
    text: Option<String>,
    detail: Option<String>,
    screen: Snapshot,
}

impl Watcher {
    pub fn open(url: &str, options: &Options) -> Result<Self> {
        let usage = || Error::Usage(format!("`{url}` is no web address; only a browser can record a person"));
        let options = Options { has_window: true, ..options.clone() };
        let mut browser = Browser::open(crate::web_address(url).ok_or_else(usage)?, &options)?;
        browser.tabs.keeps_in_scope = false;
        Ok(Watcher { browser, screen: None })
    }

    pub fn app(&self) -> &App {
        &self.browser.app
    }

    /// What the page showed when it was last asked.
    pub fn screen(&self) -> Option<&Observation> {
        self.screen.as_ref()
    }

    /// The events since the last call, each with its screen. Unless it `is_last`, one that may still go on is kept back.
    pub fn watch(&mut self, is_last: bool) -> Result<Vec<(Observation, Input)>, Fault> {
        // The person answers a dialog, and only an event tells that it is gone.
        if self.browser.tabs.dialog.is_some() {
            match self.browser.tabs.wait_until(Duration::ZERO, |tabs| tabs.dialog.is_none()) {
                Ok(()) | Err(Halt::TimedOut) => return Ok(Vec::new()),
                Err(halt) => return Err(halt.into()),
            }
        }
        let WatchedPage { events, mut screen } =
            match self.browser.tabs.call(None, "testify", &json!([is_last]), Duration::ZERO) {
                Err(Halt::Dialog | Halt::Refused(_)) => return Ok(Vec::new()),
                other => other?,
            };
        self.screen = Some(self.browser.observation(&mut screen)?);
        let mut seen = Vec::new();
        for WatchedEvent { kind, target, text, detail, mut screen } in events {
            let screen = self.browser.observation(&mut screen)?;
            seen.extend(Input::of_step(&kind, target, text.as_deref(), detail.as_deref()).map(|input| (screen, input)));
        }
        Ok(seen)
    }
}
