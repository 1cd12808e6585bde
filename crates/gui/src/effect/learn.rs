//! Learns an app from all its steps, before any is judged.

use rayon::prelude::*;

use super::app::App;
use super::condition::Act;
use super::feeds::feeds;
use super::habits::Habits;
use super::modes::Modes;
use super::names::Name;
use super::noise::Noise;
use super::route::follow;
use super::timeline::Timeline;
use super::topic::Writers;
use super::writers;

impl<'a> App<'a> {
    pub fn learn(timeline: &'a Timeline) -> Self {
        let habits = Habits::learn(timeline);
        let noise = Noise::learn(timeline);
        let steps = 0..timeline.steps.len();
        let mut app = App {
            timeline,
            modes: Modes::learn(timeline, &habits),
            route: follow(timeline, &habits, &noise),
            acts: steps.clone().map(|at| Act::of(timeline, &habits, at)).collect(),
            noise,
            habits,
            writers: Writers::default(),
            outcomes: Vec::new(),
        };
        app.outcomes = steps.into_par_iter().map(|at| app.outcome(at)).collect();
        let places = app.pools(true);
        let feeds: Vec<Name> = places.par_iter().flat_map_iter(|steps| feeds(&app.scenes(steps))).collect();
        app.noise.add_feeds(feeds);
        app.writers = places.par_iter().flat_map_iter(|steps| writers::learn(&app.scenes(steps))).collect();
        app
    }
}
