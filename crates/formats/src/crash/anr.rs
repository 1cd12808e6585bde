//! ActivityManager's report of an app that does not respond.

use super::{Crash, Kind, leading_pid, owned, steady_words};

const EXCEPTION: &str = "ANR";
const DETAILS: &[&str] = &[
    "Parent: ",
    "ErrorId: ",
    "Frozen: ",
    "Load: ",
    "CPU usage from ",
    "----- Output from ",
    "----- End output from ",
    "some avg",
    "full avg",
];

#[derive(Default)]
pub struct Anr {
    process: Option<String>,
    pid: Option<i32>,
    component: Option<String>,
    reason: Option<String>,
    has_heading: bool,
}

/// The process and the component in `ANR in process (component)`.
pub fn heading(text: &str) -> Option<(&str, Option<&str>)> {
    let rest = text.strip_prefix("ANR in ")?.split(", time=").next()?;
    let (process, component) = match rest.split_once(" (") {
        Some((process, rest)) => (process, Some(rest.split_once(')').map_or(rest, |(component, _)| component))),
        None => (rest, None),
    };
    (!process.is_empty() && !process.contains([' ', '{'])).then_some((process, component))
}

impl Anr {
    pub fn new(process: Option<&str>, pid: Option<i32>) -> Self {
        Anr { process: process.and_then(owned), pid, ..Anr::default() }
    }

    pub fn has_heading(&self) -> bool {
        self.has_heading
    }

    /// False if the line is no part of the report.
    pub fn take(&mut self, line: &str) -> bool {
        let text = line.trim();
        if let Some((process, component)) = heading(text).filter(|_| !self.has_heading) {
            (self.process, self.component, self.has_heading) = (owned(process), component.and_then(owned), true);
        } else if let Some(pid) = text.strip_prefix("PID: ").filter(|_| self.reason.is_none()) {
            self.pid = leading_pid(pid).or(self.pid);
        } else if let Some(reason) = text.strip_prefix("Reason: ").filter(|_| self.reason.is_none()) {
            self.reason = owned(reason);
        } else {
            let is_cpu_share = text.split_once("% ").is_some_and(|(share, _)| share.parse::<f32>().is_ok());
            return is_cpu_share || DETAILS.iter().any(|start| text.starts_with(start));
        }
        true
    }

    pub fn finish(self) -> Crash {
        let reason = self.reason.as_deref().unwrap_or_default();
        let words = || reason.split([' ', '{', '}', '(', ')', ',']);
        // A service or a receiver is named only in the reason.
        let named = words().map(|word| word.trim_start_matches("cmp=")).find(|word| is_component(word));
        let component = self.component.as_deref().or(named);
        let package = self.process.as_deref().and_then(|process| process.split(':').next());
        let place = component.map(class).or(package.map(str::to_owned)).unwrap_or_default();
        // The details in brackets are worded anew in most versions of Android.
        let summary = match reason.split(['(', '{', ',']).next().unwrap_or_default() {
            "keyDispatchingTimedOut" => "Input dispatching timed out".to_owned(),
            summary => steady_words(summary),
        };
        let action = words().find_map(|word| word.strip_prefix("act=")).unwrap_or_default();
        Crash {
            kind: Kind::Anr,
            stack_id: Kind::Anr.stack_id(EXCEPTION, &[&place, &summary, action]),
            exception: EXCEPTION.to_owned(),
            frame: component.and_then(owned),
            process: self.process,
            pid: self.pid,
            message: self.reason,
            ..Crash::default()
        }
    }
}

fn is_component(word: &str) -> bool {
    !word.contains('=') && word.split_once('/').is_some_and(|(_, class)| class.contains('.'))
}

fn class(component: &str) -> String {
    match component.split_once('/') {
        Some((package, class)) if class.starts_with('.') => format!("{package}{class}"),
        Some((_, class)) => class.to_owned(),
        None => component.to_owned(),
    }
}
