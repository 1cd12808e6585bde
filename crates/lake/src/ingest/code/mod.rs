//! APKs and DEX files.

mod rows;

use rustc_hash::FxHashSet;
use tracelode_core::Result;
use tracelode_core::text::path_text;
use tracelode_core::trace::{Digest, Id};
use tracelode_formats::{Diagnostic, apk};

use super::arrivals::Arrivals;
use super::input::Input;
use super::recording::Issue;
use super::removal::remove_apks;
use super::summary::problems_of;
use super::tables::Tables;
use super::{Options, Summary};
use crate::storage::{Columns, Transaction, get};

/// The file is held in memory, whole.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// A file that has been read.
pub(super) struct Apk {
    pub source: String,
    /// `None` if it is of no use.
    content: Option<Content>,
    issues: Vec<Issue>,
}

struct Content {
    id: String,
    app: String,
    build: Option<String>,
    package: apk::Package,
}

impl Apk {
    pub fn read(file: &Input, options: &Options) -> Self {
        let parse = |bytes: Vec<u8>| {
            let package = apk::parse(&bytes).map_err(|cause| Diagnostic::skipped("damaged_apk", cause))?;
            let stem = || file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let app = options.app.clone().or(package.name.clone()).unwrap_or_else(stem);
            let build = options.build.clone().or(package.version.clone());
            let id = Digest::default().number(Id::of(&bytes).0).text(app.as_str()).text(build.as_deref()).finish();
            Ok(Content { id: id.to_string(), app, build, package })
        };
        let content = file.read(MAX_FILE_BYTES).map_err(|error| Diagnostic::of_error(&error)).and_then(parse);
        let (content, issues) = match content {
            Ok(content) => {
                let issue = |diagnostic: &String| Issue::missing("damaged_apk_part", &file.path, diagnostic.clone());
                let issues = content.package.diagnostics.iter().map(issue).collect();
                (Some(content), issues)
            }
            Err(diagnostic) => (None, vec![Issue::of(&file.path, diagnostic)]),
        };
        Apk { source: path_text(&file.path), content, issues }
    }
}

/// Those in the lake.
pub(super) struct Apks {
    /// Each as its id, its source and its build.
    known: Vec<(String, String, Option<String>)>,
    arrivals: Arrivals,
    replaced: FxHashSet<String>,
    met: FxHashSet<String>,
}

impl Apks {
    pub fn load(lake: &Transaction) -> Result<Self> {
        let mut known = Vec::new();
        lake.scan("apk_files", &["apk_id", "source", "build"], |batch| {
            let (ids, sources, builds) = (batch.texts("apk_id")?, batch.texts("source")?, batch.texts("build")?);
            let apk = |row| (ids.value(row).into(), sources.value(row).into(), get(builds, row).map(str::to_owned));
            known.extend((0..batch.num_rows()).map(apk));
            Ok(())
        })?;
        let (replaced, met) = Default::default();
        Ok(Apks { known, arrivals: Arrivals::load(lake, "apk_files")?, replaced, met })
    }

    /// Stores it if it is new, in place of the same build from its path. Returns the issues to store.
    pub fn add(&mut self, tables: &mut Tables, apk: Apk, summary: &mut Summary) -> Result<Vec<Issue>> {
        summary.add_problems(&problems_of(&apk.issues));
        let Some(content) = apk.content else { return Ok(apk.issues) };
        let older = self
            .known
            .iter()
            .filter(|(id, source, build)| *source == apk.source && *build == content.build && *id != content.id);
        let older: Vec<String> = older.map(|(id, ..)| id.clone()).collect();
        self.met.insert(content.id.clone());
        if self.known.iter().any(|(id, ..)| *id == content.id) {
            summary.apks[2] += 1;
        } else {
            summary.apks[usize::from(!older.is_empty())] += 1;
            summary.apk_instructions +=
                rows::add(tables, &content, &apk.source, self.arrivals.of(&content.app, content.build.as_deref()))?;
            self.known.push((content.id, apk.source, content.build));
        }
        self.replaced.extend(older);
        Ok(apk.issues)
    }

    pub fn finish(mut self, lake: &mut Transaction) -> Result<()> {
        self.replaced.retain(|id| !self.met.contains(id));
        remove_apks(lake, &self.replaced)
    }
}
