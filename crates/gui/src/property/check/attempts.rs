//! Recognises operations in a stream of events, whether they were meant or happened by chance.

use tracelode_core::trace::{Direction, Flags};

use super::model::{Model, Place};
use super::step::{Event, What};
use crate::property::Scene;
use crate::property::names::{Name, name};
use crate::property::scene::Hit;
use crate::property::selector::Variable;
use crate::property::spec::{Bits, Gesture, Kind, Operation, Pattern, Sel, Spec, Stage, Typing};

/// The variables of an operation, as far as its events have given them.
#[derive(Clone, Debug, Default)]
pub(in crate::property) struct Values {
    pub item: Option<Name>,
    pub new: Option<Name>,
    pub query: Option<Name>,
    /// The last text for a variable, as it was typed.
    pub(super) typed: Option<Box<str>>,
    /// The flags of the item's row, where it was listed, and whether that list was deep.
    pub(super) row: Option<(Bits, Place, bool)>,
    /// Whether the screen that named the item had that name twice.
    pub(super) has_twin: bool,
}

/// An operation that has begun.
#[derive(Clone, Debug, Default)]
pub(super) struct Attempt {
    pub operation: usize,
    pub first_seq: i32,
    pub values: Values,
    /// Its next stage.
    at: usize,
    has_typed: bool,
}

/// What an event means for the data.
#[derive(Debug)]
pub(super) enum Meaning {
    Harmless,
    Completes(Attempt),
    /// With why the data is in doubt.
    Unmodelled(&'static str),
}

/// A step, and all that it is read with.
pub(super) struct Turn<'a> {
    pub spec: &'a Spec,
    pub model: &'a Model,
    pub seq: i32,
    pub event: &'a Event,
    pub before: &'a Scene,
    pub after: &'a Scene,
}

impl Values {
    pub fn get(&self, variable: Variable) -> Option<&Name> {
        match variable {
            Variable::Item => self.item.as_ref(),
            Variable::New => self.new.as_ref(),
            Variable::Query => self.query.as_ref(),
            Variable::Any => None,
        }
    }

    pub fn set(&mut self, variable: Variable, value: Name) {
        match variable {
            Variable::Item => self.item = Some(value),
            Variable::New => self.new = Some(value),
            Variable::Query | Variable::Any => self.query = Some(value),
        }
    }

    /// The matches of a selector, with its variable filled in.
    pub fn hits<'a>(
        &'a self,
        spec: &'a Spec,
        sel: Sel,
        data: usize,
        model: &'a Model,
        scene: &'a Scene,
    ) -> impl Iterator<Item = &'a Hit> {
        scene.hits(sel).iter().filter(move |hit| {
            let Some((variable, is_partial)) = spec.selectors[sel].variable else { return true };
            let fits = |value: &Name| if is_partial { hit.text.contains(&**value) } else { hit.text == *value };
            if variable == Variable::Any { model.names(data).any(fits) } else { self.get(variable).is_some_and(fits) }
        })
    }
}

pub(in crate::property) fn is_enabled(spec: &Spec, operation: &Operation, model: &Model, scene: &Scene) -> bool {
    let none = Values::default();
    let is_shown = |&sel: &Sel| none.hits(spec, sel, operation.data, model, scene).next().is_some();
    operation.when.iter().all(is_shown) && !operation.unless.iter().any(is_shown)
}

impl Turn<'_> {
    fn matches(&self, pattern: &Pattern, values: &Values, data: usize) -> bool {
        let is_target = |hit: &Hit| match (self.event.target, &pattern.gesture) {
            (Some(idx), Gesture::Tap | Gesture::Hold | Gesture::DoubleTap) => self.before.is_same_control(hit.idx, idx),
            (Some(idx), _) => hit.idx == idx,
            // Most recorders do not say where a key went.
            (None, gesture) => matches!(gesture, Gesture::Key(_)),
        };
        self.event.is(&pattern.gesture)
            && pattern
                .target
                .is_none_or(|sel| values.hits(self.spec, sel, data, self.model, self.before).any(is_target))
    }

    fn matches_any(&self, patterns: &[Pattern]) -> bool {
        patterns.iter().any(|pattern| self.matches(pattern, &Values::default(), 0))
    }

    /// Does the reads that are next, and passes over optional events whose widget is not there. `None` if a read fails.
    fn run_up(&self, attempt: &mut Attempt, scene: &Scene) -> Option<()> {
        let operation = &self.spec.operations[attempt.operation];
        let first = |values: &Values, sel| {
            values.hits(self.spec, sel, operation.data, self.model, scene).next().map(|hit| (hit.idx, hit.text.clone()))
        };
        while let Some(stage) = operation.stages.get(attempt.at) {
            match stage {
                Stage::Read(sel, variable) => {
                    let (idx, text) = first(&attempt.values, *sel)?;
                    attempt.values.set(*variable, text);
                    if *variable == Variable::Item {
                        self.note_row(attempt, scene, idx);
                    }
                }
                Stage::Send { pattern: Pattern { target: Some(sel), .. }, is_optional: true }
                    if first(&attempt.values, *sel).is_none() => {}
                Stage::Send { .. } => break,
            }
            attempt.at += 1;
        }
        Some(())
    }

    /// Takes the row around a widget for the item, unless the item is known to be another.
    fn note_row(&self, attempt: &mut Attempt, scene: &Scene, idx: usize) {
        let (operation, values) = (&self.spec.operations[attempt.operation], &mut attempt.values);
        let data = &self.spec.data[operation.data];
        if let Some((row, listing)) = scene.row_around(operation.data, idx).zip(scene.listings[operation.data].as_ref())
            && row.name.is_some()
            && (values.item.is_none() || values.item == row.name)
        {
            let view = &data.views[listing.view];
            values.item.clone_from(&row.name);
            values.row = self.model.place(data).map(|place| (view.only.with(row.flags), place, view.is_deep));
        }
        let is_twice = |&sel: &Sel| {
            let mut controls = values.hits(self.spec, sel, operation.data, self.model, scene).map(|hit| hit.idx);
            controls.next().is_some_and(|first| controls.any(|idx| !scene.is_same_control(first, idx)))
        };
        let namesakes = self.model.names(operation.data).filter(|name| Some(*name) == values.item.as_ref());
        values.has_twin = operation.absent.iter().any(is_twice) || namesakes.count() > 1;
    }

    /// False if the field does not show what was typed.
    fn note_typing(&self, attempt: &mut Attempt, pattern: &Pattern) -> bool {
        attempt.has_typed = true;
        let Typing::Variable(variable) = pattern.typing else { return true };
        let text = name(self.event.text.as_deref().unwrap_or_default());
        let fields = pattern.target.map_or(&[][..], |sel| self.after.hits(sel));
        // An empty field on Android shows its hint as its text.
        let was_taken = fields.is_empty() || fields.iter().any(|field| field.text == text);
        attempt.values.set(variable, text);
        attempt.values.typed.clone_from(&self.event.text);
        was_taken
    }

    /// The attempt after this event, if the event is its next.
    fn advance(&self, mut attempt: Attempt) -> Option<Attempt> {
        let operation = &self.spec.operations[attempt.operation];
        self.run_up(&mut attempt, self.before)?;
        let Stage::Send { pattern, .. } = operation.stages.get(attempt.at)? else { return None };
        if !self.matches(pattern, &attempt.values, operation.data) {
            return None;
        }
        if self.is_in_another_row(pattern, &attempt.values, operation.data) {
            return None;
        }
        let is_on_row = operation.all.is_none() && !matches!(operation.kind, Kind::Create | Kind::Search);
        if let Some(idx) = self.event.target.filter(|_| is_on_row && attempt.values.item.is_none()) {
            self.note_row(&mut attempt, self.before, idx);
        }
        attempt.at += 1;
        (pattern.gesture != Gesture::Type || self.note_typing(&mut attempt, pattern)).then_some(attempt)
    }

    /// The fields of a pattern that lie in rows of a list.
    fn fields_in_rows(pattern: &Pattern, data: usize, scene: &Scene) -> usize {
        let fields = pattern.target.filter(|_| pattern.gesture == Gesture::Type).map_or(&[][..], |sel| scene.hits(sel));
        let is_field = |idx| scene.has_flag(idx, Flags::EDITABLE) && scene.row_around(data, idx).is_some();
        fields.iter().filter(|field| is_field(field.idx)).count()
    }

    /// With several rows being edited, typing is about the item only if its row says so.
    fn is_in_another_row(&self, pattern: &Pattern, values: &Values, data: usize) -> bool {
        let row = self.event.target.and_then(|idx| self.before.row_around(data, idx));
        values.item.is_some()
            && row.is_some_and(|row| row.name != values.item)
            && Self::fields_in_rows(pattern, data, self.before) > 1
    }

    /// The field goes as the press begins, and the rows may move or be drawn anew before it ends.
    fn ends_an_edit(&self) -> bool {
        let was_open = |operation: &Operation| {
            let fields = |pattern, scene| Self::fields_in_rows(pattern, operation.data, scene);
            operation.patterns().any(|pattern| fields(pattern, self.before) > 0 && fields(pattern, self.after) == 0)
        };
        self.event.is(&Gesture::Tap) && self.spec.operations.iter().any(was_open)
    }

    /// Scrolling, waiting, and putting the cursor in a field.
    fn is_idle(&self) -> bool {
        let is_on = |flag| self.event.target.is_some_and(|idx| self.before.has_flag(idx, flag));
        match self.event.what {
            What::Gesture(Gesture::Scroll(direction)) => matches!(direction, Direction::Up | Direction::Down),
            What::Gesture(Gesture::Tap) if self.event.target.is_some() && self.event.target == self.before.loading => {
                true
            }
            What::Gesture(Gesture::Tap) => is_on(Flags::EDITABLE) && self.before.look == self.after.look,
            _ => false,
        }
    }

    /// The attempt after an event that is none of its own, if it can go on.
    fn outlast(&self, attempt: &Attempt, is_harmless: bool) -> Option<Attempt> {
        let (mut attempt, operation) = (attempt.clone(), &self.spec.operations[attempt.operation]);
        if !self.event.is(&Gesture::Type) {
            return (self.is_idle() || is_harmless && self.before.look == self.after.look).then_some(attempt);
        }
        let is_again = |stage: &&Stage| matches!(stage, Stage::Send { pattern, .. } if self.matches(pattern, &attempt.values, operation.data));
        match operation.stages[..attempt.at].iter().find(is_again) {
            Some(Stage::Send { pattern, .. }) => self.note_typing(&mut attempt, pattern).then_some(attempt),
            // Another field of a form. Beside a list, it could as well be a filter, or take the focus from a row.
            _ => self.before.listings.iter().all(Option::is_none).then_some(Attempt { has_typed: true, ..attempt }),
        }
    }

    /// Moves the attempts on.
    pub fn read(&self, attempts: &mut Vec<Attempt>) -> Meaning {
        let (spec, earlier) = (self.spec, std::mem::take(attempts));
        let is_risky = self.matches_any(&spec.risky);
        let is_gesture = matches!(self.event.what, What::Gesture(_));
        let is_harmless = !is_risky && (spec.are_others_harmless && is_gesture || self.matches_any(&spec.harmless));
        let (mut is_part, mut is_cancel, mut has_draft, mut is_draft_kept) = (false, false, false, false);
        let mut done: Option<Attempt> = None;
        let begun = spec.operations.iter().enumerate().filter(|(_, operation)| {
            let mut patterns = operation.patterns();
            patterns.any(|it| self.event.is(&it.gesture)) && is_enabled(spec, operation, self.model, self.before)
        });
        let begun = begun.map(|(operation, _)| Attempt { operation, first_seq: self.seq, ..Attempt::default() });
        for attempt in begun.chain(earlier) {
            let operation = &spec.operations[attempt.operation];
            let is_draft = attempt.has_typed && operation.changes_data();
            has_draft |= is_draft;
            if attempt.at > 0 && self.matches_any(&operation.cancel) {
                (is_cancel, is_draft_kept) = (true, is_draft_kept || is_draft);
                continue;
            }
            let Some(advanced) = self.advance(attempt.clone()) else {
                let kept = if attempt.at > 0 { self.outlast(&attempt, is_harmless) } else { None };
                if let Some(kept) = kept.as_ref().filter(|_| self.event.is(&Gesture::Type)) {
                    is_part = true;
                    // One that began with this typing would take the last draft for the item's name.
                    attempts.retain(|other| (other.operation, other.at) != (kept.operation, kept.at));
                }
                is_draft_kept |= is_draft && kept.is_some();
                keep(attempts, kept);
                continue;
            };
            (is_part, is_draft_kept) = (true, is_draft_kept || is_draft);
            let mut ended = advanced.clone();
            let rank =
                |it: &Attempt| (spec.operations[it.operation].changes_data(), it.at, std::cmp::Reverse(it.operation));
            if self.run_up(&mut ended, self.after).is_none() || ended.at < operation.stages.len() {
                keep(attempts, Some(advanced));
            } else if done.as_ref().is_none_or(|other| rank(&ended) > rank(other)) {
                done = Some(ended);
            }
        }
        let is_stray = || {
            let last = |it: &'_ Operation| {
                it.patterns()
                    .next_back()
                    .filter(|last| last.target.is_some())
                    .is_some_and(|last| self.matches(last, &Values::default(), it.data))
            };
            spec.operations.iter().any(|operation| operation.changes_data() && last(operation))
        };
        match done {
            // Leaving a field can save it.
            _ if has_draft && !is_draft_kept => Meaning::Unmodelled("typed text was left in a field"),
            Some(done) if done.first_seq == self.seq && self.ends_an_edit() => {
                Meaning::Unmodelled("a tap may only have ended an edit")
            }
            Some(done) => Meaning::Completes(done),
            None if is_part || is_cancel => Meaning::Harmless,
            None if !is_risky && (is_harmless || self.is_idle()) && !is_stray() => Meaning::Harmless,
            None => Meaning::Unmodelled("an event that the file does not know came first"),
        }
    }
}

/// Of two attempts at the same stage, the one that began later stands.
fn keep(attempts: &mut Vec<Attempt>, attempt: Option<Attempt>) {
    let is_new = |new: &Attempt| attempts.iter().all(|old| (old.operation, old.at) != (new.operation, new.at));
    let attempt = attempt.filter(is_new);
    attempts.extend(attempt);
}

impl Attempt {
    /// Before its last event again, as in a form that the app refused.
    pub fn reopened(self, spec: &Spec) -> Self {
        let stages = &spec.operations[self.operation].stages;
        Attempt { at: stages.iter().rposition(|stage| matches!(stage, Stage::Send { .. })).unwrap_or(0), ..self }
    }

    pub fn is_draft(&self, spec: &Spec) -> bool {
        self.has_typed && spec.operations[self.operation].changes_data()
    }
}
