//! What the runs in the lake tell a new exploration.

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;
use tracelode_core::{Progress, Result};
use tracelode_device::App;
use tracelode_gui::explore::{Move, ScreenControls, Strategy};
use tracelode_gui::pixels::Agent;
use tracelode_lake::Snapshot;

use super::image_store;
use super::pixel_policy::Experience;
use crate::history::{self, PastRun, Tables};

pub(super) struct Memory {
    lake: Snapshot,
    strategy: Strategy,
    apps: Vec<(App, Experience)>,
    salt: Id,
}

impl Memory {
    pub fn new(lake: Snapshot, strategy: Strategy) -> Self {
        Memory { lake, strategy, apps: Vec::new(), salt: Id::default() }
    }

    /// What was tried on this build of the app. Another build, or another test, needs observations of its own.
    pub fn experience(&mut self, app: &App, test: Option<u32>, progress: &dyn Progress) -> Result<&Experience> {
        let known = self.apps.iter().position(|(known, _)| known == app).unwrap_or(self.apps.len());
        if known == self.apps.len() {
            let mut runs = Tables::Recorded.runs(&self.lake, &app.name)?;
            runs.retain(|run| run.build == app.build && run.test == test);
            self.salt = Id(self.salt.0 + runs.len() as u64);
            let mut experience = Experience::default();
            match Agent::of(self.strategy) {
                None if self.strategy == Strategy::Calibrated => {
                    experience.moves = moves_of(&self.lake, &app.name, &runs)?
                }
                None | Some(Agent::Random) => {}
                Some(agent) => {
                    experience.transitions = image_store::transitions(&self.lake, &app.name, &runs, &agent, progress)?
                }
            }
            self.apps.push((app.clone(), experience));
        }
        Ok(&self.apps[known].1)
    }

    /// A number that changes whenever the apps get more runs. This also lets go of the lake.
    pub fn salt(self) -> u64 {
        self.salt.0
    }
}

fn moves_of(lake: &Snapshot, app: &str, runs: &[PastRun]) -> Result<Vec<Move>> {
    let steps: Vec<_> =
        runs.iter().enumerate().flat_map(|(nth, run)| run.steps.values().map(move |it| (nth, it))).collect();
    let mut sent_to: FxHashMap<Option<Id>, Vec<usize>> = FxHashMap::default();
    for (at, (_, step)) in steps.iter().enumerate() {
        sent_to.entry(step.before).or_default().push(at);
    }
    let (mut spots, mut aims) = (FxHashMap::default(), vec![None; steps.len()]);
    Tables::Recorded.each_screen(lake, app, history::steps(runs), |id, screen| {
        let screen = ScreenControls::new(screen);
        spots.insert(id, screen.spot());
        for &at in sent_to.get(&Some(id)).into_iter().flatten() {
            aims[at] = steps[at].1.input.as_ref().and_then(|input| screen.aim(input));
        }
    })?;
    let spot = |layout: Option<Id>| spots.get(&layout?).cloned();
    let mut last_run = None;
    let moves = steps.iter().zip(aims).filter_map(|(&(run, step), aim)| {
        let (from, aim) = (spot(step.before)?, aim?);
        Some(Move { from, aim, to: spot(step.later.or(step.after)), is_first: last_run.replace(run) != Some(run) })
    });
    Ok(moves.collect())
}
