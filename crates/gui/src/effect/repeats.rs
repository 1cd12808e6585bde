//! What the very same screen and control did at other times.

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;

use super::Options;
use super::app::App;
use super::names::Name;
use super::scene::Scene;

/// A step is steady if its outcome came in this many runs, and in this share of its repeats.
const STEADY_RUNS: usize = 3;
const STEADY_SHARE: f64 = 0.9;

#[derive(Clone, Copy)]
struct Outcome {
    route: Name,
    steps: usize,
    runs: usize,
    last_run: Name,
}

pub(super) struct Repeats(FxHashMap<(Name, Id), Outcomes>);

#[derive(Default)]
struct Outcomes {
    steps: usize,
    by_content: FxHashMap<Id, Outcome>,
}

impl Repeats {
    /// Only the repeats of the steps `asked` are kept, since those of all would take more memory than the steps do.
    pub fn count(app: &App<'_>, asked: impl Iterator<Item = usize>) -> Self {
        let asked = asked.filter_map(|at| app.scene(at));
        let mut all: FxHashMap<_, _> = asked.map(|it| ((it.step.event, it.context()), Outcomes::default())).collect();
        for scene in (0..app.timeline.steps.len()).filter_map(|at| app.scene(at)) {
            let Some(outcomes) = all.get_mut(&(scene.step.event, scene.context())) else { continue };
            let run = scene.step.run;
            let first = Outcome { route: scene.after.route, steps: 0, runs: 1, last_run: run };
            let own = outcomes.by_content.entry(scene.after.content).or_insert(first);
            own.runs += usize::from(std::mem::replace(&mut own.last_run, run) != run);
            own.steps += 1;
            outcomes.steps += 1;
        }
        Repeats(all)
    }

    fn of(&self, scene: &Scene<'_>) -> (&Outcomes, Outcome) {
        let outcomes = &self.0[&(scene.step.event, scene.context())];
        (outcomes, outcomes.by_content[&scene.after.content])
    }

    /// Whether it led to the very same screen in run after run.
    pub fn is_steady(&self, scene: &Scene<'_>) -> bool {
        let (outcomes, own) = self.of(scene);
        own.runs >= STEADY_RUNS && own.steps as f64 >= STEADY_SHARE * outcomes.steps as f64
    }

    /// If its outcome was the exception, the route of the screen that came in `min_usual` runs or more.
    pub fn broken_habit(&self, scene: &Scene<'_>, options: &Options) -> Option<Name> {
        let (outcomes, own) = self.of(scene);
        let usual = outcomes.by_content.iter().max_by_key(|(content, it)| (it.runs, content.0))?.1;
        let is_rare = own.steps as f64 <= options.max_odd_share * outcomes.steps as f64;
        (is_rare && usual.runs >= options.min_usual).then_some(usual.route)
    }
}
