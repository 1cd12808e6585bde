//! The last few steps of a run, and the edits that are not yet submitted.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::{Flags, Id, Input, Region, label, widget_name};

use crate::act::Act;
use crate::view::{Field, Value, View};

/// The longest look back is from an undo, over a confirmation and a menu entry, to the step that opened the menu.
const LENGTH: usize = 4;

pub(crate) struct Turn {
    pub act: Act,
    pub input: Option<Input>,
    /// The widget of `before` that received it.
    pub target: Option<usize>,
    pub before: Rc<View>,
    pub after: Rc<View>,
    /// The fields that it submitted or cancelled.
    pub form: Vec<Entry>,
    /// Whether the rows before it may not be those that the app has for what the page asks. A text may have been waiting in
    /// a field, or the page may have come from the browser's history.
    pub was_outdated: bool,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub field: Field,
    /// What it held before the user's edits.
    pub original: Value,
}

impl Entry {
    pub fn is_edited(&self) -> bool {
        self.field.value != self.original
    }
}

impl Turn {
    pub fn has_stayed(&self) -> bool {
        self.before.has_route_of(&self.after)
    }

    /// Whether it ended in the app, and started nothing that is still loading. Some apps always show an indicator.
    pub fn is_settled(&self) -> bool {
        self.after.capture.in_app
            && self.after.screen().indicators().count() <= self.before.screen().indicators().count()
    }

    pub fn has_effect(&self) -> bool {
        !self.before.is_same(&self.after)
    }

    /// Whether it only goes to another page of the same list.
    pub fn turns_page(&self) -> bool {
        matches!(self.act, Act::Next | Act::Previous | Act::Page) && self.has_stayed() && !self.was_outdated
    }

    /// The texts that it brought up, with their widgets.
    pub fn new_texts(&self) -> impl Iterator<Item = (usize, &str)> {
        let is_same_page = self.has_stayed() && self.act != Act::Launch;
        let old = FxHashSet::from_iter(self.before.content().iter().filter(|_| is_same_page).map(|it| it.1));
        let new = self.after.content().iter().filter(move |(_, text)| !old.contains(text));
        new.filter_map(|&(idx, _)| Some((idx, self.after.widgets()[idx].text.as_deref()?)))
    }

    /// Its target for people, or the key that it pressed.
    pub fn control(&self) -> String {
        match (self.input.as_ref(), self.target) {
            (Some(Input::Key(key, _)), _) => format!("key {key}"),
            (_, Some(idx)) => {
                let widget = &self.before.widgets()[idx];
                widget_name(widget.class.as_deref(), widget.id(), label(&self.before.capture.layout, idx))
            }
            _ => "step".into(),
        }
    }

    /// Its target as the site of a check.
    pub fn site(&self) -> &str {
        match (self.input.as_ref(), self.target) {
            (Some(Input::Key(key, _)), _) => key,
            (_, target) => target.map_or("", |idx| self.before.selector(idx)),
        }
    }

    /// Whether it submits a search or filter, and no record.
    pub fn is_query(&self) -> bool {
        self.act == Act::Submit && self.form.iter().any(|entry| entry.field.is_search)
    }

    /// Whether it brought up the target of the next turn, as the button of a menu or dialog does.
    pub fn has_opened(&self, next: &Turn) -> bool {
        self.has_stayed() && next.target.is_some_and(|idx| !self.before.has_selector(next.before.selector(idx)))
    }
}

#[derive(Default)]
pub(crate) struct Trail {
    turns: VecDeque<Turn>,
    /// What each edited field held at first.
    originals: FxHashMap<Id, Value>,
    /// Whether the user has scrolled on this page. A phone shows only the rows in sight.
    pub has_scrolled: bool,
    /// Whether the page is as the browser's history kept it, which may be from before a write.
    pub is_from_history: bool,
}

impl Trail {
    /// The turn that is being checked.
    pub fn now(&self) -> &Turn {
        &self.turns[self.turns.len() - 1]
    }

    /// The turn that came so many before it.
    pub fn ago(&self, turns: usize) -> Option<&Turn> {
        self.turns.iter().rev().nth(turns)
    }

    /// The screen before the menu or dialog in which the turn so many ago was made, or else that turn's own.
    pub fn origin(&self, turns: usize) -> Option<&View> {
        let turn = self.ago(turns)?;
        let screen = turn.before.screen();
        let regions = |idx: usize| [Region::Menu, Region::Dialog].map(|region| screen.region_around(idx, region));
        if turn.target.is_none_or(|idx| regions(idx) == [None, None]) {
            return Some(&turn.before);
        }
        let earlier = self.turns.iter().rev().skip(turns + 1);
        let mut openers = earlier.take_while(|it| matches!(it.act, Act::Click | Act::Look | Act::Destroy));
        match openers.find(|opener| opener.has_opened(turn)) {
            Some(opener) => Some(&opener.before),
            // A toolbar is always there.
            None => turn.after.has_selector(turn.site()).then_some(&turn.before),
        }
    }

    pub fn is_edited(&self, field: &Field) -> bool {
        self.originals.get(&field.key).is_some_and(|original| *original != field.value)
    }

    pub fn push(&mut self, input: Option<Input>, before: Rc<View>, after: Rc<View>) {
        let act = input.as_ref().map_or(Act::Other, |input| Act::of(input, &before));
        // The browser has an undo of its own for what was typed.
        let is_typing = || {
            let is_focused = |view: &View| view.fields().iter().any(|field| view.has(field.idx, Flags::FOCUSED));
            let [old, new] = [&before, &after].map(|view| view.search_field().map(|field| &field.value));
            is_focused(&before) || is_focused(&after) || old != new
        };
        let is_key = matches!(input, Some(Input::Key(..)));
        let act = if matches!(act, Act::Undo | Act::Redo) && is_key && is_typing() { Act::Other } else { act };
        let act = if act == Act::Click && has_turned_page(&before, &after) { Act::Page } else { act };
        let is_unsent = |field: &Field| !matches!(field.value, Value::Switch(_)) && self.is_edited(field);
        let was_outdated = self.is_from_history || before.fields().iter().any(is_unsent);
        let has_same_rows = before.table().zip(after.table()).map(|(old, new)| old.has_rows_of(new));
        self.is_from_history =
            act == Act::Back || self.is_from_history && before.has_route_of(&after) && has_same_rows != Some(false);
        let is_scroll = matches!(input, Some(Input::Scroll(..) | Input::Swipe(..)));
        self.has_scrolled = (self.has_scrolled || is_scroll) && before.has_route_of(&after);
        let aimed = input.as_ref().and_then(|input| Some((input.target()?, input.kind())));
        let target = aimed.filter(|(idx, _)| *idx < before.widgets().len());
        let target = target.map(|(idx, kind)| before.screen().receiver(idx, kind));
        if let Some(field) = target.and_then(|idx| before.field_around(idx)) {
            self.originals.entry(field.key).or_insert_with(|| field.value.clone());
        }
        let form = if matches!(act, Act::Submit | Act::Cancel) { self.form(&before, target) } else { Vec::new() };
        // Enter submits only some forms, whereas a button that saves may leave the screen as it was.
        let has_submitted = act == Act::Submit && !(is_key && before.is_same(&after));
        if !before.has_route_of(&after) || matches!(act, Act::Launch | Act::Back) {
            self.originals.clear();
        } else if has_submitted {
            form.iter().for_each(|entry| _ = self.originals.remove(&entry.field.key));
        }
        // An edit is over once the app has removed or rewritten its field.
        let edited = target.and_then(|idx| before.field_around(idx)).map(|field| field.key);
        // A field that changes the table at once has been sent.
        let is_outside = |idx: usize| before.table().is_some_and(|table| !before.subtree(table.idx).contains(&idx));
        let is_live = target.is_some_and(is_outside) && has_same_rows == Some(false);
        self.originals.retain(|&key, _| {
            let value = |view: &View| view.field(key).map(|field| field.value.clone());
            value(&after).is_some() && if edited == Some(key) { !is_live } else { value(&before) == value(&after) }
        });
        // What the app did by itself in between cannot be put down to a step.
        if self.turns.back().is_some_and(|last| !last.after.has_content_of(&before)) {
            self.turns.clear();
        } else if self.turns.len() == LENGTH {
            self.turns.pop_front();
        }
        self.turns.push_back(Turn { act, input, target, before, after, form, was_outdated });
    }

    /// The fields of the form or dialog around a button, or else the nearest ones.
    fn form(&self, view: &View, button: Option<usize>) -> Vec<Entry> {
        let Some(button) = button else { return Vec::new() };
        let within = |idx: usize| view.fields().iter().filter(move |field| view.subtree(idx).contains(&field.idx));
        let region = [Region::Form, Region::Dialog].into_iter().find_map(|it| view.screen().region_around(button, it));
        let scope = region.or_else(|| view.screen().upwards(button).find(|&idx| within(idx).next().is_some()));
        let entry = |field: &Field| Entry {
            original: self.originals.get(&field.key).unwrap_or(&field.value).clone(),
            field: field.clone(),
        };
        scope.into_iter().flat_map(within).map(entry).collect()
    }
}

/// Whether the stated range has moved clear of the old one. A new filter or size of page begins with the first row or
/// keeps some.
fn has_turned_page(before: &View, after: &View) -> bool {
    let totals = before.total().zip(after.total()).filter(|(old, new)| old.total == new.total);
    let ranges = totals.and_then(|(old, new)| old.range.zip(new.range));
    ranges.is_some_and(|(old, new)| before.has_route_of(after) && new.0 > 1 && (new.0 > old.1 || new.1 < old.0))
}
