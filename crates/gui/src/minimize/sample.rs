//! How often a trace reproduced.

use std::fmt;
use std::ops::AddAssign;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    pub successes: u32,
    pub failures: u32,
}

impl Sample {
    pub fn of(has_reproduced: bool) -> Self {
        Sample { successes: has_reproduced.into(), failures: (!has_reproduced).into() }
    }

    pub fn runs(self) -> u32 {
        self.successes + self.failures
    }

    /// 0 if there were no runs.
    pub fn rate(self) -> f64 {
        f64::from(self.successes) / f64::from(self.runs().max(1))
    }

    /// Wilson's 95% interval of the true rate.
    pub fn interval(self) -> (f64, f64) {
        let (runs, successes) = (f64::from(self.runs()), f64::from(self.successes));
        let reach = Z * (self.rate() * f64::from(self.failures) + Z * Z / 4.0).sqrt();
        let bound = |offset: f64| ((successes + Z * Z / 2.0 + offset) / (runs + Z * Z)).clamp(0.0, 1.0);
        (bound(-reach), bound(reach))
    }

    /// The logarithm of the chance of these very outcomes, at a true `rate`.
    pub fn log_likelihood(self, rate: f64) -> f64 {
        let term = |times: u32, chance: f64| if times == 0 { 0.0 } else { f64::from(times) * chance.ln() };
        term(self.successes, rate) + term(self.failures, 1.0 - rate)
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = self.interval();
        let (low, high) = ((100.0 * low).floor(), (100.0 * high).ceil());
        write!(f, "reproduced in {} of {} fresh replays (95% interval: {low}% to {high}%)", self.successes, self.runs())
    }
}

impl AddAssign for Sample {
    fn add_assign(&mut self, more: Sample) {
        self.successes += more.successes;
        self.failures += more.failures;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        let in_permille = |successes, failures| {
            let (low, high) = Sample { successes, failures }.interval();
            [low, high].map(|bound| (1000.0 * bound).round() as u32)
        };
        assert_eq!([in_permille(18, 2), in_permille(36, 0), in_permille(0, 0)], [[699, 972], [904, 1000], [0, 1000]]);
    }
}
