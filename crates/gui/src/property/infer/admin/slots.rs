//! The places in which a screen shows one value: a table's cells, a form's inputs, and what follows a label.

use tracelode_core::trace::{Flags, Layout, Region, short_id};

use super::site::{is_class, row_around, shown};
use crate::property::infer::naming;
use crate::property::names::name;
use crate::property::selector::{quote, word};

/// A longer text is no label.
const MAX_LABEL_BYTES: usize = 40;

#[derive(Clone)]
pub(super) struct Slot {
    pub idx: usize,
    pub selector: String,
    /// Its label and its id in lower-case words, such as `published_at`.
    pub keys: Vec<String>,
}

impl Slot {
    fn new(idx: usize, selector: String, texts: [Option<&str>; 2]) -> Slot {
        let key = |text: &str| {
            let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            Vec::from_iter(words.map(str::to_lowercase)).join("_")
        };
        Slot { idx, selector, keys: texts.into_iter().flatten().map(key).filter(|key| !key.is_empty()).collect() }
    }

    pub fn is_named_like(&self, other: &Slot) -> bool {
        self.keys.iter().any(|key| other.keys.contains(key))
    }
}

/// Of a table's row, each labelled by its column's head.
pub(super) fn cells(layout: &Layout, row: usize) -> Vec<Slot> {
    let widgets = layout.widgets();
    let table = widgets[row].parent.and_then(|body| widgets[body].parent);
    let head = layout
        .children(table)
        .find(|&it| is_class(layout, it, "thead"))
        .and_then(|it| layout.children(Some(it)).last());
    let mut heads = head.into_iter().flat_map(|head| layout.children(Some(head)));
    let cell = |idx: usize| {
        let label = heads.next().and_then(|head| (head..layout.end(head)).find_map(|at| widgets[at].text.as_deref()));
        Slot::new(idx, naming::own_part(layout, idx), [label, widgets[idx].id().map(short_id)])
    };
    layout.children(Some(row)).map(cell).collect()
}

/// The inputs of forms that have an id of their own. Those in a table belong to other items.
pub(super) fn inputs(layout: &Layout) -> Vec<Slot> {
    let (widgets, screen) = (layout.widgets(), layout.screen());
    let is_input = |&idx: &usize| {
        let is_control =
            screen.is_field(idx) || ["select", "checkbox"].iter().any(|class| is_class(layout, idx, class));
        is_control
            && !widgets[idx].flags.has(Flags::PASSWORD)
            && screen.region_around(idx, Region::Form).is_some()
            && row_around(layout, idx).is_none()
    };
    let slot = |idx: usize| {
        let (class, id) = (widgets[idx].class.as_deref()?, short_id(widgets[idx].id()?));
        let selector = format!("{} {}", word("", class), word("#", id));
        Some(Slot::new(
            idx,
            selector,
            [widgets[idx].description.as_deref().filter(|it| it.len() <= MAX_LABEL_BYTES), Some(id)],
        ))
    };
    let all: Vec<Slot> = shown(layout).filter(is_input).filter_map(slot).collect();
    all.iter().filter(|slot| all.iter().filter(|other| other.selector == slot.selector).count() == 1).cloned().collect()
}

/// The widgets that follow a short text, as the only other thing in their parent.
pub(super) fn labelled(layout: &Layout) -> Vec<Slot> {
    let slot = |parent: usize| {
        let [label, value] = Vec::from_iter(layout.children(Some(parent)).take(3))[..] else { return None };
        let text = layout.widgets()[label].text.as_deref().filter(|text| text.len() <= MAX_LABEL_BYTES)?;
        let selector =
            format!("{} {} + {}", naming::part(layout, label), quote(&name(text)), naming::part(layout, value));
        Some(Slot::new(value, selector, [Some(text), None]))
    };
    shown(layout).filter_map(slot).collect()
}
