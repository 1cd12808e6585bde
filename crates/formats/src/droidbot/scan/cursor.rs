//! Reads the plain JSON values that recorders write, and leaves any other value to serde_json.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;

/// Both `i64` and `f64` hold a number of this many digits exactly.
const MAX_DIGITS: usize = 15;
/// Real files nest three deep. The limit keeps the stack small.
const MAX_DEPTH: usize = 8;

/// The unread rest of a file. A method gives `None` if it finds anything but what it reads.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

/// The number of bytes before the first quote, backslash, control character or byte that is not ASCII.
#[inline]
fn plain_length(bytes: &[u8]) -> Option<usize> {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let (words, tail) = bytes.as_chunks::<8>();
    for (nth, word) in words.iter().enumerate() {
        // A subtraction sets the top bit of a byte that is too small. Its borrow only disturbs later bytes.
        let word = u64::from_le_bytes(*word);
        let equals = |byte: u8| (word ^ each(byte)).wrapping_sub(each(1));
        let stops = (equals(b'"') | equals(b'\\') | word.wrapping_sub(each(b' ')) | word) & each(0x80);
        if stops != 0 {
            return Some(8 * nth + stops.trailing_zeros() as usize / 8);
        }
    }
    tail.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ' | 0x80..)).map(|at| 8 * words.len() + at)
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn skip_space(&mut self) {
        let mut bytes = self.0;
        while let [b' ' | b'\n' | b'\r' | b'\t', rest @ ..] = bytes {
            bytes = rest;
            while let Some(rest) = bytes.strip_prefix(b"    ") {
                bytes = rest;
            }
        }
        self.0 = bytes;
    }

    /// Steps over `bytes` if they come next. Comparing both ends saves a call for the usual length of a key.
    #[inline]
    pub fn take(&mut self, bytes: &[u8]) -> bool {
        let Some((next, rest)) = self.0.split_at_checked(bytes.len()) else { return false };
        let is_next = match bytes.len() {
            16..=32 => next.first_chunk::<16>() == bytes.first_chunk() && next.last_chunk::<16>() == bytes.last_chunk(),
            _ => next == bytes,
        };
        if is_next {
            self.0 = rest;
        }
        is_next
    }

    /// Steps over `mark` if it comes next but for space.
    #[inline]
    pub fn take_mark(&mut self, mark: u8) -> bool {
        self.skip_space();
        self.take(&[mark])
    }

    #[inline]
    pub fn expect(&mut self, mark: u8) -> Option<()> {
        self.take_mark(mark).then_some(())
    }

    /// What has been read since `earlier`.
    pub fn since(&self, earlier: Self) -> &'a [u8] {
        &earlier.0[..earlier.0.len() - self.0.len()]
    }

    #[cold]
    fn delegate<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_slice(self.0).into_iter();
        let value = values.next()?.ok()?;
        let (read, rest) = self.0.split_at(values.byte_offset());
        // serde_json does not check the texts that it skips.
        str::from_utf8(read).ok()?;
        self.0 = rest;
        Some(value)
    }

    /// A string of printable ASCII without escapes. The cursor stays where it is for any other.
    #[inline]
    fn plain_text(&mut self) -> Option<&'a [u8]> {
        let inside = self.0.strip_prefix(b"\"")?;
        let (text, rest) = inside.split_at(plain_length(inside)?);
        self.0 = rest.strip_prefix(b"\"")?;
        Some(text)
    }

    /// A short whole number. The cursor stays where it is for any other.
    #[inline]
    fn plain_number(&mut self) -> Option<i64> {
        let unsigned = self.0.strip_prefix(b"-");
        let bytes = unsigned.unwrap_or(self.0);
        let (digits, rest) = bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let has_odd_zero = digits.first()? == &b'0' && (digits.len() > 1 || unsigned.is_some());
        if has_odd_zero || digits.len() > MAX_DIGITS || matches!(rest.first(), Some(b'.' | b'e' | b'E')) {
            return None;
        }
        self.0 = rest;
        let size = digits.iter().fold(0, |size, digit| 10 * size + i64::from(digit - b'0'));
        Some(if unsigned.is_some() { -size } else { size })
    }

    pub fn text(&mut self) -> Option<Cow<'a, str>> {
        match self.plain_text() {
            Some(text) => str::from_utf8(text).ok().map(Cow::Borrowed),
            None => self.delegate(),
        }
    }

    pub fn integer(&mut self) -> Option<i64> {
        self.plain_number().or_else(|| self.delegate())
    }

    pub fn float(&mut self) -> Option<f64> {
        self.plain_number().map(|number| number as f64).or_else(|| self.delegate())
    }

    #[inline]
    pub fn flag(&mut self) -> Option<bool> {
        if self.take(b"false") { Some(false) } else { self.take(b"true").then_some(true) }
    }

    #[allow(clippy::option_option)] // The inner `None` is `null`.
    pub fn nullable<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.take(b"null") { Some(None) } else { read(self).map(Some) }
    }

    /// An array of exactly two.
    pub fn pair<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<[T; 2]> {
        let mut after = |mark| {
            self.expect(mark)?;
            self.skip_space();
            read(self)
        };
        let pair = [after(b'[')?, after(b',')?];
        self.expect(b']').map(|()| pair)
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        self.expect(b'[')?;
        let mut items = Vec::new();
        while !self.take_mark(b']') {
            if !items.is_empty() {
                self.expect(b',')?;
                self.skip_space();
            }
            items.push(read(self)?);
        }
        Some(items)
    }

    /// Goes from an object's `{`, or from the end of a value in it, to the next value, and gives that value's key.
    #[allow(clippy::option_option)] // The inner `None` is the object's end.
    pub fn key(&mut self, is_first: bool) -> Option<Option<&'a [u8]>> {
        if self.take_mark(b'}') {
            return Some(None);
        }
        if !is_first {
            self.expect(b',')?;
            self.skip_space();
        }
        let key = self.plain_text()?;
        self.expect(b':')?;
        self.skip_space();
        Some(Some(key))
    }

    /// Steps over any value.
    pub fn skip(&mut self) -> Option<()> {
        self.skip_nested(0)
    }

    fn skip_nested(&mut self, depth: usize) -> Option<()> {
        let is_skipped = match self.0.first()? {
            b'"' => self.plain_text().is_some(),
            b'[' if depth < MAX_DEPTH => return self.list(|item| item.skip_nested(depth + 1)).map(drop),
            b't' | b'f' | b'n' => self.nullable(Self::flag).is_some(),
            _ => self.plain_number().is_some(),
        };
        if is_skipped { Some(()) } else { self.delegate().map(|IgnoredAny| ()) }
    }
}
