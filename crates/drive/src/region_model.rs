//! Sees a device's screens as the pipeline `pixels` saw the recorded ones, so that the two can be compared.

use std::collections::BTreeMap;
use std::sync::Arc;

use tracelode_core::Result;
use tracelode_core::trace::{Capture, Id, Layout};
use tracelode_gui::pixels::{LIKENESS, Picture, Region, is_inferred, layout_of, nearest, regions, screen_name, unpack};
use tracelode_lake::{Columns, Snapshot, get};

use super::history::{rows_of, scan};

pub struct RegionModel {
    /// Each known layout by its content, with its screen's name.
    known: BTreeMap<Id, (String, Vec<Region>)>,
    likeness: f64,
}

impl RegionModel {
    /// `None` unless some of these screens were inferred from screenshots.
    pub(crate) fn for_screens<'a>(
        lake: &Snapshot,
        app: &str,
        mut screens: impl Iterator<Item = &'a Capture>,
    ) -> Result<Option<Arc<Self>>> {
        if !screens.any(|screen| is_inferred(&screen.layout)) {
            return Ok(None);
        }
        let (mut names, mut known) = (BTreeMap::new(), BTreeMap::new());
        scan(lake, "pixel_screens", |batch| {
            let (images, screens) = (batch.texts("image_id")?, batch.texts("screen")?);
            names.extend(rows_of(batch, app)?.map(|row| (Id::of(images.value(row)), screens.value(row).to_owned())));
            Ok(())
        })?;
        scan(lake, "pixel_regions", |batch| {
            let (images, packed) = (batch.texts("image_id")?, batch.binaries("regions")?);
            known.extend((0..batch.num_rows()).filter_map(|row| {
                let (name, regions) = (names.get(&Id::of(images.value(row)))?, unpack(get(packed, row)?)?);
                Some((layout_of(&regions).content_hash(), (name.clone(), regions)))
            }));
            Ok(())
        })?;
        let given =
            lake.manifest.stage("pixel_screens").and_then(|stage| stage.parameters.get("likeness")?.parse().ok());
        Ok(Some(Arc::new(RegionModel { known, likeness: given.unwrap_or(LIKENESS) })))
    }

    /// The screen's name and its layout.
    pub(crate) fn see(&self, picture: &Picture) -> (String, Layout) {
        let regions = regions(picture);
        let layout = layout_of(&regions);
        let like = || {
            let nth = nearest(self.known.values().map(|(_, known)| known.as_slice()), &regions, self.likeness)?;
            self.known.values().nth(nth)
        };
        let known = self.known.get(&layout.content_hash()).or_else(like);
        (known.map_or_else(|| screen_name(layout.content_hash()), |(name, _)| name.clone()), layout)
    }
}
