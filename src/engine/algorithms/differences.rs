//! `describe_findings` and `diff_layouts`, which compare a few chosen layouts in full.

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;
use tracelode_core::{Error, Result};
use tracelode_gui::anomaly::{Change, Shown, are_versions, changes, describe};
use tracelode_lake::ColumnType::{Bool, Int32, Text};
use tracelode_lake::{Columns, row};

use super::layouts::{MASKS, SCREEN_TYPES, WIDGETS, each_screen};
use super::schema;
use crate::engine::operator::{Algorithm, Call, Group, Input};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "describe_findings",
    about: "Puts a usual and an odd step into words. Gives `app`, `finding_id`, `usually` and `instead`.",
    keys: &["app"],
    inputs: &[
        SCREEN_TYPES,
        MASKS,
        WIDGETS,
        Input::of("finding_examples", "finding_id")
            .with(&[("usual_before", Text), ("usual_after", Text), ("odd_before", Text), ("odd_after", Text)])
            .called("examples")
            .ordered_by(&["finding_id"]),
    ],
    lookups: None,
    options: &[],
    output: || schema(&[("app", Text), ("finding_id", Text), ("usually", Text), ("instead", Text)]),
    run: describe_findings,
});

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "diff_layouts",
    about: "Lists the visible widgets in which pairs of layouts differ. Gives `app`, the pair, `change` (`added`, `removed` or `altered`), \
            `before_idx`, `after_idx`, `before_widget`, `after_widget`, and `alike`: whether the two are versions of one screen.",
    keys: &["app"],
    inputs: &[
        SCREEN_TYPES,
        MASKS,
        WIDGETS,
        Input::of("steps", "before_layout after_layout").called("pairs").ordered_by(&["before_layout", "after_layout"]),
    ],
    lookups: None,
    options: &[],
    output: || {
        schema(&[
            ("app", Text),
            ("before_layout", Text),
            ("after_layout", Text),
            ("change", Text),
            ("before_idx", Int32),
            ("after_idx", Int32),
            ("before_widget", Text),
            ("after_widget", Text),
            ("alike", Bool),
        ])
    },
    run: diff_layouts,
});

/// A widget with its strings.
const WIDGET_BYTES: usize = 256;

struct Loaded(FxHashMap<Id, Shown>);

impl Loaded {
    fn from(group: &mut Group<'_>) -> Result<Self> {
        let mut screens = FxHashMap::default();
        each_screen(group, |group, id, shown| {
            group.reserve(shown.layout.widgets().len() * WIDGET_BYTES)?;
            screens.insert(id, shown);
            Ok(())
        })?;
        Ok(Loaded(screens))
    }

    fn get(&self, layout_id: &str) -> Result<&Shown> {
        self.0
            .get(&Id::of(layout_id))
            .ok_or_else(|| Error::Failed(format!("layout `{layout_id}` is not among this app's layouts")))
    }
}

fn describe_findings(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let (app, screens) = (group.key(0), Loaded::from(group)?);
    while let Some(batch) = group.next(3)? {
        for (row, finding_id) in batch.texts("finding_id")?.iter().enumerate() {
            let screen = |column: &str| screens.get(batch.texts(column)?.value(row));
            let (usually, instead) = describe(
                (screen("usual_before")?, screen("usual_after")?),
                (screen("odd_before")?, screen("odd_after")?),
            );
            group.emit(row! { app: &app, finding_id: finding_id, usually: &usually, instead: &instead })?;
        }
    }
    Ok(())
}

fn diff_layouts(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let (app, screens) = (group.key(0), Loaded::from(group)?);
    while let Some(batch) = group.next(3)? {
        for (before_id, after_id) in batch.texts("before_layout")?.iter().zip(batch.texts("after_layout")?) {
            let (Some(before_id), Some(after_id)) = (before_id, after_id) else { continue };
            let (before, after) = (screens.get(before_id)?, screens.get(after_id)?);
            let changes = changes(before, after);
            let alike = are_versions(before, after, &changes);
            for change in changes {
                let (change, old, new) = match change {
                    Change::Removed(old) => ("removed", Some(old), None),
                    Change::Added(new) => ("added", None, Some(new)),
                    Change::Altered(old, new) => ("altered", Some(old), Some(new)),
                };
                group.emit(row! {
                    app: &app, before_layout: before_id, after_layout: after_id, change: change, before_idx: old, after_idx: new,
                    before_widget: &old.map(|idx| before.widget_name(idx)), after_widget: &new.map(|idx| after.widget_name(idx)), alike: alike,
                })?;
            }
        }
    }
    Ok(())
}
