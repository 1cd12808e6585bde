//! The manifest: the one file that says which Parquet files make up the lake.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tracelode_core::trace::{Digest, Id};
use tracelode_core::{Context, Error, Result};

use super::apps::AppSet;
use super::{Analyses, CATALOG, TableDef};

/// The newest format that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    /// The release that made the commit, to name in a refusal by an older one.
    pub written_by: String,
    pub commit: u64,
    /// In a bucket, the random numbers of the writers of the last commits, the latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writers: Vec<u64>,
    pub tables: BTreeMap<String, Table>,
    #[serde(default)]
    pub analyses: Analyses,
    /// Whether it has passwords from format version 1, which stored them as they were typed.
    #[serde(default)]
    pub may_hold_passwords: bool,
    /// Of all the above, as this release writes it.
    #[serde(default)]
    pub checksum: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub files: Vec<DataFile>,
    /// Present on a table that a pipeline stage wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<StageRecord>,
    /// For earlier versions that a stage has read, the apps whose rows have changed since.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub changed_since: BTreeMap<String, AppSet>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataFile {
    pub name: String,
    pub rows: u64,
    pub bytes: u64,
    pub checksum: String,
    /// The checksum of each block, if the file has several.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub blocks: String,
    /// Present if the file holds all of one thread's events and no others, in order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    /// The first and the last of its apps by name, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub apps: Option<[String; 2]>,
}

/// What a stage's table was computed from, and a hash of what came out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageRecord {
    pub engine: String,
    pub query: String,
    pub parameters: BTreeMap<String, String>,
    /// The version of each table that the query read.
    pub inputs: BTreeMap<String, String>,
    /// Hash of the rows, whatever their order.
    pub content: String,
}

impl Manifest {
    pub fn empty() -> Self {
        Manifest {
            format_version: FORMAT_VERSION,
            written_by: concat!("tracelode ", env!("CARGO_PKG_VERSION")).to_owned(),
            commit: 0,
            writers: Vec::new(),
            tables: BTreeMap::new(),
            analyses: Analyses::default(),
            may_hold_passwords: false,
            checksum: String::new(),
        }
    }

    /// This content as the commit after `base`.
    pub(crate) fn after(&self, base: &Manifest) -> Self {
        let Manifest { format_version, written_by, .. } = Manifest::empty();
        Manifest {
            format_version,
            written_by,
            commit: base.commit + 1,
            writers: Vec::new(),
            checksum: String::new(),
            ..self.clone()
        }
    }

    fn digest(&self) -> serde_json::Result<String> {
        Ok(Id::of(serde_json::to_vec(&Manifest { checksum: String::new(), ..self.clone() })?).to_string())
    }

    pub(crate) fn to_bytes(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec_pretty(&Manifest { checksum: self.digest()?, ..self.clone() })
    }

    /// Reads the manifest; `None` if there is no such file.
    pub fn load(path: &Path) -> Result<Option<Self>> {
        match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => Self::parse(&other.at(path)?, &path.display().to_string()).map(Some),
        }
    }

    pub fn parse(bytes: &[u8], place: &str) -> Result<Self> {
        // A later format may change everything but these two fields.
        #[derive(Deserialize)]
        struct Header {
            format_version: u64,
            written_by: Option<String>,
        }
        let damaged = |cause: &dyn Display| {
            Error::Damaged(format!(
                "{place}: the lake's manifest is damaged: {cause}; `tracelode lake repair` restores it from its copy"
            ))
        };
        let header: Header = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        if header.format_version > FORMAT_VERSION.into() {
            return Err(Error::Failed(format!(
                "{place}: the lake has format version {}, written by {}; this release reads up to version {FORMAT_VERSION}, so upgrade tracelode",
                header.format_version,
                header.written_by.as_deref().unwrap_or("a later release"),
            )));
        }
        let manifest: Manifest = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        let is_unsealed = manifest.format_version == 1 && manifest.checksum.is_empty();
        if !is_unsealed && manifest.digest().context(place)? != manifest.checksum {
            return Err(damaged(&"its content has changed since it was written"));
        }
        // These names become paths, so they must not lead out of the lake.
        for (name, table) in &manifest.tables {
            if !is_table_name(name) || !table.files.iter().all(|file| is_part_name(&file.name)) {
                return Err(damaged(&format!("table {name:?} has a name or file that is not allowed")));
            }
        }
        Ok(manifest)
    }

    pub fn files(&self, table: &str) -> &[DataFile] {
        self.tables.get(table).map_or(&[], |table| &table.files)
    }

    pub fn rows(&self, table: &str) -> u64 {
        self.files(table).iter().map(|file| file.rows).sum()
    }

    /// The tables that took the place of recorded ones when the model was mined, each after the name that it took.
    pub fn stand_ins(&self) -> Vec<(&'static str, &'static str)> {
        let (tables, user) = (&CATALOG.stand_ins.tables, self.stage(&CATALOG.stand_ins.used_by));
        let is_used = tables.iter().any(|(_, stand_in)| user.is_some_and(|stage| stage.inputs.contains_key(stand_in)))
            && tables.iter().all(|(_, stand_in)| self.stage(stand_in).is_some());
        tables.iter().filter(|_| is_used).map(|(recorded, stand_in)| (recorded.as_str(), stand_in.as_str())).collect()
    }

    pub fn stage(&self, table: &str) -> Option<&StageRecord> {
        self.tables.get(table)?.stage.as_ref()
    }

    /// A hash that changes whenever the table's content does.
    pub fn version(&self, table: &str) -> String {
        if let Some(stage) = self.stage(table) {
            return stage.content.clone();
        }
        let mut digest = Digest::default();
        for file in self.files(table).iter().filter(|file| file.rows > 0) {
            digest.text(file.checksum.as_str());
        }
        digest.finish().to_string()
    }

    /// The version of the table that each stage which reads it was computed from.
    pub fn readers_of(&self, table: &str) -> impl Iterator<Item = &String> {
        self.tables.values().filter_map(move |reader| reader.stage.as_ref()?.inputs.get(table))
    }

    /// The apps whose rows differ from those of an earlier version of the table; `None` if any may.
    pub fn changed_apps(&self, table: &str, since: &str) -> Option<AppSet> {
        if self.version(table) == since {
            return Some(AppSet::new());
        }
        self.tables.get(table)?.changed_since.get(since).cloned()
    }

    pub fn forget_unread_versions(&mut self) {
        for name in self.tables.keys().cloned().collect::<Vec<_>>() {
            let current = self.version(&name);
            let read: Vec<String> = self.readers_of(&name).filter(|version| **version != current).cloned().collect();
            self.tables.entry(name).and_modify(|table| table.changed_since.retain(|version, _| read.contains(version)));
        }
    }

    /// Whether a stage wrote the table from data that has changed since, directly or further up.
    pub fn is_stale(&self, table: &str) -> bool {
        let mut todo = vec![table];
        let mut seen = std::collections::BTreeSet::new();
        while let Some(table) = todo.pop() {
            for (input, version) in self.stage(table).iter().flat_map(|stage| &stage.inputs) {
                // What a user's oracle finds in a table that nobody has filled is no result.
                let is_needed = |it: &TableDef| table == "findings" && !it.recorded && self.holds(it.family);
                let is_unfilled = self.stage(input).is_none() && TableDef::find(input).is_none_or(is_needed);
                if is_unfilled || self.version(input) != *version {
                    return true;
                }
                if seen.insert(input) {
                    todo.push(input);
                }
            }
        }
        false
    }
}

/// Table names are folder names and unquoted SQL names. `report` is the report's folder.
pub fn is_table_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
        && name.len() <= 64
        && name != "report"
}

pub(crate) fn part_name(commit: u64, number: u64) -> String {
    format!("commit-{commit:06}-{number:04}.parquet")
}

/// Whether the lake named this file. It never moves or deletes any other.
pub fn is_part_name(name: &str) -> bool {
    let numbers = name.strip_prefix("commit-").and_then(|rest| rest.strip_suffix(".parquet")?.split_once('-'));
    numbers.is_some_and(|(commit, number)| commit.parse::<u64>().is_ok() && number.parse::<u64>().is_ok())
}
