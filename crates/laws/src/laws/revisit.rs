//! A page of a table has the same rows by whichever way it is reached, as long as the user only turns pages.
//!
//! It is a convention, since a cell may tell the time.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Assertion, quoted};

use super::Detector;
use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;

static SAME_PAGE: Law = Law::convention("same_page", "a page has other rows than before");

#[derive(Default)]
pub(super) struct Revisit {
    /// By the text of their range.
    pages: FxHashMap<String, Vec<String>>,
}

impl Detector for Revisit {
    fn step(&mut self, trail: &Trail, checks: &mut Checks) {
        let (turn, view) = (trail.now(), &trail.now().after);
        // Turning a page may send a text that waits in a field, or drop it.
        let has_same_texts = turn.before.search_field().map(|it| &it.value) == view.search_field().map(|it| &it.value);
        if !turn.turns_page() || !has_same_texts {
            self.pages.clear();
        }
        let Some((count, table)) = view.total().filter(|it| it.range.is_some()).zip(view.table()) else { return };
        let old = self.pages.insert(count.text.clone(), table.texts().map(str::to_owned).collect());
        if let Some(old) = old.filter(|_| turn.has_effect()) {
            let failure = old.iter().zip(&table.rows).find(|(old, row)| **old != row.text).map(|(old, row)| Failure {
                expected: format!("{} has the same rows as before, with {}.", quoted(&count.text), quoted(old)),
                got: format!("{} is in its place.", quoted(&row.text)),
                assertion: Assertion::Differs { widget: row.idx },
            });
            checks.add(&SAME_PAGE, view.selector(table.idx), failure);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing};

    #[test]
    fn a_page_that_is_reached_again_has_its_rows() {
        let again = |row| {
            let run = Run::on(listing("", &["Ann|Leeds"], "1 to 1 of 3"))
                .click("Next", listing("", &["Bob|York"], "2 to 2 of 3"));
            run.click("Next", listing("", &["Cy|Hull"], "3 to 3 of 3"))
                .click("Previous", listing("", &[row], "2 to 2 of 3"))
        };
        assert_eq!(["Bob|York", "Ann|Leeds"].map(|row| again(row).held("same_page")), [Some(true), Some(false)]);
    }
}
