//! Reads an app's recorded runs back from the lake.

use std::collections::BTreeMap;

use arrow::array::RecordBatch;
use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Capture, Id, Input};
use tracelode_core::{Error, Result};
use tracelode_device::App;
use tracelode_gui::explore::Strategy;
use tracelode_lake::{Columns, LayoutBuilder, Snapshot, WidgetRows, get};

pub(crate) struct PastRun {
    pub id: String,
    pub package: Option<String>,
    pub build: Option<String>,
    pub test: Option<u32>,
    /// Whether its events were chosen from screenshots.
    pub is_by_pixels: bool,
    /// By `seq`.
    pub steps: BTreeMap<i32, PastStep>,
}

pub(crate) struct PastStep {
    /// `None` if it is nothing that a device can be sent.
    pub input: Option<Input>,
    /// The same by its point, if it has one.
    pub at_point: Option<Input>,
    pub is_lifecycle: bool,
    pub has_gap: bool,
    pub before: Option<Id>,
    pub after: Option<Id>,
    /// What `after` had turned into by the next step, if it changed on its own.
    pub later: Option<Id>,
    has_screen_changed: bool,
    pub crashes: Vec<String>,
}

/// Which tables have the steps and their screens.
#[derive(Clone, Copy)]
pub(crate) enum Tables {
    Recorded,
    /// Those that the model was mined from, which may be inferred from screenshots.
    Modelled,
}

pub(crate) fn scan(lake: &Snapshot, table: &str, each: impl FnMut(&RecordBatch) -> Result<()>) -> Result<()> {
    lake.folder.scan(table, lake.manifest.files(table), &[], each)
}

pub(crate) fn text<'a>(batch: &'a RecordBatch, column: &str, row: usize) -> Option<&'a str> {
    get(batch.texts(column).ok()?, row)
}

/// The rows that are about `app`.
pub(crate) fn rows_of<'a>(batch: &'a RecordBatch, app: &'a str) -> Result<impl Iterator<Item = usize>> {
    let apps = batch.texts("app")?;
    Ok((0..batch.num_rows()).filter(move |&row| apps.value(row) == app))
}

pub fn apps(lake: &Snapshot) -> Result<Vec<String>> {
    let mut apps = std::collections::BTreeSet::new();
    scan(lake, "runs", |batch| batch.texts("app").map(|names| apps.extend(names.iter().flatten().map(str::to_owned))))?;
    Ok(apps.into_iter().collect())
}

fn test_of(runs: &RecordBatch, row: usize) -> Option<u32> {
    get(runs.counts("test").ok()?, row)?.try_into().ok()
}

/// The number of the app's latest `tracelode test`. Runs that are driven later join it, so as not to count as older.
pub(crate) fn latest_test(lake: &Snapshot, app: &str) -> Result<Option<u32>> {
    let mut latest = None;
    scan(lake, "runs", |batch| {
        latest = rows_of(batch, app)?.map(|row| test_of(batch, row)).fold(latest, Option::max);
        Ok(())
    })?;
    Ok(latest)
}

/// A web app is named after its host and path, which many apps on one machine share.
pub(crate) fn check_is_same_site(lake: &Snapshot, app: &App) -> Result<()> {
    let Some(site) = &app.site else { return Ok(()) };
    // A count of unread messages comes and goes.
    let words = |title: &str| String::from_iter(title.chars().filter(|c| c.is_alphabetic()));
    let mut titles = std::collections::BTreeSet::new();
    scan(lake, "runs", |batch| {
        titles.extend(rows_of(batch, &app.name)?.filter_map(|row| text(batch, "title", row)).map(str::to_owned));
        Ok(())
    })?;
    match titles.first().filter(|_| titles.iter().all(|title| words(title) != words(&site.title))) {
        Some(other) => Err(Error::Usage(format!(
            "the lake's app `{0}` has the title {other:?}, and the one at {1} has {2:?}; \
             name this one with --app, or give `--app {0}` if they are the same app",
            app.name, site.origin, site.title
        ))),
        None => Ok(()),
    }
}

/// Whether any run calls for the pipeline `pixels`: it was chosen from screenshots, or has nothing else.
pub fn has_blind_runs(lake: &Snapshot) -> Result<bool> {
    let mut has_any = false;
    if lake.manifest.rows("screenshots") > 0 {
        scan(lake, "runs", |batch| {
            let (steps, screens) = (batch.counts("steps")?, batch.counts("screens")?);
            let is_by_pixels = |row| text(batch, "strategy", row).is_some_and(Strategy::goes_by_pixels);
            let is_bare = |row| {
                steps.value(row) > 0
                    && screens.value(row) == 0
                    && matches!(text(batch, "format", row), Some("jsonl" | "screenshots"))
            };
            has_any |= (0..batch.num_rows()).any(|row| is_by_pixels(row) || is_bare(row));
            Ok(())
        })?;
    }
    Ok(has_any)
}

impl Tables {
    fn name(self, lake: &Snapshot, table: &'static str) -> &'static str {
        let stand_ins = lake.manifest.stand_ins();
        let is_current =
            matches!(self, Tables::Modelled) && stand_ins.first().is_some_and(|(_, it)| !lake.manifest.is_stale(it));
        stand_ins.iter().find(|(it, _)| is_current && *it == table).map_or(table, |(_, name)| name)
    }

    /// In order of their ids, which does not depend on how they were ingested.
    pub fn runs(self, lake: &Snapshot, app: &str) -> Result<Vec<PastRun>> {
        let mut runs: BTreeMap<String, PastRun> = BTreeMap::new();
        scan(lake, "runs", |batch| {
            for row in rows_of(batch, app)? {
                let [id, package, build] =
                    ["run_id", "package", "build"].map(|it| text(batch, it, row).map(str::to_owned));
                let id = id.unwrap_or_default();
                let is_by_pixels = text(batch, "strategy", row).is_some_and(Strategy::goes_by_pixels);
                runs.insert(
                    id.clone(),
                    PastRun { id, package, build, test: test_of(batch, row), is_by_pixels, steps: BTreeMap::new() },
                );
            }
            Ok(())
        })?;
        if runs.is_empty() {
            return Ok(Vec::new());
        }
        let is_inferred =
            if self.name(lake, "steps") == "steps" { FxHashSet::default() } else { inferred_runs(lake, app)? };
        scan(lake, self.name(lake, "steps"), |batch| {
            let (ids, seqs, targets) = (batch.texts("run_id")?, batch.ints("seq")?, batch.ints("target")?);
            let (xs, ys) = (batch.ints("x")?, batch.ints("y")?);
            for row in rows_of(batch, app)? {
                let Some(run) = runs.get_mut(ids.value(row)) else { continue };
                let text = |column| text(batch, column, row);
                let kind = text("lifecycle").or(text("kind")).unwrap_or_default();
                let target = get(targets, row).and_then(|idx| idx.try_into().ok());
                let at_point =
                    get(xs, row).zip(get(ys, row)).and_then(|point| Input::at_point(kind, point, text("detail")));
                // A device knows nothing of regions, and the widget under a blind tap may be a whole canvas.
                let is_blind = run.is_by_pixels || is_inferred.contains(ids.value(row));
                let aimed = || Input::of_step(kind, target.filter(|_| !is_blind), text("text"), text("detail"));
                let dragged = || Input::onto_point(kind, target?, get(xs, row).zip(get(ys, row))?);
                let step = PastStep {
                    input: at_point.clone().filter(|_| is_blind).or_else(aimed).or_else(dragged),
                    at_point,
                    has_gap: text("gap").is_some(),
                    is_lifecycle: text("lifecycle").is_some(),
                    before: text("before_layout").map(Id::of),
                    after: text("after_layout").map(Id::of),
                    later: None,
                    has_screen_changed: text("gap") == Some("screen_changed"),
                    crashes: Vec::new(),
                };
                run.steps.insert(seqs.value(row), step);
            }
            Ok(())
        })?;
        for run in runs.values_mut() {
            let mut later = None;
            for step in run.steps.values_mut().rev() {
                step.later = std::mem::replace(&mut later, step.before.filter(|_| step.has_screen_changed));
            }
        }
        scan(lake, "crashes", |batch| {
            let (ids, seqs, stacks) = (batch.texts("run_id")?, batch.ints("seq")?, batch.texts("stack")?);
            let in_app = batch.bools("in_app")?;
            for row in rows_of(batch, app)?.filter(|&row| in_app.value(row)) {
                let step = runs.get_mut(ids.value(row)).and_then(|run| run.steps.get_mut(&get(seqs, row)?));
                step.into_iter().for_each(|step| step.crashes.push(stacks.value(row).to_owned()));
            }
            Ok(())
        })?;
        Ok(runs.into_values().collect())
    }

    /// Calls `each` with every screen that the steps show, one at a time.
    pub fn each_screen<'a>(
        self,
        lake: &Snapshot,
        app: &str,
        steps: impl Iterator<Item = &'a PastStep>,
        mut each: impl FnMut(Id, Capture),
    ) -> Result<()> {
        let shown: FxHashSet<Id> = steps.flat_map(|step| [step.before, step.after, step.later]).flatten().collect();
        if shown.is_empty() {
            return Ok(());
        }
        let mut pending = FxHashMap::default();
        scan(lake, self.name(lake, "layouts"), |batch| {
            let (ids, in_app, sizes) = (batch.texts("layout_id")?, batch.bools("in_app")?, batch.ints("widgets")?);
            for row in rows_of(batch, app)?.filter(|&row| shown.contains(&Id::of(ids.value(row)))) {
                let [package, activity] = ["package", "activity"].map(|it| text(batch, it, row).map(str::to_owned));
                let (package, in_app) = (package.unwrap_or_default(), in_app.value(row));
                let screen = Capture { package, activity, in_app, ..Capture::default() };
                match usize::try_from(sizes.value(row)).unwrap_or(0) {
                    0 => each(Id::of(ids.value(row)), screen),
                    size => drop(pending.insert(Id::of(ids.value(row)), (screen, size, LayoutBuilder::default()))),
                }
            }
            Ok(())
        })?;
        scan(lake, self.name(lake, "widgets"), |batch| {
            let rows = WidgetRows::new(batch, true)?;
            for row in rows_of(batch, app)? {
                let (name, _) = rows.place(row);
                let id = Id::of(name);
                if pending.get_mut(&id).is_some_and(|(_, size, layout)| layout.push(&rows, row) == *size)
                    && let Some((screen, _, layout)) = pending.remove(&id)
                {
                    each(id, Capture { layout: layout.finish(name)?, ..screen });
                }
            }
            Ok(())
        })
    }
}

fn inferred_runs(lake: &Snapshot, app: &str) -> Result<FxHashSet<String>> {
    let mut runs = FxHashSet::default();
    scan(lake, "pixel_frames", |batch| {
        let (ids, is_inferred) = (batch.texts("run_id")?, batch.bools("is_inferred")?);
        runs.extend(rows_of(batch, app)?.filter(|&row| is_inferred.value(row)).map(|row| ids.value(row).to_owned()));
        Ok(())
    })?;
    Ok(runs)
}

pub(crate) fn steps(runs: &[PastRun]) -> impl Iterator<Item = &PastStep> {
    runs.iter().flat_map(|run| run.steps.values())
}
