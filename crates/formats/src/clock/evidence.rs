//! Decides by how much a log's clock differs from the steps'. A shift is added to the log's times.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{HOUR, MINUTE, SECOND};

const QUARTER: i64 = 15 * MINUTE;
/// Less than a day, lest the log of the day before pass for one from another zone.
const WIDEST_ZONE_GAP: i64 = 21 * HOUR;
/// The grain in which a log's activity is remembered.
const TICK: i64 = 10 * SECOND;
const SHORT_LOG: i64 = 2 * MINUTE;
const MOST_TICKS: usize = 1 << 18;
const MOST_MARKS: usize = 4096;
/// How long after its step a launch is logged, if the clocks agree.
const LAG: RangeInclusive<i64> = -2 * SECOND..=10 * SECOND;
/// How much that lag varies within a run.
const JITTER: RangeInclusive<i64> = -2 * SECOND..=2 * SECOND;
/// A match counts if an unrelated log would give it less often than this.
const CHANCE: f64 = 0.05;

pub struct Run {
    pub first: i64,
    last: i64,
    /// Even samples, which bound the work.
    steps: Vec<i64>,
    launches: Vec<i64>,
    launch_count: usize,
}

#[derive(Clone, Debug)]
pub struct Placement {
    pub shift: i64,
    pub evidence: String,
}

#[derive(Default)]
pub struct Evidence {
    pub lines: u64,
    /// When the log is active, within a zone's reach of the run.
    ticks: BTreeSet<i64>,
    last_tick: Option<i64>,
    launches: Vec<i64>,
    stops: Vec<i64>,
}

impl Run {
    pub fn new(steps: &[i64], launches: &[i64]) -> Option<Self> {
        // No calendar reaches further, and sums of such times cannot overflow.
        let sorted =
            |times: &[i64]| BTreeSet::from_iter(times.iter().copied().filter(|time| time.unsigned_abs() < 1 << 59));
        let sample =
            |times: &BTreeSet<i64>, most| times.iter().copied().step_by(times.len().div_ceil(most).max(1)).collect();
        let (steps, launches) = (sorted(steps), sorted(launches));
        Some(Run {
            first: *steps.first()?,
            last: *steps.last()?,
            steps: sample(&steps, 256),
            launches: sample(&launches, 64),
            launch_count: launches.len(),
        })
    }
}

impl Evidence {
    pub fn add_line(&mut self, time: i64, run: &Run) {
        self.lines += 1;
        let (tick, reach) = (time.div_euclid(TICK) * TICK, WIDEST_ZONE_GAP + HOUR);
        let is_in_reach = (run.first - reach..=run.last + reach).contains(&time);
        if self.last_tick.replace(tick) != Some(tick) && is_in_reach && self.ticks.len() < MOST_TICKS {
            self.ticks.insert(tick);
        }
    }

    pub fn add_launch(&mut self, time: i64) {
        add_mark(&mut self.launches, time);
    }

    pub fn add_stop(&mut self, time: i64) {
        add_mark(&mut self.stops, time);
    }

    pub fn place(mut self, run: &Run) -> Option<Placement> {
        self.launches.sort_unstable();
        self.stops.sort_unstable();
        if let Some(placement) = self.by_intervals(run).or_else(|| self.by_zone_of_marks(run)) {
            return Some(placement);
        }
        let overlap = self.by_overlap(run)?;
        if self.contradicts(run, overlap.shift) { self.by_drift(run, overlap.shift) } else { Some(overlap) }
    }

    /// Any shift at all, if the gaps between the launches single it out.
    fn by_intervals(&self, run: &Run) -> Option<Placement> {
        let (cues, marks) = (&run.launches, &self.launches);
        let anchors = cues.iter().step_by(cues.len().div_ceil(8).max(1));
        let shifts = anchors.flat_map(|cue| marks.iter().map(move |mark| cue - mark));
        let scored: Vec<(usize, i64)> = shifts.map(|shift| (lags(cues, marks, shift, JITTER).count(), shift)).collect();
        let &(votes, shift) = scored.iter().max()?;
        let rival = scored.iter().filter(|(_, other)| other.abs_diff(shift) > 5 * SECOND.unsigned_abs()).max();
        let chance = marks.len() as f64 * chance(cues.len(), votes, density(marks, JITTER, 0), 1);
        let is_clear = rival.is_none_or(|&(rival, _)| rival * 4 < votes * 3);
        (votes >= 3 && votes * 2 > cues.len() && is_clear && chance < CHANCE).then(|| self.settled(run, shift))
    }

    /// The shift in whole seconds that puts no launch before its step, or the zone that is as good.
    fn settled(&self, run: &Run, rough: i64) -> Placement {
        let lags: Vec<i64> = lags(&run.launches, &self.launches, rough, JITTER).collect();
        let exact = rough - lags.iter().min().unwrap_or(&0);
        let zone = (exact + QUARTER / 2).div_euclid(QUARTER) * QUARTER;
        let is_zone = (0..=5 * SECOND).contains(&(zone - exact));
        let shift = if is_zone { zone } else { (exact + SECOND - 1).div_euclid(SECOND) * SECOND };
        Placement { shift, evidence: matched(lags.len(), run.launches.len(), "launches") }
    }

    /// A difference of zones that the launches bear out. A run with none may begin by stopping the app.
    fn by_zone_of_marks(&self, run: &Run) -> Option<Placement> {
        let (cues, marks, name) = match run.launches.is_empty() {
            true => (std::slice::from_ref(&run.first), &self.stops, "stops"),
            false => (&run.launches[..], &self.launches, "launches"),
        };
        let votes = |shift| lags(cues, marks, shift, LAG).count();
        let best = zones().map(votes).max().filter(|&best| best * 2 > cues.len())?;
        let shift =
            if votes(0) == best { 0 } else { zones().filter(|&zone| votes(zone) == best).exactly_one().ok()? };
        let tries = (span(marks) / QUARTER + 1).min(zones().count() as i64) as f64;
        let is_telling = tries * chance(cues.len(), best, density(marks, LAG, QUARTER), 0) < CHANCE;
        (shift == 0 || is_telling).then(|| Placement { shift, evidence: matched(best, cues.len(), name) })
    }

    fn by_overlap(&self, run: &Run) -> Option<Placement> {
        let (start, end) = (*self.ticks.first()?, *self.ticks.last()? + TICK);
        let active = |from: i64, to: i64| self.ticks.range(from - TICK..=to);
        let share = |shift: i64| {
            let is_covered = |&&step: &&i64| active(step - shift - MINUTE, step - shift + MINUTE).next().is_some();
            run.steps.iter().filter(is_covered).count() * 100 / run.steps.len()
        };
        let is_borne_out = |shift: i64| {
            let is_whole_hours = shift % HOUR == 0;
            // The ends of a short log are one instant, which lies near a short run in some zone too often.
            if end - start <= SHORT_LOG {
                return is_whole_hours && active(run.first - shift, run.last + 30 * SECOND - shift).next().is_some();
            }
            // Any long log covers a run in some zone, so two of three things must fit as well.
            let starts = (-30 * SECOND..=2 * MINUTE).contains(&(run.first - (start + shift)));
            let ends = (-30 * SECOND..=2 * MINUTE).contains(&(end + shift - run.last));
            u8::from(starts) + u8::from(ends) + u8::from(is_whole_hours) >= 2
        };
        let fits = |&shift: &i64| is_borne_out(shift) && run.steps.len() >= 3 && share(shift) >= 90;
        let during = active(run.first, run.last + 30 * SECOND).count();
        let is_partial = share(0) >= 50 || during * 2 > self.ticks.len() || (start <= run.first && run.last <= end);
        let shift = match zones().filter(fits).exactly_one() {
            Ok(zone) if during == 0 || share(0) < 90 => zone,
            _ => (during > 0 && is_partial).then_some(0)?,
        };
        Some(Placement { shift, evidence: "in that time zone the log spans the run's steps".to_owned() })
    }

    /// Whether the log shows launches, but few of those that happened while it was being written.
    fn contradicts(&self, run: &Run, shift: i64) -> bool {
        let is_active = |from: i64, to: i64| self.ticks.range(from - shift..=to - shift).next().is_some();
        let watched = run.launches.iter().filter(|&&cue| is_active(cue - MINUTE, cue + MINUTE)).count();
        let seen = lags(&run.launches, &self.launches, shift, LAG).count();
        !self.launches.is_empty() && seen * 2 < watched
    }

    /// A clock that is a little off, if the launches around the run pair up with the run's own, one to one.
    fn by_drift(&self, run: &Run, zone: i64) -> Option<Placement> {
        let around = run.first - 5 * MINUTE..=run.last + 5 * MINUTE;
        let marks: Vec<i64> = self.launches.iter().copied().filter(|mark| around.contains(&(mark + zone))).collect();
        let shift = run.launches.first()? - marks.first()?;
        let all_pair = lags(&run.launches, &marks, shift, JITTER).count() == run.launches.len();
        (marks.len() == run.launch_count && all_pair && (shift - zone).abs() <= 2 * MINUTE)
            .then(|| self.settled(run, shift))
    }
}

/// One launch writes several lines. The latest marks are kept, since a log can begin long before its run.
fn add_mark(marks: &mut Vec<i64>, time: i64) {
    if marks.last().is_none_or(|last| !(0..SECOND).contains(&(time - last))) {
        if marks.len() == MOST_MARKS {
            marks.drain(..MOST_MARKS / 4);
        }
        marks.push(time);
    }
}

fn zones() -> impl Iterator<Item = i64> {
    (-WIDEST_ZONE_GAP / QUARTER..=WIDEST_ZONE_GAP / QUARTER).map(|quarters| quarters * QUARTER)
}

/// For each cue that has a mark within `window` of it, how much later that mark is.
fn lags(cues: &[i64], marks: &[i64], shift: i64, window: RangeInclusive<i64>) -> impl Iterator<Item = i64> {
    cues.iter().filter_map(move |cue| {
        let mark = marks.get(marks.partition_point(|mark| mark + shift - cue < *window.start()))?;
        Some(mark + shift - cue).filter(|lag| window.contains(lag))
    })
}

fn span(marks: &[i64]) -> i64 {
    marks.last().zip(marks.first()).map_or(0, |(last, first)| last - first)
}

/// How likely a window that is put down at random is to hold a mark.
fn density(marks: &[i64], window: RangeInclusive<i64>, least_span: i64) -> f64 {
    (marks.len() as f64 * (window.end() - window.start()) as f64 / span(marks).max(least_span).max(1) as f64).min(1.0)
}

/// An upper bound on the chance that `hits` of the cues meet a mark, when `given` of them were made to.
fn chance(cues: usize, hits: usize, density: f64, given: i32) -> f64 {
    (0..hits).map(|hit| (cues - hit) as f64 / (hit + 1) as f64 * density).product::<f64>() / density.powi(given)
}

fn matched(votes: usize, cues: usize, name: &str) -> String {
    format!("the app's {name} in the log match the steps ({votes} of {cues} compared)")
}
