//! Pictures of screens: the screenshot where one was recorded, else a wireframe drawn from the tree.

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use datafusion::prelude::SessionContext;
use futures::TryStreamExt;
use image::codecs::jpeg::JpegEncoder;
use image::{ImageReader, ImageResult};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;
use tracelode_lake::Columns;

use crate::engine::{fetch, fetch_by};

/// The shorter side of an embedded screenshot, in pixels.
const THUMBNAIL_SIDE: u32 = 360;
const JPEG_QUALITY: u8 = 70;

#[derive(Deserialize)]
struct Widget {
    x1: i64,
    y1: i64,
    x2: i64,
    y2: i64,
    visible: bool,
    /// `control`, `off`, `on`, `field`, `image` or `box`.
    style: String,
    leaf: bool,
    caption: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Rect {
    x: i64,
    y: i64,
    width: i64,
    height: i64,
}

#[derive(Debug, Serialize)]
struct Shape {
    rect: Rect,
    style: String,
    caption: Option<String>,
    font: i64,
}

#[derive(Debug, Serialize)]
pub(super) struct Picture {
    pub id: String,
    pub width: i64,
    pub height: i64,
    /// A JPEG in base 64.
    screenshot: Option<String>,
    shapes: Vec<Shape>,
}

/// A layout, and the run and step at which it was shown.
type Moment = (String, String, i64);

pub(super) struct Pictures {
    pub by_id: BTreeMap<String, Picture>,
    ids: HashMap<Moment, String>,
    widgets: HashMap<String, Vec<Widget>>,
}

impl Widget {
    /// Inverted bounds mean that the widget is off screen.
    fn rect(&self) -> Option<Rect> {
        (self.x2 > self.x1 && self.y2 > self.y1).then(|| Rect {
            x: self.x1,
            y: self.y1,
            width: self.x2 - self.x1,
            height: self.y2 - self.y1,
        })
    }

    fn shape(&self, screen_side: i64) -> Option<Shape> {
        // A container with nothing of its own to show would only add lines.
        let rect =
            self.rect().filter(|_| self.visible && (self.leaf || self.style != "box" || self.caption.is_some()))?;
        let font = (screen_side / 25).min(rect.height * 3 / 4).max(1);
        // A letter is about 0.6 times as wide as it is high.
        let room = usize::try_from(5 * rect.width / (3 * font)).unwrap_or(0).max(1);
        let caption = self.caption.as_ref().map(|caption| match caption.chars().nth(room) {
            Some(_) => caption.chars().take(room - 1).chain(['…']).collect(),
            None => caption.clone(),
        });
        Some(Shape { rect, style: self.style.clone(), caption, font })
    }
}

/// A small JPEG in base 64, and the size of the original.
fn thumbnail(bytes: &[u8]) -> ImageResult<(String, i64, i64)> {
    let image = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.decode()?;
    let (width, height) = (image.width(), image.height());
    let scaled = |side: u32| {
        (u64::from(side) * u64::from(THUMBNAIL_SIDE) / u64::from(width.min(height).max(THUMBNAIL_SIDE))) as u32
    };
    let mut jpeg = Vec::new();
    image
        .thumbnail(scaled(width), scaled(height))
        .into_rgb8()
        .write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY))?;
    Ok((STANDARD.encode(jpeg), width.into(), height.into()))
}

/// A screenshot that cannot be decoded is left out, and its screen gets a wireframe.
async fn thumbnails(session: &SessionContext) -> crate::Result<HashMap<String, (String, i64, i64)>> {
    // Rows are whole pictures, so only a few are read at a time.
    let mut state = session.state();
    *state.config_mut() = state.config().clone().with_batch_size(16);
    let query = "SELECT image_id, data FROM images WHERE image_id IN (SELECT image_id FROM report_pictures)";
    let mut stream = SessionContext::new_with_state(state).sql(query).await?.execute_stream().await?;
    let mut thumbnails = HashMap::new();
    while let Some(batch) = stream.try_next().await? {
        let (ids, data) = (batch.texts("image_id")?, batch.binaries("data")?);
        let shrink = |row: usize| Some((ids.value(row).to_owned(), thumbnail(data.value(row)).ok()?));
        thumbnails.par_extend((0..batch.num_rows()).into_par_iter().filter_map(shrink));
    }
    Ok(thumbnails)
}

impl Pictures {
    pub async fn load(session: &SessionContext) -> Result<Self> {
        #[derive(Deserialize)]
        struct Wanted {
            layout_id: String,
            run_id: String,
            seq: i64,
            image_id: Option<String>,
            width: i64,
            height: i64,
        }
        let query = "SELECT layout_id, x1, y1, x2, y2, visible, last_descendant = idx AS leaf, coalesce(nullif(text, ''), nullif(description, '')) AS caption,
                CASE WHEN checked THEN 'on' WHEN editable THEN 'field' WHEN (clickable OR checkable) AND NOT enabled THEN 'off'
                    WHEN clickable OR checkable OR long_clickable THEN 'control' WHEN class LIKE '%Image%' THEN 'image' ELSE 'box' END AS style
            FROM report_widgets ORDER BY layout_id, idx";
        let widgets = fetch_by::<Widget>(session, "layout_id", query).await?;
        let thumbnails = thumbnails(session).await?;
        let (mut by_id, mut ids) = (BTreeMap::new(), HashMap::new());
        for wanted in
            fetch::<Wanted>(session, "SELECT * FROM report_pictures JOIN report_layouts USING (layout_id)").await?
        {
            let screenshot = wanted.image_id.as_ref().and_then(|id| Some((id, thumbnails.get(id)?)));
            let id = screenshot
                .map_or_else(|| wanted.layout_id.clone(), |(image_id, _)| format!("{}-{image_id}", wanted.layout_id));
            by_id.entry(id.clone()).or_insert_with(|| match screenshot {
                Some((_, &(ref jpeg, width, height))) => {
                    // Marks are in the tree's pixels, and a recorder may have saved a smaller picture.
                    let scale = |side: i64| side * wanted.width.max(width) / width.max(1);
                    let (width, height) = (scale(width), scale(height));
                    Picture { id: id.clone(), width, height, screenshot: Some(jpeg.clone()), shapes: Vec::new() }
                }
                None => {
                    let (width, height) =
                        if wanted.width > 0 && wanted.height > 0 { (wanted.width, wanted.height) } else { (360, 640) };
                    let shapes = widgets
                        .get(&wanted.layout_id)
                        .into_iter()
                        .flatten()
                        .filter_map(|widget| widget.shape(width.min(height)));
                    Picture { id: id.clone(), width, height, screenshot: None, shapes: shapes.collect() }
                }
            });
            ids.insert((wanted.layout_id, wanted.run_id, wanted.seq), id);
        }
        Ok(Pictures { by_id, ids, widgets })
    }

    /// The picture of a layout at a step. A state's picture has no run.
    pub fn of(&self, layout_id: &str, run_id: &str, seq: i64) -> Option<&Picture> {
        self.by_id.get(self.ids.get(&(layout_id.to_owned(), run_id.to_owned(), seq))?)
    }

    pub fn rect(&self, layout_id: &str, idx: usize) -> Option<Rect> {
        self.widgets.get(layout_id)?.get(idx)?.rect()
    }
}
