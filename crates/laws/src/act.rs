//! What a step means to the user.

use tracelode_core::trace::{Flags, Input, Region};
use tracelode_core::words::{Meaning, Meanings};

use crate::view::{Value, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Launch,
    Back,
    /// Scrolls, points, or puts the focus in a field.
    Look,
    /// Types into a field, or chooses one of its options.
    Edit,
    Toggle,
    Submit,
    Cancel,
    Create,
    Duplicate,
    Destroy,
    Undo,
    Redo,
    /// Clicks the header of this column of the screen's table.
    Sort(usize),
    Previous,
    Next,
    /// Goes to a page by its number, or by a button that says nothing.
    Page,
    /// Any other click.
    Click,
    Other,
}

impl Act {
    pub fn of(input: &Input, view: &View) -> Act {
        if input.target().is_some_and(|idx| idx >= view.widgets().len()) {
            return Act::Other;
        }
        match *input {
            Input::Launch => Act::Launch,
            Input::Scroll(..) | Input::Swipe(..) | Input::Hover(_) => Act::Look,
            Input::SetText(..) => Act::Edit,
            Input::Touch(idx) => Act::of_touch(view.screen().receiver(idx, input.kind()), view),
            Input::Key(ref key, field) => match key.as_str() {
                "BACK" => Act::Back,
                "ESCAPE" => Act::Cancel,
                "CTRL+Z" => Act::Undo,
                "CTRL+Y" | "CTRL+SHIFT+Z" => Act::Redo,
                "ENTER" if field.is_some_and(|idx| view.class(idx) != "textarea") => Act::Submit,
                _ => Act::Other,
            },
            _ => Act::Other,
        }
    }

    fn of_touch(idx: usize, view: &View) -> Act {
        if let Some(field) = view.field_around(idx) {
            return match field.value {
                Value::Switch(_) => Act::Toggle,
                _ if field.idx == idx => Act::Look,
                _ => Act::Edit,
            };
        }
        let (screen, text) = (view.screen(), view.text(idx));
        let column = view.table().and_then(|table| table.column_at(view, idx));
        let is_data = text.split(' ').count() > MAX_CAPTION_WORDS;
        let meanings = if is_data { Meanings::default() } else { view.says(idx) };
        let says = |meaning| meanings.has(meaning);
        let is_in_form = [Region::Form, Region::Dialog].iter().any(|&it| screen.region_around(idx, it).is_some());
        let may_submit = view.class(idx) != "a" && !view.fields().is_empty();
        let is_title = |at: usize| view.widgets()[at].text.is_some() && view.field_around(at).is_none();
        match column {
            Some(column) if view.subtree(idx).any(is_title) || says(Meaning::Sort) => Act::Sort(column),
            _ if says(Meaning::Redo) => Act::Redo,
            _ if says(Meaning::Undo) => Act::Undo,
            // Clearing a filter deletes nothing.
            _ if says(Meaning::Destroy) && says(Meaning::Search) => Act::Click,
            _ if says(Meaning::Destroy) => Act::Destroy,
            _ if says(Meaning::Cancel) => Act::Cancel,
            _ if says(Meaning::Duplicate) => Act::Duplicate,
            _ if says(Meaning::Previous) || ["‹", "<", "←"].contains(&text.as_str()) => Act::Previous,
            _ if says(Meaning::Next) && !is_in_form || ["›", ">", "→"].contains(&text.as_str()) => Act::Next,
            _ if says(Meaning::Create) && !is_in_form => Act::Create,
            _ if may_submit && (says(Meaning::Submit) || says(Meaning::Search)) => Act::Submit,
            _ if view.is_page_number(idx) => Act::Page,
            _ => Act::Click,
        }
    }

    /// Whether it only shows other rows of the same list.
    pub fn is_browsing(self) -> bool {
        matches!(self, Act::Sort(_) | Act::Previous | Act::Next | Act::Page)
    }

    /// Whether it may change the app's data.
    pub fn may_write(self) -> bool {
        use Act::*;
        matches!(self, Submit | Create | Duplicate | Destroy | Undo | Redo | Other)
    }
}

/// A longer text is data or prose, and a word in it does not say what a click does.
const MAX_CAPTION_WORDS: usize = 5;

/// Whether the screen's rows may be only one page of many.
pub(crate) fn is_paged(view: &View) -> bool {
    !view.pagers().is_empty() || offers(view, Act::Next)
}

/// Whether an enabled control outside the table's rows means this.
pub(crate) fn offers(view: &View, act: Act) -> bool {
    let is_in_rows = |idx: usize| view.table().is_some_and(|table| view.subtree(table.idx).contains(&idx));
    let is_offered = |&idx: &usize| view.has(idx, Flags::CLICKABLE | Flags::ENABLED) && !is_in_rows(idx);
    (0..view.widgets().len()).filter(is_offered).any(|idx| Act::of_touch(idx, view) == act)
}
