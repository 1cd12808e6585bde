//! Finds an app's lists, and the widget in a row that names its item.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashSet;
use tracelode_core::trace::{Flags, Input, Layout};

use super::{Recorded, naming};
use crate::property::draft::unique_name;
use crate::property::names::{Name, name};
use crate::property::selector::{Selector, quote};

pub(super) struct List {
    pub data: String,
    /// Selectors, as in a property file.
    pub rows: String,
    pub name: String,
    pub on: Option<String>,
    pub unless: BTreeSet<String>,
    /// For each screen, its rows if it shows the list.
    pub shown: Vec<Option<Vec<Row>>>,
}

pub(super) struct Row {
    pub widgets: Range<usize>,
    pub name: Option<Name>,
}

/// What speaks for each widget of a row as its name: times that it showed a typed text, and that it had the first text.
type Votes = BTreeMap<String, (usize, usize)>;

pub(super) fn lists(recorded: &Recorded) -> Vec<List> {
    let inputs = recorded.runs.iter().flatten().filter_map(|sent| sent.input.as_ref());
    let typed: FxHashSet<Name> = inputs.filter_map(Input::text).map(name).collect();
    let mut found: BTreeMap<(String, String), Votes> = BTreeMap::new();
    for layout in &recorded.screens {
        let widgets = layout.widgets();
        for row in (0..layout.widgets().len()).filter(|&idx| layout.screen().is_row(idx)) {
            let Some(parent) = widgets[row].parent else { continue };
            let votes = found.entry((naming::path(layout, parent), naming::part(layout, row))).or_default();
            let is_caption = |&idx: &usize| widgets[idx].flags & (Flags::VISIBLE | Flags::EDITABLE) == Flags::VISIBLE;
            let texts = (row..layout.end(row))
                .filter(is_caption)
                .filter_map(|idx| Some((idx, name(widgets[idx].text.as_ref()?))));
            for (nth, (idx, text)) in texts.filter(|(_, text)| !text.is_empty()).enumerate() {
                let part = if idx == row { naming::part(layout, idx) } else { naming::own_part(layout, idx) };
                let vote = votes.entry(part).or_default();
                *vote = (vote.0 + usize::from(typed.contains(&text)), vote.1 + usize::from(nth == 0));
            }
        }
    }
    let mut names = BTreeSet::new();
    let list = |((container, row), votes): ((String, String), Votes)| {
        let name = votes.into_iter().max_by_key(|(_, votes)| *votes)?.0;
        let data = unique_name(&data_name(&container), "", &mut names);
        let rows = format!("{container} > {row}");
        let on = container.starts_with('#').then_some(container);
        let selectors = [&rows, &name, on.as_ref().unwrap_or(&rows)].map(|it| it.parse::<Selector>().ok());
        let [Some(of_rows), Some(of_name), Some(of_list)] = selectors else { return None };
        let shown = |layout: &Layout| of_list.matches(layout).next().map(|_| read_rows(layout, &of_rows, &of_name));
        let shown = recorded.screens.iter().map(shown).collect();
        let mut list = List { data, rows, name, on, unless: BTreeSet::new(), shown };
        list.leave_out_filters(recorded);
        Some(list)
    };
    found.into_iter().filter_map(list).collect()
}

fn read_rows(layout: &Layout, of_rows: &Selector, of_name: &Selector) -> Vec<Row> {
    let named: Vec<usize> = of_name.matches(layout).collect();
    let row = |idx: usize| {
        let widgets = idx..layout.end(idx);
        let text = named.iter().find(|it| widgets.contains(it)).and_then(|&it| layout.widgets()[it].caption());
        Row { name: text.map(name), widgets }
    };
    of_rows.matches(layout).map(row).collect()
}

/// `#todo-list` and `#notes` hold a `todo` and a `note`.
pub(super) fn data_name(container: &str) -> String {
    let id = container.strip_prefix('#').and_then(|rest| rest.split(' ').next()).unwrap_or_default().to_lowercase();
    let is_telling =
        |word: &&str| word.len() > 2 && !["list", "view", "recycler", "listview", "recyclerview"].contains(word);
    match id.split(|c: char| !c.is_ascii_alphabetic()).find(is_telling).unwrap_or("item") {
        word if word.ends_with("ies") => format!("{}y", &word[..word.len() - 3]),
        word if word.ends_with("ss") => word.to_owned(),
        word => word.trim_end_matches('s').to_owned(),
    }
}

impl List {
    /// Under another tab than the one that runs begin with, it may show other items.
    fn leave_out_filters(&mut self, recorded: &Recorded) {
        let selected = |screen: usize| -> Option<BTreeSet<String>> {
            let (rows, layout) = (self.shown[screen].as_ref()?, &recorded.screens[screen]);
            let widgets = layout.widgets().iter().enumerate();
            let tabs = widgets.filter(|(idx, it)| {
                it.flags.has(Flags::SELECTED | Flags::VISIBLE) && !rows.iter().any(|row| row.widgets.contains(idx))
            });
            Some(tabs.filter_map(|(_, tab)| Some(format!("{} :selected", quote(tab.caption()?)))).collect())
        };
        let tabs: Vec<BTreeSet<String>> =
            (0..self.shown.len()).map(|screen| selected(screen).unwrap_or_default()).collect();
        let mut firsts: BTreeMap<&BTreeSet<String>, usize> = BTreeMap::new();
        for run in &recorded.runs {
            let mut screens = run.iter().flat_map(|sent| [sent.before, sent.after]).flatten();
            if let Some(first) = screens.find(|&screen| !tabs[screen].is_empty()) {
                *firsts.entry(&tabs[first]).or_default() += 1;
            }
        }
        let Some((usual, _)) = firsts.into_iter().max_by_key(|(_, runs)| *runs) else { return };
        for (shown, own) in self.shown.iter_mut().zip(&tabs).filter(|(_, own)| !own.is_subset(usual)) {
            self.unless.extend(own.difference(usual).cloned());
            *shown = None;
        }
    }

    /// The names on a screen that shows the list with no row being edited.
    pub fn names(&self, screen: Option<usize>) -> Option<Vec<&Name>> {
        self.shown[screen?].as_ref()?.iter().map(|row| row.name.as_ref()).collect()
    }

    pub fn row_around(&self, screen: usize, idx: usize) -> Option<&Row> {
        self.shown[screen].as_ref()?.iter().rfind(|row| row.widgets.contains(&idx))
    }
}
