//! Loading ends.

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::scene::Scene;
use crate::judge::Basis;

pub(super) const ENTRY: Entry = Entry { scope: Scope::Calm, expectations: &[&LOADS], learn: |_, _| Box::new(Loading) };

/// No spinner shows on a second look.
static LOADS: Expectation =
    Expectation { name: "loads", basis: Basis::Evident, symptom: Symptom::Hangs, excuses: |_| false };

struct Loading;

impl Detector for Loading {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        say(LOADS.claim(), !scene.app.noise.is_loading(scene.after));
    }

    fn contrast(&self, _: Claim, _: &Scene<'_>, _: &Scene<'_>) -> Contrast {
        Contrast::new("finishes loading", "was still loading")
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_spinner_that_stays_fails() {
        let run = "
            Main [go]
            go > Next [up]
            up > Main [go]
            go > Next [up] ~";
        assert_eq!(failures(&ENTRY, run), ["3 loads: finishes loading, but was still loading"]);
    }
}
