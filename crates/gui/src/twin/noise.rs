//! What varies when the base build gets the same events twice: clocks, random ids, tips of the day.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Id;

use super::difference::{Comparison, Difference, Kind};
use super::view::{Item, Shown, Views};

#[derive(Default)]
pub(super) struct Noise {
    /// Slots of the base, alone or with the template of a text.
    varying: FxHashSet<Id>,
    /// The base's slot for one of the head's.
    slots: FxHashMap<Id, Id>,
}

fn key(slot: Id, item: &Item, kind: Kind) -> Id {
    slot.then(if matches!(kind, Kind::Checked | Kind::Enabled | Kind::Selected) {
        kind as u64
    } else {
        item.template.0
    })
}

impl Noise {
    pub fn learn_slots(&mut self, views: &Views, alike: &[[Shown; 2]]) {
        self.slots.extend(alike.iter().map(|&[head, base]| (views[head].slot, views[base].slot)));
    }

    /// Takes two screens of the base that should be the same. Says whether the runs are still in one state, so that their
    /// later screens should be the same too.
    pub fn learn(&mut self, views: &Views, comparison: &Comparison) -> bool {
        let is_of_data =
            |it: &Difference| it.kind == Kind::Rows && it.sides.contains(&None) || it.kind == Kind::Checked;
        let is_in_step = !comparison.is_apart && !comparison.differences.iter().any(is_of_data);
        for difference in &comparison.differences {
            let items = difference.items(views);
            self.varying.extend(items.into_iter().flatten().map(|item| key(item.slot, item, difference.kind)));
            if let [Some(first), Some(second)] = items
                && is_in_step
                && first.template != second.template
            {
                self.varying.extend([first.slot, second.slot]);
            }
        }
        is_in_step
    }

    pub fn covers(&self, views: &Views, difference: &Difference) -> bool {
        let varies =
            |slot: Id, item| self.varying.contains(&slot) || self.varying.contains(&key(slot, item, difference.kind));
        let [head, base] = difference.items(views);
        base.is_some_and(|item| varies(item.slot, item))
            || head.is_some_and(|item| varies(self.slots.get(&item.slot).copied().unwrap_or(item.slot), item))
    }
}
