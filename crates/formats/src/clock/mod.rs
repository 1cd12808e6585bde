//! Places a log's times on the clock of a run's steps.

mod calendar;
mod evidence;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use self::calendar::Calendar;
use self::evidence::{Evidence, Placement, Run};
use super::Diagnostic;
use super::logcat::{Record, Stamp};

const SECOND: i64 = 1_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;

/// The first pass over a log.
pub struct Survey {
    run: Option<Run>,
    package: Option<String>,
    calendar: Calendar,
    wall: Evidence,
    uptime: Evidence,
}

/// The default is the clock of a log that has no steps.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    calendar: Calendar,
    has_steps: bool,
    has_stamps: bool,
    /// Whether the placement is of `-v monotonic` stamps.
    is_uptime: bool,
    placement: Option<Placement>,
}

impl Survey {
    /// Times are microseconds since 1970 on the recorder's local clock.
    pub fn new(step_times: &[i64], launch_times: &[i64], package: Option<&str>) -> Self {
        let run = Run::new(step_times, launch_times);
        Survey {
            calendar: run.as_ref().map(|run| Calendar::around(run.first)).unwrap_or_default(),
            run,
            package: package.map(str::to_owned),
            wall: Evidence::default(),
            uptime: Evidence::default(),
        }
    }

    pub fn push(&mut self, record: &Record<'_>) {
        let Some(stamp) = record.time else { return };
        self.calendar.observe(stamp);
        let Some(run) = &self.run else { return };
        let (evidence, time) = match stamp {
            Stamp::Uptime(time) => (&mut self.uptime, Some(time)),
            _ => (&mut self.wall, self.calendar.time(stamp)),
        };
        let Some(time) = time else { return };
        evidence.add_line(time, run);
        if record.tag.is_none_or(|tag| matches!(tag, "ActivityManager" | "ActivityTaskManager")) {
            if is_launch(record.message, self.package.as_deref()) {
                evidence.add_launch(time);
            } else if self.package.as_deref().is_some_and(|package| is_stop(record.message, package)) {
                evidence.add_stop(time);
            }
        }
    }

    pub fn finish(self) -> Clock {
        let is_uptime = self.uptime.lines > self.wall.lines;
        let evidence = if is_uptime { self.uptime } else { self.wall };
        Clock {
            calendar: self.calendar,
            has_steps: self.run.is_some(),
            has_stamps: evidence.lines > 0,
            is_uptime,
            placement: self.run.and_then(|run| evidence.place(&run)),
        }
    }
}

impl Clock {
    /// On the steps' clock if the log is aligned, else as written. `None` for a date that does not exist, and for a
    /// time since boot that could not be placed.
    pub fn time(&self, stamp: Stamp) -> Option<i64> {
        let shift = self.placement.as_ref().map(|placement| placement.shift);
        match stamp {
            Stamp::Uptime(time) => time.checked_add(shift.filter(|_| self.is_uptime)?),
            _ if self.is_uptime && shift.is_some() => None,
            _ => self.calendar.time(stamp)?.checked_add(shift.unwrap_or(0)),
        }
    }

    /// Whether `time` can be compared with the steps' times.
    pub fn is_aligned(&self) -> bool {
        self.placement.is_some()
    }

    pub fn diagnostic(&self) -> Option<Diagnostic> {
        let Some(Placement { shift, evidence }) = &self.placement else {
            let cause = if self.has_stamps { "has times that do not fit the run's steps" } else { "has no times" };
            let message = format!("{cause}, so its lines and crashes are given no step");
            return self.has_steps.then(|| Diagnostic::missing("log_unaligned", message));
        };
        let change = match (self.is_uptime, shift.signum()) {
            (true, _) => "counts from the device's start, and was moved to the steps' clock".to_owned(),
            (_, 0) => return None,
            (_, 1) => format!("is {} behind the steps' clock, and was moved forward", duration(*shift)),
            _ => format!("is {} ahead of the steps' clock, and was moved back", duration(-shift)),
        };
        Some(Diagnostic::repaired("clock_shifted", format!("{change}: {evidence}")))
    }
}

/// A start of the app from outside, as opposed to one of its own activities opening another.
fn is_launch(message: &str, package: Option<&str>) -> bool {
    if message.starts_with("START ") || message.starts_with("Starting: Intent") {
        let uid = message.split_once(" from uid ").and_then(|(_, rest)| rest.split(' ').next());
        let is_outside = message.contains("category.LAUNCHER") || matches!(uid, Some("0" | "2000"));
        let target = message.split_once("cmp=").and_then(|(_, rest)| rest.split('/').next());
        return is_outside && !message.contains("category.HOME") && (package.is_none() || target == package);
    }
    // `Start proc 12:package/u0a1 for activity ...`, or `Start proc package for activity ...` of old.
    let process = message.strip_prefix("Start proc ").and_then(|rest| rest.split_once(" for "));
    process.is_some_and(|(process, reason)| {
        let name = process.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':').split('/').next();
        name == package && reason.split(' ').next().is_some_and(|kind| kind.ends_with("activity"))
    })
}

fn is_stop(message: &str, package: &str) -> bool {
    let rest = message.strip_prefix("Force stopping ");
    rest.is_some_and(|rest| rest.trim_start_matches("package ").split(' ').next() == Some(package))
}

fn duration(micros: i64) -> String {
    let parts = [
        (micros / (24 * HOUR), "d"),
        (micros / HOUR % 24, "h"),
        (micros / MINUTE % 60, "min"),
        (micros / SECOND % 60, "s"),
    ];
    parts.iter().filter(|(count, _)| *count > 0).map(|(count, unit)| format!("{count} {unit}")).join(" ")
}
