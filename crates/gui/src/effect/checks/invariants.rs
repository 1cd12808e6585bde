//! Claims about a screen, whichever event led there.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tracelode_core::trace::Flags;

use super::Say;
use crate::effect::claim::Claim;
use crate::effect::names::{Amount, Name};
use crate::effect::scene::Scene;
use crate::effect::tally::{self, Tally};
use crate::effect::topic::Topic;
use crate::effect::view::{Item, List, Row, View};

/// What the screens of one place have been seen to show.
pub(in super::super) struct Invariants {
    tallies: Vec<(Tally, FxHashSet<Amount>)>,
    widgets: Vec<Name>,
}

impl Invariants {
    pub fn learn(scenes: &[Scene<'_>], min_usual: usize) -> Self {
        let mut seen: BTreeMap<Name, usize> = BTreeMap::new();
        for scene in scenes {
            for item in scene.after.items.iter().filter(|item| {
                !scene.app.noise.is_fleeting(item) && !scene.app.habits.is_message(scene.after.place, item.selector)
            }) {
                *seen.entry(item.selector).or_default() += 1;
            }
        }
        let widgets = seen.into_iter().filter(|&(_, times)| times >= min_usual).map(|(it, _)| it).collect();
        Invariants { tallies: tally::learn(scenes), widgets }
    }

    pub fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        for &(tally, ref agreed) in &self.tallies {
            tally.holds(scene, agreed).inspect(|&holds| say(Claim::Counts(tally), holds));
        }
        super::reopening::check(scene, say);
        if scene.is_inert {
            return;
        }
        self.of_widgets(scene, say);
        if scene.spans_restart() {
            of_restart(scene, say);
        }
        for list in &scene.after.lists {
            of_search(scene, list, say);
            of_twins(scene, list, say);
        }
    }

    /// What stays wrong is counted once.
    fn of_widgets(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let Scene { before, after, app, .. } = *scene;
        let selectors = |view: &'_ View| {
            view.items.iter().filter(|item| item.is_control).map(|item| item.selector).collect::<Vec<_>>()
        };
        let is_same_screen =
            before.place == after.place && app.modes.agree(before, after) && selectors(before) == selectors(after);
        for &widget in &self.widgets {
            let (old, new) = (before.item(widget).filter(|_| before.place == after.place), after.item(widget));
            if new.is_some() || (old.is_some() || !is_same_screen) && app.habits.belongs(widget, after) {
                say(Claim::Shows(widget), new.is_some());
            }
            let is_enabled = |item: &Item| item.flags.has(Flags::ENABLED);
            if let Some(new) = new.filter(|new| new.is_control && (is_enabled(new) || old.is_none_or(is_enabled))) {
                say(Claim::Enabled(widget), is_enabled(new));
            }
        }
    }
}

fn of_restart(scene: &Scene<'_>, say: &mut Say<'_>) {
    let is_switch = |item: &&Item| item.flags.has(Flags::CHECKABLE);
    let switches: Vec<Name> = scene.after.items.iter().filter(is_switch).map(|item| item.selector).collect();
    // Further in, a list may be that of another record.
    let is_at_start = scene.app.route[scene.at].beneath.is_none();
    let is_sure = |topic: Topic| match topic {
        Topic::Widget(name) => switches.contains(&name),
        _ => is_at_start && scene.compare(topic.name()).is_some_and(|list| !list.is_feed && !list.is_cut_off),
    };
    for (topic, has_changed) in scene.changes() {
        if !scene.is_undisturbed(topic, scene.at + 1) || !is_sure(topic) {
            continue;
        }
        let name = topic.name();
        let is_written = match topic {
            Topic::Widget(_) => scene.was_written(topic),
            _ => scene.was_written(Topic::Rows(name)) || scene.was_written(Topic::Cells(name)),
        };
        if is_written && (has_changed || !switches.contains(&name)) {
            say(Claim::Survives(name), !has_changed);
        } else if is_written {
            // A switch that is never saved would outvote itself, so those beside it vouch for what it should do.
            switches.iter().for_each(|&switch| say(Claim::Survives(switch), true));
        }
    }
}

fn of_search(scene: &Scene<'_>, list: &List, say: &mut Say<'_>) {
    let Scene { after, app, step, .. } = *scene;
    let is_search =
        |item: &&Item| item.is_field() && app.modes.has(after.place, item.selector) && app.habits.is_data(item);
    for field in
        after.items.iter().filter(is_search).filter(|field| step.selector == field.selector && !list.rows.is_empty())
    {
        let sought = app.names()[field.text].to_lowercase();
        let has_it = |text: Name| app.names()[text].to_lowercase().contains(&sought);
        say(Claim::Matches(list.selector, field.selector), list.rows.iter().all(|row| row.texts().any(has_it)));
    }
}

/// For a list that was filled from elsewhere. On its own screen, the user can see what they add twice.
fn of_twins(scene: &Scene<'_>, list: &List, say: &mut Say<'_>) {
    let old = scene.earlier.and_then(|(_, view)| view.list(list.selector));
    let has_grown = old.is_none_or(|old| old.rows.len() < list.rows.len() && old.twin().is_none());
    let is_own_text = |row: &Row| row.texts().any(|text| scene.app.habits.was_typed(text));
    if list.rows.len() > 1
        && has_grown
        && !scene.resumes()
        && !scene.app.noise.is_feed(list.selector)
        && !list.twin().is_some_and(is_own_text)
    {
        say(Claim::Distinct(list.selector), list.twin().is_none());
    }
}
