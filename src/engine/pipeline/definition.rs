//! The built-in pipelines, and which of two definitions of one name counts.

use std::collections::BTreeMap;

macro_rules! built_in {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../pipelines/", $name, ".toml")))),*]
    };
}

pub(super) const BUILT_IN: &[(&str, &str)] = built_in![
    "default",
    "builds",
    "inputs",
    "model",
    "calibrate",
    "coverage",
    "behaviours",
    "anomalies",
    "plain",
    "crash_logs",
    "crashes",
    "effects",
    "laws",
    "health",
    "twins",
    "compare",
    "properties",
    "shorten",
    "pixels",
    "modelgen",
    "taint"
];

/// A stage's query, or an oracle's queries, and the pipeline that it stands in.
#[derive(Clone, Debug)]
pub(super) struct Definition<T = String> {
    pub origin: String,
    pub sql: T,
    /// The pipelines whose definition of this name it takes the place of.
    pub overrides: Vec<String>,
    pub is_by_app: bool,
}

impl<T> Definition<T> {
    pub fn new(origin: String, sql: T) -> Self {
        Definition { origin, sql, overrides: Vec::new(), is_by_app: false }
    }

    /// Whether it takes the place of `other`. Where a user and a built-in pipeline replace the same, the user's counts.
    pub fn beats(&self, other: &Self) -> bool {
        let replace_the_same = self.overrides.iter().any(|origin| other.overrides.contains(origin));
        self.overrides.contains(&other.origin)
            || replace_the_same && is_built_in(&other.origin) && !is_built_in(&self.origin)
    }
}

/// The text of the built-in pipeline of this name.
pub(super) fn built_in(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

pub(super) fn is_built_in(origin: &str) -> bool {
    built_in(origin).is_some()
}

pub(super) type Definitions<T> = BTreeMap<String, Definition<T>>;
