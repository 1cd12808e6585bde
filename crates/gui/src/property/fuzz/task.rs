//! Carries out one operation: which widget gets each of its events, and what is typed.

use tracelode_core::trace::{Direction, Flags, Input};

use super::filling::{self, Part};
use crate::explore::Rng;
use crate::property::Scene;
use crate::property::check::{Model, Values};
use crate::property::names::{Awkward, Name, name, word};
use crate::property::scene::ShownPage;
use crate::property::selector::Variable;
use crate::property::spec::{Gesture, Kind, Operation, Pattern, Spec, Stage, Typing};

const AWKWARD_CHANCE: f64 = 0.4;
/// Against the other awkward names, for an operation that can be refused: that is the likeliest way to a refusal.
const TAKEN_NAME_WEIGHT: f64 = 5.0;
/// The chance of leaving by one of an operation's `cancel` events, before its last event.
const CANCEL_CHANCE: f64 = 0.15;
const MAX_SCROLLS: usize = 4;

#[derive(Default)]
pub(super) struct Task {
    pub operation: usize,
    /// Its next stage.
    at: usize,
    values: Values,
    /// The item to act on or to look for, if there is a choice.
    favourite: Option<Name>,
    has_begun: bool,
    has_corrected: bool,
    scrolls: usize,
    /// What is still to be set in its form, once that is open.
    unfilled: Option<Vec<Part>>,
}

/// What a task works with.
struct TaskContext<'a> {
    spec: &'a Spec,
    operation: &'a Operation,
    model: &'a Model,
    scene: &'a Scene,
    rng: &'a mut Rng,
}

impl Task {
    pub fn new(operation: usize, favourite: Option<Name>) -> Self {
        Task { operation, favourite, ..Task::default() }
    }

    /// The name that its item has afterwards.
    pub fn subject(&self) -> Option<Name> {
        self.values.new.clone().or_else(|| self.values.item.clone())
    }

    /// Begins at the operation's page, if that is open already.
    pub fn skip_to_page(&mut self, operation: &Operation, scene: &Scene) -> bool {
        let open = scene.page.as_ref().filter(|it| it.data == operation.data).map(|it| it.page);
        let is_open = |stage: &Stage| matches!(stage, Stage::Page { page, .. } if Some(*page) == open);
        operation.stages.iter().position(is_open).map(|entry| self.at = entry).is_some()
    }

    /// The next input for its form, or `None` once that is filled.
    fn fill(&mut self, page: &ShownPage, context: &mut TaskContext<'_>) -> Option<Input> {
        let is_new = context.operation.kind == Kind::Create;
        loop {
            let input = match self.unfilled.get_or_insert_with(|| filling::plan(page, is_new, context.rng)).pop()? {
                Part::Name => {
                    let text = context.text(&Typing::Variable(Variable::New), None)?;
                    self.values.set(Variable::New, name(&text));
                    page.name.as_ref().map(|(idx, _)| Input::SetText(*idx, text))
                }
                Part::Field(nth) => {
                    let data = &context.spec.data[page.data];
                    page.fields[nth].as_ref().and_then(|shown| filling::input(data, nth, shown, context.rng))
                }
            };
            let usable =
                |input: &Input| if input.text().is_some() { Flags::ENABLED | Flags::EDITABLE } else { Flags::ENABLED };
            if input.as_ref().is_some_and(|it| it.target().is_some_and(|idx| context.scene.has_flag(idx, usable(it)))) {
                return input;
            }
        }
    }

    /// After a refusal it types anew, once, as a user would.
    fn correct(&mut self, context: &TaskContext<'_>) {
        let TaskContext { spec, operation, model, scene, .. } = *context;
        let is_shown = |&sel: &usize| self.values.hits(spec, sel, operation.data, model, scene).next().is_some();
        if self.at == operation.stages.len() && !self.has_corrected && operation.refused.iter().any(is_shown) {
            let types = |stage: &Stage| match stage {
                Stage::Send { pattern, .. } => pattern.gesture == Gesture::Type,
                Stage::Page { is_filled, .. } => *is_filled,
                Stage::Read(..) => false,
            };
            self.unfilled = None;
            (self.at, self.has_corrected) = (operation.stages.iter().position(types).unwrap_or(self.at), true);
        }
    }

    /// `None` when it is done, or cannot go on.
    pub fn next(&mut self, spec: &Spec, model: &Model, scene: &Scene, rng: &mut Rng) -> Option<Input> {
        let operation = &spec.operations[self.operation];
        let context = &mut TaskContext { spec, operation, model, scene, rng };
        self.correct(context);
        loop {
            let (pattern, is_optional) = match operation.stages.get(self.at)? {
                Stage::Send { pattern, is_optional } => (pattern, *is_optional),
                Stage::Read(sel, variable) => {
                    let text = self.values.hits(spec, *sel, operation.data, model, scene).next()?.text.clone();
                    self.values.set(*variable, text);
                    self.at += 1;
                    continue;
                }
                Stage::Page { page, is_filled } => {
                    let shown = scene.page.as_ref().filter(|it| (it.data, it.page) == (operation.data, *page))?;
                    if let Some(input) = is_filled.then(|| self.fill(shown, context)).flatten() {
                        self.has_begun = true;
                        return Some(input);
                    }
                    self.at += 1;
                    continue;
                }
            };
            let is_last = self.at + 1 == operation.stages.len();
            if self.has_begun
                && is_last
                && context.rng.chance(CANCEL_CHANCE)
                && let Some(cancel) = context.rng.pick(&operation.cancel).and_then(|cancel| self.input(cancel, context))
            {
                self.at += 1;
                return Some(cancel);
            }
            match self.input(pattern, context) {
                Some(input) => {
                    (self.at, self.has_begun) = (self.at + 1, true);
                    return Some(input);
                }
                None if is_optional => self.at += 1,
                None if self.has_begun && self.scrolls < MAX_SCROLLS => {
                    self.scrolls += 1;
                    return Some(Input::Scroll(scene.scrollers().last()?, Direction::Down));
                }
                None => return None,
            }
        }
    }

    fn input(&mut self, pattern: &Pattern, context: &mut TaskContext<'_>) -> Option<Input> {
        let target = match pattern.target {
            Some(sel) => Some(self.widget(sel, &pattern.gesture, context)?),
            None => None,
        };
        Some(match &pattern.gesture {
            Gesture::Tap => Input::Touch(target?),
            Gesture::Hold => Input::LongTouch(target?),
            Gesture::DoubleTap => Input::DoubleTouch(target?),
            Gesture::Scroll(direction) => Input::Scroll(target?, *direction),
            Gesture::Key(key) => Input::Key(key.to_string(), target),
            Gesture::Type => {
                let text = context.text(&pattern.typing, self.favourite.as_ref())?;
                if let Typing::Variable(variable) = pattern.typing {
                    self.values.set(variable, name(&text));
                }
                Input::SetText(target?, text)
            }
        })
    }

    /// Any match will do, but once an item is chosen, one in its row is better.
    fn widget(&mut self, sel: usize, gesture: &Gesture, context: &mut TaskContext<'_>) -> Option<usize> {
        let TaskContext { spec, operation, model, scene, .. } = *context;
        let usable = if *gesture == Gesture::Type { Flags::ENABLED | Flags::EDITABLE } else { Flags::ENABLED };
        let hits = self.values.hits(spec, sel, operation.data, model, scene).map(|hit| hit.idx);
        let mut widgets: Vec<usize> = hits.filter(|&idx| scene.has_flag(idx, usable)).collect();
        let item = |idx: usize| scene.row_around(operation.data, idx).and_then(|row| row.name.clone());
        let wanted = self.values.item.clone().or_else(|| self.favourite.clone());
        if wanted.is_some() && widgets.iter().any(|&idx| item(idx) == wanted) {
            widgets.retain(|&idx| item(idx) == wanted);
        }
        let idx = *context.rng.pick(&widgets)?;
        self.values.item = self.values.item.take().or_else(|| item(idx));
        Some(idx)
    }
}

impl TaskContext<'_> {
    fn text(&mut self, typing: &Typing, favourite: Option<&Name>) -> Option<String> {
        let names: Vec<&Name> = self.model.names(self.operation.data).collect();
        let favourite = names.iter().find(|&&name| Some(name) == favourite);
        let (known, word) = (favourite.or_else(|| self.rng.pick(&names)).map(|name| &***name), word(self.rng));
        Some(match typing {
            Typing::Given(text) => text.clone(),
            Typing::Anything => word,
            Typing::Field(nth) => filling::text(&self.spec.data[self.operation.data], *nth, self.rng),
            Typing::Variable(Variable::Item | Variable::Any) => known?.to_owned(),
            Typing::Variable(Variable::Query) => {
                let matches = &self.operation.matches;
                let field = if matches.is_empty() { None } else { matches[self.rng.below(matches.len())] };
                let value =
                    field.zip(known).and_then(|(field, item)| self.model.value(self.operation.data, item, field));
                let letters: Vec<char> = value.or(known).unwrap_or(&word).chars().collect();
                let start = self.rng.below(letters.len().div_ceil(2).max(1));
                let piece = || letters.iter().skip(start).take(3).collect::<String>().trim().to_owned();
                if self.rng.chance(0.5) { piece() } else { letters.iter().collect() }
            }
            Typing::Variable(Variable::New) => {
                let kinds = self.spec.data[self.operation.data].awkward.iter().copied();
                // Without a rule for it, a blank name could not be judged.
                let kinds: Vec<Awkward> =
                    kinds.filter(|it| *it != Awkward::Blank || self.operation.blank.is_some()).collect();
                let is_refusable = !self.operation.refused.is_empty();
                let weight = |kind| if is_refusable && kind == Awkward::Duplicate { TAKEN_NAME_WEIGHT } else { 1.0 };
                let kind = self.rng.weighted(kinds.into_iter().map(|kind| (kind, weight(kind))));
                match kind.filter(|_| self.rng.chance(AWKWARD_CHANCE)) {
                    Some(kind) => kind.text(&word, known, self.rng),
                    None => word,
                }
            }
        })
    }
}
