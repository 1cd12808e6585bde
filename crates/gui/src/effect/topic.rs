//! What a step can change, and the events that do.

use rustc_hash::FxHashSet;

use super::condition::Act;
use super::names::Name;

/// What a step can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Topic {
    /// Which rows a list has.
    Rows(Name),
    /// What they say, and their order.
    Cells(Name),
    Widget(Name),
}

impl Topic {
    pub fn name(self) -> Name {
        let (Topic::Rows(name) | Topic::Cells(name) | Topic::Widget(name)) = self;
        name
    }
}

/// An event, and whether it stayed on its screen or returned to one. `None` if it opened one.
pub(super) type Deed = (Act, Option<bool>);
/// By place.
pub(super) type Writers = FxHashSet<(Name, Topic, Deed)>;
