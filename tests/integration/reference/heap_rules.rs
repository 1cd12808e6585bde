//! The default rules of `docs/guides/flow-specifications.md`: colours stay with a reference, and references are followed.

use std::collections::{BTreeSet, HashMap};

use super::interpreter::{Colours, Datum, Heap};
use super::trace::{Object, VALUE};

#[derive(Default)]
pub struct HeapRules {
    locations: Vec<Colours>,
    objects: HashMap<Object, Record>,
}

#[derive(Default)]
struct Record {
    fields: HashMap<String, Colours>,
    stored: Colours,
    poured: Colours,
    refers_to: BTreeSet<Object>,
    copy_of: BTreeSet<Object>,
}

impl Heap for HeapRules {
    const ALIASES_FLOW: bool = false;

    fn new(_: usize) -> Self {
        Self::default()
    }

    fn datum(&mut self, object: Object, colours: Colours) -> Datum {
        self.locations.push(colours);
        Datum { object, location: self.locations.len() - 1 }
    }

    fn fresh(&mut self, object: Object, colours: Colours) -> Datum {
        self.datum(object, colours)
    }

    fn colours(&self, datum: Datum) -> Colours {
        self.locations[datum.location].clone()
    }

    fn contents(&self, datum: Datum) -> Colours {
        &self.colours(datum) | &self.reaching_parameter(datum)
    }

    fn load(&mut self, holder: Datum, field: String, object: Object) -> Datum {
        let mut colours = self.colours(holder);
        if let Some(record) = self.objects.get(&holder.object) {
            colours = record.fields.get(&field).unwrap_or(&colours) | &record.poured;
        }
        let originals = self.objects.get(&holder.object).map(|record| record.copy_of.clone()).unwrap_or_default();
        originals.into_iter().chain([holder.object]).for_each(|from| self.refer(from, object));
        self.datum(object, colours)
    }

    fn store(&mut self, holder: Datum, field: String, datum: Datum) {
        if holder.object != VALUE {
            let colours = self.colours(datum);
            let record = self.objects.entry(holder.object).or_default();
            record.stored.extend(&colours);
            record.fields.insert(field, colours);
            self.refer(holder.object, datum.object);
        }
    }

    fn pour(&mut self, into: Datum, colours: &Colours) {
        if into.object != VALUE {
            let record = self.objects.entry(into.object).or_default();
            record.poured.extend(colours);
            record.stored.extend(colours);
        }
    }

    fn refer(&mut self, from: Object, to: Object) {
        if from != VALUE && to != VALUE {
            self.objects.entry(from).or_default().refers_to.insert(to);
        }
    }

    fn share(&mut self, original: Object, copy: Object) {
        if original != VALUE && copy != VALUE {
            let earlier = self.objects.entry(original).or_default().copy_of.clone();
            self.objects.entry(copy).or_default().copy_of.extend(earlier.into_iter().chain([original]));
        }
    }

    fn reaching_parameter(&self, parameter: Datum) -> Colours {
        let (mut colours, mut seen, mut pending) = (Colours::new(), BTreeSet::new(), vec![parameter.object]);
        while let Some(object) = pending.pop() {
            if let (true, Some(record)) = (seen.insert(object), self.objects.get(&object)) {
                colours.extend(&record.stored);
                pending.extend(&record.refers_to);
            }
        }
        colours
    }

    fn reaching_result(&self, result: Datum) -> Colours {
        self.contents(result)
    }
}
