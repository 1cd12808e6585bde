//! What an event or a screen may be expected to do.

use std::hash::{Hash, Hasher};

use super::aspect::Aspect;
use super::fault::Symptom;
use super::names::Name;
use crate::judge::Basis;

/// Each is a static in the file of its detector, and is known by its address.
#[derive(Debug)]
pub(super) struct Expectation {
    /// As in `surprising_steps.claim`. The ids of surprises are made from it.
    pub name: &'static str,
    pub basis: Basis,
    pub symptom: Symptom,
    /// Whether a condition of this kind can make it right to fail. An empty field can excuse a button that does nothing,
    /// but not the deletion of the wrong row.
    pub excuses: fn(Aspect) -> bool,
}

/// An expectation with the things that it is about. It holds on a step, fails on it, or does not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Claim {
    pub expectation: &'static Expectation,
    /// The list or widget that is wrong if it fails. Empty if there is none.
    pub topic: Name,
    /// What the topic or the step is compared with. Empty if there is nothing.
    pub other: Name,
}

impl Expectation {
    pub fn claim(&'static self) -> Claim {
        self.of(Name::EMPTY)
    }

    pub fn of(&'static self, topic: Name) -> Claim {
        Claim { expectation: self, topic, other: Name::EMPTY }
    }
}

impl Claim {
    pub fn with(self, other: Name) -> Claim {
        Claim { other, ..self }
    }

    /// Whether another oracle raised it. Its topic is then that oracle's id.
    pub fn is_foreign(self) -> bool {
        matches!(self.expectation.basis, Basis::Fact | Basis::Flagged)
    }
}

impl PartialEq for Expectation {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Expectation {}

impl Hash for Expectation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}
