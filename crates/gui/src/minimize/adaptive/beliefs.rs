//! How likely each event is to be needed, and so which stretch of a trace is best left out next.
//!
//! The update is that of ProbDD (Wang and others, 2021), with room for a failure by chance. Unlike there, failures are
//! kept: as events go, the blame for each falls on those that remain.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tracelode_core::trace::Id;

/// The chance that a trace fails though it has all that it needs.
const FALSE_NEGATIVE_RATE: f64 = 0.01;
/// A cut that is no loop leaves the next event on another screen, which halves its chance.
const NO_LOOP: f64 = 0.5;
const MAX_BELIEF: f64 = 0.999;
/// A stretch is worth most where about one of its events is expected to be needed. Each start is tried with these.
const RISKS: [f64; 4] = [0.2, 0.6, 1.0, 1.6];
/// Below so many events saved for each replay, guessing does no better than trying each event in turn.
const MIN_GAIN: f64 = 0.3;
/// Neighbours that need each other, such as a press and its release, are looked for in traces up to this long.
const MAX_PAIRED: usize = 32;

/// What is known of an event beforehand.
#[derive(Clone, Copy, Debug, Default)]
pub struct EventPrior {
    /// The chance that it is needed, above 0.
    pub chance: f64,
    /// The states of the app before and after it.
    pub states: Option<(Id, Id)>,
}

pub(in crate::minimize) struct Beliefs<'a> {
    event_priors: &'a [EventPrior],
    /// Events without which a trace failed, and the chance that it had if none of them was needed.
    failures: Vec<(Vec<u32>, f64)>,
}

impl<'a> Beliefs<'a> {
    pub fn new(event_priors: &'a [EventPrior]) -> Self {
        Beliefs { event_priors, failures: Vec::new() }
    }

    fn states(&self, event: u32) -> Option<(Id, Id)> {
        self.event_priors[event as usize].states
    }

    fn fit(&self, stretch: &[u32]) -> f64 {
        let ends = stretch.first().and_then(|&it| self.states(it)).zip(stretch.last().and_then(|&it| self.states(it)));
        if ends.is_none_or(|((from, _), (_, to))| from == to) { 1.0 } else { NO_LOOP }
    }

    pub fn forget(&mut self) {
        self.failures.clear();
    }

    pub fn blame(&mut self, left_out: &[u32]) {
        self.failures.push((left_out.to_vec(), (1.0 - FALSE_NEGATIVE_RATE) * self.fit(left_out)));
    }

    /// By event; 0 for those that the trace lacks.
    fn chances(&self, trace: &[u32]) -> Vec<f64> {
        let mut chances = vec![0.0; self.event_priors.len()];
        trace.iter().for_each(|&event| {
            chances[event as usize] = self.event_priors[event as usize].chance.clamp(1e-9, MAX_BELIEF)
        });
        for (events, luck) in &self.failures {
            let none_needed: f64 = events.iter().map(|&event| 1.0 - chances[event as usize]).product();
            for &event in events {
                chances[event as usize] = (chances[event as usize] / (1.0 - luck * none_needed)).min(MAX_BELIEF);
            }
        }
        chances
    }

    /// For each state, the ends of the stretches that lead to it, in order.
    fn arrivals(&self, trace: &[u32]) -> FxHashMap<Id, Vec<usize>> {
        let mut arrivals = FxHashMap::<Id, Vec<usize>>::default();
        for (at, &event) in trace.iter().enumerate() {
            self.states(event).into_iter().for_each(|(_, to)| arrivals.entry(to).or_default().push(at + 1));
        }
        arrivals
    }

    /// Up to `count` stretches that do not overlap, by the events that leaving them out is expected to save.
    /// `least` is the length of the cuts that are tried in turn afterwards, which these must beat.
    pub fn best_cuts(&self, trace: &[u32], count: usize, least: usize) -> Vec<Range<usize>> {
        let (chances, arrivals) = (self.chances(trace), self.arrivals(trace));
        let mut risks = vec![0.0];
        trace.iter().enumerate().for_each(|(at, &event)| risks.push(risks[at] - (1.0 - chances[event as usize]).ln()));
        let gain = |cut: &Range<usize>| {
            cut.len() as f64 * (risks[cut.start] - risks[cut.end]).exp() * self.fit(&trace[cut.clone()])
        };
        let mut cuts: Vec<Range<usize>> = Vec::new();
        while cuts.len() < count {
            let mut best = (MIN_GAIN * least as f64, None);
            for start in (0..trace.len()).filter(|start| cuts.iter().all(|cut| !cut.contains(start))) {
                let limit = cuts.iter().map(|cut| cut.start).filter(|&next| next > start).min().unwrap_or(trace.len());
                let returns =
                    self.states(trace[start]).and_then(|(from, _)| arrivals.get(&from)).map_or(&[][..], Vec::as_slice);
                for risk in RISKS {
                    let end =
                        start + risks[start + 1..=limit].partition_point(|&sum| sum <= risks[start] + risk).max(1);
                    let next = returns.partition_point(|&arrival| arrival <= end);
                    let loops = returns[next.saturating_sub(1)..].iter().take(2).copied();
                    for cut in loops.chain([end]).filter(|&end| start < end && end <= limit).map(|end| start..end) {
                        // Rounding must not choose among equals.
                        best = if gain(&cut) > best.0 * (1.0 + 1e-9) { (gain(&cut), Some(cut)) } else { best };
                    }
                }
            }
            let Some(cut) = best.1 else { break };
            cuts.push(cut);
        }
        cuts
    }

    /// The cuts from `start` that must all fail before a trace counts as minimal: a loop or a pair, and the event alone.
    pub fn small_cuts(&self, trace: &[u32], start: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let longer = match self.states(trace[start]) {
            Some((from, _)) => {
                (start + 2..=trace.len()).find(|&end| self.states(trace[end - 1]).is_some_and(|it| it.1 == from))
            }
            None => Some(start + 2).filter(|&end| end <= trace.len() && trace.len() <= MAX_PAIRED),
        };
        longer.into_iter().chain([start + 1]).map(move |end| start..end)
    }
}
