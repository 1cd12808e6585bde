//! What a region looks like, in a form that a shift or some grain does not change.

use super::rect::Rect;
use super::sketch::{Colour, Sketch, distance};

const COLUMNS: usize = 16;
const ROWS: usize = 3;
pub const LOOK_BYTES: usize = 3 + COLUMNS * ROWS;
/// Of a mean over many pixels, and of one over a few.
const COLOUR_TOLERANCE: u8 = 8;
const SHADE_TOLERANCE: u8 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Look {
    colour: Colour,
    /// The brightness of the parts of a mark. A panel has none.
    shades: [u8; COLUMNS * ROWS],
}

impl Look {
    pub(super) fn flat(colour: Colour) -> Self {
        Look { colour, shades: [0; COLUMNS * ROWS] }
    }

    pub(super) fn of_mark(sketch: &Sketch, bounds: Rect) -> Self {
        let (width, height) = (bounds.width() as usize, bounds.height() as usize);
        let (left, top) = (bounds.0[0] as usize, bounds.0[1] as usize);
        let part = |idx: usize, parts: usize, length: usize| {
            let start = idx * length / parts;
            start..((idx + 1) * length / parts).max(start + 1)
        };
        let (mut shades, mut total, mut all) = ([0; COLUMNS * ROWS], [0_u32; 3], 0);
        for (row, shades) in shades.chunks_exact_mut(COLUMNS).enumerate() {
            let lines = part(row, ROWS, height).step_by(height.div_ceil(8 * ROWS));
            for (column, shade) in shades.iter_mut().enumerate() {
                let (mut sums, across) = ([0_u32; 3], part(column, COLUMNS, width));
                for y in lines.clone() {
                    for pixel in &sketch.row(top + y)[left..][across.clone()] {
                        sums.iter_mut().zip(pixel).for_each(|(sum, it)| *sum += u32::from(*it));
                    }
                }
                let count = (lines.len() * across.len()) as u32;
                *shade = ((sums[0] + 2 * sums[1] + sums[2]) / (4 * count)) as u8;
                total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
                all += count;
            }
        }
        let [red, green, blue] = total.map(|sum| (sum / all) as u8);
        Look { colour: [red, green, blue, 0], shades }
    }

    pub fn colour(&self) -> [u8; 3] {
        [self.colour[0], self.colour[1], self.colour[2]]
    }

    pub fn has_colour_of(&self, other: &Look) -> bool {
        distance(self.colour, other.colour) <= COLOUR_TOLERANCE
    }

    pub fn is_like(&self, other: &Look) -> bool {
        let steps = self.shades.iter().zip(&other.shades).map(|(one, other)| one.abs_diff(*other));
        self.has_colour_of(other) && steps.fold(0, u8::max) <= SHADE_TOLERANCE
    }

    pub fn to_bytes(self) -> Vec<u8> {
        [&self.colour[..3], &self.shades].concat()
    }

    pub fn from_bytes(bytes: &[u8; LOOK_BYTES]) -> Self {
        Look { colour: [bytes[0], bytes[1], bytes[2], 0], shades: std::array::from_fn(|idx| bytes[3 + idx]) }
    }
}
