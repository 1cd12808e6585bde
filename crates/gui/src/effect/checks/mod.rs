//! Tries the claims on a step. Which of them an event is meant to keep is left to the vote.

mod copies;
mod invariants;
mod reopening;
mod rows;
mod screens;
mod values;

use tracelode_core::trace::Flags;

use self::copies::Copies;
pub(super) use self::copies::{sinks, source};
pub(super) use self::invariants::Invariants;
pub(super) use self::reopening::reopening;
use self::screens::{Defaults, Destinations};
use self::values::Successors;
use super::claim::Claim;
use super::names::Name;
use super::scene::Scene;
use super::timeline::Kind;
use super::view::Item;

/// Takes each claim that applies to a step, and whether it holds.
pub(super) type Say<'a> = dyn FnMut(Claim, bool) + 'a;

/// What the steps of one event have been seen to do. A step can only fail at that.
pub(super) struct Repertoire {
    destinations: Destinations,
    copies: Copies,
    successors: Successors,
    defaults: Defaults,
    /// Whether sending it twice in a row mostly does no more than once.
    is_idempotent: bool,
}

impl Repertoire {
    pub fn learn(scenes: &[Scene<'_>], min_usual: usize) -> Self {
        let pairs = scenes.windows(2).filter(|pair| {
            pair[0].at + 1 == pair[1].at && pair[0].step.target == pair[1].step.target && !pair[0].is_inert
        });
        let (idle, repeats) = pairs.fold((0, 0), |(idle, all), pair| (idle + usize::from(pair[1].is_inert), all + 1));
        Repertoire {
            is_idempotent: idle > 1 && 10 * idle >= 8 * repeats,
            destinations: Destinations::learn(scenes, min_usual),
            copies: Copies::learn(scenes, min_usual),
            successors: Successors::learn(scenes),
            defaults: Defaults::learn(scenes),
        }
    }

    /// Whether what the event does is done already, or its answer still shows.
    fn may_be_idle(&self, scene: &Scene<'_>) -> bool {
        let app = scene.app;
        let is_answer = |item: &Item| {
            app.habits.is_message(scene.after.place, item.selector)
                && app.noise.answers(app.names(), scene.step.event, item)
        };
        let is_tab = |item: &Item| {
            item.flags.has(Flags::SELECTED)
                && scene.subject.is_none_or(|it| it.step != scene.at || it.row.cells.len() <= 3)
        };
        let previous = scene.past().next().and_then(|at| app.scene(at));
        let is_again = |it: &Scene<'_>| (it.step.event, it.step.target) == (scene.step.event, scene.step.target);
        let is_repeat = self.is_idempotent && previous.is_some_and(|it| is_again(&it));
        is_repeat
            || scene.target_before().is_some_and(is_tab)
            || self.successors.is_reached(scene)
            || scene.after.items.iter().any(is_answer)
            || app.noise.messages(app.names(), scene.step.event, scene.after).next().is_some()
    }

    pub fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let Scene { step, after, .. } = *scene;
        let is_loading = scene.app.noise.is_loading(after);
        say(Claim::Loads, !is_loading);
        if step.kind == Kind::Type {
            let fields = after.everything().filter(|item| item.selector == step.selector);
            let held: Vec<Name> =
                fields.filter(|item| !item.flags.has(Flags::PASSWORD)).map(|item| item.text).collect();
            if !held.is_empty() && step.typed != Name::EMPTY {
                say(Claim::TakesText, held.contains(&step.typed));
            }
        } else if step.kind != Kind::Launch && !is_loading && !(scene.is_inert && self.may_be_idle(scene)) {
            say(Claim::Responds, !scene.is_inert);
            values::check_selection(scene, say);
        }
        // One claim is enough for a step that did nothing, or has not finished.
        if is_loading || scene.is_inert || scene.is_refused() {
            return;
        }
        self.destinations.check(scene, say);
        if step.kind != Kind::Launch {
            self.copies.check(scene, say);
            self.successors.check(scene, say);
            self.defaults.check(scene, say);
            values::check(scene, say);
            rows::check(scene, say);
        }
    }
}
