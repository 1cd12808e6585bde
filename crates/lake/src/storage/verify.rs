//! Checks a lake's files against its manifest, and its recorded tables against each other.

use std::collections::{HashMap, HashSet};

use tracelode_core::trace::Id;
use tracelode_core::{Context, Result};
use walkdir::WalkDir;

use super::folder::Place;
use super::manifest::{DataFile, is_part_name};
use super::{Columns, Folder, Snapshot, TableDef};
use crate::objects::wait;

/// A table's key, another table with the column here that counts its rows, and the columns that refer to it.
struct Key {
    table: &'static str,
    column: &'static str,
    counts: Option<(&'static str, &'static str)>,
    references: &'static [(&'static str, &'static str)],
}

const KEYS: [Key; 5] = [
    Key {
        table: "runs",
        column: "run_id",
        counts: Some(("steps", "steps")),
        references: &[
            ("steps", "run_id"),
            ("captures", "run_id"),
            ("screenshots", "run_id"),
            ("ingest_issues", "run_id"),
            ("run_digests", "run_id"),
            ("logs", "run_id"),
            ("crashes", "run_id"),
            ("requests", "run_id"),
        ],
    },
    Key {
        table: "layouts",
        column: "layout_id",
        counts: Some(("widgets", "widgets")),
        references: &[
            ("widgets", "layout_id"),
            ("steps", "before_layout"),
            ("steps", "after_layout"),
            ("captures", "layout_id"),
            ("screenshots", "layout_id"),
        ],
    },
    Key { table: "images", column: "image_id", counts: None, references: &[("screenshots", "image_id")] },
    Key {
        table: "call_recordings",
        column: "recording_id",
        counts: Some(("call_threads", "threads")),
        references: &[
            ("call_threads", "recording_id"),
            ("classes", "recording_id"),
            ("methods", "recording_id"),
            ("sites", "recording_id"),
        ],
    },
    Key {
        table: "call_threads",
        column: "thread_id",
        counts: Some(("exec_events", "events")),
        references: &[("exec_events", "thread_id")],
    },
];

impl Folder {
    /// Fails unless the file is as it was written.
    pub(crate) fn check_content(&self, table: &str, file: &DataFile) -> Result<()> {
        let mut source = self.open(table, file)?;
        file.blocks_of(&(0..file.bytes)).try_for_each(|nth| wait(source.read(vec![file.block(nth)])).map(drop))
    }
}

impl Snapshot {
    /// Reads the whole lake and returns what is wrong with it, a sentence each.
    pub fn verify(&self) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        for (name, table) in &self.manifest.tables {
            let failures = table.files.iter().filter_map(|file| self.check_file(name, file).err());
            problems.extend(failures.map(|error| error.to_string()));
        }
        // References mean nothing while files cannot be read.
        if problems.is_empty() {
            for key in &KEYS {
                problems.extend(self.check_key(key)?);
            }
        }
        for table in self.manifest.tables.keys() {
            problems.extend(self.strays(table)?);
        }
        Ok(problems)
    }

    fn check_file(&self, table: &str, file: &DataFile) -> Result<()> {
        self.folder.check_content(table, file)?;
        let schema = self.folder.read_schema(table, file)?;
        for column in TableDef::find(table).iter().flat_map(|table| &table.columns) {
            if schema.field_with_name(&column.name).is_ok_and(|field| *field.data_type() != column.kind.arrow()) {
                return Err(format!("column {} has the wrong type", column.name))
                    .context(self.folder.name_of(table, &file.name));
            }
        }
        Ok(())
    }

    fn each_value(&self, table: &str, column: &str, mut each: impl FnMut(Id)) -> Result<()> {
        self.folder.each_text(table, self.manifest.files(table), column, |value| each(Id::of(value)))
    }

    fn check_key(&self, key: &Key) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        let mut report = |count: usize, table: &str, what: String| {
            problems.extend((count > 0).then(|| format!("{table}: {count} rows {what}")));
        };
        let (mut known, mut repeated) = (HashSet::new(), 0);
        self.each_value(key.table, key.column, |id| repeated += usize::from(!known.insert(id)))?;
        report(repeated, key.table, format!("repeat a {}", key.column));

        let mut children: HashMap<Id, i64> = HashMap::new();
        for &(table, column) in key.references {
            let mut dangling = 0;
            self.each_value(table, column, |id| {
                dangling += usize::from(!known.contains(&id));
                if key.counts.is_some_and(|(counted, _)| counted == table) {
                    *children.entry(id).or_default() += 1;
                }
            })?;
            report(dangling, table, format!("have a {column} that is not in {}", key.table));
        }

        if let Some((_, counted)) = key.counts {
            let mut miscounted = 0;
            self.folder.scan(key.table, self.manifest.files(key.table), &[key.column, counted], |batch| {
                let stated: Vec<i64> = match batch.ints(counted) {
                    Ok(column) => column.values().iter().map(|&count| count.into()).collect(),
                    Err(_) => batch.counts(counted)?.values().to_vec(),
                };
                for (id, stated) in batch.texts(key.column)?.iter().flatten().zip(stated) {
                    miscounted += usize::from(children.get(&Id::of(id)).copied().unwrap_or(0) != stated);
                }
                Ok(())
            })?;
            report(miscounted, key.table, format!("state another number of {counted} than the lake holds"));
        }
        Ok(problems)
    }

    /// Parquet files that the lake did not write, and that another tool's glob would take for rows.
    fn strays(&self, table: &str) -> Result<Vec<String>> {
        let names: Vec<String> = match &self.folder.place {
            Place::Disk(disk) => {
                let entries = WalkDir::new(disk.0.join(table)).sort_by_file_name().into_iter().flatten();
                entries
                    .filter_map(|entry| Some(entry.path().strip_prefix(&disk.0).ok()?.display().to_string()))
                    .collect()
            }
            Place::Bucket(bucket) => bucket.list(table)?.into_iter().map(|(name, _)| name).collect(),
        };
        let is_stray =
            |name: &&String| name.ends_with(".parquet") && !name.get(table.len() + 1..).is_some_and(is_part_name);
        let problem =
            |name| format!("{}/{name}: is not part of the lake, but a glob over {table} would read it", self.folder);
        Ok(names.iter().filter(is_stray).map(problem).collect())
    }
}
