//! A stated range, such as "11 to 20 of 23", is possible and agrees with the rows of the table.
//!
//! It is wrong for a table that shows only the rows in sight, where it then fails on nearly every page.

use tracelode_core::text;
use tracelode_core::trace::{Assertion, quoted};

use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;
use crate::view::{Count, List, View};

static RANGE: Law = Law::strict("range");
static COUNT: Law = Law::strict("count");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let (before, view) = (&trail.now().before, &trail.now().after);
    for count in view.counts() {
        let Some(((first, last), table)) = count.range.zip(table_of(view, count)) else { continue };
        let is_old = before.counts().iter().any(|old| old.text == count.text)
            && before.lists().iter().any(|old| old.has_rows_of(table));
        if is_old {
            continue;
        }
        let (site, rows) = (view.selector(count.idx), table.rows.len());
        let failure = |expected: String| Failure {
            expected,
            got: format!("The page says {}, and its table has {}.", quoted(&count.text), text::count(rows, "row")),
            assertion: Assertion::Text { text: count.text.clone(), min: 0, max: Some(0), widget: None },
        };
        // An empty list may say "0 to 0 of 0" or "1 to 0 of 0".
        let is_possible = count.total == 0 || first <= last && last <= count.total;
        checks.expect(&RANGE, site, is_possible, || failure("The page is within the list.".into()));
        if is_possible {
            let stated = if count.total == 0 { 0 } else { last - first.max(1) + 1 };
            checks.expect(&COUNT, site, stated == rows, || failure("The stated range is that of the rows.".into()));
        }
    }
    Some(())
}

/// The one table that is nearest to a count.
fn table_of<'a>(view: &'a View, count: &Count) -> Option<&'a List> {
    let tables = || view.lists().iter().filter(|list| !list.headers.is_empty());
    let within = |idx: usize| tables().filter(move |table| view.subtree(idx).contains(&table.idx));
    let around = view.screen().upwards(count.idx).find(|&idx| within(idx).next().is_some())?;
    within(around).next().filter(|table| within(around).count() == 1 && !view.subtree(table.idx).contains(&count.idx))
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing};

    #[test]
    fn a_range_must_be_possible_and_be_that_of_the_rows() {
        let checks = |rows: &[&str], count| {
            let run = Run::on(listing("", &["Zed|Hull"], "1 to 1 of 1")).click("Next", listing("", rows, count));
            [run.held("range"), run.held("count")]
        };
        let two = ["Ann|Leeds", "Bob|York"];
        assert_eq!(checks(&two, "11 to 12 of 12"), [Some(true), Some(true)]);
        assert_eq!(checks(&two, "1 to 10 of 40"), [Some(true), Some(false)]);
        assert_eq!(checks(&[], "51 to 40 of 40"), [Some(false), None]);
        assert_eq!(checks(&[], "1 to 0 of 0"), [Some(true), Some(true)]);
    }

    #[test]
    fn a_row_that_spans_the_table_is_not_counted() {
        let run = Run::on(listing("", &["Zed|Hull"], "")).click("Next", listing("", &["Nothing found"], "0 to 0 of 0"));
        assert_eq!(run.held("count"), Some(true));
    }
}
