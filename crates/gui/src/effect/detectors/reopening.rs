//! A screen is the same when it is left and opened again. If not, it was stale or wrong one of the times.

use tracelode_core::trace::Flags;

use super::tuning::MAX_DETOUR;
use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::{Name, seconds};
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::topic::Topic;
use crate::effect::view::{Item, View};
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Place, expectations: &[&LASTS], learn: |_, _| Box::new(Reopening) };

/// The topic is a list or a widget.
static LASTS: Expectation =
    Expectation { name: "lasts", basis: Basis::Evident, symptom: Symptom::Stale, excuses: |_| false };

struct Reopening;

impl Detector for Reopening {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        // What the user has just done on the screen itself may be meant to pass.
        let is_tab = scene.target_after().is_some_and(|target| target.flags.has(Flags::SELECTED));
        let stays = scene.stays() && (scene.resumes() || !is_tab);
        for (topic, differs) in reopening(scene).filter(|_| !stays).iter().flat_map(differences) {
            say(LASTS.of(topic), !differs);
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let again = reopening(odd);
        let change = again.as_ref().and_then(|again| again.tell_rows(claim.topic)).unwrap_or_else(|| {
            let state = |view: Option<&View>| odd.tell_state(view.and_then(|view| view.item(claim.topic)));
            format!("changed it from {} to {}", state(Some(odd.after)), state(again.as_ref().map(|again| again.after)))
        });
        Contrast::new(
            format!("leaves {} as it is when the screen is next opened", odd.tell_widget(claim.topic)),
            format!("did not: opening it again {change}"),
        )
    }

    fn witness(&self, odd: &Scene<'_>) -> Option<usize> {
        reopening(odd).map(|again| again.at)
    }
}

/// The step that next opens the same screen in the same way, if the user did nothing but move about.
fn reopening<'a>(scene: &Scene<'a>) -> Option<Scene<'a>> {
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
    let moves = match scene.resumed() {
        Some((_, left)) => {
            !app.modes.agree(left, after) && scene.target_before().is_none_or(|it| !it.flags.has(Flags::CHECKABLE))
        }
        None => matches!(step.kind, Kind::Other | Kind::Rewind),
    };
    !before.items.iter().any(is_entry)
        && after.in_app
        && (scene.goes_back() || moves && !scene.opens_record())
        && !scene.is_disturbed()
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
        .map(|(topic, differs)| (topic.name(), differs))
        .collect();
    // A form starts afresh, and a time runs on.
    let has_form =
        |view: &View| view.items.iter().any(|item| item.is_field() && !app.modes.has(view.place, item.selector));
    let lasts = |item: &&Item| !app.noise.is_fleeting(item) && seconds(&app.names()[item.text]).is_none();
    for item in first.items.iter().chain(&again.after.items).filter(lasts).filter(|_| !has_form(first)) {
        all.push((item.selector, first.item(item.selector) != again.after.item(item.selector)));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_text_that_differs_on_reopening_fails() {
        let run = "
            Main [open]
            open > Cart [pay] total=tea
            back > Main [open]
            open > Cart [pay] total=tea
            back > Main [open]
            open > Cart [pay] total=tea
            back > Main [open]
            open > Cart [pay] total=jam";
        assert_eq!(
            failures(&ENTRY, run),
            [
                r#"5 lasts: leaves total as it is when the screen is next opened, but did not: opening it again changed it from "tea" to "jam""#
            ]
        );
    }

    #[test]
    fn a_list_of_clocks_is_masked() {
        let visit = |rows: &str| format!("open > World [add] | {rows}\nback > Main [open]\n");
        let run = |last: &str| format!("Main [open]\n{}{}", visit("Lima:10:59 Oslo:17:59").repeat(3), visit(last));
        assert_eq!(failures(&ENTRY, &run("Lima:11:00 Oslo:18:00")), [""; 0]);
        assert_eq!(failures(&ENTRY, &run("Lima:10:59 Oslo:18:00")).len(), 1);
    }
}
