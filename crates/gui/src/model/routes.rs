//! Finds the parts of routes that name a record, such as `apollo` in `/projects/apollo/edit`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use tracelode_core::trace::Id;

const NAME: &str = ":name";
/// So many words in one place that lead to the very same pages are names, whatever led there.
const MANY_SIBLINGS: usize = 4;
/// A word is compared with no more kinds of its siblings than this.
const MAX_KINDS: usize = 64;

/// The words that are known to be an app's data.
#[derive(Default)]
pub struct DataWords(FxHashSet<String>);

impl DataWords {
    pub fn add_typed(&mut self, text: &str) {
        self.0.insert(squashed(text));
    }

    /// A click on a row led from one route to another.
    pub fn add_click_on_row(&mut self, from: &str, to: &str) {
        // The id names the row, and the words say what is done to it.
        if to.contains(":id") {
            return;
        }
        self.0.extend(segments(to).filter(|new| segments(from).all(|old| old != *new)).map(squashed));
    }

    fn has(&self, segment: &str) -> bool {
        segment.contains(char::is_alphabetic) && !segment.starts_with(':') && self.0.contains(&squashed(segment))
    }
}

/// An address may spell a name in another case, and with hyphens for its spaces.
fn squashed(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Each with the `/` or `#` that ends it cut off.
fn segments(route: &str) -> impl Iterator<Item = &str> {
    route.split(['/', '#'])
}

/// The events of the screens below a word, by the rest of their route.
type Below<'a> = BTreeMap<String, Vec<&'a [Id]>>;

/// Each route with `:name` for its names. A screen is given as its route and its sorted events.
///
/// Words in one place are names if the pages below them are alike, and either one of them is data or there are many.
pub fn generalise(screens: &[(&str, &[Id])], data: &DataWords) -> Vec<String> {
    // Each part keeps the mark that ends it, so that they join up again.
    let split = |route: &'_ str| Vec::from_iter(route.split_inclusive(['/', '#']).map(str::to_owned));
    let mut routes: Vec<Vec<String>> = screens.iter().map(|(route, _)| split(route)).collect();
    let word_of = |part: &str| part.trim_end_matches(['/', '#']).to_owned();
    for place in 1..routes.iter().map(Vec::len).max().unwrap_or(0) {
        let mut siblings: BTreeMap<String, BTreeMap<String, Below<'_>>> = BTreeMap::new();
        for (route, (_, events)) in
            routes.iter().zip(screens).filter(|(route, _)| route.len() > place && route[0] == "/")
        {
            let below = siblings.entry(route[..place].concat()).or_default().entry(word_of(&route[place])).or_default();
            below.entry(route[place + 1..].concat()).or_default().push(events);
        }
        let names: BTreeMap<&String, BTreeSet<&String>> =
            siblings.iter().map(|(start, words)| (start, names_among(words, data, place > 1))).collect();
        for route in routes.iter_mut().filter(|route| route.len() > place) {
            let word = word_of(&route[place]);
            if names.get(&route[..place].concat()).is_some_and(|names| names.contains(&word)) {
                route[place].replace_range(..word.len(), NAME);
            }
        }
    }
    routes.iter().map(|route| route.concat()).collect()
}

/// `may_guess` is false at the top of a site, where many plain pages have the same header and nothing else.
fn names_among<'a>(words: &'a BTreeMap<String, Below<'_>>, data: &DataWords, may_guess: bool) -> BTreeSet<&'a String> {
    let mut kinds: Vec<Vec<&String>> = Vec::new();
    for (word, below) in words.iter().filter(|(word, _)| !word.is_empty() && !word.starts_with(':')) {
        let is_like = |other: &String| are_alike(below, &words[other], data.has(word) || data.has(other));
        match kinds.iter_mut().take(MAX_KINDS).find(|kind| is_like(kind[0])) {
            Some(kind) => kind.push(word),
            None => kinds.push(vec![word]),
        }
    }
    let are_names = |kind: &Vec<&String>| {
        kind.len() > 1 && kind.iter().any(|word| data.has(word)) || may_guess && kind.len() >= MANY_SIBLINGS
    };
    kinds.into_iter().filter(are_names).flatten().collect()
}

/// Whether both lead to some page, and wherever both do, to nearly the same.
fn are_alike(one: &Below<'_>, other: &Below<'_>, is_data: bool) -> bool {
    let is_near = |a: &[Id], b: &[Id]| {
        let both = common(a, b).count();
        a.len() + b.len() - 2 * both <= if is_data { (both / 10).max(1).min(both) } else { 0 }
    };
    let mut pairs = one.iter().filter_map(|(rest, own)| Some((own, other.get(rest)?))).peekable();
    pairs.peek().is_some() && pairs.all(|(own, others)| own.iter().any(|a| others.iter().any(|b| is_near(a, b))))
}

/// What two sorted lists both have.
pub(super) fn common<'a>(a: &'a [Id], b: &'a [Id]) -> impl Iterator<Item = Id> {
    a.iter().copied().filter(|event| b.binary_search(event).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is an event.
    fn named(screens: &[(&str, &str)], data: &DataWords) -> Vec<String> {
        let events =
            Vec::from_iter(screens.iter().map(|(_, events)| Vec::from_iter(events.bytes().map(|it| Id(it.into())))));
        generalise(&Vec::from_iter(screens.iter().zip(&events).map(|((route, _), events)| (*route, &events[..]))), data)
    }

    #[test]
    fn what_a_row_or_a_typed_text_leads_to_is_a_name_and_a_fixed_page_beside_it_is_not() {
        let mut data = DataWords::default();
        data.add_click_on_row("/projects", "/projects/apollo");
        data.add_typed("Big Dipper");
        let screens = [
            ("/projects/apollo", "ab"),
            ("/projects/big-dipper", "abc"),
            ("/projects/apollo/edit", "xyz"),
            ("/projects/new", "xyz"),
        ];
        assert_eq!(
            named(&screens, &data),
            ["/projects/:name", "/projects/:name", "/projects/:name/edit", "/projects/new"]
        );
    }

    #[test]
    fn kinds_of_records_are_no_names_though_some_of_their_pages_are_alike() {
        let mut data = DataWords::default();
        ["/admin/book", "/admin/loan"].iter().for_each(|to| data.add_click_on_row("/admin", to));
        let screens = [
            ("/admin/book/add", "abc"),
            ("/admin/book/drop", "yz"),
            ("/admin/loan/add", "cde"),
            ("/admin/loan/drop", "yz"),
        ];
        assert_eq!(named(&screens, &data), screens.map(|(route, _)| route));
    }

    #[test]
    fn many_alike_siblings_are_names_except_at_the_top() {
        let siblings = |start: &str, count: usize| {
            let routes = Vec::from_iter(["a", "b", "c", "d"][..count].iter().map(|word| format!("{start}/{word}")));
            named(&Vec::from_iter(routes.iter().map(|route| (route.as_str(), "ab"))), &DataWords::default()).remove(0)
        };
        assert_eq!(
            [siblings("/#/users", 4), siblings("/users", 3), siblings("", 4)],
            ["/#/users/:name", "/users/a", "/a"]
        );
    }
}
