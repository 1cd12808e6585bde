//! The box in a table's header ticks all rows or none, and stays ticked while they are.
//!
//! Many sound apps leave it alone when the user ticks rows one by one, so that is not judged.

use tracelode_core::trace::{Assertion, Flags};
use tracelode_core::words::Meaning;

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};
use crate::view::View;

static SELECT_ALL: Law = Law::strict("select_all", "the box for all rows loses its tick");
static TICKS_ALL: Law = Law::strict("ticks_all", "the box for all rows leaves some out");

#[derive(Default)]
pub(super) struct SelectAll {
    /// Whether the last box that the user clicked on this page was the header's.
    was_used: bool,
}

impl Detector for SelectAll {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let (turn, view) = (trail.now(), &trail.now().after);
        let (old, new) = (boxes(&turn.before), boxes(view));
        let is_on_row =
            turn.target.zip(turn.before.table()).is_some_and(|(idx, it)| turn.before.subtree(it.idx).contains(&idx));
        if turn.act == Act::Toggle && old.as_ref().is_some_and(|(header, _)| Some(*header) == turn.target) {
            self.was_used = true;
            new.iter().for_each(|(header, rows)| ticks_all(turn, *header, rows, checks));
        } else if is_on_row || !turn.has_stayed() || turn.act == Act::Launch {
            self.was_used = false;
        }
        let Some((header, rows)) = new.filter(|_| self.was_used && turn.has_effect()) else { return };
        if rows.len() > 1 && rows.iter().all(|&idx| view.has(idx, Flags::CHECKED)) {
            checks.expect(&SELECT_ALL, view.selector(header), view.has(header, Flags::CHECKED), || Failure {
                expected: format!("The box in the header is ticked, as are all {} rows that can be.", rows.len()),
                got: "It is not ticked.".into(),
                assertion: Assertion::Checked { widget: header, is_checked: true },
            });
        }
    }
}

fn ticks_all(turn: &Turn, header: usize, rows: &[usize], checks: &mut Checks) {
    let (view, is_checked) = (&turn.after, turn.after.has(header, Flags::CHECKED));
    let has_flipped = turn.target.is_some_and(|idx| turn.before.has(idx, Flags::CHECKED) != is_checked);
    // A filter for a column of ticks has a box there too.
    let has_same_rows = turn.before.table().zip(view.table()).is_some_and(|(old, new)| old.has_rows_of(new));
    if has_flipped && has_same_rows && !rows.is_empty() && !view.says(header).has(Meaning::Search) {
        let failure = rows.iter().find(|&&idx| view.has(idx, Flags::CHECKED) != is_checked).map(|&widget| Failure {
            expected: format!("{} row is ticked, like the header.", if is_checked { "Every" } else { "No" }),
            got: format!("A row is {}.", if is_checked { "not" } else { "still ticked" }),
            assertion: Assertion::Checked { widget, is_checked },
        });
        checks.add(&TICKS_ALL, view.selector(header), failure);
    }
}

/// The box in a header, and those below it that are enabled.
fn boxes(view: &View) -> Option<(usize, Vec<usize>)> {
    let table = view.table()?;
    let box_in = |cell: usize| view.subtree(cell).find(|&idx| view.has(idx, Flags::CHECKABLE | Flags::ENABLED));
    let (column, header) = table.headers.iter().enumerate().find_map(|(nth, cell)| Some((nth, box_in(cell.idx)?)))?;
    Some((header, table.rows.iter().filter_map(|row| box_in(row.cells[column].idx)).collect()))
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, page};

    #[test]
    fn the_header_stays_ticked_with_its_rows() {
        let list = |header: &str, rows: &str, title: &str| {
            let row = format!("\n   tr\n    td #a\n     checkbox #one {rows}\n    td #b \"x\"");
            let head = format!("\n   tr\n    th #a\n     checkbox #all {header}\n    th #b \"Name\"");
            page("/", &format!("body\n button #go \"{title}\"\n table\n  thead{head}\n  tbody{row}{row}"))
        };
        let all = |rows| Run::on(list("", "", "a")).click("all", list("+checked", rows, "a")).held("ticks_all");
        assert_eq!(["+checked", ""].map(all), [Some(true), Some(false)]);
        let ticked = || Run::on(list("", "", "a")).click("all", list("+checked", "+checked", "a"));
        assert_eq!(ticked().click("go", list("+checked", "+checked", "b")).held("select_all"), Some(true));
        assert_eq!(ticked().click("go", list("", "+checked", "b")).held("select_all"), Some(false));
        assert_eq!(Run::on(list("", "", "a")).click("one", list("", "+checked", "a")).held("select_all"), None);
    }
}
