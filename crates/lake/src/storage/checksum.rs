//! The checksums of a data file: one of all its bytes, and one of each block, so that a part can be checked alone.

use std::fmt::Write;
use std::io::{self, Read};
use std::ops::Range;

use tracelode_core::trace::Id;
use xxhash_rust::xxh3::Xxh3;

use super::DataFile;

/// One word then says which blocks have been checked, and the manifest stays small.
const MAX_BLOCKS: u64 = u64::BITS as u64;
const MIN_BLOCK_BYTES: u64 = 64 << 10;
/// Of a block's checksum.
const DIGITS: usize = 8;

fn block_bytes(file_bytes: u64) -> u64 {
    file_bytes.div_ceil(MAX_BLOCKS).max(MIN_BLOCK_BYTES)
}

/// The `checksum` and the `blocks` of a [`DataFile`] with this content and length.
pub(crate) fn of(mut content: impl Read, bytes: u64) -> io::Result<(String, String)> {
    let (mut whole, mut blocks, mut block) = (Xxh3::new(), String::new(), Vec::new());
    let size = block_bytes(bytes);
    for _ in 0..bytes.div_ceil(size) {
        block.clear();
        content.by_ref().take(size).read_to_end(&mut block)?;
        whole.update(&block);
        if bytes > size {
            let _ = write!(blocks, "{:0DIGITS$x}", Id::of(&block).short());
        }
    }
    Ok((Id(whole.digest()).to_string(), blocks))
}

impl DataFile {
    /// The numbers of the blocks that hold these bytes.
    pub(crate) fn blocks_of(&self, bytes: &Range<u64>) -> Range<u64> {
        let size = block_bytes(self.bytes);
        if bytes.is_empty() { 0..0 } else { bytes.start / size..bytes.end.div_ceil(size) }
    }

    pub(crate) fn block(&self, nth: u64) -> Range<u64> {
        let size = block_bytes(self.bytes);
        nth * size..self.bytes.min((nth + 1) * size)
    }

    pub(crate) fn is_sound(&self, nth: u64, block: &[u8]) -> bool {
        let (found, start) = (Id::of(block), nth as usize * DIGITS);
        match self.blocks.get(start..start + DIGITS) {
            Some(expected) => u32::from_str_radix(expected, 16) == Ok(found.short()),
            None => found.hex().as_str() == self.checksum,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flipped_bit_spoils_its_block_and_no_other() {
        for bytes in [1, 65_536, 65_537, 5_000_000] {
            let mut content: Vec<u8> = (0..bytes).map(|at| (at % 251) as u8).collect();
            let (checksum, blocks) = of(content.as_slice(), bytes).unwrap();
            let file = DataFile { bytes, checksum, blocks, ..DataFile::default() };
            content[bytes as usize / 2] ^= 1;
            let all = file.blocks_of(&(0..bytes));
            assert!(all.end <= MAX_BLOCKS);
            let is_damaged = |&nth: &u64| {
                let Range { start, end } = file.block(nth);
                !file.is_sound(nth, &content[start as usize..end as usize])
            };
            let flipped = file.blocks_of(&(bytes / 2..bytes / 2 + 1));
            assert_eq!(Vec::from_iter(all.filter(is_damaged)), Vec::from_iter(flipped));
        }
    }
}
