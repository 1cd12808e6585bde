//! One `event_<tag>.json`.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tracelode_core::trace::{Digest, Event, Id, Lifecycle, Widget};

use super::state_file::View;
use super::target::Aim;
use crate::gesture::direction;

#[derive(Deserialize)]
#[serde(expecting = "an object with an `event`")]
pub struct EventFile {
    event: EventBody,
    start_state: Option<String>,
    stop_state: Option<String>,
    event_str: Option<String>,
    /// Only Genie writes it.
    utg_event_id: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with an `event_type`")]
struct EventBody {
    event_type: Option<String>,
    #[serde(alias = "start_view")]
    view: Option<View<'static>>,
    #[serde(alias = "start_x")]
    x: Option<f64>,
    #[serde(alias = "start_y")]
    y: Option<f64>,
    end_x: Option<f64>,
    end_y: Option<f64>,
    end_view: Option<View<'static>>,
    text: Option<String>,
    direction: Option<String>,
    /// A key's name, or its code.
    name: Option<serde_json::Value>,
    intent: Option<String>,
    stop_intent: Option<String>,
}

pub struct RecordedEvent {
    pub event: Event,
    pub start_state: Option<String>,
    pub stop_state: Option<String>,
    pub temp_id: Option<i64>,
    /// The package of the widget aimed at.
    pub package: Option<String>,
    pub from_genie: bool,
}

impl RecordedEvent {
    /// `None` if nothing in the file names the event.
    pub fn from_file(file: EventFile) -> Option<Self> {
        let body = file.event;
        let (kind, named_detail) = match body.event_type.filter(|kind| !kind.is_empty()) {
            Some(kind) => (kind, None),
            None => kind_from_description(file.event_str.as_deref()?)?,
        };
        let temp_id = body.view.as_ref().and_then(|view| view.temp_id);
        let widget = body.view.as_ref().map(|view| Widget::from(view.widget(None)));
        let package = body.view.and_then(|view| view.package).map(Cow::into_owned);
        let point = body.x.zip(body.y);
        let centre =
            |[x1, y1, x2, y2]: [i32; 4]| (f64::from(x1).midpoint(x2.into()), f64::from(y1).midpoint(y2.into()));
        let from = point.or(widget.as_ref().map(|widget| centre(widget.bounds)));
        let to = body.end_x.zip(body.end_y).or(body.end_view.map(|view| centre(view.widget(None).bounds)));
        let key = body.name.map(|name| name.as_str().map_or_else(|| name.to_string(), str::to_owned));
        let detail = (body.direction.map(|direction| direction.to_lowercase()))
            .or(from.zip(to).map(|(from, to)| direction([to.0 - from.0, to.1 - from.1]).to_owned()))
            .or(key)
            .or(body.intent)
            .or(body.stop_intent)
            .or(named_detail);
        let lifecycle = lifecycle(&kind, detail.as_deref());
        let point = point.map(|(x, y)| (x as i32, y as i32));
        Some(RecordedEvent {
            event: Event { kind, text: body.text, detail, lifecycle, widget, point },
            start_state: file.start_state,
            stop_state: file.stop_state,
            temp_id,
            package,
            from_genie: file.utg_event_id.is_some(),
        })
    }

    pub fn aim(&self) -> Option<Aim> {
        let widget = self.event.widget.clone().map(|widget| Aim::Widget(widget, self.temp_id));
        widget.or(self.event.point.map(|(x, y)| Aim::Point(x, y)))
    }

    pub fn digest(&self, file: &str) -> Id {
        let (event, mut digest) = (&self.event, Digest::with_capacity(512));
        digest.text(file).text(event.kind.as_str());
        for text in [&event.text, &event.detail, &self.start_state, &self.stop_state] {
            digest.text(text.as_deref());
        }
        if let Some(widget) = &event.widget {
            digest.text(widget.class.as_deref()).text(widget.resource_id.as_deref()).text(widget.caption());
        }
        let bounds = event.widget.iter().flat_map(|widget| widget.bounds);
        for number in bounds.chain(event.point.into_iter().flat_map(<[i32; 2]>::from)) {
            digest.number(i64::from(number).cast_unsigned());
        }
        digest.finish()
    }
}

/// Reads `RotateDeviceToLandscapeEvent()` and the like, for events that have no type.
fn kind_from_description(description: &str) -> Option<(String, Option<String>)> {
    let class = description.split('(').next()?.trim();
    let mut name = String::new();
    for letter in class.strip_suffix("Event").unwrap_or(class).chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.extend(letter.to_lowercase());
    }
    match name.strip_prefix("rotate_") {
        Some(rest) => Some(("rotate".to_owned(), rest.rsplit('_').next().map(str::to_owned))),
        None => (!name.is_empty()).then_some((name, None)),
    }
}

fn lifecycle(kind: &str, command: Option<&str>) -> Option<Lifecycle> {
    let verb = command.and_then(|command| command.strip_prefix("am ")?.split_whitespace().next());
    if verb == Some("start") || kind.contains("restart") || kind.contains("reinstall") {
        Some(Lifecycle::Launch)
    } else {
        (verb == Some("force-stop") || matches!(kind, "kill_app" | "exit")).then_some(Lifecycle::Stop)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(event: Value, description: &str) -> Option<(String, Option<String>, Option<Lifecycle>)> {
        let file = serde_json::from_value(json!({"event": event, "event_str": description})).unwrap();
        RecordedEvent::from_file(file).map(|read| (read.event.kind, read.event.detail, read.event.lifecycle))
    }

    #[test]
    fn each_kind_of_event_keeps_its_detail() {
        let cases = [
            (json!({"event_type": "scroll", "direction": "UP"}), "scroll", "up", None),
            (json!({"event_type": "key", "name": "BACK"}), "key", "BACK", None),
            (json!({"event_type": "key", "name": 4}), "key", "4", None),
            (
                json!({"event_type": "swipe", "start_x": 90.5, "start_y": 5, "end_x": 10, "end_y": 9}),
                "swipe",
                "left",
                None,
            ),
            (
                json!({"event_type": "intent", "intent": "am start a/b"}),
                "intent",
                "am start a/b",
                Some(Lifecycle::Launch),
            ),
            (json!({"event_type": "intent", "intent": "am startservice a/b"}), "intent", "am startservice a/b", None),
            (
                json!({"event_type": "intent", "intent": "am force-stop a"}),
                "intent",
                "am force-stop a",
                Some(Lifecycle::Stop),
            ),
        ];
        for (event, kind, detail, lifecycle) in cases {
            assert_eq!(read(event, ""), Some((kind.into(), Some(detail.into()), lifecycle)));
        }
    }

    #[test]
    fn an_event_with_no_type_is_named_by_its_description() {
        let untyped = |description| read(json!({"event_type": null}), description);
        assert_eq!(untyped("RotateDeviceToLandscapeEvent()"), Some(("rotate".into(), Some("landscape".into()), None)));
        assert_eq!(
            untyped("KillAndRestartAppEvent()"),
            Some(("kill_and_restart_app".into(), None, Some(Lifecycle::Launch)))
        );
        assert_eq!(untyped(""), None);
    }
}
