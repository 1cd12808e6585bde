//! The mined model, as a map to walk by.
//!
//! Walks go from place to place, and their goals are states. A *rough* place is a state together with the data that
//! decides where its events lead: which fields are filled, and whether a list has one row, two or more. A layout
//! that recurs is also an *exact* place, from which the same event nearly always leads to the same layout.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;

use super::knowledge::Move;
use super::screen::{Aim, Spot};
use crate::calibrate::Routes;
use crate::model::{self, mine};

/// The extra steps that a walk expects when it goes by what similar layouts did.
const GUESS_COST: f64 = 0.5;
/// Tries without success that are added to those of each event, since one success proves little.
const PSEUDO_COUNT: f64 = 0.5;
/// Above 1, because an event that goes astray costs the way back as well as another try.
const RISK_EXPONENT: f64 = 1.3;
/// A restart is often the shortest way home, but it wipes the history that many faults need.
const RESTART_COST: f64 = 3.0;

pub(super) struct State {
    /// The same from one mining to the next, as far as the state is.
    pub id: Id,
    pub screen_type: Id,
    pub in_app: bool,
    pub visits: u32,
}

/// Where an input led from a place: each place with its share of the tries.
type Outcomes = Vec<(usize, f64)>;

#[derive(Default)]
pub(super) struct Map {
    pub states: Vec<State>,
    /// The place in which most runs start.
    pub start: Option<usize>,
    state_numbers: FxHashMap<Id, usize>,
    /// The layouts that are not in the first state of their screen type, and their state's number within it.
    splits: FxHashMap<Id, usize>,
    /// By state, and data or layout.
    places: FxHashMap<(usize, Id), usize>,
    outcomes: FxHashMap<(usize, Aim), Outcomes>,
    /// Over the places, and then the states.
    routes: Routes,
}

/// For an event that leads where it is meant to on this `share` of its tries.
fn step_cost(aim: Aim, share: f64) -> f64 {
    let is_restart = aim.event == super::screen::event_name("launch", "", "");
    share.powf(-RISK_EXPONENT) + if is_restart { RESTART_COST } else { 0.0 }
}

fn number<K: Hash + Eq>(numbers: &mut FxHashMap<K, usize>, key: K) -> usize {
    let next = numbers.len();
    *numbers.entry(key).or_insert(next)
}

fn mine_splits(moves: &[Move]) -> FxHashMap<Id, usize> {
    let [mut layouts, mut types, mut events] = std::array::from_fn(|_| FxHashMap::default());
    let (mut classes, mut steps) = (Vec::new(), Vec::new());
    for (made, to) in moves.iter().filter_map(|made| Some((made, made.to?))) {
        let [from, to] = [made.from, to].map(|spot| {
            let layout = number(&mut layouts, spot.layout);
            if layout == classes.len() {
                classes.push(number(&mut types, spot.screen_type));
            }
            layout
        });
        steps.push(model::Step { from, event: number(&mut events, made.aim.event), to });
    }
    let states = mine(&classes, &steps, &model::Options::default());
    layouts.into_iter().map(|(id, layout)| (id, states[layout])).filter(|(_, state)| *state > 0).collect()
}

impl Map {
    pub fn mine(moves: &[Move]) -> Self {
        let mut map = Map { splits: mine_splits(moves), ..Map::default() };
        let mut departures: FxHashMap<Id, u32> = FxHashMap::default();
        moves.iter().for_each(|made| *departures.entry(made.from.layout).or_default() += 1);
        let recurs = |spot: Spot| departures.get(&spot.layout).is_some_and(|&times| times >= 3);
        let (mut tries, mut starts, mut ways) = (Vec::new(), Vec::new(), Vec::new());
        for made in moves {
            let rough = map.add_place(made.from, false);
            tries.push((rough, made.aim, made.to.map(|to| map.add_place(to, false))));
            let best = map.add_place(made.from, recurs(made.from));
            if best != rough {
                tries.push((best, made.aim, made.to.map(|to| map.add_place(to, recurs(to)))));
                ways.push((best, rough, GUESS_COST));
            }
            starts.extend(made.is_first.then_some(best));
            map.count_visits(made);
        }
        starts.sort_unstable();
        map.start = starts.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map(|same| same[0]);

        let places = map.places.len();
        ways.extend(map.places.iter().map(|(&(state, _), &place)| (place, places + state, 0.0)));
        tries.sort_unstable();
        for alike in tries.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (from, aim, _) = alike[0];
            let share = |same: &[(_, _, Option<usize>)]| {
                Some((same[0].2?, same.len() as f64 / (alike.len() as f64 + PSEUDO_COUNT)))
            };
            let outcomes: Outcomes = alike.chunk_by(|a, b| a.2 == b.2).filter_map(share).collect();
            ways.extend(outcomes.iter().map(|&(to, share)| (from, to, step_cost(aim, share))));
            map.outcomes.insert((from, aim), outcomes);
        }
        // Of parallel ways only the cheapest matters.
        ways.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)));
        ways.dedup_by_key(|way| (way.0, way.1));
        map.routes = Routes::new(places + map.states.len(), ways);
        map
    }

    /// A layout that was not mined is taken to be in the busiest state of its type.
    fn state_id(&self, spot: Spot) -> Id {
        spot.screen_type.then(self.splits.get(&spot.layout).map_or(0, |&state| state as u64))
    }

    fn add_place(&mut self, spot: Spot, is_exact: bool) -> usize {
        let id = self.state_id(spot);
        let state = number(&mut self.state_numbers, id);
        if state == self.states.len() {
            self.states.push(State { id, screen_type: spot.screen_type, in_app: spot.in_app, visits: 0 });
        }
        number(&mut self.places, (state, if is_exact { spot.layout } else { spot.data }))
    }

    pub fn count_visits(&mut self, made: &Move) {
        for spot in made.to.into_iter().chain(made.is_first.then_some(made.from)) {
            if let Some(state) = self.state(spot) {
                self.states[state].visits += 1;
            }
        }
    }

    pub fn state(&self, spot: Spot) -> Option<usize> {
        self.state_called(self.state_id(spot))
    }

    pub fn state_called(&self, id: Id) -> Option<usize> {
        self.state_numbers.get(&id).copied()
    }

    /// Its exact place, if it has one, and its rough one.
    fn places(&self, spot: Spot) -> impl Iterator<Item = usize> {
        let state = self.state(spot);
        [spot.layout, spot.data].into_iter().filter_map(move |key| self.places.get(&(state?, key)).copied())
    }

    pub fn place(&self, spot: Spot) -> Option<usize> {
        self.places(spot).next()
    }

    /// Whether the move went where it mostly does.
    pub fn foresees(&self, made: &Move) -> bool {
        let is_outcome = |place| made.to.is_some_and(|to| self.places(to).any(|own| own == place));
        let mut outcomes = self.places(made.from).filter_map(|from| self.outcomes.get(&(from, made.aim))).flatten();
        outcomes.any(|&(place, share)| share >= 0.5 && is_outcome(place))
    }

    /// The expected number of steps from a place to a state.
    pub fn cost(&mut self, place: usize, goal: usize) -> f64 {
        self.routes.cost(place, self.places.len() + goal)
    }

    /// The same from a screen, if the walk starts with `aim`.
    pub fn cost_by(&mut self, at: Spot, aim: Aim, goal: usize) -> f64 {
        let (goal, mut least) = (self.places.len() + goal, f64::INFINITY);
        let places: Vec<usize> = self.places(at).collect();
        for (guesses, place) in (0..).zip(places) {
            for &(to, share) in self.outcomes.get(&(place, aim)).into_iter().flatten() {
                least = least.min(f64::from(guesses) * GUESS_COST + step_cost(aim, share) + self.routes.cost(to, goal));
            }
        }
        least
    }
}
