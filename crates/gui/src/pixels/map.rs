//! The screens that the agent has seen, and the ways between them.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Id;

use super::beliefs::Action;

/// A search looks at no more screens than this, the nearest first.
const MAX_SEARCHED: usize = 2000;
/// The worth of a walk's end is divided by this, and a little more for each step. A known way teaches nothing.
const WALK_COST: f32 = 1.8;
const STEP_COST: f32 = 0.1;
const MAX_REPLANS: usize = 12;

/// A screen, by the controls that it shows.
pub(super) struct View {
    pub actions: Vec<Action>,
    /// For each action, how often it was tried here.
    pub tries: Vec<u32>,
    /// Actions, and the view that each last led to.
    ways: Vec<(usize, usize)>,
    /// Of its best action, when that was last worked out. It seldom rises.
    worth: f32,
}

#[derive(Default)]
pub(super) struct Map {
    pub views: Vec<View>,
    by_id: FxHashMap<Id, usize>,
}

impl Map {
    /// The view's number, and whether it is new.
    pub fn enter(&mut self, id: Id, actions: impl FnOnce() -> Vec<Action>) -> (usize, bool) {
        let view = *self.by_id.entry(id).or_insert(self.views.len());
        let is_new = view == self.views.len();
        if is_new {
            let actions = actions();
            self.views.push(View { tries: vec![0; actions.len()], actions, ways: Vec::new(), worth: f32::MAX });
        }
        (view, is_new)
    }

    pub fn note(&mut self, from: usize, action: Action, to: usize) {
        let view = &mut self.views[from];
        let Some(idx) = view.actions.iter().position(|it| *it == action) else { return };
        view.tries[idx] += 1;
        view.ways.retain(|(it, _)| *it != idx);
        view.ways.extend((to != from).then_some((idx, to)));
    }

    /// The first action of a walk to a view that is worth more than this one, if there is any.
    pub fn way_on(&mut self, start: usize, worth: impl Fn(&View) -> f32) -> Option<Action> {
        let (mut reached, mut seen) = (Vec::new(), FxHashSet::from_iter([start]));
        let mut queue = VecDeque::from([(start, 0.0, None)]);
        while let Some((view, steps, first)) = queue.pop_front().filter(|_| reached.len() < MAX_SEARCHED) {
            reached.push((view, if view == start { 1.0 } else { WALK_COST + STEP_COST * steps }, first));
            for &(action, to) in self.views[view].ways.iter().filter(|(_, to)| seen.insert(*to)) {
                queue.push_back((to, steps + 1.0, first.or(Some(self.views[view].actions[action]))));
            }
        }
        self.views[start].worth = worth(&self.views[start]);
        for _ in 0..MAX_REPLANS {
            let score = |(view, cost, _): &&(usize, f32, _)| self.views[*view].worth / cost;
            let &(view, _, first) = reached.iter().rev().max_by(|one, other| score(one).total_cmp(&score(other)))?;
            let now = worth(&self.views[view]);
            if std::mem::replace(&mut self.views[view].worth, now) <= now * 1.05 {
                return first;
            }
        }
        None
    }
}
