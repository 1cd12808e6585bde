//! A step's requests, from the browser's network events.

use rustc_hash::FxHashMap;
use serde_json::Value;
use tracelode_core::trace::Request;

/// Others, such as pictures and styles, are kept only if they get an error.
const ALWAYS_KEPT: [&str; 5] = ["document", "xhr", "fetch", "ping", "eventsource"];
const MAX_IN_A_STEP: usize = 1000;

#[derive(Default)]
pub(super) struct Traffic {
    /// With the time of day and the browser's own clock when each was sent.
    open: FxHashMap<String, (Request, f64, f64)>,
    done: Vec<(Request, f64)>,
}

fn id_of(event: &Value) -> &str {
    event["requestId"].as_str().unwrap_or_default()
}

impl Traffic {
    pub fn sent(&mut self, event: &Value) {
        // A redirect goes on under the same id.
        self.answered(event, &event["redirectResponse"]);
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (method, url) = (text(&event["request"]["method"]), text(&event["request"]["url"]));
        let request = Request { method, url, kind: Some(text(&event["type"]).to_lowercase()), ..Request::default() };
        let [time, clock] = ["wallTime", "timestamp"].map(|key| event[key].as_f64().unwrap_or_default());
        if request.url.starts_with("http") {
            self.open.insert(id_of(event).to_owned(), (request, time, clock));
        }
    }

    /// `response` is null for a request that failed.
    pub fn answered(&mut self, event: &Value, response: &Value) {
        let Some((mut request, time, clock)) = self.open.remove(id_of(event)) else { return };
        request.status = response["status"].as_u64().and_then(|status| status.try_into().ok());
        request.duration_ms = event["timestamp"].as_f64().map(|now| ((now - clock) * 1e4).round().max(0.0) / 10.0);
        // The browser asks for the icon, not the app.
        let is_icon = request.url.ends_with("/favicon.ico");
        let is_kept = request.has_failed() || request.kind.as_deref().is_some_and(|kind| ALWAYS_KEPT.contains(&kind));
        let has_room = self.done.len() < MAX_IN_A_STEP * if request.has_failed() { 2 } else { 1 };
        if is_kept && !is_icon && has_room {
            self.done.push((request, time));
        }
    }

    /// For one that was never let out.
    pub fn forget(&mut self, id: &str) {
        self.open.remove(id);
    }

    pub fn take(&mut self) -> Vec<(Request, f64)> {
        std::mem::take(&mut self.done)
    }
}
