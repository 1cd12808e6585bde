//! One step with all that it is judged against.

use tracelode_core::words::{Meaning, Words};

use super::app::{App, Outcome};
use super::condition::Act;
use super::names::Name;
use super::timeline::{Kind, PriorFinding, Step, Subject};
use super::view::{Item, View};

/// How many steps back a field's text may have been typed.
const MAX_TYPING_AGE: usize = 30;

pub(super) struct Scene<'a> {
    pub app: &'a App<'a>,
    pub at: usize,
    pub step: &'a Step,
    pub before: &'a View,
    /// The outcome once it had loaded.
    pub after: &'a View,
    /// The screen `after` as it was last seen in the same mode, and the step that began on it: this one, if it stays.
    pub earlier: Option<(usize, &'a View)>,
    pub subject: Option<Subject<'a>>,
    pub is_inert: bool,
}

impl<'a> Scene<'a> {
    pub fn act(&self, at: usize) -> Act {
        self.app.acts[at]
    }

    /// The steps since the screen after this one was last seen, without this one.
    pub fn detour(&self) -> &'a [Step] {
        &self.app.timeline.steps[self.earlier.map_or(self.at, |(step, _)| step)..self.at]
    }

    /// If the step stays on its screen or returns to one beneath: the step that left that, and how it looked.
    pub fn resumed(&self) -> Option<(usize, &'a View)> {
        let left = self.app.route[self.at].resumes? as usize;
        Some((left, self.app.timeline.before(left)?))
    }

    pub fn stays(&self) -> bool {
        self.resumed().is_some_and(|(left, _)| left == self.at)
    }

    /// Whether it closes a screen or dialog.
    pub fn returns(&self) -> bool {
        self.resumed().is_some() && !self.stays()
    }

    /// Whether it stays or returns, and finds the screen in the same mode.
    pub fn resumes(&self) -> bool {
        self.earlier.zip(self.resumed()).is_some_and(|((since, _), (left, _))| since >= left)
    }

    /// Whether noise may account for the outcome.
    pub fn is_disturbed(&self) -> bool {
        let noise = &self.app.noise;
        // A click elsewhere may only close a row's editor.
        let mut edited = self.before.lists.iter().flat_map(|list| &list.rows).filter(|row| row.has_field());
        let leaves_editor = edited.next().is_some_and(|row| {
            edited.next().is_none()
                && self.step.target.is_some_and(|idx| !row.span.contains(&idx))
                && !self.after.everything().any(|item| row.cells.contains(item) && item.is_field())
        });
        leaves_editor || noise.has_pop_up(self.before) || noise.has_pop_up(self.after) || noise.is_loading(self.before)
    }

    pub fn has_crashed(&self) -> bool {
        matches!(self.step.flagged, Some(PriorFinding::Crash(_)))
    }

    /// Whether the step is aimed at a row of data, and not at a tab or a menu's entry.
    pub fn opens_record(&self) -> bool {
        self.subject.is_some_and(|subject| subject.step == self.at && !subject.row.is_caption())
    }

    pub fn label_means(&self, meaning: Meaning) -> bool {
        Words::in_use().of_whole(&self.app.names()[self.step.label]).has(meaning)
    }

    /// Whether the step is the key Back, or a control that says so.
    pub fn goes_back(&self) -> bool {
        self.step.kind == Kind::Back || self.label_means(Meaning::Back)
    }

    pub fn spans_restart(&self) -> bool {
        self.detour().iter().chain([self.step]).any(|step| step.kind == Kind::Launch)
    }

    /// Whether all that the step did was to put up a message.
    pub fn is_refused(&self) -> bool {
        let Scene { before, after, app, .. } = *self;
        let is_message = |item: &Item| !item.is_control && app.habits.is_message(after.place, item.selector);
        let lasting =
            |view: &'a View| view.items.iter().filter(|item| !app.noise.is_fleeting(item) && !is_message(item));
        let rows = |view: &'a View| view.lists.iter().flat_map(|list| &list.rows).map(|row| row.content);
        before.route == after.route && lasting(before).eq(lasting(after)) && rows(before).eq(rows(after))
    }

    pub fn target_before(&self) -> Option<&'a Item> {
        match self.subject.filter(|subject| subject.step == self.at) {
            Some(subject) => subject.row.cell(self.step.selector),
            None => self.before.item(self.step.selector),
        }
    }

    /// The control that was used, if it is still there and says the same.
    pub fn target_after(&self) -> Option<&'a Item> {
        let old = self.target_before().filter(|_| self.stays())?;
        let mut twins = self.after.everything().filter(|item| (item.selector, item.text) == (old.selector, old.text));
        twins.next().filter(|new| {
            twins.next().is_none() && (new.text != Name::EMPTY || self.after.item(new.selector).is_some())
        })
    }

    /// The fields of the screen before that still hold what the user typed.
    pub fn entries(&self) -> Vec<&'a Item> {
        let timeline = self.app.timeline;
        let was_typed = |field: &&Item| {
            let mut steps = timeline.back_from(self.at).skip(1).take(MAX_TYPING_AGE).map(|at| &timeline.steps[at]);
            let last = steps.find(|step| step.kind == Kind::Type && step.selector == field.selector);
            last.is_some_and(|step| step.typed == field.text)
        };
        self.before.everything().filter(|item| item.is_field() && item.text != Name::EMPTY).filter(was_typed).collect()
    }
}

impl<'a> App<'a> {
    /// `None` if a screen was not saved.
    pub fn scene(&'a self, at: usize) -> Option<Scene<'a>> {
        let (timeline, Outcome { view, since, is_inert }) = (self.timeline, self.outcomes[at]?);
        Some(Scene {
            app: self,
            at,
            step: &timeline.steps[at],
            before: timeline.before(at)?,
            after: &timeline.views[view as usize],
            earlier: since.and_then(|step| Some((step as usize, timeline.before(step as usize)?))),
            subject: self.subject(at),
            is_inert,
        })
    }

    pub fn scenes(&'a self, steps: &[usize]) -> Vec<Scene<'a>> {
        steps.iter().filter_map(|&at| self.scene(at)).collect()
    }
}
