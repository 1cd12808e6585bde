//! Colours that remember where in a parameter they came from and which instructions they passed.

use rustc_hash::FxHashMap;

use super::colouring::{Basis, Slot};
use super::palette::{Palette, Sink};
use crate::interner::Interner;

/// Paths keep their first steps only.
pub(super) const PATH_STEPS: usize = 2;
/// Past this many origins no path grows, which bounds the work on wide structures.
const MAX_ORIGINS: usize = 512;

pub(super) type Path = [Option<Slot>; PATH_STEPS];

/// `path` and then `slot`, if there is room.
pub(super) fn extended(mut path: Path, slot: Slot) -> Path {
    if let Some(free) = path.iter().position(Option::is_none) {
        path[free] = Some(slot.without_index());
    }
    path
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Origin {
    pub parameter: usize,
    pub path: Path,
    pub basis: Basis,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Trail {
    /// A set of origins, by number; 0 is the empty one.
    set: u32,
    /// The last step, by number; 0 if steps are not kept.
    step: u32,
}

/// An instruction that colours passed, or with no `seq` a place where two trails met.
#[derive(Clone, Copy, Default)]
struct TrailNode {
    seq: Option<u64>,
    from: [Trail; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Change {
    Join(u32),
    Follow(Slot),
    Weaken(Basis),
}

#[derive(Default)]
pub(super) struct Origins {
    origins: Interner<Origin>,
    sets: Interner<Vec<u32>>,
    changes: FxHashMap<(u32, Change), u32>,
    /// Empty if steps are not kept.
    steps: Vec<TrailNode>,
    seq: u64,
    /// What was stored in each object, and which objects it was seen to refer to, by which event.
    pub stores: FxHashMap<u64, Vec<(Slot, Trail)>>,
    pub links: FxHashMap<u64, Vec<(Slot, u64, u64)>>,
}

impl Origins {
    pub fn new(keep_steps: bool) -> Self {
        let mut origins = Origins { steps: vec![TrailNode::default(); keep_steps.into()], ..Origins::default() };
        origins.sets.number(Vec::new());
        origins
    }

    pub fn of(&self, trail: Trail) -> impl Iterator<Item = Origin> {
        self.sets.items[trail.set as usize].iter().map(|&origin| self.origins.items[origin as usize])
    }

    /// The events by which `origin` came to be in `trail`, in order.
    pub fn chain(&self, mut trail: Trail, mut origin: Origin) -> Vec<u64> {
        let mut chain = Vec::new();
        while trail.step != 0 {
            let step = self.steps[trail.step as usize];
            chain.extend(step.seq);
            // On its way an origin's path only grows and its basis only weakens. The closest one is its past.
            let is_past = |past: &Origin| {
                past.parameter == origin.parameter
                    && past.basis <= origin.basis
                    && past.path.iter().zip(origin.path).all(|(step, own)| step.is_none() || *step == own)
            };
            let pasts = step.from.into_iter().flat_map(|from| self.of(from).map(move |past| (past, from)));
            let closest = pasts.filter(|(past, _)| is_past(past)).max_by_key(|(past, from)| (*past, !from.step));
            (origin, trail) = closest.unwrap_or((origin, Trail::default()));
        }
        chain.reverse();
        chain.dedup();
        chain
    }

    fn changed(&mut self, set: u32, change: Change) -> u32 {
        if let Some(&known) = self.changes.get(&(set, change)) {
            return known;
        }
        let mut members = self.sets.items[set as usize].clone();
        if let Change::Join(other) = change {
            members.extend(&self.sets.items[other as usize]);
        }
        for member in &mut members {
            let origin = self.origins.items[*member as usize];
            // What has been through unrecorded code is no longer at a known place.
            let can_grow = origin.basis == Basis::Observed && self.origins.items.len() < MAX_ORIGINS;
            *member = self.origins.number(match change {
                Change::Follow(slot) if can_grow => Origin { path: extended(origin.path, slot), ..origin },
                Change::Weaken(basis) => Origin { basis: basis.max(origin.basis), ..origin },
                _ => continue,
            });
        }
        members.sort_unstable();
        members.dedup();
        let changed = self.sets.number(members);
        self.changes.insert((set, change), changed);
        changed
    }

    fn trail(&mut self, set: u32, step: TrailNode) -> Trail {
        if self.steps.is_empty() {
            return Trail { set, step: 0 };
        }
        self.steps.push(step);
        Trail { set, step: self.steps.len() as u32 - 1 }
    }
}

impl Palette for Origins {
    type Label = Trail;
    type Ending = Vec<Sink<Trail>>;
    const NESTS: bool = false;

    fn at(&mut self, seq: u64) {
        self.seq = seq;
    }

    fn parameter(&mut self, bit: u64) -> Trail {
        let parameter = bit.trailing_zeros() as usize;
        let origin = self.origins.number(Origin { parameter, path: Path::default(), basis: Basis::Observed });
        let set = self.sets.number(vec![origin]);
        self.trail(set, TrailNode::default())
    }

    fn join(&mut self, a: Trail, b: Trail) -> Trail {
        if a.set == 0 || b.set == 0 || a.set == b.set {
            return if a.set == 0 { b } else { a };
        }
        match self.changed(a.set, Change::Join(b.set)) {
            set if set == a.set => a,
            set => self.trail(set, TrailNode { seq: None, from: [a, b] }),
        }
    }

    fn keep(&self, label: Trail, bits: u64) -> Trail {
        // The one invocation has the lowest bits.
        if bits & 1 == 1 { label } else { Trail::default() }
    }

    fn beyond(&mut self, label: Trail, known: Trail) -> Trail {
        let is_known = label.set == known.set || self.changed(known.set, Change::Join(label.set)) == known.set;
        if is_known { Trail::default() } else { label }
    }

    fn pass(&mut self, label: Trail, basis: Basis) -> Trail {
        if label.set == 0 {
            return label;
        }
        let set = if basis == Basis::Observed { label.set } else { self.changed(label.set, Change::Weaken(basis)) };
        self.trail(set, TrailNode { seq: Some(self.seq), from: [label, Trail::default()] })
    }

    fn follow(&mut self, holder: Trail, slot: Slot) -> Trail {
        if holder.set == 0 {
            return holder;
        }
        let set = self.changed(holder.set, Change::Follow(slot.without_index()));
        self.trail(set, TrailNode { seq: None, from: [holder, Trail::default()] })
    }

    fn stored(&mut self, holder: u64, slot: Slot, label: Trail) {
        if label.set == 0 {
            return;
        }
        let (slot, stores) = (slot.without_index(), self.stores.entry(holder).or_default());
        // Loops repeat themselves soon, so a short look back finds most repeats.
        if !stores.iter().rev().take(16).any(|known| known.0 == slot && known.1.set == label.set) {
            stores.push((slot, label));
        }
    }

    fn linked(&mut self, holder: u64, slot: Slot, object: u64) {
        let (slot, links) = (slot.without_index(), self.links.entry(holder).or_default());
        if !links.iter().rev().take(16).any(|known| (known.0, known.1) == (slot, object)) {
            links.push((slot, object, self.seq));
        }
    }

    fn ending(&mut self, _: u64, sinks: &[Sink<Trail>]) -> Self::Ending {
        sinks.to_vec()
    }
}
