//! Texts in the forms in which two builds' are compared.

use std::sync::LazyLock;

use regex::Regex;
use tracelode_core::trace::{Flags, Id, Widget};

/// What differs between any two copies of an app: origins, times with seconds, durations, timestamps, random ids, and
/// numbers with as many decimals as only a measurement has.
static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"https?://[^/\s]+",
        r"(localhost|\b[0-9]{1,3}(\.[0-9]{1,3}){3}):[0-9]+",
        r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}([.,][0-9]+)?",
        r"[0-9][0-9.,]* ?ms\b",
        r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
        r"[0-9]+\.[0-9]{9,}",
        r"[0-9a-f]{13,}",
    ];
    Regex::new(&patterns.join("|").replace(r"\b", r"(?-u:\b)")).expect("the patterns are valid")
});

/// What a widget says, as opposed to what was typed into it.
pub(super) fn caption(widget: &Widget) -> Option<&str> {
    if widget.flags.has(Flags::EDITABLE) {
        widget.description.as_deref().map(str::trim).filter(|text| !text.is_empty())
    } else {
        widget.caption()
    }
}

fn letters(text: &str) -> String {
    let steady = if text.contains(|c: char| c.is_ascii_digit() || c == '/') {
        VOLATILE.replace_all(text, "0")
    } else {
        text.into()
    };
    steady.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// A hash that ignores case, white space and what is volatile by its form.
pub(super) fn wording(text: &str) -> Id {
    Id::of(letters(text))
}

/// The same, but any number is as good as another.
pub(super) fn template(text: &str) -> Id {
    let mut masked = Vec::from_iter(letters(text).chars().map(|c| if c.is_numeric() { '0' } else { c }));
    masked.dedup_by(|a, b| (*a, *b) == ('0', '0'));
    Id::of(String::from_iter(masked))
}

/// The same as [`wording`] without punctuation, by which data is known wherever it stands.
pub(super) fn bare(text: &str) -> Id {
    Id::of(String::from_iter(text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)))
}

/// Whether neither text has a number that contradicts the other, as with two ways to write one date.
pub(super) fn have_same_numbers(a: &str, b: &str) -> bool {
    let numbers = |text| Vec::from_iter(digit_runs(text).map(|run| run.trim_start_matches('0')));
    let (a, b) = (numbers(a), numbers(b));
    a.iter().all(|number| b.contains(number)) || b.iter().all(|number| a.contains(number))
}

fn digit_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_numeric()).filter(|run| !run.is_empty())
}

/// Whether it has a time of day, or a date in numbers. Runs that were not made at the same moment differ in those.
pub(super) fn tells_time(text: &str) -> bool {
    static TIME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]:[0-9]{2}|[0-9][-/.][0-9]{1,2}[-/.][0-9]").expect("the pattern is valid"));
    TIME.is_match(text)
}

/// Whether it has a number such as 1.4.2 or v3.
pub(super) fn names_version(text: &str) -> bool {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[0-9]\.[0-9]+\.[0-9]|(?i-u:\b(v|version:? |build:? )[0-9])").expect("the pattern is valid")
    });
    VERSION.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ports_times_and_random_ids_are_no_wording_and_other_numbers_are() {
        for (a, b, is_same) in [
            ("See http://localhost:81/a", "see http://127.0.0.1:9000/a", true),
            ("Took 1.25ms at 10:00:59", "Took 12 ms at 10:01:00", true),
            ("6f1c2a9e-77aa-4b1c-9d3e-0123456789ab", "00000000-77aa-4b1c-9d3e-ba9876543210", true),
            ("took: 3.5021090507507324", "took: 11.25812530517578", true),
            ("23 items", "40 items", false),
            ("10:30", "11:30", false),
        ] {
            assert_eq!((wording(a) == wording(b), template(a) == template(b)), (is_same, true), "{a}");
        }
    }
}
