//! Chooses inputs that interleave a file's operations with random events, and checks the run as it goes.

mod filling;
mod task;

use std::sync::Arc;

use tracelode_core::trace::{Input, Layout};

pub(super) use self::filling::WORD;
use self::task::Task;
use super::check::{Checker, is_enabled};
use super::names::Name;
use super::spec::{Kind, Operation};
use super::{Check, CheckedStep, Crash, Event, RunChecker, Scene, Spec};
use crate::explore::Rng;

/// The chance of an operation, where one is enabled, as against a random event.
const OPERATION_CHANCE: f64 = 0.6;
/// Once a run has begun an operation `n` times, its chance falls to `1 + n` to this power, so that others get a turn.
const REPEAT_DECAY: f64 = -0.4;
/// The chance of acting on the same item as last time: many bugs are in what one operation leaves for the next.
const SAME_ITEM_CHANCE: f64 = 0.5;
/// Each run draws one of these two, since one bug needs many restarts and another a long time without.
const RESTART_CHANCES: [f64; 2] = [0.01, 0.06];
/// Likewise, that a random event is sent though it puts the data in doubt. Such events lead to new states.
const RISK_CHANCES: [f64; 2] = [0.04, 0.5];
const MAX_DRAWS: usize = 12;
/// Taps on a loading indicator, which pass the time.
const MAX_WAITS: usize = 6;
/// Creating is held back from this many rows on, so that a list seldom has to scroll.
const CROWDED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Interleaving {
    /// All operations, among each other and random events
    All,
    /// One operation in each run, among random events (PBFDroid's baseline B)
    Random,
    /// One operation in each run, by itself (PBFDroid's baseline A)
    None,
}

/// Fuzzes one run.
pub struct Fuzzer {
    spec: Arc<Spec>,
    interleaving: Interleaving,
    rng: Rng,
    run_checker: RunChecker,
    /// The operation of this run, under a baseline.
    own: usize,
    restart_chance: f64,
    risk_chance: f64,
    /// How often each operation was begun in this run.
    begun: Vec<u32>,
    /// The item that was last acted on.
    last_item: Option<Name>,
    task: Option<Task>,
    scene: Option<Arc<Scene>>,
    /// The last input, if it was part of an operation.
    planned: Option<Input>,
    is_planning: bool,
    has_done_own: bool,
    /// Whether an operation has ended on this page. Another one would overwrite it before it is read back.
    has_used_page: bool,
    steps: i32,
    waits: usize,
}

impl Fuzzer {
    pub fn new(spec: Arc<Spec>, interleaving: Interleaving, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        Fuzzer {
            own: rng.below(spec.operations.len().max(1)),
            restart_chance: RESTART_CHANCES[rng.below(2)],
            risk_chance: RISK_CHANCES[rng.below(2)],
            begun: vec![0; spec.operations.len()],
            last_item: None,
            run_checker: RunChecker::new(Arc::clone(&spec)),
            spec,
            interleaving,
            rng,
            task: None,
            scene: None,
            planned: None,
            is_planning: false,
            has_done_own: false,
            has_used_page: false,
            steps: 0,
            waits: 0,
        }
    }

    /// The next input for this screen, or `None` if the run should end. `random` draws an event that the screen offers.
    pub fn choose(&mut self, layout: &Layout, random: &mut dyn FnMut() -> Option<Input>) -> Option<Input> {
        let scene = Arc::new(Scene::new(&self.spec, layout, ""));
        self.scene = Some(Arc::clone(&scene));
        self.is_planning = true;
        if let Some(again) = self.planned.take().filter(|_| self.run_checker.may_repeat(&scene)) {
            return Some(again);
        }
        let checker = self.run_checker.ahead(&scene);
        let is_awaited = self.task.is_some() || checker.is_pending();
        self.waits = if scene.loading.is_some() && is_awaited { self.waits + 1 } else { 0 };
        if let Some(indicator) = scene.loading.filter(|_| (1..=MAX_WAITS).contains(&self.waits)) {
            return Some(Input::Touch(indicator));
        } else if checker.wants_restart() {
            self.task = None;
            return Some(Input::Launch);
        }
        if let Some(next) =
            self.task.as_mut().and_then(|task| task.next(&self.spec, &checker.model, &scene, &mut self.rng))
        {
            return Some(next);
        }
        self.has_used_page = scene.page.is_some() && (self.has_used_page || self.task.is_some());
        if let Some(task) = self.task.take() {
            self.has_done_own |= task.operation == self.own;
            self.last_item = task.subject().or(self.last_item.take());
        }
        let is_alone = self.interleaving == Interleaving::None;
        if is_alone && self.has_done_own {
            return None;
        } else if !is_alone && !checker.is_pending() && self.rng.chance(self.restart_chance) {
            return Some(Input::Launch);
        } else if (is_alone || self.rng.chance(OPERATION_CHANCE))
            && let Some(first) = self.begin(&checker, &scene)
        {
            return Some(first);
        }
        let input = self.at_random(&checker, &scene, random)?;
        self.is_planning = matches!(checker.foresee(&Event::of(&input), &scene), Ok(Some(_)));
        Some(input)
    }

    /// Draws an operation that can begin here, and gives its first input.
    fn begin(&mut self, checker: &Checker, scene: &Scene) -> Option<Input> {
        let spec = Arc::clone(&self.spec);
        let mut candidates = Vec::new();
        for (nth, operation) in spec.operations.iter().enumerate() {
            let has_item = checker.model.names(operation.data).next().is_some();
            let favourite = self.last_item.clone().filter(|_| self.rng.chance(SAME_ITEM_CHANCE));
            let mut task = Task::new(nth, favourite);
            if (!self.has_used_page && task.skip_to_page(operation, scene)
                || is_enabled(&spec, operation, &checker.model, scene))
                && (has_item || !operation.needs_item)
                && let Some(first) = task.next(&spec, &checker.model, scene, &mut self.rng)
            {
                candidates.push((task, first));
            }
        }
        // By itself, an operation still needs an item to act on.
        let lacks_item =
            spec.operations.get(self.own).is_some_and(|own| checker.model.names(own.data).next().is_none());
        let is_setup = |it: &Operation| it.kind == Kind::Create && it.data == spec.operations[self.own].data;
        let weight = |task: &Task| {
            let operation = &spec.operations[task.operation];
            let rows = scene.listings[operation.data].as_ref().map_or(0, |listing| listing.rows.len());
            match (self.interleaving, operation.kind) {
                (Interleaving::All, Kind::Create) if rows >= CROWDED => operation.weight / 4.0,
                (Interleaving::All, Kind::Create) => operation.weight * 2.0,
                (Interleaving::All, _) => operation.weight,
                _ if lacks_item && spec.operations[self.own].kind != Kind::Create => f64::from(is_setup(operation)),
                _ => f64::from(task.operation == self.own),
            }
        };
        let weighted: Vec<_> = candidates.into_iter().map(|candidate| (weight(&candidate.0), candidate)).collect();
        let (task, first) = self.rng.weighted(weighted.into_iter().map(|(weight, candidate)| (candidate, weight)))?;
        let interest = f64::from(1 + self.begun[task.operation]).powf(REPEAT_DECAY);
        if self.interleaving == Interleaving::All && !self.rng.chance(interest) {
            return None;
        }
        self.begun[task.operation] += 1;
        self.task = Some(task);
        Some(first)
    }

    fn at_random(
        &mut self,
        checker: &Checker,
        scene: &Scene,
        random: &mut dyn FnMut() -> Option<Input>,
    ) -> Option<Input> {
        let mut fallback = Input::Launch;
        for _ in 0..MAX_DRAWS {
            let input = random()?;
            match checker.foresee(&Event::of(&input), scene) {
                Ok(Some(operation)) if self.interleaving != Interleaving::All && operation != self.own => {}
                Ok(_) => return Some(input),
                Err(_) if self.interleaving != Interleaving::All && input.text().is_some() => {}
                Err(_) if self.rng.chance(self.risk_chance) => return Some(input),
                Err(_) => fallback = input,
            }
        }
        Some(fallback)
    }

    /// The input that was chosen last reached the app.
    pub fn sent(&mut self, input: &Input) {
        let (seq, event, before) = (self.steps, Event::of(input), self.scene.take());
        self.run_checker.push(CheckedStep { seq, event, before, after: None, is_after_loss: false, crash: None });
        self.planned = Some(input.clone()).filter(|_| self.is_planning);
        self.steps += 1;
    }

    /// It did not.
    pub fn refused(&mut self) {
        self.task = None;
    }

    /// What has come of the last step so far: the first screen after it, and whether the app crashed.
    pub fn outcome(&mut self, first: Option<&Layout>, has_crashed: bool) {
        if let Some(last) = self.run_checker.last_mut() {
            last.after = first.map(|layout| Arc::new(Scene::new(&self.spec, layout, "")));
            last.crash = has_crashed.then(Crash::default);
        }
    }

    pub fn finish(&mut self) {
        self.run_checker.finish();
    }

    /// The checks that were decided since the last call.
    pub fn checks(&mut self) -> impl Iterator<Item = Check> {
        self.run_checker.checks()
    }
}
