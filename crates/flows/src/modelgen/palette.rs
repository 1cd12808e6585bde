//! What the heap asks of a way to hold sets of colours.

use tracelode_core::trace::VALUE;

use super::colouring::{Basis, Slot};

/// Sets of colours, where each parameter of each open invocation has one of 64 bits.
pub(super) trait Palette {
    type Dye: Copy + Default + PartialEq;
    type Ending;
    /// Whether invocations inside the outermost one get colours of their own.
    const NESTS: bool;

    fn at(&mut self, _seq: u64) {}

    fn parameter(&mut self, bit: u64) -> Self::Dye;

    fn join(&mut self, a: Self::Dye, b: Self::Dye) -> Self::Dye;

    /// Only the colours that have these bits.
    fn keep(&self, dye: Self::Dye, bits: u64) -> Self::Dye;

    /// What `dye` adds to `known`; the default if nothing.
    fn beyond(&mut self, dye: Self::Dye, known: Self::Dye) -> Self::Dye;

    fn pass(&mut self, dye: Self::Dye, _basis: Basis) -> Self::Dye {
        dye
    }

    /// The colours of what has been in `slot` since before the invocation, given those of its holder.
    fn follow(&mut self, holder: Self::Dye, _slot: Slot) -> Self::Dye {
        holder
    }

    fn stored(&mut self, _holder: u64, _slot: Slot, _dye: Self::Dye) {}

    fn linked(&mut self, _holder: u64, _slot: Slot, _object: u64) {}

    /// `sinks` are the parameters with what was stored in them, and then the result with its own colours and that.
    fn ending(&mut self, bits: u64, sinks: &[Sink<Self::Dye>]) -> Self::Ending;
}

#[derive(Clone)]
pub(super) struct Sink<D> {
    pub object: u64,
    pub own: D,
    pub stored: D,
}

impl<D> Sink<D> {
    /// A bit for each parameter that is the sink at `port`. What an object gives to itself is no flow.
    pub fn itself(sinks: &[Self], port: usize) -> u64 {
        let parameters = &sinks[..sinks.len() - 1];
        let Some(own) = parameters.get(port) else { return 0 };
        let same = parameters.iter().map(|other| other.object == own.object && own.object != VALUE);
        same.enumerate().fold(1 << port, |bits, (nth, same)| bits | u64::from(same) << nth)
    }
}
