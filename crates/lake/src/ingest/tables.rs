//! Turns what the readers found into rows of the recorded tables.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use itertools::Itertools;
use tracelode_core::Result;
use tracelode_core::trace::Flags;

use super::identity::Identity;
use super::readers::JudgedRerun;
use super::recording::{Issue, Run, Screen};
use crate::row;
use crate::storage::{BatchBuilder, Row, TableDef, TableWriter, Transaction};

/// Appends rows to the tables of a transaction.
pub(super) struct Tables {
    pub lake: Transaction,
    open: BTreeMap<&'static str, (BatchBuilder, TableWriter)>,
}

impl Tables {
    pub fn new(lake: Transaction) -> Self {
        Tables { lake, open: BTreeMap::new() }
    }

    pub fn push(&mut self, table: &'static str, row: &Row<'_>) -> Result<()> {
        let (rows, writer) = match self.open.entry(table) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(slot) => {
                let schema = TableDef::schema_of(table);
                slot.insert((BatchBuilder::new(schema.clone()), self.lake.writer(schema)))
            }
        };
        rows.push(row)?.map_or(Ok(()), |batch| writer.write(&batch))
    }

    /// Closes the files. `before_append` can delete old rows without touching the new ones.
    pub fn finish(mut self, before_append: impl FnOnce(&mut Transaction) -> Result<()>) -> Result<Transaction> {
        before_append(&mut self.lake)?;
        for (table, (mut rows, mut writer)) in self.open {
            if let Some(batch) = rows.take()? {
                writer.write(&batch)?;
            }
            self.lake.append(table, writer.finish()?)?;
        }
        Ok(self.lake)
    }

    pub fn add_screen(&mut self, screen: &Screen) -> Result<()> {
        let (layout_id, layout) = (screen.id.hex(), &screen.layout);
        let layout_id = layout_id.as_str();
        let (width, height) = layout.extent();
        self.push(
            "layouts",
            row! {
                layout_id: layout_id, app: &screen.app, activity: &screen.activity, package: &screen.package,
                in_app: screen.in_app, width: width, height: height, widgets: layout.widgets().len(),
            },
        )?;
        for (idx, widget) in layout.widgets().iter().enumerate() {
            let ([x1, y1, x2, y2], is) = (widget.bounds, |flag: Flags| widget.flags.has(flag));
            let [class, resource_id, text, description] = layout.texts(widget);
            self.push(
                "widgets",
                row! {
                    layout_id: layout_id, app: &screen.app, idx: idx, parent: widget.parent, depth: widget.depth,
                    last_descendant: widget.end - 1, class: class, resource_id: resource_id,
                    text: text, description: description, x1: x1, y1: y1, x2: x2, y2: y2,
                    visible: is(Flags::VISIBLE), enabled: is(Flags::ENABLED), clickable: is(Flags::CLICKABLE),
                    long_clickable: is(Flags::LONG_CLICKABLE), scrollable: is(Flags::SCROLLABLE),
                    checkable: is(Flags::CHECKABLE), editable: is(Flags::EDITABLE), checked: is(Flags::CHECKED),
                    selected: is(Flags::SELECTED), focused: is(Flags::FOCUSED), password: is(Flags::PASSWORD),
                    double_clickable: is(Flags::DOUBLE_CLICKABLE), context_clickable: is(Flags::CONTEXT_CLICKABLE),
                    draggable: is(Flags::DRAGGABLE), expanded: is(Flags::EXPANDED), invalid: is(Flags::INVALID),
                },
            )?;
        }
        Ok(())
    }

    pub fn add_run(
        &mut self,
        run: &Run,
        identity: &Identity,
        source: &str,
        key: &str,
        arrival: Option<i64>,
    ) -> Result<()> {
        let (run_id, app, pairing) = (&identity.run_id, &run.subject.app, run.pairing.as_ref());
        let times = run.steps.iter().filter_map(|step| step.time);
        let screens = run.captures.iter().map(|capture| &capture.recorder_id).unique().count();
        self.push(
            "runs",
            row! {
                run_id: run_id, app: app, build: &run.subject.build, format: run.format, source: source,
                package: &run.subject.package, started_at: times.clone().min(), ended_at: times.max(),
                steps: run.steps.len(), screens: screens, strategy: &run.strategy, test: run.test.map(u64::from),
                origin: &run.origin, title: &run.title, arrival: arrival, pair_id: pairing.map(|it| it.id.as_str()),
                pair_side: pairing.map(|it| it.side.into_str()), pair_round: pairing.map(|it| it.round),
            },
        )?;
        self.push(
            "run_digests",
            row! {
                run_id: run_id, source: key, anchors: &identity.anchors, parts: identity.parts.as_slice(),
                log_parts: Some(identity.log_parts.as_slice()).filter(|parts| !parts.is_empty()),
                captures: run.captures.len(), screenshots: run.screenshots.len(), logs: run.logs.line_count(),
                crashes: run.logs.crashes.len(), requests: run.logs.requests.len(),
            },
        )?;
        for (seq, step) in run.steps.iter().enumerate() {
            let (event, widget) = (&step.event, step.event.widget.as_ref());
            self.push("steps", row! {
                run_id: run_id, app: app, seq: seq, kind: &event.kind, before_layout: step.before,
                after_layout: step.after, target: step.target.map(|(idx, _)| idx), text: &event.text,
                detail: &event.detail, lifecycle: event.lifecycle.map(<&str>::from), gap: step.gap.map(<&str>::from),
                target_match: step.target.map(|(_, how)| how), target_class: widget.map(|widget| &widget.class),
                target_resource_id: widget.map(|widget| &widget.resource_id),
                target_text: widget.and_then(|widget| widget.caption()), x: event.point.map(|(x, _)| x),
                y: event.point.map(|(_, y)| y), time: step.time, file: &step.file, url: &step.url,
                after_url: &step.after_url,
            })?;
        }
        for capture in &run.captures {
            self.push(
                "captures",
                row! {
                    run_id: run_id, app: app, file: &capture.file, recorder_id: &capture.recorder_id,
                    layout_id: capture.layout, time: capture.time,
                },
            )?;
        }
        for shot in &run.screenshots {
            self.push("screenshots", row! {
                run_id: run_id, app: app, seq: shot.step.map(|(seq, _)| seq), moment: shot.step.map(|(_, moment)| moment),
                layout_id: shot.layout, image_id: shot.image, file: &shot.file,
            })?;
        }
        Ok(())
    }

    pub fn add_rerun(&mut self, judged: &JudgedRerun) -> Result<()> {
        let JudgedRerun { id, rerun, build, source, steps, reproduced } = judged;
        self.push(
            "finding_reruns",
            row! {
                rerun_id: *id, app: &rerun.app, finding_id: &rerun.finding_id, run_id: &rerun.run_id, seq: rerun.seq,
                started_at: rerun.started, attempt: rerun.attempt, build: build, outcome: reproduced.into_str(),
                obstacle: reproduced.obstacle(), steps: *steps, source: source,
                control: rerun.control.map(|it| it.into_str()),
            },
        )
    }

    /// `run` is the id and the app of the run that the issue belongs to.
    pub fn add_issue(&mut self, issue: &Issue, run: Option<(&str, &str)>, folder: &str) -> Result<()> {
        self.push(
            "ingest_issues",
            row! {
                source: &issue.source, message: &issue.message, severity: issue.severity.name(), problem: issue.problem,
                run_id: run.map(|(run_id, _)| run_id), app: run.map(|(_, app)| app), folder: folder,
            },
        )
    }
}
