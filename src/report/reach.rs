//! The plot of how many states each strategy had reached after how many events.

use std::collections::HashMap;
use std::fmt::Write;

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;

use crate::engine::fetch_by;

const WIDTH: u64 = 560;
const HEIGHT: u64 = 220;

/// A state that a strategy reached for the first time.
#[derive(Deserialize)]
struct Arrival {
    strategy: String,
    events: u64,
    all_events: u64,
}

#[derive(Serialize)]
struct Curve {
    strategy: String,
    states: u64,
    events: u64,
    path: String,
}

#[derive(Serialize)]
pub(super) struct Plot {
    width: u64,
    height: u64,
    events: u64,
    states: u64,
    curves: Vec<Curve>,
}

/// For each app whose runs name a strategy.
pub(super) async fn load(session: &SessionContext) -> Result<HashMap<String, Plot>> {
    let arrivals =
        fetch_by::<Arrival>(session, "app", "SELECT * FROM report_arrivals ORDER BY strategy, events").await?;
    Ok(arrivals.into_iter().map(|(app, all)| (app, plot(&all))).collect())
}

fn plot(arrivals: &[Arrival]) -> Plot {
    let by_strategy = || arrivals.chunk_by(|one, other| one.strategy == other.strategy);
    let events = arrivals.iter().map(|arrival| arrival.all_events).fold(1, u64::max);
    let states = by_strategy().map(|own| own.len() as u64).fold(1, u64::max);
    let curve = |own: &[Arrival]| {
        let mut corners: Vec<(u64, u64)> = Vec::new();
        for (nth, arrival) in (1..).zip(own) {
            let corner = (arrival.events * WIDTH / events, HEIGHT - nth * HEIGHT / states);
            // Thousands of states must not make thousands of corners.
            corners.pop_if(|(x, _)| *x == corner.0);
            corners.push(corner);
        }
        let mut path = format!("M0 {HEIGHT}");
        corners.iter().for_each(|(x, y)| _ = write!(path, "H{x}V{y}"));
        _ = write!(path, "H{}", own[0].all_events * WIDTH / events);
        Curve { strategy: own[0].strategy.clone(), states: own.len() as u64, events: own[0].all_events, path }
    };
    Plot { width: WIDTH, height: HEIGHT, events, states, curves: by_strategy().map(curve).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_share_their_axes_and_end_with_their_own_events() {
        let arrival = |strategy: &str, events, all_events| Arrival { strategy: strategy.into(), events, all_events };
        let plot = plot(&[arrival("pixels", 0, 50), arrival("pixels", 25, 50), arrival("taps", 0, 100)]);
        let paths: Vec<&str> = plot.curves.iter().map(|curve| curve.path.as_str()).collect();
        assert_eq!(paths, ["M0 220H0V110H140V0H280", "M0 220H0V110H560"]);
    }
}
