//! Finds the form around a widget: what there is to fill in, and how it is submitted.

use tracelode_core::trace::{Action, Flags, Id, Region, label, quoted, short_class};
use tracelode_core::words::Meaning;

use super::field::{Wanted, wanted};
use super::screen::ScreenControls;

/// A longer caption describes a tool, as "Apply bold formatting to the selection" does.
const MAX_SUBMIT_WORDS: usize = 4;

/// A widget by its selector and its place among those that share it, since typing can move it in the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub selector: Id,
    nth: usize,
}

impl Place {
    pub fn of(controls: &ScreenControls, idx: usize) -> Self {
        let selectors = controls.screen().selectors();
        Place {
            selector: Id::of(&selectors[idx]),
            nth: selectors[..idx].iter().filter(|it| **it == selectors[idx]).count(),
        }
    }

    pub fn find(self, controls: &ScreenControls) -> Option<usize> {
        let selectors = controls.screen().selectors().iter().enumerate();
        selectors.filter(|(_, selector)| Id::of(selector) == self.selector).nth(self.nth).map(|(idx, _)| idx)
    }
}

/// Something that holds one of a form's values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    Text,
    /// Its options are its children.
    Select,
    /// It shows its options when it is clicked.
    Combobox,
    Toggle,
}

pub(super) fn slot(controls: &ScreenControls, idx: usize) -> Option<Slot> {
    let flags = controls.screen().widget(idx).flags;
    match controls.class(idx) {
        _ if !flags.has(Flags::VISIBLE | Flags::ENABLED) => None,
        _ if flags.has(Flags::EDITABLE) => Some(Slot::Text),
        "select" => Some(Slot::Select),
        "combobox" => Some(Slot::Combobox),
        _ => flags.has(Flags::CHECKABLE).then_some(Slot::Toggle),
    }
}

pub(super) struct Form {
    pub root: usize,
    pub slots: Vec<(usize, Slot)>,
    pub is_search: bool,
}

/// Whether a control is made to submit, or says that it does. Beside one that is made to, "Add" mostly adds a row.
pub(super) fn is_submit(controls: &ScreenControls, idx: usize) -> bool {
    let (screen, hint) = (controls.screen(), controls.hint(idx));
    let is_button = slot(controls, idx).is_none() && screen.actions(idx).any(|it| it == Action::Touch);
    let says_so = || {
        let is_brief = label(controls.layout(), idx).is_none_or(|it| it.split_whitespace().count() <= MAX_SUBMIT_WORDS);
        hint.url.is_none() && controls.class(idx) != "option" && is_brief && controls.says(idx).has(Meaning::Submit)
    };
    let has_better = |form: usize| controls.subtree(form).any(|at| controls.hint(at).submits);
    is_button && (hint.submits || says_so() && !screen.region_around(idx, Region::Form).is_some_and(has_better))
}

impl Form {
    /// Of a field or a button. Where the app marks no form, it is the smallest part that has both.
    pub fn around(controls: &ScreenControls, idx: usize) -> Self {
        let screen = controls.screen();
        let is_search = screen.is_field(idx) && wanted(controls, idx) == Wanted::Search;
        let is_free = |at: usize| screen.region_around(at, Region::Form).is_none();
        let is_entry = |at: usize| screen.is_field(at) && is_free(at) && wanted(controls, at) != Wanted::Search;
        let is_partner =
            |at: usize| if screen.is_field(idx) { is_submit(controls, at) && is_free(at) } else { is_entry(at) };
        let marked = screen.region_around(idx, Region::Form);
        let is_whole =
            |&outer: &usize| screen.region(outer) == Some(Region::Dialog) || controls.subtree(outer).any(is_partner);
        let smallest = || screen.upwards(idx).find(is_whole).or_else(|| screen.upwards(idx).last());
        let root = marked.or_else(smallest).unwrap_or(idx);
        let is_in_row = |at: usize| screen.row_around(at).is_some_and(|row| row > root);
        let belongs = |&(at, slot): &(usize, Slot)| match slot {
            _ if at == idx || marked.is_some() => true,
            _ if is_search || !is_free(at) || is_in_row(at) != is_in_row(idx) && screen.is_field(idx) => false,
            Slot::Text => is_entry(at),
            _ => !is_in_row(at) && screen.region_around(at, Region::Menu).is_none_or(|menu| menu < root || at == menu),
        };
        let slots = controls.subtree(root).filter_map(|at| Some((at, slot(controls, at)?))).filter(belongs).collect();
        Form { root, slots, is_search }
    }

    /// Whether it has more to fill in than boxes to tick.
    pub fn has_entries(&self) -> bool {
        self.slots.iter().any(|(_, slot)| *slot != Slot::Toggle)
    }

    /// Whether it is a search field outside any form, which mostly narrows a list as the query is typed.
    pub fn is_filter(&self, controls: &ScreenControls) -> bool {
        self.is_search && controls.class(self.root) != "form"
    }

    /// The form in words, by its first button that submits. `None` if it has none.
    pub fn name(&self, controls: &ScreenControls, route: &str) -> Option<String> {
        let form = |idx: usize| controls.screen().region_around(idx, Region::Form);
        let buttons =
            || controls.subtree(self.root).filter(|&idx| is_submit(controls, idx) && form(idx) == form(self.root));
        let button = buttons().find(|&idx| controls.hint(idx).submits).or_else(|| buttons().next())?;
        let caption = label(controls.layout(), button).or(controls.screen().widget(button).id()).unwrap_or_default();
        Some(format!("{} on {}", quoted(caption), short_class(route)))
    }

    /// How likely `button` submits `field`, against ENTER's 1: by what it is or says, and by how near it is in the tree.
    pub fn submit_weight(&self, controls: &ScreenControls, field: usize, button: usize) -> f64 {
        let (screen, says) = (controls.screen(), controls.says(button));
        let levels = screen.upwards(field).take_while(|&outer| !controls.subtree(outer).contains(&button)).count();
        let (nearness, is_inside) = (1.0 / levels.max(1) as f64, controls.subtree(self.root).contains(&button));
        let is_off = says.has(Meaning::Cancel) || says.has(Meaning::Destroy) || controls.hint(button).url.is_some();
        if slot(controls, button).is_some() {
            0.0
        } else if is_inside
            && controls.hint(button).submits
            && !says.has(Meaning::Destroy)
            && !says.has(Meaning::Cancel)
        {
            6.0
        } else if if self.is_search { says.has(Meaning::Search) && is_inside } else { is_submit(controls, button) } {
            (2.0 + 2.0 * nearness) * if is_inside { 1.0 } else { 0.3 }
        } else if is_off
            || screen.row_around(button).is_some() && screen.row_around(field).is_none()
            || controls.shown.hints.is_desktop && levels > 2
        {
            0.0
        } else {
            0.2 * nearness * nearness
        }
    }
}
