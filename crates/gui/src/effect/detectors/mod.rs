//! Detectors say for a step that an expectation held or failed, and no more. The judge decides what that means.

mod additions;
mod cancelling;
mod carrying;
mod companions;
mod copies;
mod counts;
mod crash;
mod defaults;
mod destination;
mod echoes;
mod loading;
mod other_rows;
mod reopening;
mod response;
mod restart;
mod retracing;
mod subject;
mod successors;
mod switches;
#[cfg(test)]
mod testing;
mod timers;
mod tuning;
mod twins;
mod values;
mod vote;
mod widgets;

use tracelode_core::trace::Assertion;

use super::claim::{Claim, Expectation};
use super::scene::Scene;
use super::timeline::Kind;
use crate::judge::Options;

/// In the order in which they best describe a step that fails several.
pub(super) const ALL: &[Entry] = &[
    crash::ENTRY,
    vote::ENTRY,
    loading::ENTRY,
    response::ENTRY,
    destination::ENTRY,
    retracing::ENTRY,
    copies::ENTRY,
    echoes::ENTRY,
    cancelling::ENTRY,
    subject::ENTRY,
    additions::ENTRY,
    other_rows::ENTRY,
    switches::ENTRY,
    counts::ENTRY,
    values::ENTRY,
    timers::ENTRY,
    successors::ENTRY,
    restart::ENTRY,
    reopening::ENTRY,
    twins::ENTRY,
    defaults::ENTRY,
    widgets::ENTRY,
    companions::ENTRY,
];

pub(super) struct Entry {
    pub scope: Scope,
    pub expectations: &'static [&'static Expectation],
    /// Looks at all steps of a pool, to see what there is to expect of them.
    pub learn: fn(&[Scene<'_>], &Options) -> Box<dyn Detector>,
}

/// Takes each claim that applies to a step, and whether it held.
pub(super) type Say<'a> = dyn FnMut(Claim, bool) + 'a;

pub(super) trait Detector {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>);

    /// For a claim that held on `usual` and failed on `odd`.
    fn contrast(&self, claim: Claim, usual: &Scene<'_>, odd: &Scene<'_>) -> Contrast;

    /// Another step that may be the wrong one just as well as `odd`.
    fn witness(&self, _odd: &Scene<'_>) -> Option<usize> {
        None
    }
}

/// What should have happened and what did, as phrases to follow "it". They are empty if another oracle has the words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contrast {
    pub expected: String,
    pub got: String,
    /// What is true after the odd step once the fault is mended.
    pub assertion: Option<Assertion>,
}

impl Contrast {
    pub(super) fn new(expected: impl Into<String>, got: impl Into<String>) -> Self {
        Contrast { expected: expected.into(), got: got.into(), assertion: None }
    }

    fn asserting(self, assertion: Option<Assertion>) -> Self {
        Contrast { assertion, ..self }
    }
}

/// Which steps a detector pools and sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// All that send one event in one place.
    Sent,
    /// Those of them that no crash, pop-up or scrolling upsets.
    Calm,
    /// Those of these that did something, and finished.
    Answered,
    /// The calm steps that end in one place, whichever event led there.
    Place,
}

impl Scope {
    pub fn covers(self, scene: &Scene<'_>) -> bool {
        let is_calm = || !scene.has_crashed() && !scene.is_disturbed();
        let is_finished = || !scene.app.noise.is_loading(scene.after);
        match self {
            Scope::Sent => true,
            Scope::Calm => scene.step.kind != Kind::Scroll && is_calm(),
            Scope::Answered => Scope::Calm.covers(scene) && is_finished() && !scene.is_inert && !scene.is_refused(),
            Scope::Place => is_calm() && is_finished(),
        }
    }
}

/// In the order of [`ALL`].
pub(super) fn expectations() -> impl Iterator<Item = &'static Expectation> {
    ALL.iter().flat_map(|entry| entry.expectations.iter().copied())
}
