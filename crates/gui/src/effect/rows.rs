//! Which row of a list became which.

use std::cell::LazyCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::names::{Name, Names};
use super::view::Row;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Kept(usize),
    Changed(usize),
    Removed,
    /// It may have been pushed over the edge of the screen.
    OutOfSight,
}

impl Fate {
    pub fn position(self) -> Option<usize> {
        match self {
            Fate::Kept(at) | Fate::Changed(at) => Some(at),
            Fate::Removed | Fate::OutOfSight => None,
        }
    }
}

pub(super) struct Matching {
    /// Of each old row.
    pub fates: Vec<Fate>,
    /// The new rows that were not there.
    pub added: Vec<usize>,
}

/// Pairs equal rows, then rows that share a text which no other has, then what is left in the same place.
/// Of several equal rows, the `subject` is the one that changed.
pub(super) fn match_rows(
    names: &Names,
    old: &[Row],
    new: &[Row],
    subject: Option<usize>,
    is_cut_off: bool,
    is_feed: bool,
) -> Matching {
    // Among equal rows, and with others scrolling in, the plainest reading is that the subject went.
    if let Some(gone) =
        subject.filter(|&at| at < old.len() && (new.len() + 1 == old.len() || is_cut_off && new.len() == old.len()))
    {
        let rest = old.iter().enumerate().filter(|&(at, _)| at != gone);
        if rest.zip(new).all(|((_, old), new)| old.content == new.content) && gone + 1 < new.len() {
            let fate = |at: usize| if at == gone { Fate::Removed } else { Fate::Kept(at - usize::from(at > gone)) };
            let is_same = old.iter().map(|row| row.content).eq(new.iter().map(|row| row.content));
            let fates = (0..old.len()).map(|at| if is_same { Fate::OutOfSight } else { fate(at) }).collect();
            return Matching { fates, added: Vec::new() };
        }
    }
    let mut pairing = Pairing { fates: vec![Fate::Removed; old.len()], is_taken: vec![false; new.len()], subject };
    let is_as_long = old.len() == new.len();
    pairing.pair(Fate::Kept, |from, _| (is_as_long && old[from].content == new[from].content).then_some(from));
    pairing.pair_by_key(Fate::Kept, old, new, |row| row.content);
    pairing.pair_by_key(Fate::Changed, old, new, |row| Vec::from_iter(row.texts()));
    let rows_with = LazyCell::new(|| [old, new].map(rows_by_text));
    pairing.pair(Fate::Changed, |from, is_taken| {
        let [in_old, in_new] = &*rows_with;
        let is_everywhere = |text: &Name| old.len() > 1 && in_old[text].len() == old.len();
        let words = || old[from].texts().filter(|text| names.amount(*text).is_none() && !is_everywhere(text));
        let only =
            |text| in_new.get(&text).filter(|rows| rows.len() == 1 && in_old[&text].len() == 1).map(|rows| rows[0]);
        let is_alike =
            |to: usize| 2 * words().filter(|&text| new[to].texts().any(|own| own == text)).count() >= words().count();
        words().filter_map(only).filter(|&to| !is_taken[to] && is_alike(to)).min()
    });
    let (mut fates, mut added) = (pairing.fates, Vec::from_iter((0..new.len()).filter(|&to| !pairing.is_taken[to])));
    let lost: Vec<usize> = (0..old.len()).filter(|&at| fates[at] == Fate::Removed).collect();
    let is_at_edge = |at: usize, rows: &[Row]| is_cut_off && at + 1 == rows.len();
    match (&lost[..], &added[..]) {
        // Whether it was edited, or made room for the next, cannot be told.
        (&[from], &[to]) if is_at_edge(from, old) && is_at_edge(to, new) => {
            (fates[from], added) = (Fate::OutOfSight, Vec::new())
        }
        // A renamed row may have moved, if the list is sorted.
        (&[from], &[to]) if is_as_long && !is_feed && !is_at_edge(from, old) && !is_at_edge(to, new) => {
            (fates[from], added) = (Fate::Changed(to), Vec::new());
        }
        _ if is_cut_off => {
            let revealed = added.iter().rev().zip((0..new.len()).rev()).take_while(|(at, last)| *at == last).count();
            let pushed = fates.iter_mut().rev().take_while(|fate| **fate == Fate::Removed).take(added.len() - revealed);
            pushed.for_each(|fate| *fate = Fate::OutOfSight);
            let gone = fates.iter().filter(|&&fate| fate == Fate::Removed).count();
            added.truncate(added.len() - revealed.min(gone));
        }
        _ => {}
    }
    Matching { fates, added }
}

struct Pairing {
    /// `Removed` for an old row that has no partner yet.
    fates: Vec<Fate>,
    /// For each new row.
    is_taken: Vec<bool>,
    /// It gets its partner last.
    subject: Option<usize>,
}

impl Pairing {
    fn pair(&mut self, fate: fn(usize) -> Fate, mut partner: impl FnMut(usize, &[bool]) -> Option<usize>) {
        let (count, subject) = (self.fates.len(), self.subject);
        for from in (0..count).filter(|&at| Some(at) != subject).chain(subject.filter(|&at| at < count)) {
            if self.fates[from] == Fate::Removed
                && let Some(to) = partner(from, &self.is_taken)
            {
                (self.fates[from], self.is_taken[to]) = (fate(to), true);
            }
        }
    }

    /// Gives each old row the first free one with the same key.
    fn pair_by_key<K: Hash + Eq>(&mut self, fate: fn(usize) -> Fate, old: &[Row], new: &[Row], key: fn(&Row) -> K) {
        let mut free: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for to in (0..new.len()).rev().filter(|&to| !self.is_taken[to]) {
            free.entry(key(&new[to])).or_default().push(to);
        }
        self.pair(fate, |from, _| free.get_mut(&key(&old[from]))?.pop());
    }
}

fn rows_by_text(rows: &[Row]) -> FxHashMap<Name, Vec<usize>> {
    let mut all: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
    for (at, text) in rows.iter().enumerate().flat_map(|(at, row)| row.texts().map(move |text| (at, text))) {
        let rows = all.entry(text).or_default();
        rows.extend((rows.last() != Some(&at)).then_some(at));
    }
    all
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::{Flags, Id};

    use super::Fate::{Changed, Kept, OutOfSight, Removed};
    use super::*;
    use crate::effect::view::Item;

    /// Rows are parted by spaces, and their cells by colons.
    fn matched(old: &str, new: &str, subject: Option<usize>, is_cut_off: bool) -> (Vec<Fate>, Vec<usize>) {
        let mut names = Names::default();
        let [old, new] = [old, new].map(|list| {
            let row = |row: &str| {
                let cell = |text| Item {
                    selector: Name::EMPTY,
                    text: names.of(text),
                    flags: Flags::default(),
                    is_control: false,
                    notice: None,
                };
                Row {
                    span: 0..0,
                    content: Id::of(row),
                    cells: crate::effect::shared::Shelf::default().share(row.split(':').map(cell).collect()),
                }
            };
            list.split(' ').map(row).collect::<Vec<_>>()
        });
        let Matching { fates, added } = match_rows(&names, &old, &new, subject, is_cut_off, false);
        (fates, added)
    }

    #[test]
    fn rows_are_followed_through_sorting_edits_and_renaming() {
        assert_eq!(matched("a b c", "c a b d", None, false), (vec![Kept(1), Kept(2), Kept(0)], vec![3]));
        assert_eq!(matched("tea:1 jam:1", "jam:2 tea:3", None, false), (vec![Changed(1), Changed(0)], vec![]));
        assert_eq!(matched("a b c", "b c z", Some(0), false), (vec![Changed(2), Kept(0), Kept(1)], vec![]));
    }

    #[test]
    fn a_long_list_is_followed_like_a_short_one() {
        let old = Vec::from_iter((0..20_000).map(|nth| format!("row{nth}:1")));
        let new = Vec::from_iter(old.iter().rev().skip(1).map(|row| row.replace(":1", ":2")));
        let (fates, added) = matched(&old.join(" "), &new.join(" "), None, false);
        assert!(fates.into_iter().eq((0..19_999).rev().map(Changed).chain([Removed])) && added.is_empty());
    }

    #[test]
    fn of_equal_rows_the_one_acted_on_went() {
        assert_eq!(matched("a a b", "a b", Some(0), false).0, [Removed, Kept(0), Kept(1)]);
        assert_eq!(matched("a a b", "a b", Some(1), false).0, [Kept(0), Removed, Kept(1)]);
        assert_eq!(matched("a b c", "a c", Some(0), false).0, [Kept(0), Removed, Kept(1)]);
    }

    #[test]
    fn rows_that_cross_the_edge_of_the_screen_are_neither_added_nor_removed() {
        assert_eq!(matched("a b c", "b c d", Some(0), true), (vec![Removed, Kept(0), Kept(1)], vec![]));
        assert_eq!(matched("a b c", "z a b", None, true), (vec![Kept(1), Kept(2), OutOfSight], vec![0]));
        assert_eq!(matched("a b c", "a b d", Some(2), true), (vec![Kept(0), Kept(1), OutOfSight], vec![]));
    }
}
