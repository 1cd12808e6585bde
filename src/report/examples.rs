//! A finding's usual and odd step, as four pictures with the changed widgets marked.

use std::collections::HashMap;

use datafusion::prelude::SessionContext;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;

use super::pictures::{Pictures, Rect};
use crate::engine::{fetch, fetch_by};

#[derive(Deserialize, Serialize)]
struct ExampleStep {
    finding_id: String,
    role: String,
    run_id: String,
    seq: i64,
    source: String,
    file: String,
    before_layout: String,
    after_layout: String,
    target: Option<usize>,
}

#[derive(Deserialize)]
struct Change {
    before_layout: String,
    after_layout: String,
    change: String,
    before_idx: Option<usize>,
    after_idx: Option<usize>,
    before_widget: Option<String>,
    after_widget: Option<String>,
    alike: bool,
}

#[derive(Serialize)]
struct Mark {
    /// `target`, `added`, `removed`, `altered` or `differs`.
    style: String,
    rect: Rect,
    title: String,
}

/// A picture with marks on it.
#[derive(Serialize)]
pub(super) struct Figure {
    picture: String,
    width: i64,
    height: i64,
    marks: Vec<Mark>,
}

#[derive(Serialize)]
pub(super) struct Example {
    step: ExampleStep,
    before: Option<Figure>,
    after: Option<Figure>,
}

impl Figure {
    pub fn plain(pictures: &Pictures, layout_id: &str, run_id: &str, seq: i64) -> Option<Self> {
        let picture = pictures.of(layout_id, run_id, seq)?;
        Some(Figure { picture: picture.id.clone(), width: picture.width, height: picture.height, marks: Vec::new() })
    }

    pub fn mark_target(&mut self, pictures: &Pictures, layout_id: &str, target: Option<usize>) {
        let mark = |rect| Mark { style: "target".into(), rect, title: "target: received the event".into() };
        self.marks.extend(target.and_then(|idx| pictures.rect(layout_id, idx)).map(mark));
    }
}

impl Change {
    /// The widget on one side of the change, and its name.
    fn side(&self, after: bool) -> Option<(usize, &str)> {
        let (idx, name) =
            if after { (self.after_idx, &self.after_widget) } else { (self.before_idx, &self.before_widget) };
        idx.zip(name.as_deref())
    }
}

/// The examples of each finding, the usual one first.
pub(super) async fn load(session: &SessionContext, pictures: &Pictures) -> Result<HashMap<String, Vec<Example>>> {
    let changes = fetch::<Change>(session, "SELECT * FROM report_changes ORDER BY before_idx, after_idx").await?;
    let changes =
        changes.into_iter().into_group_map_by(|change| (change.before_layout.clone(), change.after_layout.clone()));
    let between =
        |before: &str, after: &str| changes.get(&(before.to_owned(), after.to_owned())).map_or(&[][..], Vec::as_slice);
    let steps = fetch_by(session, "finding_id", "SELECT * FROM report_examples ORDER BY role DESC").await?;

    let examples = |steps: Vec<ExampleStep>| {
        let contrast = match steps.as_slice() {
            [usual, odd] => between(&usual.after_layout, &odd.after_layout),
            _ => &[],
        };
        let example = |step: ExampleStep| {
            let figure = |after: bool| {
                let layout_id = if after { &step.after_layout } else { &step.before_layout };
                let mut figure = Figure::plain(pictures, layout_id, &step.run_id, step.seq)?;
                let mut mark = |style: &str, widget: Option<(usize, &str)>| {
                    let placed = widget.and_then(|(idx, name)| Some((pictures.rect(layout_id, idx)?, name)));
                    figure.marks.extend(placed.map(|(rect, name)| Mark {
                        style: style.to_owned(),
                        rect,
                        title: format!("{style}: {name}"),
                    }));
                };
                for change in between(&step.before_layout, &step.after_layout) {
                    mark(&change.change, change.side(after));
                }
                // Two different screens differ in everything, and these marks would say nothing.
                for change in contrast.iter().filter(|change| after && change.alike) {
                    mark("differs", change.side(step.role == "odd"));
                }
                figure.mark_target(pictures, layout_id, step.target.filter(|_| !after));
                Some(figure)
            };
            Example { before: figure(false), after: figure(true), step }
        };
        steps.into_iter().map(example).collect()
    };
    Ok(steps.into_iter().map(|(finding_id, steps)| (finding_id, examples(steps))).collect())
}
