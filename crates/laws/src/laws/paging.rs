//! The pages of a table neither overlap nor skip, and agree on the total.
//!
//! It is wrong where others add rows meanwhile, which a replay then shows.

use itertools::Itertools;
use tracelode_core::trace::{Assertion, quoted};

use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;

static PAGES: Law = Law::strict("pages", "pages overlap or skip");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let turn = Some(trail.now()).filter(|turn| matches!(turn.act, Act::Next | Act::Previous | Act::Page))?;
    let (old, new) = (turn.before.total().filter(|_| turn.has_stayed())?, turn.after.total()?);
    let (left, table) = (turn.before.table()?, turn.after.table()?);
    let ((old_first, old_last), (first, last)) = (old.range?, new.range.filter(|_| old.range != new.range)?);
    // A text that waits in the search field may be sent along, and a page outside the list has its own law.
    if turn.before.search_field().is_some_and(|it| !it.value.is_blank()) && old.total != new.total
        || old_first > old_last
    {
        return None;
    }
    let is_adjacent = match turn.act {
        // A pager may go round.
        Act::Next => first == old_last + 1 || old_last == old.total,
        Act::Previous => last + 1 == old_first || old_first == 1,
        _ => true,
    };
    let are_distinct = left.texts().all_unique() && table.texts().all_unique();
    let repeated = table.rows.iter().find(|row| are_distinct && left.texts().contains(&row.text.as_str()));
    let failure = match repeated {
        Some(row) => Some(Failure {
            expected: "A row is on one page only.".into(),
            got: format!("{} is on both {} and {}.", quoted(&row.text), quoted(&old.text), quoted(&new.text)),
            assertion: Assertion::Differs { widget: table.idx },
        }),
        None => (!is_adjacent || old.total != new.total).then(|| Failure {
            expected: format!("The page is the neighbour of {}, with the same total.", quoted(&old.text)),
            got: format!("It says {}.", quoted(&new.text)),
            assertion: Assertion::Text { text: new.text.clone(), min: 0, max: Some(0), widget: None },
        }),
    };
    checks.add(&PAGES, turn.after.selector(table.idx), failure);
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing};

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
}
