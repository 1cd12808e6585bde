//! Lifts every invocation of one thread in one pass, and counts those that come out alike.

use rustc_hash::FxHashMap;

use super::bits::Bits;
use super::colour_graph::ColourGraph;
use super::colouring::{Flows, MAX_PARAMETERS};
use super::heap::Heap;
use super::machine::{Ended, Machine};
use super::program::Program;
use super::witness::{Route, replay, routes};
use crate::trace::Execution;

/// Events are interpreted in runs that end at multiples of this, so that nothing depends on how they arrive.
const RUN_EVENTS: u64 = 1 << 13;
/// Invocations with the same flows are told apart by what they touched, to find further routes. This goes
/// only so far, because each kind is interpreted once more.
const MAX_KINDS: usize = 12;
const MAX_KIND_EVENTS: u64 = 10_000;
/// Invocations that got no bits are interpreted alone, up to this many events for each event of the thread.
const REPLAYS_PER_EVENT: u64 = 16;
/// Under the colour graph, every invocation is.
const GRAPH_REPLAYS_PER_EVENT: u64 = 64;
const FREE_REPLAYS: u64 = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    /// Whether an index flows into the element that it selects.
    pub implicit: bool,
    /// Whether to colour by the thesis's colour graph.
    pub colour_graph: bool,
    /// Longer invocations are not lifted, which bounds memory.
    pub max_events: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Lifted,
    TooLong,
    TooDeep,
    TooManyParameters,
    TooManyColours,
    Unfinished,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Lifted => "lifted",
            Outcome::TooLong => "too_long",
            Outcome::TooDeep => "too_deep",
            Outcome::TooManyParameters => "too_many_parameters",
            Outcome::TooManyColours => "too_many_colours",
            Outcome::Unfinished => "unfinished",
        }
    }
}

/// Invocations of a method that came out alike. The first of them is the witness.
#[derive(Debug)]
pub(crate) struct Variant {
    pub method_id: i32,
    pub outcome: Outcome,
    pub invocations: u64,
    pub witness_seq: u64,
    pub witness_events: u64,
    /// Each source and sink.
    pub flows: Vec<(String, String)>,
    /// A flow that only the colour graph gives has none.
    pub routes: Vec<Route>,
}

struct Kind {
    flows: Flows,
    variant: Variant,
}

/// What has been lifted.
struct Tally<'p> {
    program: &'p Program,
    rules: Rules,
    /// Each method's kinds, after a list that is quicker to search: a hash of their flows, and what they touched.
    kinds: FxHashMap<u32, (Vec<[u64; 2]>, Vec<Kind>)>,
    replayed: u64,
}

pub(crate) struct Lifter<'p> {
    machine: Machine<'p, Heap<Bits>>,
    tally: Tally<'p>,
    /// The latest events, from `window_seq` on. Those from `done_seq` on are still to be interpreted.
    window: Vec<Execution>,
    window_seq: u64,
    done_seq: u64,
}

impl<'p> Lifter<'p> {
    pub fn new(program: &'p Program, rules: Rules) -> Self {
        Lifter {
            machine: Machine::new(program, Heap::new(Bits), rules.implicit),
            tally: Tally { program, rules, kinds: FxHashMap::default(), replayed: 0 },
            window: Vec::new(),
            window_seq: 0,
            done_seq: 0,
        }
    }

    /// Where to append the thread's next events, before [`Lifter::advance`]. Filling it directly saves a copy.
    pub fn inbox(&mut self) -> &mut Vec<Execution> {
        &mut self.window
    }

    /// Interprets what has arrived. Fails with the place of an event that cannot follow those before it.
    pub fn advance(&mut self) -> Result<(), u64> {
        while self.done_seq + RUN_EVENTS <= self.window_seq + self.window.len() as u64 {
            self.run_to(self.done_seq + RUN_EVENTS)?;
            let horizon = self.done_seq.saturating_sub(self.tally.rules.max_events);
            self.machine.colouring.give_up_before(horizon);
            let needed = self.machine.first_open_from(horizon).unwrap_or(self.done_seq);
            let spare = (needed - self.window_seq) as usize;
            if spare > self.window.len() / 4 * 3 {
                self.window.drain(..spare);
                self.window_seq = needed;
            }
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.window.capacity() * size_of::<Execution>() + self.machine.bytes() + self.machine.colouring.bytes()
    }

    pub fn finish(mut self) -> Result<Vec<Variant>, u64> {
        self.run_to(self.window_seq + self.window.len() as u64)?;
        for (method, first_seq) in self.machine.open() {
            let open = Ended { method, first_seq, last_seq: self.done_seq - 1, touched: 0, ending: None };
            self.tally.count(&open, Outcome::Unfinished, &Flows::new(), &[]);
        }
        let mut variants: Vec<Variant> =
            self.tally.kinds.into_values().flat_map(|(_, kinds)| kinds).map(|kind| kind.variant).collect();
        variants.sort_by_key(|variant| variant.witness_seq);
        Ok(variants)
    }

    fn run_to(&mut self, seq: u64) -> Result<(), u64> {
        let place = |seq: u64| seq.saturating_sub(self.window_seq) as usize;
        self.machine.run(&self.window[place(self.done_seq)..place(seq)], self.done_seq, |ended| {
            self.tally.add(&ended, &self.window[place(ended.first_seq)..=place(ended.last_seq)]);
        })?;
        self.done_seq = seq;
        Ok(())
    }
}

impl Tally<'_> {
    /// `events` are the invocation's, unless it is too long.
    fn add(&mut self, ended: &Ended<Option<Flows>>, events: &[Execution]) {
        let Rules { colour_graph, max_events, .. } = self.rules;
        let alone = match self.program.methods[ended.method as usize].parameters {
            0 => Ok(Flows::new()),
            parameters if parameters > MAX_PARAMETERS => Err(Outcome::TooManyParameters),
            _ if ended.events() > max_events => Err(Outcome::TooLong),
            _ => match &ended.ending {
                Some(flows) if !colour_graph => return self.count(ended, Outcome::Lifted, flows, events),
                _ => self.lift_alone(ended, events),
            },
        };
        self.count(ended, alone.as_ref().err().copied().unwrap_or(Outcome::Lifted), &alone.unwrap_or_default(), events);
    }

    fn lift_alone(&mut self, ended: &Ended<Option<Flows>>, events: &[Execution]) -> Result<Flows, Outcome> {
        let Rules { implicit, colour_graph, .. } = self.rules;
        let per_event = if colour_graph { GRAPH_REPLAYS_PER_EVENT } else { REPLAYS_PER_EVENT };
        if self.replayed > FREE_REPLAYS + per_event * ended.last_seq {
            return Err(Outcome::TooDeep);
        }
        self.replayed += ended.events();
        if !colour_graph {
            let alone = replay(self.program, events, Heap::new(Bits), implicit);
            return alone.and_then(|(_, alone)| alone.ending).ok_or(Outcome::Unfinished);
        }
        let (graph, alone) = replay(self.program, events, ColourGraph::new(), implicit).ok_or(Outcome::Unfinished)?;
        self.replayed += graph.work / 8;
        alone.ending.ok_or(Outcome::TooManyColours)
    }

    fn count(&mut self, ended: &Ended<Option<Flows>>, outcome: Outcome, flows: &Flows, events: &[Execution]) {
        let hash = flows.iter().fold(0u64, |hash, sources| hash.rotate_left(9) | sources);
        let has_flows = hash != 0;
        let touched = if has_flows && ended.events() <= MAX_KIND_EVENTS { ended.touched } else { 0 };
        let (keys, kinds) = self.kinds.entry(ended.method).or_default();
        let mut alike = 0;
        for (at, key) in keys.iter().enumerate().filter(|(_, key)| key[0] == hash) {
            alike += 1;
            let kind = &mut kinds[at];
            if (key[1] == touched || alike >= MAX_KINDS)
                && kind.variant.outcome == outcome
                && kind.flows.iter().eq(flows)
            {
                kind.variant.invocations += 1;
                return;
            }
        }
        keys.push([hash, touched]);
        let port = |port| self.program.port_name(ended.method, port);
        let pairs = flows.iter().enumerate().flat_map(|(sink, sources)| {
            (0..MAX_PARAMETERS).filter(move |source| sources >> source & 1 == 1).map(move |source| (source, sink))
        });
        let variant = Variant {
            method_id: self.program.methods[ended.method as usize].id,
            outcome,
            invocations: 1,
            witness_seq: ended.first_seq,
            witness_events: ended.events(),
            flows: pairs.map(|(source, sink)| (port(source), port(sink))).collect(),
            routes: has_flows
                .then(|| routes(self.program, events, self.rules.implicit, false))
                .flatten()
                .unwrap_or_default(),
        };
        kinds.push(Kind { flows: flows.clone(), variant });
    }
}
