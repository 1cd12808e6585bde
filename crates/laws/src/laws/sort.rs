//! A click on a header that reorders a table sorts it by that column, and keeps its rows.
//!
//! Only numbers and plain words are compared, since dates and states have orders of their own. A table with groups or
//! pinned rows is in no single order, so it is left out.

use itertools::Itertools;
use tracelode_core::trace::{Assertion, quoted};

use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;
use crate::view::{List, Row, View};

static SORT: Law = Law::convention("sort", "the rows are not sorted");
static KEEPS_ROWS: Law = Law::strict("sort_keeps_rows", "sorting changes the rows");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let turn = trail.now();
    let Act::Sort(column) = turn.act else { return None };
    let (old, new) = (turn.before.table()?, turn.after.table().filter(|_| turn.has_stayed())?);
    if old.has_rows_of(new) || old.headers.len() != new.headers.len() || has_groups(&turn.after, new) {
        return None;
    }
    let (site, header) = (turn.after.selector(new.idx), quoted(&old.headers[column].text));
    let values = Vec::from_iter(new.rows.iter().map(|row| row.cells[column].text.as_str()).filter(|it| !it.is_empty()));
    // The third click on a header often brings back the first order.
    let is_third = [1, 2].iter().all(|&turns| trail.ago(turns).is_some_and(|it| it.act == turn.act));
    // A column of links to other records may be sorted by their keys.
    let is_link = |row: &Row| turn.after.subtree(row.cells[column].idx).any(|idx| turn.after.class(idx) == "a");
    if let Some(is_sorted) = is_sorted(&values).filter(|&it| it || !is_third && !new.rows.iter().any(is_link)) {
        checks.expect(&SORT, site, is_sorted, || Failure {
            expected: format!("The rows are in the order of {header}."),
            got: format!("The column reads {}.", quoted(&values.join(", "))),
            assertion: Assertion::Differs { widget: new.idx },
        });
    }
    // A text that waits in a field may be sent along.
    let is_plain = turn.before.fields().iter().all(|field| field.value.text().is_none_or(str::is_empty));
    let (was, is) = (turn.before.total().filter(|_| is_plain)?, turn.after.total()?);
    let is_whole = was.total == old.rows.len();
    let is_kept = was.total == is.total && (!is_whole || has_same_keys(old, new));
    checks.expect(&KEEPS_ROWS, site, is_kept, || Failure {
        expected: format!("Sorting by {header} keeps the {} rows.", was.total),
        got: format!("There are other rows, and the page says {}.", quoted(&is.text)),
        assertion: Assertion::Differs { widget: if was.total == is.total { new.idx } else { is.idx } },
    });
    Some(())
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
    fn numbers_are_not_sorted_as_texts_and_dates_are_not_judged() {
        assert_eq!(is_sorted(&["1", "10", "9"]), Some(false));
        assert_eq!(is_sorted(&["ash", "Beech", "cedar"]), Some(true));
        assert_eq!(is_sorted(&["3 May", "1 June", "2 July"]), None);
    }
}
