//! Where the mouse must go for a widget. The recorder knew that from the live page, and saved only bounds.

use tracelode_core::trace::{Flags, Point};

use super::page::Page;

/// Parts of the width and height in percent, from the middle outwards.
const SPOTS: [i64; 5] = [50, 25, 75, 5, 95];

fn holds([x1, y1, x2, y2]: [i32; 4], (x, y): Point) -> bool {
    (x1..x2).contains(&x) && (y1..y2).contains(&y)
}

fn encloses(outer: [i32; 4], inner: [i32; 4]) -> bool {
    outer[0] <= inner[0] && outer[1] <= inner[1] && inner[2] <= outer[2] && inner[3] <= outer[3]
}

/// What may have to be under the mouse for a widget to show.
pub(super) fn host(page: &Page, idx: usize) -> Option<usize> {
    // What is not displayed has the bounds of its host, and so seems to lie over the other things in that.
    let bounds = page.widget(idx).bounds;
    let same = Vec::from_iter(page.layout.screen().upwards(idx).take_while(|&at| page.widget(at).bounds == bounds));
    let beside = same.iter().rev().find_map(|&at| {
        let parent = page.widget(at).parent?;
        let before = page.layout.children(Some(parent)).take_while(|&it| it < at).last();
        let covered = before.filter(|&it| !page.content(it).is_empty() && encloses(bounds, page.widget(it).bounds));
        covered.or(Some(parent).filter(|it| same.contains(it) && !page.own_text(*it).is_empty()))
    });
    // What is only invisible leaves no sign, but is mostly a tool of a row.
    let is_tool = page.class(idx) == "button" || page.content(idx).is_empty() && !page.has(idx, Flags::CHECKABLE);
    let row = page.ancestors(idx).find(|&at| page.is_item(at) && !page.content(at).is_empty());
    let row = row.filter(|&row| {
        let is_caption = !page.content(idx).is_empty() && page.content(row).starts_with(page.content(idx));
        !is_caption && page.widget(row).parent.is_some_and(|list| page.class(list) != "thead")
    });
    beside.or(row.filter(|_| is_tool && !page.has_value(idx))).filter(|_| bounds != [0; 4])
}

/// The label that stands for a hidden checkbox, which has its bounds.
pub(super) fn label(page: &Page, idx: usize) -> Option<usize> {
    let is_label = |&it: &usize| page.class(it) == "label" && page.widget(it).bounds == page.widget(idx).bounds;
    page.has(idx, Flags::CHECKABLE).then(|| page.all().find(is_label)).flatten()
}

/// The link or the button that a text is the caption of.
pub(super) fn control(page: &Page, idx: usize) -> Option<usize> {
    let around = page.ancestors(idx).take_while(|&at| page.content(at) == page.content(idx));
    let mut controls = around.filter(|&at| matches!(page.class(at), "a" | "button"));
    controls.next().filter(|_| !page.is_control(idx) && !page.content(idx).is_empty())
}

/// A point of a widget, from its corner, if another control lies at its middle.
pub(super) fn free_spot(page: &Page, idx: usize) -> Option<Point> {
    let [x1, y1, x2, y2] = page.widget(idx).bounds;
    let inner = Vec::from_iter(page.subtree(idx).skip(1).filter(|&it| page.is_control(it)));
    let part = |from: i32, to: i32, percent: i64| ((i64::from(to) - i64::from(from)) * percent / 100) as i32;
    let spots = SPOTS.into_iter().flat_map(|down| SPOTS.map(|across| (part(x1, x2, across), part(y1, y2, down))));
    let is_free = |&(_, (x, y)): &(usize, Point)| {
        !inner.iter().any(|&it| holds(page.widget(it).bounds, (x1.saturating_add(x), y1.saturating_add(y))))
    };
    spots.enumerate().find(is_free).filter(|&(nth, _)| nth > 0).map(|(_, spot)| spot)
}

/// The widget whose middle a drag ended at.
pub(super) fn drop_target(page: &Page, source: usize, point: Point) -> Option<usize> {
    page.all().find(|&it| it != source && page.widget(it).centre() == point && page.class(it) != "body")
}
