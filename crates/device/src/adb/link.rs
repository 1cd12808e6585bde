//! The commands that drive an app on a device.

use tracelode_core::text::shell_word;
use tracelode_core::trace::{Layout, Widget};

use super::log::LogCursor;
use super::program::Adb;
use super::{answers, focused, input, launched_by};
use crate::Fault;
use crate::phone::{AppLog, Attempt, Gesture, Link, Logged, key_code, read_screen};

pub struct AdbLink {
    pub adb: Adb,
    pub sdk: u32,
    /// Needs no quotes.
    pub package: String,
    pub cursor: LogCursor,
    pub log: AppLog,
    pub dumps: u64,
}

impl Link for AdbLink {
    fn stop(&mut self) -> Result<(), Fault> {
        self.adb.shell("stopping the app", &format!("am force-stop {}", self.package)).map(drop)
    }

    fn clear_data(&mut self) -> Result<(), Fault> {
        let job = "clearing the app's data";
        let output = self.adb.run(job, &["shell", &format!("pm clear {}", self.package)])?;
        match output.complaint().as_str() {
            _ if output.text().contains("Success") => Ok(()),
            "Failed" => Err(Fault::Fatal(self.adb.about(job, "the device refused"))),
            _ => Err(self.adb.fault(job, &output)),
        }
    }

    fn start(&mut self) -> Result<(), Fault> {
        // An app can change its icon, and with it the activity.
        let component = shell_word(&format!("{}/{}", self.package, launched_by(&self.adb, &self.package)?));
        let intent = format!("-a android.intent.action.MAIN -c android.intent.category.LAUNCHER -n {component}");
        let job = "starting the app";
        let output = self.adb.run(job, &["shell", &format!("input keyevent WAKEUP && am start -W {intent}")])?;
        // `am` does not always fail when it says so.
        match output.errors.lines().chain(output.text().lines()).find_map(|line| line.strip_prefix("Error: ")) {
            Some(cause) => Err(Fault::Fatal(self.adb.about(job, cause))),
            None if output.succeeded => Ok(()),
            None => Err(self.adb.fault(job, &output)),
        }
    }

    fn screen(&mut self) -> Result<Attempt, Fault> {
        // uiautomator fails with status 0 and leaves the file as it was, and one that timed out may still write it.
        self.dumps += 1;
        let file = format!("/data/local/tmp/tracelode-{}-{}.xml", std::process::id(), self.dumps);
        let script = format!("rm -f {file}; uiautomator dump {file} >&2 && cat {file}; rm -f {file}");
        let output = self.adb.checked("dumping the screen", &["shell", &script])?;
        if !output.bytes.is_empty() {
            return Ok(read_screen(&output.text()));
        }
        let advice = [
            ("idle state", "; something on it never stops moving"),
            ("null root", "; is it on and unlocked?"),
            ("Killed", "; does another tool, such as Appium, hold UiAutomation?"),
        ];
        let advice = advice.iter().find(|(sign, _)| output.errors.contains(sign)).map_or("", |(_, advice)| advice);
        Ok(Err(format!("uiautomator says `{}`{advice}", output.complaint())))
    }

    fn activity(&mut self, package: &str) -> Result<Option<String>, Fault> {
        Ok(focused(&self.adb, self.sdk)?.into_iter().find(|(owner, _)| owner == package).map(|(_, class)| class))
    }

    fn hide_keyboard(&mut self) -> Result<bool, Fault> {
        let job = "hiding the keyboard";
        let is_shown = answers::shows_keyboard(&self.adb.shell(job, "dumpsys input_method")?);
        if is_shown {
            self.adb.shell(job, "input keyevent BACK")?;
        }
        Ok(is_shown)
    }

    fn logged(&mut self) -> Result<Logged, Fault> {
        self.log.read(|| self.cursor.next(&self.adb, &self.package))
    }

    fn gesture(&mut self, gesture: Gesture) -> Result<(), Fault> {
        self.adb.shell("touching the screen", &input::gesture(gesture)).map(drop)
    }

    fn check_text(&self, field: &Widget, text: &str) -> Result<(), Fault> {
        input::typing(field, text, self.sdk).map(drop)
    }

    fn replace_text(&mut self, field: &Widget, text: &str) -> Result<(), Fault> {
        let script = input::typing(field, text, self.sdk)?;
        // With no script, adb would open a shell to type in.
        if script.is_empty() { Ok(()) } else { self.adb.shell("typing", &script).map(drop) }
    }

    fn key(&mut self, name: &str, _: &Layout) -> Result<(), Fault> {
        self.adb.shell("pressing a key", &format!("input keyevent {}", key_code(name)?)).map(drop)
    }

    fn screenshot(&mut self) -> Result<Vec<u8>, Fault> {
        const LAST_CHUNK: &[u8] = b"IEND\xae\x42\x60\x82";
        let mut bytes = self.adb.checked("taking a screenshot", &["exec-out", "screencap", "-p"])?.bytes;
        // `exec-out` succeeds even if the picture breaks off.
        bytes.truncate(memchr::memmem::rfind(&bytes, LAST_CHUNK).map_or(0, |at| at + LAST_CHUNK.len()));
        Ok(bytes)
    }
}
