//! Reads what ids and captions say, however they are spelt: `logOut`, `log_out` or `Log out`.

use tracelode_core::trace::{Widget, short_id};
use tracelode_core::words::{Meanings, Words};

/// A longer text is content, which may mention anything.
const MAX_CAPTION_BYTES: usize = 60;

/// Of the words in any of these names.
pub(super) fn meanings<'a>(words: &Words, names: impl IntoIterator<Item = &'a str>) -> Meanings {
    let names = names.into_iter().filter(|name| name.len() <= MAX_CAPTION_BYTES);
    names.fold(Meanings::default(), |all, name| all | words.within(name))
}

/// Whether `text` contains `part`, whatever their case, spaces and punctuation. A part with no letter or digit is
/// taken as it is.
pub(super) fn contains_loosely(text: &str, part: &str) -> bool {
    let squash = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    match squash(part) {
        letters if letters.is_empty() => text.contains(part),
        letters => squash(text).contains(&letters),
    }
}

/// A widget's id, description and text.
pub(super) fn names(widget: &Widget) -> impl Iterator<Item = &str> {
    [widget.id().map(short_id), widget.description.as_deref(), widget.text.as_deref()].into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_matter() {
        assert!(contains_loosely("btn_logOut", "Log out") && !contains_loosely("Log in", "log out"));
        assert!(contains_loosely("× close", "×") && !contains_loosely("close", "×"));
    }
}
