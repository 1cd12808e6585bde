//! Puts what a stage has computed in place of its table, or of some apps' rows in it.

use std::sync::Arc;

use datafusion::arrow::array::BooleanArray;
use datafusion::arrow::compute::filter_record_batch;
use datafusion::arrow::datatypes::SchemaRef;
use rayon::prelude::*;
use tracelode_core::Result;
use tracelode_core::trace::Id;
use tracelode_lake::{AppSet, Apps, DataFile, Transaction, apps_of, differing, has_apps};

use super::job::Output;
use super::stage::Stage;

/// Files with fewer rows are merged. Larger ones would make replacing one app's rows dear.
const FEW_ROWS: u64 = 32_000;

fn sum(apps: &Apps) -> u64 {
    apps.values().map(|share| share.sum).fold(0, u64::wrapping_add)
}

/// `output` has the rows of the apps in `computed`, or all rows.
pub(super) fn store(lake: &mut Transaction, stage: &Stage, output: Output, computed: Option<&AppSet>) -> Result<()> {
    let (table, folder, Output { schema, mut files }) = (stage.table.as_str(), lake.folder(), output);
    let (old_files, new) = (lake.manifest().files(table), folder.all_apps(table, &files)?);
    let (content, changed) = match computed {
        Some(apps) => {
            let touched = folder.files_of(table, old_files, apps)?;
            let mut old = folder.all_apps(table, &touched)?;
            old.retain(|app, _| apps.contains(app));
            let changed = differing(&old, &new);
            if changed.is_empty() {
                files = old_files.to_vec();
            } else {
                files.extend(old_files.iter().filter(|file| !touched.contains(file)).cloned());
                let others = touched.par_chunks(1).map(|file| rewritten(lake, table, &schema, file, apps));
                files.extend(others.collect::<Result<Vec<_>>>()?.into_iter().flatten());
            }
            let stored = u64::from_str_radix(&lake.manifest().version(table), 16).unwrap_or_default();
            (stored.wrapping_sub(sum(&old)).wrapping_add(sum(&new)), Some(changed))
        }
        None => {
            let is_alike = |file: &DataFile| folder.read_schema(table, file).is_ok_and(|old| old == schema);
            let is_comparable =
                has_apps(&schema) && lake.manifest().stage(table).is_some() && old_files.first().is_some_and(is_alike);
            let old = is_comparable.then(|| folder.all_apps(table, old_files).ok()).flatten();
            (Id::of(schema.to_string()).0.wrapping_add(sum(&new)), old.map(|old| differing(&old, &new)))
        }
    };
    let files = merged(lake, table, &schema, files)?;
    let record = stage.record(lake.manifest(), Id(content));
    lake.replace(table, files, Some(record), changed);
    Ok(())
}

/// The files in order of their apps, with the small ones joined. There is at least one.
fn merged(lake: &Transaction, table: &str, schema: &SchemaRef, mut files: Vec<DataFile>) -> Result<Vec<DataFile>> {
    files.retain(|file| file.rows > 0);
    if files.is_empty() {
        return lake.writer(Arc::clone(schema)).finish_table();
    }
    if !has_apps(schema) {
        return Ok(files);
    }
    files.sort_by(|a, b| a.apps.as_ref().map(|[first, _]| first).cmp(&b.apps.as_ref().map(|[first, _]| first)));
    let mut groups: Vec<Vec<DataFile>> = Vec::new();
    let is_small = |files: &[DataFile]| files.iter().map(|file| file.rows).sum::<u64>() < FEW_ROWS;
    for file in files {
        match groups.last_mut().filter(|last| is_small(last) && file.rows < FEW_ROWS) {
            Some(last) => last.push(file),
            None => groups.push(vec![file]),
        }
    }
    let joined = groups.into_par_iter().map(|group| match group.len() {
        1 => Ok(group),
        _ => rewritten(lake, table, schema, &group, &AppSet::new()),
    });
    Ok(joined.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Writes the rows of `files` anew, but for those of some apps.
fn rewritten(
    lake: &Transaction,
    table: &str,
    schema: &SchemaRef,
    files: &[DataFile],
    left_out: &AppSet,
) -> Result<Vec<DataFile>> {
    if lake.folder().all_apps(table, files)?.keys().all(|app| left_out.contains(app)) {
        return Ok(Vec::new());
    }
    let mut writer = lake.writer(Arc::clone(schema)).hashing_rows()?;
    lake.folder().scan(table, files, &[], |batch| {
        let keep: BooleanArray = apps_of(batch).map(|app| Some(!left_out.contains(app))).collect();
        writer.write(&Stage::conformed(&filter_record_batch(batch, &keep).map_err(crate::Error::from)?, schema)?)
    })?;
    writer.finish()
}
