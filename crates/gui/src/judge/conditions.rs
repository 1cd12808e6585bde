//! Searches conditions for the one or two that pick out the steps on which an expectation failed.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::steps::{Counts, Members, Split, Steps};
use super::tuning::BEAM;
use crate::statistics::g_statistic;

/// The conditions that some steps of a pool meet and some do not, in order.
pub struct Conditions<C> {
    count: usize,
    sets: Vec<(C, Members)>,
}

/// A condition, or with `holds` false its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal<C> {
    pub condition: C,
    pub holds: bool,
    index: usize,
}

/// One or two literals, and the steps that meet all of them.
#[derive(Clone, Copy, Debug)]
pub struct Rule<C> {
    pub first: Literal<C>,
    pub second: Option<Literal<C>>,
    pub counts: Counts,
    /// The log of how much likelier the failures are with the rule than without.
    pub gain: f64,
}

impl<C: Copy> Rule<C> {
    pub fn literals(&self) -> impl Iterator<Item = Literal<C>> + use<C> {
        [self.first].into_iter().chain(self.second)
    }
}

impl<C: Copy + Ord + Hash> Conditions<C> {
    /// `of_step` names the conditions that each of `count` steps meets.
    pub fn new(count: usize, mut of_step: impl FnMut(usize, &mut dyn FnMut(C))) -> Self {
        let mut sets: FxHashMap<C, Members> = FxHashMap::default();
        for step in 0..count {
            of_step(step, &mut |condition| sets.entry(condition).or_default().push(step, count));
        }
        let mut sets = Vec::from_iter(sets.into_iter().filter(|(_, steps)| steps.len() < count));
        sets.sort_unstable_by_key(|&(condition, _)| condition);
        Conditions { count, sets }
    }

    /// The literals that are `wanted`, given their condition and whether it holds.
    pub fn literals(&self, wanted: impl Fn(C, bool) -> bool) -> Vec<Literal<C>> {
        let both = self
            .sets
            .iter()
            .enumerate()
            .flat_map(|(index, &(condition, _))| [true, false].map(|holds| Literal { condition, holds, index }));
        both.filter(|literal| wanted(literal.condition, literal.holds)).collect()
    }

    /// The first of the `others` that meets the most of the `wanted` conditions which `step` meets.
    pub fn nearest(&self, step: usize, others: &Steps, wanted: impl Fn(C) -> bool) -> Option<usize> {
        let sets = Vec::from_iter(self.sets.iter().filter(|(it, steps)| wanted(*it) && steps.contains(step)));
        others.ones().rev().max_by_key(|&other| sets.iter().filter(|(_, steps)| steps.contains(other)).count())
    }

    pub fn steps(&self, literal: Literal<C>) -> Steps {
        let mut steps = self.sets[literal.index].1.to_steps(self.count);
        if !literal.holds {
            steps.toggle_range(..);
        }
        steps
    }

    pub fn meeting(&self, rule: &Rule<C>) -> Steps {
        let first = self.steps(rule.first);
        rule.second.into_iter().fold(first, |steps, second| &steps & &self.steps(second))
    }

    /// The literals under which failures are more frequent, the best first.
    pub fn singles(&self, split: &Split, literals: &[Literal<C>]) -> Vec<Rule<C>> {
        let all = split.counts();
        let rule = |(first, counts)| Rule { first, second: None, counts, gain: gain(counts, all) };
        ranked(self.count(split, literals).map(rule))
    }

    /// The same for the best of the `singles`, each narrowed by a second literal.
    pub fn pairs(&self, split: &Split, singles: &[Rule<C>], literals: &[Literal<C>]) -> Vec<Rule<C>> {
        let (all, mut pairs) = (split.counts(), Vec::new());
        for single in singles.iter().filter(|single| single.counts.held > 0).take(BEAM) {
            let rule = |(second, counts)| Rule { second: Some(second), counts, gain: gain(counts, all), ..*single };
            let within = split.within(&self.steps(single.first));
            pairs.extend(self.count(&within, literals).map(rule).filter(|pair| pair.gain > single.gain));
        }
        ranked(pairs.into_iter())
    }

    /// The rule as it fits what is left of a split, which has `all` steps.
    pub(super) fn recount(&self, rule: &Rule<C>, split: &Split, all: Counts) -> Rule<C> {
        let counts = match rule.second {
            None => self.count_one(split, all, rule.first),
            Some(_) => split.within(&self.meeting(rule)).counts(),
        };
        Rule { counts, gain: gain(counts, all), ..*rule }
    }

    fn count(&self, split: &Split, literals: &[Literal<C>]) -> impl Iterator<Item = (Literal<C>, Counts)> {
        let all = split.counts();
        literals.iter().map(move |&literal| (literal, self.count_one(split, all, literal)))
    }

    fn count_one(&self, split: &Split, all: Counts, literal: Literal<C>) -> Counts {
        let members = &self.sets[literal.index].1;
        let counts = Counts { failed: members.count_in(&split.failed), held: members.count_in(&split.held) };
        if literal.holds { counts } else { all.without(counts) }
    }
}

/// Among equals, the order of the conditions decides.
fn ranked<C>(rules: impl Iterator<Item = Rule<C>>) -> Vec<Rule<C>> {
    let mut rules = Vec::from_iter(rules.filter(|rule| rule.gain > 0.0));
    rules.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    rules
}

/// Zero unless failures are more frequent in `part` than in `all`.
fn gain(part: Counts, all: Counts) -> f64 {
    if part.failed * all.held <= part.held * all.failed {
        return 0.0;
    }
    let [part, rest] = [part, all.without(part)].map(|it| [it.failed as f64, it.held as f64]);
    g_statistic(part, rest) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::Checks;

    /// The conditions of a step are its divisors up to 7.
    fn exact_rule(fails: impl Fn(usize) -> bool) -> Option<Vec<(usize, bool)>> {
        let conditions = Conditions::new(210, |step, add| (2..8).filter(|divisor| step % divisor == 0).for_each(add));
        let mut checks = Checks::default();
        (0..210).for_each(|step| checks.add(step, 210, !fails(step)));
        let (split, literals) = (checks.split(210), conditions.literals(|_, _| true));
        let singles = conditions.singles(&split, &literals);
        let pairs = conditions.pairs(&split, &singles, &literals);
        let rule = singles.into_iter().chain(pairs).find(|rule| rule.counts.held == 0)?;
        assert_eq!(conditions.meeting(&rule), split.failed);
        Some(rule.literals().map(|literal| (literal.condition, literal.holds)).collect())
    }

    #[test]
    fn the_one_or_two_conditions_behind_the_failures_are_found() {
        assert_eq!(exact_rule(|step| step % 6 == 0), Some(vec![(6, true)]));
        assert_eq!(exact_rule(|step| step % 35 == 0), Some(vec![(7, true), (5, true)]));
        assert_eq!(exact_rule(|step| step % 7 == 0 && step % 2 == 1), Some(vec![(7, true), (2, false)]));
    }

    #[test]
    fn failures_that_no_condition_picks_out_get_no_rule() {
        assert_eq!(exact_rule(|step| step % 11 == 0), None);
    }
}
