//! What a finger's path amounts to: a tap, a long press, a swipe or a gesture of several fingers.

use tracelode_core::trace::Event;

/// How far a tap may move along an axis. Monkey's taps move this far, and Android allows about as much.
pub const PIXEL_SLOP: i64 = 25;
/// Android's long-press timeout up to version 11, in microseconds. Later ones have 400 ms.
const LONG_PRESS: i64 = 500_000;

/// `[x, y]`. A log can lack either, because the kernel does not repeat a value from before the recording.
pub type Position = [Option<i32>; 2];

/// Everything from the first finger's landing to the last one's lifting.
#[derive(Debug, Default)]
pub struct Stroke {
    pub line: u64,
    pub time: Option<i64>,
    start: Position,
    /// The first known value on each axis.
    origin: Position,
    latest_offset: [i64; 2],
    farthest_offset: [i64; 2],
    has_several_fingers: bool,
    /// The first and the latest distance between two fingers.
    spread: Option<(f64, f64)>,
}

impl Stroke {
    pub fn new(line: u64, time: Option<i64>, start: Position) -> Self {
        Stroke { line, time, start, origin: start, ..Stroke::default() }
    }

    /// Takes the positions of all the fingers that are down.
    pub fn move_to(&mut self, fingers: &[Position]) {
        self.has_several_fingers |= fingers.len() > 1;
        match *fingers {
            [finger] => {
                for (axis, value) in finger.into_iter().enumerate() {
                    let Some(value) = value else { continue };
                    self.latest_offset[axis] = i64::from(value) - i64::from(*self.origin[axis].get_or_insert(value));
                }
                if reach(self.latest_offset) > reach(self.farthest_offset) {
                    self.farthest_offset = self.latest_offset;
                }
            }
            [[Some(x1), Some(y1)], [Some(x2), Some(y2)]] => {
                let distance = f64::from(x1.abs_diff(x2)).hypot(y1.abs_diff(y2).into());
                self.spread.get_or_insert((distance, distance)).1 = distance;
            }
            _ => {}
        }
    }

    /// `held` is in microseconds, and 0 if the log does not tell.
    pub fn classify(&self, held: i64, slop: i64) -> Event {
        let (kind, detail) = match self.spread {
            Some((first, last)) if (last - first).abs() > slop as f64 => {
                ("pinch", Some(if last > first { "out" } else { "in" }))
            }
            _ if self.has_several_fingers => ("multi_touch", None),
            _ if reach(self.latest_offset) > slop => ("swipe", Some(direction(self.latest_offset.map(|it| it as f64)))),
            // A finger that went away and came back has not clicked.
            _ if reach(self.farthest_offset) > slop => {
                ("swipe", Some(direction(self.farthest_offset.map(|it| it as f64))))
            }
            _ if held >= LONG_PRESS => ("long_touch", None),
            _ => ("touch", None),
        };
        let point = self.start[0].zip(self.start[1]);
        Event { kind: kind.into(), detail: detail.map(Into::into), point, ..Event::default() }
    }
}

fn reach([dx, dy]: [i64; 2]) -> i64 {
    dx.abs().max(dy.abs())
}

/// The way that a finger went, by the axis along which it moved further.
pub(crate) fn direction([dx, dy]: [f64; 2]) -> &'static str {
    match (dx.abs() > dy.abs(), dx > 0.0, dy > 0.0) {
        (true, true, _) => "right",
        (true, false, _) => "left",
        (false, _, true) => "down",
        (false, _, false) => "up",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input_log::testing::spell;

    fn classify(frames: &[&[(i32, i32)]], held: i64) -> String {
        let mut stroke = Stroke::new(1, None, [Some(100), Some(200)]);
        for fingers in frames {
            stroke.move_to(&fingers.iter().map(|&(x, y)| [Some(x), Some(y)]).collect::<Vec<_>>());
        }
        spell(&stroke.classify(held, PIXEL_SLOP))
    }

    #[test]
    fn distance_decides_before_duration() {
        assert_eq!(classify(&[&[(125, 175)]], 499_999), "touch 100,200");
        assert_eq!(classify(&[&[(125, 175)]], 500_000), "long_touch 100,200");
        assert_eq!(classify(&[&[(126, 200)]], 900_000), "swipe right 100,200");
        assert_eq!(classify(&[&[(i32::MIN, 0)]], 0), "swipe left 100,200");
        assert_eq!(classify(&[&[(100, 20)], &[(100, 260)]], 0), "swipe down 100,200");
        assert_eq!(classify(&[&[(100, 20)], &[(100, 200)]], 0), "swipe up 100,200");
    }

    #[test]
    fn two_fingers_pinch_only_if_their_distance_changes() {
        let apart: &[_] = &[(100, 200), (300, 200)];
        assert_eq!(classify(&[apart, &[(50, 200), (350, 200)]], 0), "pinch out 100,200");
        assert_eq!(classify(&[apart, &[(150, 200), (250, 200)]], 0), "pinch in 100,200");
        assert_eq!(classify(&[apart, &[(100, 600), (300, 600)]], 0), "multi_touch 100,200");
    }

    #[test]
    fn one_known_axis_gives_a_direction_and_no_point() {
        let mut stroke = Stroke::new(1, None, [None, Some(900)]);
        stroke.move_to(&[[None, Some(300)]]);
        assert_eq!(spell(&stroke.classify(0, PIXEL_SLOP)), "swipe up");
    }
}
