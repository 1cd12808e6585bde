//! Which events change each list and widget, perhaps from another screen. A step is blamed only if none of them came between.

use std::collections::{BTreeMap, BTreeSet};

use super::scene::Scene;
use super::topic::{Deed, Topic, Writers};
use crate::judge::{Checks, Conditions, Steps};

/// An event that changes something less often than this may be at fault when it does.
const MIN_RATE: f64 = 0.1;
/// One that is mostly followed by the change at once needs no rival to be ruled out.
const MIN_SURE_RATE: f64 = 0.7;
const MAX_WRITERS: usize = 32;
/// A screen is closed by a button, by BACK or by ESCAPE.
const MAX_WAYS_OUT: usize = 3;

/// From steps that lead to one place: the fewest events that account for the changes between two sightings.
pub(super) fn learn(scenes: &[Scene<'_>]) -> Writers {
    let mut topics: BTreeMap<Topic, Checks> = BTreeMap::new();
    for (nth, scene) in scenes.iter().enumerate().filter(|(_, scene)| !scene.is_inert && !scene.spans_restart()) {
        for (topic, has_changed) in scene.changes() {
            topics.entry(topic).or_default().add(nth, scenes.len(), !has_changed);
        }
    }
    let last_deed = |nth: usize| scenes[nth].app.deed(scenes[nth].at);
    let closing = Conditions::new(scenes.len(), |nth, add| add(last_deed(nth)));
    let done = Conditions::new(scenes.len(), |nth, add| {
        let scene = &scenes[nth];
        (scene.at - scene.detour().len()..=scene.at).for_each(|at| add(scene.app.deed(at)));
    });
    let [last_deeds, all_deeds] = [&closing, &done].map(|deeds| deeds.literals(|_, holds| holds));
    let mut writers = Writers::default();
    for (topic, checks) in topics.into_iter().filter(|(_, checks)| checks.has_failed()) {
        let mut split = checks.split(scenes.len());
        let mut blame = |deed: Deed| writers.insert((scenes[0].after.place, topic, deed));
        while let Some(rule) =
            closing.singles(&split, &last_deeds).iter().find(|rule| rule.counts.share() >= MIN_SURE_RATE)
        {
            blame(rule.first.condition);
            split.remove(&closing.meeting(rule));
        }
        for _ in 0..MAX_WRITERS {
            let rules = done.singles(&split, &all_deeds);
            let Some(rule) = rules.iter().find(|rule| rule.counts.share() >= MIN_RATE) else { break };
            // The step that opens a dialog fits as well as the one that confirms it, which is the likelier.
            let last: BTreeSet<Deed> = done.meeting(rule).intersection(&split.failed).map(last_deed).collect();
            let count = |steps: &Steps| steps.ones().filter(|&nth| last.contains(&last_deed(nth))).count() as f64;
            let (changed, unchanged) = (count(&split.failed), count(&split.held));
            if last.len() <= MAX_WAYS_OUT && changed / (changed + unchanged) >= 0.8 * rule.counts.share() {
                for &literal in last_deeds.iter().filter(|it| last.contains(&it.condition)) {
                    blame(literal.condition);
                    split.remove(&closing.steps(literal));
                }
            } else {
                blame(rule.first.condition);
            }
            split.remove(&done.meeting(rule));
        }
    }
    writers
}
