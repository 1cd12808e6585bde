//! Single pictures: of a finding that has no usual step to set against it, and of an app that has no model.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;

use super::examples::Figure;
use super::pictures::Pictures;
use crate::engine::fetch;

#[derive(Deserialize)]
struct Row {
    owner: String,
    caption: String,
    layout_id: String,
    run_id: String,
    seq: i64,
    target: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Scene {
    caption: String,
    figure: Figure,
}

/// By `finding_id`, or by app.
pub(super) async fn load(session: &SessionContext, pictures: &Pictures) -> Result<HashMap<String, Vec<Scene>>> {
    let mut scenes: HashMap<String, Vec<Scene>> = HashMap::new();
    for row in fetch::<Row>(session, "SELECT * FROM report_scenes ORDER BY position").await? {
        if let Some(mut figure) = Figure::plain(pictures, &row.layout_id, &row.run_id, row.seq) {
            figure.mark_target(pictures, &row.layout_id, row.target);
            scenes.entry(row.owner).or_default().push(Scene { caption: row.caption, figure });
        }
    }
    Ok(scenes)
}
