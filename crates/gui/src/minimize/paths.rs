//! Short ways through recorded steps, each of which leads from one node to another.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// The shortest way to every node from any start.
pub struct Paths<N> {
    /// A node's distance, and the step to it with the node that this leaves.
    reached: FxHashMap<N, (usize, Option<(usize, N)>)>,
}

impl<N: Copy + Eq + Hash> Paths<N> {
    /// Of two ways of one length it prefers the steps whose move was recorded more often, and then the earlier.
    pub fn new(steps: &[(N, N)], starts: impl IntoIterator<Item = N>) -> Self {
        let mut moves = FxHashMap::<(N, N), (usize, usize)>::default();
        for (nth, step) in steps.iter().enumerate() {
            moves.entry(*step).or_insert((0, nth)).0 += 1;
        }
        let mut moves: Vec<(usize, usize)> = moves.into_values().collect();
        moves.sort_by_key(|&(times, nth)| (Reverse(times), nth));
        let mut leaving = FxHashMap::<N, Vec<usize>>::default();
        moves.into_iter().for_each(|(_, nth)| leaving.entry(steps[nth].0).or_default().push(nth));

        let mut queue: VecDeque<N> = starts.into_iter().collect();
        let mut reached: FxHashMap<_, _> = queue.iter().map(|&start| (start, (0, None))).collect();
        while let Some(from) = queue.pop_front() {
            let distance = reached[&from].0 + 1;
            for nth in leaving.remove(&from).unwrap_or_default() {
                if let Entry::Vacant(slot) = reached.entry(steps[nth].1) {
                    slot.insert((distance, Some((nth, from))));
                    queue.push_back(steps[nth].1);
                }
            }
        }
        Paths { reached }
    }

    pub fn distance(&self, node: N) -> Option<usize> {
        self.reached.get(&node).map(|(distance, _)| *distance)
    }

    /// The steps, by their place among those given.
    pub fn to(&self, node: N) -> Option<Vec<usize>> {
        let back = std::iter::successors(self.reached.get(&node)?.1, |(_, from)| self.reached[from].1);
        let mut path: Vec<usize> = back.map(|(step, _)| step).collect();
        path.reverse();
        Some(path)
    }
}

/// The places of the steps that remain when a walk goes on from its last visit to each node.
pub fn without_loops<N: Copy + Eq + Hash>(walk: &[(N, N)]) -> Vec<usize> {
    let mut last_visits: FxHashMap<N, usize> = walk.iter().zip(0..).map(|(step, nth)| (step.0, nth)).collect();
    last_visits.extend(walk.last().map(|step| (step.1, walk.len())));
    let onward = |nth: usize| walk.get(nth).map(|step| last_visits[&step.0]).filter(|&last| last < walk.len());
    std::iter::successors(onward(0), |&nth| onward(nth + 1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortest_way_takes_the_better_known_move() {
        let paths =
            Paths::new(&[('a', 'b'), ('b', 'd'), ('a', 'c'), ('a', 'c'), ('c', 'd'), ('d', 'a'), ('x', 'y')], ['a']);
        assert_eq!(['a', 'd', 'y'].map(|node| paths.to(node)), [Some(vec![]), Some(vec![2, 4]), None]);
        assert_eq!(paths.distance('d'), Some(2));
    }

    #[test]
    fn loops_are_cut() {
        let cut = |nodes: &str| without_loops(&Vec::from_iter(nodes.chars().zip(nodes.chars().skip(1))));
        assert_eq!([cut("abacbcd"), cut("abca"), cut("abcb"), cut("a")], [vec![2, 5], vec![], vec![0], vec![]]);
    }
}
