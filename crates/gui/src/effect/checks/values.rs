//! Claims about what becomes of single widgets: numbers, captions, switches and fields.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Flags, Id};

use super::Say;
use crate::effect::changes::Value;
use crate::effect::claim::{Claim, ValueRule};
use crate::effect::names::{Name, ONE};
use crate::effect::scene::Scene;
use crate::effect::timeline::Kind;
use crate::effect::topic::Topic;
use crate::effect::view::Item;

/// A value has a usual successor if it had that in this many runs, and in twice as many as all others.
const MIN_RUNS: usize = 3;

/// A widget, the label and state of the control, and what the widget or its row showed.
type Start = (Name, (Name, bool), Name, Option<Id>);

/// What an event mostly turns each text into.
pub(super) struct Successors {
    usual: FxHashMap<Start, Name>,
    /// By the label of the control: the widgets that it always sets to one text.
    targets: Vec<(Name, Name, Name)>,
}

fn start(scene: &Scene<'_>, value: &Value<'_>) -> Start {
    (
        value.old.selector,
        (scene.act(scene.at).label, scene.target_before().is_some_and(Item::is_on)),
        value.old.text,
        value.row,
    )
}

impl Successors {
    pub fn learn(scenes: &[Scene<'_>]) -> Self {
        let mut seen: FxHashMap<Start, FxHashMap<Name, FxHashSet<Name>>> = FxHashMap::default();
        let (mut changes_rows, mut uses) = (false, FxHashMap::<Name, usize>::default());
        let mut written: FxHashMap<(Name, Name), Vec<Name>> = FxHashMap::default();
        for scene in scenes.iter().filter(|scene| !scene.is_inert) {
            *uses.entry(scene.act(scene.at).label).or_default() += 1;
            if scene.changes().iter().any(|&(topic, has_changed)| has_changed && !matches!(topic, Topic::Widget(_))) {
                changes_rows = true;
            }
            for value in scene.values() {
                if value.old.text != value.new.text && value.row.is_none() {
                    written.entry((scene.act(scene.at).label, value.new.selector)).or_default().push(value.new.text);
                }
                seen.entry(start(scene, &value)).or_default().entry(value.new.text).or_default().insert(scene.step.run);
            }
        }
        let usual = seen.into_iter().filter_map(|(start, successors)| {
            let all: usize = successors.values().map(FxHashSet::len).sum();
            let (text, _) =
                successors.into_iter().find(|(_, runs)| runs.len() >= MIN_RUNS && 3 * runs.len() >= 2 * all)?;
            (text != start.2).then_some((start, text))
        });
        let set = written.into_iter().filter(|((label, _), texts)| {
            !changes_rows && texts.len() >= MIN_RUNS.max(uses[label] / 2) && texts.iter().all(|&text| text == texts[0])
        });
        Successors {
            usual: usual.collect(),
            targets: set.map(|((label, widget), texts)| (label, widget, texts[0])).collect(),
        }
    }

    /// Whether the screen is already as the event would leave it.
    pub fn is_reached(&self, scene: &Scene<'_>) -> bool {
        let mut targets = self.targets.iter().filter(|target| target.0 == scene.act(scene.at).label).peekable();
        targets.peek().is_some()
            && targets.all(|&(_, widget, text)| scene.before.item(widget).is_some_and(|item| item.text == text))
    }

    pub fn check(&self, scene: &Scene<'_>, say: &mut Say<'_>) {
        for value in scene.values().into_iter().filter(|value| !value.new.is_field()) {
            if let Some(&usual) = self.usual.get(&start(scene, &value)) {
                say(Claim::Value(ValueRule::Follows, value.new.selector), value.new.text == usual);
            }
        }
    }
}

pub(super) fn check(scene: &Scene<'_>, say: &mut Say<'_>) {
    let (names, habits) = (scene.app.names(), &scene.app.habits);
    for Value { old, new, row } in scene.values() {
        let is_target = new.selector == scene.step.selector && scene.detour().is_empty();
        if is_target && old.flags.has(Flags::CHECKABLE) && !submits(scene) {
            say(Claim::Toggles, old.is_on() != new.is_on());
        }
        let mut say = |rule, holds| say(Claim::Value(rule, new.selector), holds);
        if new.is_field() {
            if habits.is_data(old) && scene.step.typed == Name::EMPTY {
                say(ValueRule::StaysFilled, new.text == old.text || habits.is_data(new) && !scene.stays());
                say(ValueRule::Empties, !habits.is_data(new));
            }
            continue;
        }
        let stays = (old.text, old.is_on()) == (new.text, new.is_on());
        let is_from_above = scene.returns();
        let is_tab = |item: &Item| item.flags.has(Flags::SELECTED);
        // Tabs and choices put each other out, and a switch above a list may sum up its rows.
        let is_plain_step = scene.step.kind != Kind::Back
            && !is_from_above
            && scene.target_after().is_none_or(|target| !target.is_on());
        let is_setting = row.is_none()
            && old.text == new.text
            && (new.flags.has(Flags::CHECKABLE) && is_from_above || is_tab(old) && is_plain_step);
        say(if is_setting { ValueRule::StaysSet } else { ValueRule::Stays }, stays);
        say(ValueRule::Changes, !stays);
        if let Some((old, new)) = names.amount(old.text).zip(names.amount(new.text)) {
            say(ValueRule::RisesByOne, new - old == ONE);
            say(ValueRule::FallsByOne, old - new == ONE);
            if new != old
                && !is_from_above
                && scene.resumes()
                && scene.step.target.is_some()
                && scene.entries().is_empty()
            {
                say(ValueRule::Rises, new > old);
                say(ValueRule::Falls, new < old);
            }
        }
    }
}

pub(super) fn check_selection(scene: &Scene<'_>, say: &mut Say<'_>) {
    if let Some((old, new)) =
        scene.target_before().zip(scene.target_after()).filter(|(old, _)| !old.is_on() && !submits(scene))
    {
        say(Claim::Selects, old.selector == new.selector && new.is_on());
    }
}

/// A field that is submitted when it loses the focus can move the control away from under the click.
fn submits(scene: &Scene<'_>) -> bool {
    scene.entries().iter().any(|&field| !scene.after.everything().any(|item| item == field))
}
