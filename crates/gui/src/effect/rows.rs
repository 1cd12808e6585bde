//! Which row of a list became which.

use super::names::{Name, Names};
use super::view::Row;

/// Longer lists are not compared: matching is quadratic, and nobody reads that many rows on one screen.
pub(super) const MAX_ROWS: usize = 300;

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
    let mut fates = vec![Fate::Removed; old.len()];
    let mut added: Vec<usize> = (0..new.len()).collect();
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
    let order = (0..old.len()).filter(|&at| Some(at) != subject).chain(subject.filter(|&at| at < old.len()));
    let mut pair = |fate: fn(usize) -> Fate, fits: &dyn Fn(usize, usize) -> bool| {
        for from in order.clone() {
            if fates[from] == Fate::Removed
                && let Some(nth) = added.iter().position(|&to| fits(from, to))
            {
                fates[from] = fate(added.remove(nth));
            }
        }
    };
    let is_as_long = old.len() == new.len();
    pair(Fate::Kept, &|from, to| is_as_long && from == to && old[from].content == new[to].content);
    pair(Fate::Kept, &|from, to| old[from].content == new[to].content);
    let is_unique =
        |rows: &[Row], text: Name| rows.iter().filter(|row| row.texts().any(|own| own == text)).count() == 1;
    pair(Fate::Changed, &|from, to| old[from].texts().eq(new[to].texts()));
    pair(Fate::Changed, &|from, to| {
        let is_shared = |text: &Name| new[to].texts().any(|own| own == *text);
        let is_everywhere = |text: &Name| old.len() > 1 && old.iter().all(|row| row.texts().any(|own| own == *text));
        let words = || old[from].texts().filter(|text| names.amount(*text).is_none() && !is_everywhere(text));
        words().any(|text| is_shared(&text) && is_unique(old, text) && is_unique(new, text))
            && 2 * words().filter(is_shared).count() >= words().count()
    });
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
