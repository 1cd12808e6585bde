//! What the heap asks of a way to hold sets of colours.

use tracelode_core::trace::VALUE;

use super::colouring::{Basis, Slot};

/// Sets of colours, where each parameter of each open invocation has one of 64 bits.
pub(super) trait Palette: Default {
    type Label: Copy + Default + PartialEq;
    type Ending;
    /// Whether invocations inside the outermost one get colours of their own.
    const NESTS: bool;

    fn at(&mut self, _seq: u64) {}

    fn parameter(&mut self, bit: u64) -> Self::Label;

    fn join(&mut self, a: Self::Label, b: Self::Label) -> Self::Label;

    /// Only the colours that have these bits.
    fn keep(&self, label: Self::Label, bits: u64) -> Self::Label;

    /// What `label` adds to `known`; the default if nothing.
    fn beyond(&mut self, label: Self::Label, known: Self::Label) -> Self::Label;

    fn pass(&mut self, label: Self::Label, _basis: Basis) -> Self::Label {
        label
    }

    /// The colours of what has been in `slot` since before the invocation, given those of its holder.
    fn follow(&mut self, holder: Self::Label, _slot: Slot) -> Self::Label {
        holder
    }

    fn stored(&mut self, _holder: u64, _slot: Slot, _dye: Self::Label) {}

    fn linked(&mut self, _holder: u64, _slot: Slot, _object: u64) {}

    /// `sinks` are the parameters with what was stored in them, and then the result with its own colours and that.
    fn ending(&mut self, bits: u64, sinks: &[Sink<Self::Label>]) -> Self::Ending;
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
