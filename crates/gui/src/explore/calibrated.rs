//! The calibration loop: mine the model, walk to a rare state, extend by one of its events, and roam a little.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Id, Input};

use super::knowledge::{Knowledge, Move};
use super::map::{Map, State};
use super::offers::Offer;
use super::rng::Rng;
use super::screen::{Aim, Spot};

/// Events that are sent at random before there is a model to go by.
const RANDOM_FIRST: usize = 60;
/// The model is mined again only after this share of new moves, which keeps the total time near-linear.
const GROWTH_BEFORE_MINING: usize = 25;
/// A goal is drawn from so many of the neediest states within reach.
const CANDIDATES: usize = 12;
/// A state is rare with fewer visits than a vote needs, or with this share of the mean.
const MIN_VISITS: u32 = 12;
const RARE_SHARE: f64 = 0.4;
/// Events sent in one rare state in one run. More would all have the same history.
const MAX_EXTENSIONS: u32 = 25;
/// In expected steps: the longest walk, the longest way back to a rare state, and the price of a reset.
const MAX_WALK: f64 = 25.0;
const MAX_WAY_BACK: f64 = 9.0;
const RESET_COST: f64 = 6.0;
/// The chance of repeating a loop that added rows, removed some, or did neither, and how often at most.
const LOOP_REPEAT_CHANCES: [f64; 3] = [0.6, 0.3, 0.05];
const MAX_LOOP_REPEATS: usize = 8;

/// What to do next.
pub(super) enum Decision {
    /// A step of a walk.
    Send(Aim, Input),
    /// Finish the form if one was begun, or else send an event that lacks observations.
    Extend,
    /// The same in a rare state, where the events that do not leave it come first.
    Stay,
    /// As the random strategy would.
    Roam,
    /// The goal lies behind a fresh start.
    Reset,
}

struct Walk {
    goal: Id,
    steps: u32,
    /// After so many steps it is given up.
    patience: u32,
}

#[derive(Default)]
pub(super) struct Calibration {
    pub knowledge: Knowledge,
    map: Map,
    mined_moves: usize,
    is_surprised: bool,
    walk: Option<Walk>,
    /// The rare state that is being extended, to which short walks return.
    base: Option<Id>,
    /// The extensions of each state in this run.
    extended: FxHashMap<Id, u32>,
    /// Steps that repeat a loop, the last one first.
    loop_repeat: Vec<Aim>,
    /// Steps to roam before the next walk. Walking adds to it, so it cannot take the whole budget.
    owed_steps: i64,
    /// For each state, the walks that reached it and those that did not.
    record: FxHashMap<Id, [u32; 2]>,
}

impl Calibration {
    pub fn learn(&mut self, made: Move) {
        self.is_surprised |= !self.map.foresees(&made);
        self.map.count_visits(&made);
        self.knowledge.add(made);
    }

    pub fn start_run(&mut self) {
        (self.base, self.loop_repeat, self.extended) = Default::default();
    }

    /// `may_reset` says whether the run may end early.
    pub fn advise(&mut self, at: Spot, offers: &[Offer], is_typing: bool, may_reset: bool, rng: &mut Rng) -> Decision {
        self.knowledge.note_offers(at.screen_type, offers);
        let moves = self.knowledge.moves.len();
        if moves < RANDOM_FIRST {
            return Decision::Roam;
        }
        let is_new = self.map.state(at).is_none();
        let growth = moves / if is_new { 20 * GROWTH_BEFORE_MINING } else { GROWTH_BEFORE_MINING };
        if self.is_surprised && moves - self.mined_moves > growth {
            (self.map, self.mined_moves, self.is_surprised) = (Map::mine(&self.knowledge.moves), moves, false);
        }
        let Some(here) = self.map.state(at) else { return Decision::Extend };
        let id = self.map.states[here].id;
        if let Some(walk) = self.walk.take_if(|walk| walk.goal == id) {
            self.record.entry(walk.goal).or_default()[0] += 1;
        }
        if !self.loop_repeat.is_empty()
            && self.map.states[here].visits > MIN_VISITS
            && let Some(decision) = self.loop_repeat(at, offers, rng)
        {
            return decision;
        }
        // A rare state is worth a stay, also when it was met on the way to another.
        let base = self.base.and_then(|base| self.map.state_called(base)).filter(|&base| self.is_wanted(base));
        if self.is_wanted(here) && base.is_none_or(|base| self.map.states[here].visits <= self.map.states[base].visits)
        {
            (self.walk, self.base) = (None, Some(id));
            self.loop_repeat.clear();
            *self.extended.entry(id).or_default() += 1;
            return Decision::Stay;
        }
        if self.walk.is_none() {
            if is_typing {
                return Decision::Extend;
            }
            let way_back = base.zip(self.map.place(at)).map(|(base, place)| (base, self.map.cost(place, base)));
            if let Some((base, cost)) = way_back.filter(|(_, cost)| *cost <= MAX_WAY_BACK) {
                self.set_goal(base, cost);
            } else {
                self.base = None;
                if self.owed_steps > 0 || !self.loop_repeat.is_empty() {
                    self.owed_steps -= 1;
                    return self.loop_repeat(at, offers, rng).unwrap_or(Decision::Extend);
                }
                if self.set_out(at, may_reset, rng) == Some(true) {
                    return Decision::Reset;
                }
            }
        }
        self.owed_steps += 1;
        self.walk_on(at, offers, rng).unwrap_or(Decision::Extend)
    }

    fn loop_repeat(&mut self, at: Spot, offers: &[Offer], rng: &mut Rng) -> Option<Decision> {
        let once = self.knowledge.last_loop(at);
        let [growing, shrinking, other] = LOOP_REPEAT_CHANCES;
        let chance = match once.first().map(|first| at.rows.cmp(&first.from.rows)) {
            Some(std::cmp::Ordering::Greater) => growing,
            Some(std::cmp::Ordering::Less) => shrinking,
            _ => other,
        };
        if self.loop_repeat.is_empty() && rng.chance(chance) {
            self.loop_repeat =
                once.iter().rev().map(|made| made.aim).collect::<Vec<_>>().repeat(1 + rng.below(MAX_LOOP_REPEATS));
        }
        let aim = self.loop_repeat.pop()?;
        let inputs = offers.iter().find(|offer| offer.event == aim.event).map(|offer| &offer.inputs);
        let nearest = inputs.and_then(|inputs| inputs.iter().min_by_key(|it| it.0.slot.abs_diff(aim.slot)));
        if nearest.is_none() {
            self.loop_repeat.clear();
        }
        nearest.map(|(aim, input)| Decision::Send(*aim, input.clone()))
    }

    /// Whether a state has well under the mean number of visits, and has not had its fill of this run's history.
    fn is_wanted(&self, state: usize) -> bool {
        let State { id, visits, in_app, .. } = self.map.states[state];
        let mean = self.knowledge.moves.len() as f64 / self.map.states.len() as f64;
        in_app
            && f64::from(visits) < (RARE_SHARE * mean).max(MIN_VISITS.into())
            && self.extended.get(&id).is_none_or(|&times| times < MAX_EXTENSIONS)
    }

    fn set_goal(&mut self, goal: usize, cost: f64) {
        self.walk = Some(Walk { goal: self.map.states[goal].id, steps: 0, patience: 1 + (1.2 * cost) as u32 });
    }

    /// How much a walk to the state is worth: more the rarer it is, and less the more walks have failed to reach it.
    fn need(&self, state: &State) -> f64 {
        let [reached, failed] = self.record.get(&state.id).copied().unwrap_or_default().map(f64::from);
        let rarity = 1.0 / (1.0 + f64::from(state.visits) / f64::from(MIN_VISITS / 2));
        let need = rarity + 0.5 * self.knowledge.worst_scarcity(state.screen_type);
        (need * (1.0 + reached) / (1.0 + reached + failed)).powi(2)
    }

    /// Chooses a goal, and says whether the way there starts with a reset.
    fn set_out(&mut self, at: Spot, may_reset: bool, rng: &mut Rng) -> Option<bool> {
        let here = self.map.place(at)?;
        let is_open = |state: &State| state.in_app && self.extended.get(&state.id).is_none_or(|&n| n < MAX_EXTENSIONS);
        let open = self
            .map
            .states
            .iter()
            .enumerate()
            .filter(|(goal, state)| is_open(state) && Some(*goal) != self.map.state(at));
        let mut needs: Vec<(usize, f64)> = open.map(|(goal, state)| (goal, self.need(state))).collect();
        needs.sort_by(|a, b| b.1.total_cmp(&a.1));
        let start = self.map.start.filter(|_| may_reset);
        let priced = needs.into_iter().map(|(goal, need)| {
            let afresh = start.map_or(f64::INFINITY, |start| self.map.cost(start, goal)) + RESET_COST;
            let onward = self.map.cost(here, goal);
            let cost = onward.min(afresh);
            ((goal, cost, afresh < onward), (need / (4.0 + cost)).powi(2))
        });
        let within_reach = priced.filter(|((_, cost, _), _)| *cost <= MAX_WALK).take(CANDIDATES);
        let (goal, cost, is_behind_reset) = rng.weighted(within_reach)?;
        self.set_goal(goal, cost);
        Some(is_behind_reset)
    }

    /// The next step of the walk, unless it is given up.
    fn walk_on(&mut self, at: Spot, offers: &[Offer], rng: &mut Rng) -> Option<Decision> {
        let mut walk = self.walk.take()?;
        walk.steps += 1;
        let goal = self.map.state_called(walk.goal).filter(|_| walk.steps <= walk.patience);
        let step = goal.and_then(|goal| {
            let inputs = offers.iter().flat_map(|offer| offer.inputs.iter().map(move |aimed| (offer, aimed)));
            let costs: Vec<_> =
                inputs.map(|(offer, aimed)| (offer, aimed, self.map.cost_by(at, aimed.0, goal))).collect();
            let least = costs.iter().map(|(.., cost)| *cost).filter(|cost| cost.is_finite()).reduce(f64::min)?;
            // Longer ways get their turn too, so that the goal is reached with varied histories.
            rng.weighted(costs.into_iter().map(|(offer, aimed, cost)| {
                let share = offer.weight.min(1.0) / offer.inputs.len() as f64;
                (aimed, share.sqrt() / (1.0 + cost - least).powi(6))
            }))
        });
        match step {
            Some(_) => self.walk = Some(walk),
            None => {
                self.record.entry(walk.goal).or_default()[1] += 1;
                self.base = None;
            }
        }
        step.map(|(aim, input)| Decision::Send(*aim, input.clone()))
    }

    /// Favours the events with few observations, those that seldom followed the last one, and the rows seldom tried.
    pub fn extension(&self, at: Spot, offers: &[Offer], stays: bool, rng: &mut Rng) -> Option<(Aim, Input)> {
        let known = &self.knowledge;
        let history = known.history();
        let offer = rng.weighted(offers.iter().map(|offer| {
            let repeats = f64::from(1 + known.tries_with_data(at, offer.event));
            let novelty = known.novelty(&history, offer.event).sqrt() / repeats.powf(0.25);
            let staying = if stays { 1.0 + 30.0 * known.share_that_stays(at.screen_type, offer.event) } else { 1.0 };
            // A restart, and so leaving the app, ends the history that many faults need.
            let keeps_history = match offer.inputs[0].1 {
                Input::Launch => 0.3,
                _ => 1.0 - 0.9 * known.share_that_leaves_app(at.screen_type, offer.event),
            };
            (offer, offer.weight * known.scarcity(at.screen_type, offer).powf(0.3) * novelty * staying * keeps_history)
        }))?;
        let rows = offer.inputs.iter().map(|it| (it, 1.0 / f64::from(1 + known.tries_of_row(at.screen_type, it.0))));
        rng.weighted(rows).cloned()
    }
}
