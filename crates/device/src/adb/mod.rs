//! An Android device, through the `adb` program.

mod answers;
mod input;
mod link;
mod log;
mod program;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::thread::sleep;
use std::time::Instant;

use tracelode_core::{Error, Result};
use tracelode_formats::android::version_name;

use self::link::AdbLink;
use self::log::LogCursor;
use self::program::Adb;
use super::phone::{AppLog, Phone, Subject, adopt, check_package, choose_package, is_emulators_serial, pause};
use super::{Device, Fault, Options};

/// Android 7 brought exit codes, `cmd package`, `pidof` and a log with times since 1970.
const OLDEST_SDK: u32 = 24;
/// Android 10 moved the focus from the list of windows to that of displays.
const FOCUS_BY_DISPLAY_FROM: u32 = 29;
const QUERY: &str =
    "cmd package query-activities --components -a android.intent.action.MAIN -c android.intent.category";

pub(crate) fn open(serial: &str, options: &Options) -> Result<Box<dyn Device>> {
    connect(program::find(|name| std::env::var_os(name))?, serial, options)
}

fn connect(program: PathBuf, serial: &str, options: &Options) -> Result<Box<dyn Device>> {
    options.app.as_deref().map_or(Ok(()), check_package)?;
    let mut adb = Adb { program, serial: None, timeout: options.timeout };
    // Even the only device is named from here on, so that no other can take its place.
    adb.serial = Some(ready_device(&adb, serial, options)?);
    let sdk = api_level(&adb)?;
    let package = choose_package(options.app.as_deref(), options, || app_in_front(&adb, sdk))?;
    let job = "looking for the app";
    let details = adb.shell(job, &format!("dumpsys package {package}"))?;
    let Some((_, details)) = details.split_once(&format!("Package [{package}]")) else {
        return Err(Error::Failed(adb.about(job, &format!("{package} is not installed"))));
    };
    launched_by(&adb, &package)?;
    let (build, is_named, is_emulated) = (version_name(details), options.app.is_some(), is_emulator(&adb));
    let subject = Subject { package: package.clone(), build, is_named, is_emulated };
    let (cursor, log) = (LogCursor::at_end(&adb, &package)?, AppLog::new(&package, pause(options)));
    Ok(Box::new(Phone::new(AdbLink { adb, sdk, package, cursor, log, dumps: 0 }, subject, options)))
}

fn ready_device(adb: &Adb, serial: &str, options: &Options) -> Result<String> {
    let start = Instant::now();
    loop {
        let listing = adb.checked("listing the devices", &["devices"])?.text();
        let (serial, state) = answers::choose(&answers::devices(&listing), serial)?;
        match answers::obstacle(state) {
            None => return Ok(serial.to_owned()),
            Some(_) if answers::is_passing(state) && start.elapsed() < options.settle => sleep(pause(options)),
            Some(obstacle) => return Err(Error::Failed(format!("adb:{serial} {obstacle}"))),
        }
    }
}

fn api_level(adb: &Adb) -> Result<u32> {
    let job = "asking for Android's version";
    let cause = match adb.shell(job, "getprop ro.build.version.sdk")?.trim().parse() {
        Ok(sdk @ OLDEST_SDK..) => return Ok(sdk),
        Ok(sdk) => format!("API level {sdk} is too old; it takes Android 7 (level {OLDEST_SDK}) or later"),
        Err(_) => "the device gives none".into(),
    };
    Err(Error::Failed(adb.about(job, &cause)))
}

/// One that is reached over the network has an address as its serial, so it is asked. If in doubt, it is a real phone.
fn is_emulator(adb: &Adb) -> bool {
    let is_set = |property: &str| {
        adb.shell("asking for its kind", &format!("getprop {property}")).is_ok_and(|it| it.trim() == "1")
    };
    adb.serial.as_deref().is_some_and(is_emulators_serial) || ["ro.boot.qemu", "ro.kernel.qemu"].into_iter().any(is_set)
}

fn app_in_front(adb: &Adb, sdk: u32) -> Result<String> {
    let launchers = adb.shell("listing the launchers", &format!("{QUERY}.HOME"))?;
    let front = focused(adb, sdk)?.into_iter().next().map(|(package, _)| package);
    adopt(front, |package| answers::components(&launchers).any(|(launcher, _)| launcher == package))
}

fn focused(adb: &Adb, sdk: u32) -> Result<Vec<(String, String)>, Fault> {
    let section = if sdk >= FOCUS_BY_DISPLAY_FROM { "displays" } else { "windows" };
    Ok(answers::focused(&adb.shell("asking for the activity", &format!("dumpsys window {section}"))?))
}

/// The activity that the app's icon starts.
fn launched_by(adb: &Adb, package: &str) -> Result<String, Fault> {
    let job = "looking for the app's activity";
    let listing = adb.shell(job, &format!("{QUERY}.LAUNCHER {package}"))?;
    answers::main_activity(&listing, package)
        .ok_or_else(|| Fault::Fatal(adb.about(job, &format!("{package} has none for a launcher, or is disabled"))))
}
