//! The commands of a session, with the parameters that the UiAutomator2 and XCUITest drivers take.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::appium::{Refusal, State};
use super::{LAUNCHER, STACK, android_screen, picture};

/// A command's name, its required parameters and its optional ones.
type Signature = (&'static str, &'static [&'static str], &'static [&'static str]);

const ANDROID: [Signature; 11] = [
    ("activateApp", &["appId"], &[]),
    ("clearApp", &["appId"], &[]),
    ("getCurrentActivity", &[], &[]),
    ("getCurrentPackage", &[], &[]),
    ("hideKeyboard", &[], &[]),
    ("isAppInstalled", &["appId"], &["user"]),
    ("listApps", &[], &["user"]),
    ("pressKey", &["keycode"], &["metastate", "flags", "isLongPress", "source"]),
    ("replaceElementValue", &["elementId", "text"], &[]),
    ("shell", &["command"], &["args", "timeout", "includeStderr"]),
    ("terminateApp", &["appId"], &["timeout"]),
];
const IOS: [Signature; 7] = [
    ("activeAppInfo", &[], &[]),
    ("clearApp", &["bundleId"], &[]),
    ("isAppInstalled", &["bundleId"], &[]),
    ("launchApp", &["bundleId"], &["arguments", "environment"]),
    ("listApps", &[], &["applicationType", "returnAttributes"]),
    ("pressButton", &["name"], &["durationSeconds"]),
    ("terminateApp", &["bundleId"], &[]),
];

fn invalid(what: &Value) -> Refusal {
    (400, "invalid argument", what.to_string())
}

impl State {
    pub fn command(&mut self, method: &str, path: &str, body: &Value) -> Result<Value, Refusal> {
        match (method, path) {
            ("DELETE", "") => self.capabilities = None,
            ("GET", "/source") => {
                return self.sources.pop_front().unwrap_or_else(|| Ok(self.source())).map(Value::from);
            }
            ("GET", "/screenshot") => return Ok(BASE64_STANDARD.encode(picture()).into()),
            ("GET", "/element/active") if self.is_focused => {
                return Ok(json!({"element-6066-11e4-a52e-4f735466cecf": "e1", "ELEMENT": "e1"}));
            }
            ("GET", "/element/active") => return Err((404, "no such element", "nothing has the focus".into())),
            ("POST", "/element/e1/clear") => self.text.clear(),
            ("POST", "/element/e1/value") => {
                self.text += body["text"].as_str().ok_or(invalid(body))?.trim_end_matches('\n')
            }
            ("POST", "/back") => self.back(),
            ("POST", "/actions") => self.act(&body["actions"][0])?,
            ("POST", "/execute/sync") => return self.mobile(body),
            ("POST", "/se/log") => {
                let entries = match (self.is_ios(), body["type"].as_str()) {
                    (false, Some("logcat")) | (true, Some("syslog")) => &mut self.log,
                    (true, Some("crashlog")) => &mut self.reports,
                    _ => return Err(invalid(body)),
                };
                return Ok(entries
                    .drain(..)
                    .map(|line| json!({"timestamp": 0, "level": "ALL", "message": line}))
                    .collect());
            }
            _ => return Err((404, "unknown command", path.to_owned())),
        }
        Ok(Value::Null)
    }

    fn mobile(&mut self, body: &Value) -> Result<Value, Refusal> {
        let name = body["script"].as_str().and_then(|script| script.strip_prefix("mobile: "));
        let signature = if self.is_ios() { &IOS[..] } else { &ANDROID }.iter().find(|(known, ..)| Some(*known) == name);
        let &(name, required, optional) = signature.ok_or((405, "unknown method", body.to_string()))?;
        let given = body["args"][0].as_object().ok_or(invalid(body))?;
        let app = given.get("appId").or(given.get("bundleId"));
        if required.iter().any(|name| !given.contains_key(*name))
            || given.keys().any(|name| !required.contains(&name.as_str()) && !optional.contains(&name.as_str()))
            || (name != "isAppInstalled" && app.is_some_and(|app| *app != self.package))
        {
            return Err(invalid(body));
        }
        let front = |home| if self.screen == "Home" { home } else { self.package.as_str() };
        let unable = |message: &str| Err((500, "unknown error", message.to_owned()));
        match name {
            "isAppInstalled" => return Ok(json!(app.is_some_and(|app| *app == self.package))),
            "getCurrentPackage" => return Ok(json!(front(LAUNCHER))),
            "getCurrentActivity" => return Ok(json!(format!(".{}", self.screen))),
            "activeAppInfo" => return Ok(json!({"bundleId": front("com.apple.springboard"), "pid": 4242})),
            "hideKeyboard" => return Ok(json!(std::mem::take(&mut self.shows_keyboard))),
            "shell" if self.allows_shell => return Ok(json!("    versionName=1.4 beta")),
            "shell" => return unable("Potentially insecure feature 'adb_shell' has not been enabled"),
            "listApps" if !self.is_ios() => return Ok(json!({&self.package: {"versionCode": 14}})),
            "listApps" if self.is_real_iphone => {
                return Ok(json!({&self.package: {"CFBundleShortVersionString": "1.4"}}));
            }
            "listApps" => return unable("This extension is only supported on real devices"),
            "clearApp" if self.is_real_iphone => return unable("This extension is only supported on simulators"),
            "clearApp" => self.text.clear(),
            "terminateApp" | "pressButton" => self.show("Home"),
            "activateApp" | "launchApp" => {
                self.show("Main");
                self.say(500, "I", "ActivityManager", &format!("Start proc 4242:{}/u0a7 for activity", self.package));
                self.say(4242, "I", "Memo", "started");
            }
            "pressKey" if given["keycode"] == 4 => self.back(),
            "pressKey" if given["keycode"].is_u64() => {}
            "replaceElementValue" if given["elementId"] == "e1" => self.text = given["text"].as_str().unwrap().into(),
            _ => return Err(invalid(body)),
        }
        Ok(Value::Null)
    }

    fn act(&mut self, finger: &Value) -> Result<(), Refusal> {
        if finger["type"] != "pointer" || !finger["id"].is_string() || finger["parameters"]["pointerType"] != "touch" {
            return Err(invalid(finger));
        }
        let (mut y, mut held) = (None, None);
        for action in finger["actions"].as_array().ok_or(invalid(finger))? {
            match (action["type"].as_str(), action["duration"].as_u64(), y, held) {
                (Some("pointerMove"), Some(millis), ..) if action["x"].is_u64() && action["y"].is_u64() => {
                    (y, held) = (action["y"].as_u64(), held.map(|held| held + millis));
                }
                (Some("pause"), Some(millis), ..) => held = held.map(|held| held + millis),
                (Some("pointerDown"), _, Some(_), None) if action["button"] == 0 => held = Some(0),
                (Some("pointerUp"), _, Some(y), Some(millis)) if action["button"] == 0 => {
                    held = None;
                    if millis < 400 {
                        self.tap(y / 100);
                    }
                }
                _ => return Err(invalid(action)),
            }
        }
        held.map_or(Ok(()), |_| Err(invalid(finger)))
    }

    fn tap(&mut self, row: u64) {
        match (self.screen, row) {
            ("Main", 0) => (self.is_focused, self.shows_keyboard) = (true, true),
            ("Main", 1) => {
                self.show("Second");
                self.say(4242, "E", "Memo", "second screen");
                self.say(600, "E", "Other", "not the app");
            }
            ("Main", 2) if self.is_ios() => {
                let header = json!({"bundleID": self.package, "bug_type": "309"});
                self.reports
                    .push(format!("{header}\n{}", json!({"exception": {"type": "EXC_CRASH", "signal": "SIGABRT"}})));
                self.show("Home");
            }
            ("Main", 2) => {
                STACK.lines().for_each(|line| self.say(4242, "E", "AndroidRuntime", line));
                self.show("Home");
            }
            _ => {}
        }
    }

    fn back(&mut self) {
        self.show(if self.screen == "Second" { "Main" } else { "Home" });
    }

    fn show(&mut self, screen: &'static str) {
        (self.screen, self.is_focused, self.shows_keyboard) = (screen, false, false);
    }

    fn say(&mut self, pid: u32, level: &str, tag: &str, text: &str) {
        self.log.push(match self.is_ios() {
            true => format!("2026-01-05 09:00:00.000 {level:2} {tag}[{pid}:1a] {text}"),
            false => format!("01-05 09:00:00.000 {pid:5} {pid:5} {level} {tag:8}: {text}"),
        });
    }

    fn is_ios(&self) -> bool {
        self.capabilities.as_ref().is_some_and(|given| given["automationName"] == "XCUITest")
    }

    fn source(&self) -> String {
        let text = self.text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
        if !self.is_ios() {
            return android_screen(self.screen)
                .replace("@FOCUSED@", &self.is_focused.to_string())
                .replace("@TEXT@", &text);
        }
        let row = |kind: &str, y: u32, more: &str| {
            format!(r#"<XCUIElementType{kind} {more} x="0" y="{y}" width="100" height="100"/>"#)
        };
        let mut rows = match self.screen {
            "Main" => {
                row("TextField", 0, &format!(r#"value="{text}""#))
                    + &row("Button", 100, r#"label="Next""#)
                    + &row("Button", 200, r#"label="Crash""#)
            }
            "Second" => row("NavigationBar", 0, "") + &row("Table", 100, ""),
            _ => String::new(),
        };
        if self.shows_keyboard {
            rows += &format!("<XCUIElementTypeKeyboard>{}</XCUIElementTypeKeyboard>", row("Key", 300, ""));
        }
        format!(
            r#"<AppiumAUT><XCUIElementTypeApplication width="100" height="400">{rows}</XCUIElementTypeApplication></AppiumAUT>"#
        )
    }
}
