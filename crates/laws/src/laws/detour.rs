//! What the user set up in a table survives other work on it. A search survives sorting, paging and a visit to one of its
//! records, and a group that was folded stays so.
//!
//! Many sound apps start a list afresh after another page, so that is a convention.

use rustc_hash::FxHashSet;
use tracelode_core::trace::{Assertion, quoted};

use super::Detector;
use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::{Trail, Turn};

static SEARCH: Law = Law::strict("search_survives", "the search is lost");
static RETURN: Law = Law::convention("search_returns", "the search is lost");
static FOLD: Law = Law::strict("fold_survives", "a folded group opens again");

#[derive(Default)]
pub(super) struct Detour {
    /// The search whose results the table shows.
    query: Option<String>,
    /// The route and the search of a list, while the user works on one of its records.
    left: Option<(Option<String>, String)>,
    /// The rows of the group that the last click on the table folded.
    folded: FxHashSet<String>,
}

impl Detector for Detour {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let left = self.visit(trail.now(), checks);
        if !trail.now().has_stayed() || matches!(trail.now().act, Act::Launch | Act::Back) {
            *self = Detour::default();
        }
        self.left = left;
        self.search(trail, checks);
        self.fold(trail.now(), checks);
    }
}

impl Detour {
    /// Gives the list that the user is away from after this turn.
    fn visit(&mut self, turn: &Turn, checks: &mut Checks) -> Option<(Option<String>, String)> {
        let Some((route, query)) = self.left.take() else {
            let (table, target) = (turn.before.table().filter(|_| !turn.has_stayed())?, turn.target?);
            let is_on_row = turn.before.subtree(table.idx).contains(&target);
            return Some((turn.before.capture.activity.clone(), self.query.clone().filter(|_| is_on_row)?));
        };
        let is_work =
            matches!(turn.act, Act::Look | Act::Edit | Act::Toggle | Act::Submit | Act::Cancel | Act::Destroy);
        if turn.after.capture.activity != route {
            return is_work.then_some((route, query));
        }
        let field = turn.after.search_field().filter(|_| is_work)?;
        checks.expect(&RETURN, &format!("{:?}", turn.act), !field.value.is_blank(), || Failure {
            expected: format!("The {} leads back to the search for {}.", turn.control(), quoted(&query)),
            got: "The search is gone.".into(),
            assertion: Assertion::Value { widget: field.idx, text: query.clone() },
        });
        None
    }

    fn search(&mut self, trail: &Trail, checks: &mut Checks) -> Option<()> {
        let turn = trail.now();
        // A dialog hides the list for a while.
        let (field, _) = turn.after.search_field().zip(turn.after.table())?;
        let shown = field.value.text().unwrap_or_default();
        // A pop-up with a filter of its own may have closed.
        let is_same_field = turn.before.search_field().is_some_and(|old| old.key == field.key);
        if let Some(query) = self.query.as_deref().filter(|_| turn.act.is_browsing() && is_same_field) {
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
    use crate::sketch::{Run, listing, page};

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
    fn a_search_survives_a_visit_to_one_of_its_records() {
        let back = |button, query| {
            let typed = Run::on(listing("", &["Ann|Leeds"], "")).fill("search", "york");
            let form = page("/edit", "body\n form\n  input #name\n  button \"Save\"\n a \"People\"");
            let opened = typed.click("Search", listing("york", &["Bob|York"], "")).click("Bob", form);
            opened.click(button, listing(query, &["Bob|York"], "")).held("search_returns")
        };
        assert_eq!([back("Save", "york"), back("Save", ""), back("People", "")], [Some(true), Some(false), None]);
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
