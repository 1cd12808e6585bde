//! The pages of a table neither overlap nor skip, agree on the total, and have that many rows together.
//!
//! It is wrong where others add rows meanwhile, which a replay then shows.

use itertools::Itertools;
use tracelode_core::text::count;
use tracelode_core::trace::{Assertion, quoted};

use crate::act::{Act, offers};
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};
use crate::view::{Count, List, Row};

static PAGES: Law = Law::strict("pages", "pages overlap or skip");
static SUM: Law = Law::strict("pages_add_up", "the total is not that of the pages");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let turn = Some(trail.now()).filter(|turn| turn.turns_page())?;
    let (left, table) = (turn.before.table()?, turn.after.table()?);
    let totals = turn.before.total().zip(turn.after.total());
    let numbers = turn.before.pagers().first().zip(turn.after.pagers().first()).map(|(a, b)| (a.current, b.current));
    let has_moved = match totals.and_then(|(old, new)| old.range.zip(new.range)) {
        // A page outside the list has its own law.
        Some((old, new)) => old != new && old.0 <= old.1,
        // A calendar has neither a total nor such numbers, and its weeks do overlap.
        None => numbers.map_or(totals.is_some() && !left.has_rows_of(table), |(old, new)| old != new),
    };
    if has_moved {
        let failure = overlap(left, table).or_else(|| gap(turn, totals?));
        checks.add(&PAGES, turn.after.selector(table.idx), failure);
        adds_up(turn, [left, table], checks);
    }
    Some(())
}

fn overlap(left: &List, table: &List) -> Option<Failure> {
    let are_distinct = left.texts().all_unique() && table.texts().all_unique();
    // Two records may well share one value.
    let is_telling = |row: &&Row| row.cells.iter().filter(|cell| !cell.text.is_empty()).count() > 1;
    let row = table.rows.iter().filter(is_telling).find(|row| are_distinct && left.texts().contains(&&*row.text))?;
    Some(Failure {
        expected: "A row is on one page only.".into(),
        got: format!("{} is on this page and on the one before.", quoted(&row.text)),
        assertion: Assertion::Differs { widget: table.idx },
    })
}

fn gap(turn: &Turn, (old, new): (&Count, &Count)) -> Option<Failure> {
    let is_adjacent = old.range.zip(new.range).is_none_or(|((old_first, old_last), (first, last))| match turn.act {
        // A pager may go round.
        Act::Next => first == old_last + 1 || old_last == old.total,
        Act::Previous => last + 1 == old_first || old_first == 1,
        _ => true,
    });
    // Without a range, a number may count the rows of its page.
    let counts_page = old.range.is_none() && turn.before.table().is_some_and(|it| it.rows.len() == old.total);
    (!is_adjacent || old.total != new.total && !counts_page).then(|| Failure {
        expected: format!("The page is the neighbour of {}, with the same total.", quoted(&old.text)),
        got: format!("It says {}.", quoted(&new.text)),
        assertion: Assertion::Text { text: new.text.clone(), min: 0, max: Some(0), widget: None },
    })
}

/// On the last page of a table that states no range, reached from a full one.
fn adds_up(turn: &Turn, [left, table]: [&List; 2], checks: &mut Checks) -> Option<()> {
    let (view, size) = (&turn.after, left.rows.len());
    let (stated, pager) = (view.total().filter(|it| it.range.is_none())?, view.pagers().first()?);
    let is_last = pager.current == pager.last() && (!offers(view, Act::Next) || table.rows.len() < size);
    let is_same_total = turn.before.total().is_some_and(|old| old.total == stated.total && old.total > size);
    let rows = pager.current.checked_sub(1)?.checked_mul(size)?.checked_add(table.rows.len())?;
    let is_from_full_page = turn.before.pagers().first().is_some_and(|old| old.current < pager.current);
    (is_last && is_same_total && is_from_full_page && !view.may_hide_rows(table)).then(|| {
        checks.expect(&SUM, view.selector(table.idx), rows == stated.total && !table.rows.is_empty(), || Failure {
            expected: format!("The pages hold the {} that are stated, and none is empty.", count(stated.total, "row")),
            got: format!(
                "Page {} is the last. It has {}, and the others {size}.",
                pager.current,
                count(table.rows.len(), "row")
            ),
            assertion: Assertion::Differs { widget: 0 },
        });
    })
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing, page, table};

    #[test]
    fn the_next_page_neither_overlaps_nor_skips() {
        let next = |rows: &[&str], count| {
            Run::on(listing("", &["Ann|Leeds", "Bob|York"], "1 to 2 of 9"))
                .click("Next", listing("", rows, count))
                .held("pages")
        };
        assert_eq!(next(&["Cy|Hull", "Di|York"], "3 to 4 of 9"), Some(true));
        assert_eq!(next(&["Bob|York", "Cy|Hull"], "3 to 4 of 9"), Some(false));
        assert_eq!(next(&["Di|York", "Ed|Hull"], "4 to 5 of 9"), Some(false));
        assert_eq!(next(&["Cy|Hull", "Di|York"], "3 to 4 of 8"), Some(false));
    }

    #[test]
    fn a_search_that_was_sent_keeps_its_total_and_one_that_waits_is_not_judged() {
        let typed = || Run::on(listing("", &["Ann|Leeds"], "1 to 1 of 9")).fill("search", "york");
        let all = || listing("york", &["Cy|Hull"], "2 to 2 of 9");
        let sent = typed().click("Search", listing("york", &["Bob|York"], "1 to 1 of 3"));
        assert_eq!(
            [sent.click("Next", all()).held("pages"), typed().click("Next", all()).held("pages")],
            [Some(false), None]
        );
    }

    #[test]
    fn numbered_pages_without_a_range_add_up_to_the_total() {
        let numbered = |rows: &[&str], [first, second]: [&str; 2], total: usize| {
            let table = table(&[&["Name|City"], rows].concat());
            page("/", &format!("body{table}\n p #paginator \"{total} people\"\n  {first} \"1\"\n  {second} \"2\""))
        };
        let last = |rows: &[&str], total| {
            let first = numbered(&["Ann|Leeds", "Bob|York"], ["span", "a"], total);
            let run = Run::on(first).click("2", numbered(rows, ["a", "span"], total));
            [run.held("pages"), run.held("pages_add_up")]
        };
        assert_eq!(last(&["Cy|Hull"], 3), [Some(true), Some(true)]);
        assert_eq!(last(&["Cy|Hull"], 4), [Some(true), Some(false)]);
        assert_eq!(last(&["Bob|York", "Cy|Hull"], 4), [Some(false), Some(true)]);
    }
}
