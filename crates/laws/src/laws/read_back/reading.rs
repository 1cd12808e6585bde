//! Finds the places where a screen shows a record with the fields of a form: the form itself, a table's rows, and a
//! list of labels with values.

use itertools::Itertools;

use crate::trail::Entry;
use crate::view::{Field, List, Value, View, plain};

pub(super) struct Reading {
    /// For people.
    pub place: &'static str,
    /// One for each entry of the form.
    pub values: Vec<Option<Shown>>,
}

pub(super) struct Shown {
    pub idx: usize,
    pub value: Value,
    pub is_field: bool,
    /// How many different values the column has, which says whether a blank cell is normal.
    pub other_values: usize,
}

impl Shown {
    pub fn text(&self) -> String {
        match &self.value {
            Value::Text(text) => text.clone(),
            Value::Choice(options) => options.join(", "),
            Value::Switch(is_on) => is_on.to_string(),
        }
    }
}

impl Reading {
    pub fn is_form(&self) -> bool {
        self.values.iter().flatten().any(|shown| shown.is_field)
    }
}

pub(super) fn readings<'a>(view: &'a View, entries: &'a [Entry]) -> impl Iterator<Item = Reading> {
    let in_form = |entry: &Entry| {
        let namesakes = || view.fields().iter().filter(|it| it.names == entry.field.names);
        // Rows of fields may come back in another order.
        let is_placed = |field: &&Field| field.key == entry.field.key && view.screen().row_around(field.idx).is_none();
        let field =
            namesakes().exactly_one().ok().filter(|it| !it.names.is_empty()).or_else(|| namesakes().find(is_placed))?;
        Some(Shown { idx: field.idx, value: field.value.clone(), is_field: true, other_values: 0 })
    };
    let form = Reading { place: "The form", values: entries.iter().map(in_form).collect() };
    let others = view.lists().iter().flat_map(|list| rows(list, entries).chain([labelled(view, list, entries)]));
    others.chain([form]).filter(|reading| reading.values.iter().any(Option::is_some))
}

fn rows<'a>(table: &'a List, entries: &[Entry]) -> impl Iterator<Item = Reading> + use<'a> {
    let column = |entry: &Entry| {
        let column = table.headers.iter().position(|header| entry.field.names.contains(&plain(&header.text)))?;
        let values = table.rows.iter().map(|row| &row.cells[column].text).filter(|text| !text.is_empty());
        Some((column, values.unique().count()))
    };
    let columns = Vec::from_iter(entries.iter().map(column));
    table.rows.iter().filter(|row| !row.cells.is_empty()).map(move |row| {
        let shown = |&(column, other_values): &(usize, usize)| {
            let cell = &row.cells[column];
            Shown { idx: cell.idx, value: Value::Text(cell.text.clone()), is_field: false, other_values }
        };
        Reading { place: "Its row", values: columns.iter().map(|it| it.as_ref().map(shown)).collect() }
    })
}

/// Rows of two cells, of which the first names a field.
fn labelled(view: &View, list: &List, entries: &[Entry]) -> Reading {
    let pair = |row: usize| view.capture.layout.children(Some(row)).collect_tuple::<(_, _)>();
    let is_text = |&(_, value): &(usize, usize)| view.subtree(value).all(|idx| view.field_around(idx).is_none());
    let pairs = list.rows.iter().filter_map(|row| pair(row.idx)).filter(is_text);
    let pairs = Vec::from_iter(pairs.map(|(label, value)| (plain(&view.text(label)), value)));
    let shown = |entry: &Entry| {
        let &(_, idx) = pairs.iter().find(|(label, _)| entry.field.names.contains(label))?;
        Some(Shown { idx, value: Value::Text(view.text(idx)), is_field: false, other_values: 1 })
    };
    Reading { place: "Its page", values: entries.iter().map(shown).collect() }
}
