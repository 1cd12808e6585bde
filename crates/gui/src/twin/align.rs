//! Pairs the widgets of two screens that may have other classes, ids and wrappers.
//!
//! The widgets are aligned as two sequences in reading order, since nesting is what changes most between releases. As in
//! a patience diff, captions that each screen has once are paired first. The stretches between them get the pairing with
//! the highest total likeness.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Flags, Id, Layout, label};

use super::text::{caption, template, wording};

/// A stretch with more pairs than this is cut in two, so that the cost stays near linear.
const MAX_PAIRS: usize = 40_000;

/// What a widget is known by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Marks {
    pub caption: Option<Id>,
    pub template: Option<Id>,
    pub id: Option<Id>,
    class: Id,
    /// The first caption of the row that it is in.
    pub row: Option<Id>,
    role: Flags,
}

/// The shown widgets of a layout, each with its place.
pub(super) fn marks(layout: &Layout) -> impl Iterator<Item = (usize, Marks)> {
    let (screen, mut rows) = (layout.screen(), FxHashMap::default());
    (0..layout.widgets().len()).filter(move |&idx| screen.is_shown(idx)).map(move |idx| {
        let (widget, row) = (screen.widget(idx), screen.row_around(idx));
        let marks = Marks {
            caption: caption(widget).map(wording),
            template: caption(widget).map(template),
            id: widget.id().map(Id::of),
            class: Id::of(widget.class.as_deref().unwrap_or_default()),
            row: row.and_then(|row| *rows.entry(row).or_insert_with(|| label(layout, row).map(wording))),
            role: widget.flags & (Flags::EDITABLE | Flags::CHECKABLE),
        };
        (idx, marks)
    })
}

/// Zero if the two cannot be the same widget. What a person reads counts for more than what a developer named.
fn likeness(a: &Marks, b: &Marks) -> u32 {
    let shared = |a: Option<Id>, b: Option<Id>| u32::from(a.is_some() && a == b);
    let own = 4 * shared(a.caption, b.caption) + 4 * shared(a.template, b.template) + 3 * shared(a.id, b.id);
    let own = own + u32::from(a.class == b.class);
    if own == 0 || a.role != b.role { 0 } else { own + 2 * shared(a.row, b.row) }
}

/// The places of the widgets that are partners, in order.
pub(super) fn align(a: &[Marks], b: &[Marks]) -> Vec<(usize, usize)> {
    let mut aligner = Aligner { a, b, pairs: Vec::new() };
    let mut stretches = vec![(0..a.len(), 0..b.len())];
    while let Some((left, right)) = stretches.pop() {
        stretches.extend(aligner.pair(left, right));
    }
    aligner.pairs.sort_unstable();
    aligner.pairs
}

/// For each widget of `own`, its partner in `other`.
pub(super) fn partners(own: &Layout, other: &Layout) -> Vec<Option<usize>> {
    let [(own_places, a), (other_places, b)]: [(Vec<_>, Vec<_>); 2] = [own, other].map(|it| marks(it).unzip());
    let mut partners = vec![None; own.widgets().len()];
    align(&a, &b).into_iter().for_each(|(left, right)| partners[own_places[left]] = Some(other_places[right]));
    partners
}

type Stretch = (Range<usize>, Range<usize>);

struct Aligner<'a> {
    a: &'a [Marks],
    b: &'a [Marks],
    pairs: Vec<(usize, usize)>,
}

impl Aligner<'_> {
    /// Pairs what it can, and gives the stretches that are left.
    fn pair(&mut self, mut left: Range<usize>, mut right: Range<usize>) -> Vec<Stretch> {
        while !left.is_empty() && !right.is_empty() && self.a[left.start] == self.b[right.start] {
            self.pairs.extend(left.next().zip(right.next()));
        }
        while !left.is_empty() && !right.is_empty() && self.a[left.end - 1] == self.b[right.end - 1] {
            self.pairs.extend(left.next_back().zip(right.next_back()));
        }
        if left.is_empty() || right.is_empty() {
            return Vec::new();
        }
        let anchors = longest_rising(&self.unique_captions(left.clone(), right.clone()));
        if !anchors.is_empty() {
            let starts = [(left.start, right.start)].into_iter().chain(anchors.iter().map(|(a, b)| (a + 1, b + 1)));
            let ends = anchors.iter().copied().chain([(left.end, right.end)]);
            self.pairs.extend(&anchors);
            return starts.zip(ends).map(|(start, end)| (start.0..end.0, start.1..end.1)).collect();
        }
        if left.len() * right.len() > MAX_PAIRS {
            let (a, b) = (left.start.midpoint(left.end), right.start.midpoint(right.end));
            return vec![(left.start..a, right.start..b), (a..left.end, b..right.end)];
        }
        self.pair_by_likeness(left, right);
        Vec::new()
    }

    /// In the order of `left`.
    fn unique_captions(&self, left: Range<usize>, right: Range<usize>) -> Vec<(usize, usize)> {
        let places = |marks: &[Marks], range: Range<usize>| {
            let mut places: FxHashMap<Id, Option<usize>> = FxHashMap::default();
            for (at, caption) in range.filter_map(|at| Some((at, marks[at].caption?))) {
                places.entry(caption).and_modify(|place| *place = None).or_insert(Some(at));
            }
            places
        };
        let (in_a, in_b) = (places(self.a, left.clone()), places(self.b, right));
        let pair = |at: usize| {
            let caption = self.a[at].caption?;
            in_a[&caption].zip(*in_b.get(&caption)?).filter(|&(a, b)| self.a[a].role == self.b[b].role)
        };
        left.filter_map(pair).collect()
    }

    fn pair_by_likeness(&mut self, left: Range<usize>, right: Range<usize>) {
        let (a, b, width) = (&self.a[left.clone()], &self.b[right.clone()], right.len() + 1);
        // The best total for the two suffixes that begin at each pair of places.
        let mut best = vec![0; (a.len() + 1) * width];
        for (i, j) in (0..a.len()).rev().flat_map(|i| (0..b.len()).rev().map(move |j| (i, j))) {
            let at = i * width + j;
            best[at] = (best[at + width + 1] + likeness(&a[i], &b[j])).max(best[at + width]).max(best[at + 1]);
        }
        let (mut i, mut j) = (0, 0);
        while i < a.len() && j < b.len() {
            let (at, own) = (i * width + j, likeness(&a[i], &b[j]));
            if own > 0 && best[at] == best[at + width + 1] + own {
                self.pairs.push((left.start + i, right.start + j));
                (i, j) = (i + 1, j + 1);
            } else if best[at] == best[at + width] {
                i += 1;
            } else {
                j += 1;
            }
        }
    }
}

/// The most pairs whose second members rise too.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tails, mut previous) = (Vec::<usize>::new(), Vec::with_capacity(pairs.len()));
    for (at, pair) in pairs.iter().enumerate() {
        let length = tails.partition_point(|&tail| pairs[tail].1 < pair.1);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = at,
            None => tails.push(at),
        }
    }
    let mut chain =
        Vec::from_iter(std::iter::successors(tails.last().copied(), |&at| previous[at]).map(|at| pairs[at]));
    chain.reverse();
    chain
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn paired(a: &str, b: &str) -> Vec<Option<usize>> {
        partners(&Layout::sketch(a), &Layout::sketch(b))
    }

    #[test]
    fn wrappers_and_classes_do_not_matter() {
        let old = "Frame\n Text \"Total\"\n Text \"3\"\n Button #go";
        let new = "Page\n Banner \"New\"\n Card\n  Label \"total\"\n  Label \"4\"\n Link #go";
        assert_eq!(paired(old, new), [None, Some(3), Some(4), Some(5)]);
    }

    #[test]
    fn a_control_without_a_caption_stays_with_its_row() {
        let list = |names: &[&str]| {
            names.iter().fold("ListView".to_owned(), |all, name| format!("{all}\n Row\n  Box\n  Text \"{name}\""))
        };
        let to_short = paired(&list(&["a", "b", "c"]), &list(&["b", "c"]));
        assert_eq!([to_short[2], to_short[5], to_short[8]], [None, Some(2), Some(5)]);
    }

    proptest! {
        #![proptest_config(tracelode_testkit::seeded(64))]

        #[test]
        fn pairs_never_cross_or_share_a_widget(a in prop::collection::vec(0..9u8, 0..300), b in prop::collection::vec(0..9u8, 0..300)) {
            let outline = |texts: &[u8]| String::from_iter(texts.iter().map(|text| format!("Text \"{text}\"\n")));
            let forth = paired(&outline(&a), &outline(&b));
            prop_assert!(forth.iter().flatten().is_sorted_by(|a, b| a < b));
        }
    }
}
