//! A screen as the laws read it: its lists, its fields, and the counts that it states.

mod count;
mod field;
mod list;
mod pager;

use std::cell::OnceCell;
use std::ops::Range;

use itertools::Itertools;
use tracelode_core::text::collapsed;
use tracelode_core::trace::{Capture, Flags, Id, Screen, Widget, short_id};
use tracelode_core::words::{Meaning, Meanings, Words};

pub use self::count::Count;
pub use self::field::{Field, Value};
pub use self::list::{Cell, List, Row};
pub use self::pager::Pager;

/// Each part is worked out when it is first asked for.
pub struct View {
    pub capture: Capture,
    lists: OnceCell<Vec<List>>,
    fields: OnceCell<Vec<Field>>,
    counts: OnceCell<Vec<Count>>,
    pagers: OnceCell<Vec<Pager>>,
    content: OnceCell<Vec<(usize, Id)>>,
}

impl View {
    pub fn new(capture: Capture) -> Self {
        let (lists, fields, counts, pagers, content) = Default::default();
        View { capture, lists, fields, counts, pagers, content }
    }

    pub fn screen(&self) -> Screen<'_> {
        self.capture.layout.screen()
    }

    pub fn widgets(&self) -> &[Widget] {
        self.capture.layout.widgets()
    }

    pub fn subtree(&self, idx: usize) -> Range<usize> {
        idx..self.capture.layout.end(idx)
    }

    pub fn class(&self, idx: usize) -> &str {
        self.widgets()[idx].class.as_deref().unwrap_or_default()
    }

    pub fn has(&self, idx: usize, flags: Flags) -> bool {
        self.widgets()[idx].flags.has(flags)
    }

    pub fn selector(&self, idx: usize) -> &str {
        &self.screen().selectors()[idx]
    }

    pub fn has_selector(&self, selector: &str) -> bool {
        self.screen().selectors().iter().any(|it| it == selector)
    }

    pub fn has_route_of(&self, other: &View) -> bool {
        self.capture.activity == other.capture.activity
    }

    /// Whether only the focus differs.
    pub fn is_same(&self, other: &View) -> bool {
        let unfocused = |widget: &Widget| widget.flags | Flags::FOCUSED;
        let is_same = |(a, b): (&Widget, &Widget)| {
            (&a.text, &a.description, a.bounds, unfocused(a)) == (&b.text, &b.description, b.bounds, unfocused(b))
        };
        self.has_route_of(other)
            && self.widgets().len() == other.widgets().len()
            && self.widgets().iter().zip(other.widgets()).all(is_same)
    }

    /// The texts in a widget, or else the descriptions of its icons.
    pub fn text(&self, idx: usize) -> String {
        let shown = || self.subtree(idx).filter(|&at| self.screen().is_shown(at) && self.class(at) != "option");
        let joined = |of: fn(&Widget) -> Option<&str>| {
            shown().filter_map(|at| of(&self.widgets()[at])).flat_map(str::split_whitespace).join(" ")
        };
        Some(joined(|it| it.text.as_deref()))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| joined(|it| it.description.as_deref()))
    }

    /// What the words in a widget's caption and id mean.
    pub fn says(&self, idx: usize) -> Meanings {
        let (words, widget) = (Words::in_use(), &self.widgets()[idx]);
        let caption = if self.screen().is_field(idx) { String::new() } else { self.text(idx) };
        let names = [Some(caption.as_str()), widget.description.as_deref(), widget.id().map(short_id)];
        names.into_iter().flatten().fold(Meanings::default(), |all, name| all | words.within(name))
    }

    /// The widgets that show a text or a tick, each with a hash of that. Passing notices are left out.
    pub fn content(&self) -> &[(usize, Id)] {
        self.content.get_or_init(|| {
            let screen = self.screen();
            let piece = |(idx, widget): (usize, &Widget)| {
                let text = widget.text.as_deref().unwrap_or_default().trim();
                let is_content = !text.is_empty() || widget.flags.has(Flags::CHECKABLE);
                (is_content && screen.is_shown(idx) && screen.notice(idx).is_none())
                    .then(|| (idx, Id::of(text).then(widget.flags.has(Flags::CHECKED).into())))
            };
            self.widgets().iter().enumerate().filter_map(piece).collect()
        })
    }

    pub fn has_content_of(&self, other: &View) -> bool {
        self.has_route_of(other) && self.content().iter().map(|it| it.1).eq(other.content().iter().map(|it| it.1))
    }

    /// How many widgets other than fields have just this caption.
    pub fn times_shown(&self, text: &str) -> usize {
        let has_text = |&idx: &usize| self.widgets()[idx].caption().is_some_and(|it| collapsed(it) == text);
        (0..self.widgets().len())
            .filter(has_text)
            .filter(|&idx| self.screen().is_shown(idx) && !self.screen().is_field(idx))
            .count()
    }

    /// Whether a widget is in a list that is marked as one.
    pub fn is_listed(&self, idx: usize) -> bool {
        self.screen().upwards(idx).any(|at| self.screen().is_list(at))
    }

    /// Whether a widget is in a block of code or a console, or is a field for a long text.
    pub fn is_verbatim(&self, idx: usize) -> bool {
        let is_code = |at: usize| self.screen().meanings(at).has(Meaning::Code);
        self.screen().upwards(idx).any(|at| matches!(self.class(at), "pre" | "code" | "textarea") || is_code(at))
    }

    /// Its selector or, in a row, that of the list, since one fault shows in all columns.
    pub fn site(&self, idx: usize) -> &str {
        self.selector(self.screen().row_around(idx).and_then(|row| self.widgets()[row].parent).unwrap_or(idx))
    }

    /// Whether a list scrolls by itself, so that it may have only the rows in sight.
    pub fn may_hide_rows(&self, list: &List) -> bool {
        let bottom = |idx: usize| self.widgets()[idx].bounds[3];
        let last = list.rows.last().map_or(list.idx, |row| row.idx);
        let mut holders = self.screen().upwards(list.idx).filter(|&at| self.widgets()[at].parent.is_some());
        holders.any(|at| self.has(at, Flags::SCROLLABLE) && bottom(last) >= bottom(at))
    }

    pub fn pagers(&self) -> &[Pager] {
        self.pagers.get_or_init(|| pager::all(self))
    }

    pub fn is_page_number(&self, idx: usize) -> bool {
        self.pagers().iter().flat_map(|pager| &pager.numbers).any(|&(item, _)| self.subtree(item).contains(&idx))
    }

    pub fn lists(&self) -> &[List] {
        self.lists.get_or_init(|| list::all(self))
    }

    /// The table with named columns that has the most rows.
    pub fn table(&self) -> Option<&List> {
        self.lists().iter().filter(|list| !list.headers.is_empty()).max_by_key(|list| list.rows.len())
    }

    pub fn fields(&self) -> &[Field] {
        self.fields.get_or_init(|| field::all(self))
    }

    pub fn field(&self, key: Id) -> Option<&Field> {
        self.fields().iter().find(|field| field.key == key)
    }

    /// The field that a widget is, or is an option of.
    pub fn field_around(&self, idx: usize) -> Option<&Field> {
        self.fields().iter().find(|field| self.subtree(field.idx).contains(&idx))
    }

    /// The one nearest to the table, since a menu may have its own.
    pub fn search_field(&self) -> Option<&Field> {
        let around = |field: &Field| self.common_ancestor(field.idx, self.table()?.idx);
        // One in a header filters only its column.
        let is_outside = |field: &Field| self.screen().upwards(field.idx).all(|idx| self.class(idx) != "th");
        let searches = self.fields().iter().rev().filter(|field| field.is_search);
        searches.max_by_key(|field| (is_outside(field), around(field)))
    }

    pub fn counts(&self) -> &[Count] {
        self.counts.get_or_init(|| count::all(self))
    }

    /// How many rows the screen says that there are over all pages, if it says just one number.
    pub fn total(&self) -> Option<&Count> {
        let stated = || self.counts().iter().filter(|count| count.is_stated);
        stated().next().filter(|_| stated().map(|count| count.total).all_equal())
    }

    /// Whether two widgets are in different columns of the page.
    pub fn are_side_by_side(&self, a: usize, b: usize) -> bool {
        let around = self.common_ancestor(a, b);
        let part = |idx: usize| self.screen().upwards(idx).find(|&at| self.widgets()[at].parent == around);
        let Some(parts) = part(a).zip(part(b)) else { return false };
        let ([left, top, right, bottom], [x1, y1, x2, y2]) =
            (self.widgets()[parts.0].bounds, self.widgets()[parts.1].bounds);
        (right <= x1 || x2 <= left) && top < y2 && y1 < bottom
    }

    /// The innermost widget around both.
    pub fn common_ancestor(&self, a: usize, b: usize) -> Option<usize> {
        self.screen().upwards(a).find(|&at| self.subtree(at).contains(&b))
    }
}

/// A name in the form in which labels, ids and headers are compared: `Due date:` as `duedate`.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
