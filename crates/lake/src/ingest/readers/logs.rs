//! Logcats and pasted stacks.
//!
//! A log can be larger than memory, and its rows need the run's id, which depends on its last line. So it is read
//! twice: here for its crashes, its clock and its hashes, and again while it is stored.

use std::ops::ControlFlow;

use itertools::Itertools;
use tracelode_core::Result;
use tracelode_core::secrets::Secrets;
use tracelode_core::text::thousands;
use tracelode_core::trace::{Lifecycle, Step};
use tracelode_formats::clock::{Clock, Survey};
use tracelode_formats::logcat::{self, Parser, Record};
use tracelode_formats::{Diagnostic, Diagnostics, InputLog, LoggedEvent, crash, monkey};

use super::Reader;
use super::inputs::{check_events, timeline_of};
use super::timeline::Timeline;
use crate::ingest::input::{Input, Line};
use crate::ingest::recording::{Crash, LogFile, LogHashes, Run, Subject, is_package};

/// About 6 GB. A hash of each line is held in memory.
const MAX_LINES: u64 = 50_000_000;

/// Gives `each` the records of a log with their lines.
pub(in crate::ingest) fn each_log_line<B>(
    file: &Input,
    secrets: &Secrets,
    diagnostics: &mut Diagnostics,
    mut each: impl FnMut(Line<'_>, &Record<'_>) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut parser = Parser::default();
    file.each_line(diagnostics, |line, _| {
        logcat::records_in(&logcat::with_plain_spaces(line.text)).try_for_each(|text| {
            parser.push(text).map_or(ControlFlow::Continue(()), |record| {
                let [text, message] = [text, record.message].map(|text| secrets.conceal(text));
                each(Line { text: &text, ..line }, &Record { message: &message, ..record })
            })
        })
    })
}

struct Scan {
    clock: Clock,
    crashes: Vec<crash::Crash>,
    hashes: LogHashes,
    /// What Monkey said that it sent. Since Android 8 it writes to the log too.
    monkey: Option<InputLog>,
    diagnostics: Diagnostics,
}

fn scan(file: &Input, secrets: &Secrets, mut survey: Survey) -> Result<Scan, Diagnostic> {
    let (mut finder, mut hashes, mut diagnostics) =
        (crash::Finder::default(), LogHashes::default(), Diagnostics::default());
    let (mut monkey, mut monkey_diagnostics, as_written) =
        (monkey::Parser::default(), Diagnostics::default(), Clock::default());
    let read = each_log_line(file, secrets, &mut diagnostics, |Line { number, text, is_ended, .. }, record| {
        if number > MAX_LINES {
            let message = format!("has more than {} lines, which is the limit; split it", thousands(MAX_LINES));
            return ControlFlow::Break(Diagnostic::skipped("too_large", message));
        }
        survey.push(record);
        finder.push(number, record);
        hashes.add(text, record.time.is_some(), is_ended);
        // Its output and the log may have been sent to one file.
        if record.tag == Some("Monkey") || record.level.is_none() && record.message.starts_with(':') {
            monkey.push_at(
                number,
                record.message,
                record.time.and_then(|it| as_written.time(it)),
                &mut monkey_diagnostics,
            );
        }
        check_events(number, || monkey.event_count())
    });
    read.break_value().map_or(Ok(()), Err)?;
    // The log is one stretch of time, so all of Monkey's sessions in it are one run.
    let sessions = monkey.finish(&mut monkey_diagnostics).into_iter().filter(|log| !log.events.is_empty());
    let monkey = sessions.reduce(|mut all, mut next| {
        all.package = all.package.filter(|package| Some(package) == next.package.as_ref());
        all.events.append(&mut next.events);
        all
    });
    Ok(Scan { clock: survey.finish(), crashes: finder.finish(), hashes, monkey, diagnostics })
}

fn survey_for(run: &Run) -> Survey {
    let timed = || run.steps.iter().filter(|_| run.has_clock);
    let times: Vec<i64> = timed().filter_map(|step| step.time).collect();
    let launches: Vec<i64> =
        timed().filter(|step| step.event.lifecycle == Some(Lifecycle::Launch)).filter_map(|step| step.time).collect();
    Survey::new(&times, &launches, run.subject.package.as_deref())
}

/// Gives the steps of a Monkey log the times at which the logcat has the same events.
fn borrow_times(run: &mut Run, logged: &InputLog) -> bool {
    // Only the log can tell a long touch, so the kinds may differ.
    let is_same = |(step, logged): (&Step, &LoggedEvent)| {
        (step.event.point, &step.event.detail) == (logged.event.point, &logged.event.detail)
    };
    // A device's buffer keeps the end of a long log.
    let (steps, events) = (run.steps.iter().rev(), logged.events.iter().rev());
    if run.has_clock
        || run.steps.is_empty()
        || logged.events.iter().all(|it| it.time.is_none())
        || !steps.zip(events).all(is_same)
    {
        return false;
    }
    run.steps.iter_mut().rev().zip(logged.events.iter().rev()).for_each(|(step, logged)| step.time = logged.time);
    true
}

/// Makes `file` a log of `run`.
pub(super) fn attach(file: &Input, run: &mut Run, reader: &mut Reader<'_>) -> Result<(), Diagnostic> {
    let mut found = scan(file, reader.secrets, survey_for(run))?;
    if found.monkey.as_ref().is_some_and(|logged| borrow_times(run, logged)) {
        let times: Vec<i64> = run.steps.iter().filter_map(|step| step.time).collect();
        found = scan(file, reader.secrets, Survey::new(&times, &[], run.subject.package.as_deref()))?;
    }
    if !run.steps.is_empty() && !found.clock.is_aligned() && found.clock.diagnostic().is_none() {
        let message = "goes with steps that have no time of day, so its lines and crashes are given no step";
        found.diagnostics.add(Diagnostic::missing("log_unaligned", message));
    }
    add(file, found, run, reader);
    Ok(())
}

fn add(file: &Input, mut found: Scan, run: &mut Run, reader: &mut Reader<'_>) {
    found.clock.diagnostic().into_iter().for_each(|diagnostic| found.diagnostics.add(diagnostic));
    reader.note(file, found.diagnostics);
    // `gzip -k` leaves the original beside its copy.
    if run.logs.hashes.iter().any(|known| known.sum == found.hashes.sum) {
        return;
    }
    let (steps, known) = (run.step_finder(&found.clock), run.logs.crashes.len());
    let mut is_paired = vec![false; known];
    for crash in found.crashes {
        let time = crash.time.and_then(|stamp| found.clock.time(stamp));
        let crash = Crash { seq: steps.at(time), in_run: steps.spans(time), time, ..Crash::of(crash, file.name()) };
        // Monkey's output and another buffer of the log report the same crash again.
        let is_twin = |(other, is_paired): (&Crash, &bool)| {
            let (other, own) = (&other.found, &crash.found);
            !is_paired && other.stack_id == own.stack_id && other.pid.zip(own.pid).is_none_or(|(a, b)| a == b)
        };
        match run.logs.crashes.iter().zip(&is_paired).position(is_twin) {
            Some(at) => {
                let twin = &mut run.logs.crashes[at];
                (is_paired[at], twin.seq, twin.time) = (true, twin.seq.or(crash.seq), twin.time.or(crash.time));
            }
            None => run.logs.crashes.push(crash),
        }
    }
    run.logs.files.push(LogFile { input: file.clone(), clock: found.clock, records: found.hashes.lines.len() });
    run.logs.hashes.push(found.hashes);
}

/// A log that goes with no steps is a run of its own.
pub(super) fn read_alone(file: &Input, reader: &mut Reader<'_>) -> Result<()> {
    let run = run_of(file, reader).map_err(|diagnostic| reader.refuse(file, diagnostic));
    run.map_or(Ok(()), |run| reader.deliver(run, false))
}

fn run_of(file: &Input, reader: &mut Reader<'_>) -> Result<Run, Diagnostic> {
    let (mut found, app) = (scan(file, reader.secrets, Survey::new(&[], &[], None))?, reader.options.app.as_deref());
    if let Some(logged) = found.monkey.take() {
        let subject = reader.subject(logged.package.clone(), logged.build.clone());
        let mut run = timeline_of(&logged, subject, "monkey", file).finish(app, logged.has_wall_clock).0;
        return attach(file, &mut run, reader).map(|()| run);
    }
    if found.hashes.lines.is_empty() {
        reader.note(file, found.diagnostics);
        return Err(Diagnostic::skipped("no_events", "has no line that could be read"));
    }
    let package = found.crashes.iter().filter_map(crash::Crash::package).all_equal_value().ok().map(str::to_owned);
    // A log of a whole device is of no app, and that is no fault of it. Each of its crashes names its own.
    let subject = match package {
        Some(package) if app.is_none_or(|app| !is_package(app)) => {
            Subject::new(Some(package), None, app, reader.secrets)
        }
        _ if app.is_none() && found.crashes.iter().any(|crash| crash.package().is_none()) => reader.subject(None, None),
        _ => Subject::new(None, None, app, reader.secrets),
    };
    let mut run = Timeline::new(subject, "logcat").finish(app, false).0;
    add(file, found, &mut run, reader);
    Ok(run)
}
