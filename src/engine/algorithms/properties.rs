//! `check_properties`.

use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::array::RecordBatch;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracelode_core::trace::{Gap, Id};
use tracelode_core::{Error, Result};
use tracelode_gui::property::{CheckedStep, Crash, Event, RunChecker, Spec, finding_id};
use tracelode_lake::{BatchBuilder, Columns, PropertyFile, TableDef, get, row};

use super::gathered::Gathered;
use super::layouts::UNSORTED_WIDGETS;
use super::scenes::{Recent, Scenes};
use crate::engine::operator::{Algorithm, Call, Group, Input, Setting};

/// So many batches of steps are checked at once for each thread, in so many shares.
const BATCHES_PER_THREAD: usize = 4;
const SHARES_PER_THREAD: usize = 16;

inventory::submit!(Algorithm {
    module: module_path!(),
    name: "check_properties",
    about: "Recognises the operations of a property file, whose text is `spec`, or of several `files`, and holds the screens against a model \
            of the data. Gives the columns of `property_checks`.",
    keys: &["app"],
    inputs: &[
        UNSORTED_WIDGETS,
        Input::of("crashes", "run_id seq stack_id exception").ordered_by(&["run_id", "seq", "stack_id", "exception"]),
        Input::of("steps", "run_id seq kind lifecycle target text detail gap before_layout after_layout")
            .ordered_by(&["run_id", "seq"]),
    ],
    lookups: None,
    options: &[Setting::Text("spec"), Setting::Text("files")],
    output: || TableDef::schema_of("property_checks"),
    run,
});

/// Of one app against one file.
struct Checking {
    app: String,
    file: Option<String>,
    spec: Arc<Spec>,
    scenes: Scenes,
    crashes: Arc<FxHashMap<(Id, i32), Crash>>,
    /// One for each of rayon's threads, and the first for the operator's own.
    recent: Vec<Mutex<Recent>>,
}

struct Run {
    id: String,
    /// Those that have been read, and not checked yet.
    steps: Vec<RecordBatch>,
    /// Whether no more are to come.
    is_whole: bool,
    next_seq: Option<i32>,
    checker: RunChecker,
}

/// The files for an app, each with its path if it has one.
fn specs(app: &str, call: &Call) -> Result<Vec<(Option<String>, Arc<Spec>)>> {
    let files: Vec<PropertyFile> = call.json("files")?;
    let given = Some(call.text("spec")).filter(|text| !text.is_empty());
    if given.is_none() && files.is_empty() {
        return Err(Error::Usage("it needs a property file; give one with --set spec=FILE".into()));
    }
    let mut specs: Vec<(Option<String>, Arc<Spec>)> = Vec::new();
    let kept = files.iter().filter(|file| file.app.as_ref().is_none_or(|own| own == app));
    for (path, text) in kept.map(|file| (Some(file.path.clone()), file.text.as_str())).chain(given.map(|it| (None, it)))
    {
        let spec =
            Spec::parse(text).map_err(|it| Error::Usage(format!("{}:{it}", path.as_deref().unwrap_or("spec"))))?;
        if spec.is_for(app) && specs.iter().all(|(known, _)| *known != path) {
            specs.push((path, spec.into()));
        }
    }
    Ok(specs)
}

fn run(group: &mut Group<'_>, call: &Call) -> Result<()> {
    let (app, threads) = (group.key(0), rayon::current_num_threads());
    let specs = specs(&app, call)?;
    if specs.is_empty() {
        return Ok(());
    }
    let gathered = Arc::new(Gathered::read(group, 0, specs.iter().any(|(_, spec)| spec.reads_bounds()))?);
    let crashes = Arc::new(crashes(group)?);
    let checking = |(file, spec): (Option<String>, Arc<Spec>)| {
        let scenes = Scenes::new(Arc::clone(&spec), Arc::clone(&gathered));
        let recent = (0..=threads).map(|_| Mutex::default()).collect();
        (Checking { app: app.clone(), file, spec, scenes, crashes: Arc::clone(&crashes), recent }, Vec::new())
    };
    let (mut files, mut reserved): (Vec<(Checking, Vec<Run>)>, _) = (specs.into_iter().map(checking).collect(), 0);
    loop {
        let batches = std::iter::from_fn(|| group.next(2).transpose()).take(BATCHES_PER_THREAD * threads);
        let batches = batches.collect::<Result<Vec<RecordBatch>>>()?;
        let is_last = batches.len() < BATCHES_PER_THREAD * threads;
        for (checking, runs) in &mut files {
            checking.deal(&batches, runs)?;
            runs.last_mut().into_iter().for_each(|run| run.is_whole |= is_last);
            let share = runs.len().div_ceil(SHARES_PER_THREAD * threads).max(1);
            for checks in runs.par_chunks_mut(share).with_max_len(1).map(|it| checking.check(it)).collect::<Vec<_>>() {
                checks?.into_iter().try_for_each(|batch| group.emit_batch(batch))?;
            }
            runs.retain(|run| !run.is_whole);
        }
        let recent = files.iter().flat_map(|(checking, _)| &checking.recent);
        let held: usize = recent.map(|it| it.lock().unwrap_or_else(PoisonError::into_inner).bytes).sum();
        group.reserve(held.saturating_sub(reserved))?;
        reserved = reserved.max(held);
        if is_last {
            return Ok(());
        }
    }
}

fn crashes(group: &mut Group<'_>) -> Result<FxHashMap<(Id, i32), Crash>> {
    let mut crashes = FxHashMap::default();
    for batch in group.collect(1)? {
        let (runs, seqs) = (batch.texts("run_id")?, batch.ints("seq")?);
        let (stacks, exceptions) = (batch.texts("stack_id")?, batch.texts("exception")?);
        for (row, seq) in seqs.iter().enumerate().filter_map(|(row, seq)| Some((row, seq?))) {
            let crash = || Crash { stack_id: stacks.value(row).into(), exception: exceptions.value(row).into() };
            crashes.entry((Id::of(runs.value(row)), seq)).or_insert_with(crash);
        }
    }
    Ok(crashes)
}

impl Checking {
    /// Deals the next batches of steps to `runs`. Only the last run can be left open.
    fn deal(&self, batches: &[RecordBatch], runs: &mut Vec<Run>) -> Result<()> {
        for batch in batches {
            let (ids, mut start) = (batch.texts("run_id")?, 0);
            while start < batch.num_rows() {
                let id = ids.value(start);
                let steps =
                    batch.slice(start, (start..batch.num_rows()).take_while(|&row| ids.value(row) == id).count());
                start += steps.num_rows();
                match runs.last_mut() {
                    Some(run) if run.id == id => run.steps.push(steps),
                    last => {
                        last.into_iter().for_each(|run| run.is_whole = true);
                        let checker = RunChecker::new(Arc::clone(&self.spec));
                        runs.push(Run { id: id.into(), steps: vec![steps], is_whole: false, next_seq: None, checker });
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives the rows of the checks that their steps decide.
    fn check(&self, runs: &mut [Run]) -> Result<Vec<RecordBatch>> {
        let recent = &self.recent[rayon::current_thread_index().map_or(0, |nth| nth + 1) % self.recent.len()];
        let mut recent = recent.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut rows, mut batches) = (BatchBuilder::new(TableDef::schema_of("property_checks")), Vec::new());
        let (spec, app) = (&*self.spec, &self.app);
        for run in runs {
            std::mem::take(&mut run.steps).iter().try_for_each(|steps| self.follow(run, steps, &mut recent))?;
            if run.is_whole {
                run.checker.finish();
            }
            for check in run.checker.checks() {
                let finding_id = check.signature(spec).map(|signature| finding_id(app, signature));
                let (expected, shown) = check.expected_and_shown().unzip();
                let assertion = check.assertion().and_then(|assertion| serde_json::to_string(assertion).ok());
                batches.extend(rows.push(row! {
                    app: app, run_id: &run.id, first_seq: check.first_seq, seq: check.seq, operation: check.operation(spec),
                    kind: check.kind(spec), data: check.data(spec), item: check.item.as_deref(), text: check.text.as_deref(),
                    awkward: check.awkward.map(|it| it.into_str()), verdict: check.verdict(), reason: check.reason(),
                    violation: check.violation(), model: &check.model, expected: expected, shown: shown,
                    summary: &check.summary(spec), finding_id: &finding_id, layout_id: check.scene.as_deref(),
                    file: &self.file, field: check.field(spec), assertion: &assertion,
                })?);
            }
        }
        batches.extend(rows.take()?);
        Ok(batches)
    }

    fn follow(&self, run: &mut Run, batch: &RecordBatch, recent: &mut Recent) -> Result<()> {
        let (run_id, seqs, targets) = (Id::of(&run.id), batch.ints("seq")?, batch.ints("target")?);
        let [kinds, lifecycles, gaps, texts, details] =
            batch.all_texts(["kind", "lifecycle", "gap", "text", "detail"])?;
        let sides = batch.all_texts(["before_layout", "after_layout"])?;
        for row in 0..batch.num_rows() {
            let (seq, target) = (seqs.value(row), get(targets, row).and_then(|idx| idx.try_into().ok()));
            let kind = get(lifecycles, row).unwrap_or(kinds.value(row));
            let event = Event::new(kind, target, get(texts, row), get(details, row));
            let [before, after] = sides.map(|ids| get(ids, row).map(|id| self.scenes.get(id, recent)).transpose());
            let is_after_loss =
                run.next_seq.is_some_and(|next| next != seq) || get(gaps, row) == Some(Gap::LostEvent.into_str());
            let crash = self.crashes.get(&(run_id, seq)).cloned();
            run.checker.push(CheckedStep { seq, event, before: before?, after: after?, is_after_loss, crash });
            run.next_seq = Some(seq.saturating_add(1));
        }
        Ok(())
    }
}
