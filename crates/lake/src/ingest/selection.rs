//! Chooses among the runs and instruction recordings that a lake holds.

use std::path::{Path, PathBuf};

use arrow::array::{AsArray, TimestampMicrosecondArray};
use chrono::NaiveDateTime;
use tracelode_core::text::{count, path_text, suggestion};
use tracelode_core::{Error, Result};

use super::discover;
use crate::objects::{as_url, public_form};
use crate::storage::{Columns, Family, Folder, Manifest, get};

/// A GUI run or a recording of instructions.
pub struct Held {
    pub family: Family,
    pub id: String,
    pub source: String,
    pub app: Option<String>,
    pub build: Option<String>,
    /// Microseconds since 1970 on the recorder's local clock.
    pub ended_at: Option<i64>,
    /// The number of its steps or events.
    pub length: i64,
}

/// Chooses what passes every filter that is set.
pub struct Selection {
    /// Ids, or prefixes of one id each. Any of them may match.
    pub ids: Vec<String>,
    pub app: Option<String>,
    pub build: Option<String>,
    pub before: Option<NaiveDateTime>,
    pub source: Option<PathBuf>,
}

impl Selection {
    /// The path, as it is stored, if all that lies under it is chosen.
    pub(super) fn whole_source(&self) -> Option<String> {
        let is_whole = self.ids.is_empty() && self.app.is_none() && self.build.is_none() && self.before.is_none();
        self.source.as_deref().filter(|_| is_whole).map(as_stored)
    }

    /// What is chosen and what is not, by source. Choosing nothing is an error, unless it `may_be_empty`.
    pub fn split(&self, folder: &Folder, lake: &Manifest, may_be_empty: bool) -> Result<(Vec<Held>, Vec<Held>)> {
        let all = held(folder, lake)?;
        for prefix in &self.ids {
            match all.iter().filter(|held| held.id.starts_with(prefix)).count() {
                1 => {}
                0 => return Err(Error::Failed(format!("no run or recording has an id that starts with `{prefix}`"))),
                many => {
                    let many = count(many, "id");
                    return Err(Error::Failed(format!("`{prefix}` is the start of {many}; give more of it")));
                }
            }
        }
        let source = self.source.as_deref().map(as_stored);
        let before = self.before.map(|time| time.and_utc().timestamp_micros());
        let (chosen, others): (Vec<Held>, Vec<Held>) = all.into_iter().partition(|held| {
            (self.ids.is_empty() || self.ids.iter().any(|prefix| held.id.starts_with(prefix)))
                && (self.app.is_none() || self.app == held.app)
                && (self.build.is_none() || self.build == held.build)
                && before.is_none_or(|before| held.ended_at.is_some_and(|ended| ended < before))
                && source.as_ref().is_none_or(|source| Path::new(&held.source).starts_with(source))
        });
        if chosen.is_empty() && !may_be_empty {
            let apps = || others.iter().filter_map(|held| held.app.as_deref());
            let unknown = self.app.as_deref().filter(|app| apps().all(|known| known != *app));
            let hint = unknown.map(|app| suggestion(app, apps())).unwrap_or_default();
            return Err(Error::Failed(format!(
                "no run or recording matches{hint}; see the tables runs and call_recordings"
            )));
        }
        Ok((chosen, others))
    }
}

/// A path as ingest stored it, though it may have been deleted since.
fn as_stored(path: &Path) -> String {
    if let Some(url) = as_url(path) {
        return public_form(url);
    }
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolve = |part: &Path| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?));
    let resolved = path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone());
    path_text(&discover::resolve(&resolved.components().collect::<PathBuf>()))
}

pub(super) fn held(folder: &Folder, lake: &Manifest) -> Result<Vec<Held>> {
    let mut all = Vec::new();
    let kinds = [
        (Family::Gui, "run_id", "steps"),
        (Family::Calls, "recording_id", "events"),
        (Family::Code, "apk_id", "instructions"),
    ];
    for (family, id, length) in kinds {
        if !lake.holds(family) {
            continue;
        }
        folder.scan(family.recordings(), lake.files(family.recordings()), &[], |batch| {
            let (ids, sources, lengths) = (batch.texts(id)?, batch.texts("source")?, batch.counts(length)?);
            // A recording of instructions has no app, build or time.
            let (apps, builds) = (batch.texts("app").ok(), batch.texts("build").ok());
            let ends = batch.typed::<TimestampMicrosecondArray>("ended_at", AsArray::as_primitive_opt).ok();
            all.extend((0..batch.num_rows()).map(|row| Held {
                family,
                id: ids.value(row).to_owned(),
                source: sources.value(row).to_owned(),
                app: apps.map(|apps| apps.value(row).to_owned()),
                build: builds.and_then(|builds| get(builds, row)).map(str::to_owned),
                ended_at: ends.and_then(|ends| get(ends, row)),
                length: lengths.value(row),
            }));
            Ok(())
        })?;
    }
    all.sort_by(|a, b| (&a.source, &a.id).cmp(&(&b.source, &b.id)));
    Ok(all)
}
