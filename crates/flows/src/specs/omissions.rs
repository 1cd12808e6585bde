//! Counts of what was left out, by reason.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use tracelode_core::text::thousands;

/// How many things were left out for each reason. It prints as one `3 × reason` a line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Omissions(pub BTreeMap<&'static str, usize>);

impl Omissions {
    pub(super) fn add(&mut self, reason: &'static str) {
        *self.0.entry(reason).or_default() += 1;
    }
}

impl fmt::Display for Omissions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(reason, times)| writeln!(f, "{} × {reason}", thousands(times)))
    }
}
