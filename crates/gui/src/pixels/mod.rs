//! Explores and models an app from its screenshots alone.
//!
//! ```text
//! picture ─┬► grid ──────────────────────────────► plain (the thesis's agent)
//!          └► sketch ► areas ► regions ► catalogue ─┬► beliefs, map ► region_agent (the improved agent)
//!                                                   └► atlas, stand_in (layouts in place of trees)
//! ```

mod areas;
mod atlas;
mod beliefs;
mod catalogue;
mod grid;
mod look;
mod map;
mod picture;
mod plain;
mod rect;
mod region_agent;
mod regions;
mod sketch;
mod stand_in;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use tracelode_core::trace::Input;

pub use self::atlas::{LIKENESS, group, nearest, screen_name};
use self::grid::Grid;
pub use self::picture::{Picture, zoom};
use self::plain::PlainAgent;
pub use self::region_agent::RegionAgent;
pub use self::regions::{Region, Shape, regions};
pub use self::stand_in::{is_inferred, layout_of, pack, unpack};
use super::explore::{Rng, Strategy};

/// What an agent keeps of a screenshot.
#[derive(Debug)]
pub struct Features {
    pub size: (usize, usize),
    grid: Grid,
    /// Each agent fills only what it reads.
    patches: Vec<u64>,
    regions: Vec<Region>,
}

impl Features {
    /// As the improved agent sees a screenshot with these regions, of which the first is its backdrop.
    pub fn of_regions(regions: Vec<Region>) -> Self {
        let size = (regions[0].bounds.width() as usize, regions[0].bounds.height() as usize);
        Features { size, grid: Grid::over(size), patches: Vec::new(), regions }
    }
}

/// An input and what was seen around it. It teaches the same whoever sent the input, and whenever.
#[derive(Clone, Debug)]
pub struct Transition {
    pub before: Arc<Features>,
    pub input: Input,
    pub after: Arc<Features>,
    /// A moment after that, with no input between. What differs moves by itself.
    pub later: Arc<Features>,
    /// What the input newly covered, if that is measured.
    pub coverage: Option<f64>,
}

impl Transition {
    /// Of an input that got the agent nowhere.
    pub fn in_vain(screen: Arc<Features>, input: Input) -> Self {
        Transition { before: Arc::clone(&screen), input, after: Arc::clone(&screen), later: screen, coverage: None }
    }
}

/// The chance that a tap on a part of the screen changes the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Belief {
    pub shape: Shape,
    pub bounds: [i32; 4],
    pub responds: f32,
}

pub enum Agent {
    /// Taps any square.
    Random,
    Plain(Box<PlainAgent>),
    Improved(Box<RegionAgent>),
}

impl Agent {
    /// `None` for a strategy that reads trees.
    pub fn of(strategy: Strategy) -> Option<Self> {
        match strategy {
            Strategy::Random | Strategy::Calibrated => None,
            Strategy::Pixels => Some(Agent::Improved(Box::default())),
            Strategy::PixelsPlain => Some(Agent::Plain(Box::default())),
            Strategy::Taps => Some(Agent::Random),
        }
    }

    pub fn perceive(&self, picture: &Picture) -> Arc<Features> {
        let grid = Grid::over(picture.size());
        let (patches, regions) = match self {
            Agent::Random => (Vec::new(), Vec::new()),
            Agent::Plain(_) => (grid.patches(picture), Vec::new()),
            Agent::Improved(_) => (Vec::new(), regions(picture)),
        };
        Arc::new(Features { size: picture.size(), grid, patches, regions })
    }

    /// The next transition or choice does not follow on the last.
    pub fn start_run(&mut self) {
        if let Agent::Improved(agent) = self {
            agent.start_run();
        }
    }

    /// Its features must come from an agent of this kind.
    pub fn learn(&mut self, transition: &Transition) {
        match self {
            Agent::Random => {}
            Agent::Plain(agent) => agent.learn(transition),
            Agent::Improved(agent) => agent.learn(transition),
        }
    }

    /// Learns from steps that followed on each other.
    pub fn study(&mut self, transitions: &[Transition]) {
        self.start_run();
        transitions.iter().for_each(|transition| self.learn(transition));
    }

    /// A point is in pixels of the screenshot, and a `Type` comes without its text.
    pub fn choose(&mut self, screen: &Features, rng: &mut Rng) -> Input {
        match self {
            Agent::Random => Input::Tap(screen.grid.centre(rng.below(screen.grid.cells()))),
            Agent::Plain(agent) => agent.choose(screen, rng),
            Agent::Improved(agent) => agent.choose(screen, rng),
        }
    }
}
