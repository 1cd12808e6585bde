//! Blacks out secrets in pictures that are stored already.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, StringArray};
use tracelode_core::secrets::Blackout;
use tracelode_core::trace::Id;
use tracelode_core::{Context, Result};
use tracelode_formats::blackout;
use tracelode_formats::picture::perceptual_hash;

use crate::ingest::files::image_of;
use crate::ingest::removal::remove_unused;
use crate::storage::{Columns, Transaction};

/// Gives the screenshots of these layouts new pictures. One that cannot be decoded is dropped.
pub(super) fn black_out(lake: &mut Transaction, blackouts: &HashMap<String, Blackout>) -> Result<()> {
    let mut layouts_of: HashMap<String, BTreeSet<String>> = HashMap::new();
    lake.scan("screenshots", &["layout_id", "image_id"], |batch| {
        for (layout, image) in batch.texts("layout_id")?.iter().zip(batch.texts("image_id")?.iter().flatten()) {
            if let Some(layout) = layout.filter(|layout| blackouts.contains_key(*layout)) {
                layouts_of.entry(image.to_owned()).or_default().insert(layout.to_owned());
            }
        }
        Ok(())
    })?;
    if layouts_of.is_empty() {
        return Ok(());
    }
    let (folder, files) = (lake.folder().clone(), lake.manifest().files("images").to_vec());
    let (mut new_ids, mut stored) = (HashMap::<String, Option<Id>>::new(), BTreeSet::new());
    lake.each_text("images", "image_id", |id| _ = stored.insert(id.to_owned()))?;
    lake.insert("images", |push| {
        folder.scan("images", &files, &["image_id", "data"], |batch| {
            for (id, data) in batch.texts("image_id")?.iter().flatten().zip(batch.binaries("data")?.iter().flatten()) {
                let Some(layouts) = layouts_of.get(id) else { continue };
                let data = layouts
                    .iter()
                    .try_fold(data.to_vec(), |data, layout| blackout::apply(&blackouts[layout], &data).ok());
                let image = data.and_then(|data| image_of(data).ok());
                new_ids.insert(id.to_owned(), image.as_ref().map(|image| image.id));
                if let Some(image) = image.filter(|image| stored.insert(image.id.to_string())) {
                    image.push_row(perceptual_hash(&image.data).ok(), &mut *push)?;
                }
            }
            Ok(())
        })
    })?;
    lake.delete("screenshots", &["image_id"], |batch| {
        Ok(batch.texts("image_id")?.iter().flatten().map(|id| new_ids.get(id) == Some(&None)).collect())
    })?;
    lake.update(
        "screenshots",
        |_, _| true,
        |batch| {
            let ids = batch.texts("image_id")?;
            let renamed =
                |id: &str| new_ids.get(id).copied().flatten().map_or_else(|| id.to_owned(), |new| new.to_string());
            let mut arrays = batch.columns().to_vec();
            arrays[batch.schema().index_of("image_id").context("screenshots")?] =
                Arc::new(StringArray::from_iter_values(ids.iter().flatten().map(renamed))) as ArrayRef;
            let has_any = ids.iter().flatten().any(|id| new_ids.contains_key(id));
            has_any.then(|| RecordBatch::try_new(batch.schema(), arrays)).transpose().context("screenshots")
        },
    )?;
    remove_unused(lake)
}
