//! What to believe of a candidate's true rate, before and after its replays.

use super::super::TOLERANCE;
use super::{Rules, Sample};

/// The rates are 0, 1/20, and so on up to 1.
const STEPS: u32 = 20;

/// Most candidates never or always reproduce. The thesis only plots its prior, so these weights are fitted to the
/// probabilities in its tables.
fn weight(step: u32) -> f64 {
    match step {
        0 => 25.0,
        17 => 0.75,
        18 => 0.25,
        19 => 2.0,
        STEPS => 20.0,
        _ => 1.0,
    }
}

/// The mean of `value` over the rates, given something that has this `likelihood` at each.
fn posterior_mean(likelihood: impl Fn(f64) -> f64, value: impl Fn(f64) -> f64) -> f64 {
    let rates = (0..=STEPS).map(|step| (weight(step), f64::from(step) / f64::from(STEPS)));
    let weighted = rates.map(|(weight, rate)| (weight * likelihood(rate), value(rate)));
    let (sum, total) =
        weighted.fold((0.0, 0.0), |(sum, total), (weight, value)| (sum + weight * value, total + weight));
    sum / total
}

/// The chance of this sample, in any order of its outcomes.
fn binomial(sample: Sample, rate: f64) -> f64 {
    let orders = (1..=sample.failures).map(|nth| (f64::from(sample.successes + nth) / f64::from(nth)).ln());
    (orders.sum::<f64>() + sample.log_likelihood(rate)).exp()
}

/// The chance that a candidate's further replays have the sample `next`.
pub(super) fn chance_of(next: Sample, so_far: Sample) -> f64 {
    posterior_mean(|rate| binomial(so_far, rate), |rate| binomial(next, rate))
}

/// The thesis's Bayesian statements about a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Confidence {
    /// The rate of the rules, less the tolerance.
    pub least_rate: f64,
    /// The chance that it has that rate or more.
    pub reliable: f64,
    /// The chance that leaving out any one event takes it below the rate of the rules.
    pub minimal: f64,
}

impl Confidence {
    pub(super) fn of(check: Sample, events: usize, rules: Rules) -> Self {
        let asked = f64::from(rules.successes) / f64::from(rules.runs);
        // The rates lie on a grid, which a subtraction can just miss.
        let reaches = |least: f64| move |rate: f64| f64::from(rate + 1e-9 >= least);
        let fails = |rate: f64| {
            let samples = (0..rules.successes).map(|successes| Sample { successes, failures: rules.runs - successes });
            samples.map(|sample| binomial(sample, rate)).sum()
        };
        let least_rate = (asked - TOLERANCE).max(0.0);
        let reliable = posterior_mean(|rate| binomial(check, rate), reaches(least_rate));
        Confidence { least_rate, reliable, minimal: (1.0 - posterior_mean(fails, reaches(asked))).powf(events as f64) }
    }
}
