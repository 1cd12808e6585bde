//! What a tester does right after a step that had an effect: uses the button that it enabled, takes it back and redoes it,
//! looks at what it saved, or does it again, so that lists grow long and become empty.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;

use super::focus::Focus;
use super::knowledge::{Here, Knowledge};
use super::offers::{REDO, UNDO};
use super::rng::Rng;
use super::screen::Move;

/// The chance of doing again what added rows, removed some, or had another effect.
const AGAIN_CHANCES: [f64; 3] = [0.5, 0.3, 0.08];
/// Of an undo after any change, and after a form was saved.
const UNDO_CHANCES: [f64; 2] = [0.12, 0.4];
const REDO_CHANCE: f64 = 0.5;
/// Of opening a form again that closed when it was saved.
const REOPEN_CHANCE: f64 = 0.35;
/// Of saying yes when the app asks whether to delete.
const CONFIRM_CHANCE: f64 = 0.5;
const ENABLED_CHANCE: f64 = 0.4;
/// The most steps that are spent on getting back to a control.
const MAX_RETURN: u32 = 5;
/// A key that has done nothing so often is taken to mean nothing on its page.
const KEY_TRIES: u32 = 6;

/// An event to go to and send.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub goal: usize,
    pub member: Option<usize>,
    /// As in `Aim`.
    pub slot: Option<usize>,
    pub steps_left: u32,
}

pub(super) struct Step {
    pub made: Move,
    /// The walk that would make it again.
    again: Walk,
    /// The rows that it added to the page that it led to.
    growth: isize,
    pub has_saved: bool,
}

/// For one run.
#[derive(Default)]
pub(super) struct Sequels {
    pub last: Option<Step>,
    agenda: VecDeque<Walk>,
    /// For each event name, the step that last brought it up.
    openers: FxHashMap<Id, Walk>,
    /// How many rows each page had when it was last seen.
    rows: FxHashMap<usize, usize>,
}

impl Walk {
    pub fn to(goal: usize, steps_left: u32) -> Self {
        Walk { goal, member: None, slot: None, steps_left }
    }
}

impl Sequels {
    /// `event` is the move's number, if it was made in the app.
    pub fn made(&mut self, made: &Move, event: Option<usize>, knowledge: &mut Knowledge) {
        let rows =
            made.to.as_ref().and_then(|to| Some((to.rows, self.rows.insert(knowledge.atlas.page(to)?, to.rows)?)));
        let growth = rows.map_or(0, |(now, before)| now.cast_signed() - before.cast_signed());
        self.last = event.map(|event| {
            let (member, slot) = (Some(knowledge.events[event].member(made.aim.label)), Some(made.aim.slot));
            let again = Walk { member, slot, ..Walk::to(event, MAX_RETURN) };
            let offered = made.to.iter().flat_map(|to| to.offered.iter());
            let opened = offered.filter(|name| made.from.offered.binary_search(name).is_err());
            self.openers.extend(opened.map(|&name| (name, again)));
            Step { made: made.clone(), again, growth, has_saved: false }
        });
    }

    /// Whether the last step brought up the event of this name.
    pub fn has_just_opened(&self, name: Id) -> bool {
        self.last.as_ref().is_some_and(|step| step.made.from.offered.binary_search(&name).is_err())
    }

    pub fn next(
        &mut self,
        here: &[Here<'_>],
        known: (&Knowledge, Focus),
        may_destroy: bool,
        rng: &mut Rng,
    ) -> Option<Walk> {
        let has_effect = |step: &&Step| step.made.to.as_ref().is_some_and(|to| to.layout != step.made.from.layout);
        let Some(step) = self.last.as_ref().filter(has_effect) else { return self.agenda.pop_front() };
        let (Step { made, again, growth, has_saved }, (knowledge, focus)) = (step, known);
        let favour = |event: usize| focus.on(&knowledge.events[event]).sqrt();
        let has_stayed = made.to.as_ref().is_some_and(|to| to.route == made.from.route);
        let key = |name: &str| here.iter().find(|it| it.offer.inputs[0].1.detail() == Some(name)).map(|it| it.event);
        if self.agenda.is_empty() {
            let may_work = |&key: &usize| {
                let known = &knowledge.events[key];
                let is_unknown = known.steps < KEY_TRIES && knowledge.promise(known) > 0.2;
                key != again.goal && (known.effects > 0 || is_unknown && has_stayed)
            };
            let undo_chance = UNDO_CHANCES[usize::from(*has_saved)];
            let undo = key(UNDO).filter(may_work).filter(|&undo| rng.chance(undo_chance * favour(undo)));
            let redo = key(REDO).filter(|_| key(UNDO) == Some(again.goal)).filter(may_work);
            let redo = redo.filter(|&redo| rng.chance(REDO_CHANCE * favour(redo)));
            self.agenda.extend(undo.or(redo).map(|key| Walk::to(key, 2)));

            let has_closed = *has_saved && here.iter().all(|it| it.offer.event != made.aim.event);
            let opener = self.openers.get(&made.aim.event).filter(|_| has_closed);
            self.agenda.extend(opener.filter(|it| undo.is_some() || rng.chance(REOPEN_CHANCE * favour(it.goal))));

            // Rows also come and go as a page or a filter changes.
            let [growing, shrinking, other] = AGAIN_CHANCES;
            let (chance, repeat) = match growth {
                1 => (growing, Walk::to(again.goal, MAX_RETURN)),
                -1 if may_destroy => (shrinking, Walk::to(again.goal, MAX_RETURN)),
                _ => (other, Walk { slot: None, ..*again }),
            };
            if self.agenda.is_empty() && !knowledge.events[again.goal].is_restart && rng.chance(chance) {
                self.agenda.push_back(repeat);
            }
        }
        let confirms = |it: &&Here<'_>| knowledge.events[it.event].confirms && self.has_just_opened(it.offer.event);
        let answers = Vec::from_iter(here.iter().filter(|_| knowledge.events[again.goal].destroys).filter(confirms));
        if let [answer] = answers[..]
            && may_destroy
            && rng.chance(CONFIRM_CHANCE * favour(answer.event))
        {
            return Some(Walk::to(answer.event, 1));
        }
        let is_enabled = |it: &&Here<'_>| has_stayed && made.from.disabled.contains(&it.offer.event);
        let enabled = Vec::from_iter(here.iter().filter(is_enabled).map(|it| it.event));
        let enabled = rng.pick(&enabled).filter(|&&event| rng.chance(ENABLED_CHANCE * favour(event)));
        enabled.map(|&event| Walk::to(event, 1)).or_else(|| self.agenda.pop_front())
    }
}
