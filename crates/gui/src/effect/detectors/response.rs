//! A control does something.

use std::collections::BTreeMap;

use tracelode_core::trace::{Assertion, Flags, quoted};

use super::tuning::SEVERAL;
use super::{Contrast, Detector, Entry, Say, Scope};
use crate::effect::aspect::Aspect;
use crate::effect::claim::{Claim, Expectation};
use crate::effect::fault::Symptom;
use crate::effect::names::Name;
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::topic::Topic;
use crate::effect::view::Item;
use crate::judge::Basis;

pub(super) const ENTRY: Entry = Entry {
    scope: Scope::Calm,
    expectations: &[&RESPONDS, &TAB_RESPONDS, &CHECK_RESPONDS],
    learn: |scenes, _| Box::new(Response::learn(scenes)),
};

/// The screen changes, or a field takes what is typed.
static RESPONDS: Expectation = Expectation {
    name: "responds",
    basis: Basis::Firm,
    symptom: Symptom::NoEffect,
    excuses: |aspect| aspect == Aspect::Answer || aspect.is_given() && !aspect.is_elsewhere(),
};

/// A tab that is not selected responds. Hardly anything on the screen excuses that.
static TAB_RESPONDS: Expectation = Expectation {
    name: "responds",
    basis: Basis::Evident,
    symptom: Symptom::WrongValue,
    excuses: |aspect| matches!(aspect, Aspect::Control | Aspect::Answer),
};

/// So does a box that is not checked. That is less sure, as one for all rows has nothing to do if there are none.
static CHECK_RESPONDS: Expectation =
    Expectation { name: "responds", basis: Basis::Firm, symptom: Symptom::WrongValue, excuses: TAB_RESPONDS.excuses };

struct Response {
    /// Whether sending the event twice in a row mostly does no more than once.
    is_idempotent: bool,
    /// By the label of the control: the widgets that it always sets to one text.
    settings: BTreeMap<Name, Vec<(Name, Name)>>,
}

impl Response {
    fn learn(scenes: &[Scene<'_>]) -> Self {
        let is_repeat = |pair: &&[Scene<'_>]| {
            pair[0].at + 1 == pair[1].at && pair[0].step.target == pair[1].step.target && !pair[0].is_inert
        };
        let (idle, busy): (Vec<_>, Vec<_>) = scenes.windows(2).filter(is_repeat).partition(|pair| pair[1].is_inert);
        Response { is_idempotent: idle.len() > 1 + SEVERAL * busy.len(), settings: settings(scenes) }
    }

    /// Whether what the event does is done already, or its answer still shows.
    fn may_be_idle(&self, scene: &Scene<'_>) -> bool {
        let Scene { app, step, before, after, .. } = *scene;
        let is_answer = |item: &Item| {
            app.habits.is_message(after.place, item.selector) && app.noise.answers(app.names(), step.event, item)
        };
        let is_selected = |item: &Item| item.flags.has(Flags::SELECTED) && !scene.opens_record();
        let previous = scene.past().next().map(|at| &app.timeline.steps[at]);
        let is_repeat = previous.is_some_and(|it| (it.event, it.target) == (step.event, step.target));
        let is_set = |&(widget, text): &(Name, Name)| before.item(widget).is_some_and(|item| item.text == text);
        self.is_idempotent && is_repeat
            || scene.target_before().is_some_and(is_selected)
            || self.settings.get(&scene.act(scene.at).label).is_some_and(|all| all.iter().all(is_set))
            || after.items.iter().any(is_answer)
            || app.noise.messages(app.names(), step.event, after).next().is_some()
    }
}

/// None for an event that also changes rows.
fn settings(scenes: &[Scene<'_>]) -> BTreeMap<Name, Vec<(Name, Name)>> {
    let (mut uses, mut written) = (BTreeMap::<Name, usize>::new(), BTreeMap::<(Name, Name), Vec<Name>>::new());
    let mut settings: BTreeMap<Name, Vec<(Name, Name)>> = BTreeMap::new();
    for scene in scenes.iter().filter(|scene| !scene.is_inert) {
        if scene.changes().iter().any(|&(topic, has_changed)| has_changed && !matches!(topic, Topic::Widget(_))) {
            return settings;
        }
        let label = scene.act(scene.at).label;
        *uses.entry(label).or_default() += 1;
        for value in scene.values().iter().filter(|value| value.old.text != value.new.text && value.row.is_none()) {
            written.entry((label, value.new.selector)).or_default().push(value.new.text);
        }
    }
    for ((label, widget), texts) in written {
        if texts.len() >= SEVERAL.max(uses[&label] / 2) && texts.iter().all(|&text| text == texts[0]) {
            settings.entry(label).or_default().push((widget, texts[0]));
        }
    }
    settings
}

impl Detector for Response {
    fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        let Scene { step, after, .. } = *scene;
        if step.kind == Kind::Type {
            let is_target = |item: &&Item| item.selector == step.selector && !item.flags.has(Flags::PASSWORD);
            let texts = Vec::from_iter(after.everything().filter(is_target).map(|field| field.text));
            if !texts.is_empty() && step.typed != Name::EMPTY {
                say(RESPONDS.claim(), texts.contains(&step.typed));
            }
        } else if step.kind != Kind::Launch
            && !scene.app.noise.is_loading(after)
            && !(scene.is_inert && self.may_be_idle(scene))
        {
            say(RESPONDS.claim(), !scene.is_inert);
            let turns_on = |(old, new): (&Item, &Item)| !old.is_on() && (new.is_on() || scene.is_inert);
            if let Some((old, _)) = scene.target_before().zip(scene.target_after()).filter(|&pair| turns_on(pair)) {
                let expectation = if old.flags.has(Flags::CHECKABLE) { &CHECK_RESPONDS } else { &TAB_RESPONDS };
                say(expectation.claim().with(step.selector), !scene.is_inert);
            }
        }
    }

    fn contrast(&self, _: Claim, usual: &Scene<'_>, odd: &Scene<'_>) -> Contrast {
        if odd.step.kind == Kind::Type {
            let (held, typed) = (odd.tell_state(odd.after.item(odd.step.selector)), &odd.app.names()[odd.step.typed]);
            return Contrast::new("takes the text", format!("held {held} in place of {}", quoted(typed)));
        }
        Contrast::new(usual.tell_outcome(), "changed nothing").asserting(Some(Assertion::Changes))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::failures;
    use super::ENTRY;

    #[test]
    fn a_control_that_changes_nothing_fails() {
        let run = "
            Main [go]
            go > Next [up]
            up > Main [go]
            go > Main [go]";
        assert_eq!(failures(&ENTRY, run), ["3 responds: opens Next, but changed nothing; {\"kind\":\"changes\"}"]);
    }

    #[test]
    fn a_control_whose_work_is_done_need_not_respond() {
        let run = "
            Main [reset] [add] sum=1
            reset > Main [reset] [add] sum=0
            add > Main [reset] [add] sum=2
            reset > Main [reset] [add] sum=0
            add > Main [reset] [add] sum=3
            reset > Main [reset] [add] sum=0
            reset > Main [reset] [add] sum=0";
        assert_eq!(failures(&ENTRY, run), [""; 0]);
    }

    #[test]
    fn a_field_that_drops_what_is_typed_fails() {
        let run = "
            Main {note=}
            note<tea > Main {note=tea}
            note<jam > Main {note=jam}
            note<rye > Main {note=ry}";
        assert_eq!(failures(&ENTRY, run), [r#"3 responds: takes the text, but held "ry" in place of "rye""#]);
    }
}
