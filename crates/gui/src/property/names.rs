//! The names of items: how they are compared, and the awkward kinds that apps get wrong.

use std::sync::Arc;

use serde::Deserialize;
use strum::VariantArray;
use tracelode_core::text::collapsed;

use crate::explore::Rng;

/// A text with its white space as a browser shows it.
pub(super) type Name = Arc<str>;

const LONG: usize = 50;

pub(super) fn name(text: &str) -> Name {
    if is_tidy(text) { text.into() } else { collapsed(text).into() }
}

pub(super) fn is_tidy(text: &str) -> bool {
    let mut after_space = true;
    let is_plain = |c: char| {
        let was_space = std::mem::replace(&mut after_space, c.is_whitespace());
        !c.is_whitespace() || (c == ' ' && !was_space)
    };
    text.chars().all(is_plain) && (text.is_empty() || !after_space)
}

pub(super) fn differ_in_case(a: &str, b: &str) -> bool {
    a != b && a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Awkward {
    Blank,
    Duplicate,
    Case,
    Markup,
    Quotes,
    Spaces,
    Unicode,
    Number,
    Long,
}

impl Awkward {
    /// The first kind that `text` is of, beside the names of the `others`.
    pub(super) fn of<'a>(text: &str, others: impl Iterator<Item = &'a Name> + Clone) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|kind| match kind {
            Awkward::Blank => text.trim().is_empty(),
            Awkward::Duplicate => others.clone().any(|other| **other == *text),
            Awkward::Case => others.clone().any(|other| differ_in_case(other, text)),
            Awkward::Markup => text.contains(['<', '&', '{']),
            Awkward::Quotes => text.contains(['"', '\'', '\\']),
            Awkward::Spaces => !is_tidy(text),
            Awkward::Unicode => !text.is_ascii(),
            Awkward::Number => text.parse::<f64>().is_ok(),
            Awkward::Long => text.len() >= LONG,
        })
    }

    /// A text of this kind. `word` is plain and new, and `other` is the name of an item.
    pub(super) fn text(self, word: &str, other: Option<&str>, rng: &mut Rng) -> String {
        let patterns: &[&str] = match (self, other) {
            (Awkward::Duplicate, Some(other)) => return other.to_owned(),
            (Awkward::Case, Some(other)) if other != other.to_uppercase() => return other.to_uppercase(),
            (Awkward::Case, Some(other)) => return other.to_lowercase(),
            (Awkward::Duplicate | Awkward::Case, None) => &["_"],
            (Awkward::Blank, _) => &["", "   "],
            (Awkward::Markup, _) => &["<b>_</b>", "_ &amp; co", "_ <i>and</i> 1 < 2", "_ {{1+1}}"],
            (Awkward::Quotes, _) => &["_'s", "_ \"so\" called", "_\\n"],
            // None is doubled inside: a search for the name as it is shown would rightly miss the item.
            (Awkward::Spaces, _) => &["  _", "_  ", " _ and more "],
            (Awkward::Unicode, _) => &["_ żółć", "_ 漢字", "_ 🙂", "_ שלום"],
            (Awkward::Number, _) => &["0", "007", "1.50", "1e3"],
            (Awkward::Long, _) => &["_ is a name that goes on for longer than most fields expect"],
        };
        patterns[rng.below(patterns.len())].replace('_', word)
    }
}

/// A word that can be pronounced, and that is hardly ever part of another text.
pub(super) fn word(rng: &mut Rng) -> String {
    let letters = ["BDFGKLMNPRSTVZ", "aeiou", "bdfgklmnprstvz", "aeiou", "klmnrs", "aeiou"];
    letters.iter().map(|choices| char::from(choices.as_bytes()[rng.below(choices.len())])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_counts_as_a_browser_shows_it() {
        assert_eq!(
            ["a b", " a\n b ", "", " ", "a\tb"].map(|text| name(text).to_string()),
            ["a b", "a b", "", "", "a b"]
        );
    }

    #[test]
    fn a_generated_text_is_known_for_its_kind() {
        let (mut rng, others) = (Rng::new(1), [name("Milk")]);
        for kind in Awkward::VARIANTS.repeat(20) {
            let text = kind.text(&word(&mut rng), Some("Milk"), &mut rng);
            assert_eq!(Awkward::of(&text, others.iter()), Some(kind), "{text:?}");
        }
        assert_eq!(Awkward::of(&word(&mut rng), others.iter()), None);
    }
}
