//! Lists that change by themselves: those that get rows from elsewhere, as an inbox does, and lists of clocks.

use std::collections::BTreeMap;

use super::names::{Name, seconds};
use super::rows::Fate;
use super::scene::Scene;
use super::view::{Item, List, Row};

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
        .chain(scenes.iter().flat_map(clocks))
        .collect()
}

/// The lists in which every row has another time and is otherwise the same, although the user has only moved about.
fn clocks(scene: &Scene<'_>) -> Vec<Name> {
    let app = scene.app;
    let is_time = |cell: &Item| seconds(&app.names()[cell.text]).is_some();
    let has_ticked = |(old, new): (&Row, &Row)| {
        old.content != new.content
            && old.cells.len() == new.cells.len()
            && old.cells.iter().zip(&new.cells).all(|(old, new)| old == new || is_time(old) && is_time(new))
    };
    let Some((since, earlier)) = scene.earlier.filter(|_| !scene.resumes()) else { return Vec::new() };
    let is_clocks = |new: &&List| {
        let old = earlier.list(new.selector).filter(|old| !old.rows.is_empty() && old.rows.len() == new.rows.len());
        old.is_some_and(|old| old.rows.iter().zip(&new.rows).all(has_ticked))
    };
    let moves = |at| app.scene(at).is_some_and(|it| it.goes_back() || it.resumed().is_none());
    scene.after.lists.iter().filter(is_clocks).filter(|_| (since..=scene.at).all(moves)).map(|it| it.selector).collect()
}
