//! A switch flips, and a tab is selected.

use tracelode_core::trace::Flags;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::changes::Value;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Answered, expectations: &[&TOGGLES, &SELECTS], learn: |_, _| Box::new(Switches) };

/// The control was on and is off, or the reverse.
static TOGGLES: Expectation = Expectation {
    name: "toggles",
    basis: Basis::Evident,
    symptom: Symptom::WrongValue,
    excuses: |aspect| matches!(aspect, Aspect::Control | Aspect::Limit | Aspect::Answer),
};

/// It was off and is on.
static SELECTS: Expectation = Expectation {
    name: "selects",
    basis: Basis::Evident,
    symptom: Symptom::WrongValue,
    excuses: |aspect| matches!(aspect, Aspect::Control | Aspect::Answer),
};

struct Switches;

impl Detector for Switches {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        // A field that is submitted when it loses the focus can move the control away from under the click.
        let submits = scene.entries().iter().any(|&field| !scene.after.everything().any(|item| item == field));
        if submits || scene.step.kind == Kind::Type {
            return;
        }
        if let Some((_, new)) = scene.target_before().zip(scene.target_after()).filter(|(old, _)| !old.is_on()) {
            say(SELECTS.claim(), new.is_on());
        }
        for Value { old, new, .. } in scene.values().into_iter().filter(|_| scene.detour().is_empty()) {
            if new.selector == scene.step.selector && old.flags.has(Flags::CHECKABLE) {
                say(TOGGLES.claim(), old.is_on() != new.is_on());
            }
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        match claim.expectation == &TOGGLES {
            true => Contrast::new("switches it over", odd.tell_change(odd.step.selector)),
            false => Contrast::new("selects it", "did not"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_switch_that_stays_while_another_flips_fails() {
        let run = "
            Main -wifi -sound
            wifi > Main +wifi -sound
            wifi > Main -wifi -sound
            wifi > Main -wifi +sound";
        assert_eq!(
            failures(&ENTRY, run),
            ["3 selects: selects it, but did not", "3 toggles: switches it over, but left it at off"]
        );
    }
}
