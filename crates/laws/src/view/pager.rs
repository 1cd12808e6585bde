//! The numbers of a list's pages.

use itertools::Itertools;
use tracelode_core::trace::Flags;
use tracelode_core::words::Meaning;

use super::View;

#[derive(Debug, PartialEq)]
pub struct Pager {
    /// Each with its widget.
    pub numbers: Vec<(usize, usize)>,
    pub current: usize,
}

impl Pager {
    pub fn last(&self) -> usize {
        self.numbers.iter().map(|&(_, number)| number).max().unwrap_or(self.current)
    }
}

/// Numbers side by side, of which the current one has its neighbour beside it.
/// The choices of a page's size have no such neighbour, and the days of a month are too many.
pub(super) fn all(view: &View) -> Vec<Pager> {
    const FEWEST_DAYS: usize = 28;
    let screen = view.screen();
    let placed = |&(idx, _): &(usize, _)| {
        let number: usize = view.widgets()[idx].text.as_ref()?.trim().parse().ok()?;
        let is_data = screen.upwards(idx).any(|at| matches!(view.class(at), "tr" | "select")) || screen.is_field(idx);
        // A number may be wrapped, as a link is in an item of a list.
        let outer = screen.upwards(idx).take_while(|&at| view.subtree(at).end == view.subtree(idx).end);
        let item = outer.take_while(|&at| at == idx || view.capture.layout.children(Some(at)).count() == 1).last()?;
        (!is_data).then_some((view.widgets()[item].parent?, (item, number)))
    };
    let pager = |(parent, numbers): (usize, Vec<(usize, usize)>)| {
        let is_marked = |at: usize| view.has(at, Flags::SELECTED) || screen.meanings(at).has(Meaning::Selected);
        let is_link = |item: usize| view.subtree(item).any(|at| view.has(at, Flags::CLICKABLE | Flags::ENABLED));
        let marked = numbers.iter().filter(|(item, _)| view.subtree(*item).any(is_marked)).exactly_one().ok();
        let is_named = screen.upwards(parent).take(3).any(|at| screen.meanings(at).has(Meaning::Pager));
        let unlinked = || numbers.iter().filter(|(item, _)| !is_link(*item)).exactly_one().ok().filter(|_| is_named);
        let &(_, current) = marked.or_else(unlinked)?;
        let is_pager = numbers.iter().any(|&(item, other)| other.abs_diff(current) == 1 && is_link(item));
        (is_pager && numbers.len() < FEWEST_DAYS).then_some(Pager { numbers, current })
    };
    let groups = view.content().iter().filter_map(placed).into_group_map();
    groups.into_iter().sorted().filter_map(pager).collect()
}

#[cfg(test)]
mod tests {
    use crate::sketch::page;
    use crate::view::View;

    #[test]
    fn the_current_page_is_marked_or_is_the_one_that_is_no_link() {
        for (outline, expected) in [
            ("ul\n li\n  a \"1\"\n li +selected\n  a \"2\"\n li\n  a \"3\"", Some((2, 3))),
            ("div\n button #currentPage \"1\"\n button \"2\"\n button \"...\"\n button \"9\"", Some((1, 9))),
            ("p #paginator \"30 books\"\n span \"1\"\n a \"2\"", Some((1, 2))),
            ("p\n span \"1\"\n a \"2\"", None),
            ("div #pagination\n a \"10\" +selected\n a \"25\"", None),
        ] {
            let view = View::new(page("/", outline));
            assert_eq!(view.pagers().first().map(|it| (it.current, it.last())), expected, "{outline}");
        }
    }
}
