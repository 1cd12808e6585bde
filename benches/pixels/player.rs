//! Lets an agent play a simulated app, with no recording and no lake in between.

use std::sync::Arc;

use clap::ValueEnum;
use rustc_hash::FxHashMap;
use tracelode_core::trace::{Id, Input};
use tracelode_core::{Context, Error, Result};
use tracelode_device::{self as device, Device};
use tracelode_gui::explore::{Rng, Strategy};
use tracelode_gui::pixels::{Agent, Features, Picture, Transition};

/// What the thesis gives its agent for a screen that it has not been on, in place of coverage.
const REWARD: f64 = 10.0;

/// An agent that is shown decoded screenshots.
pub struct Player {
    agent: Agent,
    rng: Rng,
    last: Option<(Arc<Features>, Input)>,
}

impl Player {
    /// `strategy` is as `explore` takes it.
    pub fn new(strategy: &str, seed: u64) -> Result<Self> {
        let agent = Strategy::from_str(strategy, false).ok().and_then(Agent::of);
        let agent = agent.ok_or_else(|| Error::Usage(format!("`{strategy}` does not go by pixels")))?;
        Ok(Player { agent, rng: Rng::new(seed), last: None })
    }

    /// Learns from the screen that its last choice led to, and chooses again. Gives the kind of its choice.
    pub fn turn(&mut self, frame: &Picture) -> &'static str {
        self.act(self.agent.perceive(frame)).kind()
    }

    fn learn(&mut self, screen: &Arc<Features>, coverage: Option<f64>) {
        if let Some((before, input)) = self.last.take() {
            self.agent.learn(&Transition {
                before,
                input,
                after: Arc::clone(screen),
                later: Arc::clone(screen),
                coverage,
            });
        }
    }

    fn act(&mut self, screen: Arc<Features>) -> Input {
        self.learn(&screen, None);
        let input = self.agent.choose(&screen, &mut self.rng);
        self.last = Some((screen, input.clone()));
        input
    }
}

/// Gives the picture that the agent is shown for a screen, and how far it was shifted right and down.
pub type Distortion<'a> = &'a mut dyn FnMut(&Picture) -> (Picture, (i32, i32));

/// A simulated app, whose screens are told apart by their trees. The agent never sees those.
pub struct Arena {
    device: Box<dyn Device>,
    frames: FxHashMap<Id, Picture>,
}

impl Arena {
    /// `url` is a `sim:` device.
    pub fn open(url: &str) -> Result<Self> {
        Ok(Arena { device: device::open(url, &device::Options::default())?, frames: FxHashMap::default() })
    }

    /// The number of actions after which each screen was first reached, until `screens` are or the budget is spent.
    pub fn play(
        &mut self,
        player: &mut Player,
        [budget, run_length, screens]: [usize; 3],
        seed: u64,
        mut distortion: Option<Distortion<'_>>,
    ) -> Result<Vec<usize>> {
        let (mut reached, mut seen) = (Vec::new(), FxHashMap::<Id, Arc<Features>>::default());
        let mut look = |arena: &mut Arena, agent: &Agent, actions: usize| -> Result<_> {
            let id = arena.screen()?;
            let (frame, is_new) = (&arena.frames[&id], !seen.contains_key(&id));
            reached.extend(is_new.then_some(actions));
            let sharp = Arc::clone(seen.entry(id).or_insert_with(|| agent.perceive(frame)));
            let distorted = distortion.as_mut().map(|distort| distort(frame));
            let (screen, shift) = distorted.map_or((sharp, (0, 0)), |(frame, shift)| (agent.perceive(&frame), shift));
            Ok((screen, shift, f64::from(is_new) * REWARD, reached.len() >= screens))
        };
        'runs: for start in (0..budget).step_by(run_length) {
            self.device.reset(seed).context("the simulator")?;
            player.agent.start_run();
            let (mut screen, mut shift, ..) = look(self, &player.agent, start)?;
            for actions in start + 1..=budget.min(start + run_length) {
                let mut input = player.act(screen);
                if let Input::Tap((x, y)) | Input::Swipe((x, y), _) = &mut input {
                    (*x, *y) = (*x - shift.0, *y - shift.1);
                }
                self.device.perform(&input).context("the simulator")?;
                let (reward, is_done);
                (screen, shift, reward, is_done) = look(self, &player.agent, actions)?;
                player.learn(&screen, Some(reward));
                if is_done {
                    break 'runs;
                }
            }
        }
        Ok(reached)
    }

    fn screen(&mut self) -> Result<Id> {
        let id = self.device.observe().context("the simulator")?.layout.content_hash();
        if !self.frames.contains_key(&id) {
            let png = self.device.screenshot().context("the simulator")?.unwrap_or_default();
            self.frames.insert(id, Picture::decode(&png).map_err(Error::Failed)?);
        }
        Ok(id)
    }
}
