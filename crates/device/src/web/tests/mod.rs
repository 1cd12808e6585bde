//! The back end against real Chromium, on small pages that each test serves on loopback.

mod access;
mod confinement;
mod gestures;
mod inputs;
mod lifecycle;
mod pictures;
mod sight;
mod tree;
mod waiting;
mod watching;

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams;
use tiny_http::{Header, Response};
use tracelode_core::trace::{Flags, Input, Widget};

use super::Browser;
use crate::{Device, Fault, Observation, Options};

/// Serves pages by path. `/slow` answers after 700 ms, `/never` does not, `/to?URL` redirects, `/loop` does so
/// for ever, `/broken` fails, and `/echo?NAME` gives that header of the request.
struct Server {
    origin: String,
    requests: Arc<Mutex<Vec<String>>>,
    server: Arc<tiny_http::Server>,
}

impl Server {
    fn new(pages: &[(&str, &str)]) -> Self {
        let pages: Vec<(String, String)> = pages.iter().map(|&(path, page)| (path.into(), page.into())).collect();
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (listener, seen) = (Arc::clone(&server), Arc::clone(&requests));
        thread::spawn(move || {
            let mut unanswered = Vec::new();
            for request in listener.incoming_requests() {
                let url = request.url().to_owned();
                seen.lock().unwrap().push(url.clone());
                let (path, query) = url.split_once('?').unwrap_or((&url, ""));
                let reply = |status: u16, body: &str, name: &str, value: &str| {
                    let header = Header::from_bytes(name, value).unwrap();
                    Response::from_string(body).with_status_code(status).with_header(header)
                };
                let kind = if path.ends_with(".js") { "text/javascript" } else { "text/html; charset=utf-8" };
                let response = match (path, pages.iter().find(|page| page.0 == path)) {
                    ("/never", _) => {
                        unanswered.push(request);
                        continue;
                    }
                    ("/to", _) => reply(302, "", "Location", query),
                    ("/loop", _) => reply(302, "", "Location", path),
                    ("/broken", _) => reply(500, "<h1>Sorry", "Content-Type", kind),
                    ("/echo", _) => {
                        let header =
                            request.headers().iter().find(|it| it.field.as_str().as_str().eq_ignore_ascii_case(query));
                        reply(200, header.map_or("none", |it| it.value.as_str()), "Content-Type", kind)
                    }
                    ("/file", _) => reply(200, "a,b", "Content-Disposition", "attachment"),
                    ("/slow", _) => reply(200, "fetched", "Content-Type", kind),
                    (_, Some((_, page))) => reply(200, page, "Content-Type", kind),
                    (_, None) => reply(404, "no such page", "Content-Type", kind),
                };
                let delay = Duration::from_millis(if path == "/slow" { 700 } else { 0 });
                thread::spawn(move || {
                    thread::sleep(delay);
                    drop(request.respond(response));
                });
            }
        });
        Server { origin: format!("http://{}", server.server_addr()), requests, server }
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// A browser on a served page, and what it saw last.
struct Tab {
    browser: Browser,
    seen: Observation,
    server: Server,
}

impl Tab {
    fn on(page: &str) -> Self {
        Tab::with(&[("/", &format!("<!doctype html>{page}"))], &Options::default())
    }

    fn with(pages: &[(&str, &str)], options: &Options) -> Self {
        let server = Server::new(pages);
        let mut browser = Browser::open(&server.origin, options).unwrap();
        browser.reset(0).unwrap();
        Tab { seen: browser.observe().unwrap(), browser, server }
    }

    fn run(&mut self, script: &str) {
        self.browser.tabs.ask(&EvaluateParams::new(script)).unwrap();
    }

    fn route(&self) -> &str {
        self.seen.activity.as_deref().unwrap()
    }

    fn widgets(&self) -> &[Widget] {
        self.seen.layout.widgets()
    }

    /// The first widget with this id or text.
    fn find(&self, name: &str) -> usize {
        let is_it = |widget: &Widget| widget.id() == Some(name) || widget.text.as_deref() == Some(name);
        self.widgets().iter().position(is_it).unwrap_or_else(|| panic!("no {name} in\n{}", self.outline()))
    }

    fn text(&self, name: &str) -> &str {
        self.widgets()[self.find(name)].text.as_deref().unwrap_or_default()
    }

    fn attempt(&mut self, input: Input) -> Result<(), Fault> {
        self.browser.perform(&input)?;
        self.seen = self.browser.observe()?;
        Ok(())
    }

    fn send(&mut self, input: Input) -> &mut Self {
        self.attempt(input).unwrap();
        self
    }

    fn touch(&mut self, name: &str) -> &mut Self {
        self.send(Input::Touch(self.find(name)))
    }

    fn set(&mut self, name: &str, text: &str) -> &mut Self {
        self.send(Input::SetText(self.find(name), text.to_owned()))
    }

    fn key(&mut self, name: &str) -> &mut Self {
        self.send(Input::Key(name.to_owned(), None))
    }

    /// The action and selector of each offer.
    fn offers(&self) -> Vec<String> {
        let names = self.seen.layout.screen().selectors().iter().enumerate();
        let offers = |(idx, name)| {
            self.seen.layout.screen().actions(idx).map(move |action| format!("{} {name}", action.into_str()))
        };
        names.flat_map(offers).collect()
    }

    fn outline(&self) -> String {
        let states = [(Flags::CHECKED, " checked"), (Flags::SELECTED, " selected"), (Flags::PASSWORD, " password")];
        let line = |(idx, widget): (usize, &Widget)| {
            let parts = [
                Some(" ".repeat(self.seen.layout.depth(idx))),
                widget.class.clone(),
                widget.id().map(|id| format!("#{id}")),
                widget.text.as_ref().map(|text| format!(" '{text}'")),
                widget.description.as_ref().map(|text| format!(" ({text})")),
            ];
            let states = states.iter().filter(|(flag, _)| widget.flags.has(*flag)).map(|(_, name)| (*name).to_owned());
            parts.into_iter().flatten().chain(states).collect::<String>()
        };
        self.widgets().iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
    }

    /// `expected` may be indented as a whole.
    #[track_caller]
    fn assert_outline(&self, expected: &str) {
        let lines: Vec<&str> = expected.lines().skip(1).collect();
        let margin = lines[0].len() - lines[0].trim_start().len();
        let expected = lines.iter().map(|line| &line[margin..]).collect::<Vec<_>>().join("\n");
        assert!(self.outline() == expected, "the page is\n{}", self.outline());
    }
}
