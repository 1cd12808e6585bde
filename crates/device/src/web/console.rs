//! Logs and crashes, from the browser's events.

use serde_json::Value;

use crate::LogLine;

/// What starts a message from `console.js`.
const MARK: &str = "tracelode:";
/// The browser's error for a request to an origin that is not allowed.
pub(super) const BLOCKED: &str = "net::ERR_PROXY_CONNECTION_FAILED";
const MAX_LINES: usize = 2000;

/// What was said since the last screen.
#[derive(Default)]
pub(super) struct Console {
    /// It is left out of all texts, as its port may differ from run to run.
    pub origin: String,
    pub logs: Vec<LogLine>,
    pub crashes: Vec<String>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn level_of(name: &str) -> char {
    match name {
        "error" | "assert" => 'E',
        "warning" => 'W',
        "verbose" | "debug" => 'D',
        _ => 'I',
    }
}

impl Console {
    fn local(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.origin), "/")
    }

    pub fn log(&mut self, level: char, tag: &str, message: &str) {
        if self.logs.len() < MAX_LINES {
            self.logs.push(LogLine { level, tag: Some(tag.to_owned()), message: self.local(message) });
        }
    }

    /// A call of a method of `console`.
    pub fn called(&mut self, event: &Value) {
        let said = text(&event["args"][0]["value"]);
        match said.strip_prefix(MARK).and_then(|own| own.split_once(':')) {
            Some(("crash", stack)) => self.crashes.push(self.local(stack)),
            Some((level, said)) => {
                self.log(level.chars().find(|&c| "VDIWE".contains(c)).unwrap_or('I'), "console", said)
            }
            None => self.log(level_of(text(&event["type"])), "console", said),
        }
    }

    pub fn thrown(&mut self, details: &Value) {
        let error = text(&details["exception"]["description"]).lines().next().unwrap_or_default();
        self.log('E', "javascript", format!("{} {} {error}", text(&details["url"]), text(&details["text"])).trim());
    }

    /// A message of the browser's own, or of a worker.
    pub fn entry(&mut self, entry: &Value) {
        let [said, url, source] = ["text", "url", "source"].map(|key| text(&entry[key]));
        let message = if url.is_empty() { said.to_owned() } else { format!("{url} - {said}") };
        if said.contains(BLOCKED) {
            self.log('W', source, &message.replace(BLOCKED, "its origin is not allowed"));
        } else if !message.contains("/favicon.ico") && source != "recommendation" {
            self.log(level_of(text(&entry["level"])), source, &message);
        }
    }
}
