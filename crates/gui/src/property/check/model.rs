//! What is known for sure of an app's data. What is in doubt is not in it.

use tracelode_core::trace::quoted;

use crate::property::Scene;
use crate::property::field::Readings;
use crate::property::names::Name;
use crate::property::spec::{Bits, Data, Spec};

/// The items that a list is told by in words.
const MAX_WORDED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    Top,
    In(u32),
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub id: u32,
    pub data: usize,
    pub name: Name,
    pub flags: Bits,
    /// `None` for a container that was open when it was first seen.
    pub place: Option<Place>,
    /// Whether a screen has shown it since it last changed.
    pub is_seen: bool,
    /// Whether the app may have refused to give an item this name.
    pub is_doubtful: bool,
    /// By the number of their field. Those past the end are not known.
    pub cells: Vec<Cell>,
}

/// What is known of one field of an item.
#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub value: Option<Name>,
    /// The values that it had since a screen last showed it, where `None` is one that is not known.
    pub former: Vec<Option<Name>>,
    /// Whether the app may have refused to replace them.
    pub is_doubtful: bool,
}

impl Item {
    pub fn value(&self, field: usize) -> Option<&Name> {
        self.cells.get(field)?.value.as_ref()
    }

    pub fn cell(&mut self, field: usize) -> &mut Cell {
        self.cells.resize(self.cells.len().max(field + 1), Cell::default());
        &mut self.cells[field]
    }

    /// Whether no field is known to differ from what is shown.
    pub fn agrees(&self, data: &Data, shown: &Readings) -> bool {
        let mut fields = data.fields.iter().zip(shown).enumerate();
        fields.all(|(nth, (field, shown))| {
            self.value(nth).zip(shown.as_ref()).is_none_or(|(own, it)| field.agrees(own, it))
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::property) struct Model {
    pub(super) items: Vec<Item>,
    /// Where all items of a type that have these flags are known.
    pub(super) whole: Vec<(usize, Place, Bits)>,
    /// Names that no item of a type has there.
    pub(super) gone: Vec<(usize, Place, Name)>,
    /// For each type of container, the one that is open.
    pub(super) open: Vec<Option<Place>>,
    /// The names that the last deep list had twice, or may have: a step from there can lead into either.
    twins: Vec<Name>,
    /// The names that a container shares with one inside it. They outlast all else, as the title cannot tell the two.
    nested: Vec<Name>,
    last_id: u32,
}

impl Model {
    /// Ids go on, so that an old one names nothing.
    pub(super) fn clear(&mut self) {
        self.items.clear();
        self.whole.clear();
        self.gone.clear();
        self.open.clear();
    }

    pub(super) fn add(&mut self, data: usize, name: Name, flags: Bits, place: Option<Place>, is_seen: bool) -> u32 {
        self.last_id += 1;
        self.gone.retain(|gone| (gone.0, Some(gone.1), &gone.2) != (data, place, &name));
        self.items.push(Item {
            id: self.last_id,
            data,
            name,
            flags,
            place,
            is_seen,
            is_doubtful: false,
            cells: Vec::new(),
        });
        self.last_id
    }

    pub(super) fn position(&self, id: u32) -> Option<usize> {
        self.items.binary_search_by_key(&id, |item| item.id).ok()
    }

    pub(super) fn item(&self, id: u32) -> Option<&Item> {
        self.position(id).map(|at| &self.items[at])
    }

    /// Drops all that is known of one type.
    pub(super) fn clear_type(&mut self, data: usize) {
        self.remove(|item| item.data == data);
        self.whole.retain(|whole| whole.0 != data);
        self.gone.retain(|gone| gone.0 != data);
    }

    pub(super) fn has(&self, place: Place) -> bool {
        if let Place::In(id) = place { self.item(id).is_some() } else { true }
    }

    pub fn names(&self, data: usize) -> impl Iterator<Item = &Name> + Clone {
        self.items.iter().filter(move |item| item.data == data).map(|item| &item.name)
    }

    /// What a field of an item with this name is known to hold, unless that is nothing.
    pub fn value(&self, data: usize, name: &str, field: usize) -> Option<&str> {
        let item = self.items.iter().find(|item| item.data == data && *item.name == *name)?;
        item.value(field).map(|value| &**value).filter(|value| !value.is_empty())
    }

    /// Where the items of a type are listed and created now.
    pub(super) fn place(&self, data: &Data) -> Option<Place> {
        data.inside.map_or(Some(Place::Top), |container| *self.open.get(container)?)
    }

    /// Whether the item is directly in `place`, or with `is_deep` anywhere below it.
    pub(super) fn is_in(&self, item: &Item, place: Place, is_deep: bool) -> bool {
        let outer = |inner: &Place| if let Place::In(id) = inner { self.item(*id)?.place } else { None };
        item.place == Some(place) || is_deep && std::iter::successors(item.place, outer).any(|it| it == place)
    }

    pub(super) fn is_whole(&self, data: usize, place: Place, only: Bits) -> bool {
        self.whole.iter().any(|&(of, at, with)| (of, at) == (data, place) && only.implies(with))
    }

    /// The same for `place` and every container below it.
    pub(super) fn is_deeply_whole(&self, spec: &Spec, data: usize, place: Place, only: Bits) -> bool {
        let Some(container) = spec.data[data].inside else { return self.is_whole(data, place, only) };
        let below = self.items.iter().filter(|item| item.data == container && self.is_in(item, place, true));
        let nests = spec.data[container].inside == Some(container);
        self.is_whole(container, place, Bits::default())
            && below.map(|item| Place::In(item.id)).chain([place]).all(|place| {
                self.is_whole(data, place, only) && (!nests || self.is_whole(container, place, Bits::default()))
            })
    }

    /// Removes the items that pass the test, with all that they hold.
    pub(super) fn remove(&mut self, test: impl Fn(&Item) -> bool) {
        let count = self.items.len();
        self.items.retain(|item| !test(item));
        if self.items.len() < count && self.items.iter().any(|item| matches!(item.place, Some(Place::In(_)))) {
            let is_orphan = |item: &&Item| item.place.is_some_and(|place| !self.has(place));
            let orphans: Vec<u32> = self.items.iter().filter(is_orphan).map(|item| item.id).collect();
            self.remove_ids(orphans);
        }
    }

    fn remove_ids(&mut self, mut ids: Vec<u32>) {
        while let Some(id) = ids.pop() {
            ids.extend(self.items.iter().filter(|item| item.place == Some(Place::In(id))).map(|item| item.id));
            self.items.retain(|item| item.id != id);
        }
    }

    /// Notes which containers the screen says are open. False if one is new to the model, or could be either of two.
    pub(super) fn follow(&mut self, spec: &Spec, scene: &Scene) -> bool {
        for (nth, data, name) in named_containers(spec, scene) {
            self.open.resize(spec.data.len(), None);
            let last = self.open[nth];
            let last_item = last.and_then(|last| if let Place::In(id) = last { self.item(id) } else { None });
            // One step leads into a container, or out of one, or nowhere.
            let is_near = |item: &&Item| {
                let own = Some(Place::In(item.id));
                own == last
                    || last_item.is_some_and(|it| it.place == own)
                    || item.place.is_some() && item.place == self.place(data)
            };
            let namesakes = self.items.iter().filter(|item| item.data == nth && item.name == *name);
            let top = (data.top.as_ref() == Some(name)).then_some(Place::Top);
            let near: Vec<Place> = namesakes.filter(is_near).map(|item| Place::In(item.id)).chain(top).collect();
            let has_twin = std::mem::take(&mut self.twins).contains(name);
            self.nested.extend((near.len() > 1 && !self.nested.contains(name)).then(|| name.clone()));
            let is_lost =
                |place: &Place| matches!(place, Place::In(id) if self.item(*id).is_some_and(|it| it.place.is_none()));
            let may_be_parent = self.nested.contains(name) && near.iter().any(is_lost);
            let (&[place], false) = (&near[..], has_twin || may_be_parent) else { return false };
            self.open[nth] = Some(place);
        }
        for (data, listing) in spec.data.iter().zip(&scene.listings) {
            let Some(listing) = listing.as_ref().filter(|it| data.views[it.view].is_deep) else { continue };
            let names = listing.rows.iter().filter_map(|row| row.name.as_ref());
            let is_twice = |name: &&Name| listing.is_cut || names.clone().filter(|other| other == name).count() > 1;
            self.twins = names.clone().filter(is_twice).cloned().collect();
        }
        true
    }

    /// In a model that knows nothing, takes the open containers as they are named.
    pub(super) fn adopt_open(&mut self, spec: &Spec, scene: &Scene) {
        for (nth, data, name) in named_containers(spec, scene) {
            self.open.resize(spec.data.len(), None);
            self.open[nth] = Some(match data.top.as_ref() == Some(name) {
                true => Place::Top,
                false => Place::In(self.add(nth, name.clone(), Bits::default(), None, true)),
            });
        }
    }

    /// The items of a type in the open container, in words.
    pub(super) fn worded(&self, spec: &Spec, nth: usize) -> String {
        let (data, place) = (&spec.data[nth], self.place(&spec.data[nth]));
        let items = self.items.iter().filter(|item| item.data == nth && item.place == place);
        let words = worded(data, items.map(|item| (Some(&item.name), item.flags)));
        match place.is_some_and(|place| self.is_whole(nth, place, Bits::default())) {
            true => words,
            false if words == NOTHING => "not known".into(),
            false => words + ", and perhaps more",
        }
    }
}

/// A title names the open container only beside its contents.
fn named_containers<'a>(spec: &'a Spec, scene: &'a Scene) -> impl Iterator<Item = (usize, &'a Data, &'a Name)> {
    let shows_contents = |container: usize| {
        let contents = spec.data.iter().zip(&scene.listings).filter(move |(data, _)| data.inside == Some(container));
        contents.clone().all(|(data, _)| data.views.is_empty())
            || contents
                .into_iter()
                .any(|(data, listing)| listing.as_ref().is_some_and(|it| !data.views[it.view].is_deep))
    };
    let named =
        spec.data.iter().enumerate().filter_map(|(nth, data)| Some((nth, data, &scene.hits(data.open?).first()?.text)));
    named.filter(move |(nth, ..)| shows_contents(*nth))
}

const NOTHING: &str = "nothing";

/// `"Milk" (done), "Tea"`.
pub(super) fn worded<'a>(data: &Data, mut items: impl Iterator<Item = (Option<&'a Name>, Bits)>) -> String {
    let mut words = String::new();
    for (name, flags) in items.by_ref().take(MAX_WORDED) {
        words += if words.is_empty() { "" } else { ", " };
        match name {
            Some(name) if name.len() < 30 => words.extend(["\"", name, "\""]),
            Some(name) => words += &quoted(name),
            None => words += "a row without a name",
        }
        for (_, (flag, _)) in data.flags.iter().enumerate().filter(|(bit, _)| flags.set >> bit & 1 == 1) {
            words.extend([" (", flag, ")"]);
        }
    }
    match items.count() {
        0 if words.is_empty() => NOTHING.into(),
        0 => words,
        more => format!("{words} and {more} more"),
    }
}
