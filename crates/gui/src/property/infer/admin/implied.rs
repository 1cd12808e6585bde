//! The taps from a row to its form that no run made, since the runs came to that form in other ways.

use std::collections::{BTreeMap, BTreeSet};

use tracelode_core::trace::Layout;

use super::site::{Site, Tap, row_around, shared_route, shown, spread};
use super::slots;

const MAX_SAMPLES: usize = 30;

/// For each form that no row was seen to lead to: the links in rows that say what its first input holds. They are
/// looked for in the tables of the route that is most like the form's.
pub(super) fn taps<'a>(site: &Site<'a>) -> Vec<Tap<'a>> {
    let is_near =
        |list: &str, form: &str| list != form && shared_route(list, form).len() + 1 >= list.split('/').count();
    let from_rows = site.taps.iter().filter(|tap| is_near(tap.from, tap.to) && tap.row().is_some());
    let linked: BTreeSet<&str> = from_rows.map(|tap| tap.to).collect();
    let mut arrivals: BTreeMap<&str, Vec<&'a Layout>> = BTreeMap::new();
    let name = |form: &'a Layout| form.widgets()[slots::inputs(form).first()?.idx].text.as_deref();
    // Only a link that names the item surely opens its form afresh.
    let names_item =
        |tap: &&Tap<'a>| tap.before.widgets()[tap.idx].text.as_deref().is_some_and(|it| Some(it) == name(tap.after));
    for tap in site.taps.iter().filter(|tap| tap.from != tap.to && !linked.contains(tap.to)).filter(names_item) {
        arrivals.entry(tap.to).or_default().push(tap.after);
    }
    let mut taps = Vec::new();
    for (to, forms) in arrivals {
        let named = Vec::from_iter(spread(forms.into_iter(), MAX_SAMPLES).filter_map(|form| Some((form, name(form)?))));
        for &from in site.screens.keys().filter(|from| !named.is_empty() && is_near(from, to)) {
            let mut links: BTreeMap<&str, (&Layout, usize)> = BTreeMap::new();
            for list in spread(site.layouts(from), MAX_SAMPLES) {
                for idx in shown(list).filter(|&idx| list.screen().is_control(idx) && row_around(list, idx).is_some()) {
                    links.extend(list.widgets()[idx].text.as_deref().map(|text| (text, (list, idx))));
                }
            }
            let tap = |&(after, name): &(&'a Layout, &str)| {
                links.get(name).map(|&(before, idx)| Tap { from, to, before, after, idx, next: None })
            };
            taps.extend(named.iter().filter_map(tap));
        }
    }
    taps
}
