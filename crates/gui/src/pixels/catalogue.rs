//! Recognises regions from one screenshot to the next, though they have shifted or differ a little.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::look::Look;
use super::picture::cell_side;
use super::rect::Rect;
use super::regions::{Region, Shape};

/// The thesis's cap on the patches of a square, here for the regions of one size or at one height.
const PER_BUCKET: usize = 200;

/// A region as it is known: where it is, and what it looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Control {
    pub place: u32,
    pub look: u32,
}

/// Numbers things in the order of their first sight, and buckets them by a coarse measure.
struct Buckets<T> {
    buckets: FxHashMap<(bool, i32), VecDeque<(u32, T)>>,
    count: u32,
}

impl<T> Default for Buckets<T> {
    fn default() -> Self {
        Buckets { buckets: FxHashMap::default(), count: 0 }
    }
}

impl<T> Buckets<T> {
    fn near(&self, is_flat: bool, bucket: i32) -> impl Iterator<Item = &(u32, T)> {
        (bucket - 1..=bucket + 1).filter_map(move |bucket| self.buckets.get(&(is_flat, bucket))).flatten()
    }

    fn add(&mut self, is_flat: bool, bucket: i32, thing: T) -> u32 {
        let bucket = self.buckets.entry((is_flat, bucket)).or_default();
        if bucket.len() == PER_BUCKET {
            bucket.pop_front();
        }
        bucket.push_back((self.count, thing));
        self.count += 1;
        self.count - 1
    }
}

#[derive(Default)]
pub struct Catalogue {
    places: Buckets<Rect>,
    looks: Buckets<(Rect, Look)>,
    /// The look of a button with one more caption.
    captioned: FxHashMap<(u32, u32), u32>,
}

impl Catalogue {
    /// How many places and looks it has numbered.
    pub fn counts(&self) -> (u32, u32) {
        (self.places.count, self.looks.count)
    }

    /// A control for each region of a screenshot. No two of them have the same place.
    pub fn recognise(&mut self, regions: &[Region]) -> Vec<Control> {
        let Some(whole) = regions.first().map(|backdrop| backdrop.bounds) else { return Vec::new() };
        let cell = cell_side((whole.width() as usize, whole.height() as usize)) as i32;
        let mut taken = FxHashSet::default();
        let control = |region| Control { place: self.place(region, cell, &mut taken), look: self.look(region, cell) };
        let mut controls: Vec<Control> = regions.iter().map(control).collect();
        for (idx, caption) in regions.iter().enumerate().filter(|(_, region)| region.shape == Shape::Caption) {
            let (button, look) = (caption.parent, controls[idx].look);
            controls[button].look = *self.captioned.entry((controls[button].look, look)).or_insert_with(|| {
                self.looks.count += 1;
                self.looks.count - 1
            });
        }
        controls
    }

    fn place(&mut self, region: &Region, cell: i32, taken: &mut FxHashSet<u32>) -> u32 {
        let (is_flat, bucket) = (region.shape.is_flat(), region.bounds.0[1] / cell);
        let near = self.places.near(is_flat, bucket).map(|(id, known)| (shift(*known, region.bounds, is_flat), *id));
        let nearest = near.filter(|(shift, id)| *shift <= cell && !taken.contains(id)).min();
        let place = nearest.map_or_else(|| self.places.add(is_flat, bucket, region.bounds), |(_, id)| id);
        taken.insert(place);
        place
    }

    fn look(&mut self, &Region { shape, bounds, look, .. }: &Region, cell: i32) -> u32 {
        // A panel at the edge of the screen is cut by a shift, whereas a mark only moves.
        let slack = if shape.is_flat() { cell } else { (cell / 6).max(1) };
        let fits = |known: Rect| (known.width() - bounds.width()).abs().max((known.height() - bounds.height()).abs());
        let bucket = bounds.width() / slack;
        let alike =
            self.looks.near(shape.is_flat(), bucket).filter(|(_, it)| fits(it.0) <= slack && it.1.is_like(&look));
        let oldest = alike.map(|(id, _)| *id).min();
        oldest.unwrap_or_else(|| self.looks.add(shape.is_flat(), bucket, (bounds, look)))
    }
}

/// How far a region has moved. A text of another length keeps its start, its end or its middle.
pub(super) fn shift(known: Rect, seen: Rect, is_flat: bool) -> i32 {
    let [left, top, right, bottom] = [0, 1, 2, 3].map(|side| (known.0[side] - seen.0[side]).abs());
    let middle = (known.centre().0 - seen.centre().0).abs();
    top.max(bottom).max(if is_flat { left.max(right) } else { left.min(right).min(middle) })
}
