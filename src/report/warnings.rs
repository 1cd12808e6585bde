//! What the lake's findings leave out, so that an empty list does not pass for a clean result.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use tracelode_core::Result;
use tracelode_core::text::suggestion;
use tracelode_gui::property::Spec;
use tracelode_lake::PropertyFile;
use tracelode_lake::settings::Cause;

use super::Source;
use super::apps::App;
use super::built_in::{BUILT_IN, WarningQuery};
use crate::engine::fetch;

const APPLIED: &str = include_str!("../../pipelines/report/applied_operations.sql");

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Warning {
    /// `None` if it is about no one app.
    pub app: Option<String>,
    pub cause: Cause,
    pub message: String,
}

impl Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.app.iter().try_for_each(|app| write!(out, "{app}: "))?;
        out.write_str(&self.message)
    }
}

pub(super) async fn load(source: &Source<'_>, apps: &[App]) -> Result<Vec<Warning>> {
    let lake = &source.lake.manifest;
    if lake.outdated("findings").is_some() {
        return Ok(Vec::new());
    }
    let has_rows = |table: &str| lake.rows(table) > 0 && lake.outdated(table).is_none();
    let mut warnings: Vec<Warning> = Vec::new();
    for WarningQuery { needs, unless_oracle, uses_views, query } in &BUILT_IN.warnings {
        if has_rows(needs) && !unless_oracle.as_ref().is_some_and(|oracle| lake.analyses.has_oracle(oracle)) {
            let session = if *uses_views { source.session_with_views().await? } else { &source.session };
            warnings.extend(fetch(session, query).await?);
        }
    }
    if !lake.analyses.property_files.is_empty() {
        let applied: Vec<Applied> = fetch(&source.session, APPLIED).await?;
        warnings.extend(lake.analyses.property_files.iter().flat_map(|file| unapplied(file, apps, &applied)));
    }
    for app in apps {
        let (cause, message) = match (app.judged.first(), source.options.floor) {
            (None, _) => {
                (Cause::NothingJudged, "no oracle has judged any of it; `tracelode analyze` runs them all".into())
            }
            _ if !app.has_evidence => (Cause::NothingJudged, format!("too little evidence: {}", app.headline)),
            (Some(first), Some(floor)) if !floor.is_met_by(first.judged, first.total) => {
                (Cause::BelowFloor, format!("judged {first}, and the floor is {floor}"))
            }
            _ => continue,
        };
        warnings.push(Warning { app: Some(app.app.clone()), cause, message });
    }
    Ok(warnings)
}

#[derive(Deserialize)]
struct Applied {
    app: String,
    file: Option<String>,
    operation: Option<String>,
}

/// A file that names no app need not fit every app, but it must fit one.
fn unapplied(file: &PropertyFile, apps: &[App], applied: &[Applied]) -> Vec<Warning> {
    let Ok(spec) = Spec::parse(&file.text) else { return Vec::new() };
    let name = file.path.rsplit('/').next().unwrap_or_default();
    if let Some(app) = file.app.as_ref().filter(|app| file.is_from_settings && apps.iter().all(|it| it.app != **app)) {
        // A job may well test only some of the apps in the settings.
        let is_misspelt = apps.iter().any(|it| it.app.eq_ignore_ascii_case(app));
        let hint = suggestion(app, apps.iter().map(|it| it.app.as_str()));
        let message = format!("the settings give {name} to an app `{app}`, which has no runs{hint}");
        return vec![Warning {
            app: None,
            cause: if is_misspelt { Cause::UnappliedProperty } else { Cause::AbsentApp },
            message,
        }];
    }
    let judged_in = |app: &App| -> BTreeSet<&str> {
        let own =
            applied.iter().filter(|it| it.app == app.app && it.file.as_ref().is_none_or(|path| *path == file.path));
        own.filter_map(|it| it.operation.as_deref()).collect()
    };
    let mut meant: Vec<&App> =
        apps.iter().filter(|it| it.runs > 0 && file.app.as_ref().is_none_or(|app| *app == it.app)).collect();
    if meant.iter().any(|app| !judged_in(app).is_empty()) {
        meant.retain(|app| !judged_in(app).is_empty());
    }
    let warning = |app: &App| {
        let judged = judged_in(app);
        let missed: Vec<&str> =
            spec.operations().map(|[name, ..]| name).filter(|name| !judged.contains(name)).collect();
        let what = match missed.as_slice() {
            [] => return None,
            _ if judged.is_empty() => format!("no operation of the property file could be judged ({name})"),
            _ => format!("these operations of the property file {name} were never judged: {}", missed.join(", ")),
        };
        let message = format!("{what}; `tracelode property check` shows why");
        Some(Warning { app: Some(app.app.clone()), cause: Cause::UnappliedProperty, message })
    };
    meant.into_iter().filter_map(warning).collect()
}
