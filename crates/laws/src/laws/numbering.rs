//! Rows that are numbered 0, 1, 2 are still numbered so after they move.
//!
//! Numbers that start at zero are positions. Those that start at one are as often ids, which rightly move with their rows.

use itertools::Itertools;
use tracelode_core::trace::Assertion;

use crate::check::{Checks, Failure, Law};
use crate::trail::Trail;
use crate::view::View;

static NUMBERING: Law = Law::strict("numbering", "the rows are numbered out of order");

pub(super) fn check(trail: &Trail, checks: &mut Checks) -> Option<()> {
    let turn = Some(trail.now()).filter(|turn| turn.has_stayed() && turn.has_effect())?;
    let (origin, now) = (trail.origin(0)?, numbers(&turn.after));
    for (selector, old) in numbers(origin) {
        let Some((_, new)) = now.iter().find(|(own, _)| *own == selector) else { continue };
        let [was, is] = [&old, new].map(|all| Vec::from_iter(all.iter().map(|&(_, number)| number)));
        let is_numbered = was.contains(&2) && misplaced(&was).is_none();
        let rows = |view: &View, all: &[(usize, usize)]| {
            Vec::from_iter(all.iter().filter_map(|&(idx, _)| Some(view.text(view.screen().row_around(idx)?))))
        };
        if is_numbered && is.iter().sorted().eq(was.iter().sorted()) && rows(origin, &old) != rows(&turn.after, new) {
            let failure = misplaced(&is).map(|nth| Failure {
                expected: format!("The rows are numbered {}.", was.iter().join(", ")),
                got: format!("They are numbered {}.", is.iter().join(", ")),
                assertion: Assertion::Differs { widget: new[nth].0 },
            });
            checks.add(&NUMBERING, selector, failure);
        }
    }
    Some(())
}

/// The place of the first number that neither starts a list nor goes on with one. Lists may be nested.
fn misplaced(numbers: &[usize]) -> Option<usize> {
    let mut open: Vec<usize> = Vec::new();
    numbers.iter().position(|&number| {
        let follows = number == 0 || std::iter::from_fn(|| open.pop()).any(|last| last == number - 1);
        open.push(number);
        !follows
    })
}

/// The whole numbers that rows show outside fields and named columns, by selector, each with its widget.
fn numbers(view: &View) -> Vec<(&str, Vec<(usize, usize)>)> {
    let is_in_table = |idx: usize| view.table().is_some_and(|table| view.subtree(table.idx).contains(&idx));
    let number = |&(idx, _): &(usize, _)| {
        let number = view.widgets()[idx].text.as_ref()?.parse().ok()?;
        let is_label = view.screen().row_around(idx).is_some() && !view.screen().is_field(idx) && !is_in_table(idx);
        is_label.then(|| (view.selector(idx), (idx, number)))
    };
    view.content().iter().filter_map(number).into_group_map().into_iter().sorted().collect()
}

#[cfg(test)]
mod tests {
    use super::misplaced;
    use crate::sketch::{Run, page};

    #[test]
    fn positions_do_not_move_with_their_rows_but_ids_do() {
        let list = |numbers: [u8; 3], names: [&str; 3]| {
            let rows =
                numbers.iter().zip(names).map(|(number, name)| format!("\n  li\n   b \"{number}\"\n   i \"{name}\""));
            page("/", &format!("body\n button #order\n ul{}", String::from_iter(rows)))
        };
        let sort =
            |old, new| Run::on(list(old, ["c", "a", "b"])).click("order", list(new, ["a", "b", "c"])).held("numbering");
        assert_eq!(sort([0, 1, 2], [0, 1, 2]), Some(true));
        assert_eq!(sort([0, 1, 2], [1, 2, 0]), Some(false));
        assert_eq!(sort([1, 2, 3], [2, 3, 1]), None);
    }

    #[test]
    fn lists_may_be_nested() {
        assert_eq!([misplaced(&[0, 1, 0, 1, 2, 2]), misplaced(&[0, 2, 1])], [None, Some(1)]);
    }
}
