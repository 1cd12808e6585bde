//! Ways to a run's goal that the lake suggests: the run without its loops, and the shortest paths through all runs.

use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_core::trace::{Capture, Digest, Id};
use tracelode_gui::minimize::{Paths, without_loops};
use tracelode_lake::{Columns, Snapshot};

use crate::history::{PastRun, PastStep, rows_of, scan};

/// A run, by its place among the app's, and a `seq` in it.
pub(super) type Place = (usize, i32);

/// Gives ways to the screen of a walk's last step.
pub(super) type Finder = fn(&[PastRun], &[Place], &States) -> Vec<Vec<Place>>;

/// A fault mostly needs the steps just before it. So many of them are tried after the shortest path to their start.
const TAILS: [usize; 3] = [2, 5, 14];

/// The state of each layout.
#[derive(Default)]
pub(super) struct States(FxHashMap<Id, Id>);

impl States {
    /// Those of the mined model. If that lacks one of the `screens`, their controls stand in for it.
    pub fn load(lake: &Snapshot, app: &str, screens: &FxHashMap<Id, Capture>) -> Result<Self> {
        let mut states = FxHashMap::default();
        scan(lake, "state_layouts", |batch| {
            let (layouts, ids) = (batch.texts("layout_id")?, batch.texts("state_id")?);
            states.extend(rows_of(batch, app)?.map(|row| (Id::of(layouts.value(row)), Id::of(ids.value(row)))));
            Ok(())
        })?;
        if screens.keys().any(|layout| !states.contains_key(layout)) {
            let kind = |it: &Capture| {
                Digest::default().text(it.activity.as_deref()).number(it.layout.screen().signature().0).finish()
            };
            states = screens.iter().map(|(&layout, screen)| (layout, kind(screen))).collect();
        }
        Ok(States(states))
    }

    pub fn around(&self, step: &PastStep) -> Option<(Id, Id)> {
        let (before, after) = layouts_around(step)?;
        Some((*self.0.get(&before)?, *self.0.get(&after)?))
    }
}

fn layouts_around(step: &PastStep) -> Option<(Id, Id)> {
    step.before.zip(step.later.or(step.after)).filter(|_| step.input.is_some())
}

/// Ways to the screen of the last step of `walk`. States give short ones, and whole layouts ones that keep the data.
pub(super) fn find(runs: &[PastRun], walk: &[Place], states: &States) -> Vec<Vec<Place>> {
    let step = |&(run, seq): &Place| &runs[run].steps[&seq];
    let all = || runs.iter().enumerate().flat_map(|(nth, run)| run.steps.keys().map(move |&seq| (nth, seq)));
    let by = |nodes: &dyn Fn(&PastStep) -> Option<(Id, Id)>| -> Option<[Option<Vec<Place>>; 2]> {
        let with_nodes = |place: Place| Some((place, nodes(step(&place))?));
        let (goal, lead) = walk.split_last()?;
        // A launch at the start does only what a reset has done.
        let lead = lead.iter().copied().skip_while(|place| step(place).is_lifecycle);
        let (own, own_moves): (Vec<Place>, Vec<_>) = lead.clone().filter_map(with_nodes).unzip();
        // Of equal steps, the run's own are taken.
        let (places, moves): (Vec<Place>, Vec<_>) = lead.chain(all()).filter_map(with_nodes).unzip();
        let shortest = Paths::new(&moves, [own_moves.first()?.0]).to(nodes(step(goal))?.0);
        let cut = without_loops(&own_moves).into_iter().map(|nth| own[nth]).collect();
        Some([shortest.map(|path| path.into_iter().map(|nth| places[nth]).collect()), Some(cut)])
    };
    [by(&|step| states.around(step)), by(&layouts_around)].into_iter().flatten().flatten().flatten().collect()
}

/// Those of [`find`], and ways that keep the walk's last steps: all since its last launch, all since it last left its
/// first state, and the last few after a short way to them.
pub(super) fn likely(runs: &[PastRun], walk: &[Place], states: &States) -> Vec<Vec<Place>> {
    let Some((_, lead)) = walk.split_last() else { return Vec::new() };
    let step = |&(run, seq): &Place| &runs[run].steps[&seq];
    let state = |place: &Place| states.around(step(place)).map(|(before, _)| before);
    let since_launch = lead.iter().rposition(|place| step(place).is_lifecycle).map(|launch| launch + 1);
    let since_start = walk.iter().rposition(|place| state(place).is_some() && state(place) == state(&walk[0]));
    let mut ways = find(runs, walk, states);
    ways.extend([since_launch, since_start].into_iter().flatten().map(|from| lead[from..].to_vec()));
    for from in TAILS.into_iter().filter_map(|tail| lead.len().checked_sub(tail)) {
        let way_there = find(runs, &walk[..=from], states).into_iter().min_by_key(Vec::len);
        ways.extend(way_there.map(|way| [&way, &lead[from..]].concat()));
    }
    ways
}
