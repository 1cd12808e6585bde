//! A rectangle of pixels.

use tracelode_core::trace::Point;

/// Left, top, right and bottom. The last two are outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rect(pub [i32; 4]);

impl Rect {
    pub fn width(self) -> i32 {
        self.0[2] - self.0[0]
    }

    pub fn height(self) -> i32 {
        self.0[3] - self.0[1]
    }

    pub fn area(self) -> i64 {
        i64::from(self.width()) * i64::from(self.height())
    }

    pub fn centre(self) -> Point {
        ((self.0[0] + self.0[2]) / 2, (self.0[1] + self.0[3]) / 2)
    }

    pub fn has(self, (x, y): Point) -> bool {
        (self.0[0]..self.0[2]).contains(&x) && (self.0[1]..self.0[3]).contains(&y)
    }

    pub fn encloses(self, Rect([left, top, right, bottom]): Rect) -> bool {
        self.0[0] <= left && self.0[1] <= top && right <= self.0[2] && bottom <= self.0[3]
    }

    /// The least that encloses both.
    pub fn with(self, Rect([left, top, right, bottom]): Rect) -> Rect {
        Rect([self.0[0].min(left), self.0[1].min(top), self.0[2].max(right), self.0[3].max(bottom)])
    }

    /// How far the two overlap across and down. A gap is negative.
    pub fn overlap(self, Rect([left, top, right, bottom]): Rect) -> (i32, i32) {
        (self.0[2].min(right) - self.0[0].max(left), self.0[3].min(bottom) - self.0[1].max(top))
    }
}
