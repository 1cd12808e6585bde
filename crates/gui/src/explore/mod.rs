//! Chooses the inputs that explore an app. The caller shows it each screen, sends what it chooses, and tells it what
//! came of that.
//!
//! ```text
//! screen ──► offers ──► random, or calibrated (knowledge ──► map) ──► form, text generator ──► input
//! ```

mod avoid;
mod calibrated;
mod field;
mod form;
mod knowledge;
mod map;
mod offers;
mod outside;
mod rng;
mod screen;
#[cfg(test)]
mod tests;
mod text_generator;
mod words;

use clap::ValueEnum;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tracelode_core::trace::{Id, Input, Screen};

pub use self::avoid::Avoided;
use self::calibrated::{Calibration, Decision};
use self::form::Form;
pub use self::knowledge::Move;
use self::offers::{Offer, offers};
use self::outside::ways_back;
pub use self::rng::Rng;
pub use self::screen::ScreenControls;
use self::screen::{Aim, Spot};
use self::text_generator::TextGenerator;
pub use self::text_generator::Texts;

/// A run ends after so many steps in a row on screens with no control of the app.
const MAX_STEPS_OUTSIDE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    /// Any event that the screen offers
    Random,
    /// Walks to the pages that it has seen least, and sends their rarest events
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
    calibration: Option<Calibration>,
    run: Run,
}

/// What is forgotten at a reset.
struct Run {
    rng: Rng,
    screen: ScreenControls,
    text_generator: TextGenerator,
    form: Form,
    moves: Vec<Move>,
    steps: usize,
    /// The strategy may not end the run before so many steps.
    min_steps: usize,
    /// What this screen did not take.
    refused: FxHashSet<(Id, Option<usize>)>,
    steps_outside: usize,
    back_may_help: bool,
}

impl Run {
    fn new(seed: u64, length: usize, screen: ScreenControls) -> Self {
        let mut rng = Rng::new(seed);
        // Resets reach the states of a first start, but many faults need a long history.
        let min_steps = if rng.chance(0.7) { length } else { length / 8 };
        Run {
            rng,
            screen,
            text_generator: TextGenerator::default(),
            form: Form::default(),
            moves: Vec::new(),
            steps: 0,
            min_steps,
            refused: FxHashSet::default(),
            steps_outside: 0,
            back_may_help: true,
        }
    }
}

impl Explorer {
    pub fn new(strategy: Strategy, texts: Texts, avoided: Avoided) -> Self {
        let calibration = (strategy == Strategy::Calibrated).then(Calibration::default);
        Explorer { texts, avoided, calibration, run: Run::new(0, 0, ScreenControls::default()) }
    }

    /// Takes in what was tried elsewhere: in earlier recordings, or on another device.
    pub fn learn(&mut self, moves: &[Move]) {
        if let Some(calibration) = &mut self.calibration {
            moves.iter().for_each(|made| calibration.learn(*made));
        }
    }

    /// Begins a run of at most `length` steps on the screen that a reset led to.
    pub fn start(&mut self, seed: u64, length: usize, shown: Screen) {
        self.calibration.iter_mut().for_each(Calibration::start_run);
        self.run = Run::new(seed, length, ScreenControls::new(shown));
    }

    /// The next input, or `None` if the run should end.
    pub fn choose(&mut self) -> Option<Input> {
        let Run { ref mut rng, ref screen, ref form, ref refused, .. } = self.run;
        if self.run.steps_outside >= MAX_STEPS_OUTSIDE {
            return None;
        }
        let is_open = |aim: Aim, input: &Input| !refused.contains(&(aim.event, input.target()));
        if !screen.spot.in_app {
            let mut ways = ways_back(screen, &self.avoided, self.run.back_may_help).into_iter();
            return ways.find(|input| screen.aim(input).is_some_and(|aim| is_open(aim, input)));
        }
        let mut offers = offers(screen, &self.avoided, form.field(screen));
        offers.iter_mut().for_each(|offer| offer.inputs.retain(|(aim, input)| is_open(*aim, input)));
        offers.retain(|offer| !offer.inputs.is_empty());

        let (is_typing, may_reset) = (form.field(screen).is_some(), self.run.steps > self.run.min_steps);
        let decision = self.calibration.as_mut().map(|it| it.advise(screen.spot, &offers, is_typing, may_reset, rng));
        let (_, mut input) = match (decision, &self.calibration) {
            (Some(Decision::Reset), _) => return None,
            (Some(Decision::Send(aim, input)), _) => (aim, input),
            (Some(decision @ (Decision::Extend | Decision::Stay)), Some(calibration)) => form
                .next(screen, &offers, rng)
                .or_else(|| calibration.extension(screen.spot, &offers, matches!(decision, Decision::Stay), rng))?,
            _ => form.next(screen, &offers, rng).or_else(|| at_random(&offers, rng))?,
        };
        if let Input::SetText(field, text) = &mut input {
            *text = self.run.text_generator.text(screen, *field, &self.texts, rng);
        }
        Some(input)
    }

    /// The input was delivered, and the device now shows `shown`.
    pub fn sent(&mut self, input: &Input, shown: Screen, has_crashed: bool) {
        let after = ScreenControls::new(shown);
        self.remember(input, Some(after.spot));
        let run = &mut self.run;
        run.form.note(&run.screen, input, after.spot.layout != run.screen.spot.layout);
        run.steps += 1;
        run.steps_outside = if after.spot.in_app && !after.handlers.is_empty() { 0 } else { run.steps_outside + 1 };
        run.back_may_help = !has_crashed && input.detail() != Some("BACK");
        run.refused.clear();
        run.screen = after;
    }

    /// The input was not delivered, or the device was lost over it. The device now shows `shown`.
    pub fn failed(&mut self, input: &Input, shown: Option<Screen>) {
        self.remember(input, None);
        let run = &mut self.run;
        run.refused.extend(run.screen.aim(input).map(|aim| (aim.event, input.target())));
        if let Some(shown) = shown {
            run.screen = ScreenControls::new(shown);
            run.refused.clear();
        }
    }

    fn remember(&mut self, input: &Input, to: Option<Spot>) {
        let Some(aim) = self.run.screen.aim(input) else { return };
        let made = Move { from: self.run.screen.spot, aim, to, is_first: self.run.moves.is_empty() };
        self.run.moves.push(made);
        self.learn(&[made]);
    }

    /// What this run tried, for other explorers to learn.
    pub fn take_moves(&mut self) -> Vec<Move> {
        std::mem::take(&mut self.run.moves)
    }
}

/// An event name by its weight, then any of the rows that share it.
fn at_random(offers: &[Offer], rng: &mut Rng) -> Option<(Aim, Input)> {
    let offer = rng.weighted(offers.iter().map(|offer| (offer, offer.weight)))?;
    rng.pick(&offer.inputs).cloned()
}
