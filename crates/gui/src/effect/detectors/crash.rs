//! The app does not crash. Another oracle reports that; this finds its cause, and gathers what follows from it.

use rustc_hash::FxHashSet;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::timeline::PriorFinding;
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Sent, expectations: &[&CRASH], learn: |scenes, _| Box::new(Crashes::learn(scenes)) };

/// The topic is the id of the crash.
static CRASH: Expectation =
    Expectation { name: "crash", basis: Basis::Fact, symptom: Symptom::Other, excuses: |_| false };

struct Crashes(FxHashSet<Name>);

fn crash(scene: &Scene<'_>) -> Option<Name> {
    if let Some(PriorFinding::Crash(id)) = scene.step.flagged { Some(id) } else { None }
}

impl Crashes {
    fn learn(scenes: &[Scene<'_>]) -> Self {
        Crashes(scenes.iter().filter_map(crash).collect())
    }
}

impl Detector for Crashes {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        match crash(scene) {
            Some(id) => say(CRASH.of(id), false),
            None => self.0.iter().for_each(|&id| say(CRASH.of(id), true)),
        }
    }

    fn contrast(&self, _: Claim, _: &Scene<'_>, _: &Scene<'_>) -> Contrast {
        Contrast::default()
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_crash_fails_the_step_that_it_came_on() {
        let run = "
            Main [go]
            go > Main [go]
            go crash > Main [go]
            go vote > Main [go]";
        assert_eq!(failures(&ENTRY, run), ["2 crash"]);
    }
}
