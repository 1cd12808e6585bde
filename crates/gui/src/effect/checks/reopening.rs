//! The claim that a screen is the same when it is left and opened again. If not, it was stale or wrong one of the times.

use tracelode_core::trace::Flags;
use tracelode_core::words::{Meaning, Words};

use super::Say;
use crate::effect::claim::Claim;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::topic::Topic;
use crate::effect::view::{Item, Row, View};

const MAX_DETOUR: usize = 8;

pub(super) fn check(scene: &Scene<'_>, say: &mut Say<'_>) {
    // What the user has just done on the screen itself may be meant to pass.
    let stays = scene.resumes() && scene.detour().is_empty();
    for (topic, differs) in reopening(scene).filter(|_| !stays).iter().flat_map(differences) {
        say(Claim::Lasts(topic), !differs);
    }
}

/// The step that next opens the same screen in the same way, if the user did nothing but move about.
pub(in super::super) fn reopening<'a>(scene: &Scene<'a>) -> Option<Scene<'a>> {
    let (app, left) = (scene.app, scene.at + 1);
    let onward = (left..app.timeline.steps.len()).take(MAX_DETOUR).take_while(|&at| app.timeline.steps[at].continues);
    for next in onward.map_while(|at| app.scene(at)) {
        if next.earlier.is_some_and(|(since, _)| since == left) {
            let is_reopened =
                !next.resumes() && (is_move(&next) || next.subject.is_some()) && way_in(&next) == way_in(scene);
            return is_reopened.then_some(next);
        }
        if !is_move(&next) {
            break;
        }
    }
    None
}

/// Whether a step only goes back, opens a screen or changes tabs. Opening a row may mark it as read.
fn is_move(scene: &Scene<'_>) -> bool {
    let Scene { step, before, after, app, .. } = *scene;
    let is_entry =
        |item: &Item| item.is_field() && app.habits.is_data(item) && !app.modes.has(before.place, item.selector);
    let is_back = step.kind == Kind::Back || Words::in_use().of_whole(&app.names()[step.label]).has(Meaning::Back);
    let is_row = app.timeline.aimed_row(scene.at).is_some_and(|subject| subject.row.texts().count() > 2);
    let moves = match scene.resumed() {
        Some((_, left)) => {
            !app.modes.agree(left, after) && scene.target_before().is_none_or(|it| !it.flags.has(Flags::CHECKABLE))
        }
        None => step.kind == Kind::Other,
    };
    !before.items.iter().any(is_entry) && after.in_app && (is_back || moves && !is_row) && !scene.is_disturbed()
}

/// The events and rows that led to the screen, and the modes beneath it.
fn way_in(scene: &Scene<'_>) -> Vec<Name> {
    let app = scene.app;
    let openers = std::iter::successors(app.route[scene.at].beneath, |&step| app.route[step as usize].opener)
        .map(|step| step as usize);
    let mut way = Vec::new();
    for (step, view) in openers.filter_map(|step| Some((step, app.timeline.before(step)?))) {
        let is_mode = |item: &&Item| {
            app.modes.has(view.place, item.selector) || item.is_control && item.flags.has(Flags::SELECTED)
        };
        way.extend([app.timeline.steps[step].event, app.timeline.steps[step].label]);
        way.extend(
            app.timeline
                .aimed_row(step)
                .into_iter()
                .flat_map(|subject| subject.row.texts())
                .filter(|&text| app.names().amount(text).is_none()),
        );
        way.extend(view.items.iter().filter(is_mode).map(|item| item.text));
    }
    way
}

fn differences(again: &Scene<'_>) -> Vec<(Name, bool)> {
    let (app, Some((_, first))) = (again.app, again.earlier) else { return Vec::new() };
    let is_list = |topic: &Topic| !matches!(topic, Topic::Widget(_)) && !app.noise.is_feed(topic.name());
    let mut all: Vec<(Name, bool)> = again
        .changes()
        .into_iter()
        .filter(|it| is_list(&it.0))
        .map(|(topic, differs)| (topic.name(), differs && !has_ticked(again, topic.name())))
        .collect();
    // A form starts afresh.
    let has_form =
        |view: &View| view.items.iter().any(|item| item.is_field() && !app.modes.has(view.place, item.selector));
    for item in
        first.items.iter().chain(&again.after.items).filter(|item| !app.noise.is_fleeting(item) && !has_form(first))
    {
        all.push((item.selector, first.item(item.selector) != again.after.item(item.selector)));
    }
    all
}

/// Whether every row has another time and is otherwise the same, as in a list of clocks.
fn has_ticked(again: &Scene<'_>, list: Name) -> bool {
    let is_time = |cell: &Item| {
        let parts = again.app.names()[cell.text].split_once(':');
        parts.is_some_and(|(left, right)| left.ends_with(char::is_numeric) && right.starts_with(char::is_numeric))
    };
    let has_ticked = |(old, new): (&Row, &Row)| {
        old.content != new.content
            && old.cells.len() == new.cells.len()
            && old.cells.iter().zip(&new.cells).all(|(old, new)| old == new || is_time(old) && is_time(new))
    };
    again.compare(list).is_some_and(|it| it.old.len() == it.new.len() && it.old.iter().zip(it.new).all(has_ticked))
}
