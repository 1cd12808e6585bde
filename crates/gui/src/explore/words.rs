//! Reads what ids and captions say, however they are spelt: `logOut`, `log_out` or `Log out`.

use tracelode_core::trace::{Widget, short_class, short_id};

/// The words of a text, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for c in text.chars() {
        let goes_on = previous.is_alphabetic() && !(previous.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            _ if !c.is_alphabetic() => {}
            Some(word) if goes_on => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        previous = c;
    }
    words
}

/// Whether any of the texts has one of the words in `wanted`.
pub(super) fn mentions<'a>(texts: impl IntoIterator<Item = &'a str>, wanted: &[&str]) -> bool {
    texts.into_iter().flat_map(words).any(|word| wanted.contains(&word.as_str()))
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

/// What the developer called it: its class and id.
pub(super) fn code_names(widget: &Widget) -> impl Iterator<Item = &str> {
    [widget.class.as_deref().map(short_class), widget.id().map(short_id)].into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_matter_but_whole_words_do() {
        assert_eq!(words("userAge_2nd e-Mail"), ["user", "age", "nd", "e", "mail"]);
        assert!(mentions(["userAge"], &["age"]) && !mentions(["message"], &["age"]));
        assert!(contains_loosely("btn_logOut", "Log out") && !contains_loosely("Log in", "log out"));
        assert!(contains_loosely("× close", "×") && !contains_loosely("close", "×"));
    }
}
