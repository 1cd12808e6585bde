//! The picture of each screen, for a session that goes by what it sees.

use std::sync::Arc;

use tracelode_core::trace::{Id, Layout, Point};
use tracelode_device::Observation;
use tracelode_gui::pixels::{Picture, zoom};

use crate::recorder::Shot;
use crate::region_model::RegionModel;

pub(super) struct Camera {
    region_model: Option<Arc<RegionModel>>,
    shot: Option<Shot>,
    /// The right and the bottom of the device's own tree.
    tree_size: Point,
    /// What the region model made of `shot`.
    inferred: Option<(String, Layout)>,
}

impl Camera {
    pub fn new(region_model: Option<Arc<RegionModel>>) -> Self {
        Camera { region_model, shot: None, tree_size: (0, 0), inferred: None }
    }

    pub fn has_region_model(&self) -> bool {
        self.region_model.is_some()
    }

    pub fn shot(&self) -> Option<&Shot> {
        self.shot.as_ref()
    }

    pub fn zoom(&self, picture_size: (usize, usize)) -> f64 {
        zoom(picture_size, self.tree_size)
    }

    /// Takes the picture of a screen that was just observed. A region model then replaces its activity and its layout.
    pub fn shoot(&mut self, png: Option<Vec<u8>>, screen: &mut Observation) {
        let shot = png.map(|png| Shot { id: Id::of(&png), png: png.into() });
        let is_new = shot.as_ref().map(|it| it.id) != self.shot.as_ref().map(|it| it.id);
        self.shot = shot;
        self.tree_size = screen.layout.widgets().first().map_or((0, 0), |root| (root.bounds[2], root.bounds[3]));
        let Some(region_model) = &self.region_model else { return };
        if is_new {
            let picture = self.shot.as_ref().and_then(|shot| Picture::decode(&shot.png).ok());
            self.inferred = picture.map(|picture| region_model.see(&picture));
        }
        let (name, layout) = self.inferred.clone().unzip();
        (screen.activity, screen.layout) = (name, layout.unwrap_or_default());
    }
}
