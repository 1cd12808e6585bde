//! Everything about a running app that changes. It is cheap to copy.

use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::Value;
use tracelode_core::text::thousands;
use tracelode_core::trace::Id;

use super::language::{MAX_ITEMS, Program, Record, Variable};

/// What the app itself can tell apart.
#[derive(Clone, PartialEq)]
pub(super) struct State {
    pub globals: Vec<Value>,
    /// The records of each, in the order of their ids.
    pub collections: Vec<Arc<Vec<Value>>>,
    /// Empty when the app is not running.
    pub stack: Vec<Frame>,
}

/// A screen on the back stack.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Frame {
    pub screen: usize,
    pub vars: Vec<Value>,
    /// The first row that each scrolled list shows.
    pub windows: BTreeMap<Arc<str>, usize>,
    pub focus: Option<Arc<str>>,
    /// The seconds that it will go on loading.
    pub loading: f64,
}

#[derive(Clone)]
pub(super) struct World {
    pub state: State,
    pub hidden: Vec<Value>,
    /// Its text, and the last step that shows it.
    pub toast: Option<(String, u64)>,
    pub step: u64,
    /// Seconds since the midnight before the reset.
    pub now: u64,
    seed: u64,
    last_ids: Vec<u64>,
}

impl World {
    pub fn new(program: &Program, seed: u64) -> World {
        let initial = |variables: &[Variable]| variables.iter().map(|variable| variable.initial.clone()).collect();
        let collections: Vec<_> = program.collections.iter().map(|collection| collection.records.clone()).collect();
        let last_ids = collections.iter().map(|records| records.len() as u64).collect();
        let state = State { globals: initial(&program.globals), collections, stack: Vec::new() };
        let mut world = World { state, hidden: initial(&program.hidden), toast: None, step: 0, now: 0, seed, last_ids };
        world.now = (world.chance(Id::of("time of day")) * 86_400.0) as u64;
        world
    }

    /// A number from 0 to below 1. It is a hash and not a stream, so a fault that draws more or
    /// fewer numbers leaves all other luck as it was.
    pub fn chance(&self, salt: Id) -> f64 {
        (salt.then(self.seed).then(self.step).0 >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Ends the app's process.
    pub fn kill(&mut self, program: &Program) {
        let globals = self.state.globals.iter_mut().zip(&program.globals);
        for (value, variable) in globals.chain(self.hidden.iter_mut().zip(&program.hidden)) {
            if !variable.survives_launch {
                *value = variable.initial.clone();
            }
        }
        self.state.stack.clear();
        self.toast = None;
    }

    fn position(&self, record: &Record) -> Option<usize> {
        let records = &self.state.collections[record.collection];
        records.binary_search_by_key(&Some(record.id), |value| Record::of(value).map(|other| other.id)).ok()
    }

    /// The present version of a record. A removed one stays as it was, and so does any other value.
    pub fn current(&self, value: &Value) -> Value {
        let stored = Record::of(value).and_then(|r| Some(&self.state.collections[r.collection][self.position(r)?]));
        stored.unwrap_or(value).clone()
    }

    pub fn add(&mut self, mut record: Record) -> Result<Value, String> {
        let records = Arc::make_mut(&mut self.state.collections[record.collection]);
        if records.len() >= MAX_ITEMS {
            return Err(format!("a collection has more than {} records", thousands(MAX_ITEMS)));
        }
        self.last_ids[record.collection] += 1;
        record.id = self.last_ids[record.collection];
        let added = Value::from_object(record);
        records.push(added.clone());
        Ok(added)
    }

    /// Like SQL's `UPDATE`, it does nothing to a record that is gone.
    pub fn update(&mut self, record: &Record, field: &str, value: Value) -> Result<(), String> {
        let Some(at) = self.position(record) else { return Ok(()) };
        let stored = &mut Arc::make_mut(&mut self.state.collections[record.collection])[at];
        let mut changed = Record::of(stored).unwrap_or(record).clone();
        changed.set(field, value)?;
        *stored = Value::from_object(changed);
        Ok(())
    }

    pub fn remove(&mut self, record: &Record) {
        if let Some(at) = self.position(record) {
            Arc::make_mut(&mut self.state.collections[record.collection]).remove(at);
        }
    }
}
