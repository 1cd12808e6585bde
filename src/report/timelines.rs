//! A violation of a property, as the data model beside the screens that led up to it.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;

use super::examples::Figure;
use super::pictures::Pictures;
use crate::engine::fetch_by;

#[derive(Deserialize, Serialize)]
pub(super) struct Moment {
    owner: String,
    run_id: String,
    first_seq: i64,
    seq: i64,
    operation: Option<String>,
    item: Option<String>,
    text: Option<String>,
    verdict: String,
    reason: Option<String>,
    violation: Option<String>,
    model: Option<String>,
    expected: Option<String>,
    shown: Option<String>,
    layout_id: Option<String>,
    #[serde(skip_deserializing)]
    figure: Option<Figure>,
}

/// By `finding_id`.
pub(super) async fn load(session: &SessionContext, pictures: &Pictures) -> Result<HashMap<String, Vec<Moment>>> {
    let mut moments =
        fetch_by::<Moment>(session, "owner", "SELECT * FROM report_timelines ORDER BY seq, first_seq, verdict").await?;
    for moment in moments.values_mut().flatten() {
        moment.figure =
            moment.layout_id.as_ref().and_then(|id| Figure::plain(pictures, id, &moment.run_id, moment.seq));
    }
    Ok(moments)
}
