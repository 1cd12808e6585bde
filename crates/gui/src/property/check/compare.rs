//! Holds the rows of a screen against the model, and learns from them what the model did not know.

use tracelode_core::trace::{Assertion, quoted};

use super::model::{Item, Model, Place, worded};
use crate::property::Scene;
use crate::property::names::Name;
use crate::property::scene::{Listing, Row};
use crate::property::spec::{Bits, Duplicates, Spec, View};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::property) enum Symptom {
    Missing,
    Extra,
    /// One item is missing and another is there.
    Replaced,
    /// An item has other flags, or another value in a field.
    Altered,
    Count,
}

/// How a screen disagrees with the model.
#[derive(Clone, Debug)]
pub(in crate::property) struct Mismatch {
    pub symptom: Symptom,
    pub expected: String,
    pub shown: String,
    /// Whether an item that a screen has shown, and that nothing has changed since, is not in the full list.
    pub is_loss: bool,
    /// The first name that should not be there.
    pub stray: Option<Name>,
    /// The field that has another value.
    pub field: Option<usize>,
    /// What the screen would pass if it agreed.
    pub assertion: Option<Box<Assertion>>,
}

impl Mismatch {
    pub(super) fn new(symptom: Symptom, expected: String, shown: String, assertion: Option<Assertion>) -> Self {
        Mismatch {
            symptom,
            expected,
            shown,
            is_loss: false,
            stray: None,
            field: None,
            assertion: assertion.map(Box::new),
        }
    }
}

/// A listing in the place where it is shown.
pub(super) struct Sighting<'a> {
    pub spec: &'a Spec,
    pub data: usize,
    pub listing: &'a Listing,
    pub place: Place,
    /// If it is the result of a search.
    pub query: Option<&'a str>,
}

impl Sighting<'_> {
    pub fn view(&self) -> &View {
        &self.spec.data[self.data].views[self.listing.view]
    }

    /// Whether it has every item that passes its filter.
    pub fn is_full(&self) -> bool {
        !self.listing.is_cut && !self.view().is_partial && self.query.is_none()
    }

    /// Whether it would tell that this item is missing.
    pub fn owes(&self, name: &str, flags: Bits) -> bool {
        // The results of a search among records are judged by their fields.
        let is_found = |query| name.contains(query) && !self.spec.data[self.data].has_records();
        let is_asked_for = self.query.map_or(!self.view().is_partial, is_found);
        !self.listing.is_cut && is_asked_for && flags.implies(self.view().only)
    }

    pub fn covers(&self, model: &Model, item: &Item) -> bool {
        item.data == self.data && model.is_in(item, self.place, self.view().is_deep)
    }

    /// Whether it would tell that a row is one too many.
    pub fn knows_all(&self, model: &Model) -> bool {
        match self.view() {
            View { is_deep: true, only, .. } => model.is_deeply_whole(self.spec, self.data, self.place, *only),
            View { only, .. } => model.is_whole(self.data, self.place, *only),
        }
    }

    /// Whether it would tell that there is such a row.
    pub fn rules_out(&self, model: &Model, name: &Name) -> bool {
        let is_gone = || model.gone.iter().any(|gone| (gone.0, gone.1, &gone.2) == (self.data, self.place, name));
        self.knows_all(model) || !self.view().is_deep && is_gone()
    }

    /// For each row, the position of its item.
    fn pair(&self, model: &Model) -> Vec<Option<usize>> {
        let (only, items) = (self.view().only, &model.items);
        let mut pairs = vec![None; self.listing.rows.len()];
        let mut is_free: Vec<bool> =
            items.iter().map(|item| self.covers(model, item) && item.flags.fits(only)).collect();
        let data = &self.spec.data[self.data];
        // Of two namesakes, one whose fields agree goes first, and then one whose flags are known.
        let passes = [(true, true), (true, false), (false, true), (false, false)];
        for (must_agree, is_strict) in passes.into_iter().take(if data.fields.is_empty() { 2 } else { passes.len() }) {
            let mut next = 0;
            for (row, pair) in self.listing.rows.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
                let shown = only.with(row.flags);
                let fits = |item: &Item| if is_strict { item.flags.implies(shown) } else { item.flags.fits(shown) };
                let is_it = |&at: &usize| {
                    is_free[at]
                        && row.name.as_ref() == Some(&items[at].name)
                        && fits(&items[at])
                        && (!must_agree || items[at].agrees(data, &row.fields))
                };
                // Rows mostly keep the order of the items.
                *pair = (next..items.len()).chain(0..next).find(is_it);
                if let Some(at) = *pair {
                    (is_free[at], next) = (false, at + 1);
                }
            }
        }
        pairs
    }

    /// If the rows agree with the model, this gives the pairs to [`Self::learn`] from.
    pub fn compare(&self, model: &Model) -> Result<Vec<Option<usize>>, Mismatch> {
        let (pairs, rows) = (self.pair(model), &self.listing.rows);
        let mut is_shown = vec![false; model.items.len()];
        pairs.iter().flatten().for_each(|&at| is_shown[at] = true);
        let is_owed = |item: &Item| self.covers(model, item) && !item.is_doubtful && self.owes(&item.name, item.flags);
        let mut missing: Vec<&Item> = model
            .items
            .iter()
            .zip(&is_shown)
            .filter(|(item, shown)| !**shown && is_owed(item))
            .map(|it| it.0)
            .collect();
        if missing.len() <= rows.iter().filter(|row| row.name.is_none()).count() {
            missing.clear();
        }
        let data = &self.spec.data[self.data];
        let is_unique = data.duplicates == Duplicates::Refused && !self.view().is_deep;
        let is_taken =
            |name: &Name| is_unique && model.items.iter().any(|it| it.name == *name && self.covers(model, it));
        let unpaired =
            rows.iter().zip(&pairs).filter(|(_, pair)| pair.is_none()).filter_map(|(row, _)| row.name.as_ref());
        let extra: Vec<&Name> = unpaired.filter(|name| self.rules_out(model, name) || is_taken(name)).collect();
        let is_altered = |item: &&Item| {
            rows.iter().zip(&pairs).any(|(row, pair)| pair.is_none() && row.name.as_ref() == Some(&item.name))
        };
        let symptom = match (missing.is_empty(), extra.is_empty()) {
            (true, true) => return Ok(pairs),
            (true, false) => Symptom::Extra,
            (false, _) if missing.iter().all(is_altered) => Symptom::Altered,
            (false, true) => Symptom::Missing,
            (false, false) => Symptom::Replaced,
        };
        let is_unfiltered = self.is_full() && self.view().only.known == 0;
        let expected = model.items.iter().zip(&is_shown).filter(|(item, shown)| **shown || is_owed(item));
        let listed = |name: &Name| rows.iter().filter(|row| row.name.as_ref() == Some(name)).count();
        let assertion = match (symptom, missing.first(), extra.first()) {
            (Symptom::Altered, Some(item), _) => {
                let row =
                    rows.iter().zip(&pairs).find(|(row, pair)| pair.is_none() && row.name.as_ref() == Some(&item.name));
                row.map(|(row, _)| Assertion::Differs { widget: row.widgets.start })
            }
            (_, Some(item), _) => Some(self.has_rows(&item.name, listed(&item.name) + 1, None)),
            (_, None, extra) => extra.map(|name| self.has_rows(name, 0, Some(listed(name) - 1))),
        };
        Err(Mismatch {
            symptom,
            field: None,
            assertion: assertion.map(Box::new),
            expected: worded(data, expected.map(|(item, _)| (Some(&item.name), item.flags))),
            shown: worded(data, rows.iter().map(|row| (row.name.as_ref(), row.flags))),
            stray: extra.first().copied().cloned(),
            is_loss: is_unfiltered && missing.iter().any(|item| item.is_seen && !is_altered(item)),
        })
    }

    /// That the list has a name from `min` to `max` times.
    pub fn has_rows(&self, name: &str, min: usize, max: Option<usize>) -> Assertion {
        Assertion::Text { text: name.to_owned(), min, max, widget: self.listing.holder }
    }

    /// The rows that are new to the model get their pairs too.
    pub fn learn(&self, model: &mut Model, pairs: &mut [Option<usize>]) {
        let (view, rows) = (self.view(), &self.listing.rows);
        for (Row { name, flags, .. }, pair) in rows.iter().zip(pairs) {
            let flags = view.only.with(*flags);
            match (*pair, name) {
                (Some(at), _) => {
                    let item = &mut model.items[at];
                    (item.flags, item.is_seen, item.is_doubtful) = (item.flags.with(flags), true, false);
                }
                // A deep list does not say where an item is.
                (None, Some(name)) if !view.is_deep => {
                    *pair = Some(model.items.len());
                    model.add(self.data, name.clone(), flags, Some(self.place), true);
                }
                _ => {}
            }
        }
        let is_all = self.is_full() && !view.is_deep && rows.iter().all(|row| row.name.is_some());
        if is_all && !model.is_whole(self.data, self.place, view.only) {
            model.whole.push((self.data, self.place, view.only));
        }
    }
}

/// Holds the numbers on a screen against the items that they count.
pub(super) fn compare_counts(spec: &Spec, nth: usize, model: &Model, scene: &Scene) -> Result<(), Mismatch> {
    let data = &spec.data[nth];
    let Some(place) = model.place(data) else { return Ok(()) };
    for &(sel, only) in data.counts.iter().filter(|(_, only)| model.is_whole(nth, place, *only)) {
        let Some((hit, number)) = scene.hits(sel).first().and_then(|hit| Some((hit, number_in(&hit.text)?))) else {
            continue;
        };
        let items = model.items.iter().filter(|item| item.data == nth && item.place == Some(place));
        let (least, most) =
            (items.clone().filter(|it| it.flags.implies(only)).count(), items.filter(|it| it.flags.fits(only)).count());
        if !(least..=most).contains(&number) {
            let (expected, shown) = (format!("a count of {least}"), quoted(&hit.text));
            return Err(Mismatch::new(Symptom::Count, expected, shown, Some(Assertion::Differs { widget: hit.idx })));
        }
    }
    Ok(())
}

/// The first one, with or without separators of thousands.
fn number_in(text: &str) -> Option<usize> {
    let rest = &text[text.find(|c: char| c.is_ascii_digit())?..];
    let digits = rest.chars().take_while(|c| c.is_ascii_digit() || ",.".contains(*c)).filter_map(|c| c.to_digit(10));
    digits.into_iter().try_fold(0usize, |number, digit| number.checked_mul(10)?.checked_add(digit as usize))
}
