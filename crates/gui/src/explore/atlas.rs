//! Gives each screen its page while a run goes on, by the rules of the pipeline `model`.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;

use super::screen::{Move, Spot};
use crate::model::{DataWords, Pages, generalise};

/// Finding the names takes time in proportion to the routes so far, so only so many are compared.
const MAX_ROUTES: usize = 600;

#[derive(Default)]
pub struct Atlas {
    pages: Pages,
    pub(super) data: DataWords,
    /// The first screen of each route.
    firsts: Vec<(Arc<str>, Arc<[Id]>)>,
    /// For each route, the first that differs from it only in its names.
    routes: FxHashMap<Arc<str>, Arc<str>>,
    /// By route and events.
    placed: FxHashMap<Id, usize>,
}

impl Atlas {
    pub fn pages(&self) -> usize {
        self.pages.count()
    }

    pub(super) fn routes(&self) -> usize {
        self.routes.len()
    }

    pub(super) fn has_route(&self, route: &str) -> bool {
        self.routes.contains_key(route)
    }

    /// The route that stands for this screen's.
    pub(super) fn route(&mut self, spot: &Spot) -> Arc<str> {
        if let Some(known) = self.routes.get(&spot.route) {
            return Arc::clone(known);
        }
        self.firsts.push((Arc::clone(&spot.route), Arc::clone(&spot.events)));
        let named =
            generalise(&Vec::from_iter(self.firsts.iter().map(|(route, events)| (&**route, &**events))), &self.data);
        let first = &self.firsts[named.iter().position(|route| Some(route) == named.last()).unwrap_or(0)].0;
        let route = Arc::clone(self.routes.get(first).unwrap_or(first));
        self.firsts.truncate(MAX_ROUTES);
        self.routes.insert(Arc::clone(&spot.route), Arc::clone(&route));
        route
    }

    pub fn add(&mut self, made: &Move) {
        self.page(&made.from);
        if let Some(to) = &made.to {
            if made.aim.is_in_row {
                self.data.add_click_on_row(&made.from.route, &to.route);
            }
            self.page(to);
        }
    }

    /// `None` outside the app.
    pub(super) fn page(&mut self, spot: &Spot) -> Option<usize> {
        let variant =
            spot.in_app.then(|| spot.events.iter().fold(Id::of(&*spot.route), |all, event| all.then(event.0)))?;
        if !self.placed.contains_key(&variant) {
            let route = Id::of(&*self.route(spot));
            self.placed.insert(variant, self.pages.place(route, &spot.events));
        }
        self.placed.get(&variant).copied()
    }
}
