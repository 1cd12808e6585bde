//! Turns the frames of one input device into gestures.

use super::contacts::Contacts;
use super::keys;
use super::line::Signal;
use super::panel::Panel;
use crate::gesture::Stroke;
use crate::input_log::Collector;
use crate::{Diagnostic, Diagnostics};

#[derive(Default)]
pub struct Device {
    pub panel: Panel,
    contacts: Contacts,
    /// The touch that is down, and how long a script had slept when it began.
    stroke: Option<(Stroke, i64)>,
    frame_line: Option<u64>,
    /// After `SYN_DROPPED`, the rest of the frame is void.
    skips_frame: bool,
    /// The line of a touch that a loss broke into. Its rest is no touch of its own.
    broken_line: Option<u64>,
    has_touched: bool,
}

/// Where an event is, in the file and in microseconds.
#[derive(Clone, Copy)]
pub struct Place {
    pub line: u64,
    pub time: Option<i64>,
    pub slept: i64,
}

impl Device {
    pub fn new(panel: Panel) -> Self {
        Device { panel, ..Device::default() }
    }

    /// The line of the touch that is down.
    pub fn open_line(&self) -> Option<u64> {
        self.stroke.as_ref().map(|(stroke, _)| stroke.line).or(self.broken_line)
    }

    pub fn interrupt(&mut self) {
        (self.broken_line, self.stroke) = (self.open_line(), None);
        self.contacts.forget();
    }

    pub fn take(&mut self, signal: Signal, at: Place, steps: &mut Collector, diagnostics: &mut Diagnostics) {
        match signal {
            _ if self.skips_frame => self.skips_frame = signal != Signal::EndOfFrame,
            Signal::Dropped => {
                let message = format!("line {} says that the kernel dropped events", at.line);
                steps.lose(Diagnostic::missing("dropped_events", message), diagnostics);
                self.interrupt();
                (self.skips_frame, self.frame_line) = (true, None);
            }
            Signal::Key(key, true) => steps.key_down(key.to_string(), keys::press(&key), at.line, at.time),
            Signal::Key(key, false) => steps.key_up(&key, at.line, diagnostics),
            Signal::EndOfFrame => self.end_frame(at, steps, diagnostics),
            _ => {
                self.frame_line.get_or_insert(at.line);
                self.contacts.take(&signal);
            }
        }
    }

    fn end_frame(&mut self, at: Place, steps: &mut Collector, diagnostics: &mut Diagnostics) {
        let (frame, line) = (self.contacts.end_frame(), self.frame_line.take().unwrap_or(at.line));
        let fingers: Vec<_> = frame.fingers.into_iter().map(|finger| self.panel.place(finger)).collect();
        if fingers.is_empty() || frame.are_all_new {
            if let Some((stroke, slept)) = self.stroke.take() {
                let elapsed = at.time.zip(stroke.time).map_or(at.slept - slept, |(up, down)| up - down);
                let event = stroke.classify(elapsed, self.panel.slop());
                if event.point.is_none() {
                    let message = format!("line {} starts a touch whose x or y the log does not give", stroke.line);
                    diagnostics.add(Diagnostic::missing("unknown_position", message));
                }
                steps.add(event, stroke.line, stroke.time);
                self.has_touched = true;
            } else if frame.has_lift && !self.has_touched {
                // Later on, it is a driver that spreads one lift over two frames, or a pen that stops hovering.
                steps.lacks_start(line, diagnostics);
            }
            self.broken_line = None;
        }
        if let Some(&first) = fingers.first().filter(|_| self.broken_line.is_none()) {
            self.stroke.get_or_insert_with(|| (Stroke::new(line, at.time, first), at.slept)).0.move_to(&fingers);
        }
    }
}
