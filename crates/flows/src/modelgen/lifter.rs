//! Lifts every invocation of one thread in one pass.

use rayon::Scope;
use tracelode_core::trace::Execution;

use super::aggregator::{Aggregator, Outcome, Variant};
use super::bits::Bits;
use super::colour_graph::ColourGraph;
use super::colouring::{Flows, MAX_PARAMETERS};
use super::heap::Heap;
use super::machine::{Ended, Machine};
use super::program::Program;
use super::witness::replay;

/// Events are interpreted in runs that end at multiples of this, so that nothing depends on how they arrive.
const RUN_EVENTS: u64 = 1 << 13;
/// Invocations that got no bits are interpreted again, up to this many events for each event of the thread.
const REPLAYS_PER_EVENT: u64 = 16;
/// Under the colour graph, every invocation is.
const GRAPH_REPLAYS_PER_EVENT: u64 = 64;
const FREE_REPLAYS: u64 = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// Whether an index flows into the element that it selects.
    pub implicit: bool,
    /// Whether to colour by the thesis's colour graph.
    pub colour_graph: bool,
    /// Longer invocations are not lifted, which bounds memory.
    pub max_events: u64,
}

/// The latest events, from `first_seq` on.
#[derive(Default)]
struct Window {
    events: Vec<Execution>,
    first_seq: u64,
}

impl Window {
    fn end_seq(&self) -> u64 {
        self.first_seq + self.events.len() as u64
    }

    fn between(&self, first_seq: u64, end_seq: u64) -> &[Execution] {
        &self.events[(first_seq - self.first_seq) as usize..(end_seq - self.first_seq) as usize]
    }

    /// The invocation must not be too long.
    fn of<E>(&self, ended: &Ended<E>) -> &[Execution] {
        self.between(ended.first_seq, ended.last_seq + 1)
    }
}

pub struct Lifter<'s, 'p> {
    program: &'p Program,
    rules: Rules,
    machine: Machine<'p, Heap<Bits>>,
    aggregator: Aggregator<'s, 'p>,
    window: Window,
    /// The events before this one have been interpreted.
    done_seq: u64,
    replayed: u64,
}

impl<'s, 'p> Lifter<'s, 'p> {
    /// Work that can be done aside goes to `scope`, which must end before the variants' routes are read.
    pub fn new(program: &'p Program, rules: Rules, scope: &'s Scope<'p>) -> Self {
        let (machine, aggregator) =
            (Machine::new(program, Heap::new(Bits), rules.implicit), Aggregator::new(program, rules.implicit, scope));
        Lifter { program, rules, machine, aggregator, window: Window::default(), done_seq: 0, replayed: 0 }
    }

    /// Where to append the thread's next events, before [`Lifter::advance`]. Filling it directly saves a copy.
    pub fn inbox(&mut self) -> &mut Vec<Execution> {
        &mut self.window.events
    }

    /// Interprets what has arrived. Fails with the place of an event that cannot follow those before it.
    pub fn advance(&mut self) -> Result<(), u64> {
        while self.done_seq + RUN_EVENTS <= self.window.end_seq() {
            self.run_to(self.done_seq + RUN_EVENTS)?;
            let horizon = self.done_seq.saturating_sub(self.rules.max_events);
            self.machine.colouring.give_up_before(horizon);
            let needed = self.machine.first_open_from(horizon).unwrap_or(self.done_seq);
            let spare = (needed - self.window.first_seq) as usize;
            if spare > self.window.events.len() / 4 * 3 {
                self.window.events.drain(..spare);
                self.window.first_seq = needed;
            }
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.window.events.capacity() * size_of::<Execution>() + self.machine.bytes() + self.machine.colouring.bytes()
    }

    pub fn finish(mut self) -> Result<Vec<Variant>, u64> {
        self.run_to(self.window.end_seq())?;
        for (method, first_seq) in self.machine.open() {
            let open = Ended { method, first_seq, last_seq: self.done_seq - 1, touched: 0, ending: () };
            self.aggregator.skipped(&open, Outcome::Unfinished);
        }
        Ok(self.aggregator.finish())
    }

    fn run_to(&mut self, seq: u64) -> Result<(), u64> {
        let Lifter { program, rules, machine, aggregator, window, .. } = self;
        let mut left = Vec::new();
        machine.run(window.between(self.done_seq, seq), self.done_seq, |ended| {
            match (program.methods[ended.method as usize].parameters, &ended.ending) {
                (0, _) => aggregator.lifted(&ended, &Flows::new(), &[]),
                (parameters, _) if parameters > MAX_PARAMETERS => {
                    aggregator.skipped(&ended, Outcome::TooManyParameters)
                }
                _ if ended.events() > rules.max_events => aggregator.skipped(&ended, Outcome::TooLong),
                (_, Some(flows)) if !rules.colour_graph => aggregator.lifted(&ended, flows, window.of(&ended)),
                _ => left.push(ended),
            }
        })?;
        self.done_seq = seq;
        if self.rules.colour_graph {
            left.iter().for_each(|ended| self.lift_by_graph(ended));
            return Ok(());
        }
        self.lift_crowded(left)
    }

    fn can_replay(&self, per_event: u64) -> bool {
        self.replayed <= FREE_REPLAYS + per_event * self.done_seq
    }

    /// Lifts the invocations for which those around them had left no bits. Starting afresh from the outermost of
    /// them gives bits to the next 64 parameters.
    fn lift_crowded(&mut self, mut left: Vec<Ended<Option<Flows>>>) -> Result<(), u64> {
        while !left.is_empty() && self.can_replay(REPLAYS_PER_EVENT) {
            let mut machine = Machine::new(self.program, Heap::new(Bits), self.rules.implicit);
            // They are in the order that they ended, so each outermost one follows those inside it.
            let (mut rest, mut still_left) = (&left[..], Vec::new());
            while let Some(outermost) = rest.last() {
                let inside;
                (rest, inside) = rest.split_at(rest.partition_point(|ended| ended.last_seq < outermost.first_seq));
                let mut wanted = inside.iter().map(|ended| ended.last_seq).peekable();
                self.replayed += outermost.events();
                machine.run(self.window.of(outermost), outermost.first_seq, |ended| {
                    match (wanted.next_if_eq(&ended.last_seq), &ended.ending) {
                        (Some(_), Some(flows)) => self.aggregator.lifted(&ended, flows, self.window.of(&ended)),
                        (Some(_), None) => still_left.push(ended),
                        (None, _) => {}
                    }
                })?;
            }
            still_left.sort_by_key(|ended| ended.last_seq);
            // Only events that do not nest properly could keep the outermost from getting its bits.
            if still_left.len() == left.len() {
                break;
            }
            left = still_left;
        }
        left.iter().for_each(|ended| self.aggregator.skipped(ended, Outcome::TooDeep));
        Ok(())
    }

    fn lift_by_graph(&mut self, ended: &Ended<Option<Flows>>) {
        if !self.can_replay(GRAPH_REPLAYS_PER_EVENT) {
            return self.aggregator.skipped(ended, Outcome::TooDeep);
        }
        let events = self.window.of(ended);
        let alone = replay(self.program, events, ColourGraph::new(), self.rules.implicit);
        self.replayed += ended.events() + alone.as_ref().map_or(0, |(graph, _)| graph.work / 8);
        match alone.and_then(|(_, alone)| alone.ending) {
            Some(flows) => self.aggregator.lifted(ended, &flows, events),
            None => self.aggregator.skipped(ended, Outcome::TooManyColours),
        }
    }
}
