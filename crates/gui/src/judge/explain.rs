//! Sets aside the situations in which an expectation is meant to fail, and looks for a cause of the other failures.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use super::conditions::{Conditions, Literal, Rule};
use super::steps::{Counts, Split, Steps};
use super::tuning::EXCUSE_PURITY;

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

/// The rule that best picks out the failures that have no excuse.
#[derive(Clone, Copy, Debug)]
pub struct Cause<C> {
    pub rule: Rule<C>,
    /// The steps among which it was sought.
    pub among: Counts,
    /// Its gain counted by runs, less the log of the number of rules that it was chosen from.
    pub support: f64,
    /// The same for the best suspect rule, less the support of any other rule.
    pub suspicion: f64,
}

/// The steps of a pool: the run of each, and the conditions that each meets.
pub struct Circumstances<'a, C> {
    pub runs: &'a [u32],
    pub conditions: &'a Conditions<C>,
}

impl<C: Copy + Ord + Hash> Circumstances<'_, C> {
    pub fn count_runs(&self, steps: &Steps) -> usize {
        steps.ones().map(|step| self.runs[step]).collect::<FxHashSet<_>>().len()
    }

    /// Removes the steps that have an excuse, as long as `min_held` others have held. Returns the first excuse.
    pub fn set_aside(&self, split: &mut Split, role: impl Fn(C, bool) -> Role, min_held: usize) -> Option<Rule<C>> {
        let literals = self.conditions.literals(|condition, holds| role(condition, holds) <= Role::Excuse);
        let price = (literals.len() as f64).ln();
        let is_boundary = |literal: Literal<C>| role(literal.condition, literal.holds) == Role::Boundary;
        let fits = |rule: &Rule<C>| {
            let is_paid = match rule.second {
                None => is_boundary(rule.first) || rule.gain >= price,
                Some(_) => rule.literals().any(|literal| literal.holds) && rule.gain >= 2.0 * price,
            };
            is_paid && rule.counts.share() >= EXCUSE_PURITY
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

    /// `None` if no rule covers most of the failures.
    pub fn cause(&self, split: &Split, role: impl Fn(C, bool) -> Role) -> Option<Cause<C>> {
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
        let rule = best(&mut rules())?;
        let [suspect, other] = [true, false].map(|wanted| best(&mut rules().filter(|rule| is_suspect(rule) == wanted)));
        let [suspect, other] = [suspect, other].map(|rule| rule.map_or(0.0, |rule| support(&rule).max(0.0)));
        Some(Cause { rule, among, support: support(&rule), suspicion: suspect - other })
    }
}
