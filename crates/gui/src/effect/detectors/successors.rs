//! An event turns a text into what it has mostly turned that text into.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Id;

use super::tuning::{MAJORITY, SEVERAL};
use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::changes::Value;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::view::Item;
use crate::judge::Basis;

pub(super) const ENTRY: Entry =
    Entry { scope: Scope::Answered, expectations: &[&FOLLOWS], learn: |scenes, _| Box::new(Successors::learn(scenes)) };

/// The topic is the widget.
static FOLLOWS: Expectation = Expectation {
    name: "follows",
    basis: Basis::Soft,
    symptom: Symptom::WrongValue,
    excuses: |aspect| aspect == Aspect::Answer || aspect.is_given(),
};

/// A widget, the label and state of the control, and what the widget or its row showed.
type Start = (Name, (Name, bool), Name, Option<Id>);

struct Successors(FxHashMap<Start, Name>);

fn start(scene: &Scene<'_>, value: &Value<'_>) -> Start {
    let control = (scene.act(scene.at).label, scene.target_before().is_some_and(Item::is_on));
    (value.old.selector, control, value.old.text, value.row)
}

impl Successors {
    fn learn(scenes: &[Scene<'_>]) -> Self {
        let mut seen: FxHashMap<Start, FxHashMap<Name, FxHashSet<Name>>> = FxHashMap::default();
        for scene in scenes.iter().filter(|scene| !scene.is_inert) {
            for value in scene.values().iter().filter(|value| !value.new.is_field()) {
                seen.entry(start(scene, value)).or_default().entry(value.new.text).or_default().insert(scene.step.run);
            }
        }
        let usual = seen.into_iter().filter_map(|(start, successors)| {
            let all: usize = successors.values().map(FxHashSet::len).sum();
            let (text, _) = successors
                .into_iter()
                .find(|(_, runs)| runs.len() >= SEVERAL && runs.len() as f64 >= MAJORITY * all as f64)?;
            (text != start.2).then_some((start, text))
        });
        Successors(usual.collect())
    }

    fn expected<'a>(&self, scene: &Scene<'a>) -> impl Iterator<Item = (&'a Item, Name)> {
        scene.values().into_iter().filter_map(move |value| Some((value.new, *self.0.get(&start(scene, &value))?)))
    }
}

impl Detector for Successors {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        self.expected(scene).for_each(|(item, usual)| say(FOLLOWS.of(item.selector), item.text == usual));
    }

    fn contrast(&self, claim: Claim, _: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        let usual = self.expected(odd).find(|(item, _)| item.selector == claim.topic);
        Contrast::new(format!("changes {} in one way", odd.tell_widget(claim.topic)), odd.tell_change(claim.topic))
            .asserting(usual.and_then(|(_, text)| odd.assert_shown(text)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_month_that_is_skipped_fails() {
        let run = "
            Main [next] month=May
            next > Main [next] month=June
            Main [next] month=May
            next > Main [next] month=June
            Main [next] month=May
            next > Main [next] month=June
            Main [next] month=May
            next > Main [next] month=July";
        assert_eq!(
            failures(&ENTRY, run),
            [concat!(
                r#"4 follows: changes month in one way, but changed it from "May" to "July"; "#,
                r#"{"kind":"contains","text":"June","widget":null}"#
            )]
        );
    }
}
