//! Colours as the bits of one word, which is all that the pass over every event needs.

use super::colouring::Flows;
use super::heap::{Palette, Sink};

pub(super) struct Bits;

/// Moves the bits of `word` that `mask` selects next to each other.
fn gather(word: u64, mut mask: u64) -> u64 {
    let (mut gathered, mut place) = (0, 0);
    while word & mask != 0 {
        gathered |= (word >> mask.trailing_zeros() & 1) << place;
        (mask, place) = (mask & (mask - 1), place + 1);
    }
    gathered
}

impl Palette for Bits {
    type Dye = u64;
    type Ending = Flows;
    const NESTS: bool = true;

    fn parameter(&mut self, bit: u64) -> u64 {
        bit
    }

    fn join(&mut self, a: u64, b: u64) -> u64 {
        a | b
    }

    fn keep(&self, dye: u64, bits: u64) -> u64 {
        dye & bits
    }

    fn beyond(&mut self, dye: u64, known: u64) -> u64 {
        dye & !known
    }

    fn ending(&mut self, bits: u64, sinks: &[Sink<u64>]) -> Flows {
        let flows = |(port, sink): (usize, &Sink<u64>)| match gather(sink.own | sink.stored, bits) {
            0 => 0,
            sources => sources & !Sink::itself(sinks, port),
        };
        sinks.iter().enumerate().map(flows).collect()
    }
}
