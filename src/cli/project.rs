//! The lake and the settings that a command works with.

use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use tracelode_core::secrets::Secrets;
use tracelode_core::{Context, Error, Result};
use tracelode_drive::explore::{offer_texts, read_texts};
use tracelode_lake::ingest::conceal_passwords;
use tracelode_lake::settings::Settings;
use tracelode_lake::{Lake, PropertyFile, Snapshot};

use super::args::{Common, Tuning};
use super::terminal::{Spinner, say};
use crate::engine::{Pipeline, fetch, literal, read_properties, read_sources_and_sinks, session_over};
use crate::report::{judges_build, older_builds};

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

pub(super) fn property_file(path: &Path, app: Option<&str>) -> Result<PropertyFile> {
    let (text, _) = read_properties(path)?;
    // A pipe has no path to find it by again.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned()).display().to_string();
    Ok(PropertyFile { path, app: app.map(str::to_owned), text, is_from_settings: false })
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

    /// With what the settings add to it, and then what the flags set.
    pub fn tuned(&self, mut pipeline: Pipeline, tuning: &Tuning) -> Result<Pipeline> {
        if let Some(path) = &self.settings.path {
            let has_own_list = tuning.assignments.iter().any(|(name, _)| name == "sources_sinks");
            self.apply_settings(&mut pipeline, has_own_list)
                .at(path)
                .map_err(|error| Error::Usage(error.to_string()))?;
        }
        // A pipeline that makes no random choice has no seed to set.
        if let Some(seed) = tuning.seed.filter(|_| pipeline.has_parameter("seed")) {
            pipeline.set("seed", &seed.to_string())?;
        }
        tuning.assignments.iter().try_for_each(|(name, value)| pipeline.set(name, value))?;
        Ok(pipeline)
    }

    fn apply_settings(&self, pipeline: &mut Pipeline, has_own_list: bool) -> Result<()> {
        let Settings { pipelines, parameters, apps, .. } = &self.settings;
        let folder = self.settings.folder();
        if pipeline.has_findings() {
            let paths = apps.iter().flat_map(|(name, app)| app.properties.iter().map(move |path| (name, path)));
            let file = |(app, path): (&String, &PathBuf)| {
                Ok(PropertyFile { is_from_settings: true, ..property_file(path, Some(app))? })
            };
            pipeline.follow_settings(folder, pipelines, paths.map(file).collect::<Result<_>>()?)?;
        }
        for (name, value) in parameters {
            // One that only another pipeline has is no mistake.
            if pipeline.has_parameter(name) || pipeline.has_findings() && !Pipeline::is_built_in_parameter(name) {
                pipeline.set_from(folder, name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned))?;
            }
        }
        if pipeline.has_parameter("app_sources_sinks") {
            let lists = apps
                .iter()
                .filter(|_| !has_own_list)
                .filter_map(|(name, app)| Some((name, app.sources_sinks.as_ref()?)));
            let lists = lists.map(|(name, path)| Ok((name.clone(), read_sources_and_sinks(path)?.into())));
            let lists: serde_json::Map<String, serde_json::Value> = lists.collect::<Result<_>>()?;
            let json = if lists.is_empty() { String::new() } else { serde_json::Value::from(lists).to_string() };
            pipeline.set("app_sources_sinks", &json)?;
        }
        Ok(())
    }

    /// The lake as reports show it: about `build` or else the newest, and without passwords. If that is not how it is
    /// stored, it is computed for this command alone.
    pub async fn view(&self, lake: &Lake, build: Option<&str>) -> Result<Snapshot> {
        let stored = lake.snapshot()?;
        let has_passwords = stored.manifest.may_hold_passwords;
        if judges_build(&stored, build).await? && !has_passwords {
            return Ok(stored);
        }
        drop(stored);
        let spinner = Spinner::default();
        let (mut draft, mut pipeline) = (lake.begin(&spinner)?, Pipeline::of_lake());
        if has_passwords {
            say(&format!(
                "warning: {lake} may hold passwords from an earlier release; `tracelode lake forget --passwords` removes them"
            ));
            conceal_passwords(&mut draft, &self.settings.secrets())?;
        }
        pipeline.set("build", build.unwrap_or_default())?;
        let preview = pipeline.compute(None, draft, &spinner).await?.0.preview();
        judges_build(&preview, build).await.map(|_| preview)
    }

    /// The build to view for the finding with this id. A fix is confirmed by a finding that only an older build has.
    pub async fn build_with(&self, lake: &Lake, finding: Option<&str>) -> Result<Option<String>> {
        let Some(finding) = finding.filter(|id| !id.starts_with("trace-")) else { return Ok(None) };
        let older = older_builds(&lake.snapshot()?).await?;
        if older.is_empty() {
            return Ok(None);
        }
        let query =
            format!("SELECT 1 AS one FROM findings WHERE starts_with(finding_id, {}) LIMIT 1", literal(finding));
        for build in [None].into_iter().chain(older.iter().take(BUILDS_SEARCHED).map(Some)) {
            let view = self.view(lake, build.map(String::as_str)).await?;
            if !fetch::<IgnoredAny>(&session_over(&view, &[])?, &query).await?.is_empty() {
                return Ok(build.cloned());
            }
        }
        Ok(None)
    }
}

impl Tuning {
    /// The one that `--set build=NAME` asks for.
    pub fn build(&self) -> Option<&str> {
        self.assignments
            .iter()
            .rfind(|(name, _)| name == "build")
            .map(|(_, value)| value.as_str())
            .filter(|it| !it.is_empty())
    }
}
