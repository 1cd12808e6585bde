//! The HTML report: pages that open from disk, with no scripts and nothing to fetch.

mod examples;
mod explanation;
mod graph;
mod overview;
mod page;
mod pictures;
pub(crate) mod replay;
mod specs;
mod specs_page;

use std::collections::HashMap;
use std::fs;
use std::hash::Hash;
use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) use self::explanation::{Explanation, Step, explain};
pub(crate) use self::overview::{AppOverview, overview};
pub(crate) use self::specs::load_specs;
pub(crate) use self::specs_page::{SpecsOverview, specs_overview};
use crate::error::Context;
use crate::lake::{Family, Snapshot, TableDef};
use crate::text::suggestion;
use crate::trace::Digest;
use crate::{Error, Result};

/// Apps past this many get a line in the overview and no section.
const MAX_DETAILED_APPS: usize = 40;

/// What to report on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Only these apps. If empty, all.
    pub apps: Vec<String>,
}

/// Writes `index.html` in `dir` and returns its path; for instruction traces, `specs.html` too.
///
/// A report that is up to date is left as it is.
pub async fn write(lake: &Snapshot, dir: &Path, options: &Options) -> Result<PathBuf> {
    let mut stamp = Digest::default();
    let versions = TableDef::all().iter().map(|table| lake.manifest.version(table.name));
    for part in versions.chain(options.apps.iter().cloned()) {
        stamp.text(part.as_str());
    }
    let outdated = outdated_tables(lake);
    let (stamp, path) =
        (stamp.text(crate::BUILD).number(outdated.len() as u64).finish().to_string(), dir.join("index.html"));
    let specs_path = lake.manifest.holds(Family::Calls).then(|| dir.join("specs.html"));
    if [&path].into_iter().chain(&specs_path).all(|page| has_stamp(page, &stamp)) {
        return Ok(path);
    }

    let session = crate::engine::session(lake)?;
    let mut apps = overview(&session).await?;
    if let Some(unknown) = options.apps.iter().find(|name| apps.iter().all(|app| app.app != **name)) {
        return Err(Error::Usage(format!(
            "the lake has no app `{unknown}`{}",
            suggestion(unknown, apps.iter().map(|app| app.app.as_str()))
        )));
    }
    apps.retain(|app| options.apps.is_empty() || options.apps.contains(&app.app));
    let detailed = options.apps.len().max(MAX_DETAILED_APPS);
    let (header, mut specs) = (page::Header { stamp: &stamp, outdated: &outdated }, None);
    if let Some(specs_path) = specs_path {
        let specs = specs.insert(specs_overview(&session).await?);
        publish(dir, &specs_path, &specs_page::render(&session, &header, specs).await?)?;
    }
    publish(dir, &path, &page::render(&session, &header, &apps, detailed, specs.as_ref()).await?)?;
    Ok(path)
}

fn has_stamp(page: &Path, stamp: &str) -> bool {
    let mut head = Vec::new();
    fs::File::open(page).and_then(|file| file.take(1024).read_to_end(&mut head)).is_ok()
        && String::from_utf8_lossy(&head).contains(stamp)
}

/// Writes aside and renames, so that a page with a stamp is always whole.
fn publish(dir: &Path, path: &Path, html: &str) -> Result<()> {
    fs::create_dir_all(dir).at(dir)?;
    let draft = dir.join(format!(".index.{}.draft", std::process::id()));
    let written = fs::write(&draft, html).and_then(|()| fs::rename(&draft, path));
    written.inspect_err(|_| drop(fs::remove_file(&draft))).at(path)
}

/// The built-in tables that are stale or were never computed, for the kinds of traces that the lake holds.
pub(crate) fn outdated_tables(lake: &Snapshot) -> Vec<String> {
    let names = TableDef::all().iter().filter(|table| lake.manifest.holds(table.family)).map(|table| table.name);
    names.filter(|name| lake.manifest.outdated(name).is_some()).map(str::to_owned).collect()
}

/// Groups rows, keeping their order within each group.
fn grouped<K: Hash + Eq, T>(rows: Vec<T>, key: impl Fn(&T) -> K) -> HashMap<K, Vec<T>> {
    let mut groups: HashMap<K, Vec<T>> = HashMap::new();
    for row in rows {
        groups.entry(key(&row)).or_default().push(row);
    }
    groups
}
