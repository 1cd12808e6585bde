//! Gathers the judge's discoveries into findings, one for each fault.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::app::App;
use super::names::Name;
use super::pool::Suspicion;
use crate::judge::{Basis, Decision, MAJORITY, Verdict};

/// A failure is a consequence of one on the same widget within this many steps, and of any other within the second number.
const MAX_DELAYS: [usize; 2] = [12, 2];

/// Suspicions are given by their place in the list of all.
#[derive(Default)]
pub(super) struct Finding {
    pub members: Vec<usize>,
    /// These come of what the members left behind.
    pub consequences: Vec<usize>,
}

/// The suspicions come in order, the most convincing first, and so do the findings.
pub(super) fn findings(
    app: &App<'_>,
    suspicions: &[Suspicion],
    decisions: &[Decision],
    order: &[usize],
) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    // By step, and by discovery with whether that is a member.
    let (mut owners, mut homes) = (FxHashMap::<usize, usize>::default(), FxHashMap::default());
    for &nth in order {
        let own = &suspicions[nth];
        let has = |finding: &Finding, test: &dyn Fn(&Suspicion) -> bool| {
            finding.members.iter().any(|&it| test(&suspicions[it]))
        };
        let follows = |&number: &usize| {
            let is_related =
                own.claim.topic != Name::EMPTY && has(&findings[number], &|it| it.claim.topic == own.claim.topic);
            let delay = MAX_DELAYS[usize::from(!is_related)];
            let follows =
                |&&at: &&usize| app.timeline.back_from(at).take(delay + 1).any(|at| owners.get(&at) == Some(&number));
            own.evidence.basis != Basis::Fact && 2 * own.odd.iter().filter(follows).count() >= own.odd.len()
        };
        let (number, is_member) = match decisions[nth].verdict {
            Verdict::Duplicate(original) => homes[&original],
            Verdict::Discovery => {
                let alike = findings.iter().position(|finding| has(finding, &|other| are_alike(app, own, other)));
                let earlier = || (0..findings.len()).find(follows).map(|number| (number, false));
                alike.map(|number| (number, true)).or_else(earlier).unwrap_or((findings.len(), true))
            }
            _ => continue,
        };
        homes.insert(nth, (number, is_member));
        findings.resize_with(findings.len().max(number + 1), Finding::default);
        if is_member {
            own.odd.iter().for_each(|&at| _ = owners.entry(at).or_insert(number));
            findings[number].members.push(nth);
        } else {
            findings[number].consequences.push(nth);
        }
    }
    findings
}

impl Finding {
    /// The members that have nearly as many steps as the largest of their kind, which is foreign or not.
    pub fn telling<'a>(&'a self, all: &'a [Suspicion], is_foreign: bool) -> impl Iterator<Item = usize> + 'a {
        let members = self.members.iter().copied().filter(move |&nth| all[nth].claim.is_foreign() == is_foreign);
        let most = members.clone().map(|nth| all[nth].odd.len()).max().unwrap_or(0);
        members.filter(move |&nth| is_telling(&all[nth], most))
    }

    /// The member that the finding is filed under, which is its crash or vote if it has one; and the one that words it.
    pub fn leader_and_speaker(&self, all: &[Suspicion]) -> (usize, usize) {
        let order = |&nth: &usize| (all[nth].precedence, Reverse(all[nth].odd.len()));
        let foreign = self.members.iter().copied().filter(|&nth| all[nth].claim.is_foreign()).min_by_key(order);
        let own = self.telling(all, false).min_by_key(order);
        let speaks = |foreign: &Suspicion, own: &Suspicion| {
            let says_as_much = is_telling(foreign, own.odd.len()) && own.claim.expectation.symptom.shows_in_tree();
            foreign.evidence.basis == Basis::Fact || says_as_much && foreign.evidence.signs.excused == 0
        };
        let speaker = foreign.filter(|&foreign| own.is_none_or(|own| speaks(&all[foreign], &all[own]))).or(own);
        let speaker = speaker.unwrap_or(self.members[0]);
        (foreign.unwrap_or(speaker), speaker)
    }
}

fn is_telling(suspicion: &Suspicion, most: usize) -> bool {
    suspicion.odd.len() as f64 >= MAJORITY * most as f64
}

/// The same failure in two places, or two failures of one widget after the same history.
fn are_alike(app: &App<'_>, a: &Suspicion, b: &Suspicion) -> bool {
    let event = |it: &Suspicion| app.timeline.steps[it.odd[0]].event;
    let cause = |it: &Suspicion| it.reason.map(|(rule, _)| (rule.first.condition, rule.first.holds));
    let is_same = a.claim == b.claim && (a.claim.is_foreign() || a.is_about_place || event(a) == event(b));
    is_same
        || a.claim.topic != Name::EMPTY && a.claim.topic == b.claim.topic && cause(a).is_some() && cause(a) == cause(b)
}
