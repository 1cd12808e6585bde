//! Chooses what to report of an app, so that the expected share of false discoveries stays within a limit.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::evidence::{Basis, Decision, Evidence, Options, Verdict};
use super::odds::Peers;
use super::owners::Owners;
use super::tuning::DOUBT_LIMIT;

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
    let (mut owners, mut widespread) = (Owners::default(), BTreeSet::new());
    let (mut found, mut expected_false) = (0.0, 0.0);
    for nth in ranking(sites, &decisions) {
        let (site, Decision { verdict, doubt }) = (&sites[nth], &mut decisions[nth]);
        let is_likely = *doubt < 0.5;
        // Sure discoveries leave room in the mean, which a far more doubtful one must not use up.
        let is_near = *doubt <= DOUBT_LIMIT * options.false_discovery_rate;
        // A law that fails on most steps of a page does not account for another law that fails on a few of them.
        let is_alike = |&owner: &usize| !site.basis.is_law() || sites[owner].failures.len() <= 2 * site.failures.len();
        if let Some(owner) = owners.of(&site.failures).filter(is_alike).filter(|_| is_likely) {
            *verdict = Verdict::Duplicate(owner);
        } else if site.basis.is_law() && peers.is_widespread(site) {
            *verdict = if widespread.insert(site.detector) { Verdict::Widespread } else { Verdict::Unconfirmed };
        } else if is_likely && is_near && expected_false + *doubt <= options.false_discovery_rate * (found + 1.0) {
            // A crash was never in doubt, and vouches for nothing else.
            found += f64::from(site.basis != Basis::Fact);
            (*verdict, expected_false) = (Verdict::Discovery, expected_false + *doubt);
            owners.admit(nth, &site.failures);
        }
    }
    decisions
}

/// The sites that have failures, the most convincing first.
pub fn ranking<D>(sites: &[Evidence<D>], decisions: &[Decision]) -> Vec<usize> {
    let mut order = Vec::from_iter((0..sites.len()).filter(|&nth| !sites[nth].failures.is_empty()));
    order.sort_by_cached_key(|&nth| (decisions[nth].doubt.to_bits(), Reverse(sites[nth].failing_runs())));
    order
}
