//! ND3MIN, from chapter 3 of Lazaro Clapp's thesis: delta debugging in which a candidate must pass most of its replays.

mod mdp;
mod prior;
mod schedule;
#[cfg(test)]
mod tests;

pub use self::mdp::Mdp;
pub use self::prior::Confidence;
pub use self::schedule::Policy;
use super::{Found, Halt, Minimized, Sample, Trace, Trials};

/// The share of its replays that the whole trace must pass.
const MIN_SHARE_BEFORE: f64 = 0.75;

/// A candidate passes with `successes` in `runs` replays: the thesis's `st` and `nr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub runs: u32,
    pub successes: u32,
}

impl Rules {
    pub const OF_THESIS: Rules = Rules { runs: 20, successes: 18 };

    fn spare_failures(self) -> u32 {
        self.runs - self.successes
    }

    fn has_passed(self, sample: Sample) -> bool {
        sample.successes >= self.successes
    }

    /// The replays that a candidate may still get; none once it cannot pass.
    fn room(self, sample: Sample) -> u32 {
        if sample.failures > self.spare_failures() { 0 } else { self.runs - sample.runs() }
    }
}

struct Search<'a> {
    trials: Trials<'a>,
    policy: Policy,
    rules: Rules,
    mdp: Option<Mdp>,
}

pub(super) fn minimize(
    whole: &[u32],
    policy: Policy,
    rules: Rules,
    parts: usize,
    mut trials: Trials<'_>,
) -> Result<Minimized, Halt> {
    let before = trials.repeat(whole, rules.runs)?;
    if before.rate() < MIN_SHARE_BEFORE && !rules.has_passed(before) {
        return Ok(Minimized::TooRare(before));
    }
    let width = trials.width() as u32;
    let mdp = (policy == Policy::Optimal).then(|| Mdp::solve(Mdp::affordable(parts, width, rules), width, rules));
    let mut search = Search { trials, policy, rules, mdp };
    let trace = search.shrink(whole, parts)?;
    let check = search.trials.repeat(&trace, rules.runs)?;
    let confidence = Some(Confidence::of(check, trace.len(), rules));
    Ok(Minimized::Found(Found { trace, check, is_confirmed: rules.has_passed(check), confidence }))
}

/// Zeller's ddmin is the same search with one replay for each candidate. Its result gets the thesis's check.
pub(super) fn minimize_plainly(whole: &[u32], mut trials: Trials<'_>) -> Result<Minimized, Halt> {
    let checked = Rules::OF_THESIS;
    while trials.repeat(whole, 1)?.successes == 0 {
        if trials.sample(whole).runs() == checked.runs {
            return Ok(Minimized::TooRare(trials.sample(whole)));
        }
    }
    let mut search = Search { trials, policy: Policy::Greedy, rules: Rules { runs: 1, successes: 1 }, mdp: None };
    let trace = search.shrink(whole, 2)?;
    let check = search.trials.repeat(&trace, checked.runs)?;
    Ok(Minimized::Found(Found { trace, check, is_confirmed: checked.has_passed(check), confidence: None }))
}

impl Search<'_> {
    fn shrink(&mut self, whole: &[u32], first_parts: usize) -> Result<Trace, Halt> {
        let (mut trace, mut parts) = (whole.to_vec(), first_parts);
        while !trace.is_empty() {
            parts = parts.min(trace.len());
            let edge = |nth: usize| nth * trace.len() / parts;
            let chunk = |nth: usize| trace[edge(nth)..edge(nth + 1)].to_vec();
            let rest = |nth: usize| [&trace[..edge(nth)], &trace[edge(nth + 1)..]].concat();
            // The one chunk of one is the trace itself, and the rests of two are the chunks again.
            if let Some(passing) = self.passing(if parts == 1 { 0 } else { parts }, chunk)? {
                (trace, parts) = (passing, first_parts);
            } else if let Some(passing) = self.passing(if parts == 2 { 0 } else { parts }, rest)? {
                (trace, parts) = (passing, 2.max(parts - 1));
            } else if parts < trace.len() {
                parts *= 2;
            } else {
                break;
            }
        }
        Ok(trace)
    }

    /// One of the candidates that passes, if there is any.
    fn passing(&mut self, count: usize, candidate: impl Fn(usize) -> Trace) -> Result<Option<Trace>, Halt> {
        let (mut samples, width) = (vec![Sample::default(); count], self.trials.width() as u32);
        while samples.iter().any(|&sample| self.rules.room(sample) > 0) {
            let schedule = match self.mdp.as_ref().filter(|mdp| count <= mdp.candidates()) {
                Some(mdp) => mdp.schedule(&samples),
                None => self.policy.schedule(&samples, width, self.rules),
            };
            let round: Vec<(usize, Trace)> = (0..count)
                .flat_map(|nth| (0..schedule[nth]).map(move |_| nth))
                .map(|nth| (nth, candidate(nth)))
                .collect();
            let outcomes = self.trials.replay(&Vec::from_iter(round.iter().map(|(_, trace)| trace.as_slice())))?;
            round.iter().zip(outcomes).for_each(|((nth, _), outcome)| samples[*nth] += Sample::of(outcome.is_some()));
            if let Some(nth) = samples.iter().position(|&sample| self.rules.has_passed(sample)) {
                return Ok(Some(candidate(nth)));
            }
        }
        Ok(None)
    }
}
