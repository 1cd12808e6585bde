//! What the judge is told of one expectation at one site, and what it answers.

/// Why an expectation should hold, which says how far a failure speaks for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// A failure is a fault whatever else is known, as a crash is.
    Fact,
    /// Another test has singled out the failures, as the vote on trees does.
    Flagged,
    /// It is known beforehand, as that a count equals its rows. It needs no repeats, and may fail every time.
    Law,
    /// It is known beforehand too, but some sound apps do otherwise, or a lost event or a feed can make it fail.
    Convention,
    /// It is learned from repeats, and a failure is wrong on its face, as when the wrong row is deleted.
    Evident,
    /// It is learned from repeats, and apps at times mean it to fail, as when a button does nothing.
    Firm,
    /// It is learned from repeats, and is just one of many things that an app may rightly do.
    Soft,
}

impl Basis {
    pub(super) fn is_law(self) -> bool {
        matches!(self, Basis::Law | Basis::Convention)
    }
}

/// A run's number, and a step's position in it.
pub type StepId = (u32, i32);

/// All checks of one expectation at one site, without those that have an excuse.
#[derive(Clone, Debug)]
pub struct Evidence<D> {
    /// Sites are compared with the others of their detector.
    pub detector: D,
    pub basis: Basis,
    /// On how many steps it held.
    pub held: usize,
    /// The steps on which it failed, in order.
    pub failures: Vec<StepId>,
    pub signs: Signs,
}

/// What the circumstances of the steps add. All is zero if they are not known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    /// How many more failures there were, which have an excuse.
    pub excused: usize,
    /// The share of the failures in whose very context the expectation failed in several runs, and never held.
    pub steady: f64,
    /// Whether it has also held in the very context of a failure.
    pub is_contradicted: bool,
    /// From 0 to 1: how surely and how exactly a condition that should make no difference picks out the failures.
    pub cause: f64,
}

impl<D> Evidence<D> {
    /// Failures in one run are often one mishap seen again, so they count once.
    pub fn failing_runs(&self) -> usize {
        self.failures.chunk_by(|a, b| a.0 == b.0).count()
    }

    /// The share of the steps that failed.
    pub fn share(&self) -> f64 {
        self.failures.len() as f64 / (self.failures.len() + self.held).max(1) as f64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Report it.
    Discovery,
    /// Most of its failures are those of a discovery, whose position among the results this is.
    Duplicate(usize),
    /// It stands for a law that the app breaks at most sites, probably by design. Report it last, or not at all.
    Widespread,
    /// It may be a fault, but reporting such cases would exceed the false discovery rate.
    Unconfirmed,
    /// It never failed.
    Held,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    /// The estimated chance that it is no fault, known as the local false discovery rate. Rank by it, lowest first.
    pub doubt: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The expected share of an app's discoveries that may be false.
    pub false_discovery_rate: f64,
    /// A learned expectation must have held this often.
    pub min_usual: usize,
    /// Without a cause, it may fail on at most this share of the steps.
    pub max_odd_share: f64,
}

impl Options {
    /// How often an expectation must have held for its failures to count.
    pub fn min_held(&self, basis: Basis) -> usize {
        if basis <= Basis::Convention { 0 } else { self.min_usual }
    }
}

impl Default for Options {
    fn default() -> Self {
        Options { false_discovery_rate: 0.15, min_usual: 11, max_odd_share: 0.15 }
    }
}
