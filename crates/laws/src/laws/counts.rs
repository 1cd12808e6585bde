//! A stated range, such as "11 to 20 of 23", is possible and agrees with the rows. So does the total of a table that has
//! no further pages.
//!
//! Only a range beside a table is sure to be about its rows. A total may count something else, and the rows of another
//! list may be misread, so those are conventions.

use tracelode_core::text;
use tracelode_core::trace::{Assertion, Input, Region, quoted};

use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;
use crate::view::{Count, List, View};

static RANGE: Law = Law::strict("range", "the page is outside the list");
static COUNT: Law = Law::strict("count", "the count does not agree with the rows");
static LIST_COUNT: Law = Law::convention("list_count", "the count does not agree with the rows");
static TOTAL: Law = Law::convention("total", "the total does not agree with the rows");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let (before, view) = (&trail.now().before, &trail.now().after);
    for count in view.counts().iter().filter(|count| count.is_stated) {
        let Some(list) = list_of(view, count) else { continue };
        if before.counts().iter().any(|old| old.text == count.text)
            && before.lists().iter().any(|old| old.has_rows_of(list))
        {
            continue;
        }
        let (site, rows, is_table) = (view.selector(count.idx), list.rows.len(), !list.headers.is_empty());
        let failure = |expected: &str| Failure {
            expected: expected.into(),
            got: format!("The page says {}, and lists {}.", quoted(&count.text), text::count(rows, "row")),
            assertion: Assertion::Text { text: count.text.clone(), min: 0, max: Some(0), widget: None },
        };
        if let Some((first, last)) = count.range {
            // An empty list may say "0 to 0 of 0" or "1 to 0 of 0".
            let is_possible = count.total == 0 || first <= last && last <= count.total;
            checks.expect(&RANGE, site, is_possible, || failure("The page is within the list."));
            if is_possible && !view.may_hide_rows(list) {
                let stated = if count.total == 0 { 0 } else { last.saturating_sub(first.saturating_sub(1)) };
                let law = if is_table { &COUNT } else { &LIST_COUNT };
                checks.expect(law, site, stated == rows, || failure("The stated range is that of the rows."));
            }
        } else if is_table
            && view.total() == Some(count)
            && (rows >= count.total || !has_pager(view) && !view.may_hide_rows(list))
        {
            checks.expect(&TOTAL, site, rows == count.total, || failure("The stated total is that of the rows."));
        }
    }
    Some(())
}

/// The one table that is nearest to a count or, on a screen without tables, the one such list of data.
fn list_of<'a>(view: &'a View, count: &Count) -> Option<&'a List> {
    let is_data = |list: &List| {
        let is_pager = list.rows.iter().any(|row| view.is_page_number(row.idx));
        !is_pager
            && view.screen().row_around(list.idx).is_none()
            && view.screen().region_around(list.idx, Region::Menu).is_none()
    };
    let fits = |list: &&List| if view.table().is_some() { !list.headers.is_empty() } else { is_data(list) };
    let lists = Vec::from_iter(view.lists().iter().filter(fits));
    let within = |idx: usize| lists.iter().copied().filter(move |list| view.subtree(idx).contains(&list.idx));
    let around = view.screen().upwards(count.idx).find(|&idx| within(idx).next().is_some())?;
    within(around).next().filter(|list| within(around).count() == 1 && !view.subtree(list.idx).contains(&count.idx))
}

/// Whether there may be more rows than the table shows.
fn has_pager(view: &View) -> bool {
    let is_outside = |&idx: &usize| view.table().is_none_or(|table| !view.subtree(table.idx).contains(&idx));
    let mut controls = (0..view.widgets().len()).filter(|&idx| view.screen().is_control(idx)).filter(is_outside);
    let pages = |idx: usize| matches!(Act::of(&Input::Touch(idx), view), Act::Next | Act::Previous);
    controls.any(|idx| view.class(idx) != "option" && (pages(idx) || view.text(idx).parse::<u32>().is_ok()))
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing, page, table};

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

    #[test]
    fn a_total_is_checked_only_without_a_pager_and_a_range_also_beside_a_plain_list() {
        let held = |law, outline: &str| {
            Run::on(page("/", "body\n a #go")).click("go", page("/", &format!("body{outline}"))).held(law)
        };
        let with_table = |more: &str| held("total", &format!("{}{more}", table(&["Name|City", "Ann|Leeds"])));
        assert_eq!([with_table("\n p \"1 row\""), with_table("\n p \"2 rows\"")], [Some(true), Some(false)]);
        assert_eq!([with_table("\n p \"2 rows\"\n a \"Next\""), with_table("\n p \"2 rows selected\"")], [None, None]);
        assert_eq!(held("list_count", "\n ul\n  li \"Ann\"\n p \"1 to 2 of 9\""), Some(false));
    }
}
