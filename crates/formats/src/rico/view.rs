//! The fields of one view.

use serde_json::value::RawValue;
use tracelode_core::trace::{Flags, Widget};

use crate::{Diagnostic, Diagnostics, json};

/// A view of which some fields have been read. They come in any order, before and after its children.
pub struct View {
    idx: usize,
    widget: Widget,
    is_hidden: bool,
    is_disabled: bool,
}

impl View {
    pub fn new(idx: usize, parent: Option<usize>) -> Self {
        View { idx, widget: Widget { parent, ..Widget::default() }, is_hidden: false, is_disabled: false }
    }

    pub fn set(&mut self, key: &str, value: &str, diagnostics: &mut Diagnostics) {
        if value != "null" && self.try_set(key, value, diagnostics).is_none() {
            let message = format!("view {}: `{key}` has a value of the wrong type, which was ignored", self.idx);
            diagnostics.add(Diagnostic::repaired("invalid_value", message));
        }
    }

    fn try_set(&mut self, key: &str, value: &str, diagnostics: &mut Diagnostics) -> Option<()> {
        let idx = self.idx;
        let mut text = |value: &str| {
            let (text, is_repaired) = json::parse::<String>(value, "a text").ok()?;
            if is_repaired {
                let message = format!("view {idx}: half an emoji in `{key}` became U+FFFD");
                diagnostics.add(Diagnostic::repaired("invalid_text", message));
            }
            Some(text)
        };
        let filled = |text: String| (!text.is_empty()).then_some(text);
        let (widget, is_set) = (&mut self.widget, || value.parse::<bool>().ok());
        match key {
            "class" => {
                widget.class = filled(text(value)?);
                widget.flags = widget.flags | abilities(value);
            }
            "ancestors" => widget.flags = items(value).fold(widget.flags, |flags, class| flags | abilities(class)),
            "resource-id" => widget.resource_id = filled(text(value)?),
            "text" => widget.text = filled(text(value)?),
            "content-desc" => {
                let parts: Option<Vec<String>> =
                    items(value).filter(|&part| part != "null" && part != "\"\"").map(text).collect();
                widget.description = filled(parts?.join(" "));
            }
            "bounds" => widget.bounds = serde_json::from_str::<[f64; 4]>(value).ok()?.map(|edge| edge as i32),
            "visibility" => self.is_hidden |= text(value)? != "visible",
            "visible-to-user" => self.is_hidden |= !is_set()?,
            "enabled" => self.is_disabled = !is_set()?,
            _ => {
                if let Some(flag) = stated_flag(key) {
                    widget.flags = widget.flags | flag.when(is_set()?);
                }
            }
        }
        Some(())
    }

    pub fn into_widget(self) -> Widget {
        let flags = self.widget.flags | Flags::VISIBLE.when(!self.is_hidden) | Flags::ENABLED.when(!self.is_disabled);
        Widget { flags, ..self.widget }
    }
}

/// The items of a list, or a value that stands alone.
fn items(value: &str) -> impl Iterator<Item = &str> {
    let list = serde_json::from_str::<Vec<&RawValue>>(value).ok();
    let alone = list.is_none().then_some(value);
    list.into_iter().flatten().map(RawValue::get).chain(alone)
}

fn stated_flag(key: &str) -> Option<Flags> {
    Some(match key {
        "clickable" => Flags::CLICKABLE,
        "long-clickable" => Flags::LONG_CLICKABLE,
        "scrollable-horizontal" | "scrollable-vertical" => Flags::SCROLLABLE,
        "checkable" => Flags::CHECKABLE,
        "checked" => Flags::CHECKED,
        "selected" => Flags::SELECTED,
        "focused" => Flags::FOCUSED,
        _ => return None,
    })
}

/// What Rico does not record but a class, or one that it extends, implies.
fn abilities(quoted_class: &str) -> Flags {
    match quoted_class.trim_matches('"') {
        "android.widget.EditText" => Flags::EDITABLE,
        "android.widget.CompoundButton" | "android.widget.CheckedTextView" => Flags::CHECKABLE,
        _ => Flags::default(),
    }
}
