//! A screen as the comparison reads it: what it says and what its controls hold, in reading order.

use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Digest, Flags, Id, Layout, Notice, Region, Screen, label, widget_name};

use super::align::{Marks, marks};
use super::text::{bare, caption, template, wording};

/// A screen that was added to [`super::Twins`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScreenId(u32);

/// A widget that says or holds something.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub marks: Marks,
    /// Names its place by its own class and id, or else by those of what it is in. The rows of a list share theirs.
    pub slot: Id,
    /// Its caption, or what a field holds.
    pub text: String,
    pub wording: Id,
    pub template: Id,
    pub bare: Id,
    /// For people.
    pub name: String,
    pub flags: Flags,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Field,
    /// In a row of a list that is no menu.
    Cell,
    Error,
    /// Any other thing that the app tells its user, which may go away by itself.
    Message,
    Other,
}

pub(super) struct View {
    pub activity: Option<String>,
    pub in_app: bool,
    /// The number of each item, and its place in the layout.
    items: Vec<(u32, u32)>,
}

/// The screens of both builds. An item is stored once, however many screens have it.
#[derive(Default)]
pub(super) struct Views {
    views: Vec<View>,
    items: Vec<Item>,
    numbers: FxHashMap<Id, u32>,
    pub bytes: usize,
}

/// An item on a screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shown {
    item: u32,
    pub idx: u32,
}

const STATE: Flags = Flags(Flags::CHECKED.0 | Flags::ENABLED.0 | Flags::SELECTED.0);

fn role(screen: Screen<'_>, idx: usize, messages: &FxHashSet<usize>) -> Role {
    match () {
        () if screen.is_field(idx) => Role::Field,
        () if messages.contains(&idx) && screen.upwards(idx).take(3).any(|at| screen.is_error(at)) => Role::Error,
        () if messages.contains(&idx) => Role::Message,
        () if screen.row_around(idx).is_some() && screen.region_around(idx, Region::Menu).is_none() => Role::Cell,
        () => Role::Other,
    }
}

fn slot(screen: Screen<'_>, idx: usize) -> Id {
    let (widget, mut slot) = (screen.widget(idx), Digest::default());
    let parent = widget.parent.filter(|_| widget.id().is_none()).map(|parent| screen.widget(parent));
    slot.text(widget.class.as_deref()).text(parent.and_then(|parent| parent.class.as_deref()));
    slot.number(screen.upwards(idx).find_map(|at| screen.widget(at).id()).map_or(0, |id| template(id).0)).finish()
}

impl Views {
    pub fn add(&mut self, activity: Option<&str>, in_app: bool, layout: &Layout) -> ScreenId {
        let (screen, mut items) = (layout.screen(), Vec::new());
        let messages = FxHashSet::from_iter(screen.messages());
        // What another app shows is not this app's behaviour.
        for (idx, mut marks) in marks(layout).filter(|_| in_app) {
            let widget = screen.widget(idx);
            let is_telling = marks.caption.is_some() || screen.is_control(idx) || screen.is_field(idx);
            if !is_telling || screen.notice(idx) == Some(Notice::Loading) {
                continue;
            }
            let role = role(screen, idx, &messages);
            let text = match role {
                Role::Field => widget.text.clone().filter(|_| !widget.flags.has(Flags::PASSWORD)).unwrap_or_default(),
                _ => caption(widget).map(collapsed).unwrap_or_default(),
            };
            let name = widget_name(widget.class.as_deref(), widget.id(), caption(widget).or(label(layout, idx)));
            let (wording, template) = match (role, marks.caption.zip(marks.template)) {
                (Role::Field, _) | (_, None) => (wording(&text), template(&text)),
                (_, Some(known)) => known,
            };
            // A field without a name, such as a cell that can be edited, is known by what it holds.
            if marks.caption.is_none() && !text.is_empty() {
                (marks.caption, marks.template) = (Some(wording), Some(template));
            }
            let (slot, flags, bare) = (slot(screen, idx), widget.flags & STATE, bare(&text));
            items.push((
                self.number(Item { marks, slot, text, wording, template, bare, name, flags, role }),
                idx as u32,
            ));
        }
        self.bytes += size_of::<View>() + size_of_val(items.as_slice());
        self.views.push(View { activity: activity.map(str::to_owned), in_app, items });
        ScreenId(self.views.len() as u32 - 1)
    }

    fn number(&mut self, item: Item) -> u32 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        let hash = Id(BuildHasherDefault::<DefaultHasher>::default().hash_one(&item));
        *self.numbers.entry(hash).or_insert_with(|| {
            self.bytes += size_of::<Item>() + item.text.len() + item.name.len() + size_of::<(Id, u32)>();
            self.items.push(item);
            self.items.len() as u32 - 1
        })
    }

    pub fn shown(&self, screen: ScreenId) -> impl Iterator<Item = Shown> {
        self[screen].items.iter().map(|&(item, idx)| Shown { item, idx })
    }

    pub fn items(&self, screen: ScreenId) -> impl Iterator<Item = &Item> {
        self.shown(screen).map(|shown| &self[shown])
    }

    /// The item that an event at this widget is meant for: the widget itself, or else the next in reading order.
    pub fn target(&self, screen: ScreenId, idx: usize) -> Option<&Item> {
        self.shown(screen).find(|shown| shown.idx as usize >= idx).map(|shown| &self[shown])
    }

    pub fn has(&self, screen: ScreenId, text: &str) -> bool {
        self.items(screen).any(|item| item.text == text)
    }

    /// How many items say just this.
    pub fn count(&self, screen: ScreenId, text: &str) -> usize {
        self.items(screen).filter(|item| item.role != Role::Field && item.text == text).count()
    }
}

impl Index<ScreenId> for Views {
    type Output = View;

    fn index(&self, screen: ScreenId) -> &View {
        &self.views[screen.0 as usize]
    }
}

impl Index<Shown> for Views {
    type Output = Item;

    fn index(&self, shown: Shown) -> &Item {
        &self.items[shown.item as usize]
    }
}
