//! Recognises operations in a stream of events, whether they were meant or happened by chance.

use std::cmp::Reverse;

use tracelode_core::trace::{Direction, Flags};

use super::model::{Model, Place};
use super::records::Records;
use super::step::{Event, What};
use crate::property::Scene;
use crate::property::field::Readings;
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
    /// The rows of that list with the item's name.
    pub(super) namesakes: usize,
    /// The item whose page was open, and the fields that its row showed.
    pub(super) id: Option<u32>,
    pub(super) shown: Readings,
    /// The values that fields are given, the latest last.
    pub(super) written: Vec<(usize, Name)>,
    /// Whether text went into a field that the operation does not name.
    pub(super) has_strayed: bool,
    /// Whether another operation, which ended with the same event, gave the item the name `new`.
    pub(super) is_also_renamed: bool,
    /// The names in the list when a search began.
    pub(super) listed: Vec<Name>,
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
    /// The operation that it completes, and any others that end with it.
    Completes(Box<Attempt>, Vec<Attempt>),
    /// With why the data is in doubt.
    Unmodelled(&'static str),
}

/// A step, and all that it is read with.
pub(super) struct Turn<'a> {
    pub spec: &'a Spec,
    pub model: &'a Model,
    pub records: &'a Records,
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
    pub fn matches(&self, pattern: &Pattern, values: &Values, data: usize) -> bool {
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

    pub fn matches_any(&self, patterns: &[Pattern]) -> bool {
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
                Stage::Page { page, is_filled } => self.note_page(attempt, scene, *page, *is_filled)?,
                Stage::Send { pattern: Pattern { target: Some(sel), .. }, is_optional: true }
                    if first(&attempt.values, *sel).is_none() => {}
                Stage::Send { .. } => break,
            }
            attempt.at += 1;
        }
        Some(())
    }

    /// Takes the item from its page, and from a form also its new name and fields. `None` on another screen.
    fn note_page(&self, attempt: &mut Attempt, scene: &Scene, page: usize, is_filled: bool) -> Option<()> {
        let (operation, values) = (&self.spec.operations[attempt.operation], &mut attempt.values);
        let shown = scene.page.as_ref().filter(|it| (it.data, it.page) == (operation.data, page))?;
        if let Some(item) = self.records.open_item(self.model).filter(|_| operation.kind != Kind::Create) {
            (values.id, values.item) = (Some(item.id), Some(item.name.clone()));
        }
        if is_filled {
            values.new = shown.name.as_ref().map(|(_, name)| name.clone());
            let fields = shown.fields.iter().enumerate();
            values.written = fields.filter_map(|(nth, it)| Some((nth, it.as_ref()?.value.clone()))).collect();
        }
        Some(())
    }

    /// Takes the row around a widget for the item, unless the item is known to be another.
    fn note_row(&self, attempt: &mut Attempt, scene: &Scene, idx: usize) {
        let (operation, values) = (&self.spec.operations[attempt.operation], &mut attempt.values);
        let data = &self.spec.data[operation.data];
        if let Some((row, listing)) = scene.row_around(operation.data, idx).zip(scene.listings[operation.data].as_ref())
            && row.name.is_some()
            && !self.records.is_stale()
            && (values.item.is_none() || values.item == row.name)
        {
            let view = &data.views[listing.view];
            values.item.clone_from(&row.name);
            values.shown.clone_from(&row.fields);
            values.namesakes = listing.rows.iter().filter(|other| other.name == row.name).count();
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
        let text = name(self.event.text.as_deref().unwrap_or_default());
        let fields = pattern.target.map_or(&[][..], |sel| self.after.hits(sel));
        // An empty field on Android shows its hint as its text.
        let was_taken = fields.is_empty() || fields.iter().any(|field| field.text == text);
        match pattern.typing {
            Typing::Variable(variable) => {
                attempt.values.set(variable, text);
                attempt.values.typed.clone_from(&self.event.text);
            }
            Typing::Field(nth) => {
                let field = &self.spec.data[self.spec.operations[attempt.operation].data].fields[nth];
                attempt.values.written.push((nth, field.value_of(&text)));
            }
            Typing::Anything | Typing::Given(_) => {
                attempt.values.has_strayed = true;
                return true;
            }
        }
        was_taken
    }

    /// The attempt after this event, if the event is its next.
    fn advance(&self, mut attempt: Attempt) -> Option<Attempt> {
        let operation = &self.spec.operations[attempt.operation];
        self.run_up(&mut attempt, self.before)?;
        let Stage::Send { pattern, .. } = operation.stages.get(attempt.at)? else { return None };
        let is_submit = attempt.at + 1 == operation.stages.len() && operation.form().is_some();
        if !(self.matches(pattern, &attempt.values, operation.data) || is_submit && self.is_enter_in_form()) {
            return None;
        }
        if self.is_in_another_row(pattern, &attempt.values, operation.data) {
            return None;
        }
        let is_on_row = operation.all.is_none() && !matches!(operation.kind, Kind::Create | Kind::Search);
        if let Some(idx) = self.event.target.filter(|_| is_on_row && attempt.values.item.is_none()) {
            self.note_row(&mut attempt, self.before, idx);
        }
        if operation.narrows && attempt.first_seq == self.seq && !self.records.is_stale() {
            let rows = self.before.listings[operation.data].iter().flat_map(|listing| &listing.rows);
            attempt.values.listed = rows.filter_map(|row| row.name.clone()).collect();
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
            _ => {
                (attempt.has_typed, attempt.values.has_strayed) = (true, true);
                self.before.listings.iter().all(Option::is_none).then_some(attempt)
            }
        }
    }

    /// Moves the attempts on.
    pub fn read(&self, attempts: &mut Vec<Attempt>) -> Meaning {
        let (spec, earlier) = (self.spec, std::mem::take(attempts));
        let drafts: Vec<i32> = earlier.iter().filter(|it| it.is_draft(spec)).map(|it| it.first_seq).collect();
        let is_risky = self.matches_any(&spec.risky);
        let is_gesture = matches!(self.event.what, What::Gesture(_) | What::Hover);
        let is_harmless = !is_risky && (spec.are_others_harmless && is_gesture || self.matches_any(&spec.harmless));
        let (mut is_part, mut is_cancel, mut has_draft, mut is_draft_kept) = (false, false, false, false);
        let mut done: Vec<Attempt> = Vec::new();
        let begun = spec.operations.iter().enumerate().filter(|(_, operation)| {
            let mut patterns = operation.patterns();
            match operation.entry() {
                Some(_) => self.before.page.is_some(),
                None => {
                    patterns.any(|it| self.event.is(&it.gesture))
                        && is_enabled(spec, operation, self.model, self.before)
                }
            }
        });
        let begun = begun.map(|(operation, it)| Attempt {
            operation,
            first_seq: self.seq,
            at: it.entry().unwrap_or(0),
            ..Attempt::default()
        });
        for attempt in begun.chain(earlier) {
            let operation = &spec.operations[attempt.operation];
            let is_draft = attempt.has_typed && operation.changes_data();
            has_draft |= is_draft;
            // Operations that begin alike share what was typed, so any of them can account for it.
            let (has_begun, has_text) = (attempt.first_seq < self.seq, attempt.has_typed);
            let first_seq = attempt.first_seq;
            let owns_draft = is_draft || has_text && drafts.contains(&first_seq);
            if has_begun && self.matches_any(&operation.cancel) {
                (is_cancel, is_draft_kept) = (true, is_draft_kept || owns_draft);
                continue;
            }
            let Some(advanced) = self.advance(attempt.clone()) else {
                let kept = if has_begun { self.outlast(&attempt, is_harmless) } else { None };
                if let Some(kept) = kept.as_ref().filter(|_| self.event.is(&Gesture::Type)) {
                    is_part = true;
                    // One that began with this typing would take the last draft for the item's name.
                    attempts.retain(|other| (other.operation, other.at) != (kept.operation, kept.at));
                }
                is_draft_kept |= is_draft && kept.is_some();
                keep(attempts, kept);
                continue;
            };
            (is_part, is_draft_kept) = (true, is_draft_kept || owns_draft);
            let mut ended = advanced.clone();
            if self.run_up(&mut ended, self.after).is_none() || ended.at < operation.stages.len() {
                keep(attempts, Some(advanced));
            } else {
                done.push(ended);
            }
        }
        let rank = |it: &Attempt| {
            let operation = &spec.operations[it.operation];
            (Reverse((operation.changes_data(), operation.form().is_none(), it.at)), it.operation)
        };
        done.sort_by_key(rank);
        let mut done = done.into_iter();
        let is_stray = || {
            let last = |it: &'_ Operation| {
                it.patterns()
                    .next_back()
                    .filter(|last| last.target.is_some())
                    .is_some_and(|last| self.matches(last, &Values::default(), it.data))
            };
            spec.operations.iter().any(|operation| operation.changes_data() && last(operation))
        };
        match done.next() {
            // Leaving a field can save it.
            _ if has_draft && !is_draft_kept => Meaning::Unmodelled("typed text was left in a field"),
            Some(done) if done.first_seq == self.seq && self.ends_an_edit() => {
                Meaning::Unmodelled("a tap may only have ended an edit")
            }
            Some(first) => Meaning::Completes(Box::new(first), done.collect()),
            None if is_part || is_cancel || !is_risky && (self.is_filling() || self.leads_to_page()) => {
                Meaning::Harmless
            }
            None if !is_risky && (is_harmless || self.is_idle()) && !is_stray() && !self.may_press() => {
                Meaning::Harmless
            }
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
