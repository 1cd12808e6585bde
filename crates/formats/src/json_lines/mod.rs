//! Tracelode's own format: one JSON object a line, as `schemas/trace.schema.json` describes it.

mod screen;
mod time;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use tracelode_core::trace::{self, Ending, Input, Layout, Lifecycle, MinimizedTrace, Pairing, Rerun};

pub use self::screen::{Screen, Target};
pub use self::time::Time;
use super::{Diagnostic, Diagnostics, json};

const VERSION: f64 = 1.0;

pub enum Line {
    Header(Header),
    Screen(Screen),
    Event(Event),
    Log(Log),
    Crash(Crash),
    Request(Request),
    Screenshot(Screenshot),
    RerunEnd(Ending),
}

/// Starts a run.
#[derive(Deserialize)]
pub struct Header {
    tracelode: f64,
    pub app: Option<String>,
    pub package: Option<String>,
    pub build: Option<String>,
    pub strategy: Option<String>,
    pub origin: Option<String>,
    pub title: Option<String>,
    pub pair: Option<Pairing>,
    /// With it, what follows is no run.
    pub rerun: Option<Box<Rerun>>,
    /// Nor with this.
    pub minimized: Option<Box<MinimizedTrace>>,
    /// The number of the `tracelode test` that the run belongs to.
    pub test: Option<u32>,
}

#[derive(Deserialize)]
pub struct Event {
    kind: String,
    pub target: Option<Target>,
    x: Option<f64>,
    y: Option<f64>,
    text: Option<String>,
    detail: Option<String>,
    pub time: Option<Time>,
}

#[derive(Deserialize)]
pub struct Log {
    pub message: String,
    pub level: Option<Level>,
    pub tag: Option<String>,
    pub pid: Option<i32>,
    pub tid: Option<i32>,
    pub time: Option<Time>,
}

#[derive(Clone, Copy, Deserialize, strum::IntoStaticStr)]
#[strum(const_into_str)]
pub enum Level {
    V,
    D,
    I,
    W,
    E,
    F,
}

#[derive(Deserialize)]
pub struct Crash {
    pub stack: String,
    pub time: Option<Time>,
}

#[derive(Deserialize)]
pub struct Request {
    method: String,
    url: String,
    status: Option<u16>,
    kind: Option<String>,
    duration_ms: Option<f64>,
    pub time: Option<Time>,
}

/// The picture of the screen line before it, which came late.
#[derive(Deserialize)]
pub struct Screenshot {
    pub base64: String,
}

const ONE_OF: &str = "must have exactly one of `screen`, `event`, `log`, `crash`, `request` and `screenshot`";

/// A line that is not a header has exactly one of these.
#[derive(Deserialize)]
#[serde(expecting = "an object with one of `screen`, `event`, `log`, `crash`, `request` and `screenshot`")]
struct Body {
    screen: Option<Screen>,
    event: Option<Event>,
    log: Option<Log>,
    crash: Option<Crash>,
    request: Option<Request>,
    screenshot: Option<Screenshot>,
    rerun_end: Option<Ending>,
}

impl From<Request> for trace::Request {
    fn from(Request { method, url, status, kind, duration_ms, .. }: Request) -> Self {
        trace::Request { method: method.to_ascii_uppercase(), url, status, kind, duration_ms }
    }
}

impl Event {
    /// What a device with this layout was sent.
    pub fn input(&self, layout: &Layout) -> Option<Input> {
        let (target, point) = (self.target.as_ref().and_then(|target| target.find(layout)), self.point());
        Input::of_step(&self.kind, target, self.text.as_deref(), self.detail.as_deref())
            .or_else(|| Input::onto_point(&self.kind, target?, point?))
            .or_else(|| Input::at_point(&self.kind, point?, self.detail.as_deref()))
    }

    fn point(&self) -> Option<trace::Point> {
        self.x.zip(self.y).map(|(x, y)| (x as i32, y as i32))
    }

    /// The event, with the widget that it was aimed at.
    pub fn into_event(self, widget: Option<trace::Widget>) -> trace::Event {
        let lifecycle = match self.kind.as_str() {
            "launch" => Some(Lifecycle::Launch),
            "stop" => Some(Lifecycle::Stop),
            _ => None,
        };
        let point = self.point();
        trace::Event { kind: self.kind, text: self.text, detail: self.detail, lifecycle, widget, point }
    }
}

/// Whether the line is an object with the key `tracelode`, or the start of one.
pub fn is_header(line: &str) -> bool {
    #[derive(Deserialize)]
    struct Probe {
        tracelode: Option<IgnoredAny>,
    }
    let Some(body) = line.trim_start().strip_prefix('{') else { return false };
    body.trim_start().starts_with("\"tracelode\"")
        || line.contains("\"tracelode\"") && serde_json::from_str(line).is_ok_and(|it: Probe| it.tracelode.is_some())
}

pub fn recognises(head: &str) -> bool {
    head.trim_start().lines().next().is_some_and(is_header)
}

/// A value, and the first field in it that the format does not have.
struct Lenient<T>(T, Option<String>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut unknown = None;
        let value = serde_ignored::deserialize(deserializer, |path| match path {
            serde_ignored::Path::Map { key, .. } if key != "extra" => _ = unknown.get_or_insert(key),
            _ => {}
        })?;
        Ok(Lenient(value, unknown))
    }
}

fn parse_as<T: DeserializeOwned>(line: &str, what: &str, diagnostics: &mut Diagnostics) -> Result<T, String> {
    // The parser counts lines from the start of this one.
    let (Lenient(value, unknown), is_repaired) =
        json::parse(line, what).map_err(|cause| cause.replace(" at line 1 column ", " at column "))?;
    if is_repaired {
        diagnostics.add(Diagnostic::repaired("invalid_text", "half a character became U+FFFD"));
    }
    if let Some(field) = unknown {
        let message = format!("the field {field:?} is not stored; check its spelling, or put it under `extra`");
        diagnostics.add(Diagnostic::repaired("unknown_field", message));
    }
    Ok(value)
}

/// Errors and diagnostics do not name the line.
pub fn parse(line: &str, diagnostics: &mut Diagnostics) -> Result<Line, String> {
    if is_header(line) {
        let header: Header = parse_as(line, "a header", diagnostics)?;
        if header.tracelode != VERSION {
            return Err(format!("has format version {}; this release reads version {VERSION}", header.tracelode));
        }
        if [&header.app, &header.package, &header.build].into_iter().flatten().any(String::is_empty) {
            return Err("has an empty `app`, `package` or `build`; leave it out".into());
        }
        return Ok(Line::Header(header));
    }
    let Body { screen, event, log, crash, request, screenshot, rerun_end } =
        parse_as(line, "a line of a trace", diagnostics)?;
    let parts = [
        screen.map(Line::Screen),
        event.map(Line::Event),
        log.map(Line::Log),
        crash.map(Line::Crash),
        request.map(Line::Request),
        screenshot.map(Line::Screenshot),
    ];
    let mut parts = parts.into_iter().flatten();
    match (parts.next().or(rerun_end.map(Line::RerunEnd)), parts.next()) {
        (None, _) | (_, Some(_)) => Err(ONE_OF.into()),
        (Some(Line::Event(event)), _) if event.kind.is_empty() => Err("has an empty `kind`".into()),
        (Some(Line::Event(event)), _) if event.x.is_some() != event.y.is_some() => {
            Err("has only one of `x` and `y`".into())
        }
        (Some(Line::Crash(crash)), _) if crash.stack.trim().is_empty() => Err("has an empty `stack`".into()),
        (Some(line), _) => Ok(line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_has_its_key_anywhere_at_the_top() {
        assert!(recognises("\n{\"app\": \"a\", \"tracelode\": 1}\n") && recognises("{\"tracelode\": 1, \"ap"));
        assert!(!recognises("{\"name\": \"tracelode\"}") && !recognises("{\"log\": {\"tracelode\": 1}}"));
    }

    #[test]
    fn a_wrong_line_is_refused_with_its_cause() {
        for (line, cause) in [
            (r#"{"tracelode": 2}"#, "has format version 2"),
            (r#"{"event": {"knid": "key"}}"#, "missing field `kind` at column 25"),
            (r#"{"event": {"kind": "touch", "x": 1}}"#, "only one of"),
            (r#"{"event": {"kind": "key"}, "screen": {}}"#, "exactly one"),
            (r#"{"event": {"kind": "ke"#, "is cut short: EOF while parsing a string at column 22"),
        ] {
            let error = parse(line, &mut Diagnostics::default()).err().unwrap();
            assert!(error.contains(cause), "{error}");
        }
    }
}
