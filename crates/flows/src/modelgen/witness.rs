//! Goes through one invocation again, to tell by which fields and instructions each of its flows came about.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;
use tracelode_core::trace::{Execution, VALUE};

use super::colouring::{Basis, Colouring, Slot};
use super::heap::Heap;
use super::machine::{Ended, Machine};
use super::origins::{Origins, Path, extended};
use super::palette::Sink;
use super::program::Program;

/// One way in which a flow came about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub source: String,
    pub sink: String,
    /// Such as `this.items[]`.
    pub source_path: String,
    pub sink_path: String,
    pub basis: Basis,
    /// The places in the invocation of the events that moved the data, if they were asked for.
    pub chain: Vec<u64>,
    /// Likewise, those that showed how the sink refers to the object where the data ended.
    pub links: Vec<u64>,
}

/// Runs the events of exactly one invocation.
pub(super) fn replay<C: Colouring>(
    program: &Program,
    events: &[Execution],
    colouring: C,
    implicit: bool,
) -> Option<(C, Ended<C::Ending>)> {
    let (mut machine, mut last) = (Machine::new(program, colouring, implicit), None);
    machine.run(events, 0, |ended| last = Some(ended)).ok()?;
    Some((machine.colouring, last.filter(|ended| ended.first_seq == 0)?))
}

/// The routes of all flows, each with its firmest basis; `None` unless `events` are one whole invocation.
pub fn routes(program: &Program, events: &[Execution], implicit: bool, with_chains: bool) -> Option<Vec<Route>> {
    let (heap, ended) = replay(program, events, Heap::new(Origins::new(with_chains)), implicit)?;
    let (origins, sinks) = (heap.palette, ended.ending.unwrap_or_default());
    let reached: Vec<Vec<Reached>> = sinks.iter().map(|sink| reach(&origins, sink.object)).collect();
    let mut firmest = BTreeMap::new();
    for (port, sink) in sinks.iter().enumerate() {
        let stores = reached[port].iter().enumerate().flat_map(|(at, holder)| {
            let stores = origins.stores.get(&holder.object).into_iter().flatten();
            stores.map(move |&(slot, trail)| (at, extended(holder.path, slot), holder.basis, trail))
        });
        let itself = Sink::itself(&sinks, port);
        for (at, sink_path, basis, trail) in [(0, Path::default(), Basis::Observed, sink.own)].into_iter().chain(stores)
        {
            for origin in origins.of(trail).filter(|origin| itself >> origin.parameter & 1 == 0) {
                let route = (origin.parameter, port, origin.path, sink_path, origin.basis.max(basis));
                firmest.entry(route).or_insert((origin, trail, at));
            }
        }
    }
    let spell = |port: usize, path: Path| {
        let steps = path.into_iter().flatten().take_while(|&slot| slot != Slot::UNKNOWN);
        program.port_name(ended.method, port) + &steps.map(|slot| program.step_name(slot)).collect::<String>()
    };
    let mut routes: Vec<Route> = firmest
        .into_iter()
        .map(|((source, sink, source_path, sink_path, basis), (origin, trail, at))| Route {
            source: program.port_name(ended.method, source),
            sink: program.port_name(ended.method, sink),
            source_path: spell(source, source_path),
            sink_path: spell(sink, sink_path),
            basis,
            // The parameters come right after the invocation's first event.
            chain: with_chains.then_some(source as u64 + 1).into_iter().chain(origins.chain(trail, origin)).collect(),
            links: if with_chains { way_to(&reached[sink], at) } else { Vec::new() },
        })
        .collect();
    routes.sort_by(|a, b| (&a.source_path, &a.sink_path, a.basis).cmp(&(&b.source_path, &b.sink_path, b.basis)));
    routes.dedup_by(|b, a| (&a.source_path, &a.sink_path) == (&b.source_path, &b.sink_path));
    Some(routes)
}

/// An object that a sink refers to.
#[derive(Clone, Copy)]
struct Reached {
    object: u64,
    path: Path,
    /// What the references on the way rest on.
    basis: Basis,
    /// The place in the list of the object before it, and the event that linked the two.
    from: Option<(usize, u64)>,
}

/// All that `root` refers to, itself first, each by a short and firm way.
fn reach(origins: &Origins, root: u64) -> Vec<Reached> {
    // Objects that only unrecorded code links to wait until all others have been visited.
    let (mut near, mut far) = (VecDeque::new(), VecDeque::new());
    near.push_back(Reached { object: root, path: Path::default(), basis: Basis::Observed, from: None });
    let (mut reached, mut seen) = (Vec::new(), FxHashSet::from_iter([VALUE]));
    while let Some(holder) = near.pop_front().or_else(|| far.pop_front()) {
        if !seen.insert(holder.object) {
            continue;
        }
        for &(slot, object, seq) in origins.links.get(&holder.object).into_iter().flatten() {
            let next = |slot, basis: Basis| Reached {
                object,
                path: extended(holder.path, slot),
                basis: basis.max(holder.basis),
                from: Some((reached.len(), seq)),
            };
            match slot {
                Slot::MODELLED => far.push_front(next(Slot::UNKNOWN, Basis::Modelled)),
                Slot::UNKNOWN => far.push_back(next(slot, Basis::Assumed)),
                _ => near.push_back(next(slot, Basis::Observed)),
            }
        }
        reached.push(holder);
    }
    reached
}

/// The events that link the root to the object at `at`, from the root on.
fn way_to(reached: &[Reached], at: usize) -> Vec<u64> {
    let from = |at: usize| reached.get(at)?.from;
    let mut way: Vec<u64> = std::iter::successors(from(at), |&(before, _)| from(before)).map(|(_, seq)| seq).collect();
    way.reverse();
    way.dedup();
    way
}
