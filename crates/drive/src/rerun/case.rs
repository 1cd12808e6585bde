//! Reads from the lake what it takes to rerun a finding: its steps, and what shows it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use tracelode_core::Result;
use tracelode_core::trace::{Capture, Goal, Id, Outcome};
use tracelode_gui::pixels::is_inferred;
use tracelode_gui::rerun::{ReplayStep, outcome, outline};
use tracelode_lake::Snapshot;

use crate::history::{self, PastRun, PastStep, Tables};
use crate::region_model::RegionModel;

pub struct Case {
    pub app: String,
    pub finding_id: String,
    /// The step that showed the finding.
    pub run_id: String,
    pub seq: i32,
    /// From the start of that run, since what came before a launch may have left data behind.
    pub(super) steps: Vec<ReplayStep>,
    pub goal: Goal,
    pub(super) region_model: Option<Arc<RegionModel>>,
}

/// A step that shows a finding, and the crash or the usual step that it is told by.
#[derive(Deserialize)]
pub struct Example {
    app: String,
    pub finding_id: String,
    run_id: String,
    seq: i32,
    oracle: Option<String>,
    stack_id: Option<String>,
    usual_run_id: Option<String>,
    usual_seq: Option<i32>,
}

/// The runs of one app that the examples are in.
struct Recorded {
    runs: Vec<PastRun>,
    screens: FxHashMap<Id, Capture>,
    region_model: Option<Arc<RegionModel>>,
}

/// The cases of the examples that can be replayed, by app and then in the order given.
///
/// `masks` has, for each finding, the selectors of the texts that vary on their own.
pub fn load_cases(
    lake: &Snapshot,
    examples: &[&Example],
    mut masks: HashMap<String, BTreeSet<String>>,
) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for app in examples.iter().map(|example| &example.app).collect::<BTreeSet<_>>() {
        let own: Vec<&Example> = examples.iter().copied().filter(|example| example.app == *app).collect();
        let recorded = Recorded::load(lake, app, &own)?;
        let case = |example: &Example| recorded.case(example, masks.remove(&example.finding_id).unwrap_or_default());
        cases.extend(own.into_iter().filter_map(case));
    }
    Ok(cases)
}

impl Recorded {
    fn load(lake: &Snapshot, app: &str, examples: &[&Example]) -> Result<Self> {
        let mut runs = Tables::Modelled.runs(lake, app)?;
        runs.retain(|run| examples.iter().any(|it| it.run_id == run.id || it.usual_run_id.as_ref() == Some(&run.id)));
        let mut screens = FxHashMap::default();
        Tables::Modelled
            .each_screen(lake, app, history::steps(&runs), |id, screen| drop(screens.insert(id, screen)))?;
        Ok(Recorded { runs, region_model: RegionModel::for_screens(lake, app, screens.values())?, screens })
    }

    fn run(&self, id: &str) -> Option<&PastRun> {
        self.runs.iter().find(|run| run.id == id)
    }

    fn screen(&self, layout: Option<Id>) -> Option<&Capture> {
        self.screens.get(&layout?)
    }

    fn case(&self, example: &Example, masked: BTreeSet<String>) -> Option<Case> {
        let run = self.run(&example.run_id)?;
        let odd = run.steps.get(&example.seq).filter(|step| step.input.is_some())?;
        // A launch stops the app too.
        let is_needed = |step: &PastStep| step.input.is_some() || !step.is_lifecycle;
        let steps = run.steps.range(..=example.seq).filter(|(_, step)| is_needed(step));
        let steps = steps.map(|(&seq, step)| self.step(seq, step, &masked)).collect();
        let goal = match &example.stack_id {
            Some(stack_id) => Goal::Crash(stack_id.clone()),
            None if example.oracle.as_deref() == Some("law") => {
                Goal::Law { app: example.app.clone(), finding_id: example.finding_id.clone() }
            }
            None => {
                let usual = example.usual_run_id.as_ref().zip(example.usual_seq);
                let usual = usual.and_then(|(run_id, seq)| self.screens_up_to(self.run(run_id)?, seq));
                let outcome = outcome(&self.screens_up_to(run, example.seq)?, usual.as_deref(), masked);
                Goal::Outcome(Outcome { is_passing: odd.later.is_some(), ..outcome })
            }
        };
        let (app, finding_id) = (example.app.clone(), example.finding_id.clone());
        let is_inferred = history::steps(std::slice::from_ref(run))
            .filter_map(|step| self.screen(step.before))
            .any(|it| is_inferred(&it.layout));
        let region_model = self.region_model.clone().filter(|_| is_inferred);
        Some(Case { app, finding_id, run_id: run.id.clone(), seq: example.seq, steps, goal, region_model })
    }

    fn step(&self, seq: i32, step: &PastStep, masked: &BTreeSet<String>) -> ReplayStep {
        let (before, after) = (self.screen(step.before), self.screen(step.after));
        let had_effect =
            before.zip(after).is_some_and(|(old, new)| outline(old, masked).differs_from(&outline(new, masked)));
        ReplayStep::new(seq, step.input.clone(), before, had_effect)
    }

    /// Those that got an event, and the one after this step. `None` if the step lacks one of its own two.
    fn screens_up_to(&self, run: &PastRun, seq: i32) -> Option<Vec<&Capture>> {
        let last = run.steps.get(&seq)?;
        let earlier = run.steps.range(..seq).filter_map(|(_, step)| self.screen(step.before));
        Some(earlier.chain([self.screen(last.before)?, self.screen(last.after)?]).collect())
    }
}
