//! Finds the data types of a site, each with its list and its pages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tracelode_core::trace::Layout;
use tracelode_core::words::Meaning;

use super::columns::{Column, Pair, Side, all_slots, columns, name_column, shows_same, values};
use super::site::{Site, Tap, commonest, meanings, row_around, rows_selector, shared_route, shown, spread};
use super::slots::{self, Slot};
use super::{implied, markers};
use crate::property::draft::unique_name;
use crate::property::infer::lists::data_name;
use crate::property::infer::naming;
use crate::property::names::Name;
use crate::property::selector::Selector;
use crate::property::spec::NAME;

/// The taps from one route to another that are compared, and the screens of a table that are read.
const MAX_SAMPLES: usize = 60;

pub(super) struct Record {
    pub data: String,
    pub route: String,
    pub rows: String,
    pub on: Vec<String>,
    pub page_size: usize,
    pub name: Column,
    pub fields: Vec<Column>,
    /// The form for editing comes first.
    pub pages: Vec<Page>,
}

pub(super) struct Page {
    pub role: Role,
    pub route: String,
    pub on: Vec<String>,
    /// What is tapped in the list to get here.
    pub way: String,
    /// By the name of their field.
    pub widgets: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(super) enum Role {
    Edit,
    New,
    Details,
}

/// The taps from a table to one other route.
struct Link<'a, 'b> {
    from: &'a str,
    rows: String,
    to: &'a str,
    taps: Vec<&'b Tap<'a>>,
}

impl<'a> Link<'a, '_> {
    fn pairs(&self, slots: fn(&Layout) -> Vec<Slot>) -> Vec<Pair<'a>> {
        let pairs =
            spread(self.taps.iter(), MAX_SAMPLES).filter_map(|tap| Some((Side::row(tap)?, Side::of(tap.after, slots))));
        pairs.filter(|(_, page)| !page.slots.is_empty()).collect()
    }
}

pub(super) fn find(site: &Site<'_>) -> Vec<Record> {
    let mut grouped: BTreeMap<(&str, String, &str), Vec<&Tap<'_>>> = BTreeMap::new();
    let implied = implied::taps(site);
    for (tap, row) in
        site.taps.iter().chain(&implied).filter(|tap| tap.from != tap.to).filter_map(|tap| Some((tap, tap.row()?)))
    {
        grouped.entry((tap.from, rows_selector(tap.before, row), tap.to)).or_default().push(tap);
    }
    let links: Vec<Link<'_, '_>> =
        grouped.into_iter().map(|((from, rows, to), taps)| Link { from, rows, to, taps }).collect();
    // A dashboard lists the items too, but their own list has a route like that of their form.
    let mut order = Vec::from_iter(&links);
    order.sort_by_key(|link| Reverse((shared_route(link.from, link.to).len(), link.taps.len())));
    let (mut records, mut names) = (Vec::<Record>::new(), BTreeSet::new());
    for link in order {
        let is_taken =
            |route| records.iter().any(|it| it.route == route || it.pages.iter().any(|page| page.route == route));
        if !is_taken(link.from)
            && !is_taken(link.to)
            && let Some(mut record) = record(site, link, &links)
        {
            record.data = unique_name(&record.data, "", &mut names);
            records.push(record);
        }
    }
    records
}

/// The data type whose form `link` leads to, if it does lead to one.
fn record(site: &Site<'_>, link: &Link<'_, '_>, links: &[Link<'_, '_>]) -> Option<Record> {
    let (pairs, of_rows) = (link.pairs(slots::inputs), link.rows.parse::<Selector>().ok()?);
    pairs.first()?;
    let lists: Vec<&Layout> = site.layouts(link.from).filter(|it| of_rows.matches(it).next().is_some()).collect();
    let table =
        |layout| Vec::from_iter(of_rows.matches(layout).map(|row| Side { layout, slots: slots::cells(layout, row) }));
    let tables: Vec<Vec<Side<'_>>> = spread(lists.iter().copied(), MAX_SAMPLES).map(table).collect();
    let rows = tables.concat();
    let mut fields = columns(&pairs, &rows);
    let mut name = fields.remove(name_column(&fields, &tables)?);
    name.field.name = NAME.into();
    let mut taken = BTreeSet::from([NAME.to_owned()]);
    fields.iter_mut().for_each(|it| it.field.name = unique_name(&it.field.name, "_", &mut taken));
    let names: BTreeSet<Name> = rows.iter().filter_map(|row| row.value(&name.field, name.cell.as_ref()?)).collect();
    let first_sights = site.recorded.runs.iter().filter_map(|run| {
        let screen = run.iter().filter_map(|sent| sent.after).find(|&it| site.route(Some(it)) == Some(link.from))?;
        Some(of_rows.matches(&site.recorded.screens[screen]).count()).filter(|&rows| rows > 0)
    });
    let mut record = Record {
        data: data_name(&format!("#{}", shared_route(link.from, link.to).last().unwrap_or(&""))),
        route: link.from.to_owned(),
        rows: link.rows.clone(),
        on: markers::find(site, link.from, &lists, &[], &names)?,
        page_size: commonest(first_sights).unwrap_or(1),
        name,
        fields,
        pages: Vec::new(),
    };
    record.pages.push(record.form(site, Role::Edit, &link.taps, &names)?);
    record.pages.extend(record.form(site, Role::New, &record.taps_to_new_form(site, &pairs), &names));
    let siblings = links.iter().filter(|it| (it.from, &it.rows) == (link.from, &link.rows) && it.to != link.to);
    record
        .pages
        .extend(siblings.filter_map(|it| record.details(site, it, &names)).max_by_key(|page| page.widgets.len()));
    Some(record)
}

impl Record {
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        [&self.name].into_iter().chain(&self.fields)
    }

    fn page(
        &self,
        site: &Site<'_>,
        role: Role,
        taps: &[&Tap<'_>],
        widgets: BTreeMap<String, String>,
        names: &BTreeSet<Name>,
    ) -> Option<Page> {
        let (route, more) = (taps.first()?.to, Vec::from_iter(widgets.values().cloned()));
        let part = widgets.get(NAME).or(more.first())?.parse::<Selector>().ok()?;
        let own: Vec<&Layout> = site.layouts(route).filter(|it| part.matches(it).next().is_some()).collect();
        let from_list = taps.iter().filter(|tap| tap.from == self.route && tap.row().is_some() == (role != Role::New));
        // The runs may have come to the form for new items only from elsewhere.
        let named_link = || {
            let list = site.layouts(&self.route).next()?;
            let is_link = |&idx: &usize| list.screen().is_control(idx) && row_around(list, idx).is_none();
            let link = shown(list).filter(is_link).find(|&idx| meanings(list, idx).has(Meaning::Create))?;
            Some(naming::control(list, link))
        };
        let way = commonest(from_list.map(|tap| tap.selector())).or_else(named_link)?;
        let on = markers::find(site, route, &own, &more, names)?;
        Some(Page { role, route: route.to_owned(), on, way, widgets })
    }

    fn form(&self, site: &Site<'_>, role: Role, taps: &[&Tap<'_>], names: &BTreeSet<Name>) -> Option<Page> {
        let forms = Vec::from_iter(spread(taps.iter(), MAX_SAMPLES).map(|tap| Side::of(tap.after, slots::inputs)));
        let shown = self.columns().filter(|it| forms.iter().any(|form| form.slot(&it.input).is_some()));
        self.page(site, role, taps, shown.map(|it| (it.field.name.clone(), it.input.selector.clone())).collect(), names)
    }

    /// To the form with an empty name that is most like the one for editing.
    fn taps_to_new_form<'a, 'b>(&self, site: &'b Site<'a>, edits: &[Pair<'_>]) -> Vec<&'b Tap<'a>> {
        let inputs = all_slots(edits.iter().map(|(_, form)| form));
        let mut routes: BTreeMap<&str, Vec<&Tap<'_>>> = BTreeMap::new();
        for tap in site.taps.iter().filter(|tap| tap.to != tap.from && tap.to != self.pages[0].route) {
            routes.entry(tap.to).or_default().push(tap);
        }
        let rated = routes.into_values().filter_map(|taps| {
            let form = Side::of(taps.first()?.after, slots::inputs);
            form.value(&self.name.field, &self.name.input).filter(|name| name.is_empty())?;
            let shared = inputs.iter().filter(|input| form.slot(input).is_some()).count();
            let nearness = (shared_route(&self.route, taps[0].to).len(), shared);
            (2 * shared > form.slots.len()).then_some((nearness, taps))
        });
        rated.max_by_key(|(nearness, _)| *nearness).map_or(Vec::new(), |(_, taps)| taps)
    }

    /// A page with labelled values, which agree with the row that led to it or with the form that it leads to.
    fn details(&self, site: &Site<'_>, link: &Link<'_, '_>, names: &BTreeSet<Name>) -> Option<Page> {
        let from_rows = link.pairs(slots::labelled);
        let onwards =
            site.taps.iter().filter(|tap| tap.from == link.to && tap.to == self.pages[0].route && tap.row().is_none());
        let to_forms: Vec<Pair<'_>> = spread(onwards, MAX_SAMPLES)
            .map(|tap| (Side::of(tap.after, slots::inputs), Side::of(tap.before, slots::labelled)))
            .collect();
        let labelled = all_slots(from_rows.iter().map(|(_, page)| page));
        let widget = |Column { field, input, cell }: &Column| {
            let slot = labelled
                .iter()
                .find(|it| it.is_named_like(input) || cell.as_ref().is_some_and(|cell| it.is_named_like(cell)))?;
            let mut seen = values(&to_forms, field, [input, slot]);
            seen.extend(cell.iter().flat_map(|cell| values(&from_rows, field, [cell, slot])));
            shows_same(&seen, field, true).then(|| (field.name.clone(), slot.selector.clone()))
        };
        self.page(site, Role::Details, &link.taps, self.columns().filter_map(widget).collect(), names)
    }
}
