//! Makes an app's scenes as steps ask for them. Most are seen in one run only, so keeping all would waste memory.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_core::trace::Id;
use tracelode_gui::property::{Fits, Scene, Spec};

use super::gathered::{Gathered, Rebuilt};

/// Past this, a thread forgets its scenes.
const RECENT_BYTES: usize = 8 << 20;

pub(super) struct Scenes {
    spec: Arc<Spec>,
    gathered: Arc<Gathered>,
    /// For each distinct widget.
    fits: Vec<Fits>,
}

/// The scenes that one thread has made lately.
#[derive(Default)]
pub(super) struct Recent {
    scenes: FxHashMap<Id, Arc<Scene>>,
    last: Rebuilt,
    pub bytes: usize,
}

impl Scenes {
    pub fn new(spec: Arc<Spec>, gathered: Arc<Gathered>) -> Self {
        let fits = gathered.distinct.par_iter().map(|widget| Fits::of(&spec, widget)).collect();
        Scenes { spec, gathered, fits }
    }

    pub fn get(&self, layout_id: &str, recent: &mut Recent) -> Result<Arc<Scene>> {
        let id = Id::of(layout_id);
        if let Some(scene) = recent.scenes.get(&id) {
            return Ok(Arc::clone(scene));
        }
        if recent.bytes > RECENT_BYTES {
            recent.scenes.clear();
            recent.bytes = 0;
        }
        recent.last = self.gathered.rebuild(layout_id, std::mem::take(&mut recent.last))?;
        let fits = Vec::from_iter(recent.last.numbers.iter().map(|&number| self.fits[number as usize]));
        let scene = Arc::new(Scene::with_fits(&self.spec, &recent.last.layout, layout_id, &fits));
        recent.bytes += scene.bytes();
        recent.scenes.insert(id, Arc::clone(&scene));
        Ok(scene)
    }
}
