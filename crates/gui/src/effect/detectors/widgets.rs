//! A screen has its usual widgets, and its controls are enabled.

use std::collections::BTreeMap;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::view::{Item, View};
use crate::judge::{Basis, Options};

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Place,
    expectations: &[&SHOWS, &ENABLED],
    learn: |scenes, options| Box::new(Widgets::learn(scenes, options)),
};

/// The widget is there.
static SHOWS: Expectation = Expectation {
    name: "shows",
    basis: Basis::Soft,
    symptom: Symptom::Missing,
    excuses: |aspect| aspect.is_outcome() || aspect.is_elsewhere() || aspect == Aspect::Subject,
};

/// The control is enabled.
static ENABLED: Expectation =
    Expectation { name: "enabled", basis: Basis::Soft, symptom: Symptom::Disabled, excuses: SHOWS.excuses };

/// Those that the place has often shown.
struct Widgets(Vec<Name>);

impl Widgets {
    fn learn(scenes: &[Scene<'_>], options: &Options) -> Self {
        let mut seen: BTreeMap<Name, usize> = BTreeMap::new();
        for Scene { app, after, .. } in scenes {
            let lasts =
                |item: &&Item| !app.noise.is_fleeting(item) && !app.habits.is_message(after.place, item.selector);
            after.items.iter().filter(lasts).for_each(|item| *seen.entry(item.selector).or_default() += 1);
        }
        Widgets(seen.into_iter().filter(|&(_, times)| times >= options.min_usual).map(|(widget, _)| widget).collect())
    }
}

impl Detector for Widgets {
    /// What stays wrong is counted once.
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let Scene { before, after, app, .. } = *scene;
        let controls =
            |view: &View| Vec::from_iter(view.items.iter().filter(|item| item.is_control).map(|item| item.selector));
        let is_same_screen =
            before.place == after.place && app.modes.agree(before, after) && controls(before) == controls(after);
        for &widget in self.0.iter().filter(|_| !scene.is_inert) {
            let (old, new) = (before.item(widget).filter(|_| before.place == after.place), after.item(widget));
            if new.is_some() || (old.is_some() || !is_same_screen) && app.habits.belongs(widget, after) {
                say(SHOWS.of(widget), new.is_some());
            }
            if let Some(new) =
                new.filter(|new| new.is_control && (new.is_enabled() || old.is_none_or(Item::is_enabled)))
            {
                say(ENABLED.of(widget), new.is_enabled());
            }
        }
    }

    fn contrast(&self, claim: Claim, usual: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let caption =
            usual.after.item(claim.topic).filter(|item| !item.is_field()).map_or(Name::EMPTY, |item| item.text);
        let widget = odd.app.names().widget(claim.topic, caption);
        if claim.expectation == &ENABLED {
            return Contrast::new(format!("ends with {widget} enabled"), "left it disabled");
        }
        let is_fixed = !odd.app.habits.varies(odd.after.place, claim.topic);
        Contrast::new(format!("ends with {widget} on the screen"), "did not")
            .asserting(odd.assert_shown(caption).filter(|_| is_fixed))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_button_that_is_missing_or_disabled_fails_when_it_becomes_so() {
        let run = "
            Cart [pay] [add] sum=1
            add > Cart [pay] [add] sum=2
            add > Cart [pay] [add] sum=3
            add > Cart ![pay] [add] sum=4
            add > Cart ![pay] [add] sum=5
            add > Cart [add] sum=6
            add > Cart [add] sum=7";
        assert_eq!(
            failures(&ENTRY, run),
            [
                "3 enabled: ends with pay enabled, but left it disabled",
                "5 shows: ends with pay on the screen, but did not"
            ]
        );
    }
}
