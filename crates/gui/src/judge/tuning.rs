//! Every constant that the judge is tuned by.

/// Pairs of conditions are tried for this many of the best single ones. It bounds the work.
pub(super) const BEAM: usize = 12;

/// A condition excuses an expectation only if that fails on this share of the steps that meet it. Intended behaviour is
/// steady, so the share is below 1 only to allow for misread screens.
pub(super) const EXCUSE_PURITY: f64 = 0.85;

/// An outcome is the usual one from this share of the cases on. A bare half would make a rule of a coin toss.
pub(crate) const MAJORITY: f64 = 2.0 / 3.0;

/// No discovery's doubt exceeds the false discovery rate by more than this factor, however sure the others are.
pub(super) const DOUBT_LIMIT: f64 = 2.0;

/// The odds that a broken law is a fault, if the app has no other site to compare with.
pub(super) const LAW_ODDS: f64 = 9.0;

/// A pattern needs this many different runs or values behind it, because two agree by chance too often.
pub(crate) const SEVERAL: usize = 3;

// The rest are terms of the log of the odds that a learned expectation failed by a fault. They were fitted to planted
// faults and to recordings of sound apps, as `docs/measurements.md` describes.

/// Where a rare failure in many runs starts, for each [`Basis`](super::Basis). A soft one is not reported without a cause.
pub(super) const EVIDENT: f64 = 5.0;
pub(super) const FIRM: f64 = 4.0;
pub(super) const SOFT: f64 = 1.0;

/// What a sign is worth at most: a cause that should make no difference counts for a fault, and failing in only one run,
/// or steadily on the same screen, counts against.
pub(super) const SIGN: f64 = 5.0;

/// What each comparable alarm of the same detector takes off.
pub(super) const RIVAL: f64 = 1.5;

/// What each other detector with a comparable alarm takes off.
pub(super) const OTHER_DETECTOR: f64 = 0.5;
