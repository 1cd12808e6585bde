//! The modeling semantics of the thesis's figure 2.7, to the letter, for one invocation.
//!
//! Colours belong to locations, so an object has those of every way to it, and a store adds edges between colours.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tracelode_core::trace::VALUE;

use super::colouring::{Colouring, Flows, Slot, Value};

/// A virtual location. Number 0 serves all literals, whose colours no parameter can have.
type Location = usize;
/// Parameters have the lowest numbers.
type Colour = u32;

const MAX_WORK: u64 = 1 << 25;

#[derive(Default)]
pub(super) struct ColourGraph {
    /// The thesis's C, each set sorted.
    colours: Vec<SmallVec<[Colour; 4]>>,
    next_colour: Colour,
    /// L, for objects and for fields that hold values.
    objects: FxHashMap<u64, Location>,
    fields: FxHashMap<(u64, Slot), Location>,
    /// D.
    written: FxHashSet<(u64, Slot)>,
    /// G: for each colour, those that flow into it.
    edges: FxHashMap<Colour, FxHashSet<Colour>>,
    parameters: Vec<Location>,
    depth: usize,
    /// Colours copied so far. Sets can grow with each event, and the work with its square.
    pub work: u64,
}

impl ColourGraph {
    pub fn new() -> Self {
        ColourGraph { colours: vec![SmallVec::new()], ..ColourGraph::default() }
    }

    fn location(&mut self) -> Location {
        self.colours.push(SmallVec::new());
        self.colours.len() - 1
    }

    fn location_of(&mut self, object: u64) -> Location {
        let location = self.objects.get(&object).copied().unwrap_or_else(|| self.location());
        self.objects.insert(object, location);
        location
    }

    fn add_new_colour(&mut self, location: Location) {
        self.colours[location].push(self.next_colour);
        self.next_colour += 1;
    }

    fn can_afford(&mut self, work: usize) -> bool {
        self.work += if self.work <= MAX_WORK { work as u64 } else { 0 };
        self.work <= MAX_WORK
    }

    fn add(&mut self, to: Location, from: Location) {
        if !self.can_afford(self.colours[from].len() * (1 + self.colours[to].len() / 64)) {
            return;
        }
        for colour in self.colours[from].clone() {
            if let Err(at) = self.colours[to].binary_search(&colour) {
                self.colours[to].insert(at, colour);
            }
        }
    }

    /// A bit for each parameter whose colour the location has, directly or through the graph.
    fn parameters_in(&self, location: Location) -> u64 {
        let (mut todo, mut seen) = (self.colours[location].to_vec(), FxHashSet::default());
        while let Some(colour) = todo.pop() {
            if seen.insert(colour) {
                todo.extend(self.edges.get(&colour).into_iter().flatten());
            }
        }
        seen.into_iter().filter(|&colour| (colour as usize) < self.parameters.len()).map(|colour| 1 << colour).sum()
    }
}

impl Colouring for ColourGraph {
    type Label = Location;
    /// `None` if it was too much work.
    type Ending = Option<Flows>;

    fn begin(&mut self, _: u64, parameters: &mut [Value<Location>]) {
        if self.depth == 0 {
            for parameter in parameters {
                parameter.label =
                    if parameter.is_object() { self.location_of(parameter.object) } else { self.location() };
                self.add_new_colour(parameter.label);
                self.parameters.push(parameter.label);
            }
        }
        self.depth += 1;
    }

    fn end(&mut self, result: Value<Location>, _: &mut Location) -> Option<Flows> {
        self.depth = self.depth.saturating_sub(1);
        if self.depth > 0 || self.work > MAX_WORK {
            return None;
        }
        let parameters = self.parameters.iter().enumerate().map(|(nth, &at)| self.parameters_in(at) & !(1 << nth));
        Some(parameters.chain([self.parameters_in(result.label)]).collect())
    }

    fn join(&mut self, a: Location, b: Location) -> Location {
        if self.colours[a].is_empty() && self.colours[b].is_empty() {
            return 0;
        }
        let location = self.location();
        self.add(location, a);
        self.add(location, b);
        location
    }

    fn arrive(&mut self, object: u64, label: Location) -> Value<Location> {
        // The outermost invocation's parameters arrive before it begins.
        if object == VALUE || self.depth == 0 {
            return Value { object, label };
        }
        let (is_new, location) = (!self.objects.contains_key(&object), self.location_of(object));
        if is_new {
            self.add_new_colour(location);
        }
        self.add(location, label);
        Value { object, label: location }
    }

    fn load(&mut self, holder: Value<Location>, slot: Slot, object: u64) -> Location {
        let cell = (holder.object, slot);
        let location = match self.fields.get(&cell) {
            _ if object != VALUE => self.location_of(object),
            // A value has no identity, so its fields have none either.
            _ if !holder.is_object() => self.location(),
            Some(&known) => known,
            None => {
                let location = self.location();
                self.fields.insert(cell, location);
                location
            }
        };
        if !self.written.contains(&cell) {
            self.add(location, holder.label);
        }
        location
    }

    fn store(&mut self, holder: Value<Location>, slot: Slot, value: Value<Location>) {
        if holder.is_object() {
            self.written.insert((holder.object, slot));
            self.fields.insert((holder.object, slot), value.label);
            self.pour(holder, value.label);
        }
    }

    fn contents(&mut self, value: Value<Location>) -> Location {
        value.label
    }

    fn pour(&mut self, into: Value<Location>, label: Location) {
        if !self.can_afford(4 * self.colours[into.label].len() * self.colours[label].len()) {
            return;
        }
        for &colour in &self.colours[into.label] {
            self.edges.entry(colour).or_default().extend(&self.colours[label]);
        }
    }

    fn share(&mut self, _: u64, _: u64) {}

    fn link(&mut self, _: u64, _: Slot, _: u64) {}
}
