//! The meaning of a property file.

mod compile;
mod data;
mod events;
mod file;
mod operations;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use tracelode_core::trace::Direction;

use super::names::{Awkward, Name};
use super::selector::{Selector, Variable};

/// The name of the operation that every file has.
pub(in crate::property) const RESTART: &str = "restart";

/// A place in [`Spec::selectors`].
pub(super) type Sel = usize;

#[derive(Debug, Default)]
pub struct Spec {
    /// If empty, it is for all.
    apps: Vec<String>,
    pub(super) selectors: Vec<Selector>,
    pub(super) data: Vec<Data>,
    pub(super) operations: Vec<Operation>,
    pub(super) are_others_harmless: bool,
    pub(super) harmless: Vec<Pattern>,
    pub(super) risky: Vec<Pattern>,
    pub(super) loading: Option<Sel>,
    /// The name of each operation that is switched off, and why.
    pub skipped: Vec<(String, String)>,
}

#[derive(Debug)]
pub(super) struct Data {
    pub name: String,
    /// The name of each, and what a row has if it is set.
    pub flags: Vec<(String, Sel)>,
    pub views: Vec<View>,
    pub counts: Vec<(Sel, Bits)>,
    /// Whether rows can be out of sight; `None` leaves that to the screen.
    pub scrolls: Option<bool>,
    pub is_persistent: bool,
    pub duplicates: Duplicates,
    pub awkward: Vec<Awkward>,
    /// The type of its containers.
    pub inside: Option<usize>,
    /// For a container: what names the one that is open, and what that says if none is.
    pub open: Option<Sel>,
    pub top: Option<Name>,
}

#[derive(Debug)]
pub(super) struct View {
    pub on: Vec<Sel>,
    pub unless: Vec<Sel>,
    pub rows: Sel,
    pub name: Option<Sel>,
    pub only: Bits,
    pub is_partial: bool,
    pub is_deep: bool,
}

/// Values of an item's flags, as far as they are known or asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Bits {
    pub known: u32,
    pub set: u32,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Duplicates {
    Allowed,
    Refused,
    Unspecified,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(super) enum Kind {
    Create,
    Read,
    Update,
    Delete,
    Search,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Effect {
    None,
    Add,
    Remove,
    Rename,
}

/// What an operation does with a new name that is blank.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Blank {
    Ignored,
    Deletes,
}

#[derive(Debug)]
pub(super) struct Operation {
    pub name: String,
    pub kind: Kind,
    pub data: usize,
    pub when: Vec<Sel>,
    pub unless: Vec<Sel>,
    pub needs_item: bool,
    pub stages: Vec<Stage>,
    pub cancel: Vec<Pattern>,
    pub effect: Effect,
    pub set: Bits,
    pub toggle: u32,
    /// It acts on all items that have these flags, and not on one.
    pub all: Option<Bits>,
    pub blank: Option<Blank>,
    pub refused: Vec<Sel>,
    pub expect: Vec<Sel>,
    pub absent: Vec<Sel>,
    pub weight: f64,
}

#[derive(Debug)]
pub(super) enum Stage {
    Send { pattern: Pattern, is_optional: bool },
    Read(Sel, Variable),
}

/// The events of one gesture on the widgets of a selector.
#[derive(Debug)]
pub(super) struct Pattern {
    pub gesture: Gesture,
    pub target: Option<Sel>,
    pub typing: Typing,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Gesture {
    Tap,
    Hold,
    DoubleTap,
    Type,
    Scroll(Direction),
    Key(Box<str>),
}

#[derive(Debug, PartialEq)]
pub(super) enum Typing {
    Anything,
    /// Any text is recognised, and `fuzz` types this one.
    Given(String),
    Variable(Variable),
}

impl Spec {
    pub fn is_for(&self, app: &str) -> bool {
        self.apps.is_empty() || self.apps.iter().any(|name| name == app)
    }

    /// Whether an operation has this as the text to type.
    pub fn types(&self, text: &str) -> bool {
        let mut patterns = self.operations.iter().flat_map(Operation::patterns);
        patterns.any(|pattern| matches!(&pattern.typing, Typing::Given(given) if given == text))
    }

    pub fn reads_bounds(&self) -> bool {
        self.selectors.iter().any(Selector::reads_bounds)
    }

    /// The name, kind and data type of each operation.
    pub fn operations(&self) -> impl Iterator<Item = [&str; 3]> {
        self.operations.iter().map(|it| [&it.name, it.kind.into_str(), &self.data[it.data].name])
    }

    /// Each selector as it was written, in the order of [`Scene::matched`](super::Scene::matched).
    pub fn selectors(&self) -> impl Iterator<Item = &str> {
        self.selectors.iter().map(|selector| selector.source.as_str())
    }
}

impl Bits {
    /// Whether no flag is known to differ.
    pub fn fits(self, other: Bits) -> bool {
        (self.set ^ other.set) & self.known & other.known == 0
    }

    /// Whether these are known to be as `other` asks.
    pub fn implies(self, other: Bits) -> bool {
        self.fits(other) && other.known & !self.known == 0
    }

    pub fn with(self, later: Bits) -> Bits {
        Bits { known: self.known | later.known, set: self.set & !later.known | later.set }
    }
}

impl Operation {
    pub fn changes_data(&self) -> bool {
        self.effect != Effect::None || self.set.known | self.toggle != 0
    }

    /// Whether it changes one item that was there before.
    pub fn changes_one(&self) -> bool {
        self.changes_data() && self.effect != Effect::Add && self.all.is_none()
    }

    pub fn patterns(&self) -> impl DoubleEndedIterator<Item = &Pattern> {
        self.stages
            .iter()
            .filter_map(|stage| if let Stage::Send { pattern, .. } = stage { Some(pattern) } else { None })
    }
}
