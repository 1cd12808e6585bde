//! Reads screens as rows, numbers and typed text, lets the detectors check each step, and has the judge weigh the failures.

mod app;
mod aspect;
mod changes;
mod claim;
mod condition;
mod detectors;
mod fault;
mod feeds;
mod habits;
mod hint;
mod history;
mod learn;
mod merge;
mod modes;
mod names;
mod noise;
mod places;
mod pool;
mod route;
mod rows;
mod scene;
mod sentence;
mod shared;
mod situation;
mod surprise;
mod timeline;
mod topic;
mod view;
mod writers;

use rayon::prelude::*;

use self::app::App;
pub use self::detectors::Contrast;
pub use self::fault::control_name;
pub use self::names::Name;
use self::pool::Suspicion;
use self::scene::Scene;
pub use self::surprise::{About, Surprise, Verdict};
pub use self::timeline::{Kind, PriorFinding, Step, Timeline};
use crate::judge::{Options, decide, ranking};

/// A step, what is learned of it, and its place in a pool with the conditions that it meets there.
pub const STEP_BYTES: usize = size_of::<Step>() + size_of::<Scene<'_>>() + 120;

pub fn surprises(app_name: &str, timeline: &mut Timeline, options: &Options) -> Vec<Surprise> {
    places::join(timeline);
    let app = &App::learn(timeline);
    let suspicions = suspicions(app, options);
    let evidence = Vec::from_iter(suspicions.iter().map(|it| it.evidence.clone()));
    let decisions = decide(&evidence, options);
    let findings = merge::findings(app, &suspicions, &decisions, &ranking(&evidence, &decisions));
    surprise::describe_all(app_name, app, &suspicions, &decisions, &findings, options)
}

fn suspicions(app: &App<'_>, options: &Options) -> Vec<Suspicion> {
    let of_pools = |by_place| {
        let pools = app.pools(by_place).into_par_iter();
        pools.flat_map_iter(move |steps| pool::suspicions(&app.scenes(&steps), by_place, options))
    };
    of_pools(false).chain(of_pools(true)).collect()
}
