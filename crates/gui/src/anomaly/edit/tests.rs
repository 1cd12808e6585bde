use proptest::prelude::*;

use super::*;

fn forests(max_nodes: usize) -> impl Strategy<Value = Forest> {
    prop::collection::vec((0..3u64, 0..4usize), 0..=max_nodes).prop_map(Forest::new)
}

/// Whether two pairs keep their order and their ancestry, which is what makes a mapping an edit.
fn compatible(a: &Forest, b: &Forest, (x1, y1): (usize, usize), (x2, y2): (usize, usize)) -> bool {
    x1 < x2 && y1 < y2 && (x2 < a.ends[x1]) == (y2 < b.ends[y1])
}

fn is_edit(a: &Forest, b: &Forest, pairs: &[(usize, usize)]) -> bool {
    pairs.iter().enumerate().all(|(at, &later)| pairs[..at].iter().all(|&earlier| compatible(a, b, earlier, later)))
}

/// Tries every mapping of the nodes from `x` on.
fn brute_force(a: &Forest, b: &Forest, x: usize, pairs: &mut Vec<(usize, usize)>) -> usize {
    if x == a.labels.len() {
        return b.labels.len() - pairs.len();
    }
    let mut best = 1 + brute_force(a, b, x + 1, pairs);
    for y in 0..b.labels.len() {
        if pairs.iter().all(|&earlier| compatible(a, b, earlier, (x, y))) {
            pairs.push((x, y));
            best = best.min(usize::from(a.labels[x] != b.labels[y]) + brute_force(a, b, x + 1, pairs));
            pairs.pop();
        }
    }
    best
}

proptest! {
    #![proptest_config(tracelode_testkit::seeded(3000))]

    #[test]
    fn the_distance_equals_brute_force(a in forests(8), b in forests(8)) {
        let found = diff(&a, &b);
        prop_assert!(found.exact && is_edit(&a, &b, &found.pairs));
        prop_assert_eq!(found.distance, brute_force(&a, &b, 0, &mut Vec::new()));
    }

    #[test]
    fn shared_ends_do_not_change_the_distance(
        parts in prop::array::uniform4(prop::collection::vec((0..2u64, 0..3usize), 0..=3)),
    ) {
        let [head, left, right, tail] = parts;
        let around = |middle: &[(u64, usize)]| Forest::new([&head, middle, &tail].concat());
        let (a, b) = (around(&left), around(&right));
        prop_assert_eq!(diff(&a, &b).distance, brute_force(&a, &b, 0, &mut Vec::new()));
    }

    #[test]
    fn the_fallback_is_a_valid_edit_and_never_cheaper(a in forests(20), b in forests(20), work in 0..200u64) {
        let (bounded, exact) = (diff_within(&a, &b, work), diff(&a, &b));
        prop_assert!(is_edit(&a, &b, &bounded.pairs));
        prop_assert!(bounded.distance >= exact.distance);
        prop_assert!(!bounded.exact || bounded.distance == exact.distance);
    }
}

#[test]
fn a_huge_tree_with_one_change_is_exact_and_with_scattered_changes_is_close() {
    let list = |changed: &[u64]| {
        let rows = (1..20_000u64).flat_map(|row| [(0, 1), (row + u64::from(changed.contains(&row)) * 100_000, 2)]);
        Forest::new([(0, 0)].into_iter().chain(rows))
    };
    let one = diff(&list(&[]), &list(&[9_000]));
    assert_eq!((one.distance, one.exact), (1, true));
    let scattered = diff(&list(&[]), &list(&[2, 9_000, 19_990]));
    assert_eq!((scattered.distance, scattered.exact), (3, false));
}
