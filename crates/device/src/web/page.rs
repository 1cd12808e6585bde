//! The one tab of a browser, and the script in it.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tracelode_core::trace::{Flags, Layout, Widget};
use url::Url;

use super::address::{Site, origin_of};
use super::chromium::{Chromium, VIEWPORT};
use super::console::BLOCKED;
use super::dialog;
use crate::webdriver::{self, Session};
use crate::{Fault, Options};

const SCRIPT: [&str; 15] = [
    include_str!("script/base.js"),
    include_str!("script/console.js"),
    include_str!("script/confine.js"),
    include_str!("script/work.js"),
    include_str!("script/settle.js"),
    include_str!("script/listeners.js"),
    include_str!("script/hover.js"),
    include_str!("script/names.js"),
    include_str!("script/sight.js"),
    include_str!("script/controls.js"),
    include_str!("script/shape.js"),
    include_str!("script/tree.js"),
    include_str!("script/aim.js"),
    include_str!("script/witness.js"),
    include_str!("script/main.js"),
];
/// What belongs to a tab and not to an origin's storage, so only a page can clear it.
const CLEAR_TAB: &str = "if (window === top && !navigation.activation?.from) { sessionStorage.clear(); name = ''; }";
const MAX_DIALOGS: usize = 20;

/// A page at rest.
#[derive(Deserialize)]
pub(super) struct Snapshot {
    pub url: String,
    widgets: Vec<Node>,
    /// The page's work that never ends, which the next wait ignores.
    pub restless: Vec<String>,
}

/// Parent, class, id, text, description, bounds and flags.
#[derive(Deserialize)]
struct Node(Option<usize>, String, Option<String>, Option<String>, Option<String>, [f64; 4], u16);

impl Snapshot {
    pub fn layout(self) -> Result<Layout, Fault> {
        let widget = |Node(parent, class, resource_id, text, description, bounds, flags)| {
            let bounds = bounds.map(|edge| edge as i32);
            Widget { parent, class: Some(class), resource_id, text, description, bounds, flags: Flags(flags) }
        };
        Layout::new(self.widgets.into_iter().map(widget).collect())
            .map_err(|error| Fault::Fatal(format!("{}: {error}", self.url)))
    }
}

pub(super) struct Page {
    browser: Chromium,
    /// Names [`CLEAR_TAB`] while it is installed.
    clearing: Option<Value>,
}

impl Page {
    pub fn open(site: &Site, options: &Options) -> tracelode_core::Result<Self> {
        let page = Page { browser: Chromium::start(&site.origins, options)?, clearing: None };
        page.prepare(site, options.has_window)
            .map_err(|fault| tracelode_core::Error::Failed(format!("the browser did not start: {fault}")))?;
        Ok(page)
    }

    fn prepare(&self, site: &Site, has_window: bool) -> Result<(), Fault> {
        let origins = json!(site.origins.iter().map(origin_of).collect::<Vec<_>>());
        let source = format!(
            "(() => {{\n{}\ninstall({origins}, {has_window});\n}})();\n//# sourceURL=tracelode.js",
            SCRIPT.concat()
        );
        self.devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": source}))?;
        let [width, height] = VIEWPORT;
        let screen = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        if !has_window {
            self.devtools("Emulation.setDeviceMetricsOverride", screen)?;
        }
        self.devtools("Emulation.setFocusEmulationEnabled", json!({"enabled": true}))?;
        self.devtools("Page.setInterceptFileChooserDialog", json!({"enabled": true}))?;
        self.devtools("Browser.setDownloadBehavior", json!({"behavior": "deny"})).map(drop)
    }

    pub fn session(&self) -> &Session {
        &self.browser.session
    }

    pub fn devtools(&self, command: &str, params: Value) -> Result<Value, Fault> {
        self.session().post("goog/cdp/execute", &json!({"cmd": command, "params": params}))
    }

    /// Calls a function of `main.js`. WebDriver's own way to run a script takes several times as long.
    pub fn call<T: DeserializeOwned>(&self, function: &str, args: Value, wait: Duration) -> Result<T, Fault> {
        let expression = format!("window[Symbol.for('tracelode')].{function}(...{args})");
        let params = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let command = json!({"cmd": "Runtime.evaluate", "params": params});
        let mut reply = self.session().post_slow("goog/cdp/execute", &command, wait)?;
        // So chromedriver answers when a dialog opens meanwhile.
        if reply.is_null() {
            return Err(Fault::Lost(dialog::IS_OPEN.to_owned()));
        }
        if let Some(thrown) = reply.get("exceptionDetails") {
            let thrown = thrown["exception"]["description"].as_str().unwrap_or_default();
            return Err(Fault::Lost(format!("the page could not be read: {thrown}")));
        }
        serde_json::from_value(reply["result"]["value"].take())
            .map_err(|error| Fault::Lost(format!("the page could not be read: {error}")))
    }

    /// Ends the app. Loading its URL alone would not, if only the fragment differs.
    pub fn leave(&mut self) -> Result<(), Fault> {
        for _ in 0..MAX_DIALOGS {
            // A navigation answers before the page is replaced, and a script after. Another in between can hang.
            let left = self.devtools("Page.navigate", json!({"url": "about:blank"}));
            match left.and_then(|_| self.devtools("Runtime.evaluate", json!({"expression": "0"}))) {
                Err(fault) if dialog::is_in_the_way(&fault) => self.session().post("alert/dismiss", &json!({}))?,
                left => return left.and_then(|_| self.stop_clearing()),
            };
        }
        Err(Fault::Lost("the page opens one dialog after another".to_owned()))
    }

    /// Clears what the origins have stored, and the tab's own storage as the next page loads.
    pub fn clear(&mut self, origins: &[Url]) -> Result<(), Fault> {
        self.devtools("Network.clearBrowserCookies", json!({}))?;
        for url in origins {
            let kinds = "local_storage,indexeddb,file_systems,service_workers,cache_storage";
            self.devtools("Storage.clearDataForOrigin", json!({"origin": origin_of(url), "storageTypes": kinds}))?;
        }
        self.clearing = Some(self.devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": CLEAR_TAB}))?);
        Ok(())
    }

    fn stop_clearing(&mut self) -> Result<(), Fault> {
        if let Some(script) = &self.clearing {
            self.devtools("Page.removeScriptToEvaluateOnNewDocument", script.clone())?;
            self.clearing = None;
        }
        Ok(())
    }

    pub fn load(&mut self, url: &Url) -> Result<(), Fault> {
        let reply = match self.devtools("Page.navigate", json!({"url": url.as_str()})) {
            Err(fault) if dialog::is_in_the_way(&fault) => return Ok(()),
            Err(fault) if webdriver::timed_out(&fault) => {
                return Err(Fault::Lost(format!("{url} does not answer in time")));
            }
            reply => reply?,
        };
        match reply["errorText"].as_str().unwrap_or_default() {
            "" => self.stop_clearing().or_else(dialog::excuse),
            BLOCKED => Err(Fault::Fatal(format!(
                "{url} redirects to an origin that is not allowed; give the address that it leads to, or allow that origin"
            ))),
            error => Err(Fault::Lost(format!("{url} does not answer: {error}"))),
        }
    }

    /// The entries of the browser's log since the last call.
    pub fn take_log(&self) -> Result<Value, Fault> {
        self.session().post("se/log", &json!({"type": "browser"}))
    }

    /// What to record as a crash, if `fault` is the page's doing and not the browser's.
    pub fn blame(&self, fault: &Fault) -> Option<&'static str> {
        let crash = match fault {
            Fault::Lost(message) if message.contains("tab crashed") => "TabCrash: the process of the page ended",
            _ if webdriver::timed_out(fault) => "TabHang: the page stopped answering",
            _ => return None,
        };
        self.browser.is_well().then_some(crash)
    }
}

/// Whether a call failed because its page gave way to another.
pub(super) fn was_replaced(fault: &Fault) -> bool {
    let signs = ["navigat", "context", "collected"];
    matches!(fault, Fault::Lost(message) if signs.iter().any(|sign| message.contains(sign)))
}
