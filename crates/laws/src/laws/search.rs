//! A search filters the table, finds every row that was seen to match, and clearing it brings the rows back.
//!
//! A search may look into columns that are not shown, and only into some of those that are. So a result without the
//! query is no failure by itself, and a column counts as searched only once a result matches there alone.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tracelode_core::trace::{Assertion, quoted};

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};
use crate::view::{List, Row, View};

static FILTERS: Law = Law::convention("search_filters", "the search filters nothing");
static FINDS: Law = Law::strict("search_finds", "the search misses rows");
static CLEARS: Law = Law::strict("search_clears", "clearing the search does not restore the rows");

/// What is known since the user last did anything but page, sort and search.
#[derive(Default)]
pub(super) struct Search {
    /// By their [`words`].
    rows: FxHashMap<String, Row>,
    /// How many rows there are without a query.
    total: Option<usize>,
}

impl Detector for Search {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let (turn, view) = (trail.now(), &trail.now().after);
        let field = view.search_field();
        let is_in_field = turn.target.zip(turn.before.search_field()).is_some_and(|(idx, field)| idx == field.idx);
        let is_only_search = turn.is_query() && turn.form.iter().all(|it| it.field.is_search || !it.is_edited());
        let goes_on = turn.act.is_browsing() || turn.act == Act::Look || is_in_field && turn.act == Act::Edit;
        let shape = |view: &View| (view.table().map(|table| table.headers.len()), view.search_field().map(|it| it.key));
        if !(goes_on || is_only_search) || !turn.has_stayed() || shape(&turn.before) != shape(view) {
            *self = Search::default();
        }
        let (Some(field), Some(table)) = (field.filter(|_| !trail.is_from_history), view.table()) else { return };
        let query = field.value.text().unwrap_or_default().to_lowercase();
        let has_changed = turn.before.table().is_some_and(|old| !old.has_rows_of(table));
        if is_only_search || is_in_field && turn.act == Act::Edit && has_changed {
            self.check(turn, table, &query, checks);
        }
        if query.is_empty() && !trail.is_edited(field) {
            self.total = self.total.or(view.total().map(|count| count.total));
        }
        self.rows.extend(table.rows.iter().map(|row| (words(row), row.clone())));
    }
}

impl Search {
    fn check(&self, turn: &Turn, table: &List, query: &str, checks: &mut Checks) -> Option<()> {
        let (view, site) = (&turn.after, turn.after.selector(table.idx));
        let stated = view.total()?;
        if query.is_empty() {
            // Spaces alone are a query too.
            let total =
                self.total.filter(|_| turn.form.iter().all(|it| turn.before.widgets()[it.field.idx].text.is_none()))?;
            checks.expect(&CLEARS, site, stated.total == total, || Failure {
                expected: format!("Clearing the search brings back all {total} rows."),
                got: format!("The page says {}.", quoted(&stated.text)),
                assertion: Assertion::Differs { widget: stated.idx },
            });
            return Some(());
        }
        // Other signs may be operators, and a part of a word need not match.
        if !query.chars().all(char::is_alphanumeric) {
            return None;
        }
        let has_word = |text: &str| text.split(|c: char| !c.is_alphanumeric()).any(|it| it.to_lowercase() == query);
        if self.total.is_some_and(|total| total > 1) && self.rows.values().any(|row| has_word(&row.text)) {
            let is_unfiltered = turn.before.table().is_some_and(|old| old.has_rows_of(table))
                && Some(stated.total) == self.total
                && !table.texts().all(|text| text.to_lowercase().contains(query));
            checks.expect(&FILTERS, site, !is_unfiltered, || Failure {
                expected: format!("Only the rows with {} are listed.", quoted(query)),
                got: "The rows are those from before the search.".into(),
                assertion: Assertion::Differs { widget: table.idx },
            });
        }
        let sole_column =
            |row: &Row| row.cells.iter().positions(|cell| cell.text.to_lowercase().contains(query)).exactly_one().ok();
        let searched = Vec::from_iter(table.rows.iter().filter_map(sole_column).unique());
        let is_match = |row: &&Row| searched.iter().any(|&column| has_word(&row.cells[column].text));
        let matches = self.rows.values().chain(&table.rows).filter(is_match).map(words).unique().count();
        (matches > 0).then(|| {
            checks.expect(&FINDS, site, matches <= stated.total, || Failure {
                expected: format!("The search finds the {matches} rows that were seen with {}.", quoted(query)),
                got: format!("The page says {}.", quoted(&stated.text)),
                assertion: Assertion::Text { text: stated.text.clone(), min: 0, max: Some(0), widget: None },
            });
        })
    }
}

/// What a row is known by. Its numbers may be worked out anew for each query, such as a position or a score.
fn words(row: &Row) -> String {
    let is_number = |text: &str| !text.contains(char::is_alphabetic) || text.parse::<f64>().is_ok();
    row.cells.iter().map(|cell| &cell.text).filter(|text| !is_number(text)).join(" ")
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing};

    fn after_two_pages() -> Run {
        Run::on(listing("", &["Cy|York", "Di|Hull"], "3 to 4 of 4"))
            .click("Previous", listing("", &["Ann|Leeds", "Bob|York"], "1 to 2 of 4"))
            .click("Next", listing("", &["Cy|York", "Di|Hull"], "3 to 4 of 4"))
            .fill("search", "york")
    }

    #[test]
    fn a_search_finds_the_rows_that_were_seen() {
        let finds =
            |rows: &[&str], count| after_two_pages().click("Search", listing("york", rows, count)).held("search_finds");
        assert_eq!(finds(&["Bob|York", "Cy|York"], "1 to 2 of 2"), Some(true));
        assert_eq!(finds(&["Bob|York"], "1 to 1 of 1"), Some(false));
        let scored = Run::on(listing("", &["York|0"], "1 row")).fill("search", "york");
        assert_eq!(scored.click("Search", listing("york", &["York|-2.5"], "1 row")).held("search_finds"), Some(true));
        // The column may not be searched at all.
        assert_eq!(finds(&[], "0 to 0 of 0"), None);
    }

    #[test]
    fn a_search_filters_and_clearing_it_restores_the_rows() {
        let ignored = after_two_pages().click("Search", listing("york", &["Cy|York", "Di|Hull"], "3 to 4 of 4"));
        assert_eq!(ignored.held("search_filters"), Some(false));
        for (count, holds) in [("1 to 2 of 4", true), ("1 to 2 of 2", false)] {
            let run = after_two_pages().click("Search", listing("york", &["Bob|York", "Cy|York"], "1 to 2 of 2"));
            assert_eq!(run.held("search_filters"), Some(true));
            let run = run.fill("search", "").click("Search", listing("", &["Ann|Leeds", "Bob|York"], count));
            assert_eq!(run.held("search_clears"), Some(holds));
        }
    }
}
