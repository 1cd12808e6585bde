//! Merges the small files that many ingests leave.

use arrow::array::RecordBatch;
use itertools::Itertools;
use tracelode_core::{Progress, Result};

use super::parquet_file::FILE_BYTES;
use super::{Columns, DataFile, Lake, TableDef, TableWriter, Transaction, get, until_committed};

/// A merge leaves at most one file below this size, so a second one finds nothing to do.
const SMALL_BYTES: u64 = FILE_BYTES as u64 / 2;

/// Rows are sorted this much at a time, which bounds the memory.
const SORTED_BYTES: usize = 128 << 20;

/// What became of one table's files.
pub struct Compacted {
    pub table: &'static str,
    pub files_before: usize,
    pub files_after: usize,
}

impl Lake {
    /// Merges the small files of each recorded table, in one commit. A pipeline writes its tables whole.
    pub fn compact(&self, progress: &dyn Progress) -> Result<Vec<Compacted>> {
        until_committed(progress, || self.try_to_compact(progress))
    }

    fn try_to_compact(&self, progress: &dyn Progress) -> Result<Vec<Compacted>> {
        let mut lake = self.begin(progress)?;
        let mut compacted = Vec::new();
        // Lifting needs no sort as long as each thread's events have a file of their own.
        for table in TableDef::all().iter().filter(|table| table.recorded && table.name != "exec_events") {
            progress.status(&format!("compact: {}", table.name));
            let files = merged(&lake, table.name)?;
            let before = lake.manifest().files(table.name);
            if files != before {
                compacted.push(Compacted { table: table.name, files_before: before.len(), files_after: files.len() });
                lake.rearrange(table.name, files);
            }
        }
        if !compacted.is_empty() {
            lake.commit()?;
        }
        Ok(compacted)
    }
}

/// The table's files, with new ones in place of the small ones.
fn merged(lake: &Transaction, table: &'static str) -> Result<Vec<DataFile>> {
    let mut files = lake.manifest().files(table).to_vec();
    let group: Vec<DataFile> = files.iter().filter(|file| file.rows > 0 && file.bytes < SMALL_BYTES).cloned().collect();
    if group.len() > 1 {
        let mut writer = lake.writer(TableDef::schema_of(table));
        let (mut held, mut bytes) = (Vec::new(), 0);
        lake.folder().scan(table, &group, &[], |batch| {
            held.push(batch.clone());
            bytes += batch.get_array_memory_size();
            if bytes >= SORTED_BYTES {
                bytes = 0;
                write_by_app(&std::mem::take(&mut held), &mut writer)?;
            }
            Ok(())
        })?;
        write_by_app(&held, &mut writer)?;
        files.retain(|file| !group.contains(file));
        files.extend(writer.finish()?);
    }
    Ok(files)
}

/// Brings each app's rows together, in the order that they had, so that a query on one app skips the others' pages.
fn write_by_app(batches: &[RecordBatch], writer: &mut TableWriter) -> Result<()> {
    let mut stretches = Vec::new();
    for batch in batches {
        let column = batch.texts("app").ok();
        let mut start = 0;
        for (rows, app) in (0..batch.num_rows()).map(|row| get(column?, row)).dedup_with_count() {
            stretches.push((app, batch, start, rows));
            start += rows;
        }
    }
    stretches.sort_by_key(|&(app, ..)| app);
    stretches.into_iter().try_for_each(|(_, batch, start, rows)| writer.write(&batch.slice(start, rows)))
}
