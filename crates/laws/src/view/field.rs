//! The fields of a screen, and what they hold.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Flags, Id, quoted, short_id};
use tracelode_core::words::Meaning;

use super::{View, plain};

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub idx: usize,
    /// Tells it from the other fields of the screen, and stays the same while the screen changes.
    pub key: Id,
    /// For people.
    pub label: String,
    /// Its label and its id, as [`plain`] names.
    pub names: Vec<String>,
    pub value: Value,
    pub is_search: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(String),
    /// The options that are chosen.
    Choice(Vec<String>),
    Switch(bool),
}

impl Value {
    pub fn is_blank(&self) -> bool {
        match self {
            Value::Text(text) => text.is_empty(),
            // Such as a row of dashes.
            Value::Choice(options) => options.iter().all(|option| plain(option).is_empty()),
            Value::Switch(_) => false,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }

    pub fn in_words(&self) -> String {
        match self {
            _ if self.is_blank() => "nothing".into(),
            Value::Text(text) => quoted(text),
            Value::Choice(options) => options.iter().map(|option| quoted(option)).join(", "),
            Value::Switch(is_on) => if *is_on { "on" } else { "off" }.into(),
        }
    }
}

pub(super) fn all(view: &View) -> Vec<Field> {
    let mut namesakes = FxHashMap::<&str, u64>::default();
    let field = |idx: usize| {
        let (widget, value) = (&view.widgets()[idx], value(view, idx)?);
        let (selector, given) = (view.selector(idx), [widget.description.as_deref(), widget.id().map(short_id)]);
        let nth = *namesakes.entry(selector).and_modify(|nth| *nth += 1).or_default();
        let wrapper = widget.parent.filter(|&at| view.capture.layout.children(Some(at)).count() == 1);
        let is_search = view.says(idx).has(Meaning::Search)
            || [idx].into_iter().chain(wrapper).any(|at| view.screen().meanings(at).has(Meaning::Search));
        Some(Field {
            idx,
            key: Id::of(selector).then(nth),
            label: given.into_iter().flatten().next().map_or("the field".into(), |it| quoted(it.trim_end_matches(':'))),
            names: given.into_iter().flatten().map(plain).filter(|name| !name.is_empty()).collect(),
            is_search: is_search && value.text().is_some(),
            value,
        })
    };
    (0..view.widgets().len()).filter_map(field).collect()
}

fn value(view: &View, idx: usize) -> Option<Value> {
    let text = |at: usize| collapsed(view.widgets()[at].text.as_deref().unwrap_or_default());
    if !view.screen().is_shown(idx) || view.has(idx, Flags::PASSWORD) {
        None
    } else if view.class(idx) == "select" {
        Some(Value::Choice(view.subtree(idx).skip(1).filter(|&at| view.has(at, Flags::SELECTED)).map(text).collect()))
    } else if view.has(idx, Flags::CHECKABLE) {
        Some(Value::Switch(view.has(idx, Flags::CHECKED)))
    } else {
        // A browser never shows a file that was sent.
        (view.has(idx, Flags::EDITABLE) && view.class(idx) != "file").then(|| Value::Text(text(idx)))
    }
}
