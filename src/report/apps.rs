//! An app in a report, with how much of it was judged.

use serde::{Deserialize, Serialize};

use super::coverage::Measure;

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct App {
    pub app: String,
    pub(super) build: Option<String>,
    #[serde(skip_serializing)]
    pub(super) builds: u64,
    pub runs: u64,
    pub steps: u64,
    #[serde(skip_deserializing)]
    pub headline: String,
    #[serde(skip_deserializing)]
    pub(super) judged: Vec<Measure>,
    #[serde(skip)]
    pub(super) has_evidence: bool,
}
