//! What a law says of a step.

use tracelode_core::trace::{Assertion, Digest};

#[derive(Debug, PartialEq, Eq)]
pub struct Law {
    /// As in `law_checks.law`.
    pub name: &'static str,
    /// A failure in a few words, which follow the name of the step.
    pub symptom: &'static str,
    /// Whether some sound apps do otherwise. A failure then counts only in an app that is seen to keep the law.
    pub is_convention: bool,
}

impl Law {
    pub(crate) const fn strict(name: &'static str, symptom: &'static str) -> Self {
        Law { name, symptom, is_convention: false }
    }

    pub(crate) const fn convention(name: &'static str, symptom: &'static str) -> Self {
        Law { name, symptom, is_convention: true }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub law: &'static Law,
    /// The field, list or control that it is about. It holds no data, so that it is the same in other runs.
    pub site: String,
    pub seq: i32,
    /// `None` if the law held.
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// Each is a sentence.
    pub expected: String,
    pub got: String,
    pub assertion: Assertion,
}

impl Check {
    pub fn finding_id(&self, app: &str) -> String {
        format!("law-{}", Digest::default().text(app).text(self.law.name).text(self.site.as_str()).finish())
    }
}

/// Those of one step.
pub(crate) struct Checks {
    seq: i32,
    all: Vec<Check>,
}

impl Checks {
    pub fn new(seq: i32) -> Self {
        Checks { seq, all: Vec::new() }
    }

    /// A step gives a site one check of a law, and a failure outweighs a success.
    pub fn add(&mut self, law: &'static Law, site: &str, failure: Option<Failure>) {
        match self.all.iter_mut().find(|check| check.law == law && check.site == site) {
            Some(check) => check.failure = check.failure.take().or(failure),
            None => self.all.push(Check { law, site: site.to_owned(), seq: self.seq, failure }),
        }
    }

    pub fn expect(&mut self, law: &'static Law, site: &str, holds: bool, failure: impl FnOnce() -> Failure) {
        self.add(law, site, (!holds).then(failure));
    }

    pub fn into_vec(self) -> Vec<Check> {
        self.all
    }
}
