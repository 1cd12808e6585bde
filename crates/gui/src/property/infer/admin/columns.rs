//! Tells which column of a table shows which input of a form, by comparing tapped rows with the forms that opened.

use std::collections::BTreeSet;

use tracelode_core::trace::{Flags, Layout};
use tracelode_core::words::{Meaning, Words};

use super::site::{Tap, commonest, is_class};
use super::slots::{self, Slot};
use crate::property::field::{Control, FALSE, Field, FieldType, TRUE};
use crate::property::fuzz::WORD;
use crate::property::infer::support::MIN_HELD_SHARE;
use crate::property::names::Name;

/// Two places that are not named alike show one field if they agree in so many different values.
const MIN_SHARED_VALUES: usize = 3;
/// A column in which more of the rows repeat a value of the same screen names the items badly.
const MAX_REPEATS: f64 = 0.1;
const MAX_EXAMPLES: usize = 3;

/// A field, with its input and its cell.
#[derive(Clone)]
pub(super) struct Column {
    pub field: Field,
    pub input: Slot,
    pub cell: Option<Slot>,
}

/// The slots of a row or a page, on their screen.
#[derive(Clone)]
pub(super) struct Side<'a> {
    pub layout: &'a Layout,
    pub slots: Vec<Slot>,
}

impl<'a> Side<'a> {
    pub fn of(layout: &'a Layout, slots: impl Fn(&Layout) -> Vec<Slot>) -> Self {
        Side { layout, slots: slots(layout) }
    }

    pub fn row(tap: &Tap<'a>) -> Option<Self> {
        Some(Side { layout: tap.before, slots: slots::cells(tap.before, tap.row()?) })
    }

    pub fn slot(&self, like: &Slot) -> Option<&Slot> {
        self.slots.iter().find(|own| own.selector == like.selector)
    }

    pub fn value(&self, field: &Field, slot: &Slot) -> Option<Name> {
        Some(field.read(self.layout, self.slot(slot)?.idx)?.value)
    }
}

/// Two sights of one item.
pub(super) type Pair<'a> = (Side<'a>, Side<'a>);

pub(super) fn all_slots<'a>(sides: impl Iterator<Item = &'a Side<'a>>) -> Vec<Slot> {
    let mut seen = BTreeSet::new();
    sides.flat_map(|side| &side.slots).filter(|slot| seen.insert(&slot.selector)).cloned().collect()
}

/// The values that two slots have for the same items, where neither is empty.
pub(super) fn values(pairs: &[Pair<'_>], field: &Field, [a, b]: [&Slot; 2]) -> Vec<(Name, Name)> {
    let both = pairs.iter().filter_map(|(first, second)| first.value(field, a).zip(second.value(field, b)));
    both.filter(|(a, b)| !a.is_empty() && !b.is_empty()).collect()
}

pub(super) fn shows_same(values: &[(Name, Name)], field: &Field, is_named_alike: bool) -> bool {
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
pub(super) fn columns(pairs: &[Pair<'_>], rows: &[Side<'_>]) -> Vec<Column> {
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
pub(super) fn name_column(columns: &[Column], tables: &[Vec<Side<'_>>]) -> Option<usize> {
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
