//! Sets aside the situations in which an expectation is meant to fail, and looks for a cause of the other failures.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Id;

use super::conditions::{Conditions, Literal, Rule};
use super::evidence::Signs;
use super::steps::{Split, Steps};
use super::tuning::{EXCUSE_PURITY, MAJORITY, SEVERAL};

/// What it would mean if an expectation failed just where a condition is met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It is intended. Apps so often differ here, as on an empty field, that one step is enough to show it.
    Boundary,
    /// It is intended, if more than chance speaks for the condition.
    Excuse,
    /// It may be intended or not.
    Neutral,
    /// It is a fault, because the condition should make no difference.
    Suspect,
    /// Nothing, because the condition may be just the failure in other words.
    Ignored,
}

/// The steps of a pool: the run of each, its context, and the conditions that it meets.
pub struct Circumstances<'a, C> {
    pub runs: &'a [u32],
    /// Equal for steps that send the very same input to the very same screen.
    pub contexts: &'a [Id],
    pub conditions: &'a Conditions<C>,
}

pub struct Weighed<C> {
    /// The steps that have no excuse. It has no failures if too few others are left to make a rule.
    pub split: Split,
    pub signs: Signs,
    /// The likely cause of its failures, or if it has none, the first excuse.
    pub reason: Option<Rule<C>>,
}

impl<C: Copy + Ord + Hash> Circumstances<'_, C> {
    /// `role` is asked about each condition, and with `false` about its opposite.
    pub fn weigh(&self, whole: &Split, role: impl Fn(C, bool) -> Role, min_held: usize) -> Weighed<C> {
        let mut split = whole.clone();
        let excuse = self.set_aside(&mut split, &role, min_held);
        if split.counts().held < min_held {
            split.failed.clear();
        }
        let excused = whole.counts().failed - split.counts().failed;
        if split.failed.is_clear() {
            return Weighed { split, signs: Signs { excused, ..Signs::default() }, reason: excuse };
        }
        let steady = self.steady(&split);
        let failed: FxHashSet<Id> = split.failed.ones().map(|step| self.contexts[step]).collect();
        let is_contradicted = split.held.ones().any(|step| failed.contains(&self.contexts[step]));
        let (reason, cause) = self.cause(&split, &role);
        Weighed { split, signs: Signs { excused, steady, is_contradicted, cause }, reason }
    }

    fn count_runs(&self, steps: &Steps) -> usize {
        steps.ones().map(|step| self.runs[step]).collect::<FxHashSet<_>>().len()
    }

    /// As in [`Signs`].
    fn steady(&self, split: &Split) -> f64 {
        let mut runs: FxHashMap<Id, FxHashSet<u32>> = FxHashMap::default();
        split.failed.ones().for_each(|step| _ = runs.entry(self.contexts[step]).or_default().insert(self.runs[step]));
        split.held.ones().for_each(|step| _ = runs.remove(&self.contexts[step]));
        let is_steady = |&step: &usize| runs.get(&self.contexts[step]).is_some_and(|runs| runs.len() >= SEVERAL);
        split.failed.ones().filter(is_steady).count() as f64 / split.counts().failed as f64
    }

    /// Removes the steps that have an excuse, as long as `min_held` others have held. Returns the first excuse.
    fn set_aside(&self, split: &mut Split, role: impl Fn(C, bool) -> Role, min_held: usize) -> Option<Rule<C>> {
        let literals = self.conditions.literals(|condition, holds| role(condition, holds) <= Role::Excuse);
        let (price, failures) = ((literals.len() as f64).ln(), split.counts().failed as f64);
        let is_boundary = |literal: Literal<C>| role(literal.condition, literal.holds) == Role::Boundary;
        let fits = |rule: &Rule<C>| {
            let is_paid = match rule.second {
                None => is_boundary(rule.first) || rule.gain >= price,
                Some(_) => rule.literals().any(|literal| literal.holds) && rule.gain >= 2.0 * price,
            };
            // A fault may spoil the one condition that accounts for the failures, by making the expectation hold under it.
            let is_whole = rule.gain >= price && rule.counts.failed as f64 >= EXCUSE_PURITY * failures;
            is_paid && rule.counts.share() >= if is_whole && rule.second.is_none() { MAJORITY } else { EXCUSE_PURITY }
        };
        let mut first = None;
        while !split.failed.is_clear() && split.counts().held >= min_held {
            let singles = self.conditions.singles(split, &literals);
            let (before, mut left) = (split.counts(), split.counts());
            let mut take = |rules: &[Rule<C>], split: &mut Split| {
                for rule in rules.iter().filter(|rule| fits(rule)) {
                    let rule = self.conditions.recount(rule, split, left);
                    let Some(steps) = fits(&rule).then(|| self.conditions.meeting(&rule)) else { continue };
                    if rule.literals().all(is_boundary) || self.count_runs(&(&steps & &split.failed)) > 1 {
                        split.remove(&steps);
                        left = left.without(rule.counts);
                        first.get_or_insert(rule);
                    }
                }
                left != before
            };
            if !take(&singles, split) && !take(&self.conditions.pairs(split, &singles, &literals), split) {
                break;
            }
        }
        first
    }

    /// The best rule, if it fits better than the best of so many would by chance; and the sign of the best suspect one.
    fn cause(&self, split: &Split, role: impl Fn(C, bool) -> Role) -> (Option<Rule<C>>, f64) {
        let literals = self.conditions.literals(|condition, holds| role(condition, holds) != Role::Ignored);
        let (among, price) = (split.counts(), (literals.len() as f64).ln());
        let weight = self.count_runs(&split.failed) as f64 / among.failed as f64;
        let support = |rule: &Rule<C>| weight * rule.gain - price * rule.literals().count() as f64;
        let singles = self.conditions.singles(split, &literals);
        let pairs = self.conditions.pairs(split, &singles, &literals);
        let is_suspect = |rule: &Rule<C>| rule.literals().any(|it| role(it.condition, it.holds) == Role::Suspect);
        // That something had not happened is only ever the second half of a cause.
        let rules = || {
            let all = singles.iter().chain(&pairs);
            all.filter(|rule| 2 * rule.counts.failed > among.failed && rule.literals().any(|literal| literal.holds))
        };
        let best = |rules: &mut dyn Iterator<Item = &Rule<C>>| {
            rules.copied().reduce(|best, rule| if support(&rule) > support(&best) { rule } else { best })
        };
        let [suspect, other] = [true, false].map(|wanted| best(&mut rules().filter(|rule| is_suspect(rule) == wanted)));
        let sign = suspect.filter(|rule| support(rule) > 0.0).map_or(0.0, |rule| {
            let exactness = rule.counts.share() * rule.counts.failed as f64 / among.failed as f64;
            let left_after_paying = support(&rule) / (weight * rule.gain);
            // It fades quickly once a rule that may be intended fits better.
            let lead = other.map_or(0.0, |other| support(&rule) - support(&other));
            exactness * left_after_paying * (1.0 + lead).exp().min(1.0)
        });
        (best(&mut rules()).filter(|rule| support(rule) > 0.0), sign)
    }
}
