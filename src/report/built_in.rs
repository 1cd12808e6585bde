//! What reports know of the built-in pipelines. `pipelines/report/report.toml` explains the fields.

use std::sync::LazyLock;

use serde::Deserialize;

pub(super) static BUILT_IN: LazyLock<BuiltIn> =
    LazyLock::new(|| toml::from_str(include_str!("../../pipelines/report/report.toml")).expect("the file is valid"));

#[derive(Deserialize)]
pub(super) struct BuiltIn {
    pub vote_stage: String,
    pub oracles: Vec<Oracle>,
    pub warnings: Vec<WarningQuery>,
}

#[derive(Deserialize)]
pub(super) struct Oracle {
    pub name: String,
    pub title: String,
    pub about: String,
    pub level: String,
    pub leads: bool,
}

#[derive(Deserialize)]
pub(super) struct WarningQuery {
    pub needs: String,
    pub unless_oracle: Option<String>,
    #[serde(default)]
    pub uses_views: bool,
    pub query: String,
}

impl Oracle {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILT_IN.oracles.iter().find(|oracle| oracle.name == name)
    }
}
