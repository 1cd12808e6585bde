//! A cursor over JSON. serde recurses for each level and stops at 128, which real trees exceed.

use std::fmt;

use memchr::memchr2;
use serde::Deserializer;
use serde::de::{IgnoredAny, Visitor};

use super::Doubt;

/// Checks the syntax at any depth, which a `Cursor` takes on trust.
pub fn check(text: &str) -> Result<(), Doubt> {
    let damaged = |error: serde_json::Error| {
        let fault = if error.is_eof() { "is cut off" } else { "is not valid JSON" };
        Doubt::skipped("damaged_file", format!("{fault}: {error}"))
    };
    serde_json::from_str::<IgnoredAny>(text).map(drop).map_err(damaged)
}

/// On text that is cut or is not JSON it yields nonsense, but always comes to an end.
pub struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Cursor { rest: text }
    }

    /// The first byte of the next token. Commas and colons count as white space.
    pub fn peek(&mut self) -> Option<u8> {
        let blanks = self.rest.bytes().take_while(|&byte| is_separator(byte)).count();
        self.rest = &self.rest[blanks..];
        self.rest.bytes().next()
    }

    /// Steps over `bracket` if it comes next.
    pub fn eat(&mut self, bracket: u8) -> bool {
        let is_next = self.peek() == Some(bracket);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    /// The next key of the current object as written, or `None` after leaving the object.
    pub fn key(&mut self) -> Option<&'a str> {
        self.token()?.strip_prefix('"')?.strip_suffix('"')
    }

    /// The next value as written, or `None` after leaving the current list.
    pub fn value(&mut self) -> Option<&'a str> {
        self.peek()?;
        let (start, mut depth) = (self.rest, 0usize);
        loop {
            match self.token()? {
                "{" | "[" => depth += 1,
                "}" | "]" => depth = depth.checked_sub(1)?,
                _ => {}
            }
            if depth == 0 {
                return Some(&start[..start.len() - self.rest.len()]);
            }
        }
    }

    /// The next bracket, string, number or literal.
    pub fn token(&mut self) -> Option<&'a str> {
        let first = self.peek()?;
        let bytes = self.rest.as_bytes();
        let length = match first {
            b'{' | b'}' | b'[' | b']' => 1,
            b'"' => string_length(bytes).unwrap_or(bytes.len()),
            _ => bytes.iter().take_while(|&&byte| !is_separator(byte) && !matches!(byte, b'}' | b']')).count(),
        };
        let token;
        (token, self.rest) = self.rest.split_at(length);
        Some(token)
    }
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t' | b',' | b':')
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The text of a string value, and whether half of a surrogate pair in it became U+FFFD.
pub fn string(value: &str) -> Option<(String, bool)> {
    struct Lenient;

    impl Visitor<'_> for Lenient {
        type Value = (String, bool);

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a string")
        }

        // As bytes, serde_json hands over a lone half as three bytes of which the first is 0xED.
        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
            let (mut text, mut is_repaired) = (String::with_capacity(bytes.len()), false);
            for chunk in bytes.utf8_chunks() {
                text.push_str(chunk.valid());
                if chunk.invalid().first() == Some(&0xed) {
                    text.push(char::REPLACEMENT_CHARACTER);
                    is_repaired = true;
                }
            }
            Ok((text, is_repaired))
        }
    }

    serde_json::Deserializer::from_str(value).deserialize_bytes(Lenient).ok()
}
