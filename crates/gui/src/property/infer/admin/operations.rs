//! The creates, updates, deletes and searches that the pages of a data type offer.

use std::collections::BTreeSet;

use tracelode_core::trace::{Flags, Input, Layout, Region};
use tracelode_core::words::{Meaning, Words};

use super::columns::Column;
use super::records::{Page, Record, Role};
use super::site::{Site, Tap, commonest, is_class, meanings, row_around, rows_selector, shown, spread};
use super::slots;
use crate::property::draft::Event;
use crate::property::field::FieldType;
use crate::property::infer::{Sent, naming};
use crate::property::names::name;
use crate::property::selector::{Selector, quote, word};
use crate::property::spec::Kind;

/// The screens of each route whose controls are looked at.
const MAX_SAMPLES: usize = 40;
/// More of them are more likely captions with data in them.
const MAX_RISKY: usize = 200;
/// The rows that searches must have found to tell that they find nothing else.
const MIN_RESULTS: usize = 20;

pub(super) struct Operation {
    pub record: usize,
    pub kind: Kind,
    pub events: Vec<Event>,
    pub scope: Scope,
}

/// Where a search looks.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub fields: Vec<String>,
    /// Whether it was seen to look nowhere else.
    pub is_exact: bool,
}

fn event(key: &'static str, text: &str) -> Event {
    vec![(key, text.to_owned())]
}

pub(super) fn find(site: &Site<'_>, nth: usize, record: &Record) -> Vec<Operation> {
    let plain = |kind| move |events| Operation { record: nth, kind, events, scope: Scope::default() };
    let saves = |role| record.pages.iter().filter(move |page| page.role == role).filter_map(|page| save(site, page));
    let pages = record.pages.iter().filter(|page| page.role != Role::New).map(Some);
    let deletes = [None].into_iter().chain(pages).filter_map(|page| delete(site, record, page));
    let (searches, scope) = searches(site, record);
    let searches = searches.into_iter().map(|events| Operation { scope: scope.clone(), ..plain(Kind::Search)(events) });
    let changes = saves(Role::New).map(plain(Kind::Create)).chain(saves(Role::Edit).map(plain(Kind::Update)));
    changes.chain(deletes.map(plain(Kind::Delete))).chain(searches).collect()
}

/// A form is saved by any of the buttons after its last input that say so.
fn save(site: &Site<'_>, page: &Page) -> Option<Vec<Event>> {
    let buttons = |layout: &Layout| {
        let last = slots::inputs(layout).last().map_or(usize::MAX, |input| input.idx);
        let saves = |&idx: &usize| {
            let meanings = meanings(layout, idx);
            layout.screen().region_around(idx, Region::Form).is_some()
                && row_around(layout, idx).is_none()
                && meanings.has(Meaning::Submit)
                && ![Meaning::Destroy, Meaning::Cancel].iter().any(|it| meanings.has(*it))
        };
        let after = shown(layout).filter(|&idx| idx > last && is_class(layout, idx, "button"));
        Vec::from_iter(after.filter(saves).map(|idx| naming::control(layout, idx)))
    };
    let all = commonest(spread(site.layouts(&page.route), MAX_SAMPLES).map(buttons).filter(|all| !all.is_empty()))?;
    Some(vec![event("tap", &page.way), event("fill", page.role.into_str()), event("tap", &all.join(" | "))])
}

/// In a row, or on one of the item's pages: a control that says only "Delete", and what confirms it.
fn delete(site: &Site<'_>, record: &Record, page: Option<&Page>) -> Option<Vec<Event>> {
    let deletes = |tap: &&Tap<'_>| {
        let caption = tap.before.widgets()[tap.idx].caption();
        tap.from == page.map_or(&record.route, |page| &page.route)
            && tap.row().is_some() == page.is_none()
            && caption.is_some_and(|caption| Words::in_use().of_whole(caption).has(Meaning::Destroy))
    };
    let confirmation = |tap: &Tap<'_>| {
        let next = site.tap(tap.next?, None).filter(|next| next.row().is_none())?;
        let (meanings, selector) = (meanings(next.before, next.idx), next.selector());
        let is_new = selector.parse::<Selector>().is_ok_and(|it| it.matches(tap.before).next().is_none());
        (is_new && (meanings.has(Meaning::Destroy) || meanings.has(Meaning::Submit))).then_some(selector)
    };
    let taps = || site.taps.iter().filter(deletes);
    let confirmed = commonest(taps().filter_map(|tap| Some(vec![tap.selector(), confirmation(tap)?])));
    let own = confirmed.or_else(|| commonest(taps().map(|tap| vec![tap.selector()])))?;
    let way = page.into_iter().flat_map(|page| [event("tap", &page.way), event("page", page.role.into_str())]);
    Some(way.chain(own.iter().map(|selector| event("tap", selector))).collect())
}

/// Each way of sending a query, and the fields in which the results have it.
fn searches(site: &Site<'_>, record: &Record) -> (Vec<Vec<Event>>, Scope) {
    let (screens, Ok(of_rows)) = (&site.recorded.screens, record.rows.parse::<Selector>()) else {
        return Default::default();
    };
    let (mut ways, mut results) = (BTreeSet::new(), Vec::new());
    let texts = |layout: &Layout| Vec::from_iter(of_rows.matches(layout).map(|row| texts_of(record, layout, row)));
    for (sent, next) in site.recorded.runs.iter().flat_map(|run| run.iter().zip(&run[1.min(run.len())..])) {
        let Sent { input: Some(Input::SetText(idx, query)), before: Some(before), after: Some(after) } = sent else {
            continue;
        };
        let (layout, idx) = (&screens[*before], *idx);
        if site.route(sent.before) != Some(&record.route)
            || idx >= layout.widgets().len()
            || !meanings(layout, idx).has(Meaning::Search)
        {
            continue;
        }
        let widget = &layout.widgets()[idx];
        let field = match (widget.id(), &widget.description) {
            (None, Some(label)) => format!("{} desc={}", naming::part(layout, idx), quote(&name(label))),
            _ => naming::control(layout, idx),
        };
        let button = site.tap(next, None).filter(|tap| {
            let is_button =
                is_class(tap.before, tap.idx, "button") && meanings(tap.before, tap.idx).has(Meaning::Search);
            is_button
                && !meanings(tap.before, tap.idx).has(Meaning::Cancel)
                && !meanings(tap.before, tap.idx).has(Meaning::Destroy)
        });
        let (last, end) = match (&next.input, button) {
            (_, Some(button)) => (Some(event("tap", &button.selector())), next.after),
            (Some(Input::Key(key, _)), _) if key == "ENTER" => {
                (Some(vec![("key", key.clone()), ("in", field.clone())]), next.after)
            }
            _ if texts(layout) != texts(&screens[*after]) => (None, sent.after),
            _ => continue,
        };
        ways.insert(Vec::from_iter([event("type", &field)].into_iter().chain(last)));
        let is_plain = !query.is_empty() && query.chars().all(|c| c.is_ascii_alphanumeric());
        for row in end.filter(|_| is_plain).iter().flat_map(|&end| texts(&screens[end])) {
            results.push(Vec::from_iter((0..row.len()).filter(|&nth| row[nth].contains(&query.to_lowercase()))));
        }
    }
    // A field is searched if it alone explains a result.
    let fields: BTreeSet<usize> = results.iter().filter(|found| found.len() == 1).flatten().copied().collect();
    let columns = || record.columns().enumerate().map(|(nth, column)| (column, nth == 0 || fields.contains(&nth)));
    let is_text = |it: &Column| it.cell.is_some() && matches!(it.field.kind, FieldType::Text | FieldType::Choice);
    // A text that no query happened to be in may be searched too.
    let is_exact = results.len() >= MIN_RESULTS
        && results.iter().all(|found| found.iter().any(|nth| *nth == 0 || fields.contains(nth)))
        && columns().all(|(column, is_searched)| is_searched || !is_text(column));
    let matches = columns().filter(|(_, is_searched)| *is_searched).map(|(column, _)| column.field.name.clone());
    (ways.into_iter().collect(), Scope { fields: matches.collect(), is_exact })
}

/// What a row shows for the name and for each field, in lower case.
fn texts_of(record: &Record, layout: &Layout, row: usize) -> Vec<String> {
    let cells = slots::cells(layout, row);
    let text = |column: &Column| {
        let cell = cells.iter().find(|it| column.cell.as_ref().is_some_and(|own| own.selector == it.selector))?;
        Some(column.field.read(layout, cell.idx)?.value.to_lowercase())
    };
    record.columns().map(|column| text(column).unwrap_or_default()).collect()
}

/// The events that may change data: buttons that submit, whatever deletes, Enter in a form, and edits to other items
/// in a table inside a form.
pub(super) fn risky(site: &Site<'_>) -> Vec<Event> {
    let (mut controls, mut inner_rows) = (BTreeSet::new(), BTreeSet::new());
    for layout in site.screens.keys().flat_map(|route| spread(site.layouts(route), MAX_SAMPLES)) {
        let is_pressed =
            |&idx: &usize| layout.widgets()[idx].flags.has(Flags::CLICKABLE) && !is_class(layout, idx, "option");
        controls.extend(shown(layout).filter(is_pressed).filter_map(|idx| risky_control(layout, idx)));
        let in_forms =
            layout.screen().fields().filter(|&idx| layout.screen().region_around(idx, Region::Form).is_some());
        inner_rows.extend(in_forms.filter_map(|idx| Some(rows_selector(layout, row_around(layout, idx)?))));
    }
    controls.extend(inner_rows.iter().map(|rows| format!("{rows} / :clickable")));
    // A dialog is on few screens, but was tapped.
    controls.extend(site.taps.iter().filter_map(|tap| risky_control(tap.before, tap.idx)));
    let enter = vec![("key", "ENTER".to_owned()), ("in", "form / :editable".to_owned())];
    let typing = inner_rows.iter().map(|rows| event("type", &format!("{rows} / :editable")));
    controls.iter().map(|control| event("tap", control)).chain(typing).take(MAX_RISKY).chain([enter]).collect()
}

fn risky_control(layout: &Layout, idx: usize) -> Option<String> {
    let (widget, words) = (&layout.widgets()[idx], Words::in_use());
    let is_button = is_class(layout, idx, "button");
    // A link in a row that says more is an item's name.
    let is_data = !is_button && row_around(layout, idx).is_some();
    let meanings = widget.caption().map(|it| if is_data { words.of_whole(it) } else { words.within(it) })?;
    let is_risky = meanings.has(Meaning::Destroy) || is_button && meanings.has(Meaning::Submit);
    (is_risky && !is_class(layout, idx, "option") && !is_class(layout, idx, "select")).then(|| {
        match widget.class.as_deref().zip(widget.id()) {
            Some((class, _)) => format!("{} {}", word("", class), naming::part(layout, idx)),
            None => naming::control(layout, idx),
        }
    })
}
