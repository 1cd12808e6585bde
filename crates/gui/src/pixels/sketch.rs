//! A small copy of a screenshot, in which text is still a shape and grain is averaged away.

use super::picture::Picture;

/// About the length of a sketch's shorter side.
const SHORT_SIDE: usize = 300;
const MAX_LONG_SIDE: usize = 2000;
/// A step of colour up to this is a shade or a gradient, and no edge.
const LEAST_TOLERANCE: u8 = 6;
const MOST_TOLERANCE: u8 = 40;

/// Red, green, blue, and a zero.
pub(super) type Colour = [u8; 4];

pub(super) struct Sketch {
    pub width: usize,
    pub height: usize,
    /// The picture's pixels to a side of one of these.
    pub scale: usize,
    pixels: Vec<Colour>,
}

pub(super) fn distance(one: Colour, other: Colour) -> u8 {
    one[0].abs_diff(other[0]).max(one[1].abs_diff(other[1])).max(one[2].abs_diff(other[2]))
}

impl Sketch {
    pub fn of(picture: &Picture) -> Self {
        let (width, height) = picture.size();
        let (short, long) = (width.min(height), width.max(height));
        let scale = ((short + SHORT_SIDE / 2) / SHORT_SIDE).max(long.div_ceil(MAX_LONG_SIDE)).clamp(1, short);
        let (width, height) = (width / scale, height / scale);
        let mut pixels = Vec::with_capacity(width * height);
        let mut sums = vec![0; width * scale * 4];
        for y in 0..height {
            match scale {
                1 => pixels.extend(picture.row(y).as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b, 0])),
                4 => quarter_row(picture.row(y * 4), picture.row(y * 4 + 2), &mut pixels),
                _ => averaged_row(picture, y, scale, &mut sums, &mut pixels),
            }
        }
        Sketch { width, height, scale, pixels }
    }

    pub fn row(&self, y: usize) -> &[Colour] {
        &self.pixels[y * self.width..][..self.width]
    }

    /// The nearest pixel, for a place that is outside.
    pub fn at(&self, x: i32, y: i32) -> Colour {
        self.row((y.max(0) as usize).min(self.height - 1))[(x.max(0) as usize).min(self.width - 1)]
    }

    /// The largest step between neighbours that is no edge. Most of a screen is flat, so the median step is its grain.
    pub fn tolerance(&self) -> u8 {
        let mut counts = [0_usize; 256];
        for y in (0..self.height).step_by(self.height.div_ceil(16)) {
            self.row(y).windows(2).for_each(|pair| counts[usize::from(distance(pair[0], pair[1]))] += 1);
        }
        let (half, mut seen) = (counts.iter().sum::<usize>() / 2, 0);
        let median = counts.iter().position(|count| {
            seen += count;
            seen >= half
        });
        (usize::from(LEAST_TOLERANCE) + 5 * median.unwrap_or(0) / 2).min(MOST_TOLERANCE.into()) as u8
    }
}

/// The usual size of a phone's screen, by halving sums that never leave a word. Its lines are two pixels thick, so two
/// rows of four see them all.
fn quarter_row(upper: &[u8], lower: &[u8], pixels: &mut Vec<Colour>) {
    let mean = |one: u64, other: u64| (one & other) + (((one ^ other) & 0xFEFE_FEFE_FEFE_FEFE) >> 1);
    let pair = |block: &[u8; 16]| {
        let (halves, _) = block.as_chunks::<8>();
        mean(u64::from_le_bytes(halves[0]), u64::from_le_bytes(halves[1]))
    };
    pixels.extend(upper.as_chunks().0.iter().zip(lower.as_chunks().0).map(|(upper, lower)| {
        let both = mean(pair(upper), pair(lower));
        (mean(both, both >> 32) as u32 & 0x00FF_FFFF).to_le_bytes()
    }));
}

fn averaged_row(picture: &Picture, y: usize, scale: usize, sums: &mut [u16], pixels: &mut Vec<Colour>) {
    let rows = (y * scale..(y + 1) * scale).step_by(scale.div_ceil(3));
    let reciprocal = (1_u32 << 16).div_ceil((rows.len() * scale) as u32);
    sums.fill(0);
    for row in rows {
        sums.iter_mut().zip(picture.row(row)).for_each(|(sum, byte)| *sum += u16::from(*byte));
    }
    pixels.extend(sums.as_chunks::<4>().0.chunks_exact(scale).map(|block| {
        let mean = |channel: usize| (block.iter().map(|it| u32::from(it[channel])).sum::<u32>() * reciprocal) >> 16;
        [mean(0), mean(1), mean(2), 0].map(|it| it.min(255) as u8)
    }));
}
