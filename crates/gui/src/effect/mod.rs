//! Learns what each event is expected to do with rows, numbers and typed text, and finds the steps on which it did not.

mod app;
mod cause;
mod changes;
mod checks;
mod claim;
mod condition;
mod doubts;
mod excuse;
mod fault;
mod feeds;
mod habits;
mod hint;
mod history;
mod judge;
mod learn;
mod merge;
mod modes;
mod names;
mod noise;
mod places;
mod repeats;
mod route;
mod rows;
mod rule;
mod scene;
mod sentence;
mod shared;
mod situation;
mod surprise;
mod tally;
mod timeline;
mod topic;
mod verdict;
mod view;
mod writers;

use rayon::prelude::*;
use tracelode_core::trace::Id;

use self::app::App;
use self::cause::Cause;
use self::claim::Claim;
pub use self::fault::control_name;
use self::judge::Pool;
pub use self::names::Name;
use self::repeats::Repeats;
pub use self::surprise::{About, Surprise};
pub use self::timeline::{Kind, PriorFinding, Step, Timeline};
pub use self::verdict::Verdict;

/// A step, what is learned of it, its places in the pools, and its entry in the search for hidden data.
pub const STEP_BYTES: usize = size_of::<Step>() + 120;

pub struct Options {
    /// A claim must have held this often.
    pub min_usual: usize,
    /// Without a cause, it may fail on at most this share of the steps.
    pub max_odd_share: f64,
}

/// A claim that fails on some steps of a pool. Steps are given by their place in the timeline.
#[derive(Clone, Debug)]
struct Suspicion {
    claim: Claim,
    verdict: Verdict,
    cause: Option<Cause>,
    odd: Vec<usize>,
    usual: usize,
    /// Whether the claim held on the very same screen and control.
    is_contradicted: bool,
    odd_example: Option<usize>,
    usual_example: Option<usize>,
    /// Whether no odd step was excused.
    is_whole: bool,
    /// The suspicion that stands for those which it was merged with.
    leader: Option<usize>,
    /// The id of its finding, unless that is a crash.
    fault: Option<Id>,
}

pub fn surprises(app_name: &str, timeline: &mut Timeline, options: &Options) -> Vec<Surprise> {
    places::join(timeline);
    let app = App::learn(timeline);
    let (events, places) = (app.pools(App::event_sent), app.pools(App::place_reached));
    let pool = |steps: &[usize]| Pool::new(app.scenes(steps), options);
    let of_events = events.par_iter().flat_map_iter(|steps| pool(steps).judge_event());
    let of_places = places.par_iter().flat_map_iter(|steps| pool(steps).judge_place());
    let mut suspicions: Vec<Suspicion> = of_events.chain(of_places).collect();
    doubts::discount_lost_events(&app, &mut suspicions);
    suspicions.retain(|suspicion| !suspicion.odd.is_empty());
    let repeats = Repeats::count(&app, suspicions.iter().flat_map(|it| it.odd.iter().copied()));
    doubts::discount_steady_steps(&app, &repeats, &mut suspicions);
    doubts::weigh_votes(&app, &repeats, options, &mut suspicions);
    merge::merge(&app, &mut suspicions);
    fault::name_findings(app_name, &app, &mut suspicions);
    suspicions.iter().map(|suspicion| surprise::describe(&app, suspicion)).collect()
}
