//! How far each place is from a goal, in an app that does not always go where it went before.

use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};

/// A way from one place to another, and the number of steps that it is expected to take.
pub type Way = (usize, usize, f64);

/// A walk that consults this at every step needs no new plan when the app goes elsewhere.
#[derive(Default)]
pub struct Routes {
    /// The ways, reversed.
    backward: DiGraph<(), f64, usize>,
    /// For each goal that was asked for.
    costs: Vec<Option<Vec<f32>>>,
}

impl Routes {
    pub fn new(places: usize, ways: impl IntoIterator<Item = Way>) -> Self {
        let mut backward = DiGraph::default();
        for _ in 0..places {
            backward.add_node(());
        }
        backward.extend_with_edges(ways.into_iter().map(|(from, to, cost)| (to, from, cost)));
        Routes { backward, costs: vec![None; places] }
    }

    /// The expected number of steps; infinite if no way is known.
    pub fn cost(&mut self, from: usize, goal: usize) -> f64 {
        let costs = self.costs[goal].get_or_insert_with(|| {
            let mut costs = vec![f32::INFINITY; self.backward.node_count()];
            for (place, cost) in dijkstra(&self.backward, NodeIndex::new(goal), None, |way| *way.weight()) {
                costs[place.index()] = cost as f32;
            }
            costs
        });
        costs[from].into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sure_detour_beats_an_unlikely_short_cut() {
        let mut routes = Routes::new(4, [(0, 2, 5.0), (0, 1, 1.0), (1, 2, 1.0)]);
        assert_eq!([0, 2, 3].map(|from| routes.cost(from, 2)), [2.0, 0.0, f64::INFINITY]);
    }
}
