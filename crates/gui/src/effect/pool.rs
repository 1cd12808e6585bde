//! Shows the steps of a pool to the detectors, and gathers the evidence on each claim for the judge.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Id;

use super::aspect::role;
use super::claim::Claim;
use super::condition::Condition;
use super::detectors::{self, Contrast, Detector, Scope};
use super::scene::Scene;
use crate::judge::{Checks, Circumstances, Conditions, Counts, Evidence, Options, Rule, Split};

/// A claim that failed in a pool. Steps are given by their place in the timeline.
pub(super) struct Suspicion {
    pub claim: Claim,
    /// Its expectation's place in the list of all.
    pub precedence: usize,
    pub is_about_place: bool,
    /// What the judge gets. Its failures are those without an excuse.
    pub evidence: Evidence<usize>,
    /// Those failures, or all if each has an excuse.
    pub odd: Vec<usize>,
    /// Other steps that may be the wrong ones just as well.
    pub witnesses: Vec<usize>,
    pub usual: usize,
    /// The likely cause, or else the first excuse; and the steps among which it was sought.
    pub reason: Option<(Rule<Condition>, Counts)>,
    pub odd_example: usize,
    pub usual_example: Option<usize>,
    /// Whether the claim held on the very same screen and control as the example.
    pub has_twin: bool,
    pub contrast: Contrast,
}

/// For the steps that end in one place, or else for those that send one event in one place.
pub(super) fn suspicions(scenes: &[Scene<'_>], is_about_place: bool, options: &Options) -> Vec<Suspicion> {
    let runs = Vec::from_iter(scenes.iter().map(|scene| scene.step.run.number()));
    let contexts = Vec::from_iter(scenes.iter().map(Scene::context));
    let conditions = LazyCell::new(|| {
        Conditions::new(scenes.len(), |nth, add| {
            scenes[nth].situation(add);
            scenes[nth].history(add);
        })
    });
    let mut suspicions = Vec::new();
    for entry in detectors::ALL.iter().filter(|entry| (entry.scope == Scope::Place) == is_about_place) {
        let detector = (entry.learn)(scenes, options);
        let mut claims: FxHashMap<Claim, Checks> = FxHashMap::default();
        for (nth, scene) in scenes.iter().enumerate().filter(|(_, scene)| entry.scope.covers(scene)) {
            detector.check(scene, &mut |claim, held| claims.entry(claim).or_default().add(nth, scenes.len(), held));
        }
        for (claim, checks) in claims {
            if checks.has_failed() && checks.held() >= options.min_held(claim.expectation.basis) {
                let circumstances = Circumstances { runs: &runs, contexts: &contexts, conditions: &conditions };
                let pool = Pool { scenes, is_about_place, detector: &*detector, circumstances };
                suspicions.push(pool.weigh(claim, &checks.split(scenes.len()), options));
            }
        }
    }
    suspicions.sort_unstable_by_key(|it| (it.precedence, it.claim.topic, it.claim.other));
    suspicions
}

struct Pool<'a> {
    scenes: &'a [Scene<'a>],
    is_about_place: bool,
    detector: &'a dyn Detector,
    circumstances: Circumstances<'a, Condition>,
}

impl Pool<'_> {
    fn weigh(&self, claim: Claim, whole: &Split, options: &Options) -> Suspicion {
        let (scenes, basis) = (self.scenes, claim.expectation.basis);
        let precedence = detectors::expectations().position(|it| it == claim.expectation).unwrap_or_default();
        // Expectations of one name fail for the same reasons, so the judge compares their sites.
        let detector = detectors::expectations().position(|it| it.name == claim.expectation.name).unwrap_or_default();
        let weighed = self.circumstances.weigh(
            whole,
            |condition, holds| role(claim, self.is_about_place, condition, holds),
            options.min_held(basis),
        );
        let failures = weighed.split.failed.ones().map(|nth| (scenes[nth].step.run.number(), scenes[nth].step.seq));
        let Counts { failed, held } = weighed.split.counts();
        let shown = if failed == 0 { whole } else { &weighed.split };
        let (odd, usual) = self.examples(shown, weighed.reason.as_ref());
        let has_twin =
            usual.is_some_and(|usual| self.circumstances.contexts[usual] == self.circumstances.contexts[odd]);
        Suspicion {
            claim,
            precedence,
            is_about_place: self.is_about_place,
            evidence: Evidence { detector, basis, held, failures: failures.collect(), signs: weighed.signs },
            odd: shown.failed.ones().map(|nth| scenes[nth].at).collect(),
            witnesses: shown.failed.ones().filter_map(|nth| self.detector.witness(&scenes[nth])).collect(),
            usual: shown.counts().held,
            reason: weighed.reason.map(|rule| (rule, shown.counts())),
            odd_example: scenes[odd].at,
            usual_example: usual.map(|nth| scenes[nth].at),
            has_twin,
            contrast: usual
                .map(|usual| self.detector.contrast(claim, &scenes[usual], &scenes[odd]))
                .unwrap_or_default(),
        }
    }

    /// An odd step, which has the cause if there is one, and the usual step that is most like it.
    fn examples(&self, split: &Split, cause: Option<&Rule<Condition>>) -> (usize, Option<usize>) {
        let Circumstances { contexts, conditions, .. } = self.circumstances;
        let usual: FxHashSet<Id> = split.held.ones().map(|nth| contexts[nth]).collect();
        let caused = cause.map(|rule| conditions.meeting(rule));
        let is_caused = |nth: usize| caused.as_ref().is_none_or(|steps| steps.contains(nth));
        // The earliest step makes for the shortest reproduction.
        let order = |&nth: &usize| (!is_caused(nth), !usual.contains(&contexts[nth]), self.scenes[nth].step.seq);
        let odd = split.failed.ones().min_by_key(order).unwrap_or_default();
        let twin = split.held.ones().find(|&nth| contexts[nth] == contexts[odd]);
        (odd, twin.or_else(|| conditions.nearest(odd, &split.held, Condition::is_visible)))
    }
}
