//! `check_laws`.

use std::collections::BTreeMap;

use datafusion::arrow::array::RecordBatch;
use rayon::prelude::*;
use tracelode_core::Result;
use tracelode_core::trace::{Capture, Id, Input as Event};
use tracelode_lake::{Columns, TableDef, get, row};
use tracelode_laws::{Check, Checker};

use super::gathered::{Gathered, Rebuilt};
use super::layouts::{PLACES, Place, WIDGETS_AS_SHOWN, read_places};
use crate::engine::operator::{Algorithm, Call, Group, Input};

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "check_laws",
    about: "Checks each step against the laws that every user interface keeps. Gives the columns of `law_checks`.",
    keys: &["app"],
    inputs: &[
        WIDGETS_AS_SHOWN,
        PLACES,
        Input::of("steps", "run_id seq kind lifecycle target text detail before_layout after_layout")
            .ordered_by(&["run_id", "seq"]),
    ],
    lookups: None,
    options: &[],
    output: || TableDef::schema_of("law_checks"),
    run,
});

const STEP_BYTES: usize = 192;

struct Screens {
    widgets: Gathered,
    places: BTreeMap<Id, Place>,
}

struct Run {
    id: String,
    steps: Vec<Recorded>,
}

struct Recorded {
    seq: i32,
    event: Option<Event>,
    before: Option<String>,
    after: Option<String>,
}

fn run(group: &mut Group<'_>, _: &Call) -> Result<()> {
    let app = group.key(0);
    let screens = Screens { widgets: Gathered::read(group, 0, true)?, places: read_places(group, 1)? };
    let (mut runs, mut reserved) = (Vec::new(), 0);
    loop {
        let batch = group.next(2)?;
        batch.iter().try_for_each(|batch| add_steps(batch, &mut runs))?;
        let held = runs.iter().map(|run| run.steps.len() * STEP_BYTES).sum::<usize>();
        group.reserve(held.saturating_sub(reserved))?;
        reserved = reserved.max(held);
        // The last run may go on in the next batch.
        let whole = Vec::from_iter(runs.drain(..runs.len().saturating_sub(batch.is_some().into())));
        let checked: Vec<Result<Vec<Check>>> = whole.par_iter().map(|run| screens.check(run)).collect();
        for (run, checks) in whole.iter().zip(checked) {
            checks?.iter().try_for_each(|check| emit(group, &app, &run.id, check))?;
        }
        if batch.is_none() {
            return Ok(());
        }
    }
}

fn add_steps(batch: &RecordBatch, runs: &mut Vec<Run>) -> Result<()> {
    let (seqs, targets) = (batch.ints("seq")?, batch.ints("target")?);
    let [ids, kinds, lifecycles, texts, details] =
        batch.all_texts(["run_id", "kind", "lifecycle", "text", "detail"])?;
    let sides = batch.all_texts(["before_layout", "after_layout"])?;
    for row in 0..batch.num_rows() {
        let (id, kind) = (ids.value(row), get(lifecycles, row).unwrap_or(kinds.value(row)));
        let target = get(targets, row).and_then(|idx| idx.try_into().ok());
        // No law asks where a drag ended.
        let drag = || Event::onto_point(kind, target?, (0, 0));
        let event = Event::of_step(kind, target, get(texts, row), get(details, row)).or_else(drag);
        let [before, after] = sides.map(|ids| get(ids, row).map(str::to_owned));
        let step = Recorded { seq: seqs.value(row), event, before, after };
        match runs.last_mut() {
            Some(run) if run.id == id => run.steps.push(step),
            _ => runs.push(Run { id: id.to_owned(), steps: vec![step] }),
        }
    }
    Ok(())
}

impl Screens {
    fn capture(&self, id: &str) -> Result<Capture> {
        let Place { activity, in_app } = self.places.get(&Id::of(id)).cloned().unwrap_or_default();
        Ok(Capture {
            activity,
            in_app,
            layout: self.widgets.rebuild(id, Rebuilt::default())?.layout,
            ..Capture::default()
        })
    }

    fn check(&self, run: &Run) -> Result<Vec<Check>> {
        let (mut checker, mut checks) = (Checker::default(), Vec::new());
        let mut last: Option<(i32, &str)> = None;
        for Recorded { seq, event, before, after } in &run.steps {
            let Some((before, after)) = before.as_deref().zip(after.as_deref()) else { continue };
            let shown = last.replace((*seq, after)).filter(|(last, _)| last.checked_add(1) == Some(*seq));
            // A step that was lost, or that has no screens, may have done anything.
            if shown.is_none() {
                checker = Checker::default();
            }
            if shown.is_none_or(|(_, shown)| shown != before) {
                checker.show(self.capture(before)?);
            }
            checks.extend(checker.step(*seq, event.clone(), self.capture(after)?));
        }
        Ok(checks)
    }
}

fn emit(group: &mut Group<'_>, app: &str, run_id: &str, check: &Check) -> Result<()> {
    let failure = check.failure.as_ref();
    let assertion = failure.and_then(|failure| serde_json::to_string(&failure.assertion).ok());
    group.emit(row! {
        app: app, run_id: run_id, seq: check.seq, law: check.law.name, is_convention: check.law.is_convention,
        site: &check.site, finding_id: &check.finding_id(app), held: failure.is_none(),
        symptom: failure.map(|_| check.law.symptom), expected: failure.map(|it| it.expected.as_str()),
        got: failure.map(|it| it.got.as_str()), assertion: &assertion,
    })
}
