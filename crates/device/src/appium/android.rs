//! Android, through the UiAutomator2 driver.

use serde_json::{Value, json};
use tracelode_core::Result;
use tracelode_core::trace::{Layout, Widget};
use tracelode_formats::android::version_name;

use super::server::Server;
use crate::phone::{
    AppLog, Attempt, Gesture, Link, LogPiece, Logged, Phone, Subject, adopt, choose_package, full_class,
    is_emulators_serial, key_code, pause,
};
use crate::{Device, Fault, Options};

struct Android {
    server: Server,
    package: String,
    /// `None` if the server was told to capture no log.
    log: Option<AppLog>,
}

pub fn connect(server: Server, named: Option<String>, options: &Options) -> Result<Box<dyn Device>> {
    let is_named = named.is_some();
    let package = choose_package(named.as_deref(), options, || app_in_front(&server))?;
    server.check_installed("appId", &package)?;
    let is_emulated = server.0.capabilities["deviceUDID"].as_str().is_some_and(is_emulators_serial);
    let subject = Subject { package: package.clone(), build: build(&server, &package), is_named, is_emulated };
    // The first answer has all that the phone logged before the session.
    let log = server.log("logcat").ok().map(|_| AppLog::new(&package, pause(options)));
    Ok(Box::new(Phone::new(Android { server, package, log }, subject, options)))
}

/// Appium cannot list the launchers, so they are known by their names.
fn app_in_front(server: &Server) -> Result<String> {
    let activity = current(server, "Activity")?.unwrap_or_default();
    adopt(current(server, "Package")?, |package| {
        package.contains("launcher") || package.ends_with(".home") || activity.ends_with("Launcher")
    })
}

fn current(server: &Server, what: &str) -> Result<Option<String>, Fault> {
    Ok(server.mobile(&format!("getCurrent{what}"), json!({}))?.as_str().map(str::to_owned))
}

/// Only a server that allows `adb_shell` tells the version's name. Others tell its code, if they are recent.
fn build(server: &Server, package: &str) -> Option<String> {
    match server.mobile("shell", json!({"command": "dumpsys", "args": ["package", package]})) {
        Ok(details) => version_name(details.as_str()?),
        Err(_) => Some(server.mobile("listApps", json!({})).ok()?[package]["versionCode"].as_u64()?.to_string()),
    }
}

impl Link for Android {
    fn caveats(&self) -> Vec<&'static str> {
        Vec::from_iter(self.log.is_none().then_some("Appium gives no logcat, so no line and no crash is recorded"))
    }

    fn stop(&mut self) -> Result<(), Fault> {
        // With a time-out, the driver fails for an app that the system starts again at once.
        self.server.mobile("terminateApp", json!({"appId": self.package, "timeout": 0})).map(drop)
    }

    fn clear_data(&mut self) -> Result<(), Fault> {
        self.server.mobile("clearApp", json!({"appId": self.package})).map(drop)
    }

    fn start(&mut self) -> Result<(), Fault> {
        self.server.mobile("activateApp", json!({"appId": self.package})).map(drop)
    }

    fn screen(&mut self) -> Result<Attempt, Fault> {
        self.server.screen()
    }

    fn activity(&mut self, package: &str) -> Result<Option<String>, Fault> {
        if current(&self.server, "Package")?.as_deref() != Some(package) {
            return Ok(None);
        }
        Ok(current(&self.server, "Activity")?.map(|class| full_class(package, &class)))
    }

    fn hide_keyboard(&mut self) -> Result<bool, Fault> {
        match self.server.mobile("hideKeyboard", json!({})) {
            Err(Fault::Lost(cause)) if cause.contains("cannot be hidden") => Ok(false),
            answer => Ok(answer? == Value::Bool(true)),
        }
    }

    fn logged(&mut self) -> Result<Logged, Fault> {
        let Some(log) = &mut self.log else { return Ok(Logged::default()) };
        log.read(|| Ok(LogPiece { lines: self.server.log("logcat")?, pids: Vec::new() }))
    }

    fn gesture(&mut self, gesture: Gesture) -> Result<(), Fault> {
        self.server.gesture(gesture)
    }

    fn check_text(&self, _: &Widget, text: &str) -> Result<(), Fault> {
        if text.ends_with(r"\n") {
            return Err(Fault::Undelivered(r"Appium would press Enter for the `\n` at the end of the text".into()));
        }
        Ok(())
    }

    fn replace_text(&mut self, _: &Widget, text: &str) -> Result<(), Fault> {
        let element = self.server.focused()?;
        if text.is_empty() {
            return self.server.clear(&element);
        }
        self.server.mobile("replaceElementValue", json!({"elementId": element, "text": text})).map(drop)
    }

    fn key(&mut self, name: &str, _: &Layout) -> Result<(), Fault> {
        self.server.mobile("pressKey", json!({"keycode": key_code(name)?})).map(drop)
    }

    fn screenshot(&mut self) -> Result<Vec<u8>, Fault> {
        self.server.screenshot()
    }
}
