//! Colours as the bits of one word, which is all that the pass over every event needs.

use super::colouring::Flows;
use super::palette::{Palette, Sink};

#[derive(Default)]
pub(super) struct Bits;

/// Moves the bits of `word` that `mask` selects next to each other.
#[inline]
fn gather(word: u64, mut mask: u64) -> u64 {
    let lowest = mask.trailing_zeros();
    // They are neighbours already, unless an outer invocation has been given up.
    if (mask >> lowest) & (mask >> lowest).wrapping_add(1) == 0 {
        return (word & mask) >> lowest;
    }
    let (mut gathered, mut place) = (0, 0);
    while word & mask != 0 {
        gathered |= (word >> mask.trailing_zeros() & 1) << place;
        (mask, place) = (mask & (mask - 1), place + 1);
    }
    gathered
}

impl Palette for Bits {
    type Label = u64;
    type Ending = Flows;
    const NESTS: bool = true;

    fn parameter(&mut self, bit: u64) -> u64 {
        bit
    }

    fn join(&mut self, a: u64, b: u64) -> u64 {
        a | b
    }

    fn keep(&self, label: u64, bits: u64) -> u64 {
        label & bits
    }

    fn beyond(&mut self, label: u64, known: u64) -> u64 {
        label & !known
    }

    #[inline]
    fn ending(&mut self, bits: u64, sinks: &[Sink<u64>]) -> Flows {
        let mut flows = Flows::new();
        for (port, sink) in sinks.iter().enumerate() {
            let sources = gather(sink.own | sink.stored, bits);
            flows.push(if sources == 0 { 0 } else { sources & !Sink::itself(sinks, port) });
        }
        flows
    }
}
