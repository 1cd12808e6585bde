//! One run of Monkey, from its arguments to its count of events.

use super::actions::{launched_package, most_launched};
use super::line::{Entry, Source};
use super::motion::{Moment, Phase, Touchscreen};
use crate::gesture::Position;
use crate::input_log::{Collector, InputLog, event};
use crate::{Diagnostic, Diagnostics};

/// A roll of the trackball is this many moves. One `-v` prints only the first.
const MOVES_IN_A_ROLL: usize = 10;

/// How far an invocation has come.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Stage {
    #[default]
    Unseen,
    Arguments,
    Seed,
    Events,
    Ended,
}

#[derive(Default)]
pub struct Invocation {
    steps: Collector,
    first_line: Option<u64>,
    stage: Stage,
    packages: Vec<String>,
    has_seed: bool,
    is_very_verbose: bool,
    /// Marks are on the device's clock, so they do not mix with the times of the lines.
    has_line_times: bool,
    mark: Option<i64>,
    touchscreen: Touchscreen,
    /// The trackball's moves since any other event.
    moves: usize,
    is_trackball_down: bool,
}

impl Invocation {
    pub fn event_count(&self) -> usize {
        self.steps.count()
    }

    /// Whether `entry` belongs to the next invocation.
    pub fn is_over_at(&self, entry: &Entry) -> bool {
        match entry {
            Entry::Arguments(_) => self.stage >= Stage::Arguments,
            Entry::Seed => self.stage >= Stage::Seed,
            Entry::Whole(event) if event.kind == "rotate" => false,
            Entry::VeryVerbose | Entry::Waited(_) | Entry::CalendarTime(_) => false,
            _ => self.stage == Stage::Ended,
        }
    }

    pub fn take(&mut self, entry: Entry, at: Moment, diagnostics: &mut Diagnostics) {
        self.has_line_times |= at.time.is_some();
        match entry {
            Entry::Arguments(packages) => (self.stage, self.packages) = (Stage::Arguments, packages),
            Entry::Seed => (self.stage, self.has_seed) = (Stage::Seed, true),
            Entry::AllowedPackage(package) => self.packages.push(package),
            Entry::VeryVerbose => self.is_very_verbose = true,
            Entry::Waited(time) => {
                self.is_very_verbose = true;
                self.touchscreen.wait(time);
            }
            Entry::CalendarTime(time) => self.mark = Some(time),
            Entry::End => self.stage = Stage::Ended,
            // Monkey turns the screen back when it is done, which is no part of the test.
            _ if self.stage == Stage::Ended => {}
            _ => self.take_event(entry, at, diagnostics),
        }
        if self.stage != Stage::Unseen {
            self.first_line.get_or_insert(at.line);
        }
    }

    pub fn damaged(&mut self, line: u64, diagnostics: &mut Diagnostics) {
        self.mark = None;
        self.steps.damaged(line, "has a Monkey event that is cut short or garbled", diagnostics);
    }

    fn take_event(&mut self, entry: Entry, mut at: Moment, diagnostics: &mut Diagnostics) {
        self.stage = Stage::Events;
        at.time = at.time.or(self.mark.take().filter(|_| !self.has_line_times));
        let moves = std::mem::take(&mut self.moves);
        match entry {
            Entry::Motion(source, phase, fingers) if self.is_trackball(source, phase, &fingers, moves) => {
                self.is_trackball_down = phase == Phase::Down;
                if phase == Phase::Move {
                    self.moves = moves + 1;
                    if !self.is_very_verbose || moves.is_multiple_of(MOVES_IN_A_ROLL) {
                        self.steps.add(event("trackball", None), at.line, at.time);
                    }
                } else if phase == Phase::Up {
                    self.steps.add(event("trackball_press", None), at.line, at.time);
                }
            }
            Entry::Motion(_, phase, fingers) => {
                self.touchscreen.send(phase, &fingers, at, &mut self.steps, diagnostics)
            }
            Entry::KeyDown(code, event) => {
                self.is_very_verbose = true;
                self.steps.key_down(code, event, at.line, at.time);
            }
            Entry::KeyUp(code) => self.steps.key_up(&code, at.line, diagnostics),
            Entry::Whole(event) => self.steps.add(event, at.line, at.time),
            _ => {}
        }
    }

    /// In the old wording, the trackball moves while no finger is down, and then clicks at 0,0.
    fn is_trackball(&self, source: Source, phase: Phase, fingers: &[Position], moves: usize) -> bool {
        let is_click = fingers == [[Some(0); 2]] && (moves > 0 || self.is_trackball_down);
        let is_roll = phase == Phase::Move && fingers.iter().flatten().flatten().all(|delta| delta.abs() <= 5);
        match source {
            Source::Either => self.touchscreen.open_line().is_none() && (is_roll || is_click),
            _ => source == Source::Trackball,
        }
    }

    pub fn finish(self, diagnostics: &mut Diagnostics) -> Option<InputLog> {
        let first_line = self.first_line?;
        let run = format!("the Monkey run of line {first_line}");
        if self.steps.is_empty() && self.touchscreen.open_line().is_none() {
            let advice = if self.has_seed { "" } else { "; run Monkey with -v -v to log them" };
            diagnostics.add(Diagnostic::missing("no_events", format!("has no events for {run}{advice}")));
        } else if self.has_seed && !self.is_very_verbose {
            let message = format!("has no key presses for {run}: Monkey logs them only with -v -v");
            diagnostics.add(Diagnostic::missing("keys_not_logged", message));
        }
        let events = self.steps.finish(self.touchscreen.open_line(), diagnostics);
        let launched: Vec<&str> = events.iter().filter_map(|logged| launched_package(&logged.event)).collect();
        let allowed: Vec<&str> = self.packages.iter().map(String::as_str).collect();
        // With no `-p`, Monkey roams through every app.
        let only_launched = launched.first().filter(|first| launched.iter().all(|package| package == *first));
        let package = most_launched(&allowed, &launched).or(only_launched.copied()).map(str::to_owned);
        let has_wall_clock = events.iter().any(|logged| logged.time.is_some());
        Some(InputLog { package, build: None, events, first_line, has_wall_clock })
    }
}
