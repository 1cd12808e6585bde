//! Holds the fields in a row or on a page against those of its item.

use tracelode_core::trace::quoted;

use super::{Records, Wrong};
use crate::property::check::compare::{Mismatch, Sighting, Symptom};
use crate::property::check::model::{Cell, Item, Model};
use crate::property::check::verdict::Verdict;
use crate::property::field::{Field, Reading, Readings};
use crate::property::names::Name;
use crate::property::spec::{Bits, Data, Duplicates};
use crate::property::{Scene, Spec};

/// Whether a field shows a value that it had before its last changes.
fn is_former(field: &Field, cell: &Cell, shown: &Reading) -> bool {
    cell.former.iter().flatten().any(|former| field.agrees(former, shown))
}

/// Whether fields that do not all agree are still this item's, and not those of another with its name.
///
/// More of them must have a value of the item's, new or old, than have a strange one. An empty field says nothing. So
/// a bug that garbles most fields at once is missed in a list that has pages, until the item is opened from its row.
fn resembles(data: &Data, item: &Item, shown: &Readings) -> bool {
    let fields = data.fields.iter().zip(&item.cells).zip(shown);
    let votes = fields.filter_map(|((field, cell), shown)| {
        let (value, shown) = (cell.value.as_ref()?, shown.as_ref().filter(|it| !it.value.is_empty())?);
        Some(if field.agrees(value, shown) || is_former(field, cell, shown) { 1 } else { -1 })
    });
    votes.sum::<i32>() > 0
}

impl Records {
    /// Whether what has an item's name is that item. If not, the name has twins from now on.
    fn recognises(&mut self, data: &Data, item: &Item, shown: &Readings, is_only_one: bool) -> bool {
        let is_it = item.agrees(data, shown)
            || !self.has_twin(item.data, &item.name)
                && (is_only_one || data.duplicates == Duplicates::Refused || resembles(data, item, shown));
        if !is_it {
            self.add_twin(item.data, &item.name);
        }
        is_it
    }

    /// Teaches the model a list whose names agree with it. `pairs` has the position of each row's item.
    pub fn read_rows(
        &mut self,
        sighting: &Sighting<'_>,
        pairs: &mut [Option<usize>],
        model: &mut Model,
        scene: &Scene,
        seq: i32,
    ) -> Vec<Wrong> {
        let (nth, data, rows) = (sighting.data, &sighting.spec.data[sighting.data], &sighting.listing.rows);
        if !data.has_records() {
            sighting.learn(model, pairs);
            return Vec::new();
        }
        let names = Vec::from_iter(rows.iter().filter_map(|row| row.name.clone()));
        let mut sorted = names.clone();
        sorted.sort_unstable();
        sorted.windows(2).filter(|pair| pair[0] == pair[1]).for_each(|pair| self.add_twin(nth, &pair[0]));
        let (knows_all, mut wrong) = (sighting.knows_all(model), Vec::new());
        for (row, pair) in rows.iter().zip(pairs.iter_mut()) {
            // In a whole list there is no other item that it could be.
            pair.take_if(|at| !self.recognises(data, &model.items[*at], &row.fields, knows_all) && !knows_all);
            let Some(name) = row.name.as_ref().filter(|name| pair.is_none() && !self.has_twin(nth, name)) else {
                continue;
            };
            let is_back = |it: &Item| it.data == nth && it.name == *name && it.agrees(data, &row.fields);
            if let Some(change) = self.changes.iter().find(|it| it.departed.as_ref().is_some_and(is_back)) {
                let (expected, shown) = (format!("no row {}", quoted(name)), "one".to_owned());
                let mismatch =
                    Mismatch::new(Symptom::Extra, expected, shown, Some(sighting.has_rows(name, 0, Some(0))));
                wrong.push(Wrong { data: nth, item: name.clone(), mismatch, cause: Some(change.check.clone()) });
                model.items.iter_mut().filter(|item| item.id == change.id).for_each(|item| item.is_doubtful = true);
            }
        }
        sighting.learn(model, pairs);
        for (row, at) in rows.iter().zip(pairs.iter()).filter_map(|(row, pair)| Some((row, (*pair)?))) {
            wrong.extend(self.read_item(data, &mut model.items[at], &row.fields, scene, seq));
        }
        let is_listed = |name: &Name| sorted.binary_search(name).is_ok();
        for change in self.changes.iter_mut().filter(|it| it.data == nth && model.item(it.id).is_none()) {
            let Some(Item { name, .. }) = &change.departed else { continue };
            let is_in_view = match sighting.query {
                Some(query) => name.contains(query) && !sighting.listing.is_cut,
                None => !change.neighbours.is_empty() && change.neighbours.iter().all(is_listed),
            };
            if sighting.is_full() || is_in_view && !is_listed(name) {
                change.confirm(&scene.id, seq);
            }
        }
        self.last_listed.resize(sighting.spec.data.len(), Vec::new());
        self.last_listed[nth] = names;
        wrong
    }

    pub fn read_page(&mut self, spec: &Spec, model: &mut Model, scene: &Scene, seq: i32) -> Vec<Wrong> {
        let Some(page) = &scene.page else { return Vec::new() };
        let data = &spec.data[page.data];
        if self.open.as_ref().map_or(page.is_form, |open| !open.is_fresh) {
            return Vec::new();
        }
        let mut at = self.open.as_ref().and_then(|open| model.position(open.id?));
        if let Some((_, name)) = page.name.as_ref().filter(|(_, name)| at.is_none() && !self.has_twin(page.data, name))
        {
            let place = model.place(data);
            let is_whole = place.is_some_and(|place| model.is_whole(page.data, place, Bits::default()));
            at = match model.items.iter().position(|it| (it.data, &it.name, it.place) == (page.data, name, place)) {
                Some(at) => Some(at).filter(|&at| self.recognises(data, &model.items[at], &page.fields, is_whole)),
                None if is_whole || place.is_none() || name.is_empty() => None,
                None => {
                    model.add(page.data, name.clone(), Bits::default(), place, true);
                    Some(model.items.len() - 1)
                }
            };
        }
        if let Some(open) = &mut self.open {
            (open.id, open.is_fresh) = (at.map(|at| model.items[at].id), !page.is_form);
        }
        at.map_or(Vec::new(), |at| self.read_item(data, &mut model.items[at], &page.fields, scene, seq))
    }

    /// Afterwards the item has what is shown, so that one wrong value is told once.
    fn read_item(&mut self, data: &Data, item: &mut Item, shown: &Readings, scene: &Scene, seq: i32) -> Vec<Wrong> {
        let (has_twin, id, name, nth) = (self.has_twin(item.data, &item.name), item.id, item.name.clone(), item.data);
        let mut change = self.changes.iter_mut().find(|change| change.id == id);
        let (mut wrong, mut is_confirmed) = (Vec::new(), change.as_ref().is_some_and(|it| it.changed.is_empty()));
        for (at, (field, shown)) in data.fields.iter().zip(shown).enumerate() {
            let Some(shown) = shown else { continue };
            let cell = item.cell(at);
            let is_first_sight = change.as_ref().is_some_and(|change| !change.read.contains(&at));
            change.iter_mut().filter(|_| is_first_sight).for_each(|change| change.read.push(at));
            let may_be_old = cell.is_doubtful && (cell.former.contains(&None) || is_former(field, cell, shown));
            match cell.value.take() {
                Some(value) if field.agrees(&value, shown) => {
                    is_confirmed |= is_first_sight && change.as_ref().is_some_and(|it| it.changed.contains(&at));
                    cell.value = Some(value);
                    // What is left out of a reading may still be the old value.
                    if shown.is_complete() {
                        (cell.former, cell.is_doubtful) = (Vec::new(), false);
                    }
                    continue;
                }
                Some(_) if may_be_old || has_twin => {
                    let why = if has_twin { "two items have its name" } else { "the app may have refused it" };
                    change.iter_mut().for_each(|change| change.check.verdict = Verdict::Unknown(why));
                    is_confirmed = false;
                }
                Some(value) => {
                    let expected = format!("{} with {}", quoted(&name), field.worded(&value));
                    let assertion = Some(field.assertion(&value, shown));
                    let mismatch = Mismatch {
                        field: Some(at),
                        is_loss: field.is_lost(&value, &shown.value),
                        ..Mismatch::new(Symptom::Altered, expected, field.worded(&shown.value), assertion)
                    };
                    let cause = change.as_ref().filter(|_| is_first_sight).map(|change| change.check.clone());
                    wrong.push(Wrong { data: nth, item: name.clone(), mismatch, cause });
                }
                None => {}
            }
            *cell = Cell { value: shown.is_complete().then(|| shown.value.clone()), ..Cell::default() };
        }
        change.into_iter().filter(|_| is_confirmed && !has_twin).for_each(|change| change.confirm(&scene.id, seq));
        wrong
    }
}
