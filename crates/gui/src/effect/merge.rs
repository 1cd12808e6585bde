//! Joins the suspicions that have one cause.

use rustc_hash::{FxHashMap, FxHashSet};

use super::app::App;
use super::claim::Claim;
use super::timeline::PriorFinding;
use super::{Suspicion, Verdict};

/// A consequence shows within this many steps.
const MAX_DELAY: usize = 12;

/// Orders the suspicions, the most convincing first, and points each that repeats an earlier one to it.
pub(super) fn merge(app: &App<'_>, suspicions: &mut [Suspicion]) {
    let runs = |it: &Suspicion| it.odd.iter().map(|&at| app.timeline.steps[at].run).collect::<FxHashSet<_>>().len();
    suspicions.sort_by_cached_key(|it| {
        let is_crash = matches!(it.claim, Claim::Cleared(PriorFinding::Crash(_)));
        (
            it.verdict,
            !is_crash,
            it.claim.firmness(),
            std::cmp::Reverse(runs(it)),
            !it.is_contradicted,
            it.claim,
            it.odd[0],
        )
    });
    let reported = suspicions.partition_point(|it| it.verdict == Verdict::Odd);
    let mut owners: FxHashMap<usize, usize> = FxHashMap::default();
    let mut leaders: Vec<usize> = Vec::new();
    for nth in 0..reported {
        let own = &suspicions[nth];
        let members = |leader: usize| {
            suspicions[..nth]
                .iter()
                .enumerate()
                .filter(move |(at, it)| *at == leader || it.leader == Some(leader))
                .map(|(_, it)| it)
        };
        let is_most =
            |test: &dyn Fn(usize) -> bool| 2 * own.odd.iter().filter(|&&at| test(at)).count() >= own.odd.len();
        let shares_steps = |leader: &usize| is_most(&|at| owners.get(&at) == Some(leader));
        let is_alike = |leader: &usize| members(*leader).any(|other| are_alike(app, own, other));
        let follows = |leader: &usize| {
            let is_related =
                members(*leader).any(|other| other.claim.topic().is_some() && other.claim.topic() == own.claim.topic());
            let delay = if is_related { MAX_DELAY } else { 2 };
            is_most(&|at| {
                app.timeline.back_from(at).take(delay + 1).any(|earlier| owners.get(&earlier) == Some(leader))
            })
        };
        let find =
            |test: &dyn Fn(&usize) -> bool, verdict| leaders.iter().copied().find(test).map(|leader| (leader, verdict));
        let joined = match own.claim {
            Claim::Cleared(PriorFinding::Crash(_)) => find(&is_alike, Verdict::Merged),
            _ => find(&shares_steps, Verdict::Merged)
                .or_else(|| find(&is_alike, Verdict::Merged))
                .or_else(|| find(&follows, Verdict::Consequence)),
        };
        let (leader, verdict) = joined.unwrap_or((nth, Verdict::Odd));
        if verdict != Verdict::Consequence {
            own.odd.iter().for_each(|&at| _ = owners.entry(at).or_insert(leader));
        }
        leaders.extend(joined.is_none().then_some(nth));
        (suspicions[nth].verdict, suspicions[nth].leader) = (verdict, Some(leader));
    }
    for leader in leaders {
        choose_representative(suspicions, leader);
    }
}

/// Puts a finding under its crash or vote if it has one, and gives it the words of its most telling claim.
fn choose_representative(suspicions: &mut [Suspicion], leader: usize) {
    let members: Vec<usize> =
        (leader..suspicions.len()).filter(|&nth| suspicions[nth].leader == Some(leader)).collect();
    let shown = || members.iter().copied().filter(|&nth| suspicions[nth].verdict != Verdict::Consequence);
    let most = shown().map(|nth| suspicions[nth].odd.len()).max().unwrap_or(0);
    let order = |&nth: &usize| (suspicions[nth].claim, std::cmp::Reverse(suspicions[nth].odd.len()));
    let foreign = shown().filter(|&nth| matches!(suspicions[nth].claim, Claim::Cleared(_))).min_by_key(order);
    let is_own = |&nth: &usize| !matches!(suspicions[nth].claim, Claim::Cleared(_));
    let own = shown().filter(is_own).filter(|&nth| is_telling(&suspicions[nth], most)).min_by_key(order);
    let speaks = |&foreign: &usize| match suspicions[foreign].claim {
        Claim::Cleared(PriorFinding::Crash(_)) => true,
        _ => {
            suspicions[foreign].is_whole
                && is_telling(&suspicions[foreign], most)
                && own.is_none_or(|own| !suspicions[own].claim.reads_text())
        }
    };
    let speaker = foreign.filter(speaks).or(own).or(foreign).unwrap_or(leader);
    suspicions[leader].verdict = Verdict::Merged;
    suspicions[speaker].verdict = Verdict::Odd;
    members.into_iter().for_each(|nth| suspicions[nth].leader = Some(foreign.unwrap_or(speaker)));
}

/// Whether it has nearly as many steps as the largest part of its finding.
pub(super) fn is_telling(suspicion: &Suspicion, most: usize) -> bool {
    3 * suspicion.odd.len() >= 2 * most
}

/// The same failure of one event in two places, or of two events after the same history.
fn are_alike(app: &App<'_>, a: &Suspicion, b: &Suspicion) -> bool {
    let event = |it: &Suspicion| app.timeline.steps[it.odd[0]].event;
    let shares_cause = a.cause.as_ref().zip(b.cause.as_ref()).is_some_and(|(a, b)| a.literals[0] == b.literals[0]);
    match (a.claim, b.claim) {
        (Claim::Cleared(one), Claim::Cleared(other)) if one == other => true,
        (Claim::Cleared(PriorFinding::Crash(_)), _) | (_, Claim::Cleared(PriorFinding::Crash(_))) => false,
        (Claim::Counts(one), Claim::Counts(other)) => one.number == other.number,
        (one, other) => {
            one == other && event(a) == event(b)
                || shares_cause && one.topic().is_some() && one.topic() == other.topic()
        }
    }
}
