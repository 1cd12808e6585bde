//! The reports. The HTML one has pages that open from disk, with no scripts and nothing to fetch.

mod apps;
mod baseline;
mod builds;
mod built_in;
mod ci;
mod coverage;
mod crashes;
mod evidence;
mod examples;
mod explanation;
mod findings;
mod graph;
mod junit;
mod overview;
mod page;
mod pictures;
mod reach;
pub(crate) mod replay;
mod reporter;
mod reruns;
mod responses;
mod sarif;
mod scenes;
mod short_traces;
mod source;
mod specs;
mod specs_page;
mod taint;
mod templates;
mod timelines;
mod warnings;
mod written;

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use tracelode_core::text::suggestion;
use tracelode_core::trace::Digest;
use tracelode_core::{Error, Result};
use tracelode_lake::settings::{Floor, Settings};
use tracelode_lake::{Family, Snapshot, TableDef, TableStatus};

pub(crate) use self::baseline::Baseline;
pub(crate) use self::builds::{judges_build, older_builds};
pub(crate) use self::ci::CiFormat;
pub(crate) use self::explanation::{ChainLink, Explanation, explain};
pub(crate) use self::findings::{Finding, Findings, require_findings};
pub(crate) use self::overview::AppOverview;
pub(crate) use self::reporter::Reporter;
pub(crate) use self::reruns::Verdict;
use self::source::Source;
pub(crate) use self::specs::load_specs;
pub(crate) use self::specs_page::SpecsOverview;
pub(crate) use self::taint::Analysis;
pub(crate) use self::warnings::Warning;
pub(crate) use self::written::remove_reports;

/// What to report on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Only these apps. If empty, all.
    pub apps: Vec<String>,
    pub(crate) floor: Option<Floor>,
    pub(crate) baseline: Option<Baseline>,
}

impl Options {
    /// A baseline or a floor that is given counts in place of that of the settings.
    pub(crate) fn new(settings: &Settings, baseline: Option<&Path>, floor: Option<Floor>) -> Result<Self> {
        let baseline = match (baseline, &settings.baseline) {
            (Some(path), _) => Some(Baseline::read(path)?),
            // Without it every finding is new, so the gate is no weaker.
            (None, path) => path.as_deref().filter(|path| path.exists()).map(Baseline::read_or_start).transpose()?,
        };
        Ok(Options { apps: Vec::new(), floor: floor.or(settings.gate.min_judged), baseline })
    }
}

/// Writes `index.html` in `dir` and returns its path; for instruction traces, `specs.html` too.
///
/// A report that is up to date is left as it is.
pub async fn write(lake: &crate::lake::Snapshot, dir: &Path, options: &Options) -> crate::Result<PathBuf> {
    Ok(Reporter::new(&lake.0, options)?.write_html(dir).await?)
}

impl Reporter<'_> {
    /// As [`write`].
    pub async fn write_html(&self, dir: &Path) -> Result<PathBuf> {
        let (stamp, path) = (stamp(self.lake, self.options), dir.join("index.html"));
        let specs_path = self.lake.manifest.holds(Family::Calls).then(|| dir.join("specs.html"));
        if [&path].into_iter().chain(&specs_path).all(|page| has_stamp(page, &stamp)) {
            return Ok(path);
        }
        let index = self.index_page().await?;
        if let Some((specs_path, specs)) = specs_path.zip(self.specs().await?) {
            self.publish(&specs_path, &specs_page::render(&self.session, &self.header(), specs).await?)?;
        }
        self.publish(&path, &index)?;
        Ok(path)
    }

    /// The text of `index.html`.
    pub async fn index_page(&self) -> Result<String> {
        page::render(self, &self.header()).await
    }

    fn header(&self) -> templates::Header {
        templates::Header { stamp: stamp(self.lake, self.options), outdated: outdated_tables(self.lake) }
    }
}

/// `out`, or else the lake's own folder for reports.
pub(crate) fn folder(lake: &Snapshot, out: Option<&Path>) -> PathBuf {
    out.map_or_else(|| lake.folder.root().join(tracelode_lake::REPORT), Path::to_owned)
}

/// Whether `app` is among the `chosen`. If none are, all are.
fn is_chosen(chosen: &[String], app: &str) -> bool {
    chosen.is_empty() || chosen.iter().any(|wanted| wanted == app)
}

pub(crate) fn check_apps<'a>(chosen: &[String], known: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
    match chosen.iter().find(|wanted| known.clone().all(|app| app != *wanted)) {
        Some(unknown) => Err(Error::Usage(format!("the lake has no app `{unknown}`{}", suggestion(unknown, known)))),
        None => Ok(()),
    }
}

/// A hash of all that the pages depend on.
fn stamp(lake: &Snapshot, options: &Options) -> String {
    let mut stamp = Digest::default();
    let versions = TableDef::all().iter().map(|table| lake.manifest.version(table.name));
    for part in versions.chain(options.apps.iter().cloned()) {
        stamp.text(part.as_str());
    }
    stamp.text(options.baseline.as_ref().map(Baseline::to_string).as_deref());
    stamp
        .text(options.floor.map(|floor| floor.to_string()).as_deref())
        .text(format!("{:?}", lake.manifest.analyses).as_str());
    stamp.text(env!("FINGERPRINT_report")).number(outdated_tables(lake).len() as u64).finish().to_string()
}

fn has_stamp(page: &Path, stamp: &str) -> bool {
    let mut head = Vec::new();
    fs::File::open(page).and_then(|file| file.take(1024).read_to_end(&mut head)).is_ok()
        && String::from_utf8_lossy(&head).contains(stamp)
}

/// The built-in tables that are stale. Until there are findings, also those that `analyze` has yet to compute.
pub(crate) fn outdated_tables(lake: &Snapshot) -> Vec<String> {
    let lake = &lake.manifest;
    let is_outdated = |table: &&TableDef| match lake.status(table.name) {
        TableStatus::Stale => true,
        TableStatus::NotComputed => table.family != Family::Gui || lake.outdated("findings").is_some(),
        _ => false,
    };
    let needed = TableDef::all().iter().filter(|table| lake.holds(table.family) && !table.is_on_request);
    needed.filter(is_outdated).map(|table| table.name.to_owned()).collect()
}
