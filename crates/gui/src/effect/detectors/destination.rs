//! An event leads where it usually does.

use std::collections::BTreeMap;

use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::view::Item;
use crate::judge::{Basis, Options};

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Answered,
    expectations: &[&ENDS_ON, &OPENS, &RETURNS, &KEEPS_MODE],
    learn: |scenes, options| Box::new(Destinations::learn(scenes, options)),
};

/// The step ends on this route.
static ENDS_ON: Expectation = Expectation {
    name: "ends_on",
    basis: Basis::Soft,
    symptom: Symptom::WrongScreen,
    excuses: |aspect| aspect == Aspect::Answer || aspect.is_given(),
};

/// This control comes up, and not another dialog or pane.
static OPENS: Expectation =
    Expectation { name: "opens", basis: Basis::Soft, symptom: Symptom::WrongScreen, excuses: ENDS_ON.excuses };

/// The tab, search or record that the screen shows stays the same.
static KEEPS_MODE: Expectation = Expectation {
    name: "keeps_mode",
    basis: Basis::Soft,
    symptom: Symptom::HarmsValue,
    excuses: Aspect::precedes_outcome,
};

/// The same on going back to a list from another page, which no state of either excuses.
static RETURNS: Expectation = Expectation {
    name: "returns",
    basis: Basis::Firm,
    symptom: Symptom::HarmsValue,
    excuses: |aspect| matches!(aspect, Aspect::Control | Aspect::Way | Aspect::Answer),
};

/// The routes on which the event has often ended, and by place the controls that it has often brought up.
struct Destinations(Vec<(Name, Option<Name>)>);

fn is_fresh(scene: &Scene<'_>, control: Name) -> bool {
    scene.before.place != scene.after.place || scene.before.item(control).is_none()
}

impl Destinations {
    fn learn(scenes: &[Scene<'_>], options: &Options) -> Self {
        let mut seen: BTreeMap<_, usize> = BTreeMap::new();
        for scene in scenes {
            *seen.entry((scene.after.route, None)).or_default() += 1;
            let is_opened =
                |item: &&Item| item.is_control && is_fresh(scene, item.selector) && !scene.app.noise.is_fleeting(item);
            for control in scene.after.items.iter().filter(|_| scene.resumed().is_none()).filter(is_opened) {
                *seen.entry((scene.after.place, Some(control.selector))).or_default() += 1;
            }
        }
        Destinations(seen.into_iter().filter(|&(_, times)| times >= options.min_usual).map(|(it, _)| it).collect())
    }
}

impl Detector for Destinations {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let Scene { app, before, after, .. } = *scene;
        let has_controls = after.items.iter().any(|item| item.is_control);
        for &(place, control) in &self.0 {
            match control {
                None => say(ENDS_ON.claim().with(place), place == after.route),
                Some(control) if place != after.place || !is_fresh(scene, control) => {}
                Some(control) if after.item(control).is_some() => say(OPENS.of(control), true),
                // A screen that merely lacks the control is the right one still.
                Some(control) if has_controls && !app.habits.belongs(control, after) => say(OPENS.of(control), false),
                Some(_) => {}
            }
        }
        let is_tab = after.everything().any(|item| item.selector == scene.step.selector && item.is_on());
        let is_plain =
            |&(left, _): &(usize, _)| !is_tab && (left == scene.at || !app.habits.belongs_together(before, after));
        if let Some((_, left)) = scene.resumed().filter(is_plain) {
            let returns = left.place != before.place && left.route == after.route && !left.lists.is_empty();
            let expectation = if returns && scene.goes_back() { &RETURNS } else { &KEEPS_MODE };
            say(expectation.claim(), app.modes.agree(left, after));
        }
    }

    fn contrast(&self, claim: Claim, usual: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let names = odd.app.names();
        if [&KEEPS_MODE, &RETURNS].contains(&claim.expectation) {
            return Contrast::new("stays with the same tab, search or record", "showed another");
        }
        if let Some(control) = usual.after.item(claim.topic).filter(|_| claim.expectation == &OPENS) {
            let named =
                |item: &Item| names.widget(item.selector, if item.is_field() { Name::EMPTY } else { item.text });
            let is_other = |item: &&Item| {
                item.is_control && odd.before.item(item.selector).or(usual.after.item(item.selector)).is_none()
            };
            let other = odd.after.items.iter().find(is_other).map(|other| format!("brought up {}", named(other)));
            return Contrast::new(format!("brings up {}", named(control)), other.unwrap_or("did not".into()));
        }
        let usually = if usual.before.route == claim.other { "stays on" } else { "opens" };
        let instead = if odd.before.route == odd.after.route { "stayed on" } else { "opened" };
        Contrast::new(format!("{usually} {}", &names[claim.other]), format!("{instead} {}", &names[odd.after.route]))
            .asserting(Some(usual.assert_route()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn only_a_route_that_came_often_is_expected() {
        let run = "
            Main [go]
            go > Next [up]
            up > Main [go]
            go > Next [up]
            up > Main [go]
            go > Other [up]";
        assert_eq!(
            failures(&ENTRY, run),
            ["5 ends_on: opens Next, but opened Other; {\"kind\":\"route\",\"route\":\"Next\"}"]
        );
    }

    #[test]
    fn going_back_to_another_folder_fails() {
        let visit = |shown: &str| format!("open > Search [go]\nback > Files [open] {shown}\n");
        let [home, work] = ["title=home | work", "title=work | tax"];
        let entered = format!("Files [open] {home}\nname@0 > Files [open] {work}\n");
        let run = entered.repeat(2) + &[work, work, home].map(visit).concat();
        assert_eq!(
            failures(&ENTRY, &run),
            ["8 returns: stays with the same tab, search or record, but showed another"]
        );
    }
}
