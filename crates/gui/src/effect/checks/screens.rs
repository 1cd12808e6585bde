//! Claims about the screen or dialog that a step leads to.

use std::collections::BTreeMap;

use super::Say;
use crate::effect::claim::Claim;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::view::Item;

/// The places where an event has often ended, and the controls that it has often brought up there.
pub(super) struct Destinations(Vec<(Name, Option<Name>)>);

fn fresh_controls<'a>(scene: &'a Scene<'_>) -> impl Iterator<Item = &'a Item> {
    let is_fresh = |item: &&Item| scene.before.place != scene.after.place || scene.before.item(item.selector).is_none();
    let is_opening = scene.resumed().is_none();
    scene
        .after
        .items
        .iter()
        .filter(move |item| is_opening && item.is_control && !scene.app.noise.is_fleeting(item))
        .filter(is_fresh)
}

impl Destinations {
    pub fn learn(scenes: &[Scene<'_>], min_usual: usize) -> Self {
        let mut seen: BTreeMap<_, usize> = BTreeMap::new();
        for scene in scenes {
            *seen.entry((scene.after.route, None)).or_default() += 1;
            for control in fresh_controls(scene) {
                *seen.entry((scene.after.place, Some(control.selector))).or_default() += 1;
            }
        }
        Destinations(seen.into_iter().filter(|&(_, times)| times >= min_usual).map(|(it, _)| it).collect())
    }

    pub fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let after = scene.after;
        for &(place, control) in &self.0 {
            match control {
                None => say(Claim::EndsOn(place), place == after.route),
                Some(control)
                    if place == after.place
                        && (place != scene.before.place || scene.before.item(control).is_none()) =>
                {
                    let is_there = after.item(control).is_some();
                    // A screen that merely lacks the control is the right one still.
                    if is_there
                        || after.items.iter().any(|item| item.is_control) && !scene.app.habits.belongs(control, after)
                    {
                        say(Claim::Opens(control), is_there);
                    }
                }
                Some(_) => {}
            }
        }
        let is_tab = after.everything().any(|item| item.selector == scene.step.selector && item.is_on());
        if let Some((_, left)) = scene.resumed().filter(|&(left, _)| {
            !is_tab && (left == scene.at || !scene.app.habits.belongs_together(scene.before, after))
        }) {
            say(Claim::KeepsMode, scene.app.modes.agree(left, after));
        }
    }
}

/// How the widgets of a form that an event opens mostly start out: their text, and whether they are on.
pub(super) struct Defaults(Vec<(Name, (Name, bool))>);

fn blank_form<'a>(scene: &Scene<'a>) -> &'a [Item] {
    let is_blank = scene.resumed().is_none() && scene.subject.is_none() && scene.after.items.iter().any(Item::is_field);
    if is_blank { &scene.after.items } else { &[] }
}

impl Defaults {
    pub fn learn(scenes: &[Scene<'_>]) -> Self {
        let mut seen: BTreeMap<Name, BTreeMap<(Name, bool), usize>> = BTreeMap::new();
        for item in scenes.iter().flat_map(blank_form) {
            *seen.entry(item.selector).or_default().entry((item.text, item.is_on())).or_default() += 1;
        }
        let usual = seen.into_iter().filter_map(|(widget, states)| {
            let all: usize = states.values().sum();
            Some((widget, states.into_iter().find(|&(_, times)| 3 * times > 2 * all)?.0))
        });
        Defaults(usual.collect())
    }

    pub fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        for &(widget, state) in self.0.iter().filter(|_| !blank_form(scene).is_empty()) {
            scene.after.item(widget).inspect(|item| say(Claim::Starts(widget), (item.text, item.is_on()) == state));
        }
    }
}
