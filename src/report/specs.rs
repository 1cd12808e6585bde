//! The lake's specifications, as exports and comparisons take them.

use serde::Deserialize;
use tracelode_core::trace::{BaseModel, MethodName};
use tracelode_core::{Context, Error, Result};
use tracelode_flows::modelgen::BaseModels;
use tracelode_flows::specs::{Method, Specs};
use tracelode_lake::{Family, Snapshot};

use crate::engine::{fetch, session_over};

const METHODS: &str = "
    SELECT m.*, coalesce(s.invocations, 0) AS invocations, false AS has_base_model
    FROM (
        SELECT class, method, descriptor, bool_or(is_static) AS is_static, max(access) AS access,
            bool_and(is_synthetic) AS is_synthetic, max(sites) > 0 AS has_body
        FROM methods GROUP BY 1, 2, 3
    ) m LEFT JOIN spec_methods s USING (class, method, descriptor) ORDER BY 1, 2, 3";

const CLASSES: &str = "
    SELECT DISTINCT ON (class) class, access, superclass, interfaces FROM classes ORDER BY class, recording_id";

#[derive(Deserialize)]
struct ModelRow {
    method: String,
    rules: String,
}

/// An answer from specifications that are missing or old would pass for the truth.
pub(crate) fn require_specs(lake: &Snapshot) -> Result<()> {
    let root = &lake.folder;
    if !lake.manifest.holds(Family::Calls) {
        return Err(Error::Failed(format!("{root}: the lake has no instruction traces; see `tracelode record-jvm`")));
    }
    match lake.manifest.outdated("flow_specs") {
        Some(problem) => Err(Error::Failed(format!("{root}: {problem}: `tracelode run modelgen`"))),
        None => Ok(()),
    }
}

pub(crate) async fn load_specs(lake: &Snapshot, without_assumed: bool) -> Result<Specs> {
    require_specs(lake)?;
    let (session, mut models) = (session_over(lake, &[])?, BaseModels::built_in());
    for row in fetch::<ModelRow>(&session, "SELECT * FROM base_models ORDER BY source, line").await? {
        models.add(BaseModel::parse(&row.method, &row.rules).context("base_models")?);
    }
    let mut methods: Vec<Method> = fetch(&session, METHODS).await?;
    for Method { class, method, descriptor, has_base_model, .. } in &mut methods {
        let name = MethodName { class: class.clone(), method: method.clone(), descriptor: descriptor.clone() };
        *has_base_model = models.find(&name).is_some();
    }
    let condition = if without_assumed { "basis <> 'assumed'" } else { "true" };
    let flows = fetch(&session, &format!("SELECT * FROM flow_specs WHERE {condition} ORDER BY 1, 2, 3, 4, 5")).await?;
    Ok(Specs { methods, flows, classes: fetch(&session, CLASSES).await? })
}
