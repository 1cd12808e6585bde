//! The thesis's agent (chapter 4): it learns which patch of which square responds to a tap.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tracelode_core::trace::Input;

use super::grid::Grid;
use super::{Features, Transition};
use crate::explore::Rng;

const PATCHES_PER_CELL: usize = 200;
/// What a first tap makes of a patch that responded, and of one that did not.
const FIRST_BELIEFS: (f32, f32) = (0.85, 0.15);
const DISCOUNT: f64 = 0.75;
const TAPS_PER_MASK: usize = 10;
/// More than this is a slow change of screen, and no animation.
const MAX_MASKED_SHARE: f64 = 0.7;

#[derive(Default)]
pub struct PlainAgent {
    /// For each cell, its patches from the oldest on. A screen of another size has other cells.
    memory: FxHashMap<Grid, Vec<VecDeque<(u64, f32)>>>,
    masks: Masks,
    /// The discounted rewards of taps on unexplored squares, and on known ones.
    unexplored_value: f64,
    known_value: f64,
}

/// The cells that changed with no tap: lately, and in the period before.
#[derive(Default)]
struct Masks {
    grid: Grid,
    newer: Vec<bool>,
    older: Vec<bool>,
    taps: usize,
}

impl Masks {
    fn covers(&self, cell: usize) -> bool {
        self.newer[cell] || self.older[cell]
    }

    fn note(&mut self, after: &Features, later: &Features) {
        let blank = || vec![false; after.grid.cells()];
        if self.grid != after.grid {
            *self = Masks { grid: after.grid, newer: blank(), older: blank(), taps: 0 };
        }
        if self.taps == TAPS_PER_MASK {
            (self.older, self.taps) = (std::mem::replace(&mut self.newer, blank()), 0);
        }
        self.taps += 1;
        if later.grid == after.grid {
            let moved = after.patches.iter().zip(&later.patches).map(|(one, other)| one != other);
            self.newer.iter_mut().zip(moved).for_each(|(mask, has_moved)| *mask |= has_moved);
        }
        let masked = (0..self.newer.len()).filter(|&cell| self.covers(cell)).count();
        if masked as f64 > MAX_MASKED_SHARE * self.newer.len() as f64 {
            (self.newer, self.older) = (blank(), blank());
        }
    }
}

impl PlainAgent {
    pub fn learn(&mut self, transition: &Transition) {
        let Transition { before, after, later, .. } = transition;
        self.masks.note(after, later);
        let Input::Tap(point) = transition.input else { return };
        let has_moved = |cell: usize| before.patches[cell] != after.patches[cell] && !self.masks.covers(cell);
        let has_responded = before.grid != after.grid || (0..before.grid.cells()).any(has_moved);

        let tapped = before.grid.cell_at(point);
        let was_unexplored = self.belief(before, tapped).is_none();
        let memory = self.memory.entry(before.grid).or_insert_with(|| vec![VecDeque::new(); before.grid.cells()]);
        for cell in before.grid.flood(&before.patches, tapped) {
            let (known, patch) = (&mut memory[cell], before.patches[cell]);
            if let Some((_, belief)) = known.iter_mut().find(|(it, _)| *it == patch) {
                *belief = (*belief + f32::from(has_responded)) / 2.0;
                continue;
            }
            if known.len() == PATCHES_PER_CELL {
                known.pop_front();
            }
            known.push_back((patch, if has_responded { FIRST_BELIEFS.0 } else { FIRST_BELIEFS.1 }));
        }
        // Without coverage, a newly found responsive square is the reward, as the thesis suggests.
        let reward = transition.coverage.unwrap_or(f64::from(was_unexplored && has_responded));
        let value = if was_unexplored { &mut self.unexplored_value } else { &mut self.known_value };
        *value = reward + DISCOUNT * *value;
    }

    pub(super) fn belief(&self, screen: &Features, cell: usize) -> Option<f32> {
        let known = &self.memory.get(&screen.grid)?[cell];
        known.iter().find(|(patch, _)| *patch == screen.patches[cell]).map(|(_, belief)| *belief)
    }

    pub fn choose(&self, screen: &Features, rng: &mut Rng) -> Input {
        let beliefs: Vec<_> = (0..screen.grid.cells()).map(|cell| self.belief(screen, cell)).collect();
        let cells = |is_wanted: &dyn Fn(Option<f32>) -> bool| -> Vec<usize> {
            (0..beliefs.len()).filter(|&cell| is_wanted(beliefs[cell])).collect()
        };
        let mut choices = cells(&|belief| belief.is_none());
        let best = beliefs.iter().flatten().copied().reduce(f32::max);
        if let Some(best) = best.filter(|_| choices.is_empty() || self.unexplored_value < self.known_value) {
            // One threshold for all squares, or the many dull ones would outweigh the few that respond.
            let mut threshold = rng.fraction() as f32;
            while threshold > best {
                threshold *= rng.fraction() as f32;
            }
            choices = cells(&|belief| belief.is_some_and(|belief| belief >= threshold));
        }
        Input::Tap(screen.grid.centre(rng.pick(&choices).copied().unwrap_or(0)))
    }
}
