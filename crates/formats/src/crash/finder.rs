//! Follows the reports that are being written at once, and joins those that tell of one crash.

use super::paste::LineCounts;
use super::report::{Form, Report};
use super::{Crash, Kind, UNKNOWN};
use crate::logcat::{Parser, Record, Stamp};

const MOST_OPEN: usize = 32;
const LONGEST_LINE: usize = 8 << 10;
/// A report is over when its writer has been silent for this many lines.
const LONGEST_SILENCE: u64 = 2000;
/// How far apart two reports of one crash can be: in crashes, in microseconds, and in lines if they have no times.
const NEAR_CRASHES: usize = 32;
const NEAR_TIME: u64 = 60_000_000;
const NEAR_LINES: u64 = 2000;

/// The writer of a line, as far as its prefix tells.
#[derive(Clone, Default, PartialEq)]
struct Source {
    tag: Option<String>,
    pid: Option<i32>,
    tid: Option<i32>,
}

struct Open {
    source: Source,
    report: Report,
    last_line: u64,
}

struct Found {
    crash: Crash,
    /// Each writer reports a crash once, so a second report from it is a second crash.
    reporters: Vec<(Form, Option<String>)>,
}

#[derive(Default)]
pub struct Finder {
    open: Vec<Open>,
    /// The writer of the last line, if a report took it. Lines without a prefix continue that report.
    current: Option<Source>,
    found: Vec<Found>,
    line_counts: LineCounts,
}

impl Source {
    fn of(record: &Record<'_>) -> Self {
        Source { tag: record.tag.map(str::to_owned), pid: record.pid, tid: record.tid }
    }

    fn wrote(&self, record: &Record<'_>) -> bool {
        self.pid == record.pid && self.tid == record.tid && self.tag.as_deref() == record.tag
    }
}

impl Finder {
    /// For a piece of a log, however short: a stack that an app merely logged is no crash there.
    pub fn in_log() -> Self {
        Finder { line_counts: LineCounts::of_log(), ..Finder::default() }
    }

    /// One that has read these lines of a log or a paste.
    pub(crate) fn of_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let (mut parser, mut finder) = (Parser::default(), Finder::default());
        for (number, line) in (1..).zip(lines) {
            parser.push(line).inspect(|record| finder.push(number, record));
        }
        finder
    }

    pub fn push(&mut self, number: u64, record: &Record<'_>) {
        let record =
            &Record { message: &record.message[..record.message.floor_char_boundary(LONGEST_LINE)], ..*record };
        while let Some(at) = self.open.iter().position(|open| number.saturating_sub(open.last_line) > LONGEST_SILENCE) {
            self.close(at);
        }
        let current = self.current.take().filter(|_| record.level.is_none());
        let at = self.open.iter().position(|open| match &current {
            Some(source) => open.source == *source,
            None => open.source.wrote(record),
        });
        let is_awaited = at.is_some_and(|at| self.open[at].report.awaits(record.message));
        let announced = if is_awaited { None } else { Report::announced(number, record) };
        let is_taken = match announced.filter(|report| report.form != Form::Logged || self.line_counts.may_be_paste()) {
            Some(report) => self.start(number, record, report),
            None => {
                at.is_some_and(|at| self.continues(at, number, record))
                    || Report::unannounced(number, record, self.line_counts.may_be_paste())
                        .is_some_and(|report| self.start(number, record, report))
            }
        };
        self.line_counts.count(record, is_taken);
    }

    /// The crashes in order of their first lines.
    pub fn finish(self) -> Vec<Crash> {
        self.finish_with_line_counts().0
    }

    pub(super) fn finish_with_line_counts(mut self) -> (Vec<Crash>, LineCounts) {
        while !self.open.is_empty() {
            self.close(0);
        }
        let is_logged = |found: &Found| found.is_from(Form::Logged);
        let (is_paste, has_reported) = (self.line_counts.is_paste(), !self.found.iter().all(is_logged));
        // Beside a reported crash, a stack with a tag is only what the app logged on its way down.
        self.found.retain(|found| !is_logged(found) || (is_paste && !(has_reported && found.reporters[0].1.is_some())));
        self.found.sort_by_key(|found| found.crash.line);
        let mut crashes: Vec<Found> = Vec::new();
        for found in self.found {
            match crashes.iter_mut().rev().take(NEAR_CRASHES).find(|earlier| earlier.is_repeated_by(&found)) {
                Some(earlier) => earlier.absorb(found),
                None => crashes.push(found),
            }
        }
        (crashes.into_iter().map(|found| found.crash).collect(), self.line_counts)
    }

    fn start(&mut self, number: u64, record: &Record<'_>, report: Report) -> bool {
        let replaced = self.open.iter().position(|open| open.source.wrote(record));
        if let Some(at) = replaced.or((self.open.len() == MOST_OPEN).then_some(0)) {
            self.close(at);
        }
        self.current = Some(Source::of(record));
        self.open.push(Open { source: Source::of(record), report, last_line: number });
        true
    }

    fn continues(&mut self, at: usize, number: u64, record: &Record<'_>) -> bool {
        let open = &mut self.open[at];
        if !open.report.is_false_start(record.message) && open.report.take(record.message) {
            (open.last_line, self.current) = (number, Some(open.source.clone()));
            return true;
        }
        if open.source.wrote(record) && !open.report.outlasts(record.message) {
            self.close(at);
        }
        false
    }

    fn close(&mut self, at: usize) {
        let Open { source, report, .. } = self.open.remove(at);
        let form = report.form;
        if let Some((mut crash, lines)) = report.finish() {
            self.line_counts.count_report(lines);
            // The other reports are written by the system, from another process.
            if form == Form::Signal || (crash.kind == Kind::Java && form != Form::Monkey) {
                crash.pid = crash.pid.or(source.pid);
            }
            self.found.push(Found { crash, reporters: vec![(form, source.tag)] });
        }
    }
}

impl Found {
    fn is_from(&self, form: Form) -> bool {
        self.reporters.iter().all(|(reporter, _)| *reporter == form)
    }

    fn is_repeated_by(&self, later: &Found) -> bool {
        let (a, b) = (&self.crash, &later.crash);
        if a.kind != b.kind || self.reporters.contains(&later.reporters[0]) {
            return false;
        }
        let is_near = match a.time.zip(b.time).and_then(|(a, b)| distance(a, b)) {
            Some(distance) => distance <= NEAR_TIME,
            None => a.line.abs_diff(b.line) <= NEAR_LINES || (a.pid.is_some() && a.stack_id == b.stack_id),
        };
        let is_alike = a.stack_id == b.stack_id || (self.is_from(Form::Signal) && a.exception == b.exception);
        let packages_agree = a.package().zip(b.package()).is_none_or(|(a, b)| a == b);
        // A process dies once, but it can hang many times, and go on after a handler has caught its exception.
        let is_death = a.kind == Kind::Native || (a.kind == Kind::Java && later.is_from(Form::Monkey));
        is_near
            && match a.pid.zip(b.pid) {
                Some((first, second)) => {
                    first == second && (is_alike || is_death || a.frame.is_none() || b.frame.is_none())
                }
                None => is_alike && packages_agree,
            }
    }

    fn absorb(&mut self, later: Found) {
        // Old versions of Android cut a long stack short in the log, but gave Monkey all of it.
        let is_fuller =
            self.is_from(Form::Signal) || (later.is_from(Form::Monkey) && later.crash.stack_id != self.crash.stack_id);
        let (first, mut second) = (std::mem::take(&mut self.crash), later.crash);
        let (line, time) = (first.line, first.time.or(second.time));
        if self.is_from(Form::Signal) {
            second.stack = format!("{}\n{}", first.stack, second.stack);
        }
        let worth = |crash: &Crash| (crash.exception != UNKNOWN, crash.frame.is_some());
        let second_is_better = worth(&second) > worth(&first) || (is_fuller && worth(&second) == worth(&first));
        let (best, other) = if second_is_better { (second, first) } else { (first, second) };
        let (process, pid, thread) =
            (best.process.or(other.process), best.pid.or(other.pid), best.thread.or(other.thread));
        self.crash = Crash { process, pid, thread, line, time, ..best };
        self.reporters.extend(later.reporters);
    }
}

/// The microseconds between two stamps, if that can be told without a calendar.
fn distance(a: Stamp, b: Stamp) -> Option<u64> {
    match (a, b) {
        (Stamp::Epoch(a), Stamp::Epoch(b)) | (Stamp::Uptime(a), Stamp::Uptime(b)) => Some(a.abs_diff(b)),
        (Stamp::Calendar { day, micros, .. }, Stamp::Calendar { day: other_day, micros: other, .. }) => {
            (day == other_day).then(|| micros.abs_diff(other))
        }
        _ => None,
    }
}

/// Whether the start of a file is a stack trace or a tombstone, and little else.
pub fn recognises(head: &str) -> bool {
    let lines = head.split(['\n', '\r']).filter(|line| !line.is_empty());
    let (crashes, line_counts) = Finder::of_lines(lines).finish_with_line_counts();
    // A tombstone file goes on with a part of the log.
    crashes.first().is_some_and(|first| {
        line_counts.is_paste() || (first.kind == Kind::Native && first.line == 1 && first.stack.starts_with("***"))
    })
}
