//! A decoded screenshot.

use std::io::Cursor;

use image::{ImageReader, Limits};

/// Decoding takes four bytes a pixel, and a copy of them.
const MAX_PIXELS: u64 = 100_000_000;
/// The thesis's squares are 50 pixels on a screen 1080 wide: the least that a finger can hit.
const CELLS_ACROSS: f64 = 1080.0 / 50.0;

/// Rows of red, green, blue and alpha bytes. It has at least one pixel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    width: usize,
    height: usize,
    bytes: Vec<u8>,
}

impl Picture {
    pub fn new(width: usize, height: usize, bytes: Vec<u8>) -> Option<Self> {
        (!bytes.is_empty() && width.checked_mul(height)?.checked_mul(4)? == bytes.len()).then_some(Picture {
            width,
            height,
            bytes,
        })
    }

    /// Reads a PNG or a JPEG. The error says what is wrong with it.
    pub fn decode(file: &[u8]) -> Result<Self, String> {
        let reader = || ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(|error| error.to_string());
        if reader()?.format().is_none() {
            return Err("it is neither a PNG nor a JPEG".into());
        }
        let (width, height) = reader()?.into_dimensions().map_err(|error| error.to_string())?;
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(format!("{width} by {height} is more than {} megapixels", MAX_PIXELS / 1_000_000));
        }
        let mut reader = reader()?;
        reader.limits(Limits::no_limits());
        let image = reader.decode().map_err(|error| error.to_string())?.into_rgba8();
        Picture::new(width as usize, height as usize, image.into_raw()).ok_or_else(|| "it has no pixels".into())
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.bytes[y * self.width * 4..][..self.width * 4]
    }
}

/// The side of the smallest target on a screen of this size.
pub(super) fn cell_side((width, height): (usize, usize)) -> usize {
    let short = width.min(height);
    // A strip would otherwise have a cell for nearly every pixel.
    ((short as f64 / CELLS_ACROSS + 1e-6) as usize).max(width.max(height) / 256).clamp(1, short.max(1))
}

/// A screenshot's pixels to a unit of its tree: iOS measures in points, and a recorder may shrink its pictures. A tree
/// that is only a little smaller, or of another shape, is that of a dialog.
pub fn zoom(picture: (usize, usize), tree: (i32, i32)) -> f64 {
    let (across, down) = (picture.0 as f64 / f64::from(tree.0), picture.1 as f64 / f64::from(tree.1));
    let is_even = tree.0 > 0 && tree.1 > 0 && (across / down - 1.0).abs() < 0.02;
    if is_even && !(0.9..1.9).contains(&across) { across } else { 1.0 }
}
