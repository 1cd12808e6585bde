//! An app's steps, and what is learned from all of them before any is judged.

use std::collections::BTreeMap;

use super::condition::Act;
use super::habits::Habits;
use super::modes::Modes;
use super::names::{Name, Names};
use super::noise::Noise;
use super::route::Position;
use super::timeline::{Kind, Subject, Timeline};
use super::topic::{Deed, Writers};
use super::view::View;

/// A row stays the one acted on under this many screens and dialogs.
const MAX_SUBJECT_DEPTH: usize = 4;
const MAX_SCROLLS: usize = 64;

pub(super) struct App<'a> {
    pub timeline: &'a Timeline,
    pub habits: Habits,
    pub noise: Noise,
    pub modes: Modes,
    pub writers: Writers,
    /// These have an entry for each step.
    pub route: Vec<Position>,
    pub acts: Vec<Act>,
    pub outcomes: Vec<Option<Outcome>>,
}

#[derive(Clone, Copy)]
pub(super) struct Outcome {
    /// The screen once it had loaded.
    pub view: u32,
    /// The step that began on its last sighting.
    pub since: Option<u32>,
    pub is_inert: bool,
}

impl<'a> App<'a> {
    pub fn names(&self) -> &'a Names {
        &self.timeline.names
    }

    pub fn outcome(&self, at: usize) -> Option<Outcome> {
        let timeline = self.timeline;
        let (before, first_look) = timeline.before(at).zip(timeline.after(at))?;
        let was_early = || self.noise.is_loading(first_look) || self.noise.looks_the_same(before, first_look);
        let view = timeline.later(at).filter(|_| was_early()).or(timeline.steps[at].after)?;
        let after = &timeline.views[view as usize];
        let is_sighting = |view: &View| {
            self.habits.are_versions(view, after) && self.modes.agree(view, after) && !self.noise.is_loading(view)
        };
        let since = timeline.last_on(at, is_sighting).map(|step| step as u32);
        Some(Outcome { view, since, is_inert: self.noise.looks_the_same(before, after) })
    }

    /// The row that the step aimed at, or else the one through which its screen or dialog was reached.
    pub fn subject(&self, at: usize) -> Option<Subject<'a>> {
        let openers = std::iter::successors(Some(at), |&step| self.route[step].opener.map(|opener| opener as usize));
        let aimed = openers.take(1 + MAX_SUBJECT_DEPTH).find_map(|step| self.timeline.aimed_row(step));
        aimed.or_else(|| self.timeline.row_beneath(at))
    }

    /// Whether a list may not start at its first row.
    pub fn is_scrolled(&self, at: usize, list: Name) -> bool {
        let earlier = |&step: &u32| {
            self.route[(step as usize).checked_sub(1)?]
                .scrolled
                .filter(|_| self.timeline.steps[step as usize].continues)
        };
        let mut scrolls = std::iter::successors(self.route[at].scrolled, earlier).take(MAX_SCROLLS);
        scrolls.any(|step| self.timeline.before(step as usize).is_some_and(|view| view.list(list).is_some()))
    }

    /// An event may write when it closes a screen, and not when it asks first.
    pub fn deed(&self, at: usize) -> Deed {
        (self.acts[at], self.route[at].resumes.map(|left| left as usize == at))
    }

    /// The steps that end in one place, or else those that send one event in one place.
    pub fn pools(&self, by_place: bool) -> Vec<Vec<usize>> {
        let mut pools: BTreeMap<(Name, Name), Vec<usize>> = BTreeMap::new();
        for at in (0..self.outcomes.len()).filter(|&at| self.outcomes[at].is_some()) {
            let key =
                if by_place { self.place_reached(at).map(|place| (place, Name::EMPTY)) } else { self.event_sent(at) };
            key.into_iter().for_each(|key| pools.entry(key).or_default().push(at));
        }
        pools.into_values().collect()
    }

    pub fn place_reached(&self, at: usize) -> Option<Name> {
        let after = &self.timeline.views[self.outcomes[at]?.view as usize];
        after.in_app.then_some(after.place)
    }

    fn event_sent(&self, at: usize) -> Option<(Name, Name)> {
        let (step, act) = (&self.timeline.steps[at], self.acts[at]);
        let is_own = self.timeline.before(at)?.in_app || step.kind == Kind::Launch;
        (is_own && step.event != Name::EMPTY).then_some((act.place, act.event))
    }
}
