//! What differs on the screen after a step since it was last seen, and whether the step alone can have done that.

use tracelode_core::trace::{Flags, Id};

use super::names::Name;
use super::rows::{Fate, Matching, match_rows};
use super::scene::Scene;
use super::topic::Topic;
use super::view::{Item, Row};

/// How many sightings of a screen are followed back.
const MAX_SIGHTINGS: usize = 50;

/// A list of the screen after a step, beside its last sighting.
pub(super) struct Compared<'a> {
    pub old: &'a [Row],
    pub new: &'a [Row],
    pub matching: Matching,
    /// The row of `old` that was acted on.
    pub subject: Option<usize>,
    pub is_cut_off: bool,
    pub is_feed: bool,
}

/// A widget before and after a step.
pub(super) struct Value<'a> {
    pub old: &'a Item,
    pub new: &'a Item,
    /// What its row showed, if it is a cell of the row acted on.
    pub row: Option<Id>,
}

impl<'a> Scene<'a> {
    /// Whether no step from the last sighting up to `end` is known to change a list or widget.
    pub fn is_undisturbed(&self, topic: Topic, end: usize) -> bool {
        self.is_unwritten(topic, self.at - self.detour().len()..end)
    }

    fn is_unwritten(&self, topic: Topic, mut steps: std::ops::Range<usize>) -> bool {
        steps.all(|at| !self.app.writers.contains(&(self.after.place, topic, self.app.deed(at))))
    }

    /// Whether the run had changed it between the app's start and its last sighting.
    pub fn was_written(&self, topic: Topic) -> bool {
        let previous = |scene: &Scene<'a>| {
            let (since, _) = scene.earlier.filter(|&(since, _)| self.app.timeline.steps[since].continues)?;
            self.app.scene(since - 1).filter(|scene| scene.earlier.is_some() && !scene.spans_restart())
        };
        let first = std::iter::successors(previous(self), previous).take(MAX_SIGHTINGS).last();
        first
            .zip(self.earlier)
            .is_some_and(|(first, (_, after))| Scene { after, ..first }.changes().contains(&(topic, true)))
    }

    /// The lists of the screen after the step, those that have just been hidden included.
    pub fn lists(&self) -> Vec<Name> {
        let views = self.earlier.map(|(_, view)| view).into_iter().chain([self.after]);
        let mut lists: Vec<Name> = views.flat_map(|view| &view.lists).map(|list| list.selector).collect();
        lists.sort_unstable();
        lists.dedup();
        lists
    }

    pub fn compare(&self, list: Name) -> Option<Compared<'a>> {
        let (app, (since, earlier)) = (self.app, self.earlier?);
        let (old, new) = app.habits.rows(earlier, list).zip(app.habits.rows(self.after, list))?;
        let is_cut_off = app.habits.is_cut_off(self.after, list) || app.habits.is_cut_off(earlier, list);
        if is_cut_off && (app.is_scrolled(since, list) || app.is_scrolled(self.at, list)) {
            return None;
        }
        let chosen = app.timeline.aimed_row(since).or(self.subject.filter(|subject| subject.step <= since));
        let subject = chosen.filter(|subject| subject.list == list).and_then(|subject| {
            Some(subject.position).filter(|&at| old.get(at).is_some_and(|row| row.content == subject.row.content))
        });
        let is_feed = app.noise.is_feed(list);
        let matching = match_rows(app.names(), old, new, subject, is_cut_off, is_feed);
        Some(Compared { old, new, matching, subject, is_cut_off, is_feed })
    }

    /// The lists of the screen that the step stays on or returns to, if no other step can have added or removed rows.
    pub fn own_lists(&self) -> impl Iterator<Item = (Name, Compared<'a>)> {
        let lists =
            self.lists().into_iter().filter(|&list| self.resumes() && self.is_undisturbed(Topic::Rows(list), self.at));
        lists.filter_map(|list| Some((list, self.compare(list)?)))
    }

    /// For each list and widget, whether it differs from its last sighting.
    pub fn changes(&self) -> Vec<(Topic, bool)> {
        let Some((_, earlier)) = self.earlier else { return Vec::new() };
        let lists = self.lists().into_iter().filter_map(|list| Some((list, self.compare(list)?)));
        let lists = lists.flat_map(|(name, list)| {
            [(Topic::Rows(name), list.has_other_rows()), (Topic::Cells(name), list.has_other_cells())]
        });
        let items = self.after.items.iter().filter(|item| !self.app.noise.is_fleeting(item)).filter_map(|new| {
            let old = earlier.item(new.selector)?;
            Some((Topic::Widget(new.selector), (old.text, old.is_on()) != (new.text, new.is_on())))
        });
        lists.chain(items).collect()
    }

    /// The widgets of the screen that the step stays on or returns to, and the cells of the row acted on.
    pub fn values(&self) -> Vec<Value<'a>> {
        let Some((left, earlier)) = self.resumed() else { return Vec::new() };
        let (app, place) = (self.app, self.after.place);
        // In another mode, all the rest is other data, unless a form has just changed the title.
        let is_renamed = left != self.at && !self.entries().is_empty() && earlier.lists.is_empty();
        let is_comparable = |new: &&Item| {
            app.habits.changes(place, new.selector)
                && !app.noise.is_fleeting(new)
                && (self.resumes()
                    || app.modes.has(place, new.selector)
                    || is_renamed
                    || new.flags.has(Flags::SELECTED)
                    || earlier.item(new.selector).is_some_and(|old| old.flags.has(Flags::SELECTED)))
                && self.is_unwritten(Topic::Widget(new.selector), left..self.at)
        };
        let items = self.after.items.iter().filter(is_comparable);
        let mut values: Vec<Value<'a>> =
            items.filter_map(|new| Some(Value { old: earlier.item(new.selector)?, new, row: None })).collect();
        for (_, list) in self
            .own_lists()
            .filter(|(name, list)| self.is_undisturbed(Topic::Cells(*name), self.at) && list.matching.added.is_empty())
        {
            let Some((old, new)) =
                list.subject.and_then(|at| Some((&list.old[at], &list.new[list.matching.fates[at].position()?])))
            else {
                continue;
            };
            let cells = new.cells.iter().filter(|cell| app.habits.changes(place, cell.selector));
            values.extend(
                cells.filter_map(|new| Some(Value { old: old.cell(new.selector)?, new, row: Some(old.content) })),
            );
        }
        values
    }
}

impl Compared<'_> {
    /// Rows that come to a feed are no change.
    fn has_other_rows(&self) -> bool {
        self.matching.fates.contains(&Fate::Removed) || !self.matching.added.is_empty() && !self.is_feed
    }

    fn has_other_cells(&self) -> bool {
        let fates = &self.matching.fates;
        fates.iter().any(|fate| matches!(fate, Fate::Changed(_)))
            || !fates.iter().filter_map(|fate| fate.position()).is_sorted()
    }
}
