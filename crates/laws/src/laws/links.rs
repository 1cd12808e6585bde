//! A link that says how many rows are behind it, such as "3 rows" or a facet with its number, leads to that many.
//!
//! The number beside a link may count something else, so that half is only a convention.

use itertools::Itertools;
use tracelode_core::text::count;
use tracelode_core::trace::{Assertion, quoted};

use crate::act::Act;
use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;
use crate::view::View;

static LINK: Law = Law::strict("link_count", "it does not lead to the rows that it promises");
static FACET: Law = Law::convention("facet_count", "it does not lead to the rows that it counts");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let turn = Some(trail.now()).filter(|turn| turn.act == Act::Click && turn.has_effect() && !turn.was_outdated)?;
    let (link, shown) = (turn.target?, turn.after.total().filter(|_| turn.after.table().is_some())?);
    let own = turn.before.counts().iter().find(|count| count.idx == link && count.range.is_none());
    let (law, promised) = match own {
        // On the same page it may be a choice of page size.
        Some(own) => (!turn.has_stayed()).then_some((&LINK, own.total))?,
        None => (&FACET, number_beside(&turn.before, link)?),
    };
    checks.expect(law, turn.site(), shown.total == promised, || Failure {
        expected: format!("The {} leads to the {} that it promises.", turn.control(), count(promised, "row")),
        got: format!("The page says {}.", quoted(&shown.text)),
        assertion: Assertion::Text { text: shown.text.clone(), min: 0, max: Some(0), widget: None },
    });
    Some(())
}

/// In a row that holds nothing but the link and a number, among others of its kind.
fn number_beside(view: &View, link: usize) -> Option<usize> {
    let row = view.screen().row_around(link).filter(|&row| view.class(row) != "tr")?;
    let has_siblings = view.capture.layout.children(view.widgets()[row].parent).nth(1).is_some();
    let others = view.subtree(row).filter(|idx| !view.subtree(link).contains(idx));
    let beside = others.filter(|&idx| view.widgets()[idx].text.is_some()).exactly_one().ok()?;
    let number = view.widgets()[beside].text.as_ref().filter(|_| has_siblings && !view.screen().is_control(beside))?;
    number.trim_matches(|c: char| "() ".contains(c)).replace(',', "").parse().ok()
}

#[cfg(test)]
mod tests {
    use crate::sketch::{Run, listing, page};

    #[test]
    fn a_link_or_facet_leads_to_the_rows_that_it_promises() {
        let start =
            || Run::on(page("/", "body\n a \"2 rows\"\n ul\n  li \"(2)\"\n   a \"York\"\n  li \"(9)\"\n   a \"Hull\""));
        for (total, holds) in [("2 rows", true), ("60 rows", false)] {
            assert_eq!(start().click("2 rows", listing("", &["Ann|York"], total)).held("link_count"), Some(holds));
            assert_eq!(start().click("York", listing("", &["Ann|York"], total)).held("facet_count"), Some(holds));
        }
    }
}
