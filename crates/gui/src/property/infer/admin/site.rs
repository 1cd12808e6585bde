//! A web app's recorded screens by their route, its tables, and the taps that lead from route to route.

use std::collections::BTreeMap;

use tracelode_core::trace::{Flags, Input, Layout, short_id};
use tracelode_core::words::{Meanings, Words};

use crate::property::infer::{Recorded, Sent, naming};

pub(super) struct Site<'a> {
    pub recorded: &'a Recorded,
    pub screens: BTreeMap<&'a str, Vec<usize>>,
    /// In the order of their runs.
    pub taps: Vec<Tap<'a>>,
}

/// A tap on a widget, with the routes and screens before and after it.
pub(super) struct Tap<'a> {
    pub from: &'a str,
    pub to: &'a str,
    pub before: &'a Layout,
    pub after: &'a Layout,
    pub idx: usize,
    /// The step after it.
    pub next: Option<&'a Sent>,
}

impl<'a> Site<'a> {
    pub fn new(recorded: &'a Recorded) -> Self {
        let mut site = Site { recorded, screens: BTreeMap::new(), taps: Vec::new() };
        // In the order of the steps, since that of the screens depends on how the lake was written.
        let mut is_new = vec![true; recorded.screens.len()];
        for screen in recorded.runs.iter().flatten().flat_map(|sent| [sent.before, sent.after]).flatten() {
            if let Some(route) = site.route(Some(screen)).filter(|_| std::mem::take(&mut is_new[screen])) {
                site.screens.entry(route).or_default().push(screen);
            }
        }
        let steps = recorded.runs.iter().flat_map(|run| (1..).zip(run).map(|(next, sent)| (sent, run.get(next))));
        site.taps = steps.filter_map(|(sent, next)| site.tap(sent, next)).collect();
        site
    }

    pub fn route(&self, screen: Option<usize>) -> Option<&'a str> {
        self.recorded.routes.get(screen?)?.as_deref()
    }

    pub fn tap(&self, sent: &Sent, next: Option<&'a Sent>) -> Option<Tap<'a>> {
        let (before, after) = (&self.recorded.screens[sent.before?], &self.recorded.screens[sent.after?]);
        let Some(Input::Touch(idx)) = sent.input else { return None };
        let (from, to) = (self.route(sent.before)?, self.route(sent.after)?);
        (idx < before.widgets().len()).then_some(Tap { from, to, before, after, idx, next })
    }

    pub fn layouts(&self, route: &str) -> impl Iterator<Item = &'a Layout> + Clone {
        self.screens.get(route).into_iter().flatten().map(|&screen| &self.recorded.screens[screen])
    }
}

impl Tap<'_> {
    /// The table's row that it is in.
    pub fn row(&self) -> Option<usize> {
        row_around(self.before, self.idx)
    }

    /// A selector for the tapped widget, which in a table is for that of any row.
    pub fn selector(&self) -> String {
        let layout = self.before;
        let Some(row) = self.row() else { return naming::control(layout, self.idx) };
        let own = naming::part(layout, self.idx);
        let is_in_all = |caption: &str| {
            let has_it = |row: usize| (row..layout.end(row)).any(|at| layout.widgets()[at].caption() == Some(caption));
            layout.children(layout.widgets()[row].parent).filter(|&other| has_it(other)).count() > 1
        };
        let cell = layout.children(Some(row)).find(|&cell| (cell..layout.end(cell)).contains(&self.idx));
        let rows = rows_selector(layout, row);
        match (layout.widgets()[self.idx].caption().filter(|it| is_in_all(it)), cell) {
            (Some(caption), _) => format!("{rows} / {own} {}", crate::property::selector::quote(caption)),
            (None, Some(cell)) if cell != self.idx => {
                format!("{rows} > {} / {}", naming::own_part(layout, cell), naming::own_part(layout, self.idx))
            }
            (None, Some(cell)) => format!("{rows} > {}", naming::own_part(layout, cell)),
            (None, None) => rows,
        }
    }
}

pub(super) fn is_class(layout: &Layout, idx: usize, class: &str) -> bool {
    layout.widgets()[idx].class.as_deref() == Some(class)
}

pub(super) fn shown(layout: &Layout) -> impl Iterator<Item = usize> + Clone {
    (0..layout.widgets().len()).filter(|&idx| layout.widgets()[idx].flags.has(Flags::VISIBLE))
}

pub(super) fn row_around(layout: &Layout, idx: usize) -> Option<usize> {
    layout.screen().upwards(idx).find(|&at| layout.widgets()[at].parent.is_some_and(|it| is_class(layout, it, "tbody")))
}

pub(super) fn rows_selector(layout: &Layout, row: usize) -> String {
    let body = layout.widgets()[row].parent.map_or("*".to_owned(), |body| naming::path(layout, body));
    format!("{body} > {}", layout.widgets()[row].class.as_deref().filter(|it| *it == "tr").unwrap_or("*"))
}

/// Of a widget's text, description and id.
pub(super) fn meanings(layout: &Layout, idx: usize) -> Meanings {
    let (widget, words) = (&layout.widgets()[idx], Words::in_use());
    let text = widget.text.as_deref().filter(|_| !widget.flags.has(Flags::EDITABLE));
    let texts = [text, widget.description.as_deref(), widget.id().map(short_id)];
    texts.into_iter().flatten().fold(Meanings::default(), |all, text| all | words.within(text))
}

/// The segments that two routes begin with.
pub(super) fn shared_route<'a>(a: &'a str, b: &str) -> Vec<&'a str> {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
}

/// The most frequent, and of those the least.
pub(super) fn commonest<T: Ord>(all: impl IntoIterator<Item = T>) -> Option<T> {
    let mut times: BTreeMap<T, usize> = BTreeMap::new();
    all.into_iter().for_each(|it| *times.entry(it).or_default() += 1);
    times.into_iter().rev().max_by_key(|(_, times)| *times).map(|(it, _)| it)
}

/// At most so many, evenly spread.
pub(super) fn spread<T>(all: impl Iterator<Item = T> + Clone, most: usize) -> impl Iterator<Item = T> + Clone {
    all.clone().step_by(all.count().div_ceil(most).max(1))
}
