//! Logs and crashes, from the entries of the browser's log.

use serde_json::Value;

use crate::{LogLine, Observation};

/// What starts a message from `console.js`, which the browser quotes after its place.
const MARK: &str = "\"tracelode:";
/// The browser's error for a request to an origin that is not allowed.
pub(super) const BLOCKED: &str = "net::ERR_PROXY_CONNECTION_FAILED";

/// The app's own `origin` is left out of all texts, as its port may differ from run to run.
pub(super) fn read(entries: &Value, origin: &str, into: &mut Observation) {
    for entry in entries.as_array().into_iter().flatten() {
        let [message, level, source] =
            ["message", "level", "source"].map(|key| entry[key].as_str().unwrap_or_default());
        let message = message.replace(&format!("{origin}/"), "/");
        let quoted = message.find(MARK).and_then(|at| serde_json::from_str::<String>(&message[at..]).ok());
        let own = quoted.as_deref().and_then(|text| text.split_once(':')?.1.split_once(':'));
        let (level, tag, message) = match own {
            Some(("crash", stack)) => {
                into.crashes.push(stack.to_owned());
                continue;
            }
            Some((level, text)) => {
                (level.chars().find(|&c| "VDIWE".contains(c)).unwrap_or('I'), "console", text.to_owned())
            }
            // The browser asks for the icon, not the app.
            None if message.starts_with("/favicon.ico ") => continue,
            None if message.contains(BLOCKED) => ('W', source, message.replace(BLOCKED, "its origin is not allowed")),
            None => (level_of(level), if source == "console-api" { "console" } else { source }, message),
        };
        into.logs.push(LogLine { level, tag: Some(tag.to_owned()).filter(|tag| !tag.is_empty()), message });
    }
}

fn level_of(name: &str) -> char {
    match name {
        "SEVERE" => 'E',
        "WARNING" => 'W',
        "DEBUG" => 'D',
        _ => 'I',
    }
}
