//! Which events change each list and widget, perhaps from another screen. A step is blamed only if none of them came between.

use std::collections::{BTreeMap, BTreeSet};

use super::rule::{Split, Steps, literals};
use super::scene::Scene;
use super::topic::{Deed, Topic, Writers};

/// An event that changes something less often than this may be at fault when it does.
const MIN_RATE: f64 = 0.1;
/// One that is mostly followed by the change at once needs no rival to be ruled out.
const MIN_SURE_RATE: f64 = 0.7;
const MAX_WRITERS: usize = 32;
/// A screen is closed by a button, by BACK or by ESCAPE.
const MAX_WAYS_OUT: usize = 3;

/// From steps that lead to one place: the fewest events that account for the changes between two sightings.
pub(super) fn learn(scenes: &[Scene<'_>]) -> Writers {
    let mut splits: BTreeMap<Topic, Split> = BTreeMap::new();
    for (nth, scene) in scenes.iter().enumerate() {
        if scene.is_inert || scene.spans_restart() {
            continue;
        }
        for (topic, has_changed) in scene.changes() {
            splits.entry(topic).or_insert_with(|| Split::new(scenes.len())).add(nth, !has_changed);
        }
    }
    let acts = literals(scenes.len(), |nth, add| {
        let scene = &scenes[nth];
        (scene.at - scene.detour().len()..=scene.at).for_each(|at| add(scene.app.deed(at)));
    });
    let done: Vec<_> = acts.iter().filter(|literal| literal.holds).collect();
    let last_deed = |nth: usize| scenes[nth].app.deed(scenes[nth].at);
    let mut writers = Writers::default();
    let closing = literals(scenes.len(), |nth, add| add(last_deed(nth)));
    let closing: Vec<_> = closing.iter().filter(|literal| literal.holds).collect();
    for (topic, mut split) in splits {
        while let Some(rule) = split.best_single(&closing, |rule| rule.purity() >= MIN_SURE_RATE) {
            writers.insert((scenes[0].after.place, topic, rule.literals[0].condition));
            split.take(&rule);
        }
        for _ in 0..MAX_WRITERS {
            let Some(rule) = split.best_single(&done, |rule| rule.purity() >= MIN_RATE) else { break };
            // The step that opens a dialog fits as well as the one that confirms it, which is the likelier.
            let last: BTreeSet<Deed> = rule.meeting(&split.odd).ones().map(last_deed).collect();
            let count = |steps: &Steps| steps.ones().filter(|&nth| last.contains(&last_deed(nth))).count() as f64;
            let (odd, usual) = (count(&split.odd), count(&split.usual));
            let is_as_good = last.len() <= MAX_WAYS_OUT && odd / (odd + usual) >= 0.8 * rule.purity();
            let blamed = if is_as_good {
                closing.iter().copied().filter(|it| last.contains(&it.condition)).collect()
            } else {
                rule.literals.clone()
            };
            for literal in blamed {
                writers.insert((scenes[0].after.place, topic, literal.condition));
                split.odd.difference_with(&literal.steps);
                split.usual.difference_with(&literal.steps);
            }
            split.take(&rule);
        }
    }
    writers
}
