//! Starts Chromium under chromedriver, cut off from all but the allowed origins.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tracelode_core::{Context, Error, Result};
use ureq::Agent;
use url::Url;

use crate::Options;
use crate::process::Guarded;
use crate::webdriver::Session;

/// The width and height of the page.
pub(super) const VIEWPORT: [i32; 2] = [1280, 800];
/// The least time that a browser gets to start, however short the time for an action.
const START: Duration = Duration::from_secs(60);
const CHECK: Duration = Duration::from_secs(3);

const BROWSERS: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
/// Even a headless browser draws its toolbar and loads the pages of its address bar, which doubles its start.
const WITHOUT_WINDOW: [&str; 2] = ["--headless", "--kiosk"];
const FLAGS: [&str; 14] = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-dev-shm-usage",
    "--disable-smooth-scrolling",
    "--hide-scrollbars",
    "--mute-audio",
    "--deny-permission-prompts",
    // Pages limit how often they change their address, and a run is faster than a person.
    "--disable-ipc-flooding-protection",
    "--disable-features=BackForwardCache,Translate,OptimizationHints,MediaRouter,AutofillServerCommunication,\
     WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
];

/// A running browser. The session ends with the processes, so it is not asked to.
pub(super) struct Chromium {
    pub session: Session,
    server: String,
    _driver: Guarded,
}

impl Chromium {
    pub fn start(origins: &[Url], options: &Options) -> Result<Self> {
        let program = find("CHROMEDRIVER", &["chromedriver"], "chromium-driver")?;
        let browser = find("CHROMIUM", &BROWSERS, "chromium")?;
        let folders = ["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "BREAKPAD_DUMP_LOCATION"];
        let mut driver = Guarded::spawn(&program, &["--port=0"], &folders).at(&program)?;
        let patience = options.timeout.max(START);
        let port = port_of(&mut driver, patience).at(&program)?;

        let mut args: Vec<String> = FLAGS.map(str::to_owned).into_iter().chain(confinement(origins)).collect();
        args.extend(WITHOUT_WINDOW.map(str::to_owned).into_iter().filter(|_| !options.has_window));
        args.push(format!("--user-data-dir={}", driver.folder().join("profile").display()));
        // Chromium's sandbox refuses to run as root. The folder is ours, so its owner is who we are.
        if driver.folder().metadata().at(driver.folder())?.uid() == 0 {
            args.push("--no-sandbox".to_owned());
        }
        let mut capabilities = json!({
            "pageLoadStrategy": "none",
            "unhandledPromptBehavior": "ignore",
            "goog:loggingPrefs": {"browser": "ALL"},
            "goog:chromeOptions": {
                "binary": browser.to_string_lossy(),
                "args": args,
                "prefs": {
                    "download_restrictions": 3,
                    "credentials_enable_service": false,
                    "net.network_prediction_options": 2,
                    "webrtc.ip_handling_policy": "disable_non_proxied_udp",
                },
            },
        });
        merge(&mut capabilities, &Value::Object(options.capabilities.clone()));
        let server = format!("http://127.0.0.1:{port}");
        let session = Session::new(&server, capabilities, patience, options.timeout).context(format_args!(
            "{} could not start {}",
            program.display(),
            browser.display()
        ))?;
        Ok(Chromium { session: session.left_open(), server, _driver: driver })
    }

    /// Whether chromedriver and the browser's main process answer, whatever has become of the page.
    pub fn is_well(&self) -> bool {
        let agent: Agent = Agent::config_builder().proxy(None).timeout_global(Some(CHECK)).build().into();
        let browser = self.session.capabilities["goog:chromeOptions"]["debuggerAddress"].as_str();
        browser.is_some_and(|browser| {
            let urls = [format!("{}/status", self.server), format!("http://{browser}/json/version")];
            urls.iter().all(|url| agent.get(url).call().is_ok())
        })
    }
}

fn find(variable: &str, names: &[&str], package: &str) -> Result<PathBuf> {
    match std::env::var_os(variable).filter(|given| !given.is_empty()) {
        Some(given) => which::which(&given)
            .ok()
            .ok_or_else(|| Error::Failed(format!("{variable} is `{}`, which is no program", given.display()))),
        None => names.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
            Error::Failed(format!("{} is not on PATH; install it (Debian: {package}) or set {variable}", names[0]))
        }),
    }
}

fn port_of(driver: &mut Guarded, patience: Duration) -> Result<u16, String> {
    let start = Instant::now();
    loop {
        let (has_ended, output) = (driver.has_ended(), driver.output());
        let said = output.split_once("started successfully on port ").and_then(|(_, rest)| rest.split_once('.'));
        match said.and_then(|(port, _)| port.parse().ok()) {
            Some(port) => return Ok(port),
            None if has_ended || start.elapsed() > patience => {
                return Err(format!("did not start: {}", output.lines().last().unwrap_or("it printed nothing")));
            }
            None => std::thread::sleep(Duration::from_millis(10)),
        }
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

/// Lists are extended, so that one more flag for the browser does not take away ours.
fn merge(ours: &mut Value, theirs: &Value) {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            theirs.iter().for_each(|(key, value)| merge(ours.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(ours), Value::Array(theirs)) => ours.extend_from_slice(theirs),
        (ours, theirs) => *ours = theirs.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_capabilities_add_to_ours() {
        let mut ours = json!({"a": 1, "options": {"args": ["--x"], "binary": "b"}});
        merge(&mut ours, &json!({"a": 2, "c": true, "options": {"args": ["--y"]}}));
        assert_eq!(ours, json!({"a": 2, "c": true, "options": {"args": ["--x", "--y"], "binary": "b"}}));
    }

    #[test]
    fn a_missing_or_failing_program_is_named() {
        let missing = find("TRACELODE_UNSET", &["no-such-driver"], "its-package").unwrap_err().to_string();
        assert_eq!(missing, "no-such-driver is not on PATH; install it (Debian: its-package) or set TRACELODE_UNSET");
        let mut failing = Guarded::spawn("/bin/sh".as_ref(), &["-c", "echo no display >&2"], &[]).unwrap();
        assert_eq!(port_of(&mut failing, START), Err("did not start: no display".to_owned()));
    }
}
