//! What exploration has seen of an app so far.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;

use super::offers::Offer;
use super::screen::{Aim, Spot};

/// So many events count as the history of the next.
const RECENT_EVENTS: usize = 12;

/// An input that was tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub from: Spot,
    pub aim: Aim,
    /// `None` if it was not delivered, or its outcome is not known.
    pub to: Option<Spot>,
    /// Whether it was the first of its run.
    pub is_first: bool,
}

impl Move {
    /// The app's own screen types that it shows.
    pub fn screen_types(&self) -> impl Iterator<Item = Id> + use<> {
        [Some(self.from), self.to].into_iter().flatten().filter(|spot| spot.in_app).map(|spot| spot.screen_type)
    }
}

/// An event on a screen type, which is what a vote is held on.
#[derive(Default)]
struct EventStats {
    tries: u32,
    /// The tries that changed the screen.
    effects: u32,
    /// The tries that led to a screen of the same type.
    stays: u32,
    exits: u32,
    /// As offered; zero if the screen type does not always offer it.
    weight: f64,
}

#[derive(Default)]
pub(super) struct Knowledge {
    pub moves: Vec<Move>,
    events: FxHashMap<Id, BTreeMap<Id, EventStats>>,
    /// Tries by screen type and row.
    slots: FxHashMap<(Id, Aim), u32>,
    /// Tries by screen type, data and event.
    settings: FxHashMap<(Id, Id, Id), u32>,
    /// How often an event was sent soon after another.
    sequels: FxHashMap<(Id, Id), u32>,
}

/// An event that has never changed anything is mostly left alone after so many tries.
const ENOUGH_IDLE_TRIES: u32 = 12;
const MAX_LOOP: usize = 6;

impl EventStats {
    /// The inverse of its observations, counted against what it deserves.
    fn scarcity(&self, weight: f64) -> f64 {
        let weight = if self.effects == 0 && self.tries >= ENOUGH_IDLE_TRIES { weight / 4.0 } else { weight };
        weight / (weight.max(0.5) + f64::from(self.tries))
    }
}

impl Knowledge {
    pub fn add(&mut self, made: Move) {
        let stats = self.events.entry(made.from.screen_type).or_default().entry(made.aim.event).or_default();
        stats.tries += 1;
        stats.effects += u32::from(made.to.is_some_and(|to| to.layout != made.from.layout));
        stats.stays += u32::from(made.to.is_some_and(|to| to.screen_type == made.from.screen_type));
        stats.exits += u32::from(made.to.is_some_and(|to| !to.in_app));
        *self.slots.entry((made.from.screen_type, made.aim)).or_default() += 1;
        *self.settings.entry((made.from.screen_type, made.from.data, made.aim.event)).or_default() += 1;
        for cause in if made.is_first { Vec::new() } else { self.history() } {
            *self.sequels.entry((cause, made.aim.event)).or_default() += 1;
        }
        self.moves.push(made);
    }

    /// Notes what a screen type offers. What it no longer offers, such as an avoided row, stops being wanted.
    pub fn note_offers(&mut self, screen_type: Id, offers: &[Offer]) {
        let events = self.events.entry(screen_type).or_default();
        events.values_mut().for_each(|stats| stats.weight = 0.0);
        for offer in offers.iter().filter(|offer| offer.is_constant) {
            events.entry(offer.event).or_default().weight = offer.weight;
        }
    }

    fn stats_of(&self, screen_type: Id, event: Id) -> Option<&EventStats> {
        self.events.get(&screen_type)?.get(&event)
    }

    /// From 0 to 1: how few observations an offer has.
    pub fn scarcity(&self, screen_type: Id, offer: &Offer) -> f64 {
        self.stats_of(screen_type, offer.event).unwrap_or(&EventStats::default()).scarcity(offer.weight)
    }

    /// The same for the scarcest event of a screen type.
    pub fn worst_scarcity(&self, screen_type: Id) -> f64 {
        let events = self.events.get(&screen_type).into_iter().flat_map(BTreeMap::values);
        events.map(|stats| stats.scarcity(stats.weight)).fold(0.0, f64::max)
    }

    /// The last few moves, if they left a screen of this type and came back to it changed, as when a row is added.
    pub fn last_loop(&self, at: Spot) -> &[Move] {
        let recent = &self.moves[self.moves.len().saturating_sub(MAX_LOOP)..];
        let is_alike = |made: &Move| made.from.screen_type == at.screen_type;
        let start = recent.iter().rposition(is_alike).filter(|&start| recent[start].from.layout != at.layout);
        &recent[start.unwrap_or(recent.len())..]
    }

    pub fn share_that_stays(&self, screen_type: Id, event: Id) -> f64 {
        self.stats_of(screen_type, event).map_or(0.0, |stats| f64::from(stats.stays) / f64::from(stats.tries.max(1)))
    }

    pub fn tries_with_data(&self, at: Spot, event: Id) -> u32 {
        self.settings.get(&(at.screen_type, at.data, event)).copied().unwrap_or(0)
    }

    pub fn tries_of_row(&self, screen_type: Id, aim: Aim) -> u32 {
        self.slots.get(&(screen_type, aim)).copied().unwrap_or(0)
    }

    /// What the next event would follow: each of the last few events, and the last two and three in their order.
    pub fn history(&self) -> Vec<Id> {
        let recent = self.moves.iter().rev().take(RECENT_EVENTS);
        let events: Vec<Id> = recent.map(|made| made.aim.event).collect();
        let endings = events.iter().take(3).scan(Id::default(), |all, event| {
            *all = all.then(event.0);
            Some(*all)
        });
        let mut history: Vec<Id> = endings.chain(events.iter().copied()).collect();
        history.sort_unstable();
        history.dedup();
        history
    }

    /// From 0 to 1: how new it would be for `event` to follow `history`.
    pub fn novelty(&self, history: &[Id], event: Id) -> f64 {
        let times = |cause: &Id| self.sequels.get(&(*cause, event)).copied().unwrap_or(0);
        (0.01 + history.iter().map(|cause| f64::from(1 + times(cause)).powi(-2)).sum::<f64>())
            / (1 + history.len()) as f64
    }

    pub fn share_that_leaves_app(&self, screen_type: Id, event: Id) -> f64 {
        self.stats_of(screen_type, event).map_or(0.0, |stats| f64::from(stats.exits) / f64::from(stats.tries.max(1)))
    }
}
