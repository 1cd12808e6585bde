//! Which app is tested.

use tracelode_core::text::printable;
use tracelode_core::{Error, Result};

use crate::Options;

/// The app to test.
pub struct Subject {
    pub package: String,
    pub build: Option<String>,
    /// The data of an app that merely was in front is never cleared: its owner may have no copy.
    pub is_named: bool,
    /// Nor is any on a real phone, unless the user asks for that.
    pub is_emulated: bool,
}

/// The named package, else the one that was in front before, else the one that is now.
pub fn choose_package(
    named: Option<&str>,
    options: &Options,
    in_front: impl FnOnce() -> Result<String>,
) -> Result<String> {
    if let Some(package) = named.or(options.adopted.get().map(String::as_str)) {
        return Ok(package.to_owned());
    }
    let package = in_front()?;
    Ok(options.adopted.get_or_init(|| package).clone())
}

/// Only iOS allows a hyphen.
pub fn check_package(name: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    if name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_allowed) {
        return Ok(());
    }
    Err(Error::Usage(format!("`{}` is no package; --app takes a name such as com.example.notes", printable(name))))
}

/// The package in front as the app to test, unless it is a part of the system.
pub fn adopt(front: Option<String>, is_launcher: impl FnOnce(&str) -> bool) -> Result<String> {
    const SYSTEM: [&str; 4] = ["android", "com.android.systemui", "com.apple.springboard", "io.appium.settings"];
    const DIALOGS: [&str; 2] = [".permissioncontroller", ".packageinstaller"];
    let refusal = |found: &str| Error::Usage(format!("{found} is in front; open the app, or name it with --app"));
    let package = front.ok_or_else(|| refusal("no app"))?;
    check_package(&package)?;
    if SYSTEM.contains(&package.as_str()) || DIALOGS.iter().any(|end| package.ends_with(end)) {
        Err(refusal(&format!("{package}, a part of the system,")))
    } else if is_launcher(&package) {
        Err(refusal(&format!("{package}, a launcher,")))
    } else {
        Ok(package)
    }
}

/// As adb names the emulators on this machine.
pub fn is_emulators_serial(serial: &str) -> bool {
    serial.strip_prefix("emulator-").is_some_and(|port| port.parse::<u16>().is_ok())
}
