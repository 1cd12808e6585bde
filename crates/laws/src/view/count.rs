//! Texts that say how many rows there are, such as "11 to 20 of 23" and "23 results".

use std::sync::LazyLock;

use regex::Regex;
use tracelode_core::text::collapsed;
use tracelode_core::words::{Meaning, Words};

use super::View;

const NUMBER: &str = r"([0-9]{1,3}(?:[,.\u{a0}\u{202f}][0-9]{3})+|[0-9]+)";

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"^\D*{NUMBER}(?: ?[-–] ?| \pL+ ){NUMBER} (\pL+(?: \pL+)?) {NUMBER}(?:\D|$)");
    Regex::new(&pattern).expect("the pattern is valid")
});
static TOTAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"^{NUMBER} (\pL+)(?: (\pL+))?")).expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq)]
pub struct Count {
    pub idx: usize,
    pub text: String,
    /// The first and last row of this page, from 1.
    pub range: Option<(usize, usize)>,
    pub total: usize,
}

pub(super) fn all(view: &View) -> Vec<Count> {
    let words = Words::in_use();
    let count = |&(idx, _): &(usize, _)| {
        let text = view.widgets()[idx].text.as_deref().filter(|text| text.bytes().any(|it| it.is_ascii_digit()))?;
        let is_in_pager = view.screen().meanings(idx).has(Meaning::Pager);
        let (range, total) = parse(text.trim(), is_in_pager, &words).filter(|_| !view.screen().is_field(idx))?;
        Some(Count { idx, text: collapsed(text), range, total })
    };
    view.content().iter().filter_map(count).collect()
}

/// A pager may call its rows by any noun.
fn parse(text: &str, is_in_pager: bool, words: &Words) -> Option<(Option<(usize, usize)>, usize)> {
    let number = |digits: &str| digits.replace(|c: char| !c.is_ascii_digit(), "").parse().ok();
    if let Some(parts) = RANGE.captures(text).filter(|parts| words.of_whole(&parts[3]).has(Meaning::OutOf)) {
        return Some((Some((number(&parts[1])?, number(&parts[2])?)), number(&parts[4])?));
    }
    let parts = TOTAL.captures(text).filter(|parts| {
        let is_all = parts.get(3).is_none_or(|after| !words.of_whole(after.as_str()).has(Meaning::Subset));
        is_all
            && (words.of_whole(&parts[2]).has(Meaning::Rows)
                || is_in_pager && parts[0].len() == text.len() && parts.get(3).is_none())
    })?;
    Some((None, number(&parts[1])?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_and_totals_are_read_and_dates_are_not() {
        for (text, expected) in [
            ("Showing 11 to 20 of 1,234 items", Some((Some((11, 20)), 1234))),
            ("1–5 von 7", Some((Some((1, 5)), 7))),
            ("60 rows sorted by name", Some((None, 60))),
            ("4 to 17 July 2021", None),
            ("Jul 4 – 17, 2021", None),
            ("3 days", None),
            ("2 items left", None),
            ("99999999999999999999999 rows", None),
        ] {
            assert_eq!(parse(text, false, &Words::in_use()), expected, "{text}");
        }
    }
}
