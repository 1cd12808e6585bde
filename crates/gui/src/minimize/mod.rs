//! Shrinks a list of events to the few that reproduce something, when a replay may fail by chance.
//!
//! ```text
//! paper (ND3MIN) ──┐
//! adaptive ────────┴─► trials ──► oracle, which is the caller's
//! ```
//!
//! `triage` is the cheap search of `tracelode test`. It proposes one replay at a time, so that many can share a device.

mod adaptive;
mod paper;
mod paths;
mod sample;
#[cfg(test)]
mod tests;
mod triage;
mod trials;

pub use self::adaptive::EventPrior;
pub use self::paper::{Confidence, Mdp, Policy, Rules};
pub use self::paths::{Paths, without_loops};
pub use self::sample::Sample;
pub use self::triage::{Experiment, Purpose, Triage};
use self::trials::Trials;
pub use self::trials::{Halt, Oracle, Request};

/// The defaults of [`Method`].
pub const RATE: f64 = 0.9;
pub const TOLERANCE: f64 = 0.05;
pub const PARTS: usize = 5;

/// Events, by the caller's numbers for them.
pub type Trace = Vec<u32>;

/// What is known before the first replay.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub whole: Trace,
    /// One for each event, by its number.
    pub event_priors: Vec<EventPrior>,
    /// Other traces that may well reproduce it.
    pub shortcuts: Vec<Trace>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// The share of its replays in which the result is to reproduce, and by how much it may fall short.
    Adaptive { rate: f64, tolerance: f64 },
    /// `parts` is the number of chunks to start with.
    Paper { policy: Policy, rules: Rules, parts: usize },
    /// Delta debugging that believes every replay.
    Plain,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Minimized {
    Found(Found),
    /// How the whole trace did.
    TooRare(Sample),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub trace: Trace,
    /// Of replays that had no part in choosing it.
    pub check: Sample,
    /// Whether it passed that check.
    pub is_confirmed: bool,
    pub confidence: Option<Confidence>,
}

/// For the same answers it asks the same questions, so a caller that remembers them can resume.
pub fn minimize(problem: &Problem, method: Method, oracle: &mut dyn Oracle) -> Result<Minimized, Halt> {
    let trials = Trials::new(oracle);
    match method {
        Method::Adaptive { rate, tolerance } => adaptive::minimize(problem, rate, tolerance, trials),
        Method::Paper { policy, rules, parts } => paper::minimize(&problem.whole, policy, rules, parts, trials),
        Method::Plain => paper::minimize_plainly(&problem.whole, trials),
    }
}
