//! The default colouring: a reference has the colours of the way that it was reached, and what is stored in an
//! object spreads back to all that refer to it.
//!
//! One heap serves all open invocations. Each has its own bits, and every fact is stamped with the number of
//! invocations begun so far. A fact counts for the invocations that had begun by then, so nothing needs to be
//! cleared when one ends and its bits are used again.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tracelode_core::trace::VALUE;

use super::colouring::{Basis, Colouring, STATICS, Slot, Value};
use super::palette::{Palette, Sink};

type Stamp = u64;

/// An open invocation that has colours.
struct Coloured {
    since: Stamp,
    first_seq: u64,
    depth: usize,
    bits: u64,
    /// Its bits and those of the invocations around it.
    all_bits: u64,
}

#[derive(Clone, Copy, Default)]
struct Stamped<D> {
    label: D,
    stamp: Stamp,
}

#[derive(Default)]
struct Object<D> {
    /// The colours stored in it or in what it reaches.
    stored: Stamped<D>,
    /// The colours that unrecorded code put into it, which any load may meet.
    poured: Stamped<D>,
    /// The newest link to it. Links are numbered from 1.
    link: u64,
}

/// An object was seen to refer to another.
#[derive(Clone, Copy)]
struct Link {
    holder: u64,
    stamp: Stamp,
    /// The link before this one to the same object.
    earlier: u64,
}

#[derive(Default)]
pub(super) struct Heap<P: Palette> {
    pub palette: P,
    now: Stamp,
    coloured: Vec<Coloured>,
    /// The parameters of each open invocation, and where each invocation's start.
    sinks: Vec<Sink<P::Label>>,
    starts: Vec<usize>,
    objects: FxHashMap<u64, Object<P::Label>>,
    cells: FxHashMap<(u64, Slot), Stamped<P::Label>>,
    /// For each shallow copy, a made-up object that its originals refer to. What is loaded from the copy is linked
    /// to that, and so to them.
    copies: FxHashMap<u64, (u64, Stamp)>,
    last_made_up: u64,
    links: VecDeque<Link>,
    links_dropped: u64,
    /// When anything was last stored. Until the first store, a load needs no lookup.
    last_write: Stamp,
    last_pour: Stamp,
    sweep_at: usize,
    spreading: Vec<(u64, P::Label)>,
}

/// Small enough for the tables to stay in the processor's cache.
const FIRST_SWEEP: usize = 4096;

impl<P: Palette> Heap<P> {
    pub fn new(palette: P) -> Self {
        Heap { palette, last_made_up: STATICS, sweep_at: FIRST_SWEEP, ..Heap::default() }
    }

    pub fn bytes(&self) -> usize {
        self.objects.capacity() * size_of::<(u64, Object<P::Label>)>()
            + self.cells.capacity() * size_of::<((u64, Slot), Stamped<P::Label>)>()
            + self.links.capacity() * size_of::<Link>()
    }

    /// Takes the colours from invocations that began before `seq`.
    pub fn give_up_before(&mut self, seq: u64) {
        let old = self.coloured.partition_point(|invocation| invocation.first_seq < seq);
        let freed = self.coloured.drain(..old).fold(0, |bits, invocation| bits | invocation.bits);
        self.coloured.iter_mut().for_each(|invocation| invocation.all_bits &= !freed);
        self.sweep();
    }

    /// Forgets what no open invocation can see.
    fn sweep(&mut self) {
        if self.objects.len() + self.cells.len() + self.links.len() < self.sweep_at {
            return;
        }
        let oldest = self.coloured.first().map_or(Stamp::MAX, |invocation| invocation.since);
        let old = self.links.partition_point(|link| link.stamp < oldest);
        self.links.drain(..old);
        self.links_dropped += old as u64;
        self.copies.retain(|_, (_, stamp)| *stamp >= oldest);
        self.cells.retain(|_, cell| cell.stamp >= oldest);
        self.objects.retain(|_, object| {
            object.stored.stamp.max(object.poured.stamp) >= oldest || object.link > self.links_dropped
        });
        self.sweep_at = FIRST_SWEEP.max(2 * (self.objects.len() + self.cells.len() + self.links.len()));
        self.objects.shrink_to(self.sweep_at);
        self.cells.shrink_to(self.sweep_at);
    }

    /// The bits of the open invocations that had begun by `stamp`.
    #[inline]
    fn bits_at(&self, stamp: Stamp) -> u64 {
        self.coloured.iter().rfind(|invocation| invocation.since <= stamp).map_or(0, |invocation| invocation.all_bits)
    }

    #[inline]
    fn current(&self, fact: Stamped<P::Label>) -> P::Label {
        if fact.label == P::Label::default() {
            fact.label
        } else {
            self.palette.keep(fact.label, self.bits_at(fact.stamp))
        }
    }

    /// Whether an invocation that is still open had begun by `stamp`.
    #[inline]
    fn has_seen(&self, stamp: Stamp) -> bool {
        self.coloured.first().is_some_and(|outermost| outermost.since <= stamp)
    }

    #[inline]
    fn stored_in(&self, object: u64) -> P::Label {
        let known = (object != VALUE && self.has_seen(self.last_write)).then(|| self.objects.get(&object)).flatten();
        known.map_or_else(P::Label::default, |object| self.current(object.stored))
    }

    /// Adds colours to what is stored in `object` and in all that refer to it. It stops where they are known, so
    /// an invocation pays for each link once per colour.
    fn spread(&mut self, object: u64, label: P::Label) {
        if label == P::Label::default() {
            return;
        }
        self.spreading.push((object, label));
        while let Some((object, label)) = self.spreading.pop() {
            let object = self.objects.entry(object).or_default();
            let begun = self.coloured.iter().rfind(|invocation| invocation.since <= object.stored.stamp);
            let known = self.palette.keep(object.stored.label, begun.map_or(0, |invocation| invocation.all_bits));
            let new = self.palette.beyond(label, known);
            if new == P::Label::default() {
                continue;
            }
            object.stored = Stamped { label: self.palette.join(known, new), stamp: self.now };
            let mut number = object.link;
            while let Some(&link) = self.link_numbered(number) {
                let carried = self.palette.keep(new, self.bits_at(link.stamp));
                if carried == P::Label::default() {
                    break;
                }
                self.spreading.push((link.holder, carried));
                number = link.earlier;
            }
        }
    }

    #[inline]
    fn link_numbered(&self, number: u64) -> Option<&Link> {
        self.links.get(number.checked_sub(self.links_dropped + 1)? as usize)
    }

    #[inline]
    fn refer(&mut self, holder: u64, slot: Slot, object: u64) {
        let Some(innermost) = self.coloured.last() else { return };
        if object == VALUE || holder == STATICS || holder == object {
            return;
        }
        self.palette.linked(holder, slot, object);
        let known = self.objects.entry(object).or_default();
        let newest = known.link.checked_sub(self.links_dropped + 1).and_then(|at| self.links.get(at as usize));
        if newest.is_some_and(|link| link.holder == holder && link.stamp >= innermost.since) {
            return;
        }
        self.links.push_back(Link { holder, stamp: self.now, earlier: known.link });
        known.link = self.links_dropped + self.links.len() as u64;
        let stored = known.stored;
        self.spread(holder, self.current(stored));
    }
}

impl<P: Palette> Colouring for Heap<P> {
    type Label = P::Label;
    /// `None` if the invocation had no colours: there were too few bits, or they were given up.
    type Ending = Option<P::Ending>;

    #[inline]
    fn at(&mut self, seq: u64) {
        self.palette.at(seq);
    }

    #[inline]
    fn begin(&mut self, first_seq: u64, parameters: &mut [Value<P::Label>]) {
        let (depth, taken) = (self.starts.len(), self.bits_at(Stamp::MAX));
        self.starts.push(self.sinks.len());
        if parameters.is_empty() || parameters.len() > taken.count_zeros() as usize || (depth > 0 && !P::NESTS) {
            return;
        }
        self.sweep();
        let mut all_bits = taken;
        for parameter in parameters {
            let bit = 1 << all_bits.trailing_ones();
            all_bits |= bit;
            let (outer, own) = (self.palette.keep(parameter.label, taken), self.palette.parameter(bit));
            parameter.label = self.palette.join(outer, own);
            self.sinks.push(Sink { object: parameter.object, own: P::Label::default(), stored: P::Label::default() });
        }
        self.now += 1;
        self.coloured.push(Coloured { since: self.now, first_seq, depth, bits: all_bits & !taken, all_bits });
    }

    #[inline]
    fn end(&mut self, result: Value<P::Label>, leaving: &mut P::Label) -> Option<P::Ending> {
        let start = self.starts.pop()?;
        let Some(&Coloured { since, bits, .. }) = self.coloured.last().filter(|last| last.depth == self.starts.len())
        else {
            self.sinks.truncate(start);
            return None;
        };
        self.sinks.push(Sink { object: result.object, own: result.label, stored: P::Label::default() });
        if since <= self.last_write {
            for at in start..self.sinks.len() {
                self.sinks[at].stored = self.stored_in(self.sinks[at].object);
            }
        }
        let ending = self.palette.ending(bits, &self.sinks[start..]);
        self.sinks.truncate(start);
        self.coloured.pop();
        *leaving = self.palette.keep(*leaving, self.bits_at(Stamp::MAX));
        Some(ending)
    }

    #[inline]
    fn join(&mut self, a: P::Label, b: P::Label) -> P::Label {
        self.palette.join(a, b)
    }

    #[inline]
    fn pass(&mut self, label: P::Label, basis: Basis) -> P::Label {
        self.palette.pass(label, basis)
    }

    #[inline]
    fn load(&mut self, holder: Value<P::Label>, slot: Slot, object: u64) -> P::Label {
        let mut label = self.palette.follow(holder.label, slot);
        if !holder.is_object() {
            return label;
        }
        if self.has_seen(self.last_write) {
            if let Some(cell) = self.cells.get(&(holder.object, slot)) {
                // To invocations that began after the write, the cell is as it always was.
                let saw_write = self.bits_at(cell.stamp);
                let (written, reached) =
                    (self.palette.keep(cell.label, saw_write), self.palette.keep(label, !saw_write));
                label = self.palette.join(written, reached);
            }
            if self.has_seen(self.last_pour)
                && let Some(known) = self.objects.get(&holder.object)
            {
                label = self.palette.join(label, self.current(known.poured));
            }
        }
        self.refer(holder.object, slot, object);
        if let Some(&(originals, _)) = (object != VALUE).then(|| self.copies.get(&holder.object)).flatten() {
            self.refer(originals, Slot::MODELLED, object);
        }
        self.palette.pass(label, Basis::Observed)
    }

    #[inline]
    fn store(&mut self, holder: Value<P::Label>, slot: Slot, value: Value<P::Label>) {
        if !holder.is_object() || self.coloured.is_empty() {
            return;
        }
        let label = self.palette.keep(value.label, self.bits_at(Stamp::MAX));
        let label = self.palette.pass(label, Basis::Observed);
        self.last_write = self.now;
        self.cells.insert((holder.object, slot), Stamped { label, stamp: self.now });
        self.palette.stored(holder.object, slot, label);
        self.spread(holder.object, label);
        self.refer(holder.object, slot, value.object);
    }

    fn contents(&mut self, value: Value<P::Label>) -> P::Label {
        self.palette.join(value.label, self.stored_in(value.object))
    }

    fn pour(&mut self, into: Value<P::Label>, label: P::Label) {
        let label = self.palette.keep(label, self.bits_at(Stamp::MAX));
        if label == P::Label::default() {
            return;
        }
        (self.last_write, self.last_pour) = (self.now, self.now);
        self.palette.stored(into.object, Slot::UNKNOWN, label);
        self.spread(into.object, label);
        let known = self.objects.get(&into.object).map(|object| self.current(object.poured)).unwrap_or_default();
        let poured = Stamped { label: self.palette.join(known, label), stamp: self.now };
        self.objects.entry(into.object).or_default().poured = poured;
    }

    fn share(&mut self, original: u64, copy: u64) {
        if original == VALUE || copy == VALUE || original == copy || self.coloured.is_empty() {
            return;
        }
        // A new one each time, so that an original gets nothing that was loaded before it was copied.
        self.last_made_up -= 1;
        let earlier = [self.copies.get(&original).copied(), self.copies.insert(copy, (self.last_made_up, self.now))];
        for holder in earlier.into_iter().flatten().map(|(made_up, _)| made_up).chain([original]) {
            self.refer(holder, Slot::MODELLED, self.last_made_up);
        }
    }

    fn link(&mut self, holder: u64, slot: Slot, object: u64) {
        self.refer(holder, slot, object);
    }
}
