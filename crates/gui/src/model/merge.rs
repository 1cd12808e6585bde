//! Recursive merging of states, with rollback: a union-find whose sets carry their outgoing edges.

use rustc_hash::FxHashMap;

use super::evidence::Edge;

enum Undo {
    Union { absorbed: usize, into: usize },
    Edge { state: usize, event: usize },
}

pub(super) struct Automaton<'a> {
    classes: &'a [usize],
    /// Paths are not compressed, so that a union can be undone; union by size keeps them short.
    parents: Vec<usize>,
    sizes: Vec<usize>,
    /// For each root, the layout that each event firmly leads to.
    edges: Vec<FxHashMap<usize, usize>>,
    /// Work that failed merges may still waste. Successful ones pay for themselves, since each union
    /// happens once; failed ones could repeat a long cascade for every pair and take quadratic time.
    spare_work: usize,
}

/// Work that any attempt may do, whatever has been wasted. Beyond it, one attempt may use half of what is spare.
const FREE_WORK: usize = 16;

impl<'a> Automaton<'a> {
    pub fn new(classes: &'a [usize], edges: &[Vec<Edge>], spare_work: usize) -> Self {
        let firm =
            |edges: &Vec<Edge>| edges.iter().filter(|edge| edge.firm).map(|edge| (edge.event, edge.to)).collect();
        Automaton {
            classes,
            parents: (0..classes.len()).collect(),
            sizes: vec![1; classes.len()],
            edges: edges.iter().map(firm).collect(),
            spare_work,
        }
    }

    pub fn root(&self, mut layout: usize) -> usize {
        while self.parents[layout] != layout {
            layout = self.parents[layout];
        }
        layout
    }

    /// How many of `edges` the state of `layout` contradicts.
    pub fn disagreements(&self, layout: usize, edges: &[Edge]) -> usize {
        let known = &self.edges[self.root(layout)];
        edges
            .iter()
            .filter(|edge| known.get(&edge.event).is_some_and(|&to| self.classes[to] != self.classes[edge.to]))
            .count()
    }

    /// Merges two states and, recursively, their successors under each event. If two that must merge
    /// are not similar, everything is put back.
    pub fn try_merge(&mut self, a: usize, b: usize) -> bool {
        let (mut todo, mut log, mut work) = (vec![(a, b)], Vec::new(), 0);
        while let Some((a, b)) = todo.pop() {
            let (a, b) = (self.root(a), self.root(b));
            if a == b {
                continue;
            }
            if self.classes[a] != self.classes[b] || work > self.spare_work / 2 + FREE_WORK {
                self.spare_work = self.spare_work.saturating_sub(work);
                self.roll_back(log);
                return false;
            }
            let (into, absorbed) = if self.sizes[a] >= self.sizes[b] { (a, b) } else { (b, a) };
            self.parents[absorbed] = into;
            self.sizes[into] += self.sizes[absorbed];
            log.push(Undo::Union { absorbed, into });
            let moved: Vec<(usize, usize)> = self.edges[absorbed].iter().map(|(&event, &to)| (event, to)).collect();
            work += 1 + moved.len();
            for (event, to) in moved {
                if let Some(&other) = self.edges[into].get(&event) {
                    todo.push((to, other));
                } else {
                    self.edges[into].insert(event, to);
                    log.push(Undo::Edge { state: into, event });
                }
            }
        }
        true
    }

    fn roll_back(&mut self, log: Vec<Undo>) {
        for undo in log.into_iter().rev() {
            match undo {
                Undo::Union { absorbed, into } => {
                    self.parents[absorbed] = absorbed;
                    self.sizes[into] -= self.sizes[absorbed];
                }
                Undo::Edge { state, event } => drop(self.edges[state].remove(&event)),
            }
        }
    }
}
