//! An Android or iOS device, through an Appium server.

mod android;
mod ios;
mod ios_log;
mod server;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value, json};
use tracelode_core::text::printable;
use tracelode_core::{Error, Result};
use url::Url;

use self::server::Server;
use super::phone::check_package;
use super::webdriver::Session;
use super::{Device, Options};

/// A new session may have to boot an emulator, or build WebDriverAgent.
const START_TIMEOUTS: u32 = 10;
/// Longer than mining takes between two inputs, and yet a killed run frees its phone.
const IDLE_SECONDS: u32 = 600;

pub(crate) fn open(address: &str, options: &Options) -> Result<Box<dyn Device>> {
    check_address(address)?;
    let platform = match options.capabilities.get("platformName") {
        None => "android".to_owned(),
        Some(name) => name.as_str().map_or_else(|| name.to_string(), str::to_ascii_lowercase),
    };
    let (platform, driver, app_key, connect) = match platform.as_str() {
        "android" => ("Android", "UiAutomator2", "appPackage", android::connect as fn(_, _, _) -> _),
        "ios" => ("iOS", "XCUITest", "bundleId", ios::connect as fn(_, _, _) -> _),
        other => return Err(Error::Usage(format!("platformName is `{}`; give Android or iOS", printable(other)))),
    };
    let named = named_app(options, app_key)?;
    // Without `noReset`, opening the session would itself clear data.
    let ours =
        [("automationName", json!(driver)), ("noReset", json!(true)), ("newCommandTimeout", json!(IDLE_SECONDS))];
    let mut capabilities = options.capabilities.clone();
    capabilities.entry("platformName").or_insert(json!(platform));
    for (name, value) in ours.into_iter().filter(|(name, _)| capability(&options.capabilities, name).is_none()) {
        capabilities.insert(format!("appium:{name}"), value);
    }
    let start = options.timeout.saturating_mul(START_TIMEOUTS);
    let session = Session::new(address, Value::Object(capabilities), start, options.timeout).map_err(|fault| {
        let is_elsewhere = fault.to_string().contains("resource could not be found");
        let advice = if is_elsewhere { "; is the base path, such as /wd/hub, right?" } else { "" };
        Error::Failed(format!("appium:{address} gives no session: {}{advice}", printable(&fault.to_string())))
    })?;
    // The server reads the package from an app that it is given as a file.
    let installed = capability(&options.capabilities, "app").and(session.capabilities[app_key].as_str());
    let named = named.or(installed.map(str::to_owned));
    named.as_deref().map_or(Ok(()), check_package)?;
    connect(Server(session), named, options)
}

fn check_address(address: &str) -> Result<()> {
    let cause = match Url::parse(address) {
        Ok(url) if url.scheme() == "https" => "must not be https, as no TLS is built in; use a local tunnel",
        Ok(url) if !url.username().is_empty() || url.password().is_some() => "must not hold a user or a password",
        Ok(url) if url.scheme() == "http" && url.query().is_none() && url.fragment().is_none() => return Ok(()),
        _ => "must be as in appium:http://127.0.0.1:4723, with the server's base path if it has one",
    };
    // The address is not repeated: that of a device farm holds a key.
    Err(Error::Usage(format!("the address of an Appium server {cause}")))
}

fn named_app(options: &Options, key: &str) -> Result<Option<String>> {
    let named = match (options.app.as_deref(), capability(&options.capabilities, key).and_then(Value::as_str)) {
        (Some(app), Some(other)) if app != other => {
            return Err(Error::Usage(printable(&format!("--app is {app}, but the capability {key} is {other}"))));
        }
        (app, other) => app.or(other),
    };
    named.map_or(Ok(()), check_package)?;
    Ok(named.map(str::to_owned))
}

/// One of Appium's own capabilities, in either of the places where it can be given.
fn capability<'a>(capabilities: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    let prefixed = format!("appium:{name}");
    let grouped = capabilities.get("appium:options").and_then(|group| group.get(name).or(group.get(&prefixed)));
    grouped.or(capabilities.get(&prefixed))
}
