//! Finds the data types of a site, by comparing the row that was tapped with the page that it led to.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tracelode_core::trace::{Flags, Layout};
use tracelode_core::words::{Meaning, Words};

use super::site::{Site, Tap, commonest, is_class, meanings, row_around, rows_selector, shared_route, shown, spread};
use super::slots::{self, Slot};
use super::{implied, markers};
use crate::property::draft::unique_name;
use crate::property::field::{Control, FALSE, Field, FieldType, TRUE};
use crate::property::fuzz::WORD;
use crate::property::infer::lists::data_name;
use crate::property::infer::naming;
use crate::property::infer::support::MIN_HELD_SHARE;
use crate::property::names::Name;
use crate::property::selector::Selector;
use crate::property::spec::NAME;

/// The taps from one route to another that are compared, and the screens of a table that are read.
const MAX_SAMPLES: usize = 60;
/// Two places that are not named alike show one field if they agree in so many different values.
const MIN_SHARED_VALUES: usize = 3;
/// A column in which more of the rows repeat a value of the same screen names the items badly.
const MAX_REPEATS: f64 = 0.1;
const MAX_EXAMPLES: usize = 3;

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

/// A field, with its input and its cell.
#[derive(Clone)]
pub(super) struct Column {
    pub field: Field,
    input: Slot,
    pub cell: Option<Slot>,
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

/// The slots of a row or a page, on their screen.
#[derive(Clone)]
struct Side<'a> {
    layout: &'a Layout,
    slots: Vec<Slot>,
}

impl<'a> Side<'a> {
    fn of(layout: &'a Layout, slots: impl Fn(&Layout) -> Vec<Slot>) -> Self {
        Side { layout, slots: slots(layout) }
    }

    fn row(tap: &Tap<'a>) -> Option<Self> {
        Some(Side { layout: tap.before, slots: slots::cells(tap.before, tap.row()?) })
    }

    fn slot(&self, like: &Slot) -> Option<&Slot> {
        self.slots.iter().find(|own| own.selector == like.selector)
    }

    fn value(&self, field: &Field, slot: &Slot) -> Option<Name> {
        Some(field.read(self.layout, self.slot(slot)?.idx)?.value)
    }
}

/// Two sights of one item.
type Pair<'a> = (Side<'a>, Side<'a>);

fn all_slots<'a>(sides: impl Iterator<Item = &'a Side<'a>>) -> Vec<Slot> {
    let mut seen = BTreeSet::new();
    sides.flat_map(|side| &side.slots).filter(|slot| seen.insert(&slot.selector)).cloned().collect()
}

/// The values that two slots have for the same items, where neither is empty.
fn values(pairs: &[Pair<'_>], field: &Field, [a, b]: [&Slot; 2]) -> Vec<(Name, Name)> {
    let both = pairs.iter().filter_map(|(first, second)| first.value(field, a).zip(second.value(field, b)));
    both.filter(|(a, b)| !a.is_empty() && !b.is_empty()).collect()
}

fn shows_same(values: &[(Name, Name)], field: &Field, is_named_alike: bool) -> bool {
    let same: Vec<&Name> = values.iter().filter(|(a, b)| field.is_same(a, b)).map(|(a, _)| a).collect();
    let needed = if is_named_alike { 1 } else { MIN_SHARED_VALUES };
    same.len() as f64 >= MIN_HELD_SHARE * values.len() as f64 && BTreeSet::from_iter(same).len() >= needed
}

/// The field that an input is for, from the forms as they opened.
fn field_of(input: &Slot, forms: &[&Side<'_>]) -> Field {
    let sights = || forms.iter().filter_map(|form| Some((form.layout, form.slot(input)?.idx)));
    let read = |kind| sights().filter_map(move |(layout, idx)| Field { kind, ..Field::default() }.read(layout, idx));
    let is = |class| sights().any(|(layout, idx)| is_class(layout, idx, class));
    let options = || sights().flat_map(|(layout, idx)| layout.children(Some(idx)).map(|it| &layout.widgets()[it]));
    let is_yes_or_no = |caption: &str| [TRUE, FALSE].contains(&&*caption.to_lowercase());
    let is_multiple = sights().any(|(layout, idx)| {
        let chosen = layout.children(Some(idx)).filter(|&it| layout.widgets()[it].flags.has(Flags::SELECTED));
        chosen.count() != 1
    });
    let kind = match () {
        () if is("checkbox") || is("select") && options().filter_map(|it| it.caption()).all(is_yes_or_no) => {
            FieldType::Switch
        }
        () if is("select") && is_multiple => FieldType::Choices,
        () if is("select") => FieldType::Choice,
        () if is("number") => FieldType::Number,
        () => FieldType::Text,
    };
    let typed = read(kind).filter(|it| it.control == Control::Typed && !it.value.is_empty());
    let seen: BTreeSet<String> = typed.map(|it| it.value.to_string()).collect();
    let meanings = Words::in_use().within(&input.keys.join(" "));
    let examples = match kind {
        FieldType::Text
            if meanings.has(Meaning::Email) || !seen.is_empty() && seen.iter().all(|it| it.contains('@')) =>
        {
            vec![format!("{WORD}@example.com")]
        }
        FieldType::Text if meanings.has(Meaning::Url) => vec![format!("https://example.com/{WORD}")],
        // Dates, times and phone numbers have a format.
        FieldType::Text if seen.iter().all(|it| !it.contains(char::is_alphabetic)) => {
            seen.into_iter().take(MAX_EXAMPLES).collect()
        }
        _ => Vec::new(),
    };
    Field { name: input.keys.first().cloned().unwrap_or_default(), kind, shown_as: Vec::new(), examples }
}

/// What a column shows for on and for off. One of the two must have been seen in a form, and there may be no third.
fn marks(
    pairs: &[Pair<'_>],
    rows: &[Side<'_>],
    switch: &Field,
    [cell, input]: [&Slot; 2],
) -> Option<Vec<(Name, Name)>> {
    let text = Field::default();
    let all: BTreeSet<Name> = rows.iter().filter_map(|row| row.value(&text, cell)).collect();
    let seen = pairs.iter().filter_map(|(row, form)| row.value(&text, cell).zip(form.value(switch, input)));
    let (mark, value) = commonest(seen.filter(|(mark, value)| !mark.is_empty() && !value.is_empty()))?;
    let other: Name = if &*value == TRUE { FALSE } else { TRUE }.into();
    match Vec::from_iter(all.iter().filter(|it| !it.is_empty() && **it != mark))[..] {
        [rest] => Some(vec![(value, mark), (other, rest.clone())]),
        [] if &*value == TRUE && all.contains("") => Some(vec![(value, mark)]),
        _ => None,
    }
}

/// The inputs of a form that hold an item's data, each with its column if it has one.
fn columns(pairs: &[Pair<'_>], rows: &[Side<'_>]) -> Vec<Column> {
    let forms = Vec::from_iter(pairs.iter().map(|(_, form)| form));
    let cells = all_slots(pairs.iter().map(|(row, _)| row));
    let column = |input: Slot| {
        let plain = field_of(&input, &forms);
        let bound = |cell: &Slot| {
            let is_switch = plain.kind == FieldType::Switch;
            let shown_as = if is_switch { marks(pairs, rows, &plain, [cell, &input])? } else { Vec::new() };
            let field = Field { shown_as, ..plain.clone() };
            shows_same(&values(pairs, &field, [cell, &input]), &field, cell.is_named_like(&input))
                .then(|| (field, cell.clone()))
        };
        let (alike, others): (Vec<&Slot>, Vec<&Slot>) = cells.iter().partition(|cell| cell.is_named_like(&input));
        let (field, cell) = alike.into_iter().chain(others).find_map(bound).unzip();
        // An input that is always empty at first filters something, or belongs to another control.
        let has_value = forms.iter().any(|form| form.value(&plain, &input).is_some_and(|it| !it.is_empty()));
        // One that some forms lack, or have twice, belongs to a list inside the item.
        (has_value && forms.iter().all(|form| form.slot(&input).is_some())).then(|| Column {
            field: field.unwrap_or(plain),
            input,
            cell,
        })
    };
    all_slots(forms.iter().copied()).into_iter().filter_map(column).collect()
}

/// The first text column that tells the rows apart, or else the one that does so best.
fn name_column(columns: &[Column], tables: &[Vec<Side<'_>>]) -> Option<usize> {
    let repeats = |column: &Column| {
        let cell = column.cell.as_ref().filter(|_| column.field.kind == FieldType::Text)?;
        let distinct = |rows: &Vec<Side<'_>>| {
            BTreeSet::from_iter(
                rows.iter()
                    .filter_map(|row| row.value(&column.field, cell))
                    .filter(|it| it.chars().any(char::is_alphabetic)),
            )
            .len()
        };
        let (distinct, all): (usize, usize) = (tables.iter().map(distinct).sum(), tables.iter().map(Vec::len).sum());
        Some((1.0 - distinct as f64 / all.max(1) as f64).max(MAX_REPEATS)).filter(|_| distinct > 0)
    };
    let rated = columns.iter().enumerate().filter_map(|(nth, column)| Some((nth, repeats(column)?)));
    rated.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(nth, _)| nth)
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
