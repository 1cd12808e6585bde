//! Finds the stretches of runs in which something was done to an item of a list.

use std::ops::RangeInclusive;

use tracelode_core::trace::{Flags, Input};

use super::lists::List;
use super::{Recorded, Sent, Way, naming};
use crate::property::draft::Event;
use crate::property::names::{Name, name};
use crate::property::selector::Selector;
use crate::property::spec::Kind;

/// The most steps of one operation, with those that do nothing.
const MAX_STEPS: usize = 12;

struct Run<'a> {
    recorded: &'a Recorded,
    steps: &'a [Sent],
    list: &'a List,
    /// Whether what is typed into other fields is part of an operation.
    is_demonstration: bool,
}

/// Each time that something was done to the `nth` list. A field that filters the list joins its `unless`.
pub(super) fn episodes(recorded: &Recorded, lists: &mut [List], nth: usize, is_demonstration: bool) -> Vec<Way> {
    let (mut ways, mut filters) = (Vec::new(), Vec::new());
    for steps in &recorded.runs {
        let run = Run { recorded, steps, list: &lists[nth], is_demonstration };
        // The last screen with the list, as the step that followed it.
        let mut last = steps.first().and_then(|first| Some((0, run.list.names(first.before)?)));
        for (at, step) in steps.iter().enumerate() {
            let way = |(kind, events, expect)| Way { list: nth, kind, events, expect };
            ways.extend(run.read(at).map(|events| way((Kind::Read, events, None))));
            if let Some((since, names)) = &last
                && let Some((events, expect, filter)) = run.search(*since..=at, names, lists)
            {
                ways.push(way((Kind::Search, events, Some(expect))));
                filters.extend(filter);
            }
            if let Some(now) = run.list.names(step.after) {
                let (since, names) = last.take().unwrap_or_default();
                ways.extend(run.change(since..=at, &names, &now).map(|(kind, events)| way((kind, events, None))));
                last = Some((at + 1, now));
            }
        }
    }
    lists[nth].unless.extend(filters);
    ways
}

/// The names in `a` that `b` has fewer of.
fn without<'a>(a: &[&'a Name], b: &[&Name]) -> Vec<&'a Name> {
    let mut rest = a.to_vec();
    for name in b {
        rest.iter().position(|it| it == name).map(|at| rest.remove(at));
    }
    rest
}

impl Run<'_> {
    fn typed(&self, at: usize) -> Option<Name> {
        self.steps[at].input.as_ref()?.text().map(name)
    }

    /// The item whose row got a step.
    fn subject(&self, at: usize) -> Option<&Name> {
        let step = &self.steps[at];
        self.list.row_around(step.before?, step.input.as_ref()?.target()?)?.name.as_ref()
    }

    fn change(&self, span: RangeInclusive<usize>, old: &[&Name], now: &[&Name]) -> Option<(Kind, Vec<Event>)> {
        let (since, end) = span.into_inner();
        let recent = || (end.saturating_sub(MAX_STEPS)..=end).rev();
        let typing = |new: &Name| recent().find(|&at| self.typed(at).as_ref() == Some(new));
        let touching = |item: &Name| recent().find(|&at| self.subject(at) == Some(item));
        let (kind, start, named) = match (&without(now, old)[..], &without(old, now)[..]) {
            ([new], []) => {
                let typed = typing(new)?;
                // A list that was never seen says nothing of where the operation began.
                (Kind::Create, if end - since <= MAX_STEPS { since.min(typed) } else { typed }, Some(typed))
            }
            ([], [item]) => (Kind::Delete, touching(item)?, None),
            ([new], [item]) => {
                let typed = typing(new)?;
                (Kind::Update, touching(item).filter(|&at| at < typed)?, Some(typed))
            }
            _ => return None,
        };
        Some((kind, self.events(start..=end, named)?))
    }

    /// A row was tapped, and another screen has its name.
    fn read(&self, at: usize) -> Option<Vec<Event>> {
        let (item, after) = (self.subject(at)?, self.steps[at].after?);
        let widgets = self.recorded.screens[after].widgets();
        let is_shown = widgets.iter().any(|it| it.caption().is_some_and(|caption| name(caption) == *item));
        let is_tap = matches!(self.steps[at].input, Some(Input::Touch(_)));
        let is_listed = self.list.shown[after].is_some() || !self.list.unless.is_empty() && self.has_rows(after);
        (is_tap && is_shown && !is_listed).then(|| self.events(at..=at, None)).flatten()
    }

    fn has_rows(&self, screen: usize) -> bool {
        let rows = self.list.rows.parse::<Selector>();
        rows.is_ok_and(|rows| rows.matches(&self.recorded.screens[screen]).next().is_some())
    }

    /// A text was typed, and a list then has only known items that contain it. Gives the events, what they must
    /// show, and what tells that this very list is filtered.
    fn search(
        &self,
        span: RangeInclusive<usize>,
        known: &[&Name],
        lists: &[List],
    ) -> Option<(Vec<Event>, String, Option<String>)> {
        let (since, end) = span.into_inner();
        let (typed, query) =
            (end.saturating_sub(1)..=end).rev().find_map(|at| Some((at, self.typed(at)?.to_lowercase())))?;
        let step = &self.steps[end];
        let is_result = |list: &&List| {
            let names = list.names(step.after).unwrap_or_default();
            let is_hit = |name: &&Name| known.contains(name) && name.to_lowercase().contains(&query);
            !names.is_empty()
                && names.iter().all(is_hit)
                && list
                    .names(step.before)
                    .is_none_or(|old| without(&old, &names).len() + without(&names, &old).len() > 0)
        };
        let results = lists.iter().find(is_result).filter(|_| !query.is_empty() && self.subject(end).is_none())?;
        let mut events = self.events(since.min(typed).max(end.saturating_sub(MAX_STEPS))..=end, Some(typed))?;
        let field = events.iter_mut().rfind(|event| event[0].0 == "type")?;
        let filter = (results.rows == self.list.rows).then(|| format!("{} :filled", field[0].1));
        // Only the name of an item is sure to find something.
        field.push(("as", "item".into()));
        Some((events, format!("{} \"{{item}}\"", results.name), filter))
    }

    /// `named` is the step that typed the name.
    fn events(&self, span: RangeInclusive<usize>, named: Option<usize>) -> Option<Vec<Event>> {
        let mut events: Vec<Event> = Vec::new();
        for at in span.clone() {
            let step = &self.steps[at];
            let (input, before) = (step.input.as_ref()?, step.before?);
            let target = input.target().filter(|&idx| idx < self.recorded.screens[before].widgets().len());
            let selector = || Some(self.selector(before, target?));
            let is_field =
                target.is_some_and(|idx| self.recorded.screens[before].widgets()[idx].flags.has(Flags::EDITABLE));
            let event = match input {
                Input::Launch | Input::Tap(_) | Input::Swipe(..) | Input::Type(_) => return None,
                Input::ModifiedTouch(..) | Input::RightClick(_) | Input::Hover(_) | Input::Drag(..) => return None,
                Input::SetText(..) if named == Some(at) => {
                    let field = selector()?;
                    events.retain(|event| event[0] != ("type", field.clone()));
                    vec![("type", field)]
                }
                Input::SetText(_, text) if self.is_demonstration => vec![("type", selector()?), ("text", text.clone())],
                Input::SetText(..) | Input::Scroll(..) => continue,
                Input::Touch(_) if is_field => continue,
                _ if step.before == step.after && at != *span.end() => continue,
                Input::Touch(_) => vec![("tap", selector()?)],
                Input::LongTouch(_) => vec![("hold", selector()?)],
                Input::DoubleTouch(_) => vec![("double_tap", selector()?)],
                Input::Key(key, _) => {
                    [("key", key.clone())].into_iter().chain(selector().map(|it| ("in", it))).collect()
                }
            };
            events.push(event);
        }
        (!events.is_empty()).then_some(events)
    }

    fn selector(&self, screen: usize, idx: usize) -> String {
        let layout = &self.recorded.screens[screen];
        match self.list.row_around(screen, idx) {
            Some(row) if row.widgets.start == idx => self.list.rows.clone(),
            Some(_) => format!("{} / {}", self.list.rows, naming::own_part(layout, idx)),
            None => naming::control(layout, idx),
        }
    }
}
