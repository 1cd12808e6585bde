//! The picture of each screen, for a session that goes by what it sees.

use std::sync::Arc;

use tracelode_core::trace::{Id, Layout, Point};
use tracelode_device::Observation;
use tracelode_gui::pixels::{Picture, zoom};

use crate::lens::Lens;

/// A screenshot as the device gave it.
#[derive(Clone)]
pub struct Shot {
    pub id: Id,
    pub png: Arc<[u8]>,
}

pub(super) struct Camera {
    lens: Option<Arc<Lens>>,
    shot: Option<Shot>,
    /// The right and the bottom of the device's own tree.
    tree_size: Point,
    /// What the lens made of `shot`.
    inferred: Option<(String, Layout)>,
}

impl Camera {
    pub fn new(lens: Option<Arc<Lens>>) -> Self {
        Camera { lens, shot: None, tree_size: (0, 0), inferred: None }
    }

    pub fn has_lens(&self) -> bool {
        self.lens.is_some()
    }

    pub fn shot(&self) -> Option<&Shot> {
        self.shot.as_ref()
    }

    pub fn zoom(&self, picture_size: (usize, usize)) -> f64 {
        zoom(picture_size, self.tree_size)
    }

    /// Takes the picture of a screen that was just observed. A lens then replaces its activity and its layout.
    pub fn shoot(&mut self, png: Option<Vec<u8>>, screen: &mut Observation) {
        let shot = png.map(|png| Shot { id: Id::of(&png), png: png.into() });
        let is_new = shot.as_ref().map(|it| it.id) != self.shot.as_ref().map(|it| it.id);
        self.shot = shot;
        self.tree_size = screen.layout.widgets().first().map_or((0, 0), |root| (root.bounds[2], root.bounds[3]));
        let Some(lens) = &self.lens else { return };
        if is_new {
            let picture = self.shot.as_ref().and_then(|shot| Picture::decode(&shot.png).ok());
            self.inferred = picture.map(|picture| lens.see(&picture));
        }
        let (name, layout) = self.inferred.clone().unzip();
        (screen.activity, screen.layout) = (name, layout.unwrap_or_default());
    }
}
