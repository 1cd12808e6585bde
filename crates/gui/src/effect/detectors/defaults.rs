//! A blank form comes up as it mostly does.

use std::collections::BTreeMap;

use super::tuning::MAJORITY;
use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::view::Item;
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Answered, expectations: &[&STARTS], learn: |scenes, _| Box::new(Defaults::learn(scenes)) };

/// The topic is a widget of the form.
static STARTS: Expectation = Expectation {
    name: "starts",
    basis: Basis::Soft,
    symptom: Symptom::WrongDefault,
    excuses: Aspect::precedes_outcome,
};

/// The usual text of each widget, and whether it is on.
struct Defaults(BTreeMap<Name, (Name, bool)>);

fn blank_form<'a>(scene: &Scene<'a>) -> impl Iterator<Item = &'a Item> {
    let Scene { app, after, .. } = *scene;
    let is_opened = scene.resumed().is_none() && scene.subject.is_none() && scene.step.kind != Kind::Launch;
    let is_blank = is_opened && after.items.iter().any(Item::is_field);
    after.items.iter().filter(move |item| is_blank && !app.noise.is_fleeting(item))
}

impl Defaults {
    fn learn(scenes: &[Scene<'_>]) -> Self {
        let mut seen: BTreeMap<Name, BTreeMap<(Name, bool), usize>> = BTreeMap::new();
        for item in scenes.iter().flat_map(blank_form) {
            *seen.entry(item.selector).or_default().entry((item.text, item.is_on())).or_default() += 1;
        }
        let usual = seen.into_iter().filter_map(|(widget, states)| {
            let all: usize = states.values().sum();
            Some((widget, states.into_iter().find(|&(_, times)| times as f64 > MAJORITY * all as f64)?.0))
        });
        Defaults(usual.collect())
    }
}

impl Detector for Defaults {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        for item in blank_form(scene) {
            self.0
                .get(&item.selector)
                .inspect(|&&usual| say(STARTS.of(item.selector), (item.text, item.is_on()) == usual));
        }
    }

    fn contrast(&self, claim: Claim, usual: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let [should, did] = [usual, odd].map(|scene| scene.after.item(claim.topic));
        Contrast::new(
            format!("shows {} as {}", odd.tell_widget(claim.topic), usual.tell_state(should)),
            format!("showed it as {}", odd.tell_state(did)),
        )
        .asserting(should.and_then(|item| odd.assert_shown(item.text)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_form_that_keeps_an_old_value_fails() {
        let run = "
            Main [new]
            new > Form {label=} days=never
            back > Main [new]
            new > Form {label=} days=never
            back > Main [new]
            new > Form {label=} days=never
            back > Main [new]
            new > Form {label=} days=Monday";
        assert_eq!(
            failures(&ENTRY, run),
            [concat!(
                r#"7 starts: shows days as "never", but showed it as "Monday"; "#,
                r#"{"kind":"contains","text":"never","widget":null}"#
            )]
        );
    }
}
