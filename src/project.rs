//! Applies a project's settings to pipelines, and to what reports show.

use std::path::{Path, PathBuf};

use tracelode_core::{Context, Error, Progress, Result};
use tracelode_lake::ingest::conceal_passwords;
use tracelode_lake::settings::Settings;
use tracelode_lake::{Lake, PropertyFile, Snapshot};

use crate::engine::{Pipeline, read_properties, read_sources_and_sinks};
use crate::report::judges_build;

pub(crate) fn property_file(path: &Path, app: Option<&str>) -> Result<PropertyFile> {
    let (text, _) = read_properties(path)?;
    // A pipe has no path to find it by again.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned()).display().to_string();
    Ok(PropertyFile { path, app: app.map(str::to_owned), text, is_from_settings: false })
}

/// With what the settings add to it, and then what the caller sets.
pub(crate) fn configured(
    mut pipeline: Pipeline,
    settings: &Settings,
    seed: Option<u64>,
    assignments: &[(String, String)],
) -> Result<Pipeline> {
    if let Some(path) = &settings.path {
        let has_own_list = assignments.iter().any(|(name, _)| name == "sources_sinks");
        apply_settings(settings, &mut pipeline, has_own_list)
            .at(path)
            .map_err(|error| Error::Usage(error.to_string()))?;
    }
    // A pipeline that makes no random choice has no seed to set.
    if let Some(seed) = seed.filter(|_| pipeline.has_parameter("seed")) {
        pipeline.set("seed", &seed.to_string())?;
    }
    assignments.iter().try_for_each(|(name, value)| pipeline.set(name, value))?;
    Ok(pipeline)
}

fn apply_settings(settings: &Settings, pipeline: &mut Pipeline, has_own_list: bool) -> Result<()> {
    let Settings { pipelines, parameters, apps, .. } = settings;
    let folder = settings.folder();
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
        let lists =
            apps.iter().filter(|_| !has_own_list).filter_map(|(name, app)| Some((name, app.sources_sinks.as_ref()?)));
        let lists = lists.map(|(name, path)| Ok((name.clone(), read_sources_and_sinks(path)?.into())));
        let lists: serde_json::Map<String, serde_json::Value> = lists.collect::<Result<_>>()?;
        let json = if lists.is_empty() { String::new() } else { serde_json::Value::from(lists).to_string() };
        pipeline.set("app_sources_sinks", &json)?;
    }
    Ok(())
}

/// The lake as reports show it: about `build` or else the newest, and without passwords. If that is not how it is
/// stored, it is computed for this command alone.
pub(crate) async fn view(
    lake: &Lake,
    settings: &Settings,
    build: Option<&str>,
    progress: &dyn Progress,
) -> Result<Snapshot> {
    let stored = lake.snapshot()?;
    let has_passwords = stored.manifest.may_hold_passwords;
    if judges_build(&stored, build).await? && !has_passwords {
        return Ok(stored);
    }
    drop(stored);
    let (mut draft, mut pipeline) = (lake.begin(progress)?, Pipeline::of_lake());
    if has_passwords {
        progress.note(&format!(
                "warning: {lake} may hold passwords from an earlier release; `tracelode lake forget --passwords` removes them"
            ));
        conceal_passwords(&mut draft, &settings.secrets())?;
    }
    pipeline.set("build", build.unwrap_or_default())?;
    let preview = pipeline.compute(None, draft, progress).await?.0.preview();
    judges_build(&preview, build).await.map(|_| preview)
}

/// The build that `--set build=NAME` asks for.
pub(crate) fn asked_build(assignments: &[(String, String)]) -> Option<&str> {
    assignments.iter().rfind(|(name, _)| name == "build").map(|(_, value)| value.as_str()).filter(|it| !it.is_empty())
}
