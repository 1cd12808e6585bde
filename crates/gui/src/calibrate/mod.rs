//! Random walks to the least-visited states of a model.
//!
//! ```
//! use tracelode_gui::calibrate::{Options, State, walks};
//!
//! let states = [State { visits: 90, starts: 3 }, State { visits: 1, starts: 0 }];
//! let planned = walks(&states, &[(0, 1)], &Options::default());
//! assert_eq!((planned[0].goal, &planned[0].edges[..]), (1, &[0][..]));
//! ```

mod routes;

use std::cmp::Reverse;
use std::collections::VecDeque;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub use self::routes::Routes;

/// A state of the model.
#[derive(Clone, Copy, Debug)]
pub struct State {
    /// How often recordings have been here.
    pub visits: u64,
    /// How often the app has started here.
    pub starts: u64,
}

/// How many walks to plan, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Number of walks.
    pub walks: usize,
    /// Most steps in a walk. A state that lies deeper is reached by a shortest path.
    pub max_length: usize,
    /// Seed of the random choices.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Options { walks: 50, max_length: 20, seed: 0 }
    }
}

/// A path from a state in which the app starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Walk {
    /// The state that it ends in.
    pub goal: usize,
    /// Its edges, as positions in the list given.
    pub edges: Vec<usize>,
}

/// For each state, its neighbours in order, each with the edges that lead there.
type Neighbours = Vec<Vec<(usize, Vec<usize>)>>;

fn neighbours(states: usize, edges: impl Iterator<Item = (usize, usize)>) -> Neighbours {
    let mut sorted: Vec<((usize, usize), usize)> = edges.zip(0..).filter(|((from, to), _)| from != to).collect();
    sorted.sort_unstable();
    let mut neighbours = vec![Vec::new(); states];
    for parallel in sorted.chunk_by(|a, b| a.0 == b.0) {
        let (from, to) = parallel[0].0;
        neighbours[from].push((to, parallel.iter().map(|&(_, edge)| edge).collect()));
    }
    neighbours
}

fn distances(neighbours: &Neighbours, sources: &[usize]) -> Vec<Option<usize>> {
    let mut distances = vec![None; neighbours.len()];
    let mut queue: VecDeque<(usize, usize)> = sources.iter().map(|&source| (source, 0)).collect();
    while let Some((state, distance)) = queue.pop_front() {
        if distances[state].is_none() {
            distances[state] = Some(distance);
            queue.extend(neighbours[state].iter().map(|&(next, _)| (next, distance + 1)));
        }
    }
    distances
}

/// Plans walks along `edges` (from, to). Each goes to the reachable state with the fewest visits,
/// those of earlier walks included.
///
/// At each state every successor is equally likely, and at the goal so is stopping. Successors from
/// which the goal is out of reach are left out, which is what backtracking would come to.
///
/// # Panics
/// If an edge names a state that `states` lacks.
pub fn walks(states: &[State], edges: &[(usize, usize)], options: &Options) -> Vec<Walk> {
    let forward = neighbours(states.len(), edges.iter().copied());
    let backward = neighbours(states.len(), edges.iter().map(|&(from, to)| (to, from)));
    let mut starts: Vec<usize> = (0..states.len()).filter(|&state| states[state].starts > 0).collect();
    starts.sort_by_key(|&state| Reverse(states[state].starts));
    let reachable = distances(&forward, &starts);
    let mut visits: Vec<u64> = states.iter().map(|state| state.visits).collect();
    let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
    // Only the raw stream is promised to stay the same across versions of the generator.
    let mut pick = |choices: usize| (rng.next_u64() % choices as u64) as usize;

    let mut plan_one = || {
        let goal = (0..states.len()).filter(|&state| reachable[state].is_some()).min_by_key(|&state| visits[state])?;
        let to_goal = distances(&backward, &[goal]);
        let (mut at, shortest) = starts.iter().find_map(|&start| Some((start, to_goal[start]?)))?;
        let limit = options.max_length.max(shortest);
        let mut walk = Walk { goal, edges: Vec::new() };
        loop {
            visits[at] = visits[at].saturating_add(1);
            let left = limit - walk.edges.len();
            let open: Vec<_> =
                forward[at].iter().filter(|(next, _)| to_goal[*next].is_some_and(|needed| needed < left)).collect();
            let Some((next, parallel)) = open.get(pick(open.len() + usize::from(at == goal))) else {
                return Some(walk);
            };
            walk.edges.push(parallel[pick(parallel.len())]);
            at = *next;
        }
    };
    std::iter::from_fn(&mut plan_one).take(options.walks).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn states(visits: &[u64]) -> Vec<State> {
        visits.iter().enumerate().map(|(state, &visits)| State { visits, starts: u64::from(state == 0) }).collect()
    }

    #[test]
    fn walks_go_to_the_rarest_reachable_states_in_turn() {
        let options = Options { walks: 5, ..Options::default() };
        let planned = walks(&states(&[50, 1, 3, 0]), &[(0, 1), (0, 2)], &options);
        assert_eq!(planned.iter().map(|walk| walk.goal).collect::<Vec<_>>(), [1, 1, 1, 2, 1]);
    }

    #[test]
    fn successors_are_equally_likely_however_many_events_lead_there() {
        let mut edges = vec![(0, 1); 9];
        edges.extend([(0, 2), (1, 3), (2, 3)]);
        let options = Options { walks: 1000, ..Options::default() };
        let planned = walks(&states(&[9999, 9999, 9999, 0]), &edges, &options);
        let through_two = planned.iter().filter(|walk| walk.edges[0] == 9).count();
        assert!((450..550).contains(&through_two), "{through_two}");
    }

    #[test]
    fn a_state_beyond_the_limit_gets_a_shortest_path() {
        let options = Options { walks: 1, max_length: 1, seed: 0 };
        assert_eq!(walks(&states(&[9, 9, 9, 0]), &[(0, 1), (1, 0), (1, 2), (2, 3)], &options)[0].edges, [0, 2, 3]);
    }

    proptest! {
        #![proptest_config(tracelode_testkit::seeded(200))]

        #[test]
        fn every_walk_is_a_path_from_the_start_to_its_goal(
            visits in prop::collection::vec(0..20u64, 8),
            edges in prop::collection::vec((0..8usize, 0..8usize), 0..25),
            seed: u64,
        ) {
            let planned = walks(&states(&visits), &edges, &Options { walks: 10, max_length: 9, seed });
            prop_assert_eq!(planned.len(), 10);
            for walk in planned {
                let end = walk.edges.iter().try_fold(0, |at, &edge| (edges[edge].0 == at).then_some(edges[edge].1));
                prop_assert_eq!(end, Some(walk.goal));
                prop_assert!(walk.edges.len() <= 9);
            }
        }
    }
}
