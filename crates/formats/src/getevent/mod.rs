//! What getevent prints, and the scripts of sendevent commands that people make from it.

mod contacts;
mod device;
mod keys;
mod line;
mod panel;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use self::device::{Device, Place};
use self::line::Line;
use self::panel::{Listing, added_device};
use super::input_log::{Collector, InputLog};
use super::{Diagnostic, Diagnostics, quoting};

/// September 2001 in microseconds. No device is up that long, so a later time is from the calendar.
const EARLIEST_WALL_CLOCK: i64 = 1_000_000_000_000_000;

pub fn recognises(head: &str) -> bool {
    let head = quoting::without_colours(head);
    let is_logged = |line: &str| {
        commands(line).any(|command| matches!(line::read(command), Line::Event { .. }))
            || line.trim_start().starts_with("add device") && added_device(line).is_some()
    };
    let is_foreign = |line: &&str| {
        !line.starts_with([' ', '#'])
            && !line.starts_with("could not")
            && line::read(line) == Line::Other
            && !is_logged(line)
    };
    quoting::is_bare_log(&head, is_logged)
        && quoting::lines(&head).filter(is_foreign).count()
            <= quoting::lines(&head).filter(|line| is_logged(line)).count()
}

fn commands(line: &str) -> impl Iterator<Item = &str> {
    let is_script = line.contains("sendevent") && !line.trim_start().starts_with('#');
    line.split(move |letter| is_script && matches!(letter, ';' | '&'))
}

#[derive(Default)]
pub struct Parser {
    listing: Listing,
    /// A device's units are settled at its first event, so that all its points have the same.
    devices: BTreeMap<String, Device>,
    steps: Collector,
    slept: i64,
}

impl Parser {
    pub fn event_count(&self) -> usize {
        self.steps.count()
    }

    pub fn push(&mut self, number: u64, line: &str, diagnostics: &mut Diagnostics) {
        for command in commands(&quoting::without_colours(line)) {
            match line::read(command) {
                Line::Event { time, device: name, signal } => {
                    let at = Place { line: number, time, slept: self.slept };
                    let device =
                        self.devices.entry(name.into()).or_insert_with(|| Device::new(self.listing.panel(name)));
                    device.take(signal, at, &mut self.steps, diagnostics);
                }
                Line::Sleep(time) => self.slept = self.slept.saturating_add(time.max(0)),
                Line::Damaged => {
                    self.steps.damaged(number, "has an input event that is cut short or garbled", diagnostics);
                    self.devices.values_mut().for_each(Device::interrupt);
                }
                Line::Other => self.note(command, diagnostics),
            }
        }
    }

    pub fn finish(self, diagnostics: &mut Diagnostics) -> Vec<InputLog> {
        let events = self.steps.finish(self.devices.values().filter_map(Device::open_line), diagnostics);
        if events.is_empty() {
            diagnostics.add(Diagnostic::missing("no_events", "has no complete touch or key press"));
        } else if self.devices.values().any(|device| device.panel.is_evidently_not_in_pixels()) {
            let message = "has points in the touch panel's units; for pixels, put the output of `wm size` and \
                `getevent -p` before the events";
            diagnostics.add(Diagnostic::missing("panel_units", message));
        }
        let has_wall_clock = events.iter().find_map(|logged| logged.time) >= Some(EARLIEST_WALL_CLOCK);
        vec![InputLog { events, first_line: 1, has_wall_clock, ..InputLog::default() }]
    }

    fn note(&mut self, line: &str, diagnostics: &mut Diagnostics) {
        self.listing.read(line);
        // getevent was started again, and nobody saw what the device did meanwhile.
        if let Some(device) = added_device(line).and_then(|name| self.devices.get_mut(name)) {
            if let Some(start) = device.open_line() {
                self.steps.lacks_end(start, diagnostics);
            }
            device.interrupt();
        }
    }
}
