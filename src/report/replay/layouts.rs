//! Reads the screens of a replay.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
use serde::Deserialize;
use serde_json::Value;
use tracelode_core::trace::{Flags, Layout, Widget};
use tracelode_core::{Context, Result};

use crate::engine::fetch_by;

/// A row of `widgets`. Those of a trace that an earlier release minimized have no parent and no class.
#[derive(Deserialize)]
struct Row {
    parent: Option<usize>,
    class: Option<String>,
    resource_id: Option<String>,
    text: Option<String>,
    description: Option<String>,
    x1: i32,
    y1: i32,
    x2: i32,
    y2: i32,
    #[serde(flatten)]
    flags: HashMap<String, Value>,
}

fn layout_of(rows: Vec<Row>) -> Result<Layout> {
    let widget = |Row { parent, class, resource_id, text, description, x1, y1, x2, y2, flags }| {
        let given = |name: &str| flags.get(name).and_then(Value::as_bool);
        let each = Flags::NAMED.into_iter().map(|(name, flag, default)| flag.when(given(name).unwrap_or(default)));
        let flags = each.fold(Flags::default(), |all, one| all | one);
        Widget { parent, class, resource_id, text, description, bounds: [x1, y1, x2, y2], flags }
    };
    Layout::new(rows.into_iter().map(widget).collect()).context("a screen of the replay")
}

/// The layouts whose ids a query gives.
pub(super) async fn load(session: &SessionContext, ids: &str) -> Result<HashMap<String, Layout>> {
    let query = format!("SELECT * FROM widgets WHERE layout_id IN ({ids}) ORDER BY idx");
    fetch_by(session, "layout_id", &query).await?.into_iter().map(|(id, rows)| Ok((id, layout_of(rows)?))).collect()
}

pub(super) fn parse(json: &str) -> Result<Layout> {
    layout_of(serde_json::from_str(json).context("its JSON")?)
}
