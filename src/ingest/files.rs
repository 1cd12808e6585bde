//! Reads JSON and image files as they really arrive, and says what is wrong with those it cannot.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use image::{ImageFormat, ImageReader};
use serde::de::DeserializeOwned;

use super::recording::{Image, Issue, Severity};
use crate::text::decode;
use crate::trace::Id;

/// The largest real screen tree is about 2 MB.
const MAX_FILE_BYTES: u64 = 64 << 20;
const JPEG_SCAN: [u8; 2] = [0xFF, 0xDA];
const JPEG_END: [u8; 2] = [0xFF, 0xD9];

fn skipped(problem: &'static str, path: &Path, message: impl Into<String>) -> Issue {
    Issue::new(Severity::Skipped, problem, path, message)
}

/// The bytes of a file that is neither empty nor past the size limit.
pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, Issue> {
    let unreadable = |error: std::io::Error| skipped("unreadable_file", path, format!("cannot be read: {error}"));
    let metadata = path.metadata().map_err(unreadable)?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(skipped("unreadable_file", path, "is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        let message = format!("has {} bytes; the limit is {} MiB", metadata.len(), MAX_FILE_BYTES >> 20);
        return Err(skipped("too_large", path, message));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.is_empty() {
        return Err(skipped("empty_file", path, "is empty; the recorder wrote nothing"));
    }
    Ok(bytes)
}

/// Parses a JSON file that holds `what`. A repair is added to `issues`.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path, what: &str, issues: &mut Vec<Issue>) -> Result<T, Issue> {
    parse_json(&read_bytes(path)?, path, what, issues)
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
    let (text, bad_escapes) = without_lone_surrogates(&text);
    let value = serde_json::from_str(&text).map_err(|error| {
        let how = match error.classify() {
            serde_json::error::Category::Eof => "is cut short".to_owned(),
            serde_json::error::Category::Data => format!("is not {what}"),
            _ => "is not valid JSON".to_owned(),
        };
        skipped("damaged_file", path, format!("{how}: {}", abridged(&error.to_string())))
    })?;
    if bad_bytes || bad_escapes {
        let message = "has text that is not valid Unicode; each bad character became U+FFFD";
        issues.push(Issue::new(Severity::Repaired, "invalid_text", path, message));
    }
    Ok(value)
}

/// The parser quotes an unexpected string whole, and ends with the place.
fn abridged(message: &str) -> String {
    const KEPT_AT_EACH_END: usize = 100;
    let (head, tail) = (message.floor_char_boundary(KEPT_AT_EACH_END), message.len().saturating_sub(KEPT_AT_EACH_END));
    if tail <= head {
        message.to_owned()
    } else {
        format!("{}…{}", &message[..head], &message[message.ceil_char_boundary(tail)..])
    }
}

/// Android cuts text in the middle of an emoji, and Python writes the half out as an escape.
fn without_lone_surrogates(json: &str) -> (String, bool) {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut out, mut rest, mut replaced) = (String::with_capacity(json.len()), json, false);
    while let Some(at) = rest.find('\\') {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let length = match unit(rest) {
            Some(0xD800..=0xDBFF) if matches!(unit(&rest[6..]), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                out.push_str("\\ufffd");
                (rest, replaced) = (&rest[6..], true);
                continue;
            }
            _ => rest.ceil_char_boundary(2),
        };
        out.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    (out + rest, replaced)
}

/// Reads a picture's header. The format is judged by content: real `.png` files hold JPEG.
pub(super) fn read_image(path: &Path) -> Result<Image, Issue> {
    let data = read_bytes(path)?;
    let damaged = |cause: &dyn std::fmt::Display| {
        skipped("damaged_screenshot", path, format!("is not a readable PNG or JPEG: {cause}"))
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
