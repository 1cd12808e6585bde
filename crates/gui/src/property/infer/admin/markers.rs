//! Finds the selectors that tell the screens of one route from all others.

use std::collections::BTreeSet;

use tracelode_core::trace::Layout;

use super::site::{Site, row_around, shown, spread};
use crate::property::infer::naming;
use crate::property::names::{Name, name};
use crate::property::selector::{Selector, quote};

/// The screens that stand for the route itself, and for each other one.
const OWN_SAMPLES: usize = 40;
const OTHER_SAMPLES: usize = 8;

/// Headings say best what a screen is, so they come first. Those with an item's name or number are cut before it.
fn candidates(layout: &Layout, names: &BTreeSet<Name>) -> Vec<String> {
    let (mut headings, mut ids) = (Vec::new(), Vec::new());
    for idx in shown(layout).filter(|&idx| row_around(layout, idx).is_none()) {
        let widget = &layout.widgets()[idx];
        ids.extend(widget.id().map(|_| naming::part(layout, idx)));
        let (Some(class @ ("h1" | "h2" | "h3" | "h4")), Some(text)) = (widget.class.as_deref(), &widget.text) else {
            continue;
        };
        let text = name(text);
        let is_general = |text: &str| {
            !text.contains(|c: char| c.is_ascii_digit()) && !names.iter().any(|it| it.len() > 2 && text.contains(&**it))
        };
        let start = text.match_indices(' ').nth(1).map(|(end, _)| &text[..end]);
        headings.extend(is_general(&text).then(|| format!("{class} {}", quote(&text))));
        headings.extend(start.filter(|it| is_general(it)).map(|start| format!("{class} ~{}", quote(start))));
    }
    headings.into_iter().chain(ids).collect()
}

/// What all of the `own` screens have, and those of no other route. `more` are further selectors to try, and `names`
/// those of the items.
pub(super) fn find(
    site: &Site<'_>,
    route: &str,
    own: &[&Layout],
    more: &[String],
    names: &BTreeSet<Name>,
) -> Option<Vec<String>> {
    let is_on = |selector: &Selector, layout: &Layout| selector.matches(layout).next().is_some();
    let all = candidates(own.first()?, names).into_iter().chain(more.iter().cloned());
    let is_common = |selector: &Selector| spread(own.iter(), OWN_SAMPLES).all(|layout| is_on(selector, layout));
    let common: Vec<Selector> = all.filter_map(|it| it.parse().ok()).filter(is_common).collect();
    let routes = site.screens.keys().filter(|other| **other != route);
    let samples: Vec<Vec<&Layout>> = routes.map(|other| spread(site.layouts(other), OTHER_SAMPLES).collect()).collect();
    let (mut left, mut markers) = (samples.clone(), Vec::new());
    while left.iter().any(|layouts| !layouts.is_empty()) {
        let kept = |selector: &Selector| left.iter().flatten().filter(|layout| is_on(selector, layout)).count();
        let (mut best, mut least) = (None, left.iter().map(Vec::len).sum());
        for selector in &common {
            let kept = if least > 0 { kept(selector) } else { break };
            (best, least) = if kept < least { (Some(selector), kept) } else { (best, least) };
        }
        let Some(best) = best else { break };
        left.iter_mut().for_each(|layouts| layouts.retain(|layout| is_on(best, layout)));
        markers.push(best.source.clone());
    }
    // A single-page app changes its route before its content, so a few screens are filed under the wrong one.
    let is_apart = left.iter().zip(&samples).all(|(left, all)| 2 * left.len() <= all.len());
    (is_apart && !markers.is_empty()).then_some(markers)
}
