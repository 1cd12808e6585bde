//! Judges the results of a search by the fields that it looks in.

use tracelode_core::trace::quoted;

use super::Records;
use crate::property::check::attempts::Values;
use crate::property::check::compare::{Mismatch, Sighting, Symptom};
use crate::property::check::model::{Item, Model, worded};
use crate::property::check::verdict::{Consequence, Verdict, Violation};
use crate::property::field::stump;
use crate::property::names::Name;
use crate::property::scene::Row;
use crate::property::spec::Operation;

/// Whether a row has the query in one of these fields, in any case. `None` if one of them is not wholly shown.
fn has_query(row: &Row, fields: &[Option<usize>], query: &str) -> Option<bool> {
    let text = |field: &Option<usize>| match *field {
        Some(nth) => row.fields[nth].as_ref().filter(|it| it.is_complete()).map(|it| &it.value),
        None => row.name.as_ref(),
    };
    let is_found = fields.iter().filter_map(text).any(|text| text.to_lowercase().contains(&query.to_lowercase()));
    (is_found || fields.iter().all(|field| text(field).is_some())).then_some(is_found)
}

/// The stored text may have other white space than a screen shows, and no ellipsis.
fn surely_has(text: &str, query: &str) -> bool {
    match stump(text) {
        None if query.contains(' ') => text == query,
        stump => !query.contains(' ') && stump.unwrap_or(text).contains(query),
    }
}

impl Records {
    pub fn judge_search(
        &self,
        operation: &Operation,
        values: &Values,
        sighting: &Sighting<'_>,
        model: &Model,
    ) -> Verdict {
        let (query, rows) = (sighting.query.unwrap_or_default(), &sighting.listing.rows);
        let fields = if operation.matches.is_empty() { &[None][..] } else { &operation.matches };
        let is_listed = |name: &Name| rows.iter().any(|row| row.name.as_ref().is_none_or(|own| own == name));
        let is_owed = |item: &&Item| {
            let has_query = |field: &Option<usize>| match *field {
                Some(nth) => item
                    .cells
                    .get(nth)
                    .is_some_and(|it| !it.is_doubtful && it.value.as_ref().is_some_and(|it| surely_has(it, query))),
                None => surely_has(&item.name, query),
            };
            sighting.covers(model, item)
                && item.flags.implies(sighting.view().only)
                && !item.is_doubtful
                && !self.has_twin(item.data, &item.name)
                && (!operation.narrows || values.listed.contains(&item.name))
                && fields.iter().any(has_query)
        };
        let missing =
            model.items.iter().filter(is_owed).find(|item| !sighting.listing.is_cut && !is_listed(&item.name));
        // Apps differ in what they make of several words, quotes and wildcards.
        let is_strict = operation.is_exact && query.chars().all(|c| c.is_ascii_alphanumeric());
        let stray = rows.iter().find(|row| is_strict && has_query(row, fields, query) == Some(false));
        let (symptom, expected, assertion) = match (missing, stray.and_then(|row| row.name.as_ref())) {
            (Some(item), _) => {
                (Symptom::Missing, format!("a row {}", quoted(&item.name)), sighting.has_rows(&item.name, 1, None))
            }
            (None, Some(name)) => {
                (Symptom::Extra, format!("no row {}", quoted(name)), sighting.has_rows(name, 0, Some(0)))
            }
            (None, None) if rows.iter().any(|row| has_query(row, fields, query) == Some(true)) => return Verdict::Held,
            (None, None) if rows.is_empty() && sighting.knows_all(model) => return Verdict::Held,
            (None, None) => return Verdict::Unknown("no known item has the query"),
        };
        let shown = worded(&sighting.spec.data[sighting.data], rows.iter().map(|row| (row.name.as_ref(), row.flags)));
        let mismatch = Mismatch::new(symptom, expected, shown, Some(assertion));
        Verdict::Violated(Box::new(Violation::Data(Consequence::WrongBehaviour, mismatch)))
    }
}

#[test]
fn only_what_a_screen_shows_as_it_is_stored_must_be_found() {
    let found = |text| ["Al", "Al Bo", "l B", "o..."].map(|query| surely_has(text, query));
    assert_eq!([found("Al Bo"), found("Al Bo...")], [[true, true, false, false], [true, false, false, false]]);
}
