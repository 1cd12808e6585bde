//! Sums up the cases, and holds the default against its targets.

use super::methods::{METHODS, Outcome};
use crate::subject::MAX_REPLAYS;

/// The default rate, less the tolerance.
const RATE: f64 = 0.85;
const MIN_RELIABLE_SHARE: f64 = 0.95;
const MAX_REPLAY_RATIO: f64 = 0.5;

struct Row {
    replays: f64,
    events: f64,
    reliable: f64,
}

fn row(method: &str, outcomes: &[Outcome]) -> Row {
    let mean = |of: fn(&Outcome) -> f64| outcomes.iter().map(of).sum::<f64>() / outcomes.len() as f64;
    let median = |of: fn(&Outcome) -> usize| {
        let mut values = Vec::from_iter(outcomes.iter().map(of));
        values.sort();
        values.get(values.len() / 2).copied().unwrap_or_default()
    };
    let (replays, events) = (mean(|it| it.replays as f64), mean(|it| it.events as f64));
    let reliable = mean(|it| f64::from(it.rate >= RATE));
    let (typical_replays, typical_events) = (median(|it| it.replays), median(|it| it.events));
    println!(
        "| {method} | {replays:.0} | {typical_replays} | {events:.2} | {typical_events} | {:.1}% |",
        100.0 * reliable
    );
    Row { replays, events, reliable }
}

/// Whether the targets are met.
pub fn print(cases: &[[Outcome; METHODS.len()]]) -> bool {
    // A method that refuses a case would look cheap, with a long result.
    let (done, refused): (Vec<&[Outcome; METHODS.len()]>, Vec<_>) =
        cases.iter().partition(|outcomes| outcomes.iter().all(|it| it.is_done));
    println!("| method | replays | median | events | median | reach {RATE} |\n|{}", " --- |".repeat(6));
    let [ours, _, theirs, ..]: [Row; METHODS.len()] =
        std::array::from_fn(|nth| row(METHODS[nth], &Vec::from_iter(done.iter().map(|outcomes| outcomes[nth]))));
    for (nth, method) in METHODS.iter().enumerate() {
        let times = refused.iter().filter(|outcomes| !outcomes[nth].is_done).count();
        if times > 0 {
            println!("Left out: {times} that {method} refused, or did not finish in {MAX_REPLAYS} replays");
        }
    }
    ours.replays <= MAX_REPLAY_RATIO * theirs.replays
        && ours.events <= theirs.events
        && ours.reliable >= MIN_RELIABLE_SHARE
}
