//! Reads whole files of text, JSON and pictures as they really arrive, and says what is wrong with those it cannot.

use std::io::Cursor;
use std::path::Path;

use image::{ImageFormat, ImageReader};
use serde::de::DeserializeOwned;
use tracelode_core::text::decode;
use tracelode_core::trace::Id;
use tracelode_formats::{Diagnostic, Diagnostics, json};

use super::input::Input;
use super::recording::{Image, Issue};

/// The largest real screen tree is about 2 MB.
const MAX_FILE_BYTES: u64 = 64 << 20;
const JPEG_SCAN: [u8; 2] = [0xFF, 0xDA];
const JPEG_END: [u8; 2] = [0xFF, 0xD9];

fn content(file: &Input) -> Result<Vec<u8>, Diagnostic> {
    let bytes = file.read(MAX_FILE_BYTES).map_err(|error| Diagnostic::of_error(&error))?;
    if bytes.is_empty() {
        Err(Diagnostic::skipped("empty_file", "is empty; the recorder wrote nothing"))
    } else {
        Ok(bytes)
    }
}

/// The bytes of a file that is neither empty nor past the size limit.
pub(super) fn read_bytes(file: &Input) -> Result<Vec<u8>, Issue> {
    content(file).map_err(|diagnostic| Issue::of(&file.path, diagnostic))
}

fn invalid_text() -> Diagnostic {
    Diagnostic::repaired("invalid_text", "has text that is not valid Unicode; each bad character became U+FFFD")
}

pub(super) fn read_text(file: &Input, diagnostics: &mut Diagnostics) -> Result<String, Diagnostic> {
    let (text, is_repaired) = decode(&content(file)?);
    if is_repaired {
        diagnostics.add(invalid_text());
    }
    Ok(text)
}

/// Parses a JSON file that holds `what`. A repair is added to `issues`.
pub(super) fn read_json<T: DeserializeOwned>(file: &Input, what: &str, issues: &mut Vec<Issue>) -> Result<T, Issue> {
    parse_json(&read_bytes(file)?, &file.path, what, issues)
}

pub(super) fn parse_json<T: DeserializeOwned>(
    bytes: &[u8],
    path: &Path,
    what: &str,
    issues: &mut Vec<Issue>,
) -> Result<T, Issue> {
    // Validating UTF-8 once is quicker than letting the parser do it string by string.
    if let Some(value) = std::str::from_utf8(bytes).ok().and_then(|text| serde_json::from_str(text).ok()) {
        return Ok(value);
    }
    let (text, bad_bytes) = decode(bytes);
    let (value, bad_escapes) =
        json::parse(&text, what).map_err(|cause| Issue::of(path, Diagnostic::skipped("damaged_file", cause)))?;
    issues.extend((bad_bytes || bad_escapes).then(|| Issue::of(path, invalid_text())));
    Ok(value)
}

pub(super) fn read_image(file: &Input) -> Result<Image, Issue> {
    content(file).and_then(image_of).map_err(|diagnostic| Issue::of(&file.path, diagnostic))
}

/// Reads a picture's header. The format is judged by content: real `.png` files hold JPEG.
pub(super) fn image_of(data: Vec<u8>) -> Result<Image, Diagnostic> {
    let damaged = |cause: &dyn std::fmt::Display| {
        Diagnostic::skipped("damaged_screenshot", format!("is not a readable PNG or JPEG: {cause}"))
    };
    let format =
        image::guess_format(&data).ok().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
    let format = format.ok_or_else(|| damaged(&"it starts like neither"))?;
    let (width, height) =
        ImageReader::with_format(Cursor::new(&data), format).into_dimensions().map_err(|error| damaged(&error))?;
    // The header says nothing about the rest, and decoding every picture would be slow.
    let last = |marker: &[u8]| data.windows(marker.len()).rposition(|bytes| bytes == marker);
    let end = if format == ImageFormat::Png { last(b"IEND") } else { last(&JPEG_END) };
    // An embedded thumbnail has an end too, but the main picture's data begins after it.
    if end.is_none_or(|end| format == ImageFormat::Jpeg && data[end..].windows(2).any(|bytes| bytes == JPEG_SCAN)) {
        return Err(damaged(&"it is cut short"));
    }
    Ok(Image { id: Id::of(&data), media_type: format.to_mime_type(), width, height, data })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(bytes: &[u8]) -> Result<(String, usize), String> {
        let mut issues = Vec::new();
        let text = parse_json(bytes, Path::new("f"), "a text", &mut issues).map_err(|issue| issue.message)?;
        Ok((text, issues.len()))
    }

    #[test]
    fn other_encodings_are_read_without_complaint() {
        let utf16: Vec<u8> = "\u{feff}\"é😀\"".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(parse(&utf16), Ok(("é😀".into(), 0)));
        assert_eq!(parse("\u{feff}\"é\"".as_bytes()), Ok(("é".into(), 0)));
    }

    #[test]
    fn broken_characters_are_replaced_and_reported() {
        assert_eq!(parse(br#""\ud83d\ude00 \ud83d \\ud83d \ude00""#), Ok(("😀 \u{fffd} \\ud83d \u{fffd}".into(), 1)));
        assert_eq!(parse(b"\"a\xff\""), Ok(("a\u{fffd}".into(), 1)));
    }

    #[test]
    fn errors_name_the_place_and_the_cause() {
        assert_eq!(parse(b"\n\"abc\\").unwrap_err(), "is cut short: EOF while parsing a string at line 2 column 5");
        assert!(parse(b"12").unwrap_err().starts_with("is not a text: invalid type"));
        assert!(parse("\"\\é".as_bytes()).unwrap_err().starts_with("is not valid JSON"));
    }
}
