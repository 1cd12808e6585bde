use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getpgid};
use serde_json::json;

use super::*;
use crate::process::tests::{eventually, processes_with};

impl Tab {
    /// The temporary folder, which the browser's main process has in its command line.
    fn folder(&self) -> String {
        self.browser.tabs.folder().display().to_string()
    }

    /// With their command lines. The headless shell's helpers do not name the folder, but share a group with one that does.
    fn processes(&self) -> Vec<(i32, String)> {
        let group = |(pid, _): &(i32, String)| getpgid(Some(Pid::from_raw(*pid))).ok();
        let groups = Vec::from_iter(processes_with(&self.folder()).iter().filter_map(group));
        processes_with("").into_iter().filter(|it| group(it).is_some_and(|own| groups.contains(&own))).collect()
    }

    fn signal(&self, signal: Signal, is_meant: impl Fn(&str) -> bool) {
        let meant: Vec<_> = self.processes().into_iter().filter(|(_, line)| is_meant(line)).collect();
        assert!(!meant.is_empty());
        meant.iter().for_each(|&(pid, _)| kill(Pid::from_raw(pid), signal).unwrap_or_default());
    }

    fn assert_leaves_nothing(self) {
        let (folder, own) = (self.folder(), self.processes());
        drop(self);
        let is_gone = |(pid, _): &(i32, String)| own.iter().all(|(other, _)| other != pid);
        eventually(|| processes_with(&folder).is_empty() && processes_with("--type=").iter().all(is_gone));
        assert!(!std::path::Path::new(&folder).exists());
    }
}

fn impatient() -> Options {
    Options { timeout: Duration::from_secs(8), settle: Duration::from_secs(1), ..Options::default() }
}

#[test]
#[ignore = "needs Chromium"]
fn launch_keeps_what_is_stored_and_reset_clears_it() {
    let server = Server::new(&[(
        "/",
        r#"<p id=out></p><button id=keep>Keep</button><script>
        const opening = indexedDB.open('d');
        opening.onupgradeneeded = () => opening.result.createObjectStore('s');
        const store = () => opening.result.transaction('s', 'readwrite').objectStore('s');
        opening.onsuccess = () => store().count().onsuccess = ({target}) =>
          out.innerText = [localStorage.length, sessionStorage.length, document.cookie.length, target.result].join();
        keep.onclick = () => {
          store().put(1, 1);
          onpagehide = () => { localStorage.a = sessionStorage.a = 1; document.cookie = 'a=1' };
        }</script>"#,
    )]);
    let mut browser = Browser::open(&format!("{}/#/start", server.origin), &Options::default()).unwrap();
    let mut tab = Tab { seen: browser.observe().unwrap(), browser, server };
    for _ in 0..2 {
        assert_eq!(tab.text("out"), "0,0,0,0");
        assert_eq!(tab.touch("keep").send(Input::Launch).text("out"), "1,1,3,1");
        tab.touch("keep").browser.reset(0).unwrap();
        tab.seen = tab.browser.observe().unwrap();
    }
    tab.assert_leaves_nothing();
}

#[test]
#[ignore = "needs Chromium"]
fn an_address_without_an_app_is_an_error() {
    let server = Server::new(&[("/", "<p>App")]);
    let error = |address: String, options: &Options| Browser::open(&address, options).err().unwrap().to_string();
    assert!(error(format!("{}/missing", server.origin), &impatient()).ends_with("/missing answers with status 404"));
    assert!(error(format!("{}/never", server.origin), &impatient()).ends_with("/never does not answer in time"));

    let hanging_up = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", hanging_up.local_addr().unwrap());
    thread::spawn(move || hanging_up.incoming().for_each(drop));
    assert!(error(address.clone(), &impatient()).starts_with(&format!("{address} does not answer: net::")));

    let capabilities = json!({"goog:chromeOptions": {"binary": "/bin/false"}}).as_object().unwrap().clone();
    assert!(error(server.origin.clone(), &Options { capabilities, ..impatient() }).contains("could not start"));
}

#[test]
#[ignore = "needs Chromium"]
fn the_browsers_error_page_has_the_address_that_failed() {
    let mut tab = Tab::on("<a id=on href=/loop>On</a>");
    let origin = tab.server.origin.clone();
    assert_eq!(tab.touch("on").seen.url, Some(format!("{origin}/loop")));
    assert_eq!(tab.send(Input::Launch).seen.url, Some(format!("{origin}/")));
}

#[test]
#[ignore = "needs Chromium"]
fn a_tab_that_hangs_or_dies_is_a_crash_and_then_the_device_is_lost() {
    let pages = [("/", "<button id=spin onclick='for (;;);'>a</button>")];
    let mut hung = Tab::with(&pages, &impatient());
    assert_eq!(hung.touch("spin").seen.crashes, ["TabHang: the page stopped answering"]);
    assert!(matches!(hung.browser.observe(), Err(Fault::Lost(_))));
    hung.assert_leaves_nothing();

    let mut dead = Tab::with(&pages, &impatient());
    dead.signal(Signal::SIGKILL, |line| line.contains("--type=renderer"));
    assert_eq!(dead.browser.observe().unwrap().crashes, ["TabCrash: the process of the page ended"]);
    assert!(matches!(dead.browser.perform(&Input::Launch), Err(Fault::Lost(_))));
    dead.assert_leaves_nothing();
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_that_is_killed_or_stopped_is_lost_and_leaves_nothing() {
    for signal in [Signal::SIGKILL, Signal::SIGSTOP] {
        let mut tab = Tab::with(&[("/", "<p>App")], &impatient());
        tab.signal(signal, |line| line.contains("--remote-debugging-pipe") && !line.contains("--type="));
        assert!(matches!(tab.browser.observe(), Err(Fault::Lost(_))));
        tab.assert_leaves_nothing();
    }
}
