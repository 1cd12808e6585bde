//! Counts the rows of each app.

use std::collections::{BTreeMap, BTreeSet};

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, Schema};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Columns, get};

pub const APP: &str = "app";
pub(crate) const FOOTER_KEY: &str = "tracelode.apps";

/// An app's rows in a file or a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub rows: u64,
    /// In a stage's table, the sum of their hashes.
    pub sum: u64,
}

/// Rows without an app count for the empty name.
pub type Apps = BTreeMap<String, Share>;
pub type AppSet = BTreeSet<String>;

pub fn has_apps(schema: &Schema) -> bool {
    schema.field_with_name(APP).is_ok_and(|field| *field.data_type() == DataType::Utf8)
}

/// The app of each row.
pub fn apps_of(batch: &RecordBatch) -> impl Iterator<Item = &str> {
    let column = batch.texts(APP).ok();
    (0..batch.num_rows()).map(move |row| column.and_then(|column| get(column, row)).unwrap_or_default())
}

/// Counts a batch, with the hashes of its rows if there are any.
pub(crate) fn count(apps: &mut Apps, batch: &RecordBatch, mut hashes: impl Iterator<Item = u64>) {
    for (rows, name) in apps_of(batch).dedup_with_count() {
        let share = Share { rows: rows as u64, sum: hashes.by_ref().take(rows).fold(0, u64::wrapping_add) };
        add(apps, name, share);
    }
}

pub(crate) fn add(apps: &mut Apps, name: &str, more: Share) {
    match apps.get_mut(name) {
        Some(share) => *share = Share { rows: share.rows + more.rows, sum: share.sum.wrapping_add(more.sum) },
        None => drop(apps.insert(name.to_owned(), more)),
    }
}

/// The apps whose rows differ.
pub fn differing(old: &Apps, new: &Apps) -> AppSet {
    old.keys().chain(new.keys()).filter(|app| old.get(*app) != new.get(*app)).cloned().collect()
}
