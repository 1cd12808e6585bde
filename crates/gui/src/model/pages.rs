//! Groups the variants of an app's screens into pages.
//!
//! A page may show optional parts, such as a button, a menu or the rows of a list. So two screens of a route are
//! different pages only if each has a good many controls that the other lacks.

use rustc_hash::{FxHashMap, FxHashSet};
use tracelode_core::trace::Id;

use super::routes::{DataWords, common, generalise};

/// Screens of one page have so many controls in common for each that the smaller has alone.
const COMMON_FOR_EACH_OWN: usize = 3;
/// A screen is compared with no more of its route's pages than this.
const MAX_CANDIDATES: usize = 256;

/// The screens of one activity or route that offer the very same events.
pub struct Variant {
    pub id: Id,
    pub route: String,
    /// Sorted.
    pub events: Vec<Id>,
    pub layouts: u64,
}

/// The pages so far, each known by its first screen.
#[derive(Default)]
pub struct Pages {
    by_route: FxHashMap<Id, Vec<(usize, Vec<Id>)>>,
    count: usize,
    /// The routes that have each event.
    routes_with: FxHashMap<Id, FxHashSet<Id>>,
    routes: FxHashSet<Id>,
}

impl Pages {
    pub fn count(&self) -> usize {
        self.count
    }

    fn note(&mut self, route: Id, events: &[Id]) {
        self.routes.insert(route);
        events.iter().for_each(|&event| _ = self.routes_with.entry(event).or_default().insert(route));
    }

    /// Whether most routes have it, as they do the links of a header. That says nothing about which page a screen is.
    fn is_shared(&self, event: Id) -> bool {
        self.routes_with.get(&event).is_some_and(|routes| routes.len() > (self.routes.len() / 2).max(2))
    }

    fn are_alike(&self, a: &[Id], b: &[Id]) -> bool {
        let both = common(a, b).count();
        match a.len().min(b.len()) - both {
            own @ (0 | 1) => both > own || a == b,
            own => common(a, b).filter(|&event| !self.is_shared(event)).count() >= COMMON_FOR_EACH_OWN * own,
        }
    }

    /// The number of a screen's page, from 0 in the order in which pages were met.
    pub fn place(&mut self, route: Id, events: &[Id]) -> usize {
        self.note(route, events);
        let mut known = self.by_route.get(&route).into_iter().flatten().take(MAX_CANDIDATES);
        known.find(|(_, first)| self.are_alike(first, events)).map(|(page, _)| *page).unwrap_or_else(|| {
            self.by_route.entry(route).or_default().push((self.count, events.to_vec()));
            self.count += 1;
            self.count - 1
        })
    }
}

/// For each variant, its route without names, and the place of its page's most common variant.
pub fn pages(variants: &[Variant], data: &DataWords) -> Vec<(String, usize)> {
    let routes = generalise(&Vec::from_iter(variants.iter().map(|it| (it.route.as_str(), &it.events[..]))), data);
    let (mut pages, mut firsts, mut placed) = (Pages::default(), Vec::new(), vec![0; variants.len()]);
    variants.iter().zip(&routes).for_each(|(variant, route)| pages.note(Id::of(route), &variant.events));
    let mut order = Vec::from_iter(0..variants.len());
    order.sort_by_key(|&at| (std::cmp::Reverse(variants[at].layouts), variants[at].id));
    for at in order {
        let page = pages.place(Id::of(&routes[at]), &variants[at].events);
        firsts.extend((page == firsts.len()).then_some(at));
        placed[at] = firsts[page];
    }
    routes.into_iter().zip(placed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is an event, and earlier screens are more common.
    fn firsts(screens: &[(&str, &str)]) -> Vec<usize> {
        let variant = |(nth, (route, events)): (u64, &(&str, &str))| {
            let events = events.bytes().map(|it| Id(it.into())).collect();
            Variant { id: Id(nth), route: (*route).into(), events, layouts: 99 - nth }
        };
        pages(&Vec::from_iter((0..).zip(screens).map(variant)), &DataWords::default())
            .into_iter()
            .map(|it| it.1)
            .collect()
    }

    #[test]
    fn optional_controls_make_no_new_page_but_a_dialog_or_another_route_does() {
        let screens = [
            ("Main", "abc"),
            ("Main", "abcd"),
            ("Main", "abx"),
            ("Main", "a"),
            ("Main", "yz"),
            ("Main", "z"),
            ("Edit", "abc"),
        ];
        assert_eq!(firsts(&screens), [0, 0, 0, 0, 4, 4, 6]);
    }

    #[test]
    fn a_header_does_not_make_two_screens_of_a_route_alike() {
        let (list, question) = (("/a", "ABCDEFGHabc"), ("/a", "ABCDEFGHyz"));
        assert_eq!(firsts(&[list, question]), [0, 0]);
        assert_eq!(firsts(&[list, question, ("/b", "ABCDEFGHd"), ("/c", "ABCDEFGHe")]), [0, 1, 2, 3]);
    }
}
