//! Tells behaviour from wording and layout, by what the builds agree on at other times.
//!
//! A label that was reworded, a new column and a moved button differ wherever they show. A wrong count or a lost row
//! is in a place where the builds usually say the same. This is wrong for a regression that shows every time, so numbers,
//! values and states that never agree still count a little.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Flags, Id};

use super::difference::{Comparison, Difference, Kind};
use super::text::{bare, have_same_numbers, names_version};
use super::view::{Item, Role, Shown, Views};

/// The confidence in a difference that may well be meant, and is reported after all others.
pub(super) const WEAK: f64 = 0.1;
/// From this confidence on, the builds are taken to have parted, and what follows may be a consequence.
pub(super) const STRONG: f64 = 0.25;
/// Data that is missing from a place says less than a text that was seen to agree in that very place.
const DATA_DISCOUNT: f64 = 0.6;
/// On fewer screens than this, a caption cannot be told from a record.
const MIN_FIXTURE_SCREENS: u32 = 3;

#[derive(Default)]
pub(super) struct Agreement {
    /// For each thing, the pairs of screens on which it agreed, and on which it did not.
    counts: FxHashMap<Id, [u32; 2]>,
    /// The texts that both builds have shown at once, or were given.
    shared: FxHashSet<Id>,
    trusts_all: bool,
}

fn slot_key(side: usize, item: &Item) -> Id {
    item.slot.then(side as u64)
}

fn text_key(side: usize, item: &Item) -> Id {
    slot_key(side, item).then(item.template.0)
}

/// By its flags, so that a state which only one build ever has does not agree.
fn state_key(side: usize, item: &Item) -> Id {
    slot_key(side, item).then(item.flags.0.into()).then(0)
}

impl Agreement {
    /// Takes every difference for one of behaviour.
    pub fn trust_all(&mut self) {
        self.trusts_all = true;
    }

    pub fn add_typed(&mut self, text: &str) {
        self.shared.insert(bare(text));
    }

    /// Call it once for each distinct pair of screens.
    pub fn learn(&mut self, views: &Views, comparison: &Comparison, alike: &[[Shown; 2]]) {
        let mut seen: FxHashSet<(Id, usize)> = FxHashSet::default();
        for pair in alike.iter().map(|pair| pair.map(|it| &views[it])) {
            self.shared.insert(pair[0].bare);
            for (side, item) in pair.into_iter().enumerate() {
                seen.extend([(slot_key(side, item), 0), (text_key(side, item), 0)]);
                seen.insert((state_key(side, item), usize::from(pair[0].flags != pair[1].flags)));
            }
        }
        // Different screens say nothing of how the builds show one thing.
        for difference in comparison.differences.iter().filter(|it| !it.is_state() && !comparison.is_apart) {
            for (side, item) in difference.items(views).into_iter().enumerate() {
                seen.extend(item.into_iter().flat_map(|item| [(slot_key(side, item), 1), (text_key(side, item), 1)]));
            }
        }
        seen.into_iter().for_each(|(key, outcome)| self.counts.entry(key).or_default()[outcome] += 1);
    }

    /// The difference that is being judged does not count against itself.
    fn rate(&self, key: Id) -> f64 {
        let [agreed, differed] = self.counts.get(&key).copied().unwrap_or_default().map(f64::from);
        agreed / (agreed + (differed - 1.0).max(0.0) + 1.0)
    }

    fn is_shared(&self, item: &Item) -> bool {
        item.text.contains(char::is_alphanumeric) && self.shared.contains(&item.bare)
    }

    /// Whether it is there most times that its slot is, as a caption is and a record is not.
    fn is_fixture(&self, side: usize, item: &Item) -> bool {
        let counts = |key| self.counts.get(&key).copied().unwrap_or_default();
        let ([_, differed], in_slot) = (counts(text_key(side, item)), counts(slot_key(side, item)));
        differed >= MIN_FIXTURE_SCREENS && 2 * differed > in_slot[0].max(in_slot[1])
    }

    fn in_text(&self, side: usize, item: &Item) -> f64 {
        match self.rate(text_key(side, item)) {
            0.0 if self.is_shared(item) && !self.is_fixture(side, item) => {
                DATA_DISCOUNT * self.rate(slot_key(side, item))
            }
            rate => rate,
        }
    }

    /// From 0, for a mere change of wording or layout, to 1.
    pub fn confidence(&self, views: &Views, difference: &Difference) -> f64 {
        if self.trusts_all {
            return 1.0;
        }
        let items = difference.items(views);
        let of_sides = |rate: &dyn Fn(usize, &Item) -> f64| [0, 1].map(|side| items[side].map(|item| rate(side, item)));
        let best = |rates: [Option<f64>; 2]| rates.into_iter().flatten().fold(0.0, f64::max);
        let of_text = best(of_sides(&|side, item| self.in_text(side, item)));
        match (difference.kind, items) {
            (Kind::Checked | Kind::Enabled | Kind::Selected, [Some(head), _]) => {
                let rate =
                    of_sides(&|side, item| self.rate(state_key(side, item))).into_iter().flatten().fold(1.0, f64::min);
                let is_lost = difference.kind == Kind::Enabled && !head.flags.has(Flags::ENABLED);
                if is_lost || difference.kind == Kind::Checked { rate.max(WEAK) } else { rate }
            }
            (Kind::Order, _) => best(of_sides(&|side, item| self.rate(text_key(side, item)))),
            (Kind::Value, [Some(head), Some(base)]) => {
                // A phone gives an empty field's hint as its text.
                let is_data = [head, base].iter().any(|it| it.text.is_empty() || self.is_shared(it));
                let rate = best(of_sides(&|side, item| self.rate(slot_key(side, item))));
                if is_data || head.template == base.template { rate.max(WEAK) } else { of_text }
            }
            (_, [Some(head), Some(base)]) => {
                let is_other_number = !have_same_numbers(&head.text, &base.text) && !names_version(&head.text);
                let is_other_data = self.is_shared(head) && self.is_shared(base);
                // Numbers that were never seen to agree may be a fact about the release, such as its size.
                let discount = if self.is_shared(head) || self.is_shared(base) { 1.0 } else { DATA_DISCOUNT };
                if is_other_number || is_other_data { (discount * of_text).max(WEAK) } else { of_text }
            }
            (_, [Some(item), None]) if item.role == Role::Error => of_text.max(STRONG),
            (_, [None, Some(item)]) if item.role == Role::Error => of_text.max(WEAK),
            _ => of_text,
        }
    }
}
