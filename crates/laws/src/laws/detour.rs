//! What the user set up in a table survives other work on it. A search survives sorting and paging, the deletion of a
//! row keeps the search, order and page, and a group that was folded stays so.
//!
//! A detour through another page is not judged, since many sound apps then start the list afresh.

use rustc_hash::FxHashSet;
use tracelode_core::trace::{Assertion, quoted};

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};

static SEARCH: Law = Law::strict("search_survives", "the search is lost");
static DELETION: Law = Law::strict("place_survives", "the search, order or page is lost");
static FOLD: Law = Law::strict("fold_survives", "a folded group opens again");

#[derive(Default)]
pub(super) struct Detour {
    /// The search whose results the table shows.
    query: Option<String>,
    /// The rows of the group that the last click on the table folded.
    folded: FxHashSet<String>,
}

impl Detector for Detour {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        if !trail.now().has_stayed() || matches!(trail.now().act, Act::Launch | Act::Back) {
            *self = Detour::default();
        }
        self.search(trail, checks);
        self.fold(trail.now(), checks);
        deletion(trail, checks);
    }
}

/// The other rows stay where they were.
fn deletion(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let turn = Some(trail.now()).filter(|turn| turn.act == Act::Destroy && turn.has_stayed())?;
    let click = if turn.before.table().is_some() { turn } else { trail.ago(1).filter(|it| it.has_opened(turn))? };
    let (old, new) = (click.before.table().filter(|_| click.has_stayed())?, turn.after.table()?);
    let deleted =
        old.rows.iter().position(|row| click.target.is_some_and(|it| click.before.subtree(row.idx).contains(&it)))?;
    let others = || old.rows.iter().enumerate().filter(|(nth, _)| *nth != deleted).map(|(_, row)| row);
    // Other rows may go with it, or be numbered anew, so one cell that only its row had is enough to find the first.
    let first = others().next().filter(|_| !old.has_rows_of(new) && old.headers.len() == new.headers.len())?;
    let is_own = |column: &usize| {
        old.rows.iter().filter(|row| row.cells[*column].text == first.cells[*column].text).count() == 1
    };
    let mut own = (0..old.headers.len()).filter(is_own).peekable();
    let name = first.cells[*own.peek()?].text.clone();
    let holds =
        own.any(|column| new.rows.first().is_some_and(|row| row.cells[column].text == first.cells[column].text));
    checks.expect(&DELETION, turn.after.selector(new.idx), holds, || Failure {
        expected: format!(
            "The search, order and page stay after a row is deleted, so {} comes first.",
            quoted(&first.text)
        ),
        got: new.rows.first().map_or("The table is empty.".into(), |row| format!("{} comes first.", quoted(&row.text))),
        assertion: Assertion::Contains { text: name, widget: Some(new.rows.first().map_or(new.idx, |row| row.idx)) },
    });
    Some(())
}

impl Detour {
    fn search(&mut self, trail: &Trail, checks: &mut Checks) -> Option<()> {
        let turn = trail.now();
        // A dialog hides the list for a while.
        let (field, _) = turn.after.search_field().zip(turn.after.table())?;
        let shown = field.value.text().unwrap_or_default();
        if let Some(query) = self.query.as_deref().filter(|_| turn.act.is_browsing()) {
            checks.expect(&SEARCH, turn.after.selector(field.idx), !shown.is_empty(), || Failure {
                expected: format!("The search for {} stays after the {}.", quoted(query), turn.control()),
                got: "The search is gone.".into(),
                assertion: Assertion::Value { widget: field.idx, text: query.to_owned() },
            });
        }
        let has_changed = turn.before.table().zip(turn.after.table()).is_some_and(|(old, new)| !old.has_rows_of(new));
        let is_applied =
            has_changed && (turn.is_query() || turn.act == Act::Edit) || self.query.as_deref() == Some(shown);
        self.query = (is_applied && !shown.is_empty()).then(|| shown.to_owned());
        Some(())
    }

    fn fold(&mut self, turn: &Turn, checks: &mut Checks) -> Option<()> {
        let folded = std::mem::take(&mut self.folded);
        let (old, new) = (turn.before.table()?, turn.after.table()?);
        let is_on_rows = turn.target.is_some_and(|idx| turn.before.subtree(old.idx).contains(&idx));
        if is_on_rows {
            let is_on_group =
                !old.rows.iter().any(|row| turn.target.is_some_and(|it| turn.before.subtree(row.idx).contains(&it)));
            let kept = FxHashSet::from_iter(new.texts());
            let gone = old.texts().filter(|text| is_on_group && !kept.contains(text));
            self.folded = gone.map(str::to_owned).collect();
        } else if old.has_rows_of(new) {
            self.folded = folded;
        } else if !folded.is_empty() && (matches!(turn.act, Act::Sort(_) | Act::Edit) || turn.is_query()) {
            let back = new.rows.iter().find(|row| folded.contains(&row.text));
            checks.add(
                &FOLD,
                turn.after.selector(new.idx),
                back.map(|row| Failure {
                    expected: format!("The group that was folded stays so after the {}.", turn.control()),
                    got: format!("Its row {} is shown again.", quoted(&row.text)),
                    assertion: Assertion::Differs { widget: new.idx },
                }),
            );
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing, page, table};

    #[test]
    fn a_search_survives_sorting() {
        let searched = || {
            Run::on(listing("", &["Ann|Leeds"], ""))
                .fill("search", "york")
                .click("Search", listing("york", &["Bob|York"], ""))
        };
        assert_eq!(searched().click("Name", listing("york", &["Bob|York"], "")).held("search_survives"), Some(true));
        assert_eq!(searched().click("Name", listing("", &["Ann|Leeds"], "")).held("search_survives"), Some(false));
    }

    #[test]
    fn the_other_rows_stay_after_a_confirmed_deletion() {
        let list = |rows: &[&str]| page("/", &format!("body{}", table(&[&["Name|Do"], rows].concat())));
        let delete = |rows: &[&str]| {
            let question = page("/", "body\n dialog\n  button \"Delete\"");
            Run::on(list(&["Zed|Delete", "Yan|Delete"])).click("Delete", question).click("Delete", list(rows))
        };
        assert_eq!(delete(&["Zed|Delete", "Xi|Delete"]).held("place_survives"), Some(true));
        assert_eq!(delete(&["Ann|Delete", "Bob|Delete"]).held("place_survives"), Some(false));
    }

    #[test]
    fn a_folded_group_stays_folded() {
        let list = |rows: &[&str]| listing("", rows, "");
        let folded = || {
            Run::on(list(&["North", "Ann|Leeds", "South", "Bob|Bath", "Cy|Rye"]))
                .click("North", list(&["North", "South", "Bob|Bath", "Cy|Rye"]))
        };
        assert_eq!(
            folded().click("Name", list(&["South", "Cy|Rye", "Bob|Bath", "North"])).held("fold_survives"),
            Some(true)
        );
        assert_eq!(
            folded().click("Name", list(&["South", "Cy|Rye", "North", "Ann|Leeds"])).held("fold_survives"),
            Some(false)
        );
    }
}
