//! A widget that goes with something else on its screen, as a warning does with its cause, does not come without it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::tuning::MAJORITY;
use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::condition::{Condition, Side};
use crate::effect::fault::Symptom;
use crate::effect::hint::{AFTERWARDS, clause};
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::judge::{Basis, Checks, Conditions, Literal, Options};

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Place,
    expectations: &[&HIDES, &DISABLES],
    learn: |scenes, options| Box::new(Companions::learn(scenes, options)),
};

/// The widget is not there.
static HIDES: Expectation =
    Expectation { name: "hides", basis: Basis::Soft, symptom: Symptom::Extra, excuses: Aspect::is_outcome };

/// The control is disabled.
static DISABLES: Expectation =
    Expectation { name: "disables", basis: Basis::Soft, symptom: Symptom::Enabled, excuses: Aspect::is_outcome };

/// The claims that some condition mostly accounts for, each with that condition.
struct Companions(Vec<(Claim, Literal<Condition>)>);

fn shown(scene: &Scene<'_>, add: &mut dyn FnMut(Condition)) {
    scene.of_view(Side::After, scene.after, add);
}

/// Whether the widget is absent or disabled after a step. `None` if that is another screen.
fn is_off(claim: Claim, scene: &Scene<'_>) -> Option<bool> {
    let item = scene.after.item(claim.topic);
    match claim.expectation == &HIDES {
        true => (item.is_some() || scene.app.habits.belongs(claim.topic, scene.after)).then_some(item.is_none()),
        false => item.map(|item| !item.is_enabled()),
    }
}

impl Companions {
    fn learn(scenes: &[Scene<'_>], options: &Options) -> Self {
        let mut claims: BTreeMap<(Name, bool), Claim> = BTreeMap::new();
        for Scene { app, after, .. } in scenes {
            for item in after.items.iter().filter(|item| !app.noise.is_fleeting(item)) {
                claims.insert((item.selector, false), HIDES.of(item.selector));
                claims.extend((!item.is_enabled()).then(|| ((item.selector, true), DISABLES.of(item.selector))));
            }
        }
        let conditions = Conditions::new(scenes.len(), |nth, add| shown(&scenes[nth], add));
        let is_settled = |scene: &Scene<'_>| !scene.is_inert && !scene.app.noise.is_loading(scene.after);
        let settled = Vec::from_iter(scenes.iter().enumerate().filter(|(_, scene)| is_settled(scene)));
        let companion = |claim: Claim| {
            let mut checks = Checks::default();
            for &(nth, scene) in &settled {
                is_off(claim, scene).inspect(|&is_off| checks.add(nth, scenes.len(), is_off));
            }
            let split = (checks.held() >= options.min_usual).then(|| checks.split(scenes.len()))?;
            // A field may look blank and hold spaces.
            let is_clear = |it: Condition| it.widget() != Some(claim.topic) && !matches!(it, Condition::Blank(..));
            let literals = conditions.literals(|condition, _| is_clear(condition));
            let (rule, all) = (*conditions.singles(&split, &literals).first()?, split.counts());
            let is_rule = rule.counts.share() >= MAJORITY
                && 2 * rule.counts.failed >= all.failed
                && rule.counts.failed >= options.min_usual;
            is_rule.then_some((claim, rule.first))
        };
        Companions(claims.into_values().filter_map(companion).collect())
    }
}

impl Detector for Companions {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        if self.0.is_empty() || scene.is_inert {
            return;
        }
        let mut met = FxHashSet::default();
        shown(scene, &mut |condition| _ = met.insert(condition));
        for &(claim, _) in self.0.iter().filter(|(_, it)| met.contains(&it.condition) != it.holds) {
            is_off(claim, scene).inspect(|&holds| say(claim, holds));
        }
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let Some((_, literal)) = self.0.iter().find(|it| it.0 == claim) else { return Contrast::default() };
        let (widget, when) = (odd.tell_widget(claim.topic), clause(odd.app, literal.condition, literal.holds));
        let when = when.trim_end_matches(AFTERWARDS);
        match claim.expectation == &HIDES {
            true => Contrast::new(format!("shows {widget} only if {when}"), "showed it all the same"),
            false => Contrast::new(format!("enables {widget} only if {when}"), "enabled it all the same"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    /// Three rounds of a switch going on and off, and then a step that leaves it off.
    fn run([on, off, odd]: [&str; 3]) -> Vec<String> {
        let round = format!("mute > Tone [more] +mute {on}\nmute > Tone [more] -mute {off}\n");
        failures(&ENTRY, &format!("Tone [more] -mute {off}\n{}more > Tone [more] -mute {odd}", round.repeat(3)))
    }

    #[test]
    fn a_warning_without_its_cause_fails() {
        assert_eq!(
            run(["title warning", "title", "title warning"]),
            ["7 hides: shows warning only if mute is on, but showed it all the same"]
        );
    }

    #[test]
    fn a_control_that_is_enabled_without_its_cause_fails() {
        assert_eq!(
            run(["[test]", "![test]", "[test]"]),
            ["7 disables: enables test only if mute is on, but enabled it all the same"]
        );
    }
}
