//! What Monkey prints while it runs.

pub(crate) mod actions;
mod invocation;
mod line;
pub(crate) mod motion;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;

use self::invocation::Invocation;
use self::line::Entry;
use self::motion::Moment;
use super::input_log::InputLog;
use super::{Diagnostic, Diagnostics, quoting};

static LOGCAT_LINE: LazyLock<Regex> =
    LazyLock::new(|| quoting::pattern(r"[0-9] +[0-9]+ [VDIWEF] \S.*: |(?:^|[0-9] )[VDIWEF]/\S.*: "));

/// A logcat is Monkey's log only if most of it is Monkey's.
pub fn recognises(head: &str) -> bool {
    let head = quoting::without_colours(head);
    let is_foreign = |line: &&str| !line.contains("Monkey") && LOGCAT_LINE.is_match(line);
    quoting::is_bare_log(&head, is_evidence)
        && quoting::lines(&head).filter(is_foreign).count() * 2 < quoting::lines(&head).count()
}

fn is_evidence(line: &str) -> bool {
    let (prefix, texts) = line::split(line);
    let is_telling = |text: &&str| match line::read(text) {
        Some(Entry::End) => text.ends_with(|letter: char| letter.is_ascii_digit()),
        Some(Entry::Seed) => true,
        entry => entry.is_some() && line::announces_event(text),
    };
    line.starts_with("  bash arg: -") || !quoting::is_quoting_prefix(prefix) && texts.iter().any(is_telling)
}

#[derive(Default)]
pub struct Parser {
    logs: Vec<InputLog>,
    current: Invocation,
    /// The start of an event that stderr broke into. Its rest may come on a later line.
    interrupted: Option<(String, Moment)>,
}

impl Parser {
    pub fn event_count(&self) -> usize {
        self.logs.iter().map(|log| log.events.len()).sum::<usize>() + self.current.event_count()
    }

    pub fn push(&mut self, number: u64, line: &str, diagnostics: &mut Diagnostics) {
        self.push_at(number, line, None, diagnostics);
    }

    /// `time` is when the device wrote the line, in microseconds since 1970.
    pub fn push_at(&mut self, number: u64, line: &str, time: Option<i64>, diagnostics: &mut Diagnostics) {
        let line = quoting::without_colours(line);
        let (prefix, texts) = line::split(line.trim_end());
        self.resume(prefix, diagnostics);
        if texts.is_empty() {
            return;
        }
        // Only the start of the prefix is a tool's: the rest can be a piece of a crash report, with dates of its own.
        let stamp = prefix.split("// ").next().and_then(line::date_time);
        // A tool stamps a line when it arrives, which says little about how long a touch lasted.
        let at = Moment { line: number, time: time.or(stamp), exact_time: time };
        for text in texts {
            if let Some(entry) = line::read(text) {
                self.give_up(diagnostics);
                self.take(entry, at, diagnostics);
            } else if line::announces_event(text) {
                self.give_up(diagnostics);
                match [text.find("//"), text.find("** ")].into_iter().flatten().min() {
                    Some(cut) => self.interrupted = Some((text[..cut].to_owned(), at)),
                    None => self.current.damaged(number, diagnostics),
                }
            }
        }
    }

    pub fn finish(mut self, diagnostics: &mut Diagnostics) -> Vec<InputLog> {
        self.give_up(diagnostics);
        self.logs.extend(self.current.finish(diagnostics));
        self.logs
    }

    fn take(&mut self, entry: Entry, at: Moment, diagnostics: &mut Diagnostics) {
        if self.current.is_over_at(&entry) {
            self.logs.extend(std::mem::take(&mut self.current).finish(diagnostics));
        }
        self.current.take(entry, at, diagnostics);
    }

    fn resume(&mut self, rest: &str, diagnostics: &mut Diagnostics) {
        let Some((start, at)) = &self.interrupted else { return };
        if !rest.is_empty()
            && !rest.trim_start().starts_with("//")
            && let Some(entry) = line::read(&format!("{start}{rest}"))
        {
            let at = *at;
            let message = format!("line {} has other output in the middle of an event", at.line);
            diagnostics.add(Diagnostic::repaired("interleaved_line", message));
            self.interrupted = None;
            self.take(entry, at, diagnostics);
        }
    }

    fn give_up(&mut self, diagnostics: &mut Diagnostics) {
        if let Some((_, at)) = self.interrupted.take() {
            self.current.damaged(at.line, diagnostics);
        }
    }
}
