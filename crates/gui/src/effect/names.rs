//! Numbers for the selectors and texts of an app, which a million steps repeat.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Widget, widget_name};

/// A longer text is a sentence that happens to hold a number.
const MAX_COUNT_BYTES: usize = 48;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

impl Name {
    pub const EMPTY: Name = Name(0);

    pub(super) fn number(self) -> u32 {
        self.0
    }
}

/// A number in hundredths, so that prices add up exactly.
pub(super) type Amount = i64;
pub(super) const ONE: Amount = 100;

pub struct Names {
    known: FxHashMap<Arc<str>, Name>,
    texts: Vec<(Arc<str>, Option<Amount>)>,
    /// The class and id behind each selector.
    widgets: FxHashMap<Name, (Option<String>, Option<String>)>,
    pub bytes: usize,
}

impl Default for Names {
    fn default() -> Self {
        let mut names =
            Names { known: FxHashMap::default(), texts: Vec::new(), widgets: FxHashMap::default(), bytes: 0 };
        names.of("");
        names
    }
}

impl Names {
    pub fn of(&mut self, text: &str) -> Name {
        if let Some(&name) = self.known.get(text) {
            return name;
        }
        let (name, shared) = (Name(self.texts.len() as u32), Arc::<str>::from(text));
        self.bytes += text.len() + 96;
        self.known.insert(Arc::clone(&shared), name);
        self.texts.push((shared, amount(text)));
        name
    }

    pub(super) fn selector(&mut self, selector: &str, widget: &Widget) -> Name {
        let name = self.of(selector);
        self.widgets.entry(name).or_insert_with(|| (widget.class.clone(), widget.resource_id.clone()));
        name
    }

    pub(super) fn amount(&self, text: Name) -> Option<Amount> {
        self.texts[text.0 as usize].1
    }

    /// The widget as a person would call it.
    pub(super) fn widget(&self, selector: Name, caption: Name) -> String {
        let (class, id) =
            self.widgets.get(&selector).map_or((None, None), |(class, id)| (class.as_deref(), id.as_deref()));
        widget_name(class, id, Some(&self[caption]))
    }
}

impl Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.texts[name.0 as usize].0
    }
}

/// The first number in a short text, unless it is part of a word, a time or a date.
fn amount(text: &str) -> Option<Amount> {
    let start = text.find(|c: char| c.is_ascii_digit()).filter(|_| text.len() <= MAX_COUNT_BYTES)?;
    let (lead, rest) = text.split_at(start);
    let length = rest.find(|c: char| !c.is_ascii_digit() && !".,:-".contains(c)).unwrap_or(rest.len());
    let digits = rest[..length].trim_end_matches(|c: char| !c.is_ascii_digit());
    if lead.ends_with(|c: char| c.is_ascii_alphabetic()) || digits.contains([':', '-']) {
        return None;
    }
    // Either mark may group thousands; only the last one, before one or two digits, starts a fraction.
    let (whole, fraction) = digits.rsplit_once(['.', ',']).filter(|(_, tail)| tail.len() <= 2).unwrap_or((digits, ""));
    if whole.split(['.', ',']).skip(1).any(|group| group.len() != 3) {
        return None;
    }
    let size = format!("{}{fraction:0<2}", whole.replace(['.', ','], ""))
        .parse::<i64>()
        .ok()
        .filter(|&size| size < 1 << 48)?;
    let sign = lead.trim_end_matches(['$', '€', '£', '¥']);
    Some(if sign.ends_with(['-', '−']) { -size } else { size })
}

/// The first time in a text, such as `01:05`, counted in its smallest unit.
pub(super) fn seconds(text: &str) -> Option<u32> {
    let mut words = text.split(|c: char| !c.is_ascii_digit() && c != ':');
    let time = words.find(|word| word.trim_matches(':').contains(':'))?.trim_matches(':');
    time.split(':').try_fold(0_u32, |all, part| all.checked_mul(60)?.checked_add(part.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_prices_are_numbers_and_times_and_names_are_not() {
        let numbers = ["2 items left", "Cart (12)", "$1,234.50", "1.234,5 €", "-$3", "3/10 done", "Total: 7.", "1,000"];
        assert_eq!(numbers.map(amount), [200, 1200, 123_450, 123_450, -300, 300, 700, 100_000].map(Some));
        let others = ["10:30", "2026-01-31", "mp3", "none", "1.2.3", "99999999999999999999"];
        assert_eq!(others.map(amount), [None; 6]);
    }

    #[test]
    fn the_first_time_in_a_text_is_read() {
        assert_eq!(["01:05 / 03:00", "Left: 1:00:02", "0:07:"].map(seconds), [65, 3602, 7].map(Some));
        assert_eq!(["Total: 7", "1::2", "99999999999:00"].map(seconds), [None; 3]);
    }
}
