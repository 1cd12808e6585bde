//! Logs and scripts of input events, which have no screens.

use std::ops::ControlFlow;

use tracelode_core::Result;
use tracelode_core::text::thousands;
use tracelode_formats::crash::{self, Finder};
use tracelode_formats::{Diagnostic, Diagnostics, InputLog, getevent, logcat, monkey, monkey_script};

use super::Reader;
use super::timeline::{MAX_STEPS, Timeline};
use crate::ingest::input::{Input, Line};
use crate::ingest::recording::{Crash, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ingest) enum InputFormat {
    Monkey,
    MonkeyScript,
    Getevent,
}

enum Parser {
    /// The log may have been sent to the same file.
    Monkey(Box<monkey::Parser>, logcat::Parser, Box<Finder>),
    Script(monkey_script::Parser),
    Getevent(getevent::Parser),
}

impl Parser {
    fn push(&mut self, Line { number, text, .. }: Line<'_>, diagnostics: &mut Diagnostics) {
        match self {
            Parser::Monkey(parser, log, finder) => {
                parser.push(number, text, diagnostics);
                log.push(text).iter().for_each(|record| finder.push(number, record));
            }
            Parser::Script(parser) => parser.push(number, text, diagnostics),
            Parser::Getevent(parser) => parser.push(number, text, diagnostics),
        }
    }

    fn event_count(&self) -> usize {
        match self {
            Parser::Monkey(parser, ..) => parser.event_count(),
            Parser::Script(parser) => parser.event_count(),
            Parser::Getevent(parser) => parser.event_count(),
        }
    }

    fn finish(self, diagnostics: &mut Diagnostics) -> (Vec<InputLog>, Vec<crash::Crash>) {
        match self {
            Parser::Monkey(parser, _, finder) => (parser.finish(diagnostics), finder.finish()),
            Parser::Script(parser) => (parser.finish(diagnostics), Vec::new()),
            Parser::Getevent(parser) => (parser.finish(diagnostics), Vec::new()),
        }
    }
}

/// Stops at a line by which the file has too many events. Counting has a cost, so it is not done on every line.
pub(super) fn check_events(line: u64, count: impl FnOnce() -> usize) -> ControlFlow<Diagnostic> {
    if line.is_multiple_of(1024) && count() > MAX_STEPS {
        let message = format!("has more than {} events, which is the limit; split it", thousands(MAX_STEPS));
        return ControlFlow::Break(Diagnostic::skipped("too_large", message));
    }
    ControlFlow::Continue(())
}

pub(super) fn read(format: InputFormat, file: &Input, reader: &mut Reader<'_>) -> Result<()> {
    let (name, mut parser) = match format {
        InputFormat::Monkey => ("monkey", Parser::Monkey(Box::default(), logcat::Parser::default(), Box::default())),
        InputFormat::MonkeyScript => ("monkey-script", Parser::Script(monkey_script::Parser::default())),
        InputFormat::Getevent => ("getevent", Parser::Getevent(getevent::Parser::default())),
    };
    let mut diagnostics = Diagnostics::default();
    let read = file.each_line(&mut diagnostics, |line, diagnostics| {
        let mut of_last_line = Diagnostics::default();
        parser.push(line, if line.is_ended { diagnostics } else { &mut of_last_line });
        for diagnostic in of_last_line {
            let is_cut = diagnostic.problem == "damaged_line";
            diagnostics.add(if is_cut { Diagnostic::repaired("cut_short", diagnostic.message) } else { diagnostic });
        }
        check_events(line.number, || parser.event_count())
    });
    if let ControlFlow::Break(diagnostic) = read {
        reader.refuse(file, diagnostic);
        return Ok(());
    }
    let (logs, crashes) = parser.finish(&mut diagnostics);
    let mut crashes = crashes.into_iter().peekable();
    let mut runs = Vec::new();
    let mut logs = logs.into_iter().peekable();
    while let Some(log) = logs.next() {
        let end = logs.peek().map_or(u64::MAX, |next| next.first_line);
        let own: Vec<_> = std::iter::from_fn(|| crashes.next_if(|crash| crash.line < end)).collect();
        runs.extend((!log.events.is_empty() || !own.is_empty()).then_some((log, own)));
    }
    if runs.is_empty() {
        diagnostics.add(Diagnostic::skipped("no_events", "has no event that could be read, so it is not a run"));
    }
    reader.note(file, diagnostics);

    let is_only = runs.len() == 1;
    for (log, crashes) in runs {
        let package = log.package.clone().or_else(|| crashes.first()?.package().map(str::to_owned));
        let subject = reader.subject(package, log.build.clone());
        let mut timeline = timeline_of(&log, subject, name, file);
        for crash in crashes {
            let seq = log.events.partition_point(|event| event.line < crash.line).checked_sub(1);
            timeline.add_part(seq.map_or(u64::MAX, |seq| seq as u64), crash.stack_id);
            timeline.logs().crashes.push(Crash { seq, ..Crash::of(crash, file.name()) });
        }
        reader.deliver(timeline.finish(reader.options.app.as_deref(), log.has_wall_clock).0, is_only)?;
    }
    Ok(())
}

pub(super) fn timeline_of(log: &InputLog, subject: Subject, format: &'static str, file: &Input) -> Timeline {
    let (mut timeline, name) = (Timeline::new(subject, format), file.name());
    for (place, logged) in (0..).zip(&log.events) {
        if logged.follows_loss {
            timeline.lose();
        }
        timeline.send(place, logged.event.clone(), None, logged.time, format!("{name}:{}", logged.line));
    }
    timeline
}
