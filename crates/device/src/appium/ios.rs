//! iOS, through the XCUITest driver.

use serde_json::json;
use tracelode_core::Result;
use tracelode_core::trace::{Flags, Layout, Widget};
use tracelode_formats::ScreenTree;

use super::ios_log;
use super::server::Server;
use crate::phone::{Attempt, Gesture, Link, Logged, Phone, Subject, adopt, choose_package};
use crate::{Device, Fault, Options};

const VERSION: &str = "CFBundleShortVersionString";

struct Ios {
    server: Server,
    bundle: String,
    /// The app's process when it was last in front.
    pid: Option<u64>,
    is_simulator: bool,
    /// Whether the server captures the system's log, and crash reports.
    has_log: bool,
    has_reports: bool,
}

pub fn connect(server: Server, named: Option<String>, options: &Options) -> Result<Box<dyn Device>> {
    let is_named = named.is_some();
    let bundle = choose_package(named.as_deref(), options, || adopt(active_app(&server)?.0, |_| false))?;
    server.check_installed("bundleId", &bundle)?;
    // Only a real device lists its apps, and only a simulator can clear their data.
    let apps = server.mobile("listApps", json!({"returnAttributes": ["CFBundleIdentifier", VERSION]})).ok();
    let build = apps.as_ref().and_then(|apps| apps[&bundle][VERSION].as_str()).map(str::to_owned);
    let subject = Subject { package: bundle.clone(), build, is_named, is_emulated: apps.is_none() };
    let [has_log, has_reports] = ["syslog", "crashlog"].map(|kind| server.log(kind).is_ok());
    Ok(Box::new(Phone::new(
        Ios { server, bundle, pid: None, is_simulator: apps.is_none(), has_log, has_reports },
        subject,
        options,
    )))
}

fn active_app(server: &Server) -> Result<(Option<String>, Option<u64>), Fault> {
    let app = server.mobile("activeAppInfo", json!({}))?;
    Ok((app["bundleId"].as_str().map(str::to_owned), app["pid"].as_u64()))
}

fn is_a(widget: &Widget, kind: &str) -> bool {
    widget.class.as_deref().and_then(|class| class.strip_prefix("XCUIElementType")) == Some(kind)
}

/// The keyboard is in the app's tree, where its keys would take most of the touches.
fn with_idle_keyboard(layout: Layout) -> Layout {
    let mut widgets = layout.widgets().to_vec();
    for keyboard in (0..widgets.len()).filter(|&idx| is_a(&layout.widgets()[idx], "Keyboard")) {
        widgets[keyboard..layout.end(keyboard)].iter_mut().for_each(|key| key.flags = key.flags & Flags::VISIBLE);
    }
    Layout::new(widgets).unwrap_or(layout)
}

impl Ios {
    fn command(&self, name: &str) -> Result<(), Fault> {
        self.server.mobile(name, json!({"bundleId": self.bundle})).map(drop)
    }

    fn send_keys(&self, element: &str, text: &str) -> Result<(), Fault> {
        self.server.0.post(&format!("element/{element}/value"), &json!({"text": text})).map(drop)
    }
}

impl Link for Ios {
    fn caveats(&self) -> Vec<&'static str> {
        let abilities = [
            (self.is_simulator, "a real iOS device cannot clear an app's data, so it is kept from run to run"),
            (self.has_log, "Appium gives no system log, so no line is recorded"),
            (self.has_reports, "Appium gives no crash reports, so no crash is recorded"),
        ];
        abilities.into_iter().filter(|(is_there, _)| !is_there).map(|(_, caveat)| caveat).collect()
    }

    fn stop(&mut self) -> Result<(), Fault> {
        self.command("terminateApp")
    }

    fn clear_data(&mut self) -> Result<(), Fault> {
        if self.is_simulator { self.command("clearApp") } else { Ok(()) }
    }

    fn start(&mut self) -> Result<(), Fault> {
        self.command("launchApp")
    }

    fn screen(&mut self) -> Result<Attempt, Fault> {
        let screen = self.server.screen()?;
        // Older drivers do not name the app in its tree.
        let (package, pid) = active_app(&self.server)?;
        if package.as_ref() == Some(&self.bundle) {
            self.pid = pid;
        }
        Ok(screen.map(|screen| ScreenTree { package, activity: None, layout: with_idle_keyboard(screen.layout) }))
    }

    fn activity(&mut self, _: &str) -> Result<Option<String>, Fault> {
        Ok(None)
    }

    fn has_activities(&self) -> bool {
        false
    }

    fn hide_keyboard(&mut self) -> Result<bool, Fault> {
        Ok(false)
    }

    fn logged(&mut self) -> Result<Logged, Fault> {
        let read = |kind, is_captured| if is_captured { self.server.log(kind) } else { Ok(Vec::new()) };
        let (lines, reports) = (read("syslog", self.has_log)?, read("crashlog", self.has_reports)?);
        Ok((
            lines.iter().filter_map(|line| ios_log::line_of(self.pid?, line)).collect(),
            reports.iter().filter_map(|report| ios_log::crash_of(&self.bundle, report)).collect(),
        ))
    }

    fn gesture(&mut self, gesture: Gesture) -> Result<(), Fault> {
        self.server.gesture(gesture)
    }

    fn check_text(&self, _: &Widget, text: &str) -> Result<(), Fault> {
        // WebDriver keeps these private characters for keys such as Enter.
        if text.contains(|c: char| c.is_control() || ('\u{e000}'..='\u{e05d}').contains(&c)) {
            return Err(Fault::Undelivered("iOS would press a key for a control character in the text".into()));
        }
        Ok(())
    }

    fn replace_text(&mut self, _: &Widget, text: &str) -> Result<(), Fault> {
        let element = self.server.focused()?;
        self.server.clear(&element)?;
        if text.is_empty() { Ok(()) } else { self.send_keys(&element, text) }
    }

    fn key(&mut self, name: &str, screen: &Layout) -> Result<(), Fault> {
        match name {
            // The driver taps a button of that bar.
            "BACK" if screen.widgets().iter().any(|widget| is_a(widget, "NavigationBar")) => {
                self.server.0.post("back", &json!({})).map(drop)
            }
            "HOME" => self.server.mobile("pressButton", json!({"name": "home"})).map(drop),
            "ENTER" => self.send_keys(&self.server.focused()?, "\n"),
            _ => Err(Fault::Undelivered(format!("this screen of iOS has no key {name}"))),
        }
    }

    fn screenshot(&mut self) -> Result<Vec<u8>, Fault> {
        self.server.screenshot()
    }
}
