//! One writer's account of a crash: the line that opens it, and the lines that belong to it.

use super::anr::{self, Anr};
use super::java::{self, Trace};
use super::native::Tombstone;
use super::{Crash, leading_pid};
use crate::logcat::{Record, Stamp};

const LONGEST_TEXT: usize = 64 << 10;

/// Who reports. One crash can be reported in several forms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Android's own report.
    System,
    /// libc's one line before a tombstone.
    Signal,
    /// A library's handler of uncaught exceptions.
    Handler,
    Monkey,
    /// A stack that is a crash only if the file holds nothing else.
    Logged,
}

enum Body {
    Java(Trace),
    Native(Tombstone),
    Anr(Anr),
    /// Monkey's lines before the stack, which quote the root cause.
    Summary(Trace, Option<String>),
}

pub struct Report {
    pub form: Form,
    body: Body,
    time: Option<Stamp>,
    first_line: u64,
    /// Where Monkey's `//` stands, after the prefix of a tool that ran it.
    margin: usize,
    text: String,
    lines: u64,
    lines_left_out: u64,
}

impl Report {
    /// The report that a line announces.
    pub fn announced(number: u64, record: &Record<'_>) -> Option<Self> {
        let text = record.message.trim_ascii();
        let is_monkeys = record.tag.is_none_or(|tag| tag == "Monkey");
        if is_monkeys && let Some(report) = Self::from_monkey(number, record) {
            return Some(report);
        }
        let by = |tags: &[&str]| match record.tag {
            Some(tag) if !tags.iter().any(|known| known.eq_ignore_ascii_case(tag)) => Form::Logged,
            _ => Form::System,
        };
        let java = |process, thread| Body::Java(Trace::new(process, None, thread));
        let (form, body) = if !text.starts_with(['F', 'A', '*', '!']) {
            return None;
        } else if let Some(thread) = text.strip_prefix("FATAL EXCEPTION: ") {
            (by(&["AndroidRuntime"]), java(None, thread.split(" (Ask Gemini)").next()))
        } else if let Some(thread) =
            text.trim_start_matches("!@").strip_prefix("*** FATAL EXCEPTION IN SYSTEM PROCESS: ")
        {
            (by(&["AndroidRuntime"]), java(Some("system_server"), Some(thread)))
        } else if let Some((_, rest)) = text.strip_prefix("ACRA caught a ").and_then(|rest| rest.split_once(" for ")) {
            (Form::Handler, java(rest.split(' ').next().map(|package| package.trim_end_matches('.')), None))
        } else if text.starts_with("App has crashed, executing ") {
            (Form::Handler, java(None, None))
        } else if text.starts_with("*** *** *** ***") {
            (by(&["DEBUG", "AEE_AED", "AEE/AED"]), Body::Native(Tombstone::default()))
        } else if let Some(tombstone) = Tombstone::from_signal(text) {
            (if by(&["libc"]) == Form::System { Form::Signal } else { Form::Logged }, Body::Native(tombstone))
        } else {
            anr::heading(text)?;
            let mut report = Anr::default();
            report.take(text);
            (by(&["ActivityManager", "ActivityManagerService", "AnrManager"]), Body::Anr(report))
        };
        Some(Self::new(form, body, number, record).starting_with(record.message))
    }

    /// The report that a line starts if its announcement was cut off, or it never had one.
    pub fn unannounced(number: u64, record: &Record<'_>, may_be_paste: bool) -> Option<Self> {
        let text = record.message.trim_ascii();
        let trace = || Body::Java(Trace::new(None, None, None));
        let (form, body) = if java::process_line(text).is_some() && record.tag.is_none_or(|tag| tag == "AndroidRuntime")
        {
            (Form::System, trace())
        } else if !may_be_paste {
            return None;
        } else if text.starts_with("Build fingerprint: '") || (text.starts_with("pid: ") && text.contains(">>>")) {
            (Form::Logged, Body::Native(Tombstone::default()))
        } else if text.starts_with("Caused by") || java::thrown(text).is_some() {
            (Form::Logged, trace())
        } else {
            return None;
        };
        let mut report = Self::new(form, body, number, record);
        report.take(record.message);
        Some(report)
    }

    fn from_monkey(number: u64, record: &Record<'_>) -> Option<Self> {
        let margin = record.message.find("// ")?;
        let text = &record.message[margin + "// ".len()..];
        let (name, rest) = text.split_once(": ").filter(|(name, _)| matches!(*name, "CRASH" | "NOT RESPONDING"))?;
        let (process, pid) = rest.split_once(" (pid ").filter(|(process, _)| !process.contains([' ', '"']))?;
        let body = match name {
            "CRASH" => Body::Summary(Trace::new(Some(process), leading_pid(pid), None), None),
            _ => Body::Anr(Anr::new(Some(process), leading_pid(pid))),
        };
        Some(Report { margin, ..Self::new(Form::Monkey, body, number, record) }.starting_with(text))
    }

    fn new(form: Form, body: Body, first_line: u64, record: &Record<'_>) -> Self {
        Report {
            form,
            body,
            time: record.time,
            first_line,
            margin: 0,
            text: String::new(),
            lines: 0,
            lines_left_out: 0,
        }
    }

    fn starting_with(mut self, line: &str) -> Self {
        self.keep(line);
        self
    }

    /// Whether a line that would announce a report is part of this one.
    pub fn awaits(&self, line: &str) -> bool {
        matches!(&self.body, Body::Anr(report) if !report.has_heading() && anr::heading(line.trim()).is_some())
    }

    /// Whether a line shows that what looked like the start of a stack was none.
    pub fn is_false_start(&self, line: &str) -> bool {
        let is_bare = |trace: &Trace| trace.has_exception() && !trace.has_frames();
        self.form == Form::Logged
            && matches!(&self.body, Body::Java(trace) if is_bare(trace) && java::thrown(line.trim()).is_some())
    }

    /// Monkey's events and ActivityManager's other lines can come in the middle of a report.
    pub fn outlasts(&self, line: &str) -> bool {
        matches!(self.body, Body::Anr(_)) || (self.form == Form::Monkey && self.uncommented(line).is_none())
    }

    fn uncommented<'a>(&self, line: &'a str) -> Option<&'a str> {
        let rest = line.strip_prefix("//").or_else(|| line.get(self.margin..)?.strip_prefix("//"))?;
        Some(rest.strip_prefix(' ').unwrap_or(rest)).filter(|&rest| rest != "Monkey finished")
    }

    /// False if the line is no part of the report.
    pub fn take(&mut self, line: &str) -> bool {
        let is_commented = self.form == Form::Monkey && !matches!(self.body, Body::Anr(_));
        let Some(line) = (if is_commented { self.uncommented(line) } else { Some(line) }) else {
            return false;
        };
        let is_taken = match &mut self.body {
            _ if self.form == Form::Signal => false,
            Body::Java(trace) => {
                if is_wrapped(&self.text, line) && self.lines_left_out == 0 && !trace.is_in_message() {
                    trace.unwrap_frame(line);
                    self.text.push_str(line);
                    self.lines += 1;
                    return true;
                }
                trace.take(line)
            }
            Body::Anr(report) => report.take(line),
            Body::Native(tombstone) => {
                tombstone.take(line);
                true
            }
            Body::Summary(trace, cause) => {
                if let Some(text) = line.strip_prefix("Long Msg: ") {
                    *cause = Some(text.to_owned());
                } else if line.starts_with("*** *** ***") {
                    self.body = Body::Native(Tombstone::default());
                } else if line.starts_with("Build Time: ") && !is_native(cause.as_deref()) {
                    self.body = Body::Java(std::mem::take(trace));
                }
                true
            }
        };
        if is_taken {
            self.keep(line);
        }
        is_taken
    }

    fn keep(&mut self, line: &str) {
        if self.lines_left_out > 0 || self.text.len() + line.len() >= LONGEST_TEXT {
            self.lines_left_out += 1;
        } else {
            self.text.extend([if self.lines == 0 { "" } else { "\n" }, line]);
        }
        self.lines += 1;
    }

    /// The crash, and how many lines told of it.
    pub fn finish(mut self) -> Option<(Crash, u64)> {
        let crash = match self.body {
            Body::Java(trace) if self.form == Form::Logged && !trace.has_frames() => return None,
            Body::Java(trace) => trace.finish(),
            Body::Native(tombstone) => tombstone.finish()?,
            Body::Anr(report) => report.finish(),
            Body::Summary(mut trace, cause) => {
                // People shorten a report to its stack, without the lines on the build that announce it.
                let lines: Vec<&str> = self.text.lines().collect();
                match lines.iter().position(|line| line.trim_start().starts_with("at ")) {
                    Some(first @ 1..) => {
                        trace.take(lines[first - 1].trim_start_matches("Long Msg: "));
                        lines[first..].iter().for_each(|line| _ = trace.take(line));
                    }
                    _ => _ = trace.take(cause.as_deref().unwrap_or_default()),
                }
                let crash = trace.finish();
                if is_native(cause.as_deref()) { Tombstone::missing(crash, cause) } else { crash }
            }
        };
        self.text.truncate(self.text.trim_end().len());
        if self.lines_left_out > 0 {
            self.text += &format!("\n[{} more lines]", self.lines_left_out);
        }
        Some((Crash { stack: self.text, time: self.time, line: self.first_line, ..crash }, self.lines))
    }
}

fn is_native(monkeys_cause: Option<&str>) -> bool {
    monkeys_cause.is_some_and(|cause| cause.starts_with("Native crash"))
}

/// Whether `line` is the end of the last frame in `text`, which a terminal broke in two.
fn is_wrapped(text: &str, line: &str) -> bool {
    let last = || text.rsplit('\n').next().unwrap_or_default().trim_start();
    let is_rest = line.ends_with(')') && !line.starts_with(char::is_whitespace) && line.matches(' ').count() <= 1;
    is_rest && !line.starts_with("at ") && !text.ends_with(')') && last().starts_with("at ")
}
