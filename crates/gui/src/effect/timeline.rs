//! The steps of an app in order, and what each can be compared with.

use super::names::{Name, Names};
use super::view::{Parts, Row, View};
use crate::anomaly::Shown;

/// How many steps back a screen's last sighting may lie.
const MAX_ABSENCE: usize = 40;
/// A row stays the one acted on for this many steps on its own screen, as under a menu and a confirmation.
const MAX_DIALOG_STEPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Type,
    Back,
    Launch,
    Scroll,
    /// The keys for undo and redo.
    Rewind,
    Other,
}

impl Kind {
    /// From the columns of `steps`.
    pub fn of(kind: &str, detail: Option<&str>, starts_app: bool) -> Self {
        match (kind, detail) {
            _ if starts_app => Kind::Launch,
            ("set_text", _) => Kind::Type,
            ("key", Some("BACK")) => Kind::Back,
            ("key", Some("CTRL+Z" | "CTRL+Y" | "CTRL+SHIFT+Z")) => Kind::Rewind,
            ("scroll" | "swipe", _) => Kind::Scroll,
            _ => Kind::Other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub run: Name,
    pub seq: i32,
    /// Empty if it is not known.
    pub event: Name,
    pub kind: Kind,
    /// The target's selector and label, and its place in the layout.
    pub selector: Name,
    pub label: Name,
    pub target: Option<u32>,
    /// The event in words.
    pub words: Name,
    pub typed: Name,
    /// As [`Timeline::add_screen`] numbered them.
    pub before: Option<u32>,
    pub after: Option<u32>,
    /// Whether nothing is missing between the step before and this one.
    pub continues: bool,
    /// The finding of another oracle that it shows, if any.
    pub flagged: Option<PriorFinding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PriorFinding {
    Crash(Name),
    Vote(Name),
}

#[derive(Default)]
pub struct Timeline {
    pub names: Names,
    pub(super) views: Vec<View>,
    parts: Parts,
    /// By run and position.
    pub steps: Vec<Step>,
}

/// The row that a step, or the steps leading to it, acted on.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub list: Name,
    pub row: &'a Row,
    pub position: usize,
    /// The step that chose it.
    pub step: usize,
}

impl Timeline {
    /// Returns the screen's number, and the bytes that it takes.
    pub fn add_screen(&mut self, shown: &Shown) -> (u32, usize) {
        let held = self.names.bytes + self.parts.bytes();
        let view = View::of(shown, &mut self.names, &mut self.parts);
        let bytes = size_of::<View>() + self.names.bytes + self.parts.bytes() - held;
        self.views.push(view);
        (self.views.len() as u32 - 1, bytes)
    }

    pub(super) fn before(&self, at: usize) -> Option<&View> {
        self.steps[at].before.map(|view| &self.views[view as usize])
    }

    pub(super) fn after(&self, at: usize) -> Option<&View> {
        self.steps[at].after.map(|view| &self.views[view as usize])
    }

    /// This step and the unbroken ones before it, latest first.
    pub(super) fn back_from(&self, at: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        std::iter::successors(Some(at), |&at| at.checked_sub(1).filter(|_| self.steps[at].continues))
    }

    /// The screen that the next step found, if it changed by itself.
    pub(super) fn later(&self, at: usize) -> Option<u32> {
        let next = self.steps.get(at + 1).filter(|next| next.continues)?;
        next.before.filter(|_| self.steps[at].after.is_some() && next.before != self.steps[at].after)
    }

    /// The latest step, this one included, that began on a screen which `fits`.
    pub(super) fn last_on(&self, at: usize, fits: impl Fn(&View) -> bool) -> Option<usize> {
        self.back_from(at).take(MAX_ABSENCE).find(|&earlier| self.before(earlier).is_some_and(&fits))
    }

    pub(super) fn aimed_row(&self, step: usize) -> Option<Subject<'_>> {
        let (list, position) = self.before(step)?.row_at(self.steps[step].target?)?;
        Some(Subject { list: list.selector, row: &list.rows[position], position, step })
    }

    /// The row that brought up the control which the step uses, as a menu over its list or a pane beside it.
    pub(super) fn row_beneath(&self, at: usize) -> Option<Subject<'_>> {
        let steps =
            self.back_from(at).take(1 + MAX_DIALOG_STEPS).take_while(|&step| self.steps[step].kind != Kind::Launch);
        let subject = steps.skip(1).find_map(|step| self.aimed_row(step))?;
        // Once the user is back among the list's own controls, the row is no longer what they act on.
        let home = self.before(subject.step)?;
        let is_beside = |step: usize| {
            self.before(step).is_some_and(|view| view.place == home.place && view.list(subject.list).is_some())
                && home.item(self.steps[step].selector).is_none()
                && self.steps[step].target.is_some()
        };
        (subject.step + 1..=at).all(is_beside).then_some(subject)
    }
}
