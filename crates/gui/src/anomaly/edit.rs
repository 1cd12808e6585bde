//! The edit distance between ordered forests, at unit cost, with the mapping that achieves it.
//!
//! Identical subtrees at either end and equal lone roots are matched first, which never costs
//! exactness and leaves little of two screens that differ in one place. The rest goes to the
//! algorithm of Zhang and Shasha, here on pre-order intervals.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;

/// The exact algorithm may fill this many table cells (about a second) and hold this many (32 MB).
const MAX_WORK: u64 = 400_000_000;
const MAX_TABLE: u64 = 4_000_000;

/// An ordered forest of labelled nodes.
#[derive(Clone, Debug)]
pub struct Forest {
    labels: Vec<u64>,
    /// One past each node's last descendant, in pre-order.
    ends: Vec<usize>,
    hashes: Vec<Id>,
}

impl Forest {
    /// Builds a forest from each node's label and depth, in pre-order. A node's parent is the last
    /// one before it with a smaller depth.
    pub fn new(nodes: impl IntoIterator<Item = (u64, usize)>) -> Self {
        let (labels, depths): (Vec<u64>, Vec<usize>) = nodes.into_iter().unzip();
        let (mut ends, mut hashes) = (vec![0; labels.len()], vec![Id::default(); labels.len()]);
        for node in (0..labels.len()).rev() {
            let (mut end, mut hash) = (node + 1, Id(labels[node]).then(0));
            while depths.get(end).is_some_and(|&depth| depth > depths[node]) {
                (end, hash) = (ends[end], hash.then(hashes[end].0));
            }
            (ends[node], hashes[node]) = (end, hash);
        }
        Forest { labels, ends, hashes }
    }

    fn roots(&self, span: &Range<usize>) -> VecDeque<usize> {
        let within = |node: usize| (node < span.end).then_some(node);
        std::iter::successors(within(span.start), |&node| within(self.ends[node])).collect()
    }

    fn span(&self, roots: &VecDeque<usize>) -> Range<usize> {
        roots.front().zip(roots.back()).map_or(0..0, |(&first, &last)| first..self.ends[last])
    }

    fn below(&self, node: usize) -> Range<usize> {
        node + 1..self.ends[node]
    }

    /// The longest interval for each place at which a subtree ends, inner ones first.
    fn key_spans(&self, span: &Range<usize>) -> Vec<Range<usize>> {
        let mut taken = vec![false; span.len() + 1];
        taken[span.len()] = true;
        let mut spans = vec![span.clone()];
        for node in span.clone() {
            if !std::mem::replace(&mut taken[self.ends[node] - span.start], true) {
                spans.push(node..self.ends[node]);
            }
        }
        spans.reverse();
        spans
    }
}

/// A way to turn one forest into another. Nodes are numbered in pre-order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff {
    /// Number of nodes deleted, inserted or relabelled.
    pub distance: usize,
    /// The nodes that survive, as (before, after), in order.
    pub pairs: Vec<(usize, usize)>,
    /// Whether `distance` is the least possible. For very large forests it is an upper bound.
    pub exact: bool,
}

/// Finds a cheapest edit from `a` to `b`. Ties go to pairing nodes whose labels agree in their upper 32 bits.
///
/// Where the part that differs is too large for that (over 2,000 nodes a side, or fewer if very
/// deep), its top-level trees are paired in order, identical ones first, and each pair is compared
/// on its own. That is still a valid edit, and `exact` is false.
pub fn diff(a: &Forest, b: &Forest) -> Diff {
    diff_within(a, b, MAX_WORK)
}

fn diff_within(a: &Forest, b: &Forest, mut work_left: u64) -> Diff {
    let (mut pairs, mut exact) = (Vec::new(), true);
    let mut todo = vec![(0..a.labels.len(), 0..b.labels.len())];
    while let Some((left, right)) = todo.pop() {
        let (mut xs, mut ys) = (a.roots(&left), b.roots(&right));
        let identical = |(x, y): &(&usize, &usize)| a.hashes[**x] == b.hashes[**y];
        while let Some((&x, &y)) = xs.front().zip(ys.front()).filter(identical) {
            pairs.extend((x..a.ends[x]).zip(y..));
            (_, _) = (xs.pop_front(), ys.pop_front());
        }
        while let Some((&x, &y)) = xs.back().zip(ys.back()).filter(identical) {
            pairs.extend((x..a.ends[x]).zip(y..));
            (_, _) = (xs.pop_back(), ys.pop_back());
        }
        if xs.is_empty() || ys.is_empty() {
            continue;
        }
        let matched = if xs.len() == 1 && ys.len() == 1 && a.labels[xs[0]] == b.labels[ys[0]] {
            vec![(xs[0], ys[0])]
        } else {
            let (left, right) = (a.span(&xs), b.span(&ys));
            let (left_keys, right_keys) = (a.key_spans(&left), b.key_spans(&right));
            let cells = |spans: &[Range<usize>]| spans.iter().map(|span| span.len() as u64).sum::<u64>();
            let work = cells(&left_keys).saturating_mul(cells(&right_keys));
            if work <= work_left && left.len() as u64 * right.len() as u64 <= MAX_TABLE {
                work_left -= work;
                Tables::new(a, b, left, right).solve(&left_keys, &right_keys, &mut pairs);
                continue;
            }
            exact = false;
            pair_in_order(a, b, xs.make_contiguous(), ys.make_contiguous())
        };
        todo.extend(matched.iter().map(|&(x, y)| (a.below(x), b.below(y))));
        pairs.extend(matched);
    }
    pairs.sort_unstable();
    let relabelled = pairs.iter().filter(|&&(x, y)| a.labels[x] != b.labels[y]).count();
    Diff { distance: a.labels.len() + b.labels.len() - 2 * pairs.len() + relabelled, pairs, exact }
}

/// Pairs identical trees greedily from the left, and those between them by position.
fn pair_in_order(a: &Forest, b: &Forest, xs: &[usize], ys: &[usize]) -> Vec<(usize, usize)> {
    let mut places: FxHashMap<Id, Vec<usize>> = FxHashMap::default();
    for (place, &y) in ys.iter().enumerate() {
        places.entry(b.hashes[y]).or_default().push(place);
    }
    let (mut pairs, mut next_x, mut next_y) = (Vec::new(), 0, 0);
    for (place, &x) in xs.iter().enumerate() {
        let twin =
            places.get(&a.hashes[x]).and_then(|places| places.get(places.partition_point(|&place| place < next_y)));
        if let Some(&twin) = twin {
            pairs.extend(xs[next_x..place].iter().copied().zip(ys[next_y..twin].iter().copied()));
            pairs.push((x, ys[twin]));
            (next_x, next_y) = (place + 1, twin + 1);
        }
    }
    pairs.extend(xs[next_x..].iter().copied().zip(ys[next_y..].iter().copied()));
    pairs
}

/// The two tables of the exact algorithm, with nodes numbered from the start of each side's span.
struct Tables<'a> {
    labels: (&'a [u64], &'a [u64]),
    ends: (Vec<usize>, Vec<usize>),
    starts: (usize, usize),
    width: usize,
    /// Distance between the subtrees at x and y.
    trees: Vec<u32>,
    /// Distance between the forests from x and from y to the ends of the spans last filled.
    forests: Vec<u32>,
}

impl<'a> Tables<'a> {
    fn new(a: &'a Forest, b: &'a Forest, left: Range<usize>, right: Range<usize>) -> Self {
        let ends = |forest: &Forest, span: &Range<usize>| {
            forest.ends[span.clone()].iter().map(|end| end - span.start).collect()
        };
        let cells = (left.len() + 1) * (right.len() + 1);
        Tables {
            ends: (ends(a, &left), ends(b, &right)),
            starts: (left.start, right.start),
            width: right.len() + 1,
            labels: (&a.labels[left], &b.labels[right]),
            trees: vec![0; cells],
            forests: vec![0; cells],
        }
    }

    fn fill(&mut self, left: &Range<usize>, right: &Range<usize>) {
        let width = self.width;
        for y in right.start..=right.end {
            self.forests[left.end * width + y] = (right.end - y) as u32;
        }
        for x in left.clone().rev() {
            let (row, below, past) = (x * width, (x + 1) * width, self.ends.0[x] * width);
            let mut best = (left.end - x) as u32;
            self.forests[row + right.end] = best;
            for y in right.clone().rev() {
                best = best.min(self.forests[below + y]) + 1;
                if self.ends.0[x] == left.end && self.ends.1[y] == right.end {
                    best = best.min(self.forests[below + y + 1] + u32::from(self.labels.0[x] != self.labels.1[y]));
                    self.trees[row + y] = best;
                } else {
                    best = best.min(self.forests[past + self.ends.1[y]] + self.trees[row + y]);
                }
                self.forests[row + y] = best;
            }
        }
    }

    fn solve(mut self, left_keys: &[Range<usize>], right_keys: &[Range<usize>], pairs: &mut Vec<(usize, usize)>) {
        let (x0, y0) = self.starts;
        for left in left_keys {
            for right in right_keys {
                self.fill(&(left.start - x0..left.end - x0), &(right.start - y0..right.end - y0));
            }
        }
        // The last fill was of the whole spans. Each pair of subtrees on the way back is filled again.
        let mut todo = Vec::new();
        self.trace(0..self.ends.0.len(), 0..self.ends.1.len(), pairs, &mut todo);
        while let Some((x, y)) = todo.pop() {
            let (left, right) = (x..self.ends.0[x], y..self.ends.1[y]);
            self.fill(&left, &right);
            self.trace(left, right, pairs, &mut todo);
        }
    }

    fn trace(
        &self,
        left: Range<usize>,
        right: Range<usize>,
        pairs: &mut Vec<(usize, usize)>,
        todo: &mut Vec<(usize, usize)>,
    ) {
        let at = |x: usize, y: usize| self.forests[x * self.width + y];
        let (mut x, mut y) = (left.start, right.start);
        while x < left.end && y < right.end {
            let (x_end, y_end) = (self.ends.0[x], self.ends.1[y]);
            let whole_trees = x_end == left.end && y_end == right.end;
            let same_label = self.labels.0[x] == self.labels.1[y];
            let matched = if whole_trees {
                at(x + 1, y + 1) + u32::from(!same_label)
            } else {
                at(x_end, y_end) + self.trees[x * self.width + y]
            };
            let keep = self.labels.0[x] >> 32 == self.labels.1[y] >> 32 && matched == at(x, y);
            if !keep && at(x + 1, y) + 1 == at(x, y) {
                x += 1;
            } else if !keep && at(x, y + 1) + 1 == at(x, y) {
                y += 1;
            } else if whole_trees {
                pairs.push((x + self.starts.0, y + self.starts.1));
                (x, y) = (x + 1, y + 1);
            } else {
                todo.push((x, y));
                (x, y) = (x_end, y_end);
            }
        }
    }
}

#[cfg(test)]
mod tests;
