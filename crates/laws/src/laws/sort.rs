//! A click on a header that reorders a table sorts it by that column and keeps its rows, and the next page goes on in
//! that order.
//!
//! Only numbers and plain words are compared, since dates and states have orders of their own. A table with groups or
//! pinned rows is in no single order, so it is left out.

use itertools::Itertools;
use tracelode_core::trace::{Assertion, quoted};

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};
use crate::view::{List, View};

static SORT: Law = Law::convention("sort", "the rows are not sorted");
static KEEPS_ROWS: Law = Law::strict("sort_keeps_rows", "sorting changes the rows");
static GOES_ON: Law = Law::strict("order_survives", "the order is lost");

/// A header sorts up and then down. A further click often brings back the first order.
const SORTING_CLICKS: usize = 2;

#[derive(Default)]
pub(super) struct Sort {
    /// The column that was last clicked on this page, and how many clicks its order may stand for.
    clicked: Option<(usize, usize)>,
    /// The column by which the user has sorted, and has only turned pages since.
    sorted: Option<usize>,
}

impl Detector for Sort {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let (turn, sorted) = (trail.now(), self.sorted.take());
        if !turn.has_stayed() || matches!(turn.act, Act::Launch | Act::Back) {
            return *self = Sort::default();
        }
        let Some((old, new)) = turn.before.table().zip(turn.after.table()) else { return };
        if old.headers.len() != new.headers.len() || has_groups(&turn.after, new) {
            return;
        }
        self.sorted = match turn.act {
            Act::Sort(column) => self.click(turn, column, [old, new], checks),
            Act::Look => sorted,
            _ => sorted.filter(|&column| turn.turns_page() && goes_on(turn, column, [old, new], checks)),
        };
    }
}

impl Sort {
    /// Gives the column if the click has evidently sorted by it.
    fn click(&mut self, turn: &Turn, column: usize, [old, new]: [&List; 2], checks: &mut Checks) -> Option<usize> {
        let unseen = if is_sorted(&values(old, column)) == Some(false) { 0 } else { SORTING_CLICKS };
        let clicks = 1 + self.clicked.filter(|&(last, _)| last == column).map_or(unseen, |(_, clicks)| clicks);
        self.clicked = Some((column, clicks));
        if old.has_rows_of(new) {
            return None;
        }
        keeps_rows(turn, column, [old, new], checks);
        let (values, is_sorting) = (values(new, column), clicks <= SORTING_CLICKS);
        let is_sorted = is_sorted(&values).filter(|&it| it || is_sorting && !may_have_own_order(turn, new, column))?;
        checks.expect(&SORT, turn.after.selector(new.idx), is_sorted, || Failure {
            expected: format!("The rows are in the order of {}.", quoted(&old.headers[column].text)),
            got: format!("The column reads {}.", quoted(&values.join(", "))),
            assertion: Assertion::Differs { widget: new.idx },
        });
        (is_sorted && is_sorting).then_some(column)
    }
}

/// Says whether the order is still known to hold.
fn goes_on(turn: &Turn, column: usize, [old, new]: [&List; 2], checks: &mut Checks) -> bool {
    let [before, after] = [old, new].map(|table| values(table, column));
    // A pager may go round, and a number may lead either way.
    let joined = [[&before[..], &after].concat(), [&after[..], &before].concat()].map(|values| is_sorted(&values));
    let holds = joined.contains(&Some(true));
    if !old.has_rows_of(new) && (holds || !joined.contains(&None) && !may_have_own_order(turn, new, column)) {
        checks.expect(&GOES_ON, turn.after.selector(new.idx), holds, || Failure {
            expected: format!("The pages are in the order of {}.", quoted(&old.headers[column].text)),
            got: format!("The column reads {}, and then {}.", quoted(&before.join(", ")), quoted(&after.join(", "))),
            assertion: Assertion::Differs { widget: new.idx },
        });
    }
    holds || old.has_rows_of(new)
}

fn keeps_rows(turn: &Turn, column: usize, [old, new]: [&List; 2], checks: &mut Checks) -> Option<()> {
    let (was, is) = (turn.before.total().filter(|_| !turn.was_outdated)?, turn.after.total()?);
    let is_whole = was.total == old.rows.len();
    let is_kept = was.total == is.total && (!is_whole || has_same_keys(old, new));
    checks.expect(&KEEPS_ROWS, turn.after.selector(new.idx), is_kept, || Failure {
        expected: format!("Sorting by {} keeps the {} rows.", quoted(&old.headers[column].text), was.total),
        got: format!("There are other rows, and the page says {}.", quoted(&is.text)),
        assertion: Assertion::Differs { widget: if was.total == is.total { new.idx } else { is.idx } },
    });
    Some(())
}

fn values(table: &List, column: usize) -> Vec<&str> {
    table.rows.iter().map(|row| row.cells[column].text.as_str()).filter(|it| !it.is_empty()).collect()
}

/// Links to other records may be sorted by their keys, and states such as Low and High by their rank. A placeholder such
/// as None goes to either end.
fn may_have_own_order(turn: &Turn, table: &List, column: usize) -> bool {
    let (view, values) = (&turn.after, values(table, column));
    let has_links =
        table.rows.iter().flat_map(|row| view.subtree(row.cells[column].idx)).any(|at| view.class(at) == "a");
    let are_words = values.iter().any(|it| it.contains(char::is_alphabetic));
    has_links || are_words && !values.iter().all_unique() && values.iter().dedup().all_unique()
}

/// Other columns may be worked out anew, such as a rank.
fn has_same_keys(old: &List, new: &List) -> bool {
    let values = |table: &'_ List, column: usize| {
        Vec::from_iter(table.rows.iter().map(|row| row.cells[column].text.clone()).sorted())
    };
    let mut keys = (0..old.headers.len()).filter(|&column| values(old, column).iter().all_unique()).peekable();
    keys.peek().is_none() || keys.any(|column| values(old, column) == values(new, column))
}

fn has_groups(view: &View, table: &List) -> bool {
    view.capture.layout.children(Some(table.idx)).count() > table.rows.len()
}

/// `None` if the values are too few, or have no evident order.
fn is_sorted(values: &[&str]) -> Option<bool> {
    fn either_way<T: PartialOrd>(values: &[T]) -> bool {
        values.is_sorted() || values.iter().rev().is_sorted()
    }
    if values.len() < 3 {
        return None;
    } else if let Ok(numbers) = values.iter().map(|it| it.parse::<f64>()).try_collect::<_, Vec<_>, _>() {
        return Some(either_way(&numbers));
    }
    // Collations differ in all but the first word's ASCII letters.
    let words = Vec::from_iter(values.iter().filter_map(|it| it.split(' ').next()));
    let are_plain = words.iter().all(|word| word.bytes().all(|it| it.is_ascii_alphabetic()));
    are_plain.then(|| either_way(&words) || either_way(&Vec::from_iter(words.iter().map(|it| it.to_lowercase()))))
}

#[cfg(test)]
mod tests {
    use tracelode_core::trace::{Capture, Input};

    use super::is_sorted;
    use crate::sketch::{Run, listing};

    #[test]
    fn a_sort_sorts_and_keeps_the_rows() {
        let sort = |rows: &[&str]| {
            let run = Run::on(listing("", &["Bob|York", "Cy|Hull", "Ann|Leeds"], "3 rows"))
                .click("Name", listing("", rows, "3 rows"));
            [run.held("sort"), run.held("sort_keeps_rows")]
        };
        assert_eq!(sort(&["Cy|Hull", "Bob|York", "Ann|Leeds"]), [Some(true), Some(true)]);
        assert_eq!(sort(&["Cy|Hull", "Ann|Leeds", "Bob|York"]), [Some(false), Some(true)]);
        assert_eq!(sort(&["Ann|Leeds", "Ann|Leeds", "Cy|Hull"]), [Some(true), Some(false)]);
    }

    #[test]
    fn a_page_from_the_history_may_have_an_old_total() {
        let back =
            Run::on(listing("", &[], "")).send(Input::Key("BACK".into(), None), listing("", &["Bob|York"], "1 row"));
        assert_eq!(back.click("Name", listing("", &["Ann|Hull", "Bob|York"], "2 rows")).held("sort_keeps_rows"), None);
    }

    fn names(names: [&str; 3]) -> Capture {
        listing("", &names.map(|name| format!("{name}|York")).each_ref().map(String::as_str), "")
    }

    #[test]
    fn a_third_click_may_bring_back_the_first_order_whatever_came_between() {
        let (first, down) = (|| names(["Bob", "Cy", "Ann"]), || names(["Cy", "Bob", "Ann"]));
        let once = || Run::on(first()).click("Name", names(["Ann", "Bob", "Cy"]));
        assert_eq!(once().click("Name", first()).held("sort"), Some(false));
        assert_eq!(once().click("Name", down()).click("Bob", down()).click("Name", first()).held("sort"), None);
    }

    #[test]
    fn the_next_page_goes_on_in_the_order() {
        let sorted = || Run::on(names(["Eve", "Flo", "Ann"])).click("Name", names(["Ann", "Bob", "Eve"]));
        let next = |rows| sorted().click("Next", names(rows)).held("order_survives");
        assert_eq!([["Flo", "Gil", "Hal"], ["Cy", "Gil", "Hal"]].map(next), [Some(true), Some(false)]);
    }

    #[test]
    fn numbers_are_not_sorted_as_texts_and_dates_are_not_judged() {
        assert_eq!(is_sorted(&["1", "10", "9"]), Some(false));
        assert_eq!(is_sorted(&["ash", "Beech", "cedar"]), Some(true));
        assert_eq!(is_sorted(&["3 May", "1 June", "2 July"]), None);
    }
}
