//! The columns that version 2 adds, and their values for the rows of version 1.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray, new_null_array};
use arrow::datatypes::{FieldRef, Schema, SchemaRef};
use rayon::prelude::*;
use tracelode_core::{Context, Result};
use tracelode_formats::picture::perceptual_hash;

use super::unless_damaged;
use crate::storage::{BUILD_MARK, Columns, DataFile, TableDef, Transaction, get, key_with_build};

/// The tables whose rows `run_digests` counts, in columns of the same names.
const COUNTED: [&str; 5] = ["captures", "screenshots", "logs", "crashes", "requests"];

/// A built-in table's columns, followed by any that a pipeline added.
pub(super) fn widened(table: Option<&TableDef>, stored: &SchemaRef) -> SchemaRef {
    let Some(mut fields) = table.map(TableDef::fields) else { return Arc::clone(stored) };
    let is_added = |field: &&FieldRef| fields.iter().all(|known| known.name() != field.name());
    let added: Vec<_> = stored.fields().iter().filter(is_added).map(|field| field.as_ref().clone()).collect();
    fields.extend(added);
    Arc::new(Schema::new(fields))
}

/// What the new columns of one table need to know of the others, by run.
#[derive(Default)]
pub(super) struct Additions {
    builds: HashMap<String, String>,
    /// For each of [`COUNTED`]; `None` if that table is damaged.
    counts: HashMap<&'static str, Option<BTreeMap<String, i64>>>,
}

impl Additions {
    pub fn gather(lake: &Transaction) -> Result<Self> {
        let mut additions = Additions::default();
        unless_damaged(lake.scan("runs", &["run_id", "build"], |batch| {
            let runs = batch.texts("run_id")?.iter().zip(batch.texts("build")?);
            additions.builds.extend(runs.filter_map(|(run_id, build)| Some((run_id?.to_owned(), build?.to_owned()))));
            Ok(())
        }))?;
        for table in COUNTED {
            additions.counts.insert(table, unless_damaged(lake.rows_by_key(table, "run_id"))?);
        }
        Ok(additions)
    }

    pub fn fill(&self, table: &str, file: &DataFile, rows: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch> {
        let column = |field: &FieldRef| -> Result<ArrayRef> {
            Ok(match (table, field.name().as_str(), rows.column_by_name(field.name())) {
                ("run_digests", "source", _) => self.keys(rows)?,
                (_, _, Some(stored)) => Arc::clone(stored),
                ("run_digests", counted, None) if let Some(counts) = self.counts.get(counted) => {
                    let count = |run_id: Option<&str>| Some(counts.as_ref()?.get(run_id?).copied().unwrap_or(0));
                    Arc::new(Int64Array::from_iter(rows.texts("run_id")?.iter().map(count)))
                }
                // A file is named after its commit, which is all that version 1 tells of the order of ingest.
                ("runs" | "apk_files", "arrival", None) => {
                    let commit = file.name.split('-').nth(1).and_then(|number| number.parse::<i64>().ok());
                    Arc::new(Int64Array::from_iter(rows.texts("build")?.iter().map(|build| build.and(commit))))
                }
                ("images", "phash", None) => {
                    let pictures: Vec<&[u8]> = rows.binaries("data")?.iter().flatten().collect();
                    let hashes: Vec<Option<i64>> = pictures.par_iter().map(|data| perceptual_hash(data).ok()).collect();
                    Arc::new(Int64Array::from(hashes))
                }
                _ => new_null_array(field.data_type(), rows.num_rows()),
            })
        };
        RecordBatch::try_new(Arc::clone(schema), schema.fields().iter().map(column).collect::<Result<_>>()?)
            .context(table)
    }

    /// Version 1 put the build only in the key of a run without dates.
    fn keys(&self, rows: &RecordBatch) -> Result<ArrayRef> {
        let (run_ids, keys) = (rows.texts("run_id")?, rows.texts("source")?);
        let key = |row: usize| match (get(keys, row).unwrap_or_default(), self.builds.get(run_ids.value(row))) {
            (key, Some(build)) if !key.contains(BUILD_MARK) => key_with_build(key, build),
            (key, _) => key.to_owned(),
        };
        Ok(Arc::new(StringArray::from_iter_values((0..rows.num_rows()).map(key))))
    }
}
