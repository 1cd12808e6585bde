//! What a create, an update or a delete does to the fields of an item.

use super::{Change, Records};
use crate::property::check::attempts::Values;
use crate::property::check::effect::Applied;
use crate::property::check::model::{Cell, Item, Model};
use crate::property::check::verdict::{Check, Verdict};
use crate::property::field::FieldType;
use crate::property::spec::{Data, Effect, Kind, Operation};
use crate::property::{Scene, Spec};

/// An operation whose effect on the names the model has already.
pub(in crate::property::check) struct Edit<'a> {
    pub operation: &'a Operation,
    pub values: &'a Values,
    pub applied: Applied,
    /// Whether the app may have refused it.
    pub is_doubtful: bool,
}

/// A form was surely accepted if the app went on to its list, to another of its pages, or to an empty form.
pub(in crate::property::check) fn may_be_refused(operation: &Operation, values: &Values, after: &Scene) -> bool {
    match after.page.as_ref().filter(|page| page.data == operation.data) {
        Some(page) if Some(page.page) == operation.form() => {
            let is_emptied =
                page.name.as_ref().is_some_and(|(_, name)| name.is_empty() && Some(name) != values.new.as_ref());
            operation.refused.is_empty() && !(is_emptied && operation.kind == Kind::Create)
        }
        Some(_) => false,
        None => after.listings[operation.data].is_none() && operation.refused.is_empty() && after.loading.is_none(),
    }
}

/// Gives the fields that get another value.
fn write(data: &Data, edit: &Edit<'_>, item: &mut Item) -> Vec<usize> {
    let mut changed = Vec::new();
    for (nth, field) in data.fields.iter().enumerate() {
        let cell = item.cell(nth);
        match edit.values.written.iter().rfind(|(field, _)| *field == nth) {
            // The app may have a default.
            Some((_, value)) if value.is_empty() && edit.operation.kind == Kind::Create => {}
            Some((_, value)) if cell.value.as_ref() == Some(value) => cell.is_doubtful &= edit.is_doubtful,
            Some((_, value)) => {
                changed.extend(cell.value.as_ref().is_none_or(|old| !field.is_same(old, value)).then_some(nth));
                cell.former.push(cell.value.replace(value.clone()));
                cell.is_doubtful = edit.is_doubtful;
            }
            None if edit.values.has_strayed => *cell = Cell::default(),
            None => {}
        }
    }
    changed
}

impl Records {
    fn clear_type(&mut self, data: usize, model: &mut Model, checks: &mut Vec<Check>) {
        model.clear_type(data);
        self.forget(|it| it == data, checks);
    }

    /// Drops what an operation may change besides its item.
    pub fn prepare(
        &mut self,
        spec: &Spec,
        operation: &Operation,
        values: &mut Values,
        model: &mut Model,
        checks: &mut Vec<Check>,
    ) {
        // An item of another type may refer to this one, and then shows its new name or is removed with it.
        for (nth, data) in spec.data.iter().enumerate().filter(|(nth, it)| *nth != operation.data && it.has_records()) {
            if operation.effect == Effect::Remove && data.inside.is_none() && data.open.is_none() {
                self.clear_type(nth, model, checks);
            }
            let cells =
                model.items.iter_mut().filter(|it| it.data == nth).flat_map(|it| it.cells.iter_mut().zip(&data.fields));
            for (cell, field) in cells {
                if matches!(field.kind, FieldType::Choice | FieldType::Choices) || cell.value == values.item {
                    *cell = Cell::default();
                }
            }
        }
        if let Some(draft) = self.open.as_mut().and_then(|open| open.draft.take()) {
            model.remove(|item| item.id == draft);
        }
        if operation.kind == Kind::Update && operation.form().is_some() && values.item.is_none() {
            // It may have been any item, and is from now on the one that the form names.
            self.clear_type(operation.data, model, checks);
            values.item.clone_from(&values.new);
        }
    }

    /// Writes the fields, and waits for a screen that shows the item.
    pub fn note(&mut self, spec: &Spec, edit: Edit<'_>, check: &Check, model: &mut Model, checks: &mut Vec<Check>) {
        let (nth, data) = (edit.operation.data, &spec.data[edit.operation.data]);
        let Some(id) = edit.applied.id else { return self.forget(|it| it == nth, checks) };
        let earlier = self.changes.extract_if(.., |change| {
            change.id == id || change.data == nth && model.item(change.id).is_none() && change.departed.is_none()
        });
        checks.extend(earlier.map(|change| change.check));
        let verdict = Verdict::Unknown("no screen showed the item afterwards");
        let check = Check { verdict, ..check.clone() };
        let mut change = Change {
            data: nth,
            id,
            check,
            changed: Vec::new(),
            read: Vec::new(),
            departed: None,
            neighbours: Vec::new(),
        };
        // What this item chooses may be taken from another one.
        for other in model.items.iter_mut().filter(|item| item.data == nth && item.id != id) {
            let choices =
                other.cells.iter_mut().zip(&data.fields).filter(|(_, field)| field.kind == FieldType::Choices);
            choices.for_each(|(cell, _)| *cell = Cell::default());
        }
        let Some(at) = model.position(id) else {
            let listed = self.last_listed.get(nth).map_or(&[][..], Vec::as_slice);
            if let Some(at) =
                listed.iter().position(|name| edit.applied.old.as_ref().is_some_and(|old| old.name == *name))
            {
                let beside = [at.checked_sub(1), Some(at + 1)].into_iter().flatten();
                change.neighbours = beside.filter_map(|at| listed.get(at).cloned()).collect();
            }
            return self.changes.push(Change { departed: edit.applied.old, ..change });
        };
        let name = model.items[at].name.clone();
        if model.names(nth).filter(|other| **other == name).count() > 1 {
            self.add_twin(nth, &name);
        }
        for other in self.changes.iter_mut().filter(|other| other.data == nth) {
            other.departed.take_if(|departed| departed.name == name);
        }
        let item = &mut model.items[at];
        change.changed = write(data, &edit, item);
        // The name that a form has is not known to be stored if its item was not known.
        let is_named = edit.applied.old.as_ref().is_none_or(|old| old.name != name);
        let is_guessed = edit.operation.form().is_some() && edit.values.id.is_none();
        item.is_doubtful = edit.is_doubtful && (item.is_doubtful || is_named || is_guessed);
        if item.is_doubtful {
            model.whole.retain(|whole| whole.0 != nth);
            model.gone.retain(|gone| gone.0 != nth);
        }
        if is_named {
            change.departed = edit.applied.old.filter(|_| !edit.is_doubtful);
            for departed in change.departed.iter_mut() {
                change.changed.iter().for_each(|&field| *departed.cell(field) = Cell::default());
            }
            change.changed.clear();
        }
        if let Some(open) =
            self.open.as_mut().filter(|open| open.data == nth && Some(open.page) == edit.operation.form())
        {
            open.id = Some(id);
            open.draft = (edit.is_doubtful && edit.operation.kind == Kind::Create).then_some(id);
        }
        self.changes.push(change);
    }
}
