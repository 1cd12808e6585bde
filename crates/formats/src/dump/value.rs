//! The text of an attribute. Android's writers put out references that XML forbids, so strict decoding will not do.

use std::borrow::Cow;

/// A correction that an element needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    NoCharacter,
    BareAmpersand,
    StrayText,
    Bounds,
    Flag,
}

impl Repair {
    pub fn problem_and_cause(self) -> (&'static str, &'static str) {
        match self {
            Repair::NoCharacter => ("invalid_text", "a reference to half an emoji or to no character became U+FFFD"),
            Repair::BareAmpersand => ("invalid_text", "an `&` that starts no known reference was kept as written"),
            Repair::StrayText => ("invalid_text", "text between the elements was ignored"),
            Repair::Bounds => ("invalid_value", "bounds that are not four numbers became zeros"),
            Repair::Flag => ("invalid_value", "a flag that is neither true nor false was ignored"),
        }
    }
}

/// Resolves references, and turns literal tabs and line ends into spaces as XML requires.
pub fn decode<'a>(raw: &'a str, repairs: &mut Vec<Repair>) -> Cow<'a, str> {
    let find_special = |text: &str| text.bytes().position(|byte| matches!(byte, b'&' | b'\t' | b'\n' | b'\r'));
    let (mut text, mut rest) = (String::new(), raw);
    while let Some(at) = find_special(rest) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let letter;
        (letter, rest) = if rest.starts_with('&') {
            resolve(rest, repairs)
        } else {
            // Old versions of adb turn CRLF into CRCRLF.
            (' ', rest.strip_prefix("\r\r\n").or(rest.strip_prefix("\r\n")).unwrap_or(&rest[1..]))
        };
        text.push(letter);
    }
    if text.is_empty() { Cow::Borrowed(raw) } else { Cow::Owned(text + rest) }
}

/// The character that the `&` at the start of `text` stands for, and what follows it.
fn resolve<'a>(text: &'a str, repairs: &mut Vec<Repair>) -> (char, &'a str) {
    let Some((mut code, mut rest)) = reference(text) else {
        repairs.push(Repair::BareAmpersand);
        return ('&', &text[1..]);
    };
    if let (0xd800..0xdc00, Some((low @ 0xdc00..0xe000, after))) = (code, reference(rest)) {
        (code, rest) = (0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00), after);
    }
    let letter = char::from_u32(code);
    repairs.extend(letter.is_none().then_some(Repair::NoCharacter));
    (letter.unwrap_or(char::REPLACEMENT_CHARACTER), rest)
}

fn reference(text: &str) -> Option<(u32, &str)> {
    let text = text.strip_prefix('&')?;
    let (name, rest) = text.split_at(text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'#')?);
    let code = match name.as_bytes() {
        b"amp" => '&'.into(),
        b"lt" => '<'.into(),
        b"gt" => '>'.into(),
        b"quot" => '"'.into(),
        b"apos" => '\''.into(),
        [b'#', b'x' | b'X', ..] => u32::from_str_radix(&name[2..], 16).ok()?,
        [b'#', ..] => name[1..].parse().ok()?,
        _ => return None,
    };
    Some((code, rest.strip_prefix(';')?))
}
