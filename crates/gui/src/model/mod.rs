//! Mines a state machine from steps between layouts.
//!
//! ```
//! use tracelode_gui::model::{Options, Step, mine};
//!
//! // Layouts 0 and 1 are similar (class 0), and both lead to layout 2.
//! let steps = [Step { from: 0, event: 0, to: 2 }, Step { from: 1, event: 0, to: 2 }];
//! assert_eq!(mine(&[0, 0, 1], &steps, &Options::default()), [0, 0, 0]);
//! ```

mod controls;
mod evidence;
mod merge;
mod pages;
mod routes;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

pub use self::controls::controls;
use self::merge::Automaton;
pub use self::pages::{Pages, Variant, pages};
pub use self::routes::{DataWords, generalise};

/// A layout is offered to at most this many states of its class, the busiest ones.
const MAX_CANDIDATES: usize = 64;
/// Work per step that failed merges may waste in all.
const SPARE_WORK_PER_STEP: usize = 32;

/// An event that led from one layout to another. Layouts and events are numbered by the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The layout before.
    pub from: usize,
    /// The event.
    pub event: usize,
    /// The layout after.
    pub to: usize,
}

/// What counts as evidence that two similar layouts are different states.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// A layout must show an outcome this many times.
    pub min_repeats: usize,
    /// An outcome with at most this share of its event is an exception, and splits nothing.
    pub rare_share: f64,
}

impl Default for Options {
    fn default() -> Self {
        Options { min_repeats: 2, rare_share: 0.15 }
    }
}

/// Splits each class of similar layouts into states. `classes` has the class of each layout; the
/// result has its state, numbered from 0 within the class, busiest first.
///
/// # Panics
/// If a step names a layout that `classes` lacks.
pub fn mine(classes: &[usize], steps: &[Step], options: &Options) -> Vec<usize> {
    let edges = evidence::edges(classes, steps, options);
    let mut visits = vec![0usize; classes.len()];
    for step in steps {
        visits[step.from] += 1;
    }
    // Layouts with firm edges go first and shape the states; the others then join the one that fits best.
    let mut order: Vec<usize> = (0..classes.len()).collect();
    order.sort_by_cached_key(|&layout| (!edges[layout].iter().any(|edge| edge.firm), Reverse(visits[layout])));

    let mut automaton = Automaton::new(classes, &edges, SPARE_WORK_PER_STEP * steps.len());
    let mut founders: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for &layout in &order {
        let founders = founders.entry(classes[layout]).or_default();
        if founders.iter().any(|&founder| automaton.root(founder) == automaton.root(layout)) {
            continue;
        }
        let mut candidates = founders.clone();
        candidates.sort_by_cached_key(|&founder| automaton.disagreements(founder, &edges[layout]));
        if !candidates.into_iter().any(|founder| automaton.try_merge(founder, layout))
            && founders.len() < MAX_CANDIDATES
        {
            founders.push(layout);
        }
    }

    let mut numbers: FxHashMap<usize, FxHashMap<usize, usize>> = FxHashMap::default();
    let mut states = vec![0; classes.len()];
    for layout in order {
        let numbers = numbers.entry(classes[layout]).or_default();
        let next = numbers.len();
        states[layout] = *numbers.entry(automaton.root(layout)).or_insert(next);
    }
    states
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Steps from (from, event, to, times).
    fn steps(edges: &[(usize, usize, usize, usize)]) -> Vec<Step> {
        edges.iter().flat_map(|&(from, event, to, times)| vec![Step { from, event, to }; times]).collect()
    }

    fn states(classes: &[usize], edges: &[(usize, usize, usize, usize)]) -> Vec<usize> {
        mine(classes, &steps(edges), &Options::default())
    }

    #[test]
    fn similar_layouts_that_reliably_differ_are_two_states() {
        assert_eq!(states(&[0, 0, 1, 2], &[(0, 0, 2, 6), (1, 0, 3, 5)]), [0, 1, 0, 0]);
    }

    #[test]
    fn a_conflict_among_successors_rolls_the_whole_merge_back() {
        // 0 and 1 lead to the similar 2 and 3, which lead to the different 4 and 5.
        let mined = states(&[0, 0, 1, 1, 2, 3], &[(0, 0, 2, 9), (1, 0, 3, 8), (2, 1, 4, 5), (3, 1, 5, 4)]);
        assert_eq!(mined, [0, 1, 0, 1, 0, 0]);
    }

    #[test]
    fn a_rare_outcome_does_not_split_its_layout_off() {
        assert_eq!(states(&[0, 0, 1, 2], &[(0, 0, 2, 60), (1, 0, 3, 3)]), [0, 0, 0, 0]);
    }

    #[test]
    fn an_event_that_flips_a_coin_splits_nothing() {
        let mined = states(&[0, 0, 0, 1, 2], &[(0, 0, 3, 10), (0, 0, 4, 10), (1, 0, 3, 2), (2, 0, 4, 2)]);
        assert_eq!(mined, [0; 5]);
    }

    #[test]
    fn a_layout_seen_once_joins_the_state_that_it_behaves_like() {
        assert_eq!(states(&[0, 0, 0, 1, 2], &[(0, 0, 3, 6), (1, 0, 4, 5), (2, 0, 4, 1)])[..3], [0, 1, 1]);
    }

    #[test]
    fn a_long_chain_that_fails_at_its_end_does_not_take_quadratic_time() {
        // Quadratic work here would be over 10^9 unions. That shows only as a very slow test.
        let length = 10_000;
        let classes: Vec<usize> = (0..=length).map(|layout| usize::from(layout >= length - 1)).collect();
        let mut edges: Vec<_> = (0..length - 1).map(|layout| (layout, 0, layout + 1, 2)).collect();
        edges[length - 2].3 = length;
        let mined = states(&classes, &edges);
        assert_ne!(mined[0], mined[length - 2]);
    }

    proptest! {
        #![proptest_config(tracelode_testkit::seeded(300))]

        #[test]
        fn firm_edges_stay_deterministic_and_step_order_is_irrelevant(
            classes in prop::collection::vec(0..3usize, 12),
            edges in prop::collection::vec((0..12usize, 0..3usize, 0..12usize, 1..4usize), 0..40),
        ) {
            let mut steps = steps(&edges);
            let mined = mine(&classes, &steps, &Options::default());
            let state = |layout: usize| (classes[layout], mined[layout]);
            let mut successors = FxHashMap::default();
            for (from, edges) in evidence::edges(&classes, &steps, &Options::default()).iter().enumerate() {
                for edge in edges.iter().filter(|edge| edge.firm) {
                    prop_assert_eq!(*successors.entry((state(from), edge.event)).or_insert(state(edge.to)), state(edge.to));
                }
            }
            steps.reverse();
            prop_assert_eq!(mine(&classes, &steps, &Options::default()), mined);
        }
    }
}
