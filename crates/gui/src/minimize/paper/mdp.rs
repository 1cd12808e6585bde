//! The schedule that needs the fewest rounds on average, from a Markov decision process.
//!
//! A candidate is in a *cell*: its sample while it is open, or the last cell once it has failed. A state is a multiset of
//! cells. Every round adds replays, so one pass from the fullest states back to the empty one solves it.

use rayon::prelude::*;

use super::prior::chance_of;
use super::{Rules, Sample};

const MAX_CANDIDATES: usize = 5;
/// Entries of the table of values, and schedules weighed. They allow the thesis's parameters.
const MAX_VALUES: f64 = 3e7;
const MAX_WORK: f64 = 1e10;

type Cell = u16;
/// In ascending order. Only the first [`Mdp::candidates`] count.
type State = [Cell; MAX_CANDIDATES];

pub struct Mdp {
    candidates: usize,
    width: u32,
    rules: Rules,
    /// Of the open cells, by their number of runs.
    samples: Vec<Sample>,
    /// By cell and number of replays: where these lead, and how likely. A pass ends the process, and is left out.
    outcomes: Vec<Vec<Vec<(Cell, f32)>>>,
    /// By the size and rank of a multiset, and a cell: the rank with that cell added.
    grown: Vec<Vec<u32>>,
    /// The expected rounds, by the rank of a state without one of its cells, and that cell.
    values: Vec<f32>,
    states: usize,
}

/// The number of multisets of `size` out of `kinds`.
fn multisets(kinds: usize, size: usize) -> f64 {
    (0..size).fold(1.0, |count, nth| count * (kinds + nth) as f64 / (nth + 1) as f64)
}

/// Its place in the order of [`each_multiset`].
fn rank(sorted: &[Cell]) -> usize {
    let below =
        |(place, &cell): (usize, &Cell)| (0..=place).fold(1, |count, nth| count * (cell as usize + nth) / (nth + 1));
    sorted.iter().enumerate().map(below).sum()
}

/// Fills the first `size` places with cells below `kinds`, in every way.
fn each_multiset(state: &mut State, size: usize, kinds: Cell, visit: &mut impl FnMut(&State)) {
    let Some(last) = size.checked_sub(1) else { return visit(state) };
    for cell in 0..kinds {
        state[last] = cell;
        each_multiset(state, last, cell + 1, visit);
    }
}

impl Mdp {
    /// The most candidates, up to `wanted`, that can be solved for within minutes.
    pub fn affordable(wanted: usize, width: u32, rules: Rules) -> usize {
        let cells = (rules.successes * (rules.spare_failures() + 1)) as usize;
        let fits = |&candidates: &usize| {
            let schedules =
                |open: usize| multisets(open, width as usize).min(f64::from(rules.runs + 1).powi(open as i32));
            let work = multisets(cells, candidates) / f64::from(width) * schedules(candidates)
                + multisets(cells + 1, candidates - 1) * schedules(candidates - 1);
            multisets(cells + 1, candidates - 1) * (cells + 1) as f64 <= MAX_VALUES && work <= MAX_WORK
        };
        (2..=wanted.min(MAX_CANDIDATES)).take_while(fits).last().unwrap_or(1)
    }

    /// For up to `candidates`, which must be [`Mdp::affordable`], on `width` devices.
    pub fn solve(candidates: usize, width: u32, rules: Rules) -> Self {
        let with_failures = |failures| (0..rules.successes).map(move |successes| Sample { successes, failures });
        let mut samples: Vec<Sample> = (0..=rules.spare_failures()).flat_map(with_failures).collect();
        samples.sort_by_key(|sample| (sample.runs(), sample.failures));
        let (outcomes, grown, values) = Default::default();
        let mut mdp = Mdp { candidates, width, rules, samples, outcomes, grown, values, states: 0 };
        mdp.outcomes = (0..mdp.kinds()).map(|cell| mdp.outcomes_of(cell)).collect();
        mdp.grown = (0..candidates - 1).map(|size| mdp.growth(size)).collect();
        mdp.values =
            vec![0.0; multisets(mdp.kinds().into(), candidates - 1).round() as usize * usize::from(mdp.kinds())];
        for layer in mdp.layers() {
            let values: Vec<f32> = layer.par_iter().map(|state| mdp.best(&state[..candidates]).0).collect();
            layer.iter().zip(values).for_each(|(state, value)| mdp.store(&state[..candidates], value));
            mdp.states += layer.len();
        }
        mdp
    }

    pub fn candidates(&self) -> usize {
        self.candidates
    }

    /// The states that were solved, and the two final ones.
    pub fn states(&self) -> usize {
        self.states + 2
    }

    pub fn expected_rounds(&self, samples: &[Sample]) -> f64 {
        self.best(&self.cells(samples)).0.into()
    }

    /// The replays for each candidate. If all are open, each earlier round must have been full.
    pub fn schedule(&self, samples: &[Sample]) -> Vec<u32> {
        self.best(&self.cells(samples)).1[..samples.len()].to_vec()
    }

    fn kinds(&self) -> Cell {
        self.samples.len() as Cell + 1
    }

    fn cell(&self, sample: Sample) -> Cell {
        self.samples.iter().position(|open| *open == sample).unwrap_or(self.samples.len()) as Cell
    }

    /// A missing candidate is as good as one that has failed.
    fn cells(&self, samples: &[Sample]) -> Vec<Cell> {
        (0..self.candidates).map(|nth| samples.get(nth).map_or(self.kinds() - 1, |&sample| self.cell(sample))).collect()
    }

    fn outcomes_of(&self, cell: Cell) -> Vec<Vec<(Cell, f32)>> {
        let Some(&so_far) = self.samples.get(usize::from(cell)) else { return vec![vec![(cell, 1.0)]] };
        let after = |replays: u32| {
            let mut outcomes: Vec<(Cell, f32)> = Vec::new();
            for next in (0..=replays).map(|failures| Sample { successes: replays - failures, failures }) {
                let (mut sample, chance) = (so_far, chance_of(next, so_far) as f32);
                sample += next;
                match outcomes.last_mut() {
                    _ if self.rules.has_passed(sample) => {}
                    Some((last, sum)) if *last == self.cell(sample) => *sum += chance,
                    _ => outcomes.push((self.cell(sample), chance)),
                }
            }
            outcomes
        };
        (0..=self.rules.room(so_far).min(self.width)).map(after).collect()
    }

    fn growth(&self, size: usize) -> Vec<u32> {
        let mut ranks = Vec::new();
        each_multiset(&mut State::default(), size, self.kinds(), &mut |state| {
            ranks.extend((0..self.kinds()).map(|cell| {
                let mut grown = *state;
                grown[size] = cell;
                grown[..=size].sort_unstable();
                rank(&grown[..=size]) as u32
            }));
        });
        ranks
    }

    /// The states that are not final, in groups that lead only to earlier ones.
    fn layers(&self) -> impl Iterator<Item = Vec<State>> + use<> {
        let mut layers = std::collections::BTreeMap::<_, Vec<State>>::new();
        each_multiset(&mut State::default(), self.candidates, self.kinds(), &mut |state| {
            let samples = state[..self.candidates].iter().filter_map(|&cell| self.samples.get(usize::from(cell)));
            let (open, runs) = samples.fold((0, 0), |(open, runs), sample| (open + 1, runs + sample.runs()));
            // Rounds are full, and only a candidate that fails takes its runs out of the sum.
            if open > 0 && (open < self.candidates || runs % self.width == 0) {
                layers.entry((open, std::cmp::Reverse(runs))).or_default().push(*state);
            }
        });
        layers.into_values()
    }

    fn store(&mut self, state: &[Cell], value: f32) {
        for place in 0..state.len() {
            let others = rank(&[&state[..place], &state[place + 1..]].concat());
            let at = others * usize::from(self.kinds()) + usize::from(state[place]);
            self.values[at] = value;
        }
    }

    /// The expected rounds from here, and the schedule that has them.
    fn best(&self, cells: &[Cell]) -> (f32, [u32; MAX_CANDIDATES]) {
        let room = cells.iter().map(|&cell| self.outcomes[usize::from(cell)].len() as u32 - 1).sum();
        let mut weighing =
            ScheduleSearch { mdp: self, cells, schedule: Default::default(), best: (f32::MAX, Default::default()) };
        let mut reached: [Vec<(u32, f32)>; MAX_CANDIDATES] = Default::default();
        reached[0].push((0, 1.0));
        weighing.share_out(0, self.width.min(room), room, &mut reached);
        (1.0 + weighing.best.0, weighing.best.1)
    }
}

/// Tries all schedules for one state. Those that begin alike share the work for their first candidates.
struct ScheduleSearch<'a> {
    mdp: &'a Mdp,
    cells: &'a [Cell],
    schedule: [u32; MAX_CANDIDATES],
    best: (f32, [u32; MAX_CANDIDATES]),
}

impl ScheduleSearch<'_> {
    /// `reached[0]` has where the candidates before the `nth` may end up: ranks of multisets, with their chances.
    /// The candidates from the `nth` on have `room` for the `free` replays.
    fn share_out(&mut self, nth: usize, free: u32, room: u32, reached: &mut [Vec<(u32, f32)>]) {
        let (mdp, kinds) = (self.mdp, usize::from(self.mdp.kinds()));
        let outcomes = &mdp.outcomes[usize::from(self.cells[nth])];
        let Some((so_far, later)) = reached.split_first_mut() else { return };
        if nth + 1 == self.cells.len() {
            let mut rounds = 0.0;
            for &(others, chance) in so_far.iter() {
                let values = &mdp.values[others as usize * kinds..][..kinds];
                let last = outcomes[free as usize].iter().map(|&(cell, chance)| chance * values[usize::from(cell)]);
                rounds += chance * last.sum::<f32>();
                if rounds >= self.best.0 {
                    return;
                }
            }
            self.schedule[nth] = free;
            self.best = if rounds < self.best.0 { (rounds, self.schedule) } else { self.best };
            return;
        }
        let own_room = outcomes.len() as u32 - 1;
        for replays in free.saturating_sub(room - own_room)..=free.min(own_room) {
            later[0].clear();
            for &(others, chance) in so_far.iter() {
                let grown = &mdp.grown[nth][others as usize * kinds..][..kinds];
                later[0].extend(
                    outcomes[replays as usize].iter().map(|&(cell, own)| (grown[usize::from(cell)], chance * own)),
                );
            }
            self.schedule[nth] = replays;
            self.share_out(nth + 1, free - replays, room - own_room, later);
        }
    }
}
