//! Makes one finding of all the steps that show one change, and ranks the findings.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Assertion, Id};

use super::again::signature;
use super::agreement::STRONG;
use super::assertion::assertion;
use super::difference::Kind;
use super::parting::{Evidence, Parting};
use super::runs::Round;
use super::sentence::contrast;
use super::view::Views;

/// What did not come again when it was played again is still reported if so many pairs of runs show it.
const MIN_FLAKY_PAIRS: usize = 4;

/// A step of the first round of a pair. Pairs are numbered as they were given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub pair: usize,
    pub seq: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// A hash of what differs, and where.
    pub id: Id,
    /// What [`super::Twins::parts_again`] knows it by.
    pub signature: Id,
    pub kind: Kind,
    /// From 0 to 1: how sure it is that this is behaviour, and not wording or layout.
    pub confidence: f64,
    /// The best example comes first, and the fields below are about that.
    pub places: Vec<Place>,
    /// What the base does, such as `shows "23 items"`.
    pub expected: String,
    /// What the head does.
    pub got: String,
    pub assertion: Option<Assertion>,
    /// For an exception.
    pub stack_id: Option<String>,
}

/// Which sides have something that the other lacks.
fn direction(parting: &Parting<'_>) -> u64 {
    let first = parting.differences.first().filter(|_| parting.kind > Kind::NoEffect);
    first.map_or(0, |it| u64::from(it.sides[0].is_some()) + 2 * u64::from(it.sides[1].is_some()))
}

/// Two partings are one change if they share any of these.
fn traits(views: &Views, parting: &Parting<'_>) -> Vec<Id> {
    let own = parting.subject.then(parting.kind as u64);
    let Some(first) = parting.differences.first().filter(|_| parting.kind > Kind::NoEffect) else { return vec![own] };
    let slots = BTreeSet::from_iter(parting.differences.iter().flat_map(|it| it.slots(views)));
    let shape = slots.iter().fold(own.then(direction(parting)), |all, slot| all.then(slot.0));
    let texts = first.keys(views).fold(own, |all, key| all.then(key.0));
    [shape, texts].into_iter().chain(slots.iter().map(|slot| parting.control.then(slot.0))).collect()
}

/// The places of the partings of each change, the best example first.
fn changes(views: &Views, partings: &[Parting<'_>]) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..partings.len());
    order.sort_by_key(|&at| {
        let it = &partings[at];
        (it.came_again == Some(false), it.confidence < STRONG, !it.after.is_empty(), it.place.seq, it.place.pair)
    });
    let (mut changes, mut known) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
    for at in order {
        let traits = traits(views, &partings[at]);
        let nth = traits.iter().filter_map(|it| known.get(it).copied()).min().unwrap_or(changes.len());
        changes.resize_with(changes.len().max(nth + 1), Vec::new);
        changes[nth].push(at);
        traits.into_iter().for_each(|it| _ = known.entry(it).or_insert(nth));
    }
    changes
}

fn is_chance(members: &[&Parting<'_>]) -> bool {
    let has = |outcome| members.iter().any(|it| it.came_again == Some(outcome));
    has(false) && !has(true) && FxHashSet::from_iter(members.iter().map(|it| it.place.pair)).len() < MIN_FLAKY_PAIRS
}

/// By confidence, which is halved for a change that may be a consequence, and for each likelier one in the same place.
fn ranked<'a, 'b>(mut changes: Vec<Vec<&'a Parting<'b>>>) -> Vec<Vec<&'a Parting<'b>>> {
    let score = |it: &Parting<'_>| {
        if it.after.is_empty() || it.kind <= Kind::Status { it.confidence } else { it.confidence / 2.0 }
    };
    changes.sort_by(|a, b| score(b[0]).total_cmp(&score(a[0])).then(a[0].kind.cmp(&b[0].kind)));
    let mut weights = FxHashMap::default();
    let mut scored = Vec::from_iter(changes.into_iter().map(|members| {
        let weight = weights.entry(members[0].subject).and_modify(|weight| *weight /= 2.0).or_insert(1.0);
        (*weight * score(members[0]), members)
    }));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, members)| members).collect()
}

pub(super) fn findings(evidence: &Evidence<'_>, pairs: &[Vec<Round>], partings: &[Parting<'_>]) -> Vec<Finding> {
    let (views, mut change_of) = (evidence.views, vec![0; partings.len()]);
    let changes = changes(views, partings);
    changes.iter().enumerate().for_each(|(nth, members)| members.iter().for_each(|&at| change_of[at] = nth));
    // What only ever follows one other change is taken for its consequence.
    let is_consequence = |members: &[&Parting<'_>]| {
        let follows = |cause: usize| members.iter().all(|it| it.after.iter().any(|&at| change_of[at] == cause));
        members[0].kind > Kind::Status && members[0].after.iter().any(|&at| follows(change_of[at]))
    };
    let mut changes = Vec::from_iter(changes.iter().map(|all| Vec::from_iter(all.iter().map(|&at| &partings[at]))));
    changes.retain(|members| !is_chance(members) && !is_consequence(members));
    let changes = ranked(changes);

    let mut ids = FxHashSet::default();
    let finding = |members: Vec<&Parting<'_>>| {
        let example = members[0];
        let own = example.subject.then(example.kind as u64).then(direction(example));
        let mut candidates = std::iter::successors(Some(own), |id| Some(id.then(example.control.0)));
        let (expected, got) = contrast(views, example);
        Finding {
            id: candidates.find(|&id| ids.insert(id)).unwrap_or(own),
            signature: signature(views, example),
            kind: example.kind,
            confidence: example.confidence,
            places: members.iter().map(|it| it.place).collect(),
            expected,
            got,
            assertion: assertion(views, example, pairs[example.place.pair][0].head[example.place.seq].after),
            stack_id: example.failure.map(|it| it.stack_id.clone()),
        }
    };
    changes.into_iter().map(finding).collect()
}
