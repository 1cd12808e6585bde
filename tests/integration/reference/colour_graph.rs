//! Figure 2.7 of the thesis: colours stay with a location, and a store adds edges between colours.

use std::collections::HashMap;

use super::interpreter::{Colours, Datum, Heap};
use super::trace::{Object, VALUE};

#[derive(Default)]
pub struct ColourGraph {
    /// The figure's C.
    locations: Vec<Colours>,
    /// Its L, for objects and for the fields that hold values.
    objects: HashMap<Object, usize>,
    fields: HashMap<(Object, String), usize>,
    /// Its D, with what was written.
    written: HashMap<(Object, String), Datum>,
    /// Its G: for each colour, those with an edge to it.
    edges_to: Vec<Colours>,
}

impl Heap for ColourGraph {
    const ALIASES_FLOW: bool = true;

    fn new(parameters: usize) -> Self {
        ColourGraph { edges_to: vec![Colours::new(); parameters], ..Self::default() }
    }

    fn datum(&mut self, object: Object, colours: Colours) -> Datum {
        let unused = self.locations.len();
        self.locations.push(Colours::new());
        let location = if object == VALUE { unused } else { *self.objects.entry(object).or_insert(unused) };
        self.locations[location].extend(colours);
        Datum { object, location }
    }

    /// A value's own colour is left out: no edge could lead to it.
    fn fresh(&mut self, object: Object, mut colours: Colours) -> Datum {
        if object != VALUE && !self.objects.contains_key(&object) {
            colours.insert(self.edges_to.len());
            self.edges_to.push(Colours::new());
        }
        self.datum(object, colours)
    }

    fn colours(&self, datum: Datum) -> Colours {
        self.locations[datum.location].clone()
    }

    fn contents(&self, datum: Datum) -> Colours {
        self.colours(datum)
    }

    fn load(&mut self, holder: Datum, field: String, object: Object) -> Datum {
        let key = (holder.object, field);
        if let Some(&written) = self.written.get(&key) {
            return if object == VALUE { Datum { object, ..written } } else { self.datum(object, Colours::new()) };
        }
        let mut datum = self.datum(object, self.colours(holder));
        if object == VALUE && holder.object != VALUE {
            let colours = self.colours(datum);
            datum.location = *self.fields.entry(key).or_insert(datum.location);
            self.locations[datum.location].extend(colours);
        }
        datum
    }

    fn store(&mut self, holder: Datum, field: String, datum: Datum) {
        if holder.object != VALUE {
            self.written.insert((holder.object, field), datum);
            self.pour(holder, &self.colours(datum));
        }
    }

    fn pour(&mut self, into: Datum, colours: &Colours) {
        if into.object != VALUE {
            self.colours(into).into_iter().for_each(|colour| self.edges_to[colour].extend(colours));
        }
    }

    fn refer(&mut self, _: Object, _: Object) {}

    fn reaching_parameter(&self, parameter: Datum) -> Colours {
        let (mut colours, mut pending) = (Colours::new(), Vec::from_iter(self.colours(parameter)));
        while let Some(colour) = pending.pop() {
            if colours.insert(colour) {
                pending.extend(&self.edges_to[colour]);
            }
        }
        colours
    }

    fn reaching_result(&self, result: Datum) -> Colours {
        self.reaching_parameter(result)
    }
}
