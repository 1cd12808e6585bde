//! The names that an expression or a statement may use where it stands.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tracelode_core::Result;

use super::expression::{Scope, Slot};
use super::snippet::{Place, is_name};

impl Scope for Names {
    fn slot(&self, name: &str, place: &Place) -> Result<Slot> {
        self.slots.get(name).cloned().ok_or_else(|| place.unknown("variable", name, self.slots.keys().map(|n| &**n)))
    }

    fn check_field(&self, field: &str, place: &Place) -> Result<()> {
        self.declared.check_field(field, place)
    }
}

const MAX_NAMES: usize = 500;
/// Words of Jinja's, which no expression could read as a variable.
const RESERVED: [&str; 11] = ["and", "else", "false", "if", "in", "is", "loop", "none", "not", "or", "true"];

/// What the whole file declares.
#[derive(Default)]
pub(super) struct Declared {
    /// Each screen's name and variables.
    pub screens: Vec<(String, Vec<String>)>,
    /// The fields of each collection.
    pub fields: Vec<Arc<[String]>>,
    pub all_fields: BTreeSet<String>,
    /// The handlers that have a script, such as `list.tap.add`.
    pub scripts: BTreeSet<String>,
}

impl Declared {
    pub fn screen(&self, name: &str, place: &Place) -> Result<usize> {
        let names = || self.screens.iter().map(|(name, _)| name.as_str());
        names().position(|known| known == name).ok_or_else(|| place.unknown("screen", name, names()))
    }

    pub fn check_field(&self, field: &str, place: &Place) -> Result<()> {
        if field == "id" || self.all_fields.contains(field) {
            return Ok(());
        }
        Err(place.unknown("field", field, self.all_fields.iter().map(String::as_str)))
    }
}

/// What a script is there for, which decides what it may do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    App,
    Watcher,
    Replacement,
}

#[derive(Clone)]
pub(super) struct Names {
    pub declared: Arc<Declared>,
    /// The screen's name, or `app`.
    pub owner: Arc<str>,
    pub role: Role,
    slots: Arc<BTreeMap<Arc<str>, Slot>>,
}

impl Names {
    pub fn new(declared: Declared) -> Names {
        let slots = [("now", Slot::Now), ("random", Slot::Random), ("screen", Slot::Screen), ("depth", Slot::Depth)];
        let slots = Arc::new(slots.into_iter().map(|(name, slot)| (name.into(), slot)).collect());
        Names { declared: Arc::new(declared), owner: "app".into(), role: Role::App, slots }
    }

    pub fn declare(&mut self, name: &str, slot: Slot, place: &Place) -> Result<Arc<str>> {
        if !is_name(name) || RESERVED.contains(&name) {
            return Err(place.error(format!("`{name}` cannot be the name of a variable")));
        }
        if self.slots.len() >= MAX_NAMES {
            return Err(place.error(format!("more than {MAX_NAMES} variables are in reach")));
        }
        let name: Arc<str> = name.into();
        let rebinds = matches!(slot, Slot::Bound);
        match Arc::make_mut(&mut self.slots).insert(name.clone(), slot) {
            None => Ok(name),
            Some(Slot::Bound) if rebinds => Ok(name),
            Some(_) => Err(place.error(format!("the name `{name}` is taken"))),
        }
    }
}
