//! Searches conditions for the one or two that pick out the steps on which a claim fails.

use std::collections::BTreeMap;
use std::hash::Hash;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::statistics::g_statistic;

/// Pairs are tried for this many of the best single conditions.
const BEAM: usize = 12;

/// A set of a pool's steps.
pub(super) type Steps = FixedBitSet;

/// A condition or its opposite, and the steps that meet it.
pub(super) struct Literal<C> {
    pub condition: C,
    pub holds: bool,
    pub steps: Steps,
}

/// Both literals of each condition that some steps meet and some do not, in order of condition.
pub(super) fn literals<C: Copy + Ord + Hash>(
    count: usize,
    mut of_step: impl FnMut(usize, &mut dyn FnMut(C)),
) -> Vec<Literal<C>> {
    let mut sets: FxHashMap<C, Steps> = FxHashMap::default();
    for step in 0..count {
        of_step(step, &mut |condition| {
            sets.entry(condition).or_insert_with(|| Steps::with_capacity(count)).insert(step)
        });
    }
    let both = |(condition, steps): (C, Steps)| {
        let mut others = steps.clone();
        others.toggle_range(..);
        [Literal { condition, holds: true, steps }, Literal { condition, holds: false, steps: others }]
    };
    let ordered: BTreeMap<C, Steps> = sets.into_iter().filter(|(_, steps)| !steps.is_full()).collect();
    ordered.into_iter().flat_map(both).collect()
}

/// The steps on which a claim fails and those on which it holds.
#[derive(Clone, Debug)]
pub(super) struct Split {
    pub odd: Steps,
    pub usual: Steps,
}

/// One or two literals, and how many steps meet all of them.
pub(super) struct Rule<'a, C> {
    pub literals: Vec<&'a Literal<C>>,
    pub odd: usize,
    pub usual: usize,
    /// The G statistic: twice the log of how much likelier the split is with the rule than without.
    pub strength: f64,
}

impl<C> Rule<'_, C> {
    pub fn purity(&self) -> f64 {
        self.odd as f64 / (self.odd + self.usual) as f64
    }

    pub fn meeting(&self, steps: &Steps) -> Steps {
        self.literals.iter().fold(steps.clone(), |steps, literal| &steps & &literal.steps)
    }
}

impl Split {
    pub fn new(count: usize) -> Self {
        Split { odd: Steps::with_capacity(count), usual: Steps::with_capacity(count) }
    }

    /// A step that fails once has failed.
    pub fn add(&mut self, step: usize, holds: bool) {
        self.odd.set(step, self.odd[step] || !holds);
        self.usual.set(step, !self.odd[step]);
    }

    pub fn counts(&self) -> (usize, usize) {
        (self.odd.count_ones(..), self.usual.count_ones(..))
    }

    pub fn odd_share(&self) -> f64 {
        let (odd, usual) = self.counts();
        odd as f64 / (odd + usual) as f64
    }

    /// Takes out the steps that meet the rule, and returns them.
    pub fn take<C>(&mut self, rule: &Rule<'_, C>) -> Split {
        let taken = Split { odd: rule.meeting(&self.odd), usual: rule.meeting(&self.usual) };
        self.odd.difference_with(&taken.odd);
        self.usual.difference_with(&taken.usual);
        taken
    }

    pub fn best_single<'a, C>(
        &self,
        literals: &[&'a Literal<C>],
        fits: impl Fn(&Rule<'a, C>) -> bool,
    ) -> Option<Rule<'a, C>> {
        self.best(literals, f64::INFINITY, fits)
    }

    /// The strongest rule that `fits`. A second literal must gain `pair_cost`, for the many pairs that were tried.
    pub fn best<'a, C>(
        &self,
        literals: &[&'a Literal<C>],
        pair_cost: f64,
        fits: impl Fn(&Rule<'a, C>) -> bool,
    ) -> Option<Rule<'a, C>> {
        let all = self.counts();
        let rule = |within: &Split, first: Option<&'a Literal<C>>, literal: &'a Literal<C>| {
            let odd = within.odd.intersection_count(&literal.steps);
            let usual = if odd == 0 { 0 } else { within.usual.intersection_count(&literal.steps) };
            let strength = strength((odd, usual), all) - if first.is_some() { pair_cost } else { 0.0 };
            (odd > 0 && strength > 0.0).then(|| Rule {
                literals: first.into_iter().chain([literal]).collect(),
                odd,
                usual,
                strength,
            })
        };
        let mut singles: Vec<Rule<'a, C>> = literals.iter().filter_map(|literal| rule(self, None, literal)).collect();
        singles.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        let mut best: Option<Rule<'a, C>> = None;
        let mut offer = |rule: Rule<'a, C>| {
            if best.as_ref().is_none_or(|best| rule.strength > best.strength) && fits(&rule) {
                best = Some(rule);
            }
        };
        let firsts: Vec<&Literal<C>> = singles
            .iter()
            .filter(|rule| rule.usual > 0 && pair_cost.is_finite())
            .take(BEAM)
            .map(|rule| rule.literals[0])
            .collect();
        singles.into_iter().for_each(&mut offer);
        for first in firsts {
            let within = Split { odd: &self.odd & &first.steps, usual: &self.usual & &first.steps };
            literals.iter().filter_map(|literal| rule(&within, Some(first), literal)).for_each(&mut offer);
        }
        best
    }
}

/// Zero unless odd steps are more frequent in `part` than in `all`. Both are counts of odd and of usual steps.
fn strength(part: (usize, usize), all: (usize, usize)) -> f64 {
    if part.0 * all.1 <= part.1 * all.0 {
        return 0.0;
    }
    g_statistic([part.0, part.1].map(|it| it as f64), [all.0 - part.0, all.1 - part.1].map(|it| it as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The conditions of a step are its divisors up to 7.
    fn best_rule(fails: impl Fn(usize) -> bool) -> Option<Vec<(usize, bool)>> {
        let all = literals(210, |step, add| (2..8).filter(|divisor| step % divisor == 0).for_each(add));
        let mut split = Split::new(210);
        (0..210).for_each(|step| split.add(step, !fails(step)));
        let rule = split.best(&all.iter().collect::<Vec<_>>(), 6.0, |rule| rule.purity() == 1.0)?;
        assert_eq!(rule.odd, split.counts().0);
        Some(rule.literals.iter().map(|literal| (literal.condition, literal.holds)).collect())
    }

    #[test]
    fn the_one_or_two_conditions_behind_the_failures_are_found() {
        assert_eq!(best_rule(|step| step % 6 == 0), Some(vec![(6, true)]));
        assert_eq!(best_rule(|step| step % 35 == 0), Some(vec![(7, true), (5, true)]));
        assert_eq!(best_rule(|step| step % 7 == 0 && step % 2 == 1), Some(vec![(7, true), (2, false)]));
    }

    #[test]
    fn failures_that_no_condition_picks_out_get_no_rule() {
        assert_eq!(best_rule(|step| step % 11 == 0), None);
    }
}
