//! What an operation does to the model.

use super::attempts::Values;
use super::model::{Item, Model, Place};
use crate::property::names::{Name, differ_in_case};
use crate::property::spec::{Bits, Blank, Duplicates, Effect, Operation, Spec};

/// The error says why the effect is not known.
type Result<T> = std::result::Result<T, &'static str>;

/// Where an operation did its work.
pub(super) struct Applied {
    pub place: Place,
    /// The one item that it added, changed or removed.
    pub id: Option<u32>,
    /// That item as it was before.
    pub old: Option<Item>,
}

/// `None` if it was rightly refused.
pub(super) fn apply(spec: &Spec, operation: &Operation, values: &Values, model: &mut Model) -> Result<Option<Applied>> {
    let data = &spec.data[operation.data];
    let place = values.row.map(|(_, place, _)| place).or(model.place(data)).filter(|place| model.has(*place));
    let place = place.ok_or("it is not known which container is open")?;
    if let Some(only) = operation.all {
        return change_all(operation, only, place, model).map(|()| Some(Applied { place, id: None, old: None }));
    }
    let is_naming = matches!(operation.effect, Effect::Add | Effect::Rename) || values.is_also_renamed;
    let new = is_naming.then(|| values.new.clone().ok_or("the new name is not known")).transpose()?;
    let effect = match operation.blank {
        _ if new.as_ref().is_none_or(|new| !new.is_empty()) => operation.effect,
        Some(Blank::Deletes) if operation.effect == Effect::Rename => Effect::Remove,
        Some(_) => return Ok(None),
        None => return Err("the name is blank"),
    };
    let subject = (effect != Effect::Add).then(|| subject(spec, operation, values, place, model)).transpose()?;
    let (id, place) =
        subject.map_or((None, place), |at| (Some(model.items[at].id), model.items[at].place.unwrap_or(place)));
    let new = new.filter(|_| effect != Effect::Remove);
    if let Some(new) = new.as_ref().filter(|_| data.duplicates != Duplicates::Allowed) {
        // Files and folders mostly share their names.
        let is_sibling = |item: &&Item| {
            item.place == Some(place) && Some(item.id) != id && spec.data[item.data].inside == data.inside
        };
        match model.items.iter().filter(is_sibling).find(|item| item.name == *new || differ_in_case(&item.name, new)) {
            Some(twin)
                if data.duplicates == Duplicates::Refused && twin.name == *new && twin.data == operation.data =>
            {
                return Ok(None);
            }
            Some(_) => return Err("the name is taken"),
            None => {}
        }
    }
    let mut applied = Applied { place, id, old: subject.map(|at| model.items[at].clone()) };
    match (subject, new) {
        (None, Some(new)) => applied.id = Some(add(spec, operation, new, place, model)),
        (None, None) => {}
        (Some(at), new) => {
            let old = model.items[at].name.clone();
            if effect == Effect::Remove {
                model.remove(|item| Some(item.id) == id);
            } else {
                let item = &mut model.items[at];
                item.name = new.unwrap_or_else(|| old.clone());
                change_flags(operation, item);
                let name = item.name.clone();
                model.gone.retain(|gone| (gone.0, gone.1, &gone.2) != (operation.data, place, &name));
            }
            let is_left =
                model.items.iter().any(|it| (it.data, it.place, &it.name) == (operation.data, Some(place), &old));
            model.gone.extend((data.duplicates == Duplicates::Refused && !is_left).then_some((
                operation.data,
                place,
                old,
            )));
        }
    }
    Ok(Some(applied))
}

fn add(spec: &Spec, operation: &Operation, name: Name, place: Place, model: &mut Model) -> u32 {
    let all_flags = ((1u64 << spec.data[operation.data].flags.len()) - 1) as u32;
    let id = model.add(operation.data, name, Bits { known: all_flags, set: 0 }.with(operation.set), Some(place), false);
    let contents = spec.data.iter().enumerate().filter(|(_, data)| data.inside == Some(operation.data));
    model.whole.extend(contents.map(|(nth, _)| (nth, Place::In(id), Bits::default())));
    id
}

fn change_flags(operation: &Operation, item: &mut Item) {
    item.flags.set ^= operation.toggle & item.flags.known;
    (item.flags, item.is_seen) = (item.flags.with(operation.set), false);
}

/// The position of the item that is acted on.
fn subject(spec: &Spec, operation: &Operation, values: &Values, place: Place, model: &mut Model) -> Result<usize> {
    if let Some(at) = values.id.and_then(|id| model.position(id)) {
        return Ok(at);
    }
    let name = values.item.as_ref().ok_or("none of its events named an item")?;
    let (flags, is_deep) = values.row.map_or((Bits::default(), false), |(flags, _, is_deep)| (flags, is_deep));
    let fits = |item: &Item| {
        item.data == operation.data
            && item.name == *name
            && item.flags.fits(flags)
            && model.is_in(item, place, is_deep)
            && item.agrees(&spec.data[item.data], &values.shown)
    };
    let found: Vec<usize> = (0..model.items.len()).filter(|&at| fits(&model.items[at])).collect();
    let is_container = spec.data[operation.data].open.is_some();
    let is_alike = |a: &Item, b: &Item| {
        (a.flags, a.place) == (b.flags, b.place) && !is_container && spec.data[a.data].fields.is_empty()
    };
    match found[..] {
        // A deep list also has the items of containers that were never open.
        _ if is_deep && found.len() < values.namesakes => Err("it is not known where the item is"),
        [] if model.is_whole(operation.data, place, flags) => Err("the item is not in the model"),
        [] => {
            model.add(operation.data, name.clone(), flags, Some(place), true);
            Ok(model.items.len() - 1)
        }
        [first, ref rest @ ..] if rest.iter().all(|&at| is_alike(&model.items[first], &model.items[at])) => Ok(first),
        _ => Err("two items have its name"),
    }
}

fn change_all(operation: &Operation, only: Bits, place: Place, model: &mut Model) -> Result<()> {
    let is_there = |item: &Item| item.data == operation.data && item.place == Some(place);
    if model.items.iter().any(|item| is_there(item) && item.flags.fits(only) && !item.flags.implies(only)) {
        return Err("the flags of an item are not known");
    }
    let is_meant = |item: &Item| is_there(item) && item.flags.implies(only);
    if operation.effect == Effect::Remove {
        model.remove(is_meant);
        model.whole.push((operation.data, place, only));
        model.whole.dedup();
    } else {
        model.items.iter_mut().filter(|item| is_meant(item)).for_each(|item| change_flags(operation, item));
        // Items that were not known may now pass a filter.
        model.whole.retain(|&(data, at, with)| (data, at) != (operation.data, place) || with.known == 0);
    }
    Ok(())
}
