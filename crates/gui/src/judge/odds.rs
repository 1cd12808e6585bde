//! The odds that the failures at a site are a fault, and not the app's design or a detector's mistake.

use std::collections::BTreeMap;

use super::evidence::{Basis, Evidence, Options};
use super::tuning::LAW_ODDS;

/// How each detector fares across the app.
pub(super) struct Peers<'a, D> {
    detectors: BTreeMap<D, Record>,
    options: &'a Options,
}

/// Numbers of sites.
#[derive(Default)]
struct Record {
    sound: usize,
    broken: usize,
}

impl<'a, D: Copy + Ord> Peers<'a, D> {
    pub fn of(sites: &[Evidence<D>], options: &'a Options) -> Self {
        let mut detectors: BTreeMap<D, Record> = BTreeMap::new();
        for site in sites {
            let record = detectors.entry(site.detector).or_default();
            *if site.failures.is_empty() { &mut record.sound } else { &mut record.broken } += 1;
        }
        Peers { detectors, options }
    }

    /// For a site with failures.
    pub fn odds(&self, site: &Evidence<D>) -> f64 {
        let record = &self.detectors[&site.detector];
        let is_rule = site.held >= self.options.min_usual && site.share() <= self.options.max_odd_share;
        let by_peers = (record.sound + 1) as f64 / record.broken as f64;
        match site.basis {
            Basis::Law => LAW_ODDS * by_peers,
            _ if is_rule => site.failing_runs() as f64 * by_peers.min(1.0),
            _ => 0.0,
        }
    }

    /// Whether the detector fails at so many of the sites that a failure is likelier the app's way than a fault.
    pub fn is_widespread(&self, site: &Evidence<D>) -> bool {
        let record = &self.detectors[&site.detector];
        record.broken > 2 * (record.sound + 1)
    }
}
