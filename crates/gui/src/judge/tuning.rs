//! Every constant that the judge is tuned by.

/// Pairs of conditions are tried for this many of the best single ones. It bounds the work.
pub(super) const BEAM: usize = 12;

/// A condition excuses an expectation only if that fails on this share of the steps that meet it. Intended behaviour is
/// steady, so the share is below 1 only to allow for misread screens.
pub(super) const EXCUSE_PURITY: f64 = 0.85;

/// The odds that a broken law is a fault, if the app has no other site to compare with.
pub(super) const LAW_ODDS: f64 = 9.0;
