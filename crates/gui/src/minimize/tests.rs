use proptest::prelude::*;
use tracelode_core::trace::Id;

use super::*;

const ADAPTIVE: Method = Method::Adaptive { rate: 0.9, tolerance: 0.05 };

/// Reproduces at the rate that a function gives a trace.
struct Coin<F> {
    rate: F,
    seed: u64,
    width: usize,
    replays: Vec<Trace>,
}

impl<F: Fn(&[u32]) -> f64> Oracle for Coin<F> {
    fn width(&self) -> usize {
        self.width
    }

    fn replay(&mut self, requests: &[Request<'_>]) -> Result<Vec<Option<Trace>>, Halt> {
        assert!((1..=self.width).contains(&requests.len()) && self.replays.len() < 100_000);
        self.replays.extend(requests.iter().map(|request| request.trace.to_vec()));
        let toss = |request: &Request<'_>| {
            let luck = trials::id_of(request.trace).then(self.seed).then(request.attempt.into());
            ((luck.0 >> 11) as f64 / (1u64 << 53) as f64) < (self.rate)(request.trace)
        };
        Ok(requests.iter().map(|request| toss(request).then(|| request.trace.to_vec())).collect())
    }
}

fn paper(policy: Policy) -> Method {
    Method::Paper { policy, rules: Rules::OF_THESIS, parts: if policy == Policy::Optimal { 2 } else { 5 } }
}

fn problem(events: u32) -> Problem {
    let event_prior = EventPrior { chance: 2.0 / f64::from(events + 4), states: None };
    Problem { whole: (0..events).collect(), event_priors: vec![event_prior; events as usize], shortcuts: vec![] }
}

fn found(
    problem: &Problem,
    method: Method,
    width: usize,
    seed: u64,
    rate: impl Fn(&[u32]) -> f64,
) -> (Found, Vec<Trace>) {
    let mut coin = Coin { rate, seed, width, replays: vec![] };
    match minimize(problem, method, &mut coin) {
        Ok(Minimized::Found(found)) => (found, coin.replays),
        other => panic!("{other:?}"),
    }
}

fn has_all(trace: &[u32], needed: &[u32]) -> f64 {
    f64::from(needed.iter().all(|event| trace.contains(event)))
}

proptest! {
    #![proptest_config(tracelode_testkit::seeded(30))]

    #[test]
    fn every_method_finds_just_the_needed_events(events in 0..60u32, picks in prop::collection::btree_set(0..60u32, 0..6), width in 1..6usize) {
        let needed: Trace = picks.into_iter().filter(|&event| event < events).collect();
        let policies = [Policy::Greedy, Policy::RoundRobin, Policy::Heuristic, Policy::Optimal];
        for method in policies.map(paper).into_iter().chain([ADAPTIVE, Method::Plain]) {
            let (found, _) = found(&problem(events), method, width, 0, |trace| has_all(trace, &needed));
            prop_assert_eq!((&found.trace, found.is_confirmed, found.check.failures), (&needed, true, 0));
        }
    }
}

#[test]
fn the_default_needs_under_half_the_replays_of_the_heuristic() {
    let replays = |method| {
        (0..20).map(move |seed| found(&problem(500), method, 1, seed, |it| 0.97 * has_all(it, &[7, 200, 201, 470])))
    };
    let (ours, theirs): (Vec<_>, Vec<_>) = (replays(ADAPTIVE).collect(), replays(paper(Policy::Heuristic)).collect());
    let total = |results: &[(Found, Vec<Trace>)]| results.iter().map(|(_, replays)| replays.len()).sum::<usize>();
    assert!(2 * total(&ours) < total(&theirs), "{} and {}", total(&ours), total(&theirs));
    assert!(ours.iter().all(|(found, _)| found.trace == [7, 200, 201, 470]));
}

#[test]
fn an_event_that_only_raises_the_rate_is_kept() {
    let rate = |trace: &[u32]| has_all(trace, &[30, 90]) * (0.7 + 0.29 * has_all(trace, &[60]));
    for seed in 0..40 {
        let (found, _) = found(&problem(100), ADAPTIVE, 1 + seed as usize % 3, seed, rate);
        assert_eq!((found.trace, found.is_confirmed), (vec![30, 60, 90], true), "{seed}");
    }
}

#[test]
fn a_trigger_that_works_half_the_time_is_kept_often_enough() {
    let rate = |trace: &[u32]| 1.0 - 0.5f64.powi(trace.iter().filter(|&event| event % 10 == 0).count() as i32);
    let traces: Vec<Trace> = (0..10).map(|seed| found(&problem(100), ADAPTIVE, 1, seed, rate).0.trace).collect();
    assert!(traces.iter().all(|trace| rate(trace) > 0.85) && traces.concat().len() <= 50, "{traces:?}");
}

#[test]
fn a_rate_that_no_trace_has_is_not_claimed() {
    for seed in 0..20 {
        let (found, _) = found(&problem(100), ADAPTIVE, 1, seed, |trace| 0.5 * has_all(trace, &[30, 90]));
        assert!(
            has_all(&found.trace, &[30, 90]) == 1.0 && found.trace.len() <= 5 && !found.is_confirmed,
            "{seed}: {found:?}"
        );
    }
}

#[test]
fn a_trace_that_is_too_rare_is_refused_after_twenty_replays() {
    for (method, rate) in [(ADAPTIVE, 0.0), (Method::Plain, 0.0), (paper(Policy::Heuristic), 0.3)] {
        let mut coin = Coin { rate: |_: &[u32]| rate, seed: 0, width: 1, replays: vec![] };
        let refused = minimize(&problem(50), method, &mut coin);
        assert!(matches!(refused, Ok(Minimized::TooRare(sample)) if sample.runs() == 20) && coin.replays.len() == 20);
    }
}

#[test]
fn a_shortcut_spares_the_whole_trace_and_a_loop_goes_as_one() {
    // 0 and 1 go there and back, and neither can go without the other.
    let states = [(0, 1), (1, 0), (0, 2)].map(|(from, to)| Some((Id(from), Id(to))));
    let mut problem = Problem { shortcuts: vec![vec![0, 1, 2], vec![9]], ..problem(50) };
    problem
        .event_priors
        .iter_mut()
        .zip(states)
        .for_each(|(event_prior, states)| *event_prior = EventPrior { chance: 0.9, states });
    let rate = |trace: &[u32]| has_all(trace, &[2]) * f64::from(trace.contains(&0) == trace.contains(&1));
    let (found, replays) = found(&problem, ADAPTIVE, 1, 0, rate);
    assert!(found.trace == [2] && replays.iter().all(|trace| trace.len() <= 3));
}

#[test]
fn a_goal_that_any_event_may_bring_is_not_polished_event_by_event() {
    let rate = |trace: &[u32]| 1.0 - 0.9967f64.powi(trace.len() as i32);
    let replays: usize = (0..5).map(|seed| found(&problem(500), ADAPTIVE, 1, seed, rate).1.len()).sum();
    assert!(replays < 5 * 4500, "{replays}");
}
