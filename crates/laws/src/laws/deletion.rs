//! Deleting a row of a table takes that row away, lowers the total, and keeps the search, order and page.

use tracelode_core::trace::{Assertion, Region, quoted};
use tracelode_core::words::Meaning;

use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};
use crate::view::{List, Row};

static DELETES: Law = Law::strict("row_goes", "the row is not deleted");
static COUNTS: Law = Law::strict("total_falls", "the total still counts the deleted row");
static PLACE: Law = Law::strict("place_survives", "the search, order or page is lost");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let turn = Some(trail.now()).filter(|turn| turn.has_stayed())?;
    let asked = trail.ago(1).filter(|click| click.act == Act::Destroy && click.has_opened(turn) && is_consent(turn));
    let click = asked.or(Some(turn).filter(|turn| turn.act == Act::Destroy)).filter(|click| !click.was_outdated)?;
    let (old, new) = (click.before.table()?, turn.after.table()?);
    let row = old.rows.iter().find(|row| click.target.is_some_and(|it| click.before.subtree(row.idx).contains(&it)))?;
    let site = turn.after.selector(new.idx);
    // Without a question the click may only have marked the row, and a refusal would say something.
    if asked.is_some() {
        checks.expect(&DELETES, site, !turn.after.has_content_of(&click.before), || Failure {
            expected: format!("The row {} is gone.", quoted(&row.text)),
            got: "The page is as it was before.".into(),
            assertion: Assertion::Differs { widget: new.idx },
        });
    }
    if old.has_rows_of(new) || old.headers.len() != new.headers.len() {
        return None;
    }
    let (name, first) = first_other(old, row)?;
    let is_in_place = new.rows.first().is_some_and(|now| shares_key(old, first, now));
    checks.expect(&PLACE, site, is_in_place, || Failure {
        expected: format!(
            "The search, order and page stay after a row is deleted, so {} comes first.",
            quoted(&first.text)
        ),
        got: new.rows.first().map_or("The table is empty.".into(), |row| format!("{} comes first.", quoted(&row.text))),
        assertion: Assertion::Contains { text: name, widget: Some(new.rows.first().map_or(new.idx, |row| row.idx)) },
    });
    let is_gone = is_in_place && keys(old, row).next().is_some() && !new.rows.iter().any(|it| shares_key(old, row, it));
    let (was, is) = (click.before.total().filter(|_| is_gone)?, turn.after.total()?);
    checks.expect(&COUNTS, site, is.total < was.total, || Failure {
        expected: format!("There are fewer than {} rows.", was.total),
        got: format!("The page says {}.", quoted(&is.text)),
        assertion: Assertion::Differs { widget: is.idx },
    });
    Some(())
}

/// Whether it says yes to a question, or chooses to delete from a row's menu.
fn is_consent(turn: &Turn) -> bool {
    let says_yes = |idx: usize| {
        turn.before.screen().region_around(idx, Region::Dialog).is_some() && turn.before.says(idx).has(Meaning::Submit)
    };
    turn.act == Act::Destroy || matches!(turn.act, Act::Click | Act::Submit) && turn.target.is_some_and(says_yes)
}

/// The columns in which only this row of the table has its text.
fn keys<'a>(table: &'a List, row: &'a Row) -> impl Iterator<Item = usize> + 'a {
    let times =
        move |column: usize| table.rows.iter().filter(|it| it.cells[column].text == row.cells[column].text).count();
    (0..table.headers.len()).filter(move |&column| times(column) == 1)
}

/// Other rows may go with a deleted one, or be numbered anew, so one key is enough to know a row again.
fn shares_key(table: &List, row: &Row, now: &Row) -> bool {
    keys(table, row).any(|column| now.cells[column].text == row.cells[column].text)
}

/// With the text of its first key.
fn first_other<'a>(table: &'a List, deleted: &Row) -> Option<(String, &'a Row)> {
    let first = table.rows.iter().find(|row| row.idx != deleted.idx)?;
    Some((first.cells[keys(table, first).next()?].text.clone(), first))
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, page, table};

    fn delete(answer: &str, rows: &[&str], total: &str) -> [Option<bool>; 3] {
        let list = |rows: &[&str], total: &str| {
            page("/", &format!("body{}\n p \"{total}\"", table(&[&["Name|Do"], rows].concat())))
        };
        let question = page("/", &format!("body\n dialog\n  button \"{answer}\""));
        let asked = Run::on(list(&["Zed|Delete", "Yan|Delete"], "9 rows")).click("Delete", question);
        let run = asked.click(answer, list(rows, total));
        ["row_goes", "place_survives", "total_falls"].map(|law| run.held(law))
    }

    #[test]
    fn the_row_goes_the_others_stay_and_the_total_falls() {
        assert_eq!(delete("Delete", &["Zed|Delete", "Xi|Delete"], "8 rows"), [Some(true); 3]);
        assert_eq!(delete("OK", &["Zed|Delete", "Xi|Delete"], "9 rows"), [true, true, false].map(Some));
        assert_eq!(delete("OK", &["Ann|Delete", "Bob|Delete"], "39 rows"), [Some(true), Some(false), None]);
        assert_eq!(delete("OK", &["Zed|Delete", "Yan|Delete"], "9 rows"), [Some(false), None, None]);
        assert_eq!(delete("Cancel", &["Zed|Delete", "Yan|Delete"], "9 rows"), [None; 3]);
    }
}
