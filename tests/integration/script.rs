//! Writes small traces in JSON Lines.

use std::fmt;

use serde_json::{Value, json};

pub struct Script {
    lines: Vec<Value>,
    time: u64,
}

pub fn button(id: &str) -> Value {
    json!({"class": "Button", "resource_id": id, "text": id, "clickable": true})
}

pub fn field(id: &str, text: &str, is_password: bool) -> Value {
    json!({"class": "EditText", "resource_id": id, "text": text, "editable": true, "password": is_password, "bounds": [0, 0, 100, 20]})
}

impl Script {
    /// Starts a run, so many days into the recorder's calendar.
    pub fn run(app: &str, build: Option<&str>, day: u64) -> Self {
        let lines = vec![json!({"tracelode": 1, "app": app, "build": build})];
        Script { lines, time: 1_700_000_000 + 86_400 * day }.event(json!({"kind": "launch"}))
    }

    pub fn line(mut self, line: Value) -> Self {
        self.lines.push(line);
        self
    }

    pub fn screen(self, activity: &str, widgets: &[Value]) -> Self {
        self.line(json!({"screen": {"activity": activity, "widgets": [{"class": "Frame", "children": widgets}]}}))
    }

    pub fn event(mut self, mut event: Value) -> Self {
        self.time += 1;
        event["time"] = json!(self.time);
        self.line(json!({"event": event}))
    }

    pub fn tap(self, id: &str) -> Self {
        self.event(json!({"kind": "touch", "target": {"resource_id": id}}))
    }

    pub fn set_text(self, id: &str, text: &str) -> Self {
        self.event(json!({"kind": "set_text", "target": {"resource_id": id}, "text": text}))
    }

    pub fn crash(self, message: &str) -> Self {
        self.line(json!({"crash": {"stack": format!("java.lang.IllegalStateException: {message}\n\tat a.Door.open(Door.java:1)")}}))
    }

    /// Help opens each of the pages in turn, and Done leads home again.
    pub fn visits(self, pages: &[&str]) -> Self {
        let home = |script: Script| script.screen("Home", &[button("help")]);
        pages
            .iter()
            .fold(home(self), |script, page| home(script.tap("help").screen(page, &[button("done")]).tap("done")))
    }
}

impl fmt::Display for Script {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}

/// Sixty taps on Help, which opens `page`. If the app `is_faulty`, two of them open another.
pub fn help(app: &str, build: Option<&str>, day: u64, page: &str, is_faulty: bool) -> String {
    let pages: Vec<&str> = (0..60).map(|nth| if is_faulty && nth % 30 == 17 { "Oops" } else { page }).collect();
    Script::run(app, build, day).visits(&pages).to_string()
}
