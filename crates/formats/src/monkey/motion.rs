//! Puts Monkey's single motion events together into steps.

use crate::Diagnostics;
use crate::gesture::{PIXEL_SLOP, Position, Stroke};
use crate::input_log::Collector;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Down,
    /// Also the landing or lifting of another finger.
    Move,
    Up,
    Cancel,
}

/// Where and when a line was written, in microseconds.
#[derive(Clone, Copy)]
pub struct Moment {
    pub line: u64,
    pub time: Option<i64>,
    /// A time that is exact enough to tell how long a finger was down.
    pub exact_time: Option<i64>,
}

#[derive(Default)]
pub struct Touchscreen {
    stroke: Option<Stroke>,
    down_at: Option<i64>,
    waited: i64,
}

impl Touchscreen {
    /// The line of the touch that is down.
    pub fn open_line(&self) -> Option<u64> {
        self.stroke.as_ref().map(|stroke| stroke.line)
    }

    pub fn wait(&mut self, microseconds: i64) {
        self.waited = self.waited.saturating_add(microseconds);
    }

    pub fn send(
        &mut self,
        phase: Phase,
        fingers: &[Position],
        at: Moment,
        steps: &mut Collector,
        diagnostics: &mut Diagnostics,
    ) {
        if phase == Phase::Down {
            if let Some(line) = self.open_line() {
                steps.lacks_end(line, diagnostics);
            }
            let stroke = fingers.first().map(|&start| Stroke::new(at.line, at.time, start));
            *self = Touchscreen { stroke, down_at: at.exact_time, waited: 0 };
        }
        let Some(stroke) = &mut self.stroke else {
            if phase == Phase::Up {
                steps.lacks_start(at.line, diagnostics);
            }
            return;
        };
        stroke.move_to(fingers);
        if matches!(phase, Phase::Up | Phase::Cancel) {
            let elapsed = at.exact_time.zip(self.down_at).map_or(0, |(up, down)| up.saturating_sub(down));
            let mut event = stroke.classify(elapsed.max(self.waited), PIXEL_SLOP);
            if phase == Phase::Cancel {
                (event.kind, event.detail) = ("cancelled_touch".into(), None);
            }
            steps.add(event, stroke.line, stroke.time);
            self.stroke = None;
        }
    }
}
