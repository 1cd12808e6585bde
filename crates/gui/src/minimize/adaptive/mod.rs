//! The default search. It believes a single success, and pays for certainty only once, at the end.
//!
//! ```text
//! shortcut or whole trace ──► cut ──► confirm on fresh replays ──► result
//!                              ▲                │ failed
//!                              └────────────────┘ go back to the last sound trace, and cut with more rigour
//! ```

mod beliefs;
mod sprt;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Id;

pub(super) use self::beliefs::Beliefs;
pub use self::beliefs::EventPrior;
use self::sprt::Sprt;
use super::trials::id_of;
use super::{Found, Halt, Minimized, Problem, Sample, Trace, Trials};

/// The whole trace is given up after so many replays, and a rate is estimated from as many.
const SAMPLE: u32 = 20;
/// With each failed check, a cut needs this much more of the evidence that a confirmation takes.
const MORE_RIGOUR: f64 = 0.15;
const MAX_RIGOUR: f64 = 0.75;
const MAX_FAILED_CHECKS: u32 = 24;
/// A long trace is left as it is after so many failed checks in a row that have not shortened it by this share.
const MAX_IDLE_FAILED_CHECKS: u32 = 6;
const PROGRESS: f64 = 0.05;
/// After a failed check each cut takes dozens of replays, and must be worth one part in so many of the trace.
const FINEST_PARTS: usize = 24;
/// When cuts that failed have cost about as much as a confirmation, the trace that they came from may be to blame.
const MAX_WASTE: u32 = 60;
/// The rigour for going back to a trace.
const SOUND: f64 = 0.5;

struct Search<'a, 'b> {
    trials: Trials<'a>,
    beliefs: Beliefs<'b>,
    sprt: Sprt,
    rigour: f64,
    /// The replays of cuts that only sometimes reproduced, since the last confirmation.
    waste: u32,
    /// The traces that were accepted, from the whole one on.
    chain: Vec<Trace>,
    /// The sample of each confirmation.
    checks: FxHashMap<Id, Sample>,
}

/// The confirmations that failed.
struct FailedChecks {
    all: u32,
    /// Those of a long trace, since it last became clearly shorter.
    idle: u32,
    shortest: f64,
}

impl FailedChecks {
    /// `length` is that of the trace that the search went back to.
    fn count(&mut self, length: f64, was_long: bool) {
        self.all += 1;
        if length < (1.0 - PROGRESS) * self.shortest {
            (self.idle, self.shortest) = (0, length);
        } else {
            self.idle += u32::from(was_long);
        }
    }
}

pub(super) fn minimize(problem: &Problem, rate: f64, tolerance: f64, trials: Trials<'_>) -> Result<Minimized, Halt> {
    let (asked, beliefs, chain) =
        (Sprt::new(rate, tolerance), Beliefs::new(&problem.event_priors), vec![problem.whole.clone()]);
    let mut search =
        Search { trials, beliefs, sprt: asked, rigour: 0.0, waste: 0, chain, checks: FxHashMap::default() };
    if !search.begin(&problem.shortcuts)? {
        return Ok(Minimized::TooRare(search.trials.sample(&problem.whole)));
    }
    let mut failed_checks = FailedChecks { all: 0, idle: 0, shortest: f64::INFINITY };
    loop {
        let patience = search.patience();
        search.shrink()?;
        if search.confirm()? {
            // If the app proved flaky only now, a cut may have been given up too soon.
            if search.patience() == patience {
                break;
            }
        } else {
            search.rigour = MAX_RIGOUR.min(search.rigour + MORE_RIGOUR);
            let was_long = search.least_cut() > 1;
            if !search.retreat()? {
                search.lower_sprt()?;
                search.beliefs.forget();
            }
            failed_checks.count(search.current().len() as f64, was_long);
            if failed_checks.all == MAX_FAILED_CHECKS || failed_checks.idle >= MAX_IDLE_FAILED_CHECKS {
                break;
            }
        }
    }
    // Under a lowered standard, the one that was asked for may still be undecided.
    search.sprt = asked;
    let is_confirmed = search.confirm()?;
    let trace = search.current().to_vec();
    let mut check = search.checks[&id_of(&trace)];
    check += search.trials.repeat(&trace, if is_confirmed { 0 } else { SAMPLE.saturating_sub(check.runs()) })?;
    Ok(Minimized::Found(Found { trace, check, is_confirmed, confidence: None }))
}

impl Search<'_, '_> {
    fn current(&self) -> &[u32] {
        self.chain.last().map_or(&[], Vec::as_slice)
    }

    /// The failures after which a trace that has never reproduced is given up.
    fn patience(&self) -> u32 {
        if self.trials.is_flaky { self.sprt.patience() } else { 1 }
    }

    fn least_cut(&self) -> usize {
        if self.rigour > 0.0 { (self.current().len() / FINEST_PARTS).max(1) } else { 1 }
    }

    /// Whether anything reproduces. Shortcuts go first, since they may spare the longest replay of all.
    fn begin(&mut self, shortcuts: &[Trace]) -> Result<bool, Halt> {
        let whole = self.chain[0].clone();
        let mut starts: Vec<&[u32]> = shortcuts.iter().map(Vec::as_slice).filter(|it| it.len() < whole.len()).collect();
        starts.sort_by_key(|start| (start.len(), *start));
        starts.dedup();
        starts.push(&whole);
        // A shortcut gets a second chance before the whole trace gets its last ones.
        let turns = [&starts[..], &starts, &vec![&whole[..]; SAMPLE as usize - 2]].concat();
        for round in turns.chunks(self.trials.width()) {
            let outcomes = self.trials.replay(round)?;
            if let Some((start, played)) = round.iter().zip(outcomes).find_map(|(start, played)| Some((start, played?)))
            {
                self.accept(start.to_vec());
                self.accept(played);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn accept(&mut self, trace: Trace) {
        if trace.len() < self.current().len() {
            self.chain.push(trace);
        }
    }

    fn verdict(&self, trace: &[u32], rigour: f64) -> Option<bool> {
        let sample = self.trials.sample(trace);
        let has_failed_check =
            self.checks.get(&id_of(trace)).is_some_and(|&it| self.sprt.verdict(it, 1.0) == Some(false));
        if has_failed_check || sample.successes == 0 && sample.failures >= self.patience() {
            return Some(false);
        }
        self.sprt.verdict(sample, rigour)
    }

    /// Replays the traces until one passes or all have failed, counting their earlier replays too.
    /// Gives the one that passed, and those of its events that the new replays played.
    fn first_passing(&mut self, traces: &[Trace], rigour: f64) -> Result<Option<(usize, Trace)>, Halt> {
        let mut played: Vec<Option<FxHashSet<u32>>> = vec![None; traces.len()];
        loop {
            let verdicts: Vec<Option<bool>> = traces.iter().map(|trace| self.verdict(trace, rigour)).collect();
            let passed = (0..traces.len()).filter(|&nth| verdicts[nth] == Some(true));
            if let Some(nth) = passed.min_by_key(|&nth| traces[nth].len()) {
                let was_played = |event: &u32| played[nth].as_ref().is_none_or(|played| played.contains(event));
                return Ok(Some((nth, traces[nth].iter().copied().filter(was_played).collect())));
            }
            let open: Vec<usize> = (0..traces.len()).filter(|&nth| verdicts[nth].is_none()).collect();
            if open.is_empty() {
                return Ok(None);
            }
            let share = (self.trials.width() / open.len()).max(1);
            let runs =
                |nth: usize| share.min(self.sprt.runs_to_pass(self.trials.sample(&traces[nth]), rigour) as usize);
            let round: Vec<usize> = open.iter().flat_map(|&nth| std::iter::repeat_n(nth, runs(nth).max(1))).collect();
            let outcomes = self.trials.replay(&Vec::from_iter(round.iter().map(|&nth| traces[nth].as_slice())))?;
            for (nth, events) in round.into_iter().zip(outcomes).filter_map(|(nth, events)| Some((nth, events?))) {
                played[nth].get_or_insert_default().extend(events);
            }
        }
    }

    /// Accepts the trace without one of the stretches, if any of those passes.
    fn try_cuts(&mut self, cuts: &[Range<usize>]) -> Result<bool, Halt> {
        let from = self.current().to_vec();
        let traces: Vec<Trace> = cuts.iter().map(|cut| [&from[..cut.start], &from[cut.end..]].concat()).collect();
        let passing = self.first_passing(&traces, self.rigour)?;
        for (cut, trace) in cuts.iter().zip(&traces) {
            if self.verdict(trace, self.rigour) == Some(false) {
                self.beliefs.blame(&from[cut.clone()]);
                let sample = self.trials.sample(trace);
                self.waste += if sample.successes > 0 { sample.runs() } else { 0 };
            }
        }
        let Some((nth, played)) = passing else { return Ok(false) };
        self.accept(traces[nth].clone());
        // A replay that skipped events was also one of the trace without them.
        let is_believed = self.rigour == 0.0 && self.verdict(&played, 0.0) != Some(false);
        if is_believed || self.first_passing(std::slice::from_ref(&played), self.rigour)?.is_some() {
            self.accept(played);
        }
        Ok(true)
    }

    fn try_cut(&mut self, cut: Range<usize>) -> Result<bool, Halt> {
        self.try_cuts(std::slice::from_ref(&cut))
    }

    /// An earlier confirmation does not count: a trace just below the standard can pass one, and then no cut does.
    fn is_spoiled(&mut self) -> Result<bool, Halt> {
        if self.waste < MAX_WASTE {
            return Ok(false);
        }
        self.checks.remove(&id_of(self.current()));
        Ok(!self.confirm()?)
    }

    /// Cuts until nothing more can go, or the current trace fails a confirmation.
    fn shrink(&mut self) -> Result<(), Halt> {
        let width = self.trials.width();
        while let cuts @ [_, ..] = &self.beliefs.best_cuts(self.current(), width, self.least_cut())[..] {
            self.try_cuts(cuts)?;
            if self.is_spoiled()? {
                return Ok(());
            }
        }
        // Round and round, until a whole turn has removed nothing.
        let (mut start, mut in_vain) = (0, 0);
        while in_vain < self.current().len() && !self.is_spoiled()? {
            let (trace, least) = (self.current().to_vec(), self.least_cut());
            let starts =
                (in_vain..trace.len()).step_by(least).take(width).map(|at| (start + at - in_vain) % trace.len());
            let cuts: Vec<Range<usize>> = match least {
                1 => starts.flat_map(|at| self.beliefs.small_cuts(&trace, at)).collect(),
                _ => starts.map(|at| at..trace.len().min(at + least)).collect(),
            };
            let mut has_shrunk = false;
            for cuts in cuts.chunks(width) {
                has_shrunk = has_shrunk || self.try_cuts(cuts)?;
            }
            // An event that was wrongly blamed is seldom alone.
            let mut length = 2 * least;
            while has_shrunk && start + length <= self.current().len() && self.try_cut(start..start + length)? {
                length *= 2;
            }
            let tried = width * least;
            (start, in_vain) = if has_shrunk { (start, 0) } else { ((start + tried) % trace.len(), in_vain + tried) };
        }
        Ok(())
    }

    /// Tests the current trace on replays that had no part in choosing it.
    fn confirm(&mut self) -> Result<bool, Halt> {
        let trace = self.current().to_vec();
        self.waste = 0;
        let check = self.checks.entry(id_of(&trace)).or_default();
        loop {
            if let Some(verdict) = self.sprt.verdict(*check, 1.0) {
                return Ok(verdict);
            }
            let runs = self.sprt.runs_to_pass(*check, 1.0).clamp(1, self.trials.width() as u32);
            *check += self.trials.repeat(&trace, runs)?;
        }
    }

    /// Places in the chain, from the last one back to the first in strides that double.
    fn strides(&self) -> impl Iterator<Item = usize> + use<> {
        let last = self.chain.len() - 1;
        std::iter::successors(Some(last), move |&at| (at > 0).then(|| at.saturating_sub((last - at).max(1))))
    }

    fn is_sound(&mut self, at: usize) -> Result<bool, Halt> {
        Ok(self.first_passing(&[self.chain[at].clone()], SOUND)?.is_some())
    }

    /// Goes back to the trace before the cut that spoiled the rate. `false` if none was sound.
    fn retreat(&mut self) -> Result<bool, Halt> {
        let mut spoiled = self.chain.len() - 1;
        for mut sound in self.strides().skip(1) {
            if !self.is_sound(sound)? {
                spoiled = sound;
                continue;
            }
            while sound + 1 < spoiled {
                let middle = sound.midpoint(spoiled);
                *(if self.is_sound(middle)? { &mut sound } else { &mut spoiled }) = middle;
            }
            let tried = self.chain.clone();
            let [kept, core] =
                [&self.chain[spoiled], self.current()].map(|it| FxHashSet::from_iter(it.iter().copied()));
            self.chain.truncate(sound + 1);
            if !self.confirm()? {
                self.chain = tried;
                return self.retreat();
            }
            let those = |has: &dyn Fn(&u32) -> bool| Trace::from_iter(self.current().iter().copied().filter(has));
            // The cuts since then were probably harmless.
            let (culprits, mended) =
                (those(&|it| !kept.contains(it)), those(&|it| !kept.contains(it) || core.contains(it)));
            // So were many of the cuts that failed, but only the core is left to show it.
            self.beliefs.forget();
            core.iter().for_each(|&event| self.beliefs.blame(&[event]));
            self.beliefs.blame(&culprits);
            if self.first_passing(std::slice::from_ref(&mended), SOUND)?.is_some() {
                self.accept(mended);
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Settles for the rate of the better traces so far, and goes back to the shortest that has it.
    fn lower_sprt(&mut self) -> Result<(), Halt> {
        let mut samples = Vec::new();
        for at in self.strides() {
            self.trials.repeat(&self.chain[at], SAMPLE.saturating_sub(self.trials.sample(&self.chain[at]).runs()))?;
            samples.push((at, self.trials.sample(&self.chain[at])));
        }
        let best = samples.iter().map(|(_, sample)| sample.rate()).fold(0.0, f64::max);
        // The best of several estimates is a lucky one, so those that may be as good count too.
        samples.retain(|(_, sample)| sample.interval().1 >= best);
        let mut pooled = Sample::default();
        samples.iter().for_each(|(_, sample)| pooled += *sample);
        self.sprt = self.sprt.lowered(pooled.rate());
        self.chain.truncate(samples.first().map_or(0, |(at, _)| *at) + 1);
        self.checks.clear();
        Ok(())
    }
}
