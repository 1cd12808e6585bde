//! Chooses the inputs that explore an app. The caller shows it each screen, sends what it chooses, and tells it what
//! came of that.
//!
//! ```text
//! screen ──► offers ──► avoid ──► a form that is begun ──► an experiment or task ──► calibrated, or random
//!                                 (filling, values, refusal)                          (knowledge, sequels, ways)
//! ```

mod account;
mod aim;
mod atlas;
mod avoid;
mod calibrated;
mod experiments;
mod field;
mod filling;
mod focus;
mod form;
mod knowledge;
mod language;
mod nearness;
mod offers;
mod outside;
mod refusal;
mod rng;
mod screen;
mod sections;
mod sequels;
mod task;
#[cfg(test)]
mod tests;
mod text_generator;
mod values;
mod ways;
mod words;

use clap::ValueEnum;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tracelode_core::trace::{Capture, Flags, Id, Input, Point, Request};

pub use self::account::Account;
pub use self::atlas::Atlas;
pub use self::avoid::Avoided;
use self::calibrated::{Calibration, Situation};
use self::experiments::{Bench, Experiments};
pub use self::filling::Submission;
use self::filling::{Desk, Forms};
use self::form::is_submit;
use self::nearness::Nearness;
use self::offers::{Offer, keys_in};
use self::outside::ways_back;
pub use self::rng::Rng;
pub use self::screen::{Move, ScreenControls, Spot};
use self::task::{Stage, Task};
use self::text_generator::TextGenerator;
pub use self::text_generator::Texts;

/// Of filling a form before its button is pressed.
const FILL_CHANCE: f64 = 0.9;
/// Of following a record that was just made, and of deleting one that was just edited.
const TASK_CHANCES: [f64; 2] = [0.4, 0.3];
/// A run may destroy data once it has saved so many records, or is half over.
const ENOUGH_RECORDS: usize = 2;
/// A run ends after so many steps in a row on screens with no control of the app.
const MAX_STEPS_OUTSIDE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    /// Any event that the screen offers
    Random,
    /// Reaches new pages, completes forms and tasks, and then repeats the events that lack a verdict
    Calibrated,
    /// Sees only screenshots, learns which regions respond, and taps, swipes and types
    Pixels,
    /// The thesis's agent: learns which squares of the screenshots respond to a tap
    #[serde(rename = "pixels-plain")]
    PixelsPlain,
    /// Taps anywhere: the baseline for the two that see only screenshots
    Taps,
}

impl Strategy {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// For a name as in `runs.strategy`.
    pub fn goes_by_pixels(name: &str) -> bool {
        Strategy::from_str(name, false).is_ok_and(|strategy| !strategy.reads_trees())
    }

    pub fn reads_trees(self) -> bool {
        matches!(self, Strategy::Random | Strategy::Calibrated)
    }
}

/// Explores one app on one device, run after run.
pub struct Explorer {
    texts: Texts,
    avoided: Avoided,
    calibration: Calibration,
    is_calibrated: bool,
    forms: Forms,
    experiments: Experiments,
    run: Run,
}

/// How much a run may take.
#[derive(Clone, Copy, Default)]
pub struct Budget {
    /// The most steps.
    pub length: usize,
    /// The share of the whole exploration that is over.
    pub spent: f64,
}

/// What is forgotten at a reset.
struct Run {
    rng: Rng,
    /// Experiments draw from their own, so that where none can be made the rest of a seed's choices stay the same.
    experiment_rng: Rng,
    budget: Budget,
    screen: ScreenControls,
    nearness: Nearness,
    text_generator: TextGenerator,
    task: Option<Task>,
    /// Whether the form that is being filled edits the task's record.
    is_editing: bool,
    records: usize,
    moves: Vec<Move>,
    /// What this screen did not take, or ignored twice in a row.
    refused: FxHashSet<(Id, Option<usize>)>,
    steps_outside: usize,
    back_may_help: bool,
}

impl Run {
    fn new(seed: u64, budget: Budget, screen: ScreenControls) -> Self {
        let (text_generator, task, is_editing, records, moves, refused, steps_outside) = Default::default();
        Run {
            rng: Rng::new(seed),
            experiment_rng: Rng::new(!seed),
            budget,
            screen,
            nearness: Nearness::default(),
            text_generator,
            task,
            is_editing,
            records,
            moves,
            refused,
            steps_outside,
            back_may_help: true,
        }
    }

    fn is_open(&self, input: &Input) -> bool {
        self.refused.is_empty()
            || self.screen.aim(input).is_some_and(|aim| !self.refused.contains(&(aim.event, input.target())))
    }

    fn may_destroy(&self) -> bool {
        self.records >= ENOUGH_RECORDS || self.moves.len() > self.budget.length / 2
    }
}

impl Explorer {
    pub fn new(strategy: Strategy, texts: Texts, avoided: Avoided) -> Self {
        let (calibration, forms, run) =
            (Calibration::default(), Forms::default(), Run::new(0, Budget::default(), ScreenControls::default()));
        Explorer {
            texts,
            avoided,
            calibration,
            is_calibrated: strategy == Strategy::Calibrated,
            forms,
            experiments: Experiments::default(),
            run,
        }
    }

    /// Takes in what was tried elsewhere: in earlier recordings, or on another device.
    pub fn learn(&mut self, moves: &[Move]) {
        moves.iter().filter(|_| self.is_calibrated).for_each(|made| _ = self.calibration.knowledge.add(made));
    }

    /// The account may be known only once a run has logged in.
    pub fn guard(&mut self, account: Option<Account>) {
        self.avoided.account = account;
    }

    /// Begins a run on the screen that a reset led to.
    pub fn start(&mut self, seed: u64, budget: Budget, shown: Capture) {
        self.forms.abandon();
        self.experiments.abandon();
        self.run = Run::new(seed, budget, ScreenControls::new(shown));
        self.calibration.start_run(budget.spent, &mut self.run.rng);
    }

    /// Whether this run follows goals, tasks and experiments, and does not just take its chances.
    fn has_goals(&self) -> bool {
        self.is_calibrated && !self.calibration.wanders
    }

    /// The offers that are not avoided, and have not just been refused.
    fn offers(&self) -> Vec<Offer> {
        let (screen, allows) = (&self.run.screen, self.avoided.on(&self.run.screen));
        let is_being_edited = |&idx: &usize| {
            let field = screen.screen().widget(idx);
            field.flags.has(Flags::FOCUSED) && field.text.as_ref().is_some_and(|text| !text.is_empty())
        };
        let field = self.forms.field(screen).or_else(|| screen.screen().fields().find(is_being_edited));
        let mut offers = screen.offers.clone();
        offers.extend(field.into_iter().flat_map(|field| keys_in(screen.screen(), field)));
        offers.iter_mut().for_each(|offer| offer.inputs.retain(|(_, input)| allows(input) && self.run.is_open(input)));
        offers.retain(|offer| !offer.inputs.is_empty());
        offers
    }

    /// The next input, or `None` if the run should end.
    pub fn choose(&mut self) -> Option<Input> {
        if self.run.steps_outside >= MAX_STEPS_OUTSIDE {
            return None;
        } else if !self.run.screen.spot.in_app {
            let mut ways = ways_back(&self.run.screen, &self.avoided, self.run.back_may_help).into_iter();
            return ways.find(|input| self.run.is_open(input));
        }
        let (offers, may_destroy, has_goals) = (self.offers(), self.run.may_destroy(), self.has_goals());
        let Run { rng, experiment_rng, screen, nearness, text_generator: generator, task, is_editing, .. } =
            &mut self.run;
        let route = self.calibration.knowledge.atlas.route(&screen.spot);
        let favours = self.calibration.favours(screen, &offers);
        let mut desk =
            Desk { screen, offers: &offers, favours: &favours, route: &route, texts: &self.texts, generator, rng };
        if let Some(input) = self.forms.next(&mut desk) {
            return Some(input);
        }
        let bench = Bench {
            screen,
            route: &route,
            offers: &offers,
            allows: &|input| self.avoided.on(screen)(input),
            texts: &self.texts,
            may_destroy,
        };
        if let Some(input) = self.experiments.next(&bench, has_goals && task.is_none(), experiment_rng) {
            return Some(input);
        }
        let of_task = task.as_mut().and_then(|task| task.next(screen, &offers, desk.rng));
        *is_editing = of_task.is_some() && task.as_ref().is_some_and(|task| task.stage == Stage::Edit);
        task.take_if(|_| of_task.is_none());
        let now = Situation { screen, nearness: *nearness, offers: &offers, forms: &self.forms, may_destroy };
        let calibrated = || self.is_calibrated.then(|| self.calibration.choose(&now, desk.rng)).flatten();
        Some(match of_task.or_else(calibrated).or_else(|| at_random(&offers, desk.rng))? {
            Input::SetText(field, text) => {
                self.forms.begin(screen, field, desk.route, desk.rng);
                self.forms.type_into(field, Some(text).filter(|text| !text.is_empty()), &mut desk)
            }
            Input::Touch(button) if has_goals && is_submit(screen, button) && desk.rng.chance(FILL_CHANCE) => {
                let has_form = self.forms.begin(screen, button, desk.route, desk.rng);
                has_form.then(|| self.forms.next(&mut desk)).flatten().unwrap_or(Input::Touch(button))
            }
            Input::Drag(idx, _) => Input::Drag(idx, drop_point(screen, idx, desk.rng)),
            other => other,
        })
    }

    /// The input was delivered, and the device now shows `shown`. Tells what came of it, if it submitted a form.
    pub fn sent(
        &mut self,
        input: &Input,
        shown: Capture,
        has_crashed: bool,
        requests: &[Request],
    ) -> Option<Submission> {
        let after = ScreenControls::new(shown);
        input.text().into_iter().for_each(|text| self.calibration.knowledge.atlas.data.add_typed(text));
        self.remember(input, Some(after.spot()));
        if self.is_calibrated {
            self.experiments.sent(input, &self.run.screen.shown, &after.shown);
        }
        let (has_goals, run) = (self.has_goals(), &mut self.run);
        if !self.forms.has_chosen(input) {
            self.forms.abandon();
        }
        let progress = self.forms.sent(&run.screen, &after, requests, &mut run.rng);
        if progress.is_accepted {
            self.calibration.saved();
            self.experiments.saved();
        }
        if let Some(word) = progress.saved.filter(|_| has_goals) {
            run.records += 1;
            let stage = if run.is_editing { Stage::Delete } else { Stage::Find };
            let goes_on =
                run.rng.chance(TASK_CHANCES[usize::from(run.is_editing)]) && (!run.is_editing || run.may_destroy());
            run.task = goes_on.then(|| Task::new(word, stage));
        }
        run.steps_outside = if after.spot.in_app && !after.spot.events.is_empty() { 0 } else { run.steps_outside + 1 };
        run.back_may_help = !has_crashed && input.detail() != Some("BACK");
        let is_idle = |made: &Move| made.to.as_ref().is_some_and(|to| to.layout == made.from.layout);
        match &run.moves[..] {
            _ if after.spot.layout != run.screen.spot.layout => run.refused.clear(),
            [.., before, last] if is_idle(before) && before.aim == last.aim && run.steps_outside == 0 => {
                run.refused.insert((last.aim.event, input.target()));
            }
            _ => {}
        }
        run.nearness = Nearness::after(input, &run.screen, &after);
        run.screen = after;
        progress.submission
    }

    /// The input was not delivered, or the device was lost over it. The device now shows `shown`.
    pub fn failed(&mut self, input: &Input, shown: Option<Capture>) {
        self.remember(input, None);
        self.run.refused.extend(self.run.screen.aim(input).map(|aim| (aim.event, input.target())));
        if let Some(shown) = shown {
            (self.run.screen, self.run.nearness) = (ScreenControls::new(shown), Nearness::default());
            self.run.refused.clear();
        }
    }

    fn remember(&mut self, input: &Input, to: Option<Spot>) {
        let Some(aim) = self.run.screen.aim(input) else { return };
        let made = Move { from: self.run.screen.spot(), aim, to, is_first: self.run.moves.is_empty() };
        if self.is_calibrated {
            self.calibration.made(&made);
        }
        self.run.moves.push(made);
    }

    /// What this run tried, for other explorers to learn.
    pub fn take_moves(&mut self) -> Vec<Move> {
        std::mem::take(&mut self.run.moves)
    }
}

/// An event name by its weight, then any of the rows that share it.
fn at_random(offers: &[Offer], rng: &mut Rng) -> Option<Input> {
    let offer = rng.weighted(offers.iter().map(|offer| (offer, offer.weight)))?;
    rng.pick(&offer.inputs).map(|(_, input)| input.clone())
}

/// Onto another widget of its kind, as when rows are sorted, or into a large one, as onto a canvas, or just some way off.
fn drop_point(controls: &ScreenControls, dragged: usize, rng: &mut Rng) -> Point {
    let (screen, widgets) = (controls.screen(), controls.layout().widgets());
    let ((x, y), [.., width, height]) = (widgets[dragged].centre(), widgets[0].bounds);
    let is_near = |idx: usize| widgets[idx].centre().1.abs_diff(y) < height.unsigned_abs() / 2;
    let is_alike = |idx: usize| screen.selectors()[idx] == screen.selectors()[dragged];
    let weight = |idx: usize| match widgets[idx].bounds {
        _ if idx == dragged || !is_near(idx) => 0.0,
        _ if is_alike(idx) && screen.is_row(idx) => 0.5,
        _ if is_alike(idx) => 0.1,
        [x1, y1, x2, y2] if screen.actions(idx).next().is_some() || screen.is_row(idx) => {
            f64::from(x1.abs_diff(x2)) * f64::from(y1.abs_diff(y2)) / (f64::from(width) * f64::from(height)).max(1.0)
        }
        _ => 0.0,
    };
    let onto =
        rng.weighted((0..widgets.len()).map(|idx| (widgets[idx].centre(), weight(idx)))).filter(|_| rng.chance(0.7));
    let mut astray = |reach: i32| rng.below(2 * reach as usize) as i32 - reach;
    let ((x, y), reach) = onto.map_or(((x, y), 200), |point| (point, 8));
    (x.saturating_add(astray(reach)), y.saturating_add(astray(reach)))
}
