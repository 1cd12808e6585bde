//! Wald's sequential test of whether a trace reproduces often enough.

use super::Sample;

/// The chance of passing a bad trace, and of failing a good one.
const ERROR: f64 = 0.05;
/// A trace is given up once its own rate explains its sample this much better than the good one does, as a logarithm.
const GIVE_UP_LOG_RATIO: f64 = 4.0;
/// A rate between bad and good can take long to decide.
const MAX_RUNS: u32 = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sprt {
    good: f64,
    bad: f64,
}

impl Sprt {
    pub fn new(rate: f64, tolerance: f64) -> Self {
        let good = (rate + tolerance / 2.0).min(rate.midpoint(1.0)).min(0.999);
        Sprt { good, bad: (rate - tolerance).clamp(good / 3.0, good * 0.995) }
    }

    /// For when no trace is better than `best`. It is wide enough to be decided in a few dozen runs.
    pub fn lowered(self, best: f64) -> Self {
        let good = best.clamp(0.02, self.bad.max(0.02));
        Sprt { good, bad: (good - 0.45 * (good * (1.0 - good)).sqrt()).max(good / 3.0) }
    }

    /// So many failures and no success are too many for a good trace.
    pub fn patience(self) -> u32 {
        (ERROR.ln() / (1.0 - self.good).ln()).ceil() as u32
    }

    fn evidence(self, sample: Sample) -> f64 {
        sample.log_likelihood(self.good) - sample.log_likelihood(self.bad)
    }

    /// The further successes that give `rigour` times the evidence that a confirmation takes.
    pub fn runs_to_pass(self, sample: Sample, rigour: f64) -> u32 {
        let missing = rigour * -ERROR.ln() - self.evidence(sample);
        let runs = if rigour == 0.0 { 0 } else { (missing / (self.good / self.bad).ln()).ceil() as u32 };
        runs.max(u32::from(sample.successes == 0))
    }

    /// `None` if it takes more runs. With no `rigour`, one success is enough.
    pub fn verdict(self, sample: Sample, rigour: f64) -> Option<bool> {
        let is_hopeless = sample.rate() < self.good
            && sample.log_likelihood(sample.rate()) - sample.log_likelihood(self.good) > GIVE_UP_LOG_RATIO;
        if is_hopeless || self.evidence(sample) <= ERROR.ln() {
            Some(false)
        } else if self.runs_to_pass(sample, rigour) == 0 {
            Some(true)
        } else {
            (sample.runs() >= MAX_RUNS).then(|| sample.interval().0 >= self.bad)
        }
    }
}
