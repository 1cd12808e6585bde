//! Tells sites that fail on the same steps from those that show something new.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::evidence::StepId;

/// For each step, the first site that was admitted with it.
#[derive(Default)]
pub(super) struct Owners(FxHashMap<StepId, usize>);

impl Owners {
    /// The site that has half of the steps or more.
    pub fn of(&self, steps: &[StepId]) -> Option<usize> {
        let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
        steps.iter().filter_map(|step| self.0.get(step)).for_each(|&owner| *shared.entry(owner).or_default() += 1);
        shared.into_iter().find(|&(_, count)| 2 * count >= steps.len()).map(|(owner, _)| owner)
    }

    /// Gives the site its steps, unless it repeats another. Returns whether it is new.
    pub fn admit(&mut self, site: usize, steps: &[StepId]) -> bool {
        let is_new = self.of(steps).is_none();
        if is_new {
            steps.iter().for_each(|&step| _ = self.0.entry(step).or_insert(site));
        }
        is_new
    }
}
