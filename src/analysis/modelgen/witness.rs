//! Goes through one invocation again, to tell by which fields and instructions each of its flows came about.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;

use super::colouring::{Basis, Colouring, Slot};
use super::heap::{Heap, Sink};
use super::machine::{Ended, Machine};
use super::origins::{Origin, Origins, Path, Trail, extended};
use super::program::Program;
use crate::trace::{Execution, VALUE};

/// One way in which a flow came about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Route {
    pub source: String,
    pub sink: String,
    /// Such as `this.items[]`.
    pub source_path: String,
    pub sink_path: String,
    pub basis: Basis,
    /// The places in the invocation of the events that moved the data, if they were asked for.
    pub chain: Vec<u64>,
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
pub(crate) fn routes(program: &Program, events: &[Execution], implicit: bool, with_chains: bool) -> Option<Vec<Route>> {
    let (heap, ended) = replay(program, events, Heap::new(Origins::new(with_chains)), implicit)?;
    let (origins, mut firmest) = (heap.palette, BTreeMap::<_, (Origin, Trail)>::new());
    let sinks = ended.ending.unwrap_or_default();
    for (port, sink) in sinks.iter().enumerate() {
        let itself = Sink::itself(&sinks, port);
        for (sink_path, weakest_link, trail) in arrivals(&origins, sink) {
            for origin in origins.of(trail).filter(|origin| itself >> origin.parameter & 1 == 0) {
                let basis = origin.basis.max(weakest_link);
                firmest.entry((origin.parameter, port, origin.path, sink_path, basis)).or_insert((origin, trail));
            }
        }
    }
    let spell = |port: usize, path: Path| {
        let steps = path.into_iter().flatten().take_while(|&slot| slot != Slot::UNKNOWN);
        program.port_name(ended.method, port) + &steps.map(|slot| program.step_name(slot)).collect::<String>()
    };
    let mut routes: Vec<Route> = firmest
        .into_iter()
        .map(|((source, sink, source_path, sink_path, basis), (origin, trail))| Route {
            source: program.port_name(ended.method, source),
            sink: program.port_name(ended.method, sink),
            source_path: spell(source, source_path),
            sink_path: spell(sink, sink_path),
            basis,
            // The parameters come right after the invocation's first event.
            chain: with_chains.then_some(source as u64 + 1).into_iter().chain(origins.chain(trail, origin)).collect(),
        })
        .collect();
    routes.sort_by(|a, b| (&a.source_path, &a.sink_path, a.basis).cmp(&(&b.source_path, &b.sink_path, b.basis)));
    routes.dedup_by(|b, a| (&a.source_path, &a.sink_path) == (&b.source_path, &b.sink_path));
    Some(routes)
}

/// All that a sink has: by which path from it, what that path rests on, and the colours there.
fn arrivals(origins: &Origins, sink: &Sink<Trail>) -> Vec<(Path, Basis, Trail)> {
    let mut arrivals = vec![(Path::default(), Basis::Observed, sink.own)];
    // Objects that only unrecorded code links to wait until all others have been visited.
    let (mut near, mut far) = (VecDeque::new(), VecDeque::new());
    near.extend((sink.object != VALUE).then_some((sink.object, Path::default(), Basis::Observed)));
    let mut seen = FxHashSet::default();
    while let Some((object, path, basis)) = near.pop_front().or_else(|| far.pop_front()) {
        if !seen.insert(object) {
            continue;
        }
        let stores = origins.stores.get(&object).into_iter().flatten();
        arrivals.extend(stores.map(|&(slot, trail)| (extended(path, slot), basis, trail)));
        for &(slot, next) in origins.links.get(&object).into_iter().flatten() {
            match slot {
                Slot::MODELLED => far.push_front((next, extended(path, Slot::UNKNOWN), basis.max(Basis::Modelled))),
                Slot::UNKNOWN => far.push_back((next, extended(path, slot), Basis::Assumed)),
                _ => near.push_back((next, extended(path, slot), basis)),
            }
        }
    }
    arrivals
}
