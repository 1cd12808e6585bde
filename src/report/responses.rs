//! What the agent of `--strategy pixels` believes of each state's screenshot.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;

use crate::engine::fetch_by;

/// A region, in pixels of a screenshot that has this width and height.
#[derive(Deserialize, Serialize)]
pub(super) struct Response {
    layout_id: String,
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    width: i64,
    height: i64,
    responds: f64,
}

/// By the layout of a state, with each region after those around it.
pub(super) async fn load(session: &SessionContext, is_learned: bool) -> Result<HashMap<String, Vec<Response>>> {
    let query = include_str!("../../pipelines/report/responses.sql");
    if is_learned { fetch_by(session, "layout_id", query).await } else { Ok(HashMap::new()) }
}
