//! A Java stack trace, read line by line so that the root cause is found however long the text is.

use std::sync::LazyLock;

use regex::Regex;

use super::{Crash, Kind, UNKNOWN, java_frames, leading_pid, owned, steady_words};
use crate::quoting::pattern;

const MOST_FRAMES: usize = 256;
const MOST_CAUSES: usize = 16;
const MOST_MESSAGE_LINES: usize = 200;
const LONGEST_MESSAGE: usize = 4096;

/// A class and its message, perhaps after the label of a crash reporter.
static THROWN: LazyLock<Regex> = LazyLock::new(|| {
    let label = r#"(?:Fatal Exception: |Exception in thread "[^"]*" |Exception |STACK_TRACE ?= ?)?"#;
    pattern(&format!(r"^{label}([A-Za-z_][0-9A-Za-z_$]*(?:\.[0-9A-Za-z_$]+)*)(?::(?: (.*))?)?$"))
});
/// `ActivityThread` names an activity of the very process that fails.
static OWN_ACTIVITY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:Unable to [a-z]+|Failure delivering result .* to) activity (?:ComponentInfo)?\{([0-9A-Za-z_.]+)/")
});

struct Throwable {
    class: String,
    message: String,
    frames: Vec<String>,
}

impl Throwable {
    fn is_from_script(&self) -> bool {
        !self.class.contains('.') && self.class.ends_with("Error")
    }
}

#[derive(Default)]
pub struct Trace {
    process: Option<String>,
    pid: Option<i32>,
    thread: Option<String>,
    /// From the outermost to the root cause.
    chain: Vec<Throwable>,
    /// The indent of the suppressed exception that is being passed over.
    suppressed_at: Option<usize>,
    /// How many lines the current heading or message has had; `None` once its frames have begun.
    message_lines: Option<usize>,
}

/// The class and the message of a line that can start a stack.
pub fn thrown(text: &str) -> Option<(&str, &str)> {
    let parts = THROWN.captures(text)?;
    let class = parts.get(1)?.as_str();
    let is_class = class.contains('.') || class.ends_with("Error") || class.ends_with("Exception");
    is_class.then(|| (class, parts.get(2).map_or("", |message| message.as_str())))
}

/// What follows `at`, even if the line was cut short.
fn frame(text: &str) -> Option<&str> {
    let frame = text.strip_prefix("at ")?.trim_start();
    let name = frame.split('(').next()?.trim_end();
    (name.contains('.') && !name.contains([' ', ':'])).then_some(frame)
}

/// The process and the pid in `Process: name, PID: 1`.
pub fn process_line(text: &str) -> Option<(&str, Option<i32>)> {
    let (process, pid) = text.strip_prefix("Process: ")?.split_once(", PID: ")?;
    Some((process, leading_pid(pid)))
}

impl Trace {
    pub fn new(process: Option<&str>, pid: Option<i32>, thread: Option<&str>) -> Self {
        let (process, thread) = (process.and_then(owned), thread.and_then(owned));
        Trace { process, pid, thread, message_lines: Some(0), ..Trace::default() }
    }

    pub fn has_exception(&self) -> bool {
        !self.chain.is_empty()
    }

    pub fn has_frames(&self) -> bool {
        self.chain.iter().any(|throwable| !throwable.frames.is_empty())
    }

    /// Whether any line at all would be taken as more of a message.
    pub fn is_in_message(&self) -> bool {
        self.message_lines.is_some_and(|lines| lines > 0)
    }

    /// False if the line is no part of the trace.
    pub fn take(&mut self, line: &str) -> bool {
        let text = line.trim();
        let indent: usize = line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 8 } else { 1 }).sum();
        if let Some(frame) = frame(text).or_else(|| self.component(line)) {
            self.add_frame(frame);
        } else if text.starts_with("... ") && (text.ends_with(" more") || text.ends_with(" omitted")) {
            self.message_lines = None;
        } else if let Some(cause) = text.strip_prefix("Caused by") {
            self.suppressed_at = self.suppressed_at.filter(|&at| at > 0 && indent >= at);
            let cause = cause.trim_start_matches([':', ' ']);
            if self.suppressed_at.is_none() && !cause.starts_with('[') {
                self.add_throwable(cause.split_once(':').unwrap_or((cause, "")));
            }
            self.message_lines = Some(0);
        } else if text.starts_with("Suppressed: ") {
            self.suppressed_at = Some(self.suppressed_at.map_or(indent, |at| at.min(indent)));
            self.message_lines = Some(0);
        } else {
            return self.take_text(text);
        }
        true
    }

    /// React Native reports a script's error with the components that were being drawn, in place of frames.
    fn component<'a>(&self, line: &'a str) -> Option<&'a str> {
        let is_script = self.chain.last().is_some_and(Throwable::is_from_script);
        line.trim_start().strip_prefix("in ").filter(|_| is_script && line.starts_with(' '))
    }

    fn add_frame(&mut self, frame: &str) {
        if self.chain.is_empty() {
            self.add_throwable((UNKNOWN, ""));
        }
        if let (Some(last), None) = (self.chain.last_mut(), self.suppressed_at)
            && last.frames.len() < MOST_FRAMES
        {
            last.frames.push(frame.to_owned());
        }
        self.message_lines = None;
    }

    fn add_throwable(&mut self, (class, message): (&str, &str)) {
        if self.chain.len() == MOST_CAUSES {
            self.chain.remove(1);
        }
        let class = owned(class).unwrap_or_else(|| UNKNOWN.to_owned());
        self.chain.push(Throwable { class, message: message.to_owned(), frames: Vec::new() });
    }

    fn take_text(&mut self, text: &str) -> bool {
        let Some(lines) = self.message_lines.filter(|&lines| lines < MOST_MESSAGE_LINES) else {
            return false;
        };
        self.message_lines = Some(lines + 1);
        if let Some(last) = self.chain.last_mut() {
            if self.suppressed_at.is_none() && last.message.len() < LONGEST_MESSAGE {
                last.message.extend(["\n", text]);
            }
        } else if let Some((process, pid)) = process_line(text) {
            (self.process, self.pid, self.message_lines) = (owned(process), pid, Some(0));
        } else if let Some(pid) = text.strip_prefix("PID: ") {
            (self.pid, self.message_lines) = (leading_pid(pid), Some(0));
        } else if let Some(thrown) = thrown(text) {
            self.add_throwable(thrown);
            self.message_lines = Some(0);
        }
        true
    }

    /// Completes the last frame with the rest of a line that a terminal wrapped.
    pub fn unwrap_frame(&mut self, rest: &str) {
        if let (Some(last), None) = (self.chain.last_mut(), self.suppressed_at)
            && last.frames.len() < MOST_FRAMES
            && let Some(frame) = last.frames.last_mut()
        {
            frame.push_str(rest);
        }
    }

    pub fn finish(mut self) -> Crash {
        if self.chain.is_empty() {
            self.add_throwable((UNKNOWN, ""));
        }
        let (outermost, root) = (&self.chain[0], &self.chain[self.chain.len() - 1]);
        // A cause leaves out the frames that it shares with its wrapper, so the wrapper's follow its own.
        let frames: Vec<&str> = self.chain.iter().rev().flat_map(|each| &each.frames).map(String::as_str).collect();
        let cycle = root.class.ends_with("StackOverflowError").then(|| java_frames::cycle(&root.frames)).flatten();
        let mut parts = cycle.unwrap_or_else(|| java_frames::top(&frames));
        // Every error of a script has the same Java frames, or none.
        if parts.is_empty() || root.class.ends_with("JavascriptException") || root.is_from_script() {
            parts = vec![steady_words(&root.message)];
        }
        let app_frame = frames.iter().find(|frame| java_frames::is_the_apps(frame));
        // The class that could not be written is all that such a stack shows of the app.
        if app_frame.is_none() && root.class == "java.io.NotSerializableException" {
            parts = vec![root.message.trim().replace(|c: char| c.is_ascii_digit(), "")];
        }
        let frame = app_frame.or(frames.first());
        Crash {
            kind: Kind::Java,
            stack_id: Kind::Java.stack_id(&root.class, &parts),
            exception: root.class.clone(),
            message: owned(&root.message),
            frame: frame.and_then(|frame| owned(frame)),
            named_package: OWN_ACTIVITY.captures(&outermost.message).and_then(|found| owned(&found[1])),
            process: self.process,
            pid: self.pid,
            thread: self.thread,
            ..Crash::default()
        }
    }
}
