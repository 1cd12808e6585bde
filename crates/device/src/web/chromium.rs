//! Starts Chromium, cut off from all but the allowed origins.

use std::fs;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tracelode_core::{Context, Error, Result};
use url::Url;

use super::connection::Connection;
use crate::Options;
use crate::process::Guarded;

/// The width and height of the page.
pub(super) const VIEWPORT: [i32; 2] = [1280, 800];
/// The least time that a browser gets to start, however short the time for an action.
pub(super) const START: Duration = Duration::from_secs(60);

/// Without a browser's own controls, a page loads in about two thirds of the time.
const HEADLESS_SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const BROWSERS: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const WITHOUT_WINDOW: [&str; 5] = [
    "--headless",
    // Even a headless browser draws its toolbar and loads the pages of its address bar, which doubles its start.
    "--kiosk",
    // Of the browser's own controls, which would be drawn many times for each page that loads.
    "--animation-duration-scale=0",
    // A step waits for three frames or so. The script keeps the page's own loops at a display's pace.
    "--disable-frame-rate-limit",
    "--disable-gpu-vsync",
];
const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-dev-shm-usage",
    "--disable-smooth-scrolling",
    "--disable-popup-blocking",
    "--disable-hang-monitor",
    "--hide-scrollbars",
    "--mute-audio",
    "--deny-permission-prompts",
    // WebRTC would bypass the proxy. The headless shell reads this flag, and the full browser its preferences.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // A tab behind a pop-up window must still answer it.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // A run is faster than a person: it changes the address more often than pages may, and clicks before the first paint.
    "--disable-ipc-flooding-protection",
    "--allow-pre-commit-input",
    // Gives the script the roles and names of the accessibility tree, a hundred times as fast as the protocol does.
    "--enable-blink-features=ComputedAccessibilityInfo",
    // Keeps all frames of a tab in one process, which stays from page to page.
    "--disable-site-isolation-trials",
    "--disable-features=IsolateSandboxedIframes,RenderDocument,PaintHolding,BackForwardCache,Translate,OptimizationHints,\
     MediaRouter,AutofillServerCommunication,HttpsUpgrades,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,\
     WebUIReloadButton,PreloadTopChromeWebUI",
];

/// What `--capabilities` can say to a browser, in WebDriver's words.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Capabilities {
    #[serde(rename = "acceptInsecureCerts")]
    accepts_insecure_certificates: bool,
    #[serde(rename = "goog:chromeOptions")]
    chrome: ChromeOptions,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ChromeOptions {
    binary: Option<PathBuf>,
    args: Vec<String>,
}

/// Gives the program's path too, for errors.
pub(super) fn start(origins: &[Url], options: &Options) -> Result<(Guarded, Connection, PathBuf)> {
    let Capabilities { accepts_insecure_certificates, chrome } =
        serde_json::from_value(Value::Object(options.capabilities.clone()))
            .map_err(|error| Error::Usage(format!("--capabilities for a browser: {error}")))?;
    let shells = if options.has_window { &[][..] } else { &HEADLESS_SHELLS };
    let program = chrome.binary.map_or_else(|| find("CHROMIUM", &[shells, &BROWSERS].concat()), Ok)?;
    let folder = Guarded::new_folder().context("cannot make a temporary folder")?;
    let profile = folder.path().join("profile");
    write_preferences(&profile).at(&profile)?;

    let mut command = Command::new(&program);
    command.args(FLAGS).args(confinement(origins)).arg(format!("--user-data-dir={}", profile.display()));
    command.args(WITHOUT_WINDOW.iter().filter(|_| !options.has_window));
    command.args(accepts_insecure_certificates.then_some("--ignore-certificate-errors"));
    // Chromium's sandbox refuses to run as root. The folder is ours, so its owner is who we are.
    command.args((profile.metadata().at(&profile)?.uid() == 0).then_some("--no-sandbox"));
    command.args(chrome.args.iter().map(|flag| format!("--{}", flag.trim_start_matches('-'))));
    command.envs(
        ["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "BREAKPAD_DUMP_LOCATION"].map(|name| (name, folder.path())),
    );

    let (ours, theirs) = UnixStream::pair().at(&program)?;
    let process = Guarded::spawn(&command, folder, OwnedFd::from(theirs).into()).at(&program)?;
    Ok((process, Connection::new(ours, options.timeout).at(&program)?, program))
}

fn write_preferences(profile: &Path) -> std::io::Result<()> {
    let preferences = json!({
        "download_restrictions": 3,
        "credentials_enable_service": false,
        "autofill": {"profile_enabled": false, "credit_card_enabled": false},
        "net": {"network_prediction_options": 2},
        "webrtc": {"ip_handling_policy": "disable_non_proxied_udp"},
    });
    fs::create_dir_all(profile.join("Default"))?;
    fs::write(profile.join("Default/Preferences"), preferences.to_string())
}

fn find(variable: &str, names: &[&str]) -> Result<PathBuf> {
    match std::env::var_os(variable).filter(|given| !given.is_empty()) {
        Some(given) => which::which(&given)
            .ok()
            .ok_or_else(|| Error::Failed(format!("{variable} is `{}`, which is no program", given.display()))),
        None => names
            .iter()
            .find_map(|name| which::which(name).ok())
            .ok_or_else(|| Error::Failed(format!("no browser is on PATH; install Chromium, or set {variable}"))),
    }
}

/// Every request but those to `origins` goes to a proxy whose name does not resolve. That holds in the network
/// layer, so for redirects, sockets and workers too.
fn confinement(origins: &[Url]) -> [String; 3] {
    // Without the first rule, all of loopback would bypass the proxy.
    let (mut direct, mut resolved) = ("<-loopback>".to_owned(), "MAP * ~NOTFOUND".to_owned());
    for url in origins {
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        for scheme in [url.scheme(), &url.scheme().replace("http", "ws")] {
            direct += &format!(";{scheme}://{host}:{port}");
        }
        resolved += &format!(", EXCLUDE {}", host.trim_matches(['[', ']']));
    }
    [
        "--proxy-server=http://nowhere.invalid".to_owned(),
        format!("--proxy-bypass-list={direct}"),
        format!("--host-resolver-rules={resolved}"),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_program_and_a_capability_that_would_be_ignored_are_named() {
        let missing = find("TRACELODE_UNSET", &["no-such-browser"]).unwrap_err().to_string();
        assert_eq!(missing, "no browser is on PATH; install Chromium, or set TRACELODE_UNSET");
        let capabilities = serde_json::from_str(r#"{"pageLoadStrategy": "eager"}"#).unwrap();
        let refusal = start(&[], &Options { capabilities, ..Options::default() }).err().unwrap().to_string();
        assert!(refusal.contains("unknown field `pageLoadStrategy`"), "{refusal}");
    }
}
