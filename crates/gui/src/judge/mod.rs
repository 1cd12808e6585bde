//! Decides which failed expectations of an app are worth a finding. It knows nothing of screens.
//!
//! A detector only says, for a step, that an expectation held or failed at some site, such as a control or a list.
//! [`judge`] takes those observations and gives a verdict for each site:
//!
//! ```
//! use tracelode_gui::judge::{Basis, Observation, Options, Verdict, judge};
//!
//! let check = |site, held| Observation { detector: "count", site, run: 0, seq: 0, held };
//! let checks = [check("pets", true), check("owners", false)];
//! let rulings = judge(checks, |_| Basis::Law, &Options::default());
//! assert_eq!((rulings[0].site, rulings[0].verdict), ("owners", Verdict::Discovery));
//! ```
//!
//! A caller that knows the conditions under which each step ran first lets [`Circumstances`] set aside the failures
//! that have an excuse, and then passes the [`Evidence`] to [`decide`].

mod conditions;
mod discoveries;
mod evidence;
mod explain;
mod odds;
mod steps;
#[cfg(test)]
mod tests;
mod tuning;

use std::collections::BTreeMap;

pub use self::conditions::{Conditions, Literal, Rule};
pub use self::discoveries::decide;
pub use self::evidence::{Basis, Decision, Evidence, Options, StepId, Verdict};
pub use self::explain::{Cause, Circumstances, Role};
pub use self::steps::{Checks, Counts, Split, Steps};

#[derive(Clone, Copy, Debug)]
pub struct Observation<D, S> {
    pub detector: D,
    pub site: S,
    /// Any number that tells the app's runs apart.
    pub run: u32,
    pub seq: i32,
    pub held: bool,
}

/// What became of a site at which an expectation failed.
#[derive(Clone, Debug)]
pub struct Ruling<D, S> {
    pub site: S,
    pub evidence: Evidence<D>,
    pub verdict: Verdict,
    /// As in [`Decision`].
    pub doubt: f64,
}

/// Judges all observations of one app, in any order. Gives the sites that have failures, the least doubtful first.
///
/// Pass the observations that held too: a law that holds elsewhere in the app makes its one failure more telling.
pub fn judge<D: Copy + Ord, S: Ord>(
    observations: impl IntoIterator<Item = Observation<D, S>>,
    basis: impl Fn(D) -> Basis,
    options: &Options,
) -> Vec<Ruling<D, S>> {
    let mut checks: BTreeMap<(D, S), BTreeMap<StepId, bool>> = BTreeMap::new();
    for Observation { detector, site, run, seq, held } in observations {
        *checks.entry((detector, site)).or_default().entry((run, seq)).or_insert(true) &= held;
    }
    let count = |((detector, site), steps): ((D, S), BTreeMap<StepId, bool>)| {
        let failures = Vec::from_iter(steps.iter().filter(|(_, held)| !**held).map(|(&step, _)| step));
        (site, Evidence { detector, basis: basis(detector), held: steps.len() - failures.len(), failures })
    };
    let (sites, evidence): (Vec<S>, Vec<Evidence<D>>) = checks.into_iter().map(count).unzip();
    let decisions = decide(&evidence, options);
    let rule = |((site, evidence), Decision { verdict, doubt })| Ruling { site, evidence, verdict, doubt };
    let all = sites.into_iter().zip(evidence).zip(decisions).map(rule).enumerate();
    let mut rulings = Vec::from_iter(all.filter(|(_, ruling)| ruling.verdict != Verdict::Held));
    rulings.sort_by_cached_key(|(_, it)| (it.doubt.to_bits(), std::cmp::Reverse(it.evidence.failing_runs())));
    let moved: BTreeMap<usize, usize> = rulings.iter().enumerate().map(|(new, &(old, _))| (old, new)).collect();
    let renumber = |(_, ruling): (usize, Ruling<D, S>)| match ruling.verdict {
        Verdict::Duplicate(old) => Ruling { verdict: Verdict::Duplicate(moved[&old]), ..ruling },
        _ => ruling,
    };
    rulings.into_iter().map(renumber).collect()
}
