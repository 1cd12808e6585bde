//! Texts in the forms in which two builds' are compared.

use tracelode_core::trace::{Flags, Id, Widget};

/// What a widget says, as opposed to what was typed into it.
pub(super) fn caption(widget: &Widget) -> Option<&str> {
    if widget.flags.has(Flags::EDITABLE) {
        widget.description.as_deref().map(str::trim).filter(|text| !text.is_empty())
    } else {
        widget.caption()
    }
}

/// A hash that ignores case and white space.
pub(super) fn wording(text: &str) -> Id {
    Id::of(String::from_iter(text.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase)))
}

/// The same, but any number is as good as another.
pub(super) fn template(text: &str) -> Id {
    let mut masked = String::with_capacity(text.len());
    for c in text.chars().filter(|c| !c.is_whitespace()) {
        match c {
            _ if !c.is_numeric() => masked.extend(c.to_lowercase()),
            _ if !masked.ends_with('0') => masked.push('0'),
            _ => {}
        }
    }
    Id::of(masked)
}
