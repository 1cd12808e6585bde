//! Regions as a layout that stands in for a tree, and as the bytes that the lake keeps of them.

use tracelode_core::trace::{Flags, Id, Layout, Widget};

use super::look::{LOOK_BYTES, Look};
use super::picture::cell_side;
use super::rect::Rect;
use super::regions::{Region, Shape};

/// The parent in two bytes, the shape in one, four for each side, and the look.
const REGION_BYTES: usize = 19 + LOOK_BYTES;

/// No widget is clickable, since a picture does not say what is. An id is the cell where its region is anchored.
pub fn layout_of(regions: &[Region]) -> Layout {
    let Some(whole) = regions.first().map(|backdrop| backdrop.bounds) else { return Layout::default() };
    let cell = cell_side((whole.width() as usize, whole.height() as usize)) as i32;
    let mut children = vec![Vec::new(); regions.len()];
    (1..regions.len()).for_each(|idx| children[regions[idx].parent].push(idx));
    let (mut widgets, mut pending) = (Vec::<Widget>::new(), vec![(0, None)]);
    while let Some((idx, parent)) = pending.pop() {
        let Region { shape, bounds, look, .. } = regions[idx];
        // A text of another length keeps its start, unless it is a button's.
        let (x, y) = (if shape == Shape::Mark { bounds.0[0] } else { bounds.centre().0 }, bounds.centre().1);
        let place = format!("x{}y{}", x / cell, y / cell);
        // Siblings with one id would be taken for the rows of a list.
        let is_taken =
            |id: &String| widgets.iter().any(|it| it.parent == parent && it.resource_id.as_ref() == Some(id));
        let mut ids = std::iter::once(place.clone()).chain((2..).map(|nth| format!("{place}_{nth}")));
        let [red, green, blue] = look.colour();
        let print = Id::of(look.to_bytes()).then(bounds.width() as u64).short() as u16;
        widgets.push(Widget {
            parent,
            class: Some(shape.into_str().into()),
            resource_id: ids.find(|id| !is_taken(id)),
            text: (!shape.is_flat()).then(|| format!("mark {print:04x}")),
            description: shape
                .is_flat()
                .then(|| format!("{} {red:02x}{green:02x}{blue:02x}", shape.into_str().to_lowercase())),
            bounds: bounds.0,
            flags: Flags::VISIBLE | Flags::ENABLED,
        });
        children[idx].sort_by_key(|&child| (regions[child].bounds.0[1], regions[child].bounds.0[0]));
        pending.extend(children[idx].iter().rev().map(|&child| (child, Some(widgets.len() - 1))));
    }
    Layout::new(widgets).unwrap_or_default()
}

pub fn is_inferred(layout: &Layout) -> bool {
    layout.widgets().first().is_some_and(|root| root.class.as_deref() == Some(Shape::Backdrop.into_str()))
}

pub fn pack(regions: &[Region]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(regions.len() * REGION_BYTES);
    for region in regions {
        bytes.extend((region.parent as u16).to_le_bytes());
        bytes.push(region.shape as u8);
        bytes.extend(region.bounds.0.iter().flat_map(|side| side.to_le_bytes()));
        bytes.extend(region.look.to_bytes());
    }
    bytes
}

/// `None` for bytes that `pack` cannot have given.
pub fn unpack(bytes: &[u8]) -> Option<Vec<Region>> {
    let (packed, []) = bytes.as_chunks::<REGION_BYTES>() else { return None };
    let region = |(idx, bytes): (usize, &[u8; REGION_BYTES])| {
        let (parent, shape) =
            (usize::from(u16::from_le_bytes([bytes[0], bytes[1]])), Shape::from_repr(usize::from(bytes[2]))?);
        let (sides, _) = bytes[3..].as_chunks::<4>();
        let bounds = Rect([0, 1, 2, 3].map(|side| i32::from_le_bytes(sides[side])));
        let is_sound =
            bounds.0.iter().all(|side| (0..=1 << 27).contains(side)) && bounds.width() > 0 && bounds.height() > 0;
        let is_nested = if idx == 0 { parent == 0 && shape == Shape::Backdrop } else { parent < idx };
        (is_sound && is_nested).then_some(Region { parent, shape, bounds, look: Look::from_bytes(bytes.last_chunk()?) })
    };
    packed
        .iter()
        .enumerate()
        .map(region)
        .collect::<Option<Vec<_>>>()
        .filter(|regions| (1..=1000).contains(&regions.len()))
}
