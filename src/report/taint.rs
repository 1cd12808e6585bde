//! What the taint analysis adds to a report: the path of each flow, and for each APK its extent and its gaps.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tracelode_core::Result;
use tracelode_core::text::{count, thousands};

use super::Source;
use crate::engine::fetch_by;

const PATHS: &str = include_str!("../../pipelines/report/taint_paths.sql");
const ANALYSES: &str = include_str!("../../pipelines/report/taint_analyses.sql");
const GAPS: &str = include_str!("../../pipelines/report/taint_gaps.sql");

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct PathStep {
    pub words: String,
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Gap {
    apk_id: String,
    pub method: String,
    sources: u64,
    calls: u64,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Analysis {
    app: String,
    apk_id: String,
    source: String,
    depth: u32,
    methods: u64,
    reachable_methods: u64,
    pub shortfall: Option<String>,
    #[serde(default)]
    pub gaps: Vec<Gap>,
    /// How far it went, in a sentence.
    #[serde(default)]
    pub extent: String,
}

impl PathStep {
    pub fn in_words(&self) -> String {
        let name = self.method.split('(').next().unwrap_or_default();
        format!("{}, in {name}{}", self.words, self.line.map(|line| format!(":{line}")).unwrap_or_default())
    }
}

impl Source<'_> {
    /// By the id of a finding.
    pub(super) async fn taint_paths(&self) -> Result<HashMap<String, Vec<PathStep>>> {
        if self.lake.manifest.rows("taint_analyses") == 0 {
            return Ok(HashMap::new());
        }
        fetch_by(self.session_with_views().await?, "flow_id", PATHS).await
    }

    /// By app.
    pub async fn taint_analyses(&self) -> Result<HashMap<String, Vec<Analysis>>> {
        if self.lake.manifest.rows("taint_analyses") == 0 {
            return Ok(HashMap::new());
        }
        let mut gaps = fetch_by(&self.session, "apk_id", GAPS).await?;
        let mut analyses = fetch_by::<Analysis>(self.session_with_views().await?, "app", ANALYSES).await?;
        for analysis in analyses.values_mut().flatten() {
            let (reached, all) = (thousands(analysis.reachable_methods), count(analysis.methods, "method"));
            let file = analysis.source.rsplit('/').next().unwrap_or_default();
            analysis.extent = format!("{file}: its entry points reach {reached} of {all}, at k = {}.", analysis.depth);
            analysis.gaps = gaps.remove(&analysis.apk_id).unwrap_or_default();
        }
        Ok(analyses)
    }
}
