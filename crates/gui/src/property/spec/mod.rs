//! The meaning of a property file.

mod compile;
mod data;
mod events;
mod fields;
mod file;
mod operations;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use tracelode_core::trace::Direction;

use super::field::Field;
use super::names::{Awkward, Name};
use super::selector::{Selector, Variable};

/// The name of the operation that every file has.
pub(in crate::property) const RESTART: &str = "restart";

/// Stands for an item's name among its fields.
pub(in crate::property) const NAME: &str = "name";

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
    /// Events after which a screen may show old data.
    pub(super) stale: Vec<Pattern>,
    pub(super) loading: Option<Sel>,
    /// The name of each operation that is switched off, and why.
    pub skipped: Vec<(String, String)>,
}

#[derive(Debug)]
pub(super) struct Data {
    pub name: String,
    /// The name of each, and what a row has if it is set.
    pub flags: Vec<(String, Sel)>,
    pub fields: Vec<Field>,
    /// For each field, its widget in a row.
    pub cells: Vec<Option<Sel>>,
    pub pages: Vec<Page>,
    /// The fewest rows that fill a page of the list.
    pub page_size: Option<usize>,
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

/// A screen that shows one item, such as its details or its form.
#[derive(Debug)]
pub(super) struct Page {
    pub title: String,
    pub on: Vec<Sel>,
    pub unless: Vec<Sel>,
    pub name: Option<Sel>,
    /// For each field of the data type.
    pub fields: Vec<Option<Sel>>,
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
    /// The fields that a search looks in, where `None` is the name. Empty if the file does not say.
    pub matches: Vec<Option<usize>>,
    /// Whether a search may find only what the list had, as under a filter.
    pub narrows: bool,
    /// Whether it finds nothing but what has the query in those fields.
    pub is_exact: bool,
    pub blank: Option<Blank>,
    pub refused: Vec<Sel>,
    pub expect: Vec<Sel>,
    pub absent: Vec<Sel>,
    pub weight: f64,
}

#[derive(Debug)]
pub(super) enum Stage {
    Send {
        pattern: Pattern,
        is_optional: bool,
    },
    Read(Sel, Variable),
    /// The item's page is open. If it is filled, what it then holds is saved.
    Page {
        page: usize,
        is_filled: bool,
    },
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
    Field(usize),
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

impl Data {
    /// Whether its items are followed one by one, and not only as a list of names.
    pub fn has_records(&self) -> bool {
        !self.fields.is_empty() || !self.pages.is_empty() || self.page_size.is_some()
    }
}

impl Operation {
    pub fn changes_data(&self) -> bool {
        self.effect != Effect::None || self.set.known | self.toggle != 0 || self.sets_fields()
    }

    fn sets_fields(&self) -> bool {
        self.form().is_some() || self.patterns().any(|pattern| matches!(pattern.typing, Typing::Field(_)))
    }

    /// The page that it fills.
    pub fn form(&self) -> Option<usize> {
        self.stages.iter().find_map(|stage| match stage {
            Stage::Page { page, is_filled: true } => Some(*page),
            _ => None,
        })
    }

    /// The stage from which it is recognised, if it has a page. The ones before only lead `fuzz` there.
    pub fn entry(&self) -> Option<usize> {
        self.stages.iter().position(|stage| matches!(stage, Stage::Page { .. }))
    }

    pub fn has_conditions(&self) -> bool {
        !self.expect.is_empty() || !self.absent.is_empty()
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
