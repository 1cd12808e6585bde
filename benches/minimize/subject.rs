//! Replays and shrinks a run in this process, since the bench makes a million replays.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use tracelode_core::trace::Id;
use tracelode_core::{Error, Result};
use tracelode_device as device;
use tracelode_drive::minimize::{Aim, Case, DevicePlayer, Outcome, Player, ReplayOptions};
use tracelode_drive::{Devices, Screenshots, Session};
use tracelode_gui::minimize::{self, Halt, Mdp, Method, Minimized, Oracle, Policy, Rules, Trace};
use tracelode_lake::Lake;

/// A search that has not ended by then gives no result.
pub const MAX_REPLAYS: usize = 5000;

/// Solves for the thesis's parameters, and gives the number of states and the expected rounds.
pub fn solve_mdp(candidates: usize) -> (usize, f64) {
    let mdp = Mdp::solve(candidates, 15, Rules::OF_THESIS);
    (mdp.states(), mdp.expected_rounds(&vec![Default::default(); candidates]))
}

/// A run with a goal, as read from a lake.
pub struct Subject(Case, ReplayOptions);

impl Subject {
    /// `goal` is `("activity", NAME)`, `("widget", SELECTOR)` or `("crash", TEXT)`.
    pub fn load(lake: &Lake, run: &str, goal: (&str, &str), uses_model: bool, is_literal: bool) -> Result<Self> {
        let aim = match goal {
            ("activity", name) => Aim::Activity(name.into()),
            ("widget", selector) => Aim::Widget(selector.parse().map_err(Error::Usage)?),
            (_, text) => Aim::Crash(text.into()),
        };
        Ok(Subject(Case::of_run(&lake.snapshot()?, run, aim, uses_model)?, ReplayOptions { is_literal, out: None }))
    }

    /// The numbers of the run's own events.
    pub fn whole(&self) -> Vec<u32> {
        self.0.problem.whole.clone()
    }

    /// Opens a device for it.
    pub fn on(&self, url: &str, lake: &Path) -> Result<Stage<'_>> {
        let (options, screenshots) = (device::Options::default(), Some(Screenshots::None));
        let session = Session::open_all(
            &Devices {
                urls: vec![url.into()],
                copies: 1,
                options,
                build: None,
                screenshots,
                preparation: Default::default(),
            },
            lake,
        )?
        .remove(0);
        Ok(Stage {
            player: DevicePlayer { session, case: &self.0, replay_options: &self.1, progress: &() },
            seed: 0,
            replays: 0,
        })
    }
}

/// A subject on a device. Nothing is stored.
pub struct Stage<'a> {
    player: DevicePlayer<'a>,
    /// Each replay takes the next.
    pub seed: u64,
    /// Those made so far.
    pub replays: usize,
}

impl Stage<'_> {
    /// The events that were played, if it reproduced.
    pub fn play(&mut self, trace: &[u32]) -> Result<Option<Vec<u32>>> {
        (self.seed, self.replays) = (Id(self.seed).then(1).0, self.replays + 1);
        Ok(match self.player.play(trace, self.seed, &AtomicBool::new(false))? {
            Some(Outcome::Reproduced { played, .. }) => {
                Some(played.into_iter().map(|place| trace[place as usize]).collect())
            }
            _ => None,
        })
    }

    /// With the defaults of `adaptive`, `heuristic` or `ddmin`. `None` if it refuses the run, or takes too long.
    pub fn minimize(&mut self, method: &str) -> Option<Vec<u32>> {
        let method = match method {
            "adaptive" => Method::Adaptive { rate: minimize::RATE, tolerance: minimize::TOLERANCE },
            "heuristic" => Method::Paper { policy: Policy::Heuristic, rules: Rules::OF_THESIS, parts: minimize::PARTS },
            _ => Method::Plain,
        };
        let case = self.player.case;
        if let Ok(Minimized::Found(found)) = minimize::minimize(&case.problem, method, self) {
            Some(found.trace)
        } else {
            None
        }
    }
}

impl Oracle for Stage<'_> {
    fn width(&self) -> usize {
        1
    }

    fn replay(&mut self, requests: &[minimize::Request<'_>]) -> Result<Vec<Option<Trace>>, Halt> {
        if self.replays >= MAX_REPLAYS {
            return Err(Halt);
        }
        requests.iter().map(|request| self.play(request.trace).map_err(|_| Halt)).collect()
    }
}
