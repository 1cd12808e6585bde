//! Blacks out the parts of a screenshot that show a secret.

use std::io::Cursor;

use image::{ImageFormat, ImageResult, Rgb};
use tracelode_core::secrets::Blackout;

/// Letters can reach a little past their widget.
const MARGIN: f64 = 2.0;

/// The picture as a PNG. If a widget was saved without its bounds, all of it is black.
pub fn apply(blackout: &Blackout, picture: &[u8]) -> ImageResult<Vec<u8>> {
    let mut image = image::load_from_memory(picture)?.into_rgb8();
    let (width, height) = (f64::from(image.width()), f64::from(image.height()));
    // A narrower tree is that of a dialog, or is in other units than the picture. Both readings are covered.
    for zoom in [1.0, if blackout.width > 0 { width / f64::from(blackout.width) } else { 1.0 }] {
        for &area in &blackout.areas {
            let [x1, y1, x2, y2] = match area {
                [0, 0, 0, 0] => [0.0, 0.0, width, height],
                _ => area.map(|edge| f64::from(edge) * zoom),
            };
            for y in (y1 - MARGIN) as u32..(y2 + MARGIN).min(height) as u32 {
                for x in (x1 - MARGIN) as u32..(x2 + MARGIN).min(width) as u32 {
                    image.put_pixel(x, y, Rgb([0; 3]));
                }
            }
        }
    }
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png).map(|()| png.into_inner())
}
