//! Chooses what to report of an app, so that the expected share of false discoveries stays within a limit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::evidence::{Basis, Decision, Evidence, Options, StepId, Verdict};
use super::odds::Peers;

/// Decides on all sites of one app, and answers in their order.
///
/// Sites are taken from the least doubtful on, while the mean of their doubts stays within the false discovery rate
/// (Newton and others, 2004). Duplicates are left out of the mean, or one fault seen five ways would buy a false alarm.
pub fn decide<D: Copy + Ord>(sites: &[Evidence<D>], options: &Options) -> Vec<Decision> {
    let peers = Peers::of(sites, options);
    let undecided = |site: &Evidence<D>| match site.failures.is_empty() {
        true => Decision { verdict: Verdict::Held, doubt: 1.0 },
        false => Decision { verdict: Verdict::Unconfirmed, doubt: 1.0 / (1.0 + peers.odds(site)) },
    };
    let mut decisions = Vec::from_iter(sites.iter().map(undecided));
    let mut order = Vec::from_iter((0..sites.len()).filter(|&nth| !sites[nth].failures.is_empty()));
    order.sort_by_cached_key(|&nth| (decisions[nth].doubt.to_bits(), Reverse(sites[nth].failing_runs())));

    let (mut owners, mut widespread) = (FxHashMap::default(), BTreeSet::new());
    let (mut found, mut expected_false) = (0.0, 0.0);
    for nth in order {
        let (site, Decision { verdict, doubt }) = (&sites[nth], &mut decisions[nth]);
        let is_likely = *doubt < 0.5;
        if let Some(owner) = owner(&site.failures, &owners).filter(|_| is_likely) {
            *verdict = Verdict::Duplicate(owner);
        } else if site.basis == Basis::Law && peers.is_widespread(site) {
            *verdict = if widespread.insert(site.detector) { Verdict::Widespread } else { Verdict::Unconfirmed };
        } else if is_likely && expected_false + *doubt <= options.false_discovery_rate * (found + 1.0) {
            (*verdict, found, expected_false) = (Verdict::Discovery, found + 1.0, expected_false + *doubt);
            site.failures.iter().for_each(|&step| _ = owners.entry(step).or_insert(nth));
        }
    }
    decisions
}

/// The discovery that has half of the steps or more.
fn owner(steps: &[StepId], owners: &FxHashMap<StepId, usize>) -> Option<usize> {
    let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
    steps.iter().filter_map(|step| owners.get(step)).for_each(|&owner| *shared.entry(owner).or_default() += 1);
    shared.into_iter().find(|&(_, count)| 2 * count >= steps.len()).map(|(owner, _)| owner)
}
