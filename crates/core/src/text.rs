//! Small helpers for text that people read and write.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;

/// `1234567` as `1,234,567`.
pub fn thousands(number: impl ToString) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 run`, `2 runs`.
pub fn count(number: impl ToString, noun: &str) -> String {
    let number = thousands(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A text with its white space as a browser shows it.
pub fn collapsed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Text from a trace, with the control characters that would command a terminal written out.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        // The second kind reverses the text that follows.
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            out.extend(c.escape_debug())
        } else {
            out.push(c)
        }
    }
    out
}

/// A path as text. Bytes that are not UTF-8 are written out, so that two paths stay two.
pub fn path_text(path: &std::path::Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.flat_map(|chunk| [chunk.valid().to_owned(), chunk.invalid().escape_ascii().to_string()]).collect()
}

/// ` (did you mean `x`?)` if one of `known` is close to `wrong`, else nothing.
pub fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(wrong, name), name));
    let best = scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, name)| format!(" (did you mean `{name}`?)")).unwrap_or_default()
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark, and says whether anything had to be replaced.
pub fn decode(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_repaired) = encoding_rs::UTF_8.decode(bytes);
    (text.into_owned(), is_repaired)
}

/// The same as a stream. Bytes that are not UTF-8 pass through, for the caller to report with their line.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Parses TOML that may hold a secret. The parser's own message would quote the line.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, error.message())
    })
}

/// Cuts a text wherever `second` follows `first`, so that a tool which gives the pair a meaning never sees it.
pub fn cut_between(text: &str, first: char, second: char) -> Vec<&str> {
    let pair = String::from_iter([first, second]);
    let cuts = text.match_indices(&pair).map(|(at, _)| at + first.len_utf8());
    let edges: Vec<usize> = [0].into_iter().chain(cuts).chain([text.len()]).collect();
    edges.windows(2).map(|piece| &text[piece[0]..piece[1]]).filter(|piece| !piece.is_empty()).collect()
}

/// Whether `part` stands in `text` and is not just the start or end of a longer word.
pub fn contains_whole(text: &str, part: &str) -> bool {
    text.match_indices(part).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + part.len()..].starts_with(char::is_alphanumeric)
    })
}

/// A text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(text).expect("only a NUL can be refused").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_inflected() {
        assert_eq!([count(1, "run"), count(0, "run"), count(1_234_567, "run")], ["1 run", "0 runs", "1,234,567 runs"]);
    }

    #[test]
    fn escape_codes_do_not_reach_the_terminal() {
        assert_eq!(printable("é\x1b[2J\n"), "é\\u{1b}[2J\\n");
    }
}
