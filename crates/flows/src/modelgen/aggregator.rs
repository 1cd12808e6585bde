//! Counts the invocations that come out alike, and finds the routes of one of each kind.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use rayon::Scope;
use rustc_hash::FxHashMap;
use tracelode_core::trace::Execution;

use super::colouring::{Flows, MAX_PARAMETERS};
use super::machine::Ended;
use super::program::Program;
use super::witness::{Route, routes};

/// Invocations with the same flows are told apart by what they touched, to find further routes. This goes only so
/// far, because each kind is interpreted once more. A longer invocation is only if it shows a new flow.
const MAX_KINDS: usize = 12;
const MAX_KIND_EVENTS: u64 = 10_000;
/// Witnesses that are worth it are interpreted on other cores, while no more than this many events wait for one.
const MIN_HANDED_OVER: usize = 1000;
const MAX_HANDED_OVER: usize = 1 << 22;
const MAX_SHORTCUTS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Outcome {
    Lifted,
    TooLong,
    TooDeep,
    TooManyParameters,
    TooManyColours,
    Unfinished,
}

/// Invocations of a method that came out alike. The first of them to be counted is the witness.
#[derive(Debug)]
pub struct Variant {
    pub method_id: i32,
    pub outcome: Outcome,
    pub invocations: u64,
    pub witness_seq: u64,
    pub witness_events: u64,
    /// Each source and sink.
    pub flows: Vec<(String, String)>,
    /// Unset if the witness was not looked at again. A flow that only the colour graph gives has no route.
    pub routes: Arc<OnceLock<Vec<Route>>>,
}

struct Kind {
    flows: Flows,
    touched: u64,
    /// Its place in [`Aggregator::variants`].
    variant: usize,
}

pub(super) struct Aggregator<'s, 'p> {
    program: &'p Program,
    implicit: bool,
    scope: &'s Scope<'p>,
    handed_over: Arc<AtomicUsize>,
    variants: Vec<Variant>,
    kinds: FxHashMap<u32, Vec<Kind>>,
    /// From a method, its packed flows and what it touched, to the variant and a count that is still to be added.
    /// Nearly every invocation ends here, after one lookup.
    shortcuts: FxHashMap<(u32, u64, u64), (usize, u64)>,
}

/// All the flows in one word, if they fit.
fn packed(flows: &Flows) -> Option<u64> {
    (flows.len() <= 8).then(|| flows.iter().fold(0, |packed, sources| packed << 8 | sources))
}

impl<'s, 'p> Aggregator<'s, 'p> {
    pub fn new(program: &'p Program, implicit: bool, scope: &'s Scope<'p>) -> Self {
        let (handed_over, variants, kinds, shortcuts) = Default::default();
        Aggregator { program, implicit, scope, handed_over, variants, kinds, shortcuts }
    }

    /// Their routes are complete once the scope has ended.
    pub fn finish(mut self) -> Vec<Variant> {
        for (variant, invocations) in self.shortcuts.into_values() {
            self.variants[variant].invocations += invocations;
        }
        self.variants
    }

    #[inline]
    pub fn lifted<E>(&mut self, ended: &Ended<E>, flows: &Flows, events: &[Execution]) {
        let packed = packed(flows);
        let touched = if packed == Some(0) || ended.events() > MAX_KIND_EVENTS { 0 } else { ended.touched };
        let key = packed.map(|packed| (ended.method, packed, touched));
        if let Some((_, invocations)) = key.and_then(|key| self.shortcuts.get_mut(&key)) {
            *invocations += 1;
            return;
        }
        let variant = self.count(ended, Outcome::Lifted, flows, touched, events);
        if let Some(key) = key.filter(|_| self.shortcuts.len() < MAX_SHORTCUTS) {
            self.shortcuts.insert(key, (variant, 0));
        }
    }

    pub fn skipped<E>(&mut self, ended: &Ended<E>, outcome: Outcome) {
        self.count(ended, outcome, &Flows::new(), 0, &[]);
    }

    /// Returns the place of the invocation's variant.
    fn count<E>(
        &mut self,
        ended: &Ended<E>,
        outcome: Outcome,
        flows: &Flows,
        touched: u64,
        events: &[Execution],
    ) -> usize {
        let (kinds, is_long) = (self.kinds.entry(ended.method).or_default(), ended.events() > MAX_KIND_EVENTS);
        let alike = kinds.iter().filter(|kind| kind.flows == *flows && self.variants[kind.variant].outcome == outcome);
        let known = alike.enumerate().find(|(nth, kind)| is_long || kind.touched == touched || nth + 1 >= MAX_KINDS);
        if let Some((_, &Kind { variant, .. })) = known {
            self.variants[variant].invocations += 1;
            return variant;
        }
        let seen = |sink: usize| kinds.iter().filter_map(|kind| kind.flows.get(sink)).fold(0, |all, more| all | more);
        let is_worth_a_look = |(sink, sources): (usize, &u64)| sources & if is_long { !seen(sink) } else { !0 } != 0;
        let (wants_routes, variant) = (flows.iter().enumerate().any(is_worth_a_look), self.variants.len());
        kinds.push(Kind { flows: flows.clone(), touched, variant });

        let port = |port| self.program.port_name(ended.method, port);
        let pairs = flows.iter().enumerate().flat_map(|(sink, sources)| {
            (0..MAX_PARAMETERS).filter(move |source| sources >> source & 1 == 1).map(move |source| (source, sink))
        });
        self.variants.push(Variant {
            method_id: self.program.methods[ended.method as usize].id,
            outcome,
            invocations: 1,
            witness_seq: ended.first_seq,
            witness_events: ended.events(),
            flows: pairs.map(|(source, sink)| (port(source), port(sink))).collect(),
            routes: Arc::default(),
        });
        if wants_routes {
            self.find_routes(Arc::clone(&self.variants[variant].routes), events);
        }
        variant
    }

    fn find_routes(&self, found: Arc<OnceLock<Vec<Route>>>, events: &[Execution]) {
        let (program, implicit) = (self.program, self.implicit);
        let find = move |events: &[Execution]| {
            found.get_or_init(|| routes(program, events, implicit, false).unwrap_or_default());
        };
        if events.len() < MIN_HANDED_OVER || self.handed_over.load(Relaxed) + events.len() > MAX_HANDED_OVER {
            return find(events);
        }
        let (events, handed_over) = (events.to_vec(), Arc::clone(&self.handed_over));
        handed_over.fetch_add(events.len(), Relaxed);
        self.scope.spawn(move |_| {
            find(&events);
            handed_over.fetch_sub(events.len(), Relaxed);
        });
    }
}
