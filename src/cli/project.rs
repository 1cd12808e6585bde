//! The lake and the settings that a command works with.

use std::path::{Path, PathBuf};

use tracelode_core::Result;
use tracelode_core::secrets::Secrets;
use tracelode_drive::explore::{offer_texts, read_texts};
use tracelode_lake::settings::Settings;
use tracelode_lake::{Lake, Snapshot};

use super::args::{Common, Tuning};
use super::terminal::Spinner;
use crate::engine::{Pipeline, fetch_texts, literal, session_over};
use crate::project;
use crate::report::older_builds;

/// Each takes an analysis of its runs.
const BUILDS_SEARCHED: usize = 5;

pub(super) struct Project {
    pub lake: PathBuf,
    pub settings: Settings,
}

/// Tells of a migration.
pub(super) fn open_lake(path: &Path) -> Result<Lake> {
    Lake::open(path, &Spinner::default())
}

impl Project {
    pub fn find(common: &Common) -> Result<Self> {
        let (lake, settings) = common.project()?;
        Ok(Project { lake, settings })
    }

    pub fn open(&self) -> Result<Lake> {
        open_lake(&self.lake)
    }

    pub fn open_or_create(&self) -> Result<Lake> {
        Lake::open_or_create(&self.lake, &Spinner::default())
    }

    /// Those of the settings, and those in their files of texts.
    pub fn all_secrets(&self) -> Result<Secrets> {
        let mut secrets = self.settings.secrets();
        for path in self.settings.apps.values().filter_map(|app| app.texts.as_ref()) {
            offer_texts(&read_texts(path)?, &mut secrets);
        }
        Ok(secrets)
    }

    pub fn tuned(&self, pipeline: Pipeline, tuning: &Tuning) -> Result<Pipeline> {
        project::configured(pipeline, &self.settings, tuning.seed, &tuning.assignments)
    }

    pub async fn view(&self, lake: &Lake, build: Option<&str>) -> Result<Snapshot> {
        project::view(lake, &self.settings, build, &Spinner::default()).await
    }

    /// The build to view for the finding with this id. A fix is confirmed by a finding that only an older build has.
    pub async fn build_with(&self, lake: &Lake, finding: Option<&str>) -> Result<Option<String>> {
        let Some(finding) = finding.filter(|id| !id.starts_with("trace-")) else { return Ok(None) };
        let older = older_builds(&lake.snapshot()?).await?;
        if older.is_empty() {
            return Ok(None);
        }
        let query =
            format!("SELECT finding_id FROM findings WHERE starts_with(finding_id, {}) LIMIT 1", literal(finding));
        for build in [None].into_iter().chain(older.iter().take(BUILDS_SEARCHED).map(Some)) {
            let view = self.view(lake, build.map(String::as_str)).await?;
            if !fetch_texts(&session_over(&view, &[])?, &query).await?.is_empty() {
                return Ok(build.cloned());
            }
        }
        Ok(None)
    }
}
