//! Pixels in a few colours.

use font8x8::{BASIC_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};

use super::geometry::{GLYPH, HEIGHT, WIDTH};

#[derive(Clone, Copy)]
pub(super) enum Colour {
    Paper,
    Ink,
    Grey,
    Rule,
    Accent,
    Tint,
    Alarm,
    Shade,
}

/// Red, green and blue of each [`Colour`].
const PALETTE: [[u8; 3]; 8] = [
    [255, 255, 255],
    [32, 33, 36],
    [112, 117, 122],
    [218, 220, 224],
    [40, 84, 170],
    [224, 233, 250],
    [197, 34, 31],
    [120, 124, 132],
];

pub(super) struct Canvas {
    pixels: Vec<u8>,
    palette: Vec<[u8; 3]>,
}

impl Canvas {
    pub fn new(background: Colour) -> Canvas {
        Canvas { pixels: vec![background as u8; (WIDTH * HEIGHT) as usize], palette: PALETTE.into() }
    }

    pub fn fill(&mut self, bounds: [i32; 4], colour: Colour) {
        self.fill_by_number(bounds, colour as u8);
    }

    /// Once the palette is full, a further colour is grey.
    pub fn fill_with(&mut self, bounds: [i32; 4], colour: [u8; 3]) {
        if !self.palette.contains(&colour) && self.palette.len() < 256 {
            self.palette.push(colour);
        }
        let number = self.palette.iter().position(|known| *known == colour);
        self.fill_by_number(bounds, number.map_or(Colour::Grey as u8, |number| number as u8));
    }

    fn fill_by_number(&mut self, [left, top, right, bottom]: [i32; 4], number: u8) {
        let (left, right) = (left.clamp(0, WIDTH), right.clamp(0, WIDTH));
        for y in top.max(0)..bottom.min(HEIGHT) {
            self.pixels[(y * WIDTH + left) as usize..(y * WIDTH + right.max(left)) as usize].fill(number);
        }
    }

    /// Fills a box whose corners are cut to this radius.
    pub fn rounded(&mut self, [left, top, right, bottom]: [i32; 4], radius: i32, colour: Colour) {
        for y in top..bottom {
            let rise = (radius - (y - top).min(bottom - 1 - y)).max(0);
            let inset = radius - (radius * radius - rise * (rise - 1)).isqrt();
            self.fill([left + inset, y, right - inset, y + 1], colour);
        }
    }

    /// Writes what fits of a line between two sides, centred on `middle`.
    pub fn write(&mut self, text: &str, [left, right]: [i32; 2], middle: i32, scale: i32, colour: Colour) {
        let size = GLYPH * scale;
        for (column, c) in (0..(right - left) / size).zip(text.chars()) {
            let c = if c == '•' { '*' } else { c };
            let glyph = BASIC_FONTS.get(c).or_else(|| LATIN_FONTS.get(c)).or_else(|| GREEK_FONTS.get(c));
            let missing = [0x7e, 0x42, 0x42, 0x42, 0x42, 0x42, 0x7e, 0];
            for (row, bits) in (0..).zip(glyph.unwrap_or(missing)) {
                for bit in (0..GLYPH).filter(|bit| bits >> bit & 1 == 1) {
                    let (x, y) = (left + column * size + bit * scale, middle - size / 2 + row * scale);
                    self.fill([x, y, x + scale, y + scale], colour);
                }
            }
        }
    }

    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(self.palette.as_flattened());
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels)?;
        writer.finish()?;
        Ok(bytes)
    }
}
