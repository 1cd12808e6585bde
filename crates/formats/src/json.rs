//! JSON as recorders write it, with errors that name the place and the cause.

use serde::de::DeserializeOwned;
use serde_json::error::Category;

/// Parses text that holds `what`, and says whether half an emoji had to be replaced.
pub fn parse<T: DeserializeOwned>(text: &str, what: &str) -> Result<(T, bool), String> {
    if let Ok(value) = serde_json::from_str(text) {
        return Ok((value, false));
    }
    let (text, is_repaired) = without_lone_surrogates(text);
    serde_json::from_str(&text).map(|value| (value, is_repaired)).map_err(|error| {
        let how = match error.classify() {
            Category::Eof => "is cut short".to_owned(),
            Category::Data => format!("is not {what}"),
            _ => "is not valid JSON".to_owned(),
        };
        format!("{how}: {}", abridged(&error.to_string()))
    })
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
