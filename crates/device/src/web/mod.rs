//! `web:URL`: a web app in headless Chromium.

mod address;
mod chromium;
mod console;
mod dialog;
mod input;
mod page;
#[cfg(test)]
mod tests;
mod watcher;

use std::time::{Duration, Instant};

use serde_json::json;
use tracelode_core::trace::{Input, Layout};
use tracelode_core::{Error, Result};
use url::Url;

pub use self::address::remote_host;
use self::address::{Site, origin_of, route};
use self::dialog::Dialog;
use self::page::{Page, Snapshot};
pub use self::watcher::Watcher;
use super::{App, Device, Fault, Observation, Options};

/// How often a page may give way to another while it is being read.
const MAX_REDIRECTS: usize = 20;

struct Browser {
    page: Page,
    site: Site,
    app: App,
    settle: Duration,
    /// Of the page that was last seen.
    url: Url,
    dialog: Option<Dialog>,
    restless: Vec<String>,
    /// Why the tab is beyond use. The next observation reports that as a crash, and then the device is lost.
    broken: Option<&'static str>,
    is_lost: bool,
}

pub(crate) fn open(address: &str, options: &Options) -> Result<Box<dyn Device>> {
    Ok(Box::new(Browser::open(address, options)?))
}

impl Browser {
    fn open(address: &str, options: &Options) -> Result<Self> {
        let site = Site::new(address, &options.origins)?;
        let name = options.app.clone().unwrap_or_else(|| site.name());
        let (mut page, url) = (Page::open(&site, options)?, site.start.clone());
        page.load(&url)?;
        // A page that asks for a login is an app too.
        if let Ok(status @ (404 | 410 | 500..)) = page.call::<u16>("status", json!([]), Duration::ZERO) {
            return Err(Error::Failed(format!("{url} answers with status {status}")));
        }
        // A dialog may be in the way of the title.
        let title = || page.session().get("title").ok().and_then(|title| title.as_str().map(str::to_owned));
        let seen =
            options.app.is_none().then(|| super::Site { origin: origin_of(&url), title: title().unwrap_or_default() });
        let app = App { name, package: site.package(&site.start), build: None, site: seen };
        let (settle, restless) = (options.settle, Vec::new());
        Ok(Browser { page, site, app, settle, url, dialog: None, restless, broken: None, is_lost: false })
    }

    fn launch(&mut self, afresh: bool) -> Result<(), Fault> {
        self.page.leave()?;
        (self.dialog, self.url) = (None, self.site.start.clone());
        if afresh {
            self.page.take_log()?;
            self.page.clear(&self.site.origins)?;
        }
        self.page.load(&self.site.start)
    }

    fn read_screen(&mut self) -> Result<Layout, Fault> {
        let (start, mut redirects) = (Instant::now(), 0);
        loop {
            if let Some(dialog) = &self.dialog {
                return Ok(dialog.layout());
            }
            let left = self.settle.saturating_sub(start.elapsed());
            match self.page.call::<Snapshot>("observe", json!([left.as_millis() as u64, self.restless]), left) {
                Ok(mut snapshot) => {
                    self.url = Url::parse(&snapshot.url).unwrap_or_else(|_| self.url.clone());
                    self.restless = std::mem::take(&mut snapshot.restless);
                    return snapshot.layout();
                }
                Err(fault) if dialog::is_in_the_way(&fault) => {
                    let dialog = Dialog::read(self.page.session())?;
                    self.url = dialog.url().unwrap_or_else(|| self.url.clone());
                    self.dialog = Some(dialog);
                }
                Err(fault) if page::was_replaced(&fault) && redirects < MAX_REDIRECTS => redirects += 1,
                Err(fault) => return Err(fault),
            }
        }
    }

    fn check(&self) -> Result<(), Fault> {
        self.broken.map_or(Ok(()), |crash| Err(Fault::Lost(crash.to_owned())))
    }

    /// Keeps a fault that is the page's doing for the next observation, and passes on any other.
    fn note(&mut self, fault: Fault) -> Result<(), Fault> {
        self.broken = Some(self.page.blame(&fault).ok_or(fault)?);
        Ok(())
    }
}

impl Device for Browser {
    fn app(&self) -> App {
        self.app.clone()
    }

    fn reset(&mut self, _: u64) -> Result<(), Fault> {
        self.check()?;
        self.launch(true)
    }

    fn observe(&mut self) -> Result<Observation, Fault> {
        let mut observation = Observation::default();
        if self.broken.is_none() {
            match self.read_screen().and_then(|layout| Ok((layout, self.page.take_log()?))) {
                Ok((layout, log)) => {
                    observation.layout = layout;
                    console::read(&log, &origin_of(&self.site.start), &mut observation);
                }
                Err(fault) => self.note(fault)?,
            }
        }
        if std::mem::replace(&mut self.is_lost, self.broken.is_some()) {
            self.check()?;
        }
        observation.crashes.extend(self.broken.map(str::to_owned));
        Ok(Observation { package: self.site.package(&self.url), activity: Some(route(&self.url)), ..observation })
    }

    fn perform(&mut self, input: &Input) -> Result<(), Fault> {
        self.check()?;
        match (input, &mut self.dialog) {
            (Input::Launch, _) => self.launch(false),
            (_, Some(dialog)) => {
                if !dialog.perform(self.page.session(), input)? {
                    return Ok(());
                }
                self.dialog = None;
                // The dialog cut short the input that opened it.
                input::park(&self.page).or_else(dialog::excuse).or_else(|fault| self.note(fault))
            }
            (_, None) => input::send(&self.page, input).or_else(dialog::excuse).or_else(|fault| self.note(fault)),
        }
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        if self.dialog.is_some() || self.broken.is_some() {
            return Ok(None);
        }
        self.page.session().screenshot().map(Some).or_else(|fault| dialog::excuse(fault).map(|()| None))
    }
}
