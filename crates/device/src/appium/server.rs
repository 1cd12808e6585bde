//! The commands that Appium's drivers for Android and iOS have in common.

use serde_json::{Value, json};
use tracelode_core::{Error, Result};

use crate::Fault;
use crate::phone::{Attempt, Gesture, LONG_PRESS_MILLIS, Point, SWIPE_MILLIS, read_screen};
use crate::webdriver::Session;

/// The key of an element's id in the W3C protocol.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const TAP_MILLIS: u32 = 50;
const BETWEEN_TAPS_MILLIS: u32 = 100;

pub struct Server(pub Session);

impl Server {
    /// One of a driver's own commands.
    pub fn mobile(&self, name: &str, arguments: Value) -> Result<Value, Fault> {
        self.0.post("execute/sync", &json!({"script": format!("mobile: {name}"), "args": [arguments]}))
    }

    /// `key` is the driver's name for a package.
    pub fn check_installed(&self, key: &str, package: &str) -> Result<()> {
        if self.mobile("isAppInstalled", json!({key: package}))? == json!(true) {
            return Ok(());
        }
        Err(Error::Failed(format!("{package} is not installed on Appium's device")))
    }

    pub fn screen(&self) -> Result<Attempt, Fault> {
        match self.0.get("source") {
            Ok(source) => Ok(read_screen(source.as_str().unwrap_or_default())),
            // A screen went away while it was read, or Android had none to give.
            Err(Fault::Undelivered(cause)) => Ok(Err(cause)),
            Err(Fault::Lost(cause)) if cause.contains("AccessibilityNodeInfo") => Ok(Err(cause)),
            Err(fault) => Err(fault),
        }
    }

    /// The entries of a log that the server has not given yet.
    pub fn log(&self, kind: &str) -> Result<Vec<String>, Fault> {
        let entries = self.0.post("se/log", &json!({"type": kind}))?;
        let messages = entries.as_array().into_iter().flatten().filter_map(|entry| entry["message"].as_str());
        Ok(messages.map(str::to_owned).collect())
    }

    pub fn gesture(&self, gesture: Gesture) -> Result<(), Fault> {
        let go = |(x, y): Point, millis| json!({"type": "pointerMove", "origin": "viewport", "x": x, "y": y, "duration": millis});
        let wait = |millis: u32| json!({"type": "pause", "duration": millis});
        let stroke = |from: Point, middle: Value| {
            vec![
                go(from, 0),
                json!({"type": "pointerDown", "button": 0}),
                middle,
                json!({"type": "pointerUp", "button": 0}),
            ]
        };
        let tap = |point| stroke(point, wait(TAP_MILLIS));
        let actions = match gesture {
            Gesture::Tap(point) => tap(point),
            Gesture::DoubleTap(point) => [tap(point), vec![wait(BETWEEN_TAPS_MILLIS)], tap(point)].concat(),
            Gesture::LongPress(point) => stroke(point, wait(LONG_PRESS_MILLIS)),
            Gesture::Swipe(from, to) => stroke(from, go(to, SWIPE_MILLIS)),
        };
        let finger =
            json!({"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": actions});
        self.0.post("actions", &json!({"actions": [finger]})).map(drop)
    }

    /// The id of the element that has the focus.
    pub fn focused(&self) -> Result<String, Fault> {
        let element = self.0.get("element/active")?;
        element[ELEMENT].as_str().map(str::to_owned).ok_or_else(|| Fault::Undelivered("nothing has the focus".into()))
    }

    pub fn clear(&self, element: &str) -> Result<(), Fault> {
        self.0.post(&format!("element/{element}/clear"), &json!({})).map(drop)
    }

    /// Empty if the app forbids it.
    pub fn screenshot(&self) -> Result<Vec<u8>, Fault> {
        match self.0.screenshot() {
            Err(Fault::Lost(cause)) if cause.contains("'secure' flag") => Ok(Vec::new()),
            picture => picture,
        }
    }
}
