//! Texts that say how many rows there are, such as "11 to 20 of 23" and "23 results".

use std::sync::LazyLock;

use regex::{Match, Regex};
use tracelode_core::text::collapsed;
use tracelode_core::trace::Flags;
use tracelode_core::words::{Meaning, Words};

use super::View;

const NUMBER: &str = r"([0-9]{1,3}(?:[,.\u{a0}\u{202f}][0-9]{3})+|[0-9]+)";

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"^\D*{NUMBER}(?: ?[-–] ?| \pL+ ){NUMBER}(?: (\pL+(?: \pL+)?) | ?/ ?){NUMBER}(?:\D|$)");
    Regex::new(&pattern).expect("the pattern is valid")
});
static TOTAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"^{NUMBER} (\pL+)(?: (\pL+))?")).expect("the pattern is valid"));
/// Such as "Results (23)" and "Total: 23 items".
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"^(\pL+):? (?:\({NUMBER}\)|{NUMBER}(?: (\pL+))?)$")).expect("the pattern is valid")
});

#[derive(Clone, Debug, PartialEq)]
pub struct Count {
    pub idx: usize,
    pub text: String,
    /// The first and last row of this page, from 1.
    pub range: Option<(usize, usize)>,
    pub total: usize,
    /// Whether it is about this page's rows. A side bar has its own, and a link tells of the page behind it, unless it is
    /// the current tab.
    pub is_stated: bool,
}

pub(super) fn all(view: &View) -> Vec<Count> {
    let words = Words::in_use();
    let count = |&(idx, _): &(usize, _)| {
        let text = view.widgets()[idx].text.as_deref().filter(|text| text.bytes().any(|it| it.is_ascii_digit()))?;
        let is_in_pager = view.screen().meanings(idx).has(Meaning::Pager);
        let (range, total) = parse(text.trim(), is_in_pager, &words).filter(|_| !view.screen().is_field(idx))?;
        let is_current = view.screen().upwards(idx).take(2).any(|at| view.has(at, Flags::SELECTED));
        let is_stated = !view.screen().is_control(idx) || is_current && NAMED.is_match(text.trim());
        let is_stated = is_stated && view.table().is_none_or(|table| !view.are_side_by_side(idx, table.idx));
        Some(Count { idx, text: collapsed(text), range, total, is_stated })
    };
    view.content().iter().filter_map(count).collect()
}

/// A pager may call its rows by any noun.
fn parse(text: &str, is_in_pager: bool, words: &Words) -> Option<(Option<(usize, usize)>, usize)> {
    let number = |digits: &str| digits.replace(|c: char| !c.is_ascii_digit(), "").parse().ok();
    let is_out_of = |word: Option<Match<'_>>| word.is_none_or(|it| words.of_whole(it.as_str()).has(Meaning::OutOf));
    if let Some(parts) = RANGE.captures(text).filter(|parts| is_out_of(parts.get(3))) {
        return Some((Some((number(&parts[1])?, number(&parts[2])?)), number(&parts[4])?));
    }
    if let Some(parts) = NAMED.captures(text) {
        let (name, digits) = (words.of_whole(&parts[1]), parts.get(2).or(parts.get(3))?.as_str());
        // A bare total may be a sum of money.
        let has_rows = parts.get(4).map_or(is_in_pager, |noun| words.of_whole(noun.as_str()).has(Meaning::Rows));
        let is_count = name.has(Meaning::Total) && has_rows
            || parts.get(2).is_some() && (name.has(Meaning::Rows) || name.has(Meaning::List));
        return Some((None, number(digits).filter(|_| is_count)?));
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
            ("1 - 10 / 25", Some((Some((1, 10)), 25))),
            ("List (18)", Some((None, 18))),
            ("Total 85 items", Some((None, 85))),
            ("Total: 85", None),
            ("Inbox (3)", None),
            ("2 items left", None),
            ("99999999999999999999999 rows", None),
        ] {
            assert_eq!(parse(text, false, &Words::in_use()), expected, "{text}");
        }
    }
}
