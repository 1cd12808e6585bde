//! An app's runs in the lake, as the inference of properties takes them.

use rustc_hash::FxHashMap;
use tracelode_core::Result;
use tracelode_gui::property::{Recorded, Sent};
use tracelode_lake::Snapshot;

use super::history::{self, Tables};

/// Whole runs, in order of their ids, until they have `max_steps`.
pub fn recorded(lake: &Snapshot, app: &str, max_steps: usize) -> Result<Recorded> {
    let (mut runs, mut steps) = (Tables::Recorded.runs(lake, app)?, 0);
    runs.retain(|run| {
        steps += run.steps.len();
        steps - run.steps.len() < max_steps
    });
    let (mut screens, mut routes, mut places) = (Vec::new(), Vec::new(), FxHashMap::default());
    Tables::Recorded.each_screen(lake, app, history::steps(&runs), |id, screen| {
        places.insert(id, screens.len());
        screens.push(screen.layout);
        routes.push(screen.activity);
    })?;
    let sent = |step: history::PastStep| {
        let [before, after] = [step.before, step.later.or(step.after)].map(|id| places.get(&id?).copied());
        Sent { input: step.input, before, after }
    };
    Ok(Recorded {
        runs: runs.into_iter().map(|run| run.steps.into_values().map(sent).collect()).collect(),
        screens,
        routes,
    })
}
