//! Hierarchical clustering of the outcomes of one event.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::behaviour::Fingerprints;
use super::tree::Rules;

/// One way to cluster the outcomes.
#[derive(Debug, PartialEq)]
pub struct Level {
    /// The number of abstractions in force: the last level at which these clusters hold.
    pub level: usize,
    pub rules: Vec<&'static str>,
    /// For each outcome, the first outcome of its cluster.
    pub leaders: Vec<usize>,
}

/// Joins the clusters that have outcomes with equal fingerprints. Every member counts, not a
/// randomly drawn one, so the result depends on no seed.
fn merged(leaders: &[usize], fingerprints: impl Iterator<Item = u64>) -> Vec<usize> {
    let mut sets = UnionFind::<usize>::new(leaders.len());
    let mut first_with: FxHashMap<u64, usize> = FxHashMap::default();
    for (outcome, fingerprint) in fingerprints.enumerate() {
        sets.union(outcome, leaders[outcome]);
        sets.union(outcome, *first_with.entry(fingerprint).or_insert(outcome));
    }
    let mut first_in: FxHashMap<usize, usize> = FxHashMap::default();
    sets.into_labeling().into_iter().enumerate().map(|(outcome, set)| *first_in.entry(set).or_insert(outcome)).collect()
}

fn clusters(leaders: &[usize]) -> usize {
    leaders.iter().enumerate().filter(|(outcome, leader)| outcome == *leader).count()
}

/// Clusters outcomes as they are, then with wording ignored, then under one more rule at a time,
/// always the one that merges least. Levels that merge nothing are folded into the one before.
pub fn cluster(outcomes: &[Fingerprints]) -> Vec<Level> {
    let under = |rules: Rules| outcomes.iter().map(move |outcome| outcome.under(rules));
    let alone: Vec<usize> = (0..outcomes.len()).collect();
    let mut current =
        Level { level: 0, rules: Vec::new(), leaders: merged(&alone, outcomes.iter().map(Fingerprints::literal)) };
    let mut levels = Vec::new();
    let mut next = Some((Rules::default(), "wording", merged(&current.leaders, under(Rules::default()))));
    while let Some((rules, name, leaders)) = next {
        let coarser = Level { level: current.level + 1, rules: [&current.rules[..], &[name]].concat(), leaders };
        let finer = std::mem::replace(&mut current, coarser);
        if finer.leaders != current.leaders {
            levels.push(finer);
        }
        next = (Rules::NAMED.into_iter())
            .filter(|(rule, _)| !rules.has(*rule))
            .map(|(rule, name)| (rules.with(rule), name, merged(&current.leaders, under(rules.with(rule)))))
            .min_by_key(|(_, _, leaders)| std::cmp::Reverse(clusters(leaders)));
    }
    levels.push(current);
    levels
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An outcome that is its own kind until `rule` makes it like the outcome of kind 0.
    fn outcome(kind: u64, rule: Rules) -> Fingerprints {
        Fingerprints(std::array::from_fn(|at| if at > 0 && Rules(at - 1).has(rule) { 0 } else { kind }))
    }

    #[test]
    fn the_rule_that_merges_least_comes_first() {
        let never = Rules::default();
        let outcomes = [
            outcome(0, never),
            outcome(1, Rules::ATTRIBUTES),
            outcome(2, Rules::ATTRIBUTES),
            outcome(3, Rules::INERT),
            outcome(4, never),
        ];
        let levels = cluster(&outcomes);
        let shape: Vec<_> = levels.iter().map(|level| (level.level, level.leaders.clone())).collect();
        assert_eq!(shape, [(2, vec![0, 1, 2, 3, 4]), (3, vec![0, 1, 2, 0, 4]), (4, vec![0, 0, 0, 0, 4])]);
        assert_eq!(levels[2].rules, ["wording", "duplicates", "inert", "attributes"]);
    }

    #[test]
    fn equal_outcomes_are_one_cluster_at_the_top() {
        let levels = cluster(&[outcome(7, Rules::default()); 3]);
        assert_eq!((levels.len(), levels[0].level, &levels[0].leaders[..]), (1, 4, &[0, 0, 0][..]));
    }
}
