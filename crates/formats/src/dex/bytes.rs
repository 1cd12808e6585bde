//! Reads the numbers of a DEX file, and never past its end.

use std::cell::Cell;
use std::fmt;

/// What is wrong with a file, and at which byte.
#[derive(Debug, PartialEq)]
pub struct Damage {
    pub at: usize,
    pub cause: String,
}

pub(super) type Read<T> = Result<T, Damage>;

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "byte {}: {}", self.at, self.cause)
    }
}

/// Many items may point at one, so a small file could otherwise stand for gigabytes.
pub(super) struct Budget(Cell<usize>);

impl Budget {
    const TIMES_THE_FILE: usize = 32;

    pub fn of(file: &[u8]) -> Self {
        Budget(Cell::new(file.len() * Self::TIMES_THE_FILE))
    }

    pub fn spend(&self, bytes: usize, at: usize) -> Read<()> {
        let cause = || format!("the file's items repeat to over {} times its size", Self::TIMES_THE_FILE);
        self.0.set(self.0.get().checked_sub(bytes).ok_or_else(|| Damage { at, cause: cause() })?);
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    file: &'a [u8],
    pub at: usize,
    /// What is being read, for a message.
    what: &'static str,
    budget: &'a Budget,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8], budget: &'a Budget) -> Self {
        Cursor { file, at: 0, what: "the header", budget }
    }

    pub fn to(self, at: impl TryInto<usize>, what: &'static str) -> Self {
        Cursor { at: at.try_into().unwrap_or(usize::MAX), what, ..self }
    }

    pub fn damage(&self, cause: impl fmt::Display) -> Damage {
        Damage { at: self.at, cause: format!("{} {cause}", self.what) }
    }

    pub fn spend(&self, bytes: usize) -> Read<()> {
        self.budget.spend(bytes, self.at)
    }

    pub fn bytes(&mut self, count: usize) -> Read<&'a [u8]> {
        let bytes = self.file.get(self.at..).and_then(|rest| rest.get(..count));
        let bytes = bytes.ok_or_else(|| self.damage("runs past the end of the file"))?;
        self.spend(count)?;
        self.at += count;
        Ok(bytes)
    }

    pub fn until_zero(&mut self) -> Read<&'a [u8]> {
        self.bytes(self.file.get(self.at..).and_then(|rest| memchr::memchr(0, rest)).unwrap_or(usize::MAX))
    }

    pub fn u8(&mut self) -> Read<u8> {
        Ok(self.bytes(1)?[0])
    }

    pub fn u16(&mut self) -> Read<u16> {
        self.bytes(2).map(|bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
    }

    pub fn u32(&mut self) -> Read<u32> {
        self.bytes(4).map(|bytes| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]))
    }

    /// The value, and the number of its bits.
    fn leb128(&mut self) -> Read<(u32, u32)> {
        let mut value = 0;
        for shift in (0..35).step_by(7) {
            let byte = self.u8()?;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok((value, shift + 7));
            }
        }
        Err(self.damage("has a number of more than five bytes"))
    }

    pub fn unsigned(&mut self) -> Read<u32> {
        Ok(self.leb128()?.0)
    }

    pub fn signed(&mut self) -> Read<i32> {
        let (value, bits) = self.leb128()?;
        let unused = 32_u32.saturating_sub(bits);
        Ok((value << unused).cast_signed() >> unused)
    }
}
