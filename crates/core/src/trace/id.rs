//! Content hashes. They are stored in lakes, so the way they are computed must not change.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

/// A 64-bit content hash, written as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u64);

impl Id {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Id(xxh3_64(bytes.as_ref()))
    }

    /// A hash of this one followed by `next`.
    pub fn then(self, next: u64) -> Self {
        Id::of((u128::from(self.0) << 64 | u128::from(next)).to_le_bytes())
    }

    /// What it displays as, without the cost of formatting.
    pub fn hex(self) -> Hex {
        Hex(std::array::from_fn(|nth| b"0123456789abcdef"[(self.0 >> (60 - 4 * nth)) as usize & 0xF]))
    }

    /// Half of the hash, for where millions are held and a rare collision is harmless.
    pub fn short(self) -> u32 {
        self.0 as u32
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.hex().as_str())
    }
}

/// The digits of an [`Id`].
pub struct Hex([u8; 16]);

impl Hex {
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

/// Hashes a sequence of fields so that no two sequences run together.
#[derive(Default)]
pub struct Digest(Vec<u8>);

impl Digest {
    pub fn with_capacity(bytes: usize) -> Self {
        Digest(Vec::with_capacity(bytes))
    }

    #[inline]
    pub fn number(&mut self, value: u64) -> &mut Self {
        self.0.extend_from_slice(&value.to_le_bytes());
        self
    }

    pub fn text<'a>(&mut self, value: impl Into<Option<&'a str>>) -> &mut Self {
        let Some(value) = value.into() else {
            return self.number(u64::MAX);
        };
        self.number(value.len() as u64);
        self.0.extend_from_slice(value.as_bytes());
        self
    }

    pub fn finish(&self) -> Id {
        Id::of(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_do_not_run_together() {
        let of = |a: Option<&str>, b: Option<&str>| Digest::default().text(a).text(b).finish();
        assert_ne!(of(Some("ab"), Some("c")), of(Some("a"), Some("bc")));
        assert_ne!(of(None, Some("a")), of(Some(""), Some("a")));
    }

    #[test]
    fn the_hash_is_xxh3() {
        assert_eq!(Id::of("").to_string(), "2d06800538d394c2");
    }
}
