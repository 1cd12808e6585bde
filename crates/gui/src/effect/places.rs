//! Routes that show one screen with other data, as the filters of a list do, are one place. Their steps vote together.

use std::collections::{BTreeMap, BTreeSet};

use super::names::Name;
use super::timeline::Timeline;

/// Of the widgets that either route ever shows, both must show this share.
const MIN_SHARED: f64 = 0.75;
/// A route with fewer widgets is too bare to tell.
const MIN_WIDGETS: usize = 8;
/// Beyond this, a route is compared with no further places.
const MAX_PLACES: usize = 256;

pub(super) fn join(timeline: &mut Timeline) {
    let mut widgets: BTreeMap<&str, (Name, BTreeSet<Name>)> = BTreeMap::new();
    for view in timeline.views.iter().filter(|view| view.in_app) {
        let (_, known) = widgets.entry(&timeline.names[view.route]).or_insert((view.route, BTreeSet::new()));
        known.extend(view.everything().map(|item| item.selector));
    }
    let (mut places, mut place_of) = (Vec::<&(Name, BTreeSet<Name>)>::new(), BTreeMap::new());
    for route in widgets.values().filter(|(_, own)| own.len() >= MIN_WIDGETS) {
        let is_alike = |(_, other): &&&(Name, BTreeSet<Name>)| {
            route.1.intersection(other).count() as f64 >= MIN_SHARED * route.1.union(other).count() as f64
        };
        match places.iter().take(MAX_PLACES).find(is_alike) {
            Some((place, _)) => _ = place_of.insert(route.0, *place),
            None => places.push(route),
        }
    }
    for view in &mut timeline.views {
        view.place = place_of.get(&view.route).copied().unwrap_or(view.route);
    }
}
