//! What sets the odd steps of a claim apart from the usual ones.

use super::claim::Claim;
use super::condition::{Condition, Source};
use super::rule::{Rule, Split};

#[derive(Clone, Debug)]
pub(super) struct Cause {
    pub literals: Vec<(Condition, bool)>,
    /// How many of the steps meet it, and how many there are.
    pub odd: (usize, usize),
    pub usual: (usize, usize),
    pub strength: f64,
}

impl Cause {
    pub fn new(rule: &Rule<'_, Condition>, split: &Split) -> Self {
        let literals = rule.literals.iter().map(|literal| (literal.condition, literal.holds)).collect();
        let (odd, usual) = split.counts();
        Cause { literals, odd: (rule.odd, odd), usual: (rule.usual, usual), strength: rule.strength }
    }

    fn met(&self) -> impl Iterator<Item = Condition> {
        self.literals.iter().filter(|(_, holds)| *holds).map(|&(condition, _)| condition)
    }

    pub fn has_passing(&self) -> bool {
        self.met().any(Condition::is_passing)
    }

    /// Whether it rests on what was done lately, and on nothing that stored data could account for.
    pub fn is_historic(&self, claim: Claim) -> bool {
        let is_own_edit = |condition| claim.topic().is_some_and(|own| condition == Condition::Edited(own));
        (self.has_passing() || self.met().any(is_own_edit))
            && self.met().all(|condition| condition.is_passing() || condition.source() != Source::History)
    }

    /// The share of the steps that meet it on which the claim fails.
    pub fn purity(&self) -> f64 {
        self.odd.0 as f64 / (self.odd.0 + self.usual.0) as f64
    }
}
