//! The perceptual hash of a screenshot. It is stored in the lake, so it uses integers only and must never change.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::{DecoderOptions, JpegScale};

const MAX_PIXELS: usize = 100_000_000;
/// A progressive JPEG has to be held whole, at up to six bytes a pixel.
const MAX_PROGRESSIVE_PIXELS: usize = 25_000_000;
/// JPEG's own limit. It keeps the sums of a `Shrinker` small and within `u32`.
const MAX_SIDE: usize = 65_535;
/// The picture is averaged down to this many cells each way.
const CELLS: usize = 32;
const FREQUENCIES: usize = 8;
/// Cells are in 256ths of a grey level.
const GREY_LEVEL: i64 = 256;
/// 4096 cos(i π / 64) for the first quarter of the circle.
const COSINES: [i64; 33] = [
    4096, 4091, 4076, 4052, 4017, 3973, 3920, 3857, 3784, 3703, 3612, 3513, 3406, 3290, 3166, 3035, 2896, 2751, 2598,
    2440, 2276, 2106, 1931, 1751, 1567, 1380, 1189, 995, 799, 601, 401, 201, 0,
];
/// How far a coefficient must exceed the median: what a sixteenth of a grey level over the whole picture amounts to.
/// Most coefficients of a plain screen are zero but for noise, which would otherwise decide their bits.
const MARGIN: i64 = GREY_LEVEL / 16 * (CELLS as i64 * COSINES[0]).pow(2);

type Cells = [[i64; CELLS]; CELLS];

/// Hashes a PNG or a JPEG so that pictures that look alike differ in few bits. Transparency is ignored.
pub fn perceptual_hash(data: &[u8]) -> Result<i64, String> {
    let cells = match data {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => shrink_png(data),
        [0x89, b'P', b'N', b'G', ..] => {
            Err("is a PNG whose line ends were converted; take it with `adb exec-out`".into())
        }
        [0xff, 0xd8, ..] => shrink_jpeg(data),
        _ => Err("is neither a PNG nor a JPEG".into()),
    };
    cells.map(|cells| hash(&cells))
}

fn shrink_png(data: &[u8]) -> Result<Cells, String> {
    /// The first column and row of each pass, and the steps between them.
    const ADAM7: [[usize; 4]; 7] =
        [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
    let damaged = |error: png::DecodingError| format!("is a damaged PNG: {error}");
    let mut decoder = png::Decoder::new(Cursor::new(data));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height) = check_size(header.width as usize, header.height as usize, MAX_PIXELS)?;
    let passes: &[[usize; 4]] = if header.interlaced { &ADAM7 } else { &[[0, 0, 1, 1]] };
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut shrinker = Shrinker::new(width, height, 1, reader.output_color_type().0.samples());
    for &[left, top, across, down] in passes.iter().filter(|[left, ..]| *left < width) {
        for y in (top..height).step_by(down) {
            let row = reader.next_row().map_err(damaged)?.ok_or("is a damaged PNG: rows are missing")?;
            shrinker.add_row(y, left, across, row.data());
        }
    }
    Ok(shrinker.into_cells())
}

fn shrink_jpeg(data: &[u8]) -> Result<Cells, String> {
    let damaged = |error: zune_jpeg::errors::DecodeErrors| format!("is a damaged JPEG: {}", error.to_string().trim());
    // Without strict mode, a file that is cut would be hashed with a grey lower part.
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(MAX_SIDE).set_max_height(MAX_SIDE);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(data), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let is_progressive = decoder.buffers_all_coefficients() == Some(true);
    check_size(width, height, if is_progressive { MAX_PROGRESSIVE_PIXELS } else { MAX_PIXELS })?;
    // A JPEG stores the mean brightness of each block of 8 by 8, which is enough if a cell spans two or more.
    let (block, scale) = if width.min(height) >= 2 * 8 * CELLS { (8, Some(JpegScale::Eighth)) } else { (1, None) };
    let stores_grey = matches!(decoder.input_colorspace(), Some(ColorSpace::YCbCr | ColorSpace::Luma));
    let colours = if stores_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(colours).jpeg_set_scale(scale));
    let samples = decoder.decode().map_err(damaged)?;
    let mut shrinker = Shrinker::new(width, height, block, colours.num_components());
    for (y, row) in samples.chunks(width.div_ceil(block) * colours.num_components()).enumerate() {
        shrinker.add_row(y, 0, 1, row);
    }
    Ok(shrinker.into_cells())
}

fn check_size(width: usize, height: usize, max_pixels: usize) -> Result<(usize, usize), String> {
    if width == 0 || height == 0 {
        Err("states no size in its header".into())
    } else if width.max(height) > MAX_SIDE || width * height > max_pixels {
        let megapixels = max_pixels / 1_000_000;
        Err(format!("is {width} by {height} pixels; its format may have {megapixels} megapixels, {MAX_SIDE} a side"))
    } else {
        Ok((width, height))
    }
}

/// Averages rows into cells as they are decoded, so that the picture is never whole in memory.
struct Shrinker {
    width: usize,
    height: usize,
    /// The pixels each way that one sample stands for.
    block: usize,
    channels: usize,
    /// For each row of cells, the weighted sum of every channel of every column.
    bands: Vec<Vec<u32>>,
}

impl Shrinker {
    fn new(width: usize, height: usize, block: usize, channels: usize) -> Self {
        Shrinker { width, height, block, channels, bands: vec![vec![0; width.div_ceil(block) * channels]; CELLS] }
    }

    /// Adds the samples of row `y`, which lie in every `step`th column from `left` on.
    fn add_row(&mut self, y: usize, left: usize, step: usize, row: &[u8]) {
        for (band, weight) in overlaps(y, self.block, self.height) {
            // The product fits 16 bits, which makes the loop cheap to vectorise.
            let add = |(sum, &sample): (&mut u32, &u8)| *sum += u32::from(u16::from(sample) * weight);
            let sums = &mut self.bands[band][left * self.channels..];
            if step == 1 {
                sums.iter_mut().zip(row).for_each(add);
            } else {
                let pixels = sums.chunks_mut(self.channels).step_by(step).zip(row.chunks(self.channels));
                pixels.for_each(|(sums, pixel)| sums.iter_mut().zip(pixel).for_each(add));
            }
        }
    }

    fn into_cells(self) -> Cells {
        let mut cells = [[0; CELLS]; CELLS];
        for x in 0..self.width.div_ceil(self.block) {
            for (column, weight) in overlaps(x, self.block, self.width) {
                for (row, band) in cells.iter_mut().zip(&self.bands) {
                    let channel = |nth: usize| i64::from(band[x * self.channels + nth]);
                    // JPEG's weights, in 256ths.
                    let grey = if self.channels < 3 {
                        GREY_LEVEL * channel(0)
                    } else {
                        77 * channel(0) + 150 * channel(1) + 29 * channel(2)
                    };
                    row[column] += grey * i64::from(weight);
                }
            }
        }
        cells.map(|row| row.map(|sum| sum / (self.width * self.height) as i64))
    }
}

/// The cells that sample `nth` covers along a side of `length` pixels, and by how many 32nds of a pixel.
fn overlaps(nth: usize, block: usize, length: usize) -> impl Iterator<Item = (usize, u16)> {
    let [start, end] = [nth, nth + 1].map(|edge| (edge * block).min(length) * CELLS);
    (start / length..end.div_ceil(length))
        .map(move |cell| (cell, (end.min((cell + 1) * length) - start.max(cell * length)) as u16))
}

fn hash(cells: &Cells) -> i64 {
    // Centred on mid-grey, the first coefficient tells a light screen from a dark one.
    let rows = cells.map(|row| low_frequencies(row.map(|cell| cell - 128 * GREY_LEVEL)));
    let columns: [_; FREQUENCIES] = std::array::from_fn(|u| low_frequencies(rows.map(|row| row[u])));
    let coefficients = columns.as_flattened();
    let mut sorted = coefficients.to_vec();
    sorted.sort_unstable();
    let median = sorted[sorted.len() / 2 - 1].midpoint(sorted[sorted.len() / 2]);
    coefficients.iter().fold(0, |bits, &coefficient| bits << 1 | i64::from(coefficient > median + MARGIN))
}

/// The start of the discrete cosine transform.
fn low_frequencies(values: [i64; CELLS]) -> [i64; FREQUENCIES] {
    let cosine = |angle: usize| match angle % 128 {
        angle @ 0..=32 => COSINES[angle],
        angle @ 33..=64 => -COSINES[64 - angle],
        angle @ 65..=96 => -COSINES[angle - 64],
        angle => COSINES[128 - angle],
    };
    std::array::from_fn(|frequency| {
        values.iter().enumerate().map(|(at, value)| value * cosine((2 * at + 1) * frequency)).sum()
    })
}

#[cfg(test)]
mod tests {
    use image::{ImageFormat, Rgb, RgbImage};

    use super::*;

    fn encoded(width: u32, height: u32, format: ImageFormat, grey: impl Fn(u32, u32) -> u32) -> Vec<u8> {
        let picture = RgbImage::from_fn(width, height, |x, y| Rgb([grey(x * 32 / width, y * 32 / height) as u8; 3]));
        let mut data = Cursor::new(Vec::new());
        picture.write_to(&mut data, format).unwrap();
        data.into_inner()
    }

    fn pattern(x: u32, y: u32) -> u32 {
        (x * x + 3 * x * y + 7 * y) % 251
    }

    #[test]
    fn size_and_format_hardly_change_the_hash() {
        // From a floating-point transform of the pattern.
        const HASH: i64 = 0x0002_1c03_1f3f_bf3c;
        assert_eq!(perceptual_hash(&encoded(64, 96, ImageFormat::Png, pattern)), Ok(HASH));
        for (width, height, format) in
            [(301, 533, ImageFormat::Png), (96, 160, ImageFormat::Jpeg), (515, 770, ImageFormat::Jpeg)]
        {
            let hash = perceptual_hash(&encoded(width, height, format, pattern)).unwrap();
            assert!((hash ^ HASH).count_ones() <= 6, "{width}: {hash:x}");
        }
    }

    #[test]
    fn a_flat_screen_is_only_light_or_dark_even_if_dithered() {
        for (width, format, dither) in [(1, ImageFormat::Png, 0), (45, ImageFormat::Png, 1), (45, ImageFormat::Jpeg, 0)]
        {
            let hash = |grey| perceptual_hash(&encoded(width, 77, format, |x, y| grey + (x + y) % 2 * dither));
            assert_eq!((hash(0), hash(250)), (Ok(0), Ok(i64::MIN)));
        }
    }

    #[test]
    fn damaged_and_huge_pictures_are_refused() {
        let [png, mut jpeg] = [ImageFormat::Png, ImageFormat::Jpeg].map(|format| encoded(64, 64, format, pattern));
        assert!(perceptual_hash(&png[..png.len() / 2]).unwrap_err().starts_with("is a damaged PNG"));
        assert!(perceptual_hash(&jpeg[..jpeg.len() / 2]).unwrap_err().starts_with("is a damaged JPEG"));
        assert_eq!(perceptual_hash(b"").unwrap_err(), "is neither a PNG nor a JPEG");
        let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
        jpeg[frame + 5..frame + 9].fill(0x30);
        assert!(perceptual_hash(&jpeg).unwrap_err().starts_with("is 12336 by 12336 pixels"));
    }
}
