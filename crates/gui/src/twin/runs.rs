//! The runs of two builds that got the same events.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Id, Layout, Request};

use super::agreement::Agreement;
use super::difference::{Comparison, compare};
use super::finding::{Finding, findings};
use super::noise::Noise;
use super::parting::{Evidence, partings};
use super::view::{ScreenId, Views};

/// An event and what came of it, in one build.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// As in `steps.kind`.
    pub kind: String,
    pub target: Option<usize>,
    pub text: Option<String>,
    pub before: Option<ScreenId>,
    pub after: Option<ScreenId>,
    pub failures: Vec<Failure>,
    pub requests: Vec<Request>,
}

/// A crash, an uncaught exception or a server error.
#[derive(Clone, Debug)]
pub struct Failure {
    pub stack_id: String,
    /// Its exception and message, by which another build's is known, since their stacks differ.
    pub description: String,
}

/// The steps of the head and of the base. Where one has more, they are left out.
#[derive(Clone, Debug, Default)]
pub struct Round {
    pub head: Vec<Step>,
    pub base: Vec<Step>,
}

impl Round {
    /// The steps that both builds took.
    pub fn steps(&self) -> impl Iterator<Item = [&Step; 2]> {
        let pairs = self.head.iter().zip(&self.base).map(|(head, base)| [head, base]);
        pairs.take_while(|[head, base]| (&head.kind, &head.text) == (&base.kind, &base.text))
    }

    /// The screens after a step, once they had come to rest.
    pub(super) fn settled(&self, seq: usize) -> Option<[ScreenId; 2]> {
        let of = |steps: &[Step]| steps.get(seq + 1).and_then(|next| next.before).or(steps.get(seq)?.after);
        Some([of(&self.head)?, of(&self.base)?])
    }

    pub(super) fn before(&self, seq: usize) -> Option<[ScreenId; 2]> {
        Some([self.head.get(seq)?.before?, self.base.get(seq)?.before?])
    }

    /// The first screens, and those after each step.
    fn screens(&self) -> impl Iterator<Item = Option<[ScreenId; 2]>> {
        [self.before(0)].into_iter().chain((0..self.steps().count()).map(|seq| self.settled(seq)))
    }
}

/// Finds where two builds part. One pair of runs is enough, and more of them tell
/// behaviour better from wording and noise.
#[derive(Default)]
pub struct Twins {
    views: Views,
}

impl Twins {
    pub fn add_screen(&mut self, activity: Option<&str>, in_app: bool, layout: &Layout) -> ScreenId {
        self.views.add(activity, in_app, layout)
    }

    /// What the screens take in memory.
    pub fn bytes(&self) -> usize {
        self.views.bytes
    }

    /// One for each change, with the likeliest regressions first. Each pair has its rounds, and a later round has the
    /// events of the first again, or the first few of them.
    pub fn findings(&self, pairs: &[Vec<Round>]) -> Vec<Finding> {
        let evidence = self.evidence(pairs);
        findings(&evidence, pairs, &partings(&evidence, pairs))
    }

    pub(super) fn evidence(&self, pairs: &[Vec<Round>]) -> Evidence<'_> {
        let views = &self.views;
        let (mut agreement, mut noise) = (Agreement::default(), Noise::default());
        let mut comparisons: FxHashMap<[ScreenId; 2], Comparison> = FxHashMap::default();
        let mut routes = [FxHashSet::default(), FxHashSet::default()];
        for screens in pairs.iter().flatten().flat_map(Round::screens).flatten() {
            comparisons.entry(screens).or_insert_with(|| {
                let (comparison, alike) = compare(views, screens);
                agreement.learn(views, &comparison, &alike);
                noise.learn_slots(views, &alike);
                (0..2).for_each(|side| _ = routes[side].insert(views[screens[side]].activity.as_deref()));
                comparison
            });
        }
        for (first, later) in pairs.iter().filter_map(|rounds| rounds.split_first()) {
            for round in later {
                let screens = first.screens().zip(round.screens()).filter_map(|(a, b)| Some([a?[1], b?[1]]));
                screens.filter(|[a, b]| a != b).all(|screens| noise.learn(views, &compare(views, screens).0));
            }
        }
        let steps = || pairs.iter().flatten().flat_map(|round| &round.base);
        steps().filter_map(|step| step.text.as_deref()).for_each(|text| agreement.add_typed(text));
        let base_failures: FxHashSet<Id> = steps().flat_map(super::parting::failure_keys).collect();
        Evidence { views, comparisons, agreement, noise, routes, base_failures }
    }
}
