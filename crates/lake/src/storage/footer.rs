//! Which apps a file has rows of. Its footer says so, which lets a pipeline read and replace one app alone.

use std::sync::{Arc, PoisonError};

use parquet::file::statistics::Statistics;
use tracelode_core::{Context, Result};

use super::apps::{APP, AppSet, Apps, FOOTER_KEY, add};
use super::{DataFile, Folder};

impl Folder {
    /// The apps of a file.
    pub fn apps(&self, table: &str, file: &DataFile) -> Result<Arc<Apps>> {
        let known = || self.known_apps.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(apps) = known().get(&file.checksum) {
            return Ok(Arc::clone(apps));
        }
        let footer = self.footer(table, file)?;
        let mut entries = footer.file_metadata().key_value_metadata().into_iter().flatten();
        let listed = entries.find(|entry| entry.key == FOOTER_KEY).and_then(|entry| entry.value.as_deref());
        let apps = serde_json::from_str(listed.unwrap_or("{}")).context(self.name_of(table, &file.name))?;
        Ok(Arc::clone(known().entry(file.checksum.clone()).or_insert(Arc::new(apps))))
    }

    /// The apps of several files together.
    pub fn all_apps<'a>(&self, table: &str, files: impl IntoIterator<Item = &'a DataFile>) -> Result<Apps> {
        let mut all = Apps::new();
        for file in files.into_iter().filter(|file| file.rows > 0) {
            self.apps(table, file)?.iter().for_each(|(name, share)| add(&mut all, name, *share));
        }
        Ok(all)
    }

    /// Those of the files that have rows of any of the apps.
    pub fn files_of(&self, table: &str, files: &[DataFile], apps: &AppSet) -> Result<Vec<DataFile>> {
        let spans_any =
            |[first, last]: &[String; 2]| apps.range::<String, _>(first..).next().is_some_and(|it| it <= last);
        let mut found = Vec::new();
        for file in files.iter().filter(|file| file.rows > 0 && file.apps.as_ref().is_none_or(spans_any)) {
            found.extend(self.apps(table, file)?.keys().any(|app| apps.contains(app)).then(|| file.clone()));
        }
        Ok(found)
    }

    /// The number of rows of each row group, with the least and the greatest name that its apps can have.
    pub fn app_ranges(&self, table: &str, file: &DataFile) -> Result<Vec<(u64, [Vec<u8>; 2])>> {
        let footer = self.footer(table, file)?;
        let ranges = footer.row_groups().iter().map(|group| {
            let column = group.columns().iter().find(|column| column.column_path().string() == APP);
            let statistics = column.and_then(|column| column.statistics());
            let least = statistics.and_then(Statistics::min_bytes_opt).unwrap_or_default();
            let greatest = statistics.and_then(Statistics::max_bytes_opt).unwrap_or(&[u8::MAX]);
            (group.num_rows().cast_unsigned(), [least.to_vec(), greatest.to_vec()])
        });
        Ok(ranges.collect())
    }
}
