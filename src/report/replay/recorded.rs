//! Reads a finding's steps, and the screens that they were sent to, from the lake.

use std::collections::{HashMap, HashSet};

use datafusion::prelude::SessionContext;
use serde::Deserialize;

use crate::engine::{self, fetch, literal};
use crate::lake::Snapshot;
use crate::report::grouped;
use crate::{Error, Result};

#[derive(Deserialize)]
pub(super) struct RecordedStep {
    pub seq: i64,
    pub kind: String,
    before_layout: Option<String>,
    target: Option<usize>,
    pub text: Option<String>,
    pub detail: Option<String>,
    pub lifecycle: Option<String>,
    pub gap: Option<String>,
    pub target_class: Option<String>,
    pub target_resource_id: Option<String>,
    pub target_text: Option<String>,
    pub x: Option<i32>,
    pub y: Option<i32>,
    /// The size of its screen.
    pub width: Option<i32>,
    pub height: Option<i32>,
    pub state: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct RecordedWidget {
    layout_id: String,
    pub idx: usize,
    pub resource_id: Option<String>,
    pub text: Option<String>,
    pub description: Option<String>,
    pub x1: i32,
    pub y1: i32,
    pub x2: i32,
    pub y2: i32,
    pub visible: bool,
    pub editable: bool,
    password: bool,
}

pub(super) struct Recorded {
    pub finding_id: String,
    pub run_id: String,
    pub package: String,
    pub steps: Vec<RecordedStep>,
    layouts: HashMap<String, Vec<RecordedWidget>>,
    /// A field that shows its password for a while is no password field on that screen.
    password_ids: HashSet<String>,
}

#[derive(Deserialize)]
struct OddStep {
    run_id: String,
    seq: i64,
    app: String,
    package: String,
}

#[derive(Deserialize)]
struct Identifier {
    id: String,
}

impl Recorded {
    pub async fn load(lake: &Snapshot, finding: &str) -> Result<Self> {
        let session = engine::session(lake)?;
        let finding_id = finding_id(&session, finding).await?;
        let OddStep { run_id, seq, app, package } = odd_step(&session, &finding_id).await?;
        // Tools read more than text in a package's name, so it cannot be quoted for all of them.
        if !package.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')) {
            return Err(Error::Failed(format!("run {run_id} names no package to launch, only `{package}`")));
        }
        let (run, app, own) = (literal(&run_id), literal(&app), literal(&package));
        let since_launch = format!(
            "SELECT * FROM steps WHERE run_id = {run} AND seq <= {seq} AND seq >= (
                SELECT coalesce(max(seq), 0) FROM steps
                WHERE run_id = {run} AND seq <= {seq} AND lifecycle = 'launch'
                    AND (detail IS NULL OR strpos(detail || '/', {own} || '/') > 0))"
        );
        let steps = format!(
            "SELECT s.*, l.width, l.height, c.state FROM ({since_launch}) s
            LEFT JOIN layouts l ON l.layout_id = s.before_layout
            LEFT JOIN (SELECT layout_id, min(recorder_id) AS state FROM captures WHERE run_id = {run} GROUP BY 1) c
                ON c.layout_id = s.before_layout
            ORDER BY s.seq"
        );
        let widgets = format!("SELECT * FROM widgets WHERE layout_id IN (SELECT before_layout FROM ({since_launch}))");
        let password_ids = format!(
            "SELECT DISTINCT resource_id AS id FROM widgets WHERE app = {app} AND password AND resource_id <> ''"
        );
        Ok(Recorded {
            finding_id,
            run_id,
            package,
            steps: fetch(&session, &steps).await?,
            layouts: grouped(fetch::<RecordedWidget>(&session, &widgets).await?, |widget| widget.layout_id.clone()),
            password_ids: fetch::<Identifier>(&session, &password_ids).await?.into_iter().map(|row| row.id).collect(),
        })
    }

    /// The widgets that a step was sent to; none if that screen was not saved.
    pub fn screen(&self, step: &RecordedStep) -> &[RecordedWidget] {
        step.before_layout.as_ref().and_then(|layout| self.layouts.get(layout)).map_or(&[], Vec::as_slice)
    }

    pub fn widget(&self, step: &RecordedStep) -> Option<&RecordedWidget> {
        self.screen(step).iter().find(|widget| Some(widget.idx) == step.target)
    }

    pub fn aims_at_password(&self, step: &RecordedStep) -> bool {
        let is_listed = |id: &Option<String>| id.as_ref().is_some_and(|id| self.password_ids.contains(id));
        let is_password = |widget: &RecordedWidget| widget.password || is_listed(&widget.resource_id);
        is_listed(&step.target_resource_id)
            || match self.widget(step) {
                Some(widget) => is_password(widget),
                // Nothing says which field it was, so any on the screen may be.
                None => step.target_resource_id.is_none() && self.screen(step).iter().any(is_password),
            }
    }
}

async fn finding_id(session: &SessionContext, prefix: &str) -> Result<String> {
    let query = format!(
        "SELECT DISTINCT finding_id AS id FROM findings WHERE starts_with(finding_id, {}) ORDER BY 1 LIMIT 2",
        literal(prefix)
    );
    match fetch::<Identifier>(session, &query).await?.as_slice() {
        [] => Err(Error::Failed(format!(
            "no finding has an id that starts with `{prefix}`; see `tracelode sql 'SELECT finding_id, summary FROM findings'`"
        ))),
        [first, second] if first.id != prefix => Err(Error::Failed(format!(
            "`{prefix}` is the start of several findings, such as {} and {}; give more of it",
            first.id, second.id
        ))),
        [first, ..] => Ok(first.id.clone()),
    }
}

/// The finding's odd example, or else its earliest occurrence.
async fn odd_step(session: &SessionContext, finding_id: &str) -> Result<OddStep> {
    let id = literal(finding_id);
    let query = format!(
        "SELECT s.run_id, s.seq, r.app, coalesce(r.package, r.app) AS package
        FROM (SELECT 0 AS choice, run_id, seq FROM finding_examples WHERE finding_id = {id} AND role = 'odd'
            UNION ALL SELECT 1 AS choice, run_id, seq FROM occurrences WHERE finding_id = {id}) o
        JOIN steps s ON s.run_id = o.run_id AND s.seq = o.seq
        JOIN runs r ON r.run_id = s.run_id
        ORDER BY o.choice, s.time NULLS LAST, s.seq, s.run_id LIMIT 1"
    );
    fetch(session, &query).await?.pop().ok_or_else(|| {
        Error::Failed(format!(
            "finding {finding_id} has no step to replay: neither finding_examples nor occurrences names one that the lake holds"
        ))
    })
}
