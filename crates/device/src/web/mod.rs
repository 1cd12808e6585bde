//! `web:URL`: a web app in Chromium.
//!
//! ```text
//! Browser ──► launch, input, frames ──► page (the script) ──► tabs ──► connection ──► Chromium
//!                                                              └─ events ──► console, traffic, dialog
//! ```

mod address;
mod chromium;
mod connection;
mod console;
mod dialog;
mod frames;
mod input;
mod keys;
mod launch;
mod page;
mod scope;
mod storage;
mod tabs;
#[cfg(test)]
mod tests;
mod traffic;
mod upload;
mod watcher;

use std::mem::take;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::dom::{BackendNodeId, SetFileInputFilesParams};
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams, HandleJavaScriptDialogParams,
};
use serde_json::{Value, json};
use tracelode_core::trace::{Flags, Input, Layout, route};
use tracelode_core::{Error, Result};
use url::Url;

pub use self::address::remote_host;
use self::address::{Site, origin_of};
use self::frames::Source;
use self::input::Hands;
pub use self::keys::web_keys;
use self::launch::{Data, Prelude};
use self::page::Snapshot;
pub use self::scope::Scope;
pub use self::storage::StorageState;
use self::tabs::{Halt, Tabs};
pub use self::upload::sample_file;
pub use self::watcher::Watcher;
use super::{App, Device, Fault, Observation, Options};

/// How often a page may give way to another while it is being read.
const MAX_REDIRECTS: usize = 20;
/// The longest wait for a window that a page has asked for.
const PROMISE: Duration = Duration::from_secs(2);
/// Text stays sharp, at half the size of a PNG that is made as quickly.
const JPEG_QUALITY: i64 = 80;
/// The package of a page that is out of scope.
const OUT_OF_SCOPE: &str = "out of scope";

struct Browser {
    tabs: Tabs,
    site: Site,
    app: App,
    options: Options,
    /// The page that was last seen, without its reports. A dialog is shown at its address.
    last: Observation,
    sources: Vec<Source>,
    restless: Vec<String>,
    /// How far the pages' clocks have been put forward, and the script that tells the next page. Time must not run back.
    skew: f64,
    clock: Prelude,
    first_page: Prelude,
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
        let (url, package) = (site.start.clone(), site.package(&site.start));
        let mut browser = Browser {
            tabs: Tabs::start(&site, page::script(&site, options.has_window), options)?,
            site,
            app: App { name, package, build: None, site: None },
            options: options.clone(),
            last: Observation::default(),
            sources: Vec::new(),
            restless: Vec::new(),
            skew: 0.0,
            clock: Prelude::default(),
            first_page: Prelude::default(),
            broken: None,
            is_lost: false,
        };
        browser.tabs.keeps_in_scope = true;
        browser.launch(Data::RestoreLogin)?;
        // A dialog may be in the way, and a page that asks for a login is an app too.
        let (status, title): (u16, String) =
            browser.tabs.call(None, "greet", &json!([]), Duration::ZERO).unwrap_or_default();
        if matches!(status, 404 | 410 | 500..) {
            return Err(Error::Failed(format!("{url} answers with status {status}")));
        }
        browser.app.site = options.app.is_none().then(|| super::Site { origin: origin_of(&url), title });
        Ok(browser)
    }

    fn launch(&mut self, data: Data) -> Result<(), Fault> {
        self.tabs.leave()?;
        if data == Data::Clear {
            (self.tabs.console.logs, self.tabs.console.crashes, self.tabs.traffic, self.skew) = Default::default();
            self.clock.set(&mut self.tabs, None)?;
        }
        let first_page = self.tabs.prepare_data(data, &self.site.origins, self.options.storage_state.as_deref())?;
        self.first_page.set(&mut self.tabs, first_page)?;
        self.last = self.place(&self.site.start, None);
        self.tabs.is_starting = true;
        let loaded = self.tabs.load(&self.site.start);
        self.tabs.is_starting = false;
        match loaded {
            Ok(()) | Err(Halt::Dialog | Halt::Refused(_)) => Ok(self.first_page.set(&mut self.tabs, None)?),
            Err(halt) => Err(halt.into()),
        }
    }

    /// An empty screen at this address.
    fn place(&self, url: &Url, status: Option<u16>) -> Observation {
        let is_start = url[..url::Position::AfterPath] == self.site.start[..url::Position::AfterPath]
            && url.fragment() == self.site.start.fragment();
        let is_in_scope = !self.tabs.keeps_in_scope || is_start || self.options.scope.has_page(url);
        // A server has one page for its errors, whichever address it stands in for.
        let activity =
            status.filter(|&status| status >= 500).map_or_else(|| route(url), |status| format!("HTTP {status}"));
        let package = if is_in_scope { self.site.package(url) } else { OUT_OF_SCOPE.into() };
        Observation { package, activity: Some(activity), url: Some(url.to_string()), ..Observation::default() }
    }

    fn observation(&self, snapshot: &mut Snapshot) -> Result<Observation, Fault> {
        let url = Url::parse(&snapshot.url).unwrap_or_else(|_| self.site.start.clone());
        let (mut seen, (mut layout, mut hints)) = (self.place(&url, snapshot.status), snapshot.take_tree()?);
        if snapshot.origin == origin_of(&self.site.start) && !url.scheme().starts_with("http") {
            (seen.package, seen.activity) = (self.app.package.clone(), Some(format!("{}:", url.scheme())));
        }
        seen.url = self.tabs.front()?.unreachable.clone().or(seen.url);
        let leads_out = |to: &Url| !self.options.scope.has_link(&self.site.start, &url, to);
        let links = hints.widgets.iter().filter_map(|(&idx, hint)| Some((idx, Url::parse(hint.url.as_ref()?).ok()?)));
        let closed = Vec::from_iter(
            links.filter(|(_, to)| self.tabs.keeps_in_scope && *to != url && leads_out(to)).map(|(idx, _)| idx),
        );
        if !closed.is_empty() {
            let (ends, mut widgets) =
                (Vec::from_iter(closed.iter().map(|&idx| layout.end(idx))), layout.into_widgets());
            for idx in closed.into_iter().zip(ends).flat_map(|(idx, end)| idx..end) {
                widgets[idx].flags = widgets[idx].flags & Flags(!(Flags::CLICKABLE | Flags::DOUBLE_CLICKABLE).0);
                hints.widgets.remove(&idx);
            }
            layout = Layout::new(widgets).unwrap_or_default();
        }
        Ok(Observation { layout, hints, ..seen })
    }

    /// Follows the app to other pages and windows until it rests.
    fn read_screen(&mut self) -> Result<Observation, Halt> {
        let (start, mut redirects) = (Instant::now(), 0);
        loop {
            if let Some(dialog) = &self.tabs.dialog {
                return Ok(Observation {
                    layout: dialog.layout(),
                    hints: Default::default(),
                    is_idle: true,
                    ..self.last.clone()
                });
            }
            let (left, windows) = (self.options.settle.saturating_sub(start.elapsed()), self.tabs.count());
            let read = self.read_front(left);
            if self.tabs.promised > 0 && self.tabs.wait_until(PROMISE, |tabs| tabs.promised == 0).is_err() {
                self.tabs.promised = 0;
            }
            let is_leaving = self.tabs.front()?.is_leaving && start.elapsed() < self.options.settle;
            let has_moved_on = self.tabs.dialog.is_some() || self.tabs.count() != windows || is_leaving;
            match read {
                Err(Halt::Dialog) => {}
                Ok(_) if has_moved_on && redirects < MAX_REDIRECTS => redirects += 1,
                Err(Halt::Refused(_)) if redirects < MAX_REDIRECTS => redirects += 1,
                // Its page was out of scope, or a download.
                Ok(seen)
                    if windows > 1
                        && seen.layout.widgets().len() < 2
                        && seen.url.as_deref().is_some_and(|it| it.starts_with("about:")) =>
                {
                    self.tabs.close_from(windows - 1)?;
                }
                Ok(seen) => {
                    self.last = seen.clone();
                    return Ok(Observation { is_idle: start.elapsed() < self.options.settle, ..seen });
                }
                Err(halt) => return Err(halt),
            }
        }
    }

    fn read_front(&mut self, wait: Duration) -> Result<Observation, Halt> {
        let args = json!([wait.as_millis() as u64, self.restless]);
        let mut snapshot: Snapshot = self.tabs.call(None, "observe", &args, wait)?;
        self.sources = frames::graft(&mut self.tabs, &mut snapshot, &args, wait)?;
        self.restless = take(&mut snapshot.restless);
        if snapshot.skew > self.skew && self.tabs.count() == 1 {
            self.skew = snapshot.skew;
            self.clock
                .set(&mut self.tabs, Some(format!("window[Symbol.for('tracelode')].shared.skew ||= {}", self.skew)))?;
        }
        Ok(self.observation(&mut snapshot)?)
    }

    fn send(&mut self, input: &Input) -> Result<(), Halt> {
        let uploads = self.options.uploads.as_deref();
        let accepts = self.tabs.dialog.as_mut().map(|dialog| dialog.take(input)).transpose()?;
        let mut hands = Hands { tabs: &mut self.tabs, layout: &self.last.layout, sources: &self.sources, uploads };
        let Some(accepts) = accepts else { return hands.send(input) };
        let Some((accepts, dialog)) = accepts.and_then(|accepts| Some((accepts, hands.tabs.dialog.take()?))) else {
            return Ok(());
        };
        match dialog.element {
            None => {
                let answer = HandleJavaScriptDialogParams { accept: accepts, prompt_text: Some(dialog.answer) };
                hands.tabs.tell_session(Some(&dialog.session), &answer)?;
            }
            Some(element) if accepts && !dialog.answer.is_empty() => {
                let file = upload::file(&dialog.answer, uploads, hands.tabs.folder())?;
                let files = SetFileInputFilesParams::new(vec![file.display().to_string()]);
                hands
                    .tabs
                    .ask(&SetFileInputFilesParams { backend_node_id: Some(BackendNodeId::new(element)), ..files })?;
            }
            Some(_) => {}
        }
        // The dialog cut short the input that opened it.
        hands.park()
    }

    fn check(&self) -> Result<(), Fault> {
        self.broken.map_or(Ok(()), |crash| Err(Fault::Lost(crash.to_owned())))
    }

    /// Keeps what is the page's doing, and not the browser's, for the next observation.
    fn note(&mut self, halt: Halt) -> Result<(), Fault> {
        let crash = match halt {
            Halt::Crashed => "TabCrash: the process of the page ended",
            Halt::TimedOut => "TabHang: the page stopped answering",
            other => return Err(other.into()),
        };
        self.tabs.ordered = None;
        self.broken = Some(self.tabs.is_well().then_some(crash).ok_or(halt)?);
        Ok(())
    }

    fn can_be_pictured(&self) -> bool {
        self.tabs.dialog.is_none() && self.broken.is_none()
    }
}

fn picture_in(reply: &Value) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(reply["data"].as_str()?).ok()
}

impl Device for Browser {
    fn app(&self) -> App {
        self.app.clone()
    }

    fn caveats(&self) -> Vec<String> {
        let folder = self.options.scope.folder(&self.site.start);
        Vec::from_iter(
            folder
                .map(|folder| format!("Links that leave {folder} are not followed; --include-url sets another scope.")),
        )
    }

    fn reset(&mut self, _: u64) -> Result<(), Fault> {
        self.check()?;
        self.launch(Data::Clear)
    }

    fn observe(&mut self) -> Result<Observation, Fault> {
        let mut seen = None;
        if self.broken.is_none() {
            seen = self.read_screen().map(Some).or_else(|halt| self.note(halt).map(|()| None))?;
        }
        if std::mem::replace(&mut self.is_lost, self.broken.is_some()) {
            self.check()?;
        }
        let seen = seen.unwrap_or_else(|| Observation {
            layout: Layout::default(),
            hints: Default::default(),
            ..self.last.clone()
        });
        let (logs, mut crashes) = (take(&mut self.tabs.console.logs), take(&mut self.tabs.console.crashes));
        crashes.extend(self.broken.map(str::to_owned));
        Ok(Observation { logs, crashes, requests: self.tabs.traffic.take(), ..seen })
    }

    fn perform(&mut self, input: &Input) -> Result<(), Fault> {
        self.check()?;
        // Nothing tells when the browser has copied the screen, so an earlier input could get into the picture.
        self.tabs.await_order();
        if *input == Input::Launch {
            return self.launch(Data::Keep);
        }
        match self.send(input) {
            // An input that opened a dialog, or ended its page, has done its job.
            Ok(()) | Err(Halt::Dialog | Halt::Refused(_)) => Ok(()),
            Err(halt) => self.note(halt),
        }
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        if !self.can_be_pictured() {
            return Ok(None);
        }
        match self.tabs.ask(&CaptureScreenshotParams { optimize_for_speed: Some(true), ..Default::default() }) {
            Ok(reply) => Ok(picture_in(&reply)),
            Err(Halt::Dialog | Halt::Refused(_)) => Ok(None),
            Err(halt) => Err(halt.into()),
        }
    }

    fn order_picture(&mut self) -> bool {
        let (format, quality) = (Some(CaptureScreenshotFormat::Jpeg), Some(JPEG_QUALITY));
        let command = CaptureScreenshotParams { format, quality, optimize_for_speed: Some(true), ..Default::default() };
        self.tabs.ordered = self.can_be_pictured().then(|| Some((self.tabs.tell(&command).ok()?, None))).flatten();
        true
    }

    fn collect_picture(&mut self) -> Option<Vec<u8>> {
        self.tabs.await_order();
        picture_in(&self.tabs.ordered.take()?.1?.result)
    }

    fn keep_in_scope(&mut self, is_on: bool) {
        self.tabs.keeps_in_scope = is_on;
    }

    fn restore_login(&mut self) -> Result<(), Fault> {
        self.check()?;
        self.launch(Data::RestoreLogin)
    }
}
