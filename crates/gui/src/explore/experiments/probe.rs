//! The steps of which experiments are made.

use std::collections::BTreeMap;

use tracelode_core::trace::{Flags, Input, Region, route};
use tracelode_core::words::Meaning;
use tracelode_laws::Act;
use tracelode_laws::view::{Field, View};
use url::Url;

use crate::explore::offers::{Offer, key};
use crate::explore::rng::Rng;
use crate::explore::screen::ScreenControls;
use crate::explore::text_generator::Texts;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Probe {
    Press(Act),
    /// Goes to the next page of the table.
    Page,
    Sort,
    /// Types the word that the most rows had, so that its results fill several pages.
    Search,
    Clear,
    /// Submits what the last probe typed.
    Enter,
    /// Follows a row's link.
    Open,
    /// Presses a row's button for that.
    Delete,
    Confirm,
    TickAll,
    /// Changes the last text of a record's form.
    Retype,
    Reload,
    /// Goes back to the page that was reloaded.
    Return,
}

/// What is known of the moment.
pub(in crate::explore) struct Bench<'a> {
    pub screen: &'a ScreenControls,
    pub route: &'a str,
    /// Those that are allowed.
    pub offers: &'a [Offer],
    pub allows: &'a dyn Fn(&Input) -> bool,
    pub texts: &'a Texts,
    pub may_destroy: bool,
}

impl Bench<'_> {
    pub fn offered(&self) -> impl Iterator<Item = &Input> {
        self.offers.iter().flat_map(|offer| &offer.inputs).map(|(_, input)| input)
    }
}

/// What one experiment has seen and done.
#[derive(Default)]
pub(super) struct Notes {
    /// How many cells had each word.
    words: BTreeMap<String, usize>,
    has_typed: bool,
    has_deleted: bool,
    reloaded: Option<String>,
}

impl Probe {
    pub fn input(self, bench: &Bench<'_>, view: &View, notes: &mut Notes, rng: &mut Rng) -> Option<Input> {
        let mut tap = |fits: &dyn Fn(usize, &dyn Fn() -> Act) -> bool| {
            let is_fit = |input: &&Input| matches!(**input, Input::Touch(idx) if fits(idx, &|| Act::of(input, view)));
            rng.pick(&Vec::from_iter(bench.offered().filter(is_fit))).map(|&input| input.clone())
        };
        let is_in_rows = |idx: usize| view.table().is_some_and(|table| view.subtree(table.idx).contains(&idx));
        let is_in_header = |idx: usize| view.table().is_some_and(|table| table.column_at(view, idx).is_some());
        let is_free = |field: &&Field| bench.texts.for_field(bench.screen, field.idx).is_none();
        let search = || view.search_field().filter(is_free).filter(|_| view.table().is_some());
        let (has_typed, has_deleted) = (std::mem::take(&mut notes.has_typed), std::mem::take(&mut notes.has_deleted));
        let input = match self {
            Probe::Press(wanted) => tap(&|idx, act| !is_in_rows(idx) && act() == wanted),
            Probe::Page => {
                notes.read(view)?;
                let pager = view.pagers().first();
                let number = pager.and_then(|it| it.numbers.iter().find(|(_, number)| *number == it.current + 1));
                tap(&|idx, act| !is_in_rows(idx) && act() == Act::Next)
                    .or_else(|| tap(&|idx, _| number.is_some_and(|&(item, _)| view.subtree(item).contains(&idx))))
            }
            Probe::Sort => tap(&|idx, act| is_in_header(idx) && matches!(act(), Act::Sort(_))),
            Probe::Open => tap(&|idx, act| is_in_rows(idx) && view.class(idx) == "a" && act() == Act::Click),
            Probe::Search => {
                notes.read(view)?;
                let (word, _) = notes.words.iter().max_by_key(|(_, cells)| **cells)?;
                Some(Input::SetText(search()?.idx, word.clone()))
            }
            Probe::Clear => search().filter(|it| !it.value.is_blank()).map(|it| Input::SetText(it.idx, String::new())),
            Probe::Enter => search().filter(|_| has_typed).map(|field| key("ENTER", Some(field.idx))),
            Probe::Delete => tap(&|idx, act| bench.may_destroy && is_in_rows(idx) && act() == Act::Destroy),
            Probe::Confirm => tap(&|idx, act| {
                let is_yes = || matches!(act(), Act::Destroy | Act::Submit) || view.says(idx).has(Meaning::Submit);
                has_deleted && view.screen().region_around(idx, Region::Dialog).is_some() && is_yes()
            }),
            Probe::TickAll => tap(&|idx, _| view.has(idx, Flags::CHECKABLE) && is_in_header(idx)),
            Probe::Retype => {
                tap(&|idx, act| !is_in_rows(idx) && act() == Act::Cancel)?;
                let is_word = |field: &&Field| {
                    field
                        .value
                        .text()
                        .is_some_and(|it| !it.is_empty() && it.chars().all(|c| c.is_alphabetic() || c == ' '))
                };
                let field = view.fields().iter().filter(|it| !it.is_search).filter(is_free).rfind(is_word)?;
                Some(Input::SetText(field.idx, bench.texts.any_word(rng)))
            }
            // On a phone, restarts are repeated anyway.
            Probe::Reload if bench.screen.shown.hints.is_desktop => {
                notes.reloaded = view.capture.activity.clone();
                bench.offered().find(|input| **input == Input::Launch).cloned()
            }
            Probe::Reload => None,
            Probe::Return => tap(&|idx, _| {
                let url = bench.screen.hint(idx).url.as_deref().and_then(|url| Url::parse(url).ok());
                notes.reloaded != view.capture.activity && url.is_some_and(|url| Some(route(&url)) == notes.reloaded)
            }),
        };
        let input = input.filter(bench.allows)?;
        (notes.has_typed, notes.has_deleted) = (input.text().is_some(), self == Probe::Delete);
        Some(input)
    }
}

impl Notes {
    /// `None` if the screen has no table.
    fn read(&mut self, view: &View) -> Option<()> {
        // A cell with a control, such as Edit, says the same in every row.
        let is_data = |idx: usize| view.subtree(idx).all(|at| !matches!(view.class(at), "a" | "button"));
        let cells = view.table()?.rows.iter().flat_map(|row| &row.cells);
        let texts = cells.filter(|cell| is_data(cell.idx)).filter_map(|cell| view.widgets()[cell.idx].text.as_deref());
        let words = texts.flat_map(str::split_whitespace).filter(|word| word.chars().all(char::is_alphabetic));
        words.for_each(|word| *self.words.entry(word.to_owned()).or_default() += 1);
        Some(())
    }
}
