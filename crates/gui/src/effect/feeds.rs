//! Lists that get rows from elsewhere, as an inbox does.

use std::collections::BTreeMap;

use super::names::Name;
use super::rows::Fate;
use super::scene::Scene;

/// Rows must come now and then under this many events. One event's fault cannot supply that.
const MIN_EVENTS: usize = 3;
const MAX_RATE: f64 = 0.25;

/// From steps that lead to one place.
pub(super) fn feeds(scenes: &[Scene<'_>]) -> Vec<Name> {
    let mut rates: BTreeMap<Name, BTreeMap<Name, (usize, usize)>> = BTreeMap::new();
    // With no more than one step between, and no text waiting to be added, the user has added nothing.
    for scene in
        scenes.iter().filter(|scene| scene.resumes() && scene.detour().len() <= 1 && scene.entries().is_empty())
    {
        for (name, list) in scene.lists().into_iter().filter_map(|list| Some((list, scene.compare(list)?))) {
            let (grew, steps) = rates.entry(name).or_default().entry(scene.step.event).or_default();
            let is_foreign = |&at: &usize| !list.new[at].texts().any(|text| scene.app.habits.was_typed(text));
            let has_grown = list.matching.added.iter().any(is_foreign) && !list.matching.fates.contains(&Fate::Removed);
            (*grew, *steps) = (*grew + usize::from(has_grown), *steps + 1);
        }
    }
    let is_seldom = |&&(grew, steps): &&(usize, usize)| grew > 0 && grew as f64 <= MAX_RATE * steps as f64;
    rates
        .into_iter()
        .filter(|(_, events)| events.values().filter(is_seldom).count() >= MIN_EVENTS)
        .map(|(list, _)| list)
        .collect()
}
