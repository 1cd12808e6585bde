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
mod owners;
mod steps;
#[cfg(test)]
mod tests;
mod tuning;

use std::collections::BTreeMap;

pub use self::conditions::{Conditions, Literal, Rule};
pub use self::discoveries::{decide, ranking};
pub use self::evidence::{Basis, Decision, Evidence, Options, Signs, StepId, Verdict};
pub use self::explain::{Circumstances, Role, Weighed};
pub use self::steps::{Checks, Counts, Split, Steps};
pub(crate) use self::tuning::{MAJORITY, SEVERAL};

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
        (
            site,
            Evidence {
                detector,
                basis: basis(detector),
                held: steps.len() - failures.len(),
                failures,
                signs: Signs::default(),
            },
        )
    };
    let (sites, evidence): (Vec<S>, Vec<Evidence<D>>) = checks.into_iter().map(count).unzip();
    let decisions = decide(&evidence, options);
    let order = ranking(&evidence, &decisions);
    let moved: BTreeMap<usize, usize> = order.iter().enumerate().map(|(new, &old)| (old, new)).collect();
    let rule = |(old, ((site, evidence), Decision { verdict, doubt }))| {
        let verdict = if let Verdict::Duplicate(of) = verdict { Verdict::Duplicate(moved[&of]) } else { verdict };
        Some((*moved.get(&old)?, Ruling { site, evidence, verdict, doubt }))
    };
    let rulings: BTreeMap<usize, _> =
        sites.into_iter().zip(evidence).zip(decisions).enumerate().filter_map(rule).collect();
    rulings.into_values().collect()
}
