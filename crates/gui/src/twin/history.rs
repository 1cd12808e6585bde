//! What the earlier partings of a run have left behind, by which a later difference is known for their consequence.

use rustc_hash::FxHashSet;
use tracelode_core::trace::Id;

use super::difference::{Difference, Kind};
use super::view::{Item, Role, Views};

#[derive(Default)]
pub(super) struct History {
    slots: FxHashSet<Id>,
    /// The texts of records that have differed, wherever they stood.
    data: FxHashSet<Id>,
    /// The partings after which the builds have not been seen to agree again.
    pub open: Vec<usize>,
}

/// A number says too little to be known again, and a caption that comes or goes is the app's own.
fn data<'a>(views: &'a Views, difference: &Difference) -> impl Iterator<Item = &'a Item> {
    let is_replaced = matches!(difference.kind, Kind::Text | Kind::Value) && !difference.sides.contains(&None);
    let is_text = !difference.is_state();
    let is_data = move |item: &&Item| {
        is_text && (is_replaced || item.role == Role::Cell) && item.text.contains(char::is_alphabetic)
    };
    difference.items(views).into_iter().flatten().filter(is_data)
}

impl History {
    pub fn add(&mut self, views: &Views, difference: &Difference) {
        self.slots.extend(difference.slots(views));
        self.data.extend(data(views, difference).map(|item| item.bare));
    }

    pub fn has_slot_of(&self, views: &Views, difference: &Difference) -> bool {
        difference.slots(views).any(|slot| self.slots.contains(&slot))
    }

    pub fn has_data_of(&self, views: &Views, difference: &Difference) -> bool {
        data(views, difference).any(|item| self.data.contains(&item.bare))
    }
}
