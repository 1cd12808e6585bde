//! Sets of the steps of one pool, numbered from 0.

use fixedbitset::FixedBitSet;

pub type Steps = FixedBitSet;

/// A list while that is smaller than a bit for each step, so that many rare sets cost no more than their members.
#[derive(Clone, Debug)]
pub(super) enum Members {
    Few(Vec<u32>),
    Many(Steps),
}

impl Default for Members {
    fn default() -> Self {
        Members::Few(Vec::new())
    }
}

impl Members {
    /// Steps come in order, out of `count`.
    pub fn push(&mut self, step: usize, count: usize) {
        match self {
            Members::Many(steps) => steps.insert(step),
            Members::Few(steps) if steps.last() == Some(&(step as u32)) => {}
            Members::Few(steps) => {
                steps.push(step as u32);
                if steps.len() * u32::BITS as usize > count {
                    *self = Members::Many(self.to_steps(count));
                }
            }
        }
    }

    pub fn to_steps(&self, count: usize) -> Steps {
        match self {
            Members::Many(steps) => steps.clone(),
            Members::Few(few) => {
                let mut steps = Steps::with_capacity(count);
                steps.extend(few.iter().map(|&step| step as usize));
                steps
            }
        }
    }

    pub fn count_in(&self, other: &Steps) -> usize {
        match self {
            Members::Many(steps) => steps.intersection_count(other),
            Members::Few(steps) => steps.iter().filter(|&&step| other[step as usize]).count(),
        }
    }

    pub fn contains(&self, step: usize) -> bool {
        match self {
            Members::Many(steps) => steps[step],
            Members::Few(steps) => steps.binary_search(&(step as u32)).is_ok(),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Members::Many(steps) => steps.count_ones(..),
            Members::Few(steps) => steps.len(),
        }
    }
}

/// What a detector says of one expectation, step by step and in order.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    failed: Members,
    held: Members,
}

impl Checks {
    pub fn add(&mut self, step: usize, count: usize, held: bool) {
        if held { &mut self.held } else { &mut self.failed }.push(step, count);
    }

    pub fn has_failed(&self) -> bool {
        self.failed.len() > 0
    }

    /// How often it held.
    pub fn held(&self) -> usize {
        self.held.len()
    }

    /// A step that failed once has failed.
    pub fn split(&self, count: usize) -> Split {
        let mut split = Split { failed: self.failed.to_steps(count), held: self.held.to_steps(count) };
        split.held.difference_with(&split.failed);
        split
    }
}

/// The steps on which an expectation failed, and those on which it held.
#[derive(Clone, Debug)]
pub struct Split {
    pub failed: Steps,
    pub held: Steps,
}

impl Split {
    pub fn counts(&self) -> Counts {
        Counts { failed: self.failed.count_ones(..), held: self.held.count_ones(..) }
    }

    pub fn within(&self, steps: &Steps) -> Split {
        Split { failed: &self.failed & steps, held: &self.held & steps }
    }

    pub fn remove(&mut self, steps: &Steps) {
        self.failed.difference_with(steps);
        self.held.difference_with(steps);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub failed: usize,
    pub held: usize,
}

impl Counts {
    pub fn total(self) -> usize {
        self.failed + self.held
    }

    /// The share that failed.
    pub fn share(self) -> f64 {
        self.failed as f64 / self.total().max(1) as f64
    }

    pub(super) fn without(self, part: Counts) -> Counts {
        Counts { failed: self.failed - part.failed, held: self.held - part.held }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_has_the_same_members_as_a_list_and_as_bits() {
        let evens: Steps = (0..1000).step_by(2).collect();
        for (stride, is_list) in [(100, true), (5, false)] {
            let mut members = Members::default();
            (0..999).step_by(stride).flat_map(|step| [step, step]).for_each(|step| members.push(step, 999));
            assert_eq!(matches!(members, Members::Few(_)), is_list);
            assert_eq!((members.len(), members.count_in(&evens)), (1000 / stride, if is_list { 10 } else { 100 }));
            assert!(members.contains(900) && !members.contains(901));
            assert!(members.to_steps(999).ones().eq((0..999).step_by(stride)));
        }
    }

    #[test]
    fn a_step_that_failed_once_has_failed() {
        let mut checks = Checks::default();
        [(0, true), (0, false), (1, false), (1, true), (2, true)].into_iter().for_each(|it| checks.add(it.0, 3, it.1));
        assert_eq!(checks.split(3).counts(), Counts { failed: 2, held: 1 });
    }
}
