//! Decides which observed edges are solid enough to keep two layouts apart.
//!
//! A bug and a coin flip both look like a conflict. If either could split a state, the model would
//! grow a state for every accident, so only repeated, consistent and common outcomes may.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Options, Step};

/// What one event did on one layout.
pub(super) struct Edge {
    pub event: usize,
    /// The most frequent layout of the most frequent class that it led to.
    pub to: usize,
    /// Whether it may cause a conflict.
    pub firm: bool,
}

#[derive(Default)]
struct Pool {
    total: usize,
    by_outcome: FxHashMap<usize, usize>,
    /// Observations of layouts that were seen more than once, and how many broke their layout's habit.
    repeated: usize,
    inconsistent: usize,
}

/// The edges of each layout, in order of event.
pub(super) fn edges(classes: &[usize], steps: &[Step], options: &Options) -> Vec<Vec<Edge>> {
    let mut sorted: Vec<&Step> = steps.iter().collect();
    sorted.sort_unstable_by_key(|step| (step.from, step.event, classes[step.to], step.to));

    let mut pools: FxHashMap<(usize, usize), Pool> = FxHashMap::default();
    let mut habits = Vec::new();
    for group in sorted.chunk_by(|a, b| (a.from, a.event) == (b.from, b.event)) {
        let pool = pools.entry((classes[group[0].from], group[0].event)).or_default();
        let outcomes = group.chunk_by(|a, b| classes[a.to] == classes[b.to]);
        for outcome in outcomes.clone() {
            *pool.by_outcome.entry(classes[outcome[0].to]).or_default() += outcome.len();
        }
        let usual = outcomes.min_by_key(|outcome| Reverse(outcome.len())).unwrap_or(group);
        let likeliest = usual.chunk_by(|a, b| a.to == b.to).min_by_key(|same| Reverse(same.len())).unwrap_or(usual);
        pool.total += group.len();
        if group.len() > 1 {
            pool.repeated += group.len();
            pool.inconsistent += group.len() - usual.len();
        }
        habits.push((likeliest[0], usual.len(), group.len()));
    }

    let is_rare = |part: usize, whole: usize| part as f64 <= options.rare_share * whole as f64;
    let mut edges: Vec<Vec<Edge>> = classes.iter().map(|_| Vec::new()).collect();
    for (step, usual, total) in habits {
        let pool = &pools[&(classes[step.from], step.event)];
        let firm = usual >= options.min_repeats
            && is_rare(total - usual, total)
            && is_rare(pool.inconsistent, pool.repeated)
            && !is_rare(pool.by_outcome[&classes[step.to]], pool.total);
        edges[step.from].push(Edge { event: step.event, to: step.to, firm });
    }
    edges
}
