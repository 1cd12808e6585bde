//! Follows the items of types with fields one by one, from the change that they get to the screens that show them.
//!
//! A list with pages seldom shows an item right after its change, so the verdict waits for a row or a page that does.
//! A wrong field says nothing of the other items, so checking goes on after a violation.

mod editing;
mod opening;
mod reading;
mod search;
#[cfg(test)]
mod tests;

use tracelode_core::trace::Id;

pub(super) use self::editing::{Edit, may_be_refused};
use self::opening::Open;
use super::compare::Mismatch;
use super::model::Item;
use super::verdict::{Check, Verdict};
use crate::property::names::Name;

#[derive(Clone, Default)]
pub(super) struct Records {
    /// The page on the screen.
    open: Option<Open>,
    /// At most one for each item, oldest first.
    changes: Vec<Change>,
    /// Names that two items of a type may have, and that so tell nothing. They outlast the model.
    twins: Vec<(usize, Name)>,
    /// For each type, the names in the last list.
    last_listed: Vec<Vec<Name>>,
    /// What the screen had when it came from the history, until it has something else.
    stale: Option<Id>,
}

/// An operation on one item, whose verdict is open.
#[derive(Clone)]
struct Change {
    data: usize,
    id: u32,
    /// Its verdict is what the screens have told so far.
    check: Check,
    /// The fields of which one must be read back. If there is none, the item's name will do.
    changed: Vec<usize>,
    /// The fields that a screen has shown since.
    read: Vec<usize>,
    /// The item as no row may show it any more, if it was removed or renamed.
    departed: Option<Item>,
    /// The rows that a removed item stood between.
    neighbours: Vec<Name>,
}

/// An item that a screen shows wrongly.
pub(super) struct Wrong {
    pub data: usize,
    pub item: Name,
    pub mismatch: Mismatch,
    /// The change that it is the first sight of.
    pub cause: Option<Check>,
}

impl Records {
    /// Whether the verdict of this check is one that it waits for.
    pub fn follows(&self, check: &Check) -> bool {
        self.changes.iter().any(|change| change.check.is_of_same_operation(check))
    }

    /// For a check that has got its verdict in another way.
    pub fn drop_change(&mut self, check: &Check) {
        self.changes.retain(|change| !change.check.is_of_same_operation(check));
    }

    /// Ends the changes to some types, whose items the model no longer has.
    pub fn forget(&mut self, is_meant: impl Fn(usize) -> bool, checks: &mut Vec<Check>) {
        checks.extend(self.changes.extract_if(.., |change| is_meant(change.data)).map(|change| change.check));
    }

    fn has_twin(&self, data: usize, name: &Name) -> bool {
        self.twins.iter().any(|twin| twin.0 == data && twin.1 == *name)
    }

    fn add_twin(&mut self, data: usize, name: &Name) {
        if !self.has_twin(data, name) {
            self.twins.push((data, name.clone()));
        }
    }
}

impl Change {
    fn confirm(&mut self, scene: &Name, seq: i32) {
        if !matches!(self.check.verdict, Verdict::Held) {
            (self.check.verdict, self.check.seq, self.check.scene) = (Verdict::Held, seq, Some(scene.clone()));
        }
    }
}
