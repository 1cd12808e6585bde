//! Applies the effect of a call into code that was not recorded.

use smallvec::SmallVec;
use tracelode_core::trace::{Relation, VALUE};

use super::Machine;
use crate::modelgen::colouring::{Basis, Colouring, Slot, Value};
use crate::modelgen::holes::{Effect, End};
use crate::modelgen::program::{Call, MODEL_MARK, WORST_CASE_MARK};

impl<C: Colouring> Machine<'_, C> {
    /// All that a hole may hand to a callback, or throw.
    pub(super) fn pool(&mut self, call: &Call, base: usize, gathered: C::Label) -> C::Label {
        let (sources, basis): (SmallVec<[usize; 8]>, _) = match &call.effect {
            Effect::WorstCase => ((0..call.operands.len()).collect(), Basis::Assumed),
            Effect::Model { flows, .. } => {
                (flows.iter().filter(|flow| !flow.is_implicit()).map(|flow| flow.from).collect(), Basis::Modelled)
            }
        };
        let label = sources.into_iter().fold(gathered, |label, at| {
            let contents = self.colouring.contents(self.registers[base + usize::from(call.operands[at])]);
            self.colouring.join(label, contents)
        });
        self.colouring.pass(label, basis)
    }

    pub(super) fn fill_hole(
        &mut self,
        call: &Call,
        gathered: C::Label,
        met_from: usize,
        object: u64,
        throws: bool,
    ) -> Value<C::Label> {
        let operands: SmallVec<[_; 8]> = call.operands.iter().map(|&from| self.get(from)).collect();
        let Effect::Model { flows, links } = &call.effect else {
            self.touched |= 1 << WORST_CASE_MARK;
            let label = self.pool(call, self.base, gathered);
            let objects = operands.iter().filter(|operand| operand.is_object());
            objects.clone().for_each(|&operand| self.colouring.pour(operand, label));
            let result = self.colouring.arrive(object, label);
            // A ring of references is as good as all pairs. An exception joins it only to be read.
            let returned = (result.is_object() && !throws).then_some(object);
            let ring = objects.map(|it| it.object).chain(self.met[met_from..].iter().copied()).chain(returned);
            ring.clone()
                .zip(ring.cycle().skip(1))
                .for_each(|(holder, next)| self.colouring.link(holder, Slot::UNKNOWN, next));
            return result;
        };
        self.touched |= 1 << MODEL_MARK;
        let mut given = if throws { self.pool(call, self.base, gathered) } else { C::Label::default() };
        // Everything is read before anything is written, so that a swap is no copy.
        let mut moved: SmallVec<[(End, C::Label); 8]> = SmallVec::new();
        for flow in flows.iter().filter(|flow| self.implicit || !flow.is_implicit()) {
            let contents = self.colouring.contents(operands[flow.from]);
            let label = self.colouring.join(contents, gathered);
            moved.push((
                flow.to,
                self.colouring.pass(label, if flow.is_implicit() { Basis::Implicit } else { Basis::Modelled }),
            ));
        }
        for (to, label) in moved {
            match to.map(|at| operands[at]) {
                Some(operand) if operand.is_object() => self.colouring.pour(operand, label),
                None if !throws => given = self.colouring.join(given, label),
                _ => {}
            }
        }
        let object_at = |end: End| end.map_or(if throws { VALUE } else { object }, |at| operands[at].object);
        for flow in flows.iter().filter(|flow| flow.relation == Relation::Copies) {
            self.colouring.share(operands[flow.from].object, object_at(flow.to));
        }
        for (holder, held) in links.iter().map(|&(holder, held)| (object_at(holder), object_at(held))) {
            if holder != VALUE && held != VALUE {
                self.colouring.link(holder, Slot::MODELLED, held);
            }
        }
        self.colouring.arrive(object, given)
    }
}
