//! An Appium server on a free port of this machine, under the base path `/wd/hub`.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tiny_http::{Response, Server};

use super::PACKAGE;

/// The HTTP status, the protocol's name for the error, and a message.
pub type Refusal = (u16, &'static str, String);

#[derive(Default)]
pub struct State {
    pub package: String,
    pub screen: &'static str,
    pub text: String,
    pub is_focused: bool,
    pub shows_keyboard: bool,
    /// Lines and crash reports that have not been fetched.
    pub log: Vec<String>,
    pub reports: Vec<String>,
    /// The next page sources, before the screen's own.
    pub sources: VecDeque<Result<String, Refusal>>,
    pub allows_shell: bool,
    pub is_real_iphone: bool,
    /// Words of the next request to leave unanswered, and of the one on which the session ends.
    pub hangs_on: Option<&'static str>,
    pub dies_on: Option<&'static str>,
    /// Words of the requests to refuse, and the message.
    pub refuses: Option<(&'static str, &'static str)>,
    /// Those of the open session.
    pub capabilities: Option<Value>,
    pub calls: Vec<String>,
    pub rejected: Vec<String>,
}

pub struct FakeAppium {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
    thread: Option<JoinHandle<()>>,
}

impl FakeAppium {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let state = Arc::new(Mutex::new(State { package: PACKAGE.into(), screen: "Home", ..State::default() }));
        let shared = (server.clone(), state.clone());
        FakeAppium { server, state, thread: Some(thread::spawn(move || serve(&shared.0, &shared.1))) }
    }

    pub fn address(&self) -> String {
        format!("http://{}/wd/hub", self.server.server_addr())
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// How many requests had these words in them.
    pub fn calls(&self, words: &str) -> usize {
        self.state().calls.iter().filter(|call| call.contains(words)).count()
    }
}

impl Drop for FakeAppium {
    fn drop(&mut self) {
        self.server.unblock();
        let ended = self.thread.take().unwrap().join();
        if !thread::panicking() {
            ended.unwrap();
            assert_eq!(self.state().rejected, [""; 0], "Appium would not know these");
            assert_eq!(self.state().capabilities, None, "the session was left open");
        }
    }
}

fn serve(server: &Server, state: &Mutex<State>) {
    let mut unanswered = Vec::new();
    for mut request in server.incoming_requests() {
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let route = format!("{} {}", request.method(), request.url());
        let call = format!("{route} {body}");
        let mut state = state.lock().unwrap();
        state.calls.push(call.clone());
        if state.hangs_on.take_if(|words| call.contains(*words)).is_some() {
            unanswered.push(request);
            continue;
        }
        if state.dies_on.take_if(|words| call.contains(*words)).is_some() {
            state.capabilities = None;
        }
        let answer = match state.refuses {
            Some((words, message)) if call.contains(words) => Err((500, "unknown error", message.to_owned())),
            _ => state.route(&route, &body),
        };
        let (status, value) = match answer {
            Ok(value) => (200, value),
            Err((status, error, message)) => {
                if matches!(error, "unknown command" | "unknown method" | "invalid argument") {
                    state.rejected.push(call);
                }
                (status, json!({"error": error, "message": message, "stacktrace": ""}))
            }
        };
        drop(request.respond(Response::from_string(json!({"value": value}).to_string()).with_status_code(status)));
    }
}

impl State {
    fn route(&mut self, route: &str, body: &Value) -> Result<Value, Refusal> {
        if route == "POST /wd/hub/session" {
            return self.open(&body["capabilities"]["alwaysMatch"]);
        }
        let Some((method, command)) = route.split_once(" /wd/hub/session/s1") else {
            return Err((404, "unknown command", "The requested resource could not be found".into()));
        };
        if self.capabilities.is_none() {
            return Err((404, "invalid session id", "A session is either terminated or not started".into()));
        }
        self.command(method, command, body)
    }

    fn open(&mut self, wished: &Value) -> Result<Value, Refusal> {
        let names = || wished.as_object().into_iter().flatten();
        let driver = (wished["platformName"].as_str().map(str::to_lowercase), wished["appium:automationName"].as_str());
        if names().any(|(name, _)| name != "platformName" && !name.starts_with("appium:"))
            || !matches!(
                (driver.0.as_deref(), driver.1),
                (Some("android"), Some("UiAutomator2")) | (Some("ios"), Some("XCUITest"))
            )
        {
            return Err((400, "invalid argument", format!("no driver takes {wished}")));
        }
        let mut given: Value =
            names().map(|(name, value)| (name.trim_start_matches("appium:"), value.clone())).collect();
        if given["app"].is_string() {
            given["appPackage"] = json!(self.package);
        }
        given["deviceUDID"] = json!(given["udid"].as_str().unwrap_or("emulator-5554"));
        self.capabilities = Some(given.clone());
        Ok(json!({"sessionId": "s1", "capabilities": given}))
    }
}
