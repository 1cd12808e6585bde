//! A client for the W3C WebDriver protocol, which Appium speaks.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Request;

use super::Fault;

const MAX_REPLY_BYTES: u64 = 64 << 20;
/// A server that is gone must not hold up the end of a run.
const GOODBYE: Duration = Duration::from_secs(3);

/// Errors of the protocol that say that an input found no taker.
const UNDELIVERED: [&str; 6] = [
    "element click intercepted",
    "element not interactable",
    "invalid element state",
    "move target out of bounds",
    "no such element",
    "stale element reference",
];

/// A session on a server. Dropping it ends the session.
pub(crate) struct Session {
    agent: Agent,
    url: String,
    timeout: Duration,
    /// What the server says that it provides.
    pub capabilities: Value,
}

impl Session {
    /// `start` is the time that the server may take to bring up its browser or phone.
    pub fn new(server: &str, capabilities: Value, start: Duration, timeout: Duration) -> Result<Self, Fault> {
        // A proxy from the environment would be asked for a server on this machine too.
        let agent: Agent =
            Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None).build().into();
        let url = format!("{}/session", server.trim_end_matches('/'));
        let wish = json!({"capabilities": {"alwaysMatch": capabilities, "firstMatch": [{}]}});
        let mut reply = call(&agent, "POST", &url, Some(&wish), start)?;
        let id =
            reply["sessionId"].as_str().ok_or_else(|| Fault::Fatal(format!("{url} answered with no session id")))?;
        let url = format!("{url}/{id}");
        Ok(Session { agent, url, timeout, capabilities: reply["capabilities"].take() })
    }

    /// The `value` of the answer. `path` follows the session's own, as in `source`.
    pub fn get(&self, path: &str) -> Result<Value, Fault> {
        call(&self.agent, "GET", &format!("{}/{path}", self.url), None, self.timeout)
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value, Fault> {
        self.post_slow(path, body, Duration::ZERO)
    }

    /// For a command that is meant to take as long as `wait`.
    pub fn post_slow(&self, path: &str, body: &Value, wait: Duration) -> Result<Value, Fault> {
        call(&self.agent, "POST", &format!("{}/{path}", self.url), Some(body), self.timeout.saturating_add(wait))
    }

    pub fn screenshot(&self) -> Result<Vec<u8>, Fault> {
        let encoded: String = self.get("screenshot")?.as_str().unwrap_or_default().split_ascii_whitespace().collect();
        BASE64_STANDARD.decode(encoded).map_err(|error| Fault::Lost(format!("the screenshot is not base64: {error}")))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(call(&self.agent, "DELETE", &self.url, None, GOODBYE));
    }
}

fn call(agent: &Agent, method: &str, url: &str, body: Option<&Value>, timeout: Duration) -> Result<Value, Fault> {
    let request = Request::builder().method(method).uri(url).header("content-type", "application/json; charset=utf-8");
    let request = request.body(body.map(Value::to_string).unwrap_or_default());
    let request = request.map_err(|error| Fault::Fatal(format!("{url}: {error}")))?;
    let lost = |error: ureq::Error| match error {
        ureq::Error::Timeout(_) => Fault::Lost(format!("{url} did not answer within {timeout:?}")),
        error => Fault::Lost(format!("{url}: {error}")),
    };
    let mut response =
        agent.run(agent.configure_request(request).timeout_global(Some(timeout)).build()).map_err(lost)?;
    let (status, text) = (response.status(), response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec());
    let Ok(Value::Object(mut reply)) = serde_json::from_slice(&text.map_err(lost)?) else {
        return Err(Fault::Lost(format!("{url} answered {status}, and not as a WebDriver server does")));
    };
    let value = reply.remove("value").unwrap_or_default();
    if status.is_success() {
        return Ok(value);
    }
    let error = value["error"].as_str().unwrap_or("unknown error");
    let message = value["message"].as_str().and_then(|message| message.lines().next()).unwrap_or(error).to_owned();
    Err(if UNDELIVERED.contains(&error) { Fault::Undelivered(message) } else { Fault::Lost(message) })
}
