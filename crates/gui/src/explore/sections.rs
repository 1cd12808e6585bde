//! Shares the steps among an app's sections, so that one with no end of controls, such as a manual, does not take them all.

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;

/// A section may take so many steps, and so many times an even share, before what is new in it loses its worth.
const FREE_STEPS: f64 = 20.0;
const SHARES: f64 = 3.0;
/// More sections do not make the share smaller. A wiki has one for each link.
const MAX_SECTIONS: usize = 15;

/// The steps in each section that is known, if only from a link.
#[derive(Default)]
pub(super) struct Sections {
    steps: FxHashMap<Id, u32>,
    total: u32,
}

/// The routes of one document are one section.
pub(super) fn section(route: &str) -> Id {
    Id::of(route.split_once('#').map_or(route, |(path, _)| path))
}

impl Sections {
    pub fn add_link(&mut self, section: Id) {
        self.steps.entry(section).or_default();
    }

    pub fn add_step(&mut self, section: Id) {
        *self.steps.entry(section).or_default() += 1;
        self.total += 1;
    }

    /// From 0 to 1.
    pub fn patience(&self, section: Id) -> f64 {
        let share = f64::from(self.total) / self.steps.len().clamp(1, MAX_SECTIONS) as f64;
        let steps = f64::from(self.steps.get(&section).copied().unwrap_or(0));
        ((FREE_STEPS + SHARES * share) / steps).min(1.0).powi(4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_with_many_routes_tires_only_if_the_app_has_others() {
        let patience = |links: usize| {
            let mut sections = Sections::default();
            (0..links).for_each(|nth| sections.add_link(section(&format!("/page{nth}"))));
            (0..200).for_each(|nth| sections.add_step(section(&format!("/manual#/topic{nth}"))));
            ["/manual", "/page0"].map(|route| sections.patience(section(route)))
        };
        assert_eq!([patience(1), patience(100)], [[1.0, 1.0], [0.3f64.powi(4), 1.0]]);
    }
}
