//! The selectors of a property file, such as `#notes > Row / Button "Delete"`, and the widgets that they match.

mod parse;
#[cfg(test)]
mod tests;

use tracelode_core::trace::{Flags, Layout, Widget, short_class, short_id};

pub(super) use self::parse::{quote, word};
use super::names::{is_tidy, name};

/// A text that is known only while an operation runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Variable {
    /// The name of the item that is acted on.
    Item,
    /// The name that an item gets.
    New,
    Query,
    /// The name of any known item.
    #[serde(skip)]
    Any,
}

impl Variable {
    pub const ALL: [Variable; 4] = [Variable::Item, Variable::New, Variable::Query, Variable::Any];

    pub fn written(self) -> &'static str {
        ["{item}", "{new}", "{query}", "{any}"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Selector {
    /// Alternatives, each from the outside in.
    paths: Vec<Vec<Part>>,
    /// Which of all the matches on a screen, from 0.
    nth: Option<usize>,
    /// The matches are then narrowed to those that show its value, or with `true` contain it.
    pub variable: Option<(Variable, bool)>,
    pub source: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Part {
    link: Link,
    tests: Vec<Test>,
    /// Which of the siblings that pass the tests, from 0.
    nth: Option<usize>,
}

/// Where a part is, as seen from the part before it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Link {
    #[default]
    Inside,
    Child,
    NextSibling,
}

#[derive(Clone, Debug, PartialEq)]
enum Test {
    Class(String),
    Id(String),
    Text { of: Wording, text: String, is_partial: bool },
    Flag(Flags, bool),
    Filled(bool),
    Bounds([i32; 4]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Wording {
    Either,
    Text,
    Description,
}

impl Test {
    fn passes(&self, widget: &Widget) -> bool {
        match self {
            Test::Class(wanted) => widget.class.as_deref().is_some_and(|class| is_named(class, wanted, short_class)),
            Test::Id(wanted) => widget.id().is_some_and(|id| is_named(id, wanted, short_id)),
            Test::Text { of, text, is_partial } => {
                let fits = |shown: &str| if *is_partial { shown.contains(text) } else { shown == text };
                let shown = [(Wording::Text, &widget.text), (Wording::Description, &widget.description)];
                let shown = shown.into_iter().filter(|(which, _)| [*which, Wording::Either].contains(of));
                shown.flat_map(|(_, it)| it).any(|it| if is_tidy(it) { fits(it) } else { fits(&name(it)) })
            }
            Test::Flag(flag, wanted) => widget.flags.has(*flag) == *wanted,
            Test::Filled(wanted) => widget.text.as_ref().is_some_and(|text| !text.is_empty()) == *wanted,
            Test::Bounds(bounds) => widget.bounds == *bounds,
        }
    }
}

fn is_named(full: &str, wanted: &str, shorten: fn(&str) -> &str) -> bool {
    full.ends_with(wanted) && (full.len() == wanted.len() || shorten(full) == wanted)
}

impl Part {
    fn passes(&self, widget: &Widget) -> bool {
        widget.flags.has(Flags::VISIBLE) && self.tests.iter().all(|test| test.passes(widget))
    }

    fn matches(&self, layout: &Layout, idx: usize) -> bool {
        let widgets = layout.widgets();
        let mut namesakes = layout.children(widgets[idx].parent).filter(|&it| self.passes(&widgets[it]));
        self.passes(&widgets[idx]) && self.nth.is_none_or(|nth| namesakes.nth(nth) == Some(idx))
    }
}

/// Whether `idx` is where the path ends.
fn ends_at(path: &[Part], layout: &Layout, idx: usize) -> bool {
    let upwards = |from: Option<usize>| std::iter::successors(from, |&at| layout.widgets()[at].parent);
    // Each chain of direct children and siblings takes the innermost place that fits, which leaves most room for the rest.
    let (mut rest, mut from, mut reach) = (path, Some(idx), 1);
    while !rest.is_empty() {
        let (outer, chain) = rest.split_at(rest.iter().rposition(|part| part.link == Link::Inside).unwrap_or(0));
        let top_of_chain = |end: usize| {
            let mut place = Some(end);
            chain.iter().rev().try_fold(end, |_, part| {
                let at = place.filter(|&at| part.matches(layout, at))?;
                let parent = layout.widgets()[at].parent;
                // The widget before it is the sibling before it, or lies in that.
                let sibling = || upwards(at.checked_sub(1)).find(|&it| layout.widgets()[it].parent == parent);
                place = if part.link == Link::NextSibling { sibling() } else { parent };
                Some(at)
            })
        };
        let Some(top) = upwards(from).take(reach).find_map(top_of_chain) else { return false };
        (rest, from, reach) = (outer, layout.widgets()[top].parent, usize::MAX);
    }
    true
}

impl Selector {
    pub fn may_end_at(&self, widget: &Widget) -> bool {
        self.paths.iter().filter_map(|path| path.last()).any(|last| last.passes(widget))
    }

    pub fn reads_bounds(&self) -> bool {
        self.paths.iter().flatten().flat_map(|part| &part.tests).any(|test| matches!(test, Test::Bounds(_)))
    }

    /// The visible widgets that it matches, in order, whatever its variable holds.
    pub fn matches(&self, layout: &Layout) -> impl Iterator<Item = usize> {
        self.matches_among(layout, (0..layout.widgets().len()).filter(|&idx| self.may_end_at(&layout.widgets()[idx])))
    }

    /// The same, where `candidates` has all widgets that it may end at.
    pub fn matches_among(
        &self,
        layout: &Layout,
        candidates: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = usize> {
        let all = candidates.filter(move |&idx| self.paths.iter().any(|path| ends_at(path, layout, idx)));
        all.skip(self.nth.unwrap_or(0)).take(if self.nth.is_some() { 1 } else { usize::MAX })
    }
}
