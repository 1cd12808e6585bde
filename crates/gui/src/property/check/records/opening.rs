//! Which item an open page is about, and whether a screen is new or came from the history.

use tracelode_core::trace::Id;

use super::Records;
use crate::property::check::CheckedStep;
use crate::property::check::model::{Item, Model};
use crate::property::check::step::What;
use crate::property::names::Name;
use crate::property::scene::ShownPage;
use crate::property::spec::Gesture;
use crate::property::{Scene, Spec};

#[derive(Clone)]
pub(super) struct Open {
    pub data: usize,
    pub page: usize,
    /// `None` if it is not known, or if the form is for a new item.
    pub id: Option<u32>,
    /// Whether it shows what the app has stored. A form does so only until it has been read once.
    pub is_fresh: bool,
    /// The item that the form may have created, although it stayed open.
    pub draft: Option<u32>,
}

fn name_on(page: &ShownPage) -> Option<&Name> {
    page.name.as_ref().map(|(_, name)| name)
}

/// Changes when the app draws other items, and not when a menu opens or a field is typed into.
fn contents(scene: &Scene) -> Id {
    let rows = scene.listings.iter().flatten().flat_map(|listing| &listing.rows).filter_map(|row| row.name.as_ref());
    let page = scene.page.as_ref();
    let start = page.map_or(Id::default(), |it| Id::of("page").then(it.data as u64).then(it.page as u64));
    rows.chain(page.filter(|it| !it.is_form).and_then(name_on)).fold(start, |all, name| all.then(Id::of(&**name).0))
}

impl Records {
    pub fn is_stale(&self) -> bool {
        self.stale.is_some()
    }

    pub fn open_item<'a>(&self, model: &'a Model) -> Option<&'a Item> {
        model.item(self.open.as_ref()?.id?)
    }

    /// Notes the screen after a step. `is_stale` says that the event may bring an old one back.
    pub fn follow(&mut self, spec: &Spec, model: &Model, step: &CheckedStep, after: &Scene, is_stale: bool) {
        let was_stale = self.is_stale();
        if is_stale || was_stale {
            let now = contents(after);
            self.stale = Some(now).filter(|_| is_stale || self.stale == Some(now) && step.event.what != What::Launch);
        }
        let (Some(page), last) = (&after.page, self.open.take()) else { return };
        let before = step.before.as_deref().filter(|_| !is_stale && !step.is_after_loss);
        let (before_page, is_tap) = (before.and_then(|it| it.page.as_ref()), step.event.is(&Gesture::Tap));
        let row = before.zip(step.event.target).and_then(|(before, idx)| before.row_around(page.data, idx));
        let is_named = |name: &Name| name_on(page).is_none_or(|own| own == name);
        let last = last.filter(|last| last.data == page.data && before.is_some() && step.event.what != What::Launch);
        let is_same_page = last.as_ref().is_some_and(|last| last.page == page.page) && row.is_none();
        // Typing changes the name in a form, and a tap that does so has led to another item.
        let is_same_item = before_page.map(name_on) == Some(name_on(page)) || page.is_form && !is_tap;
        if is_same_page && is_same_item {
            return self.open = last;
        }
        let item = match (row, last) {
            _ if was_stale || is_same_page => None,
            (Some(row), _) => {
                let is_listed = |item: &&Item| {
                    item.data == page.data
                        && Some(&item.name) == row.name.as_ref()
                        && item.agrees(&spec.data[page.data], &row.fields)
                };
                model.items.iter().find(is_listed)
            }
            (None, last) => last.and_then(|last| model.item(last.id?)),
        };
        let id = item.filter(|it| is_named(&it.name) && !self.has_twin(it.data, &it.name)).map(|it| it.id);
        // A form that comes into view in another way may have been filled in before.
        let is_fresh = !page.is_form || id.is_some();
        self.open = Some(Open { data: page.data, page: page.page, id, is_fresh, draft: None });
    }
}
