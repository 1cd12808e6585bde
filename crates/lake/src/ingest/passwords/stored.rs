//! Conceals passwords in rows that are written already: in a lake from format version 1, and where one
//! recording repeats the password that was typed in another.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use arrow::array::{Array, RecordBatch, StringArray};
use tracelode_core::secrets::{Blackout, Secrets};
use tracelode_core::trace::{Flags, Id, WidgetRef};
use tracelode_core::{Context, Result};

use super::pictures::black_out;
use super::search::Search;
use crate::ingest::recording::Subject;
use crate::storage::{Columns, DataFile, Transaction, apps_of, get};

/// The columns that hold words of an app, in which that app's passwords are concealed.
const OF_APP: [(&str, &[&str]); 4] = [
    ("layouts", &["activity"]),
    ("widgets", &["resource_id", "text", "description"]),
    ("steps", &["text", "detail", "target_resource_id", "target_text", "url", "after_url"]),
    ("requests", &["url"]),
];
/// And those that may hold words of any app.
const OF_ANY_APP: [(&str, &[&str]); 8] = [
    ("runs", &["origin", "title"]),
    ("logs", &["tag", "message"]),
    ("crashes", &["thread", "exception", "message", "frame", "stack"]),
    ("ingest_issues", &["message"]),
    ("finding_reruns", &["obstacle"]),
    ("minimize_replays", &["detail"]),
    ("minimized_traces", &["goal", "expected", "got", "assertion", "widgets"]),
    ("minimized_steps", &["text", "action", "screen", "target_resource_id", "target_text", "widgets"]),
];

/// Passwords, by app.
#[derive(Default)]
pub(in crate::ingest) struct Found(BTreeMap<String, Secrets>);

impl Found {
    pub fn add(&mut self, app: &str, secrets: &Secrets) {
        self.0.entry(app.to_owned()).or_default().extend(secrets);
    }

    pub fn extend(&mut self, other: &Found) {
        other.0.iter().for_each(|(app, secrets)| self.add(app, secrets));
    }
}

/// For the end of an ingest. `given` are the secrets of the settings.
pub(in crate::ingest) fn conceal_after_ingest(lake: &mut Transaction, found: &Found, given: &Secrets) -> Result<()> {
    conceal(lake, found, given, &|lake, table, file| lake.has_added(table, file))?;
    if found.0.is_empty() {
        return Ok(());
    }
    // An earlier run of the app, or a log that named none, may show what only now turns out to be a password.
    let (apps, before) =
        (found.0.keys().cloned().chain([Subject::UNKNOWN_APP.into()]).collect(), lake.manifest().clone());
    let may_show_it = |lake: &Transaction, table: &str, file: &DataFile| {
        let has_app =
            || lake.folder().files_of(table, std::slice::from_ref(file), &apps).map_or(true, |it| !it.is_empty());
        !lake.has_added(table, file) && has_app()
    };
    conceal(lake, found, &Secrets::default(), &may_show_it)?;
    if lake.manifest().tables != before.tables {
        lake.empty_stale_tables()?;
    }
    Ok(())
}

/// Conceals `given` and all that was typed into password fields, and empties the tables that were computed from them.
/// Returns the names of the tokens.
pub fn conceal_passwords(lake: &mut Transaction, given: &Secrets) -> Result<BTreeSet<String>> {
    let found = search(lake, given)?;
    conceal(lake, &found, given, &|_, _, _| true)?;
    lake.empty_stale_tables()?;
    lake.mark_free_of_passwords();
    Ok(found.0.values().flat_map(Secrets::names).map(str::to_owned).collect())
}

pub fn holds_passwords(lake: &Transaction) -> Result<bool> {
    Ok(!search(lake, &Secrets::default())?.0.is_empty())
}

fn bounds(batch: &RecordBatch) -> Result<impl Fn(usize) -> [i32; 4]> {
    let edges = [batch.ints("x1")?, batch.ints("y1")?, batch.ints("x2")?, batch.ints("y2")?];
    Ok(move |row| edges.map(|edge| edge.value(row)))
}

fn search(lake: &Transaction, given: &Secrets) -> Result<Found> {
    let mut activities: HashMap<Id, String> = HashMap::new();
    lake.scan("layouts", &["layout_id", "activity"], |batch| {
        let pairs = batch.texts("layout_id")?.iter().zip(batch.texts("activity")?);
        activities.extend(pairs.filter_map(|(id, activity)| Some((Id::of(id?), activity?.to_owned()))));
        Ok(())
    })?;
    let mut searches: BTreeMap<String, Search> = BTreeMap::new();
    // A field may have been stored revealed before it was stored flagged, so the flagged ones go first.
    for wanted in [Flags::PASSWORD, Flags::EDITABLE] {
        lake.scan("widgets", &[], |batch| {
            let (ids, places, bounds) = (batch.texts("layout_id")?, batch.ints("idx")?, bounds(batch)?);
            let texts =
                [batch.texts("class")?, batch.texts("resource_id")?, batch.texts("text")?, batch.texts("description")?];
            let (is_password, is_editable) = (batch.bools("password")?, batch.bools("editable")?);
            for (row, app) in apps_of(batch).enumerate() {
                let flags = Flags::PASSWORD.when(is_password.value(row)) | Flags::EDITABLE.when(is_editable.value(row));
                if flags.has(wanted) {
                    let widget =
                        WidgetRef { parent: None, texts: texts.map(|it| get(it, row)), bounds: bounds(row), flags };
                    let (layout, idx) = (Id::of(ids.value(row)), places.value(row).unsigned_abs() as usize);
                    let search = searches.entry(app.to_owned()).or_insert_with(|| Search::new(given));
                    search.widget(layout, activities.get(&layout).map(String::as_str), idx, widget);
                }
            }
            Ok(())
        })?;
    }
    lake.scan("steps", &[], |batch| {
        let (layouts, targets, texts) = (batch.texts("before_layout")?, batch.ints("target")?, batch.texts("text")?);
        let (ids, shown) = (batch.texts("target_resource_id")?, batch.texts("target_text")?);
        for (row, app) in apps_of(batch).enumerate() {
            let search = searches.entry(app.to_owned()).or_insert_with(|| Search::new(given));
            let named = [None, get(ids, row), get(shown, row).filter(|_| targets.is_null(row)), None];
            let named = WidgetRef { parent: None, texts: named, bounds: [0; 4], flags: Flags::default() };
            let target = get(targets, row).map(|idx| idx.unsigned_abs() as usize);
            search.step(get(layouts, row).map(Id::of), target, Some(named), get(texts, row));
        }
        Ok(())
    })?;
    let concealed = searches.into_iter().map(|(app, search)| (app, search.secrets));
    Ok(Found(concealed.filter(|(_, secrets)| !secrets.is_empty()).collect()))
}

type FileFilter<'a> = &'a dyn Fn(&Transaction, &str, &DataFile) -> bool;

fn conceal(lake: &mut Transaction, found: &Found, given: &Secrets, is_open: FileFilter<'_>) -> Result<()> {
    let mut all = given.clone();
    found.0.values().for_each(|secrets| all.extend(secrets));
    for (table, columns) in OF_ANY_APP.into_iter().filter(|_| !all.is_empty()) {
        let edit = |batch: &RecordBatch| concealed(batch, columns, |_| Some(&all), |_| {});
        lake.update(table, |lake, file| is_open(lake, table, file), edit)?;
    }
    if found.0.is_empty() {
        return Ok(());
    }
    let (blackouts, roots) = (RefCell::new(HashMap::<String, Blackout>::new()), RefCell::new(None));
    for (table, columns) in OF_APP {
        lake.update(
            table,
            |lake, file| is_open(lake, table, file),
            |batch| {
                let mut changed = Vec::new();
                let edited = concealed(batch, columns, |app| found.0.get(app), |row| changed.push(row))?;
                if table == "widgets" {
                    note_areas(batch, &changed, &mut roots.borrow_mut(), &mut blackouts.borrow_mut())?;
                }
                Ok(edited)
            },
        )?;
    }
    black_out(lake, &blackouts.into_inner())
}

/// `None` if no row has a secret. `changed` is told those that have.
fn concealed<'a>(
    batch: &RecordBatch,
    columns: &[&str],
    secrets_of: impl Fn(&str) -> Option<&'a Secrets>,
    mut changed: impl FnMut(usize),
) -> Result<Option<RecordBatch>> {
    let (mut arrays, mut has_any) = (batch.columns().to_vec(), false);
    let secrets: Vec<Option<&Secrets>> = apps_of(batch).map(secrets_of).collect();
    for &column in columns {
        let conceal = |(text, secrets): (Option<_>, &Option<&Secrets>)| {
            let conceal = if column.ends_with("resource_id") { Secrets::conceal_id } else { Secrets::conceal };
            text.map(|text| secrets.map_or(Cow::Borrowed(text), |secrets| conceal(secrets, text)))
        };
        let texts: Vec<Option<Cow<'_, str>>> = batch.texts(column)?.iter().zip(&secrets).map(conceal).collect();
        let rows: Vec<usize> = (0..texts.len()).filter(|&row| matches!(texts[row], Some(Cow::Owned(_)))).collect();
        if !rows.is_empty() {
            (arrays[batch.schema().index_of(column).context(column)?], has_any) =
                (Arc::new(StringArray::from_iter(texts)), true);
            rows.into_iter().for_each(&mut changed);
        }
    }
    has_any.then(|| RecordBatch::try_new(batch.schema(), arrays)).transpose().context("cannot conceal passwords")
}

/// `root` has the bounds of the last root, since a layout can go on in the next batch.
fn note_areas(
    widgets: &RecordBatch,
    changed: &[usize],
    root: &mut Option<[i32; 4]>,
    blackouts: &mut HashMap<String, Blackout>,
) -> Result<()> {
    let (ids, places, bounds) = (widgets.texts("layout_id")?, widgets.ints("idx")?, bounds(widgets)?);
    let changed = BTreeSet::from_iter(changed);
    for row in 0..widgets.num_rows() {
        if places.value(row) == 0 {
            *root = Some(bounds(row));
        }
        if changed.contains(&row) {
            blackouts.entry(ids.value(row).to_owned()).or_insert_with(|| Blackout::on(*root)).add(bounds(row));
        }
    }
    Ok(())
}
