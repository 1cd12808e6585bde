//! A browser with a window, which tells what a person does in it.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tracelode_core::trace::Input;
use tracelode_core::{Error, Result};
use url::Url;

use super::address::route;
use super::page::{self, Snapshot};
use super::{Browser, dialog};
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
        let usage = || Error::Usage(format!("`{url}` is no web:URL; only a browser can record a person"));
        let options = Options { has_window: true, ..options.clone() };
        Ok(Watcher { browser: Browser::open(url.strip_prefix("web:").ok_or_else(usage)?, &options)?, screen: None })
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
        let WatchedPage { events, screen } = match self.browser.page.call("testify", json!([is_last]), Duration::ZERO) {
            Err(fault) if dialog::is_in_the_way(&fault) || page::was_replaced(&fault) => return Ok(Vec::new()),
            other => other?,
        };
        self.screen = Some(self.observation(screen)?);
        let mut seen = Vec::new();
        for WatchedEvent { kind, target, text, detail, screen } in events {
            let screen = self.observation(screen)?;
            seen.extend(Input::of_step(&kind, target, text.as_deref(), detail.as_deref()).map(|input| (screen, input)));
        }
        Ok(seen)
    }

    fn observation(&self, snapshot: Snapshot) -> Result<Observation, Fault> {
        let url = Url::parse(&snapshot.url).unwrap_or_else(|_| self.browser.url.clone());
        let (package, activity) = (self.browser.site.package(&url), Some(route(&url)));
        Ok(Observation { package, activity, layout: snapshot.layout()?, ..Observation::default() })
    }
}
