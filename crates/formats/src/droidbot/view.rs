//! DroidBot's flat list of views, turned into a tree.

use rustc_hash::FxHashMap;
use tracelode_core::trace::{Flags, Layout, LayoutError, WidgetRef};

use super::state_file::View;

impl View<'_> {
    pub fn widget(&self, parent: Option<usize>) -> WidgetRef<'_> {
        let [[x1, y1], [x2, y2]] = self.bounds.unwrap_or_default();
        let flags = [
            (Flags::VISIBLE, self.visible.or(Some(true))),
            (Flags::ENABLED, self.enabled.or(Some(true))),
            (Flags::CLICKABLE, self.clickable),
            (Flags::LONG_CLICKABLE, self.long_clickable),
            (Flags::SCROLLABLE, self.scrollable),
            (Flags::CHECKABLE, self.checkable),
            (Flags::EDITABLE, self.editable),
            (Flags::CHECKED, self.checked),
            (Flags::SELECTED, self.selected),
            (Flags::FOCUSED, self.focused),
            (Flags::PASSWORD, self.is_password),
        ];
        WidgetRef {
            parent,
            texts: [&self.class, &self.resource_id, &self.text, &self.content_description].map(Option::as_deref),
            bounds: [x1, y1, x2, y2].map(|edge| edge as i32),
            flags: flags.into_iter().fold(Flags::default(), |all, (flag, set)| all | flag.when(set == Some(true))),
        }
    }
}

pub struct Tree<'a> {
    /// In pre-order.
    pub widgets: Vec<WidgetRef<'a>>,
    /// The recorder's number of each widget.
    pub temp_ids: Vec<i64>,
    /// The first broken link, if there was one.
    pub repair: Option<String>,
}

/// Links the views. `parent` decides where a view hangs and `children` in which order. A view whose
/// links lead nowhere or in a circle becomes a root, so that none is lost.
pub fn link<'a>(views: &'a [View<'_>]) -> Result<Tree<'a>, LayoutError> {
    if views.len() > Layout::MAX_WIDGETS {
        return Err(LayoutError::TooLarge);
    }
    let mut repair = None;
    let ids: Vec<i64> = views.iter().zip(0..).map(|(view, position)| view.temp_id.unwrap_or(position)).collect();
    // Recorders number views by position, and then the map stays empty.
    let mut renumbered: FxHashMap<i64, usize> = FxHashMap::default();
    if !ids.iter().copied().eq(0..ids.len() as i64) {
        for (at, &id) in ids.iter().enumerate() {
            if *renumbered.entry(id).or_insert(at) != at {
                repair.get_or_insert_with(|| format!("two views have temp_id {id}; links go to the first"));
            }
        }
    }
    let position = |id: i64| match renumbered.is_empty() {
        true => usize::try_from(id).ok().filter(|&at| at < ids.len()),
        false => renumbered.get(&id).copied(),
    };
    let mut listed: Vec<Option<(usize, usize)>> = vec![None; views.len()];
    for (parent, view) in views.iter().enumerate() {
        for (nth, &id) in view.children.iter().flatten().enumerate() {
            match position(id) {
                Some(child) => listed[child] = listed[child].or(Some((parent, nth))),
                None => drop(
                    repair
                        .get_or_insert_with(|| format!("view {} lists a child {id} that does not exist", ids[parent])),
                ),
            }
        }
    }

    // Each child as (its parent, its place in the parent's list, itself).
    let mut children = Vec::with_capacity(views.len());
    let mut roots = Vec::new();
    for (at, view) in views.iter().enumerate() {
        let stated = view.parent.filter(|&id| id >= 0);
        let parent = stated.and_then(position);
        if let (Some(id), None) = (stated, parent) {
            repair.get_or_insert_with(|| format!("view {} has a parent {id} that does not exist", ids[at]));
        }
        let is_root = view.parent.is_some() && stated.is_none();
        match parent.or(listed[at].map(|(lister, _)| lister)).filter(|_| !is_root) {
            Some(parent) => {
                let nth = listed[at].filter(|&(lister, _)| lister == parent).map_or(usize::MAX, |(_, nth)| nth);
                children.push((parent, nth, at));
            }
            None => roots.push(at),
        }
    }

    children.sort_unstable();
    let mut first_child = vec![children.len(); views.len()];
    for (place, &(parent, ..)) in children.iter().enumerate().rev() {
        first_child[parent] = place;
    }

    let (mut is_placed, mut todo) = (vec![false; views.len()], Vec::new());
    let (mut widgets, mut temp_ids) = (Vec::with_capacity(ids.len()), Vec::with_capacity(ids.len()));
    for (nth, root) in roots.iter().copied().chain(0..ids.len()).enumerate() {
        if is_placed[root] {
            continue;
        }
        if nth >= roots.len() {
            repair.get_or_insert_with(|| format!("the parents of view {} go in a circle", ids[root]));
        }
        todo.push((root, None));
        while let Some((at, parent)) = todo.pop() {
            if std::mem::replace(&mut is_placed[at], true) {
                continue;
            }
            let own = children[first_child[at]..].chunk_by(|a, b| a.0 == b.0).next().unwrap_or_default();
            todo.extend(own.iter().rev().map(|&(.., child)| (child, Some(widgets.len()))));
            widgets.push(views[at].widget(parent));
            temp_ids.push(ids[at]);
        }
    }
    Ok(Tree { widgets, temp_ids, repair })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn linked(views: serde_json::Value) -> (Vec<(i64, Option<usize>)>, Option<String>) {
        let views: Vec<View<'_>> = serde_json::from_value(views).unwrap();
        let tree = link(&views).unwrap();
        (tree.temp_ids.into_iter().zip(tree.widgets.iter().map(|widget| widget.parent)).collect(), tree.repair)
    }

    #[test]
    fn views_in_any_order_come_out_in_pre_order() {
        let (widgets, repair) = linked(json!([
            {"temp_id": 7, "parent": 5}, {"temp_id": 9, "parent": 6},
            {"temp_id": 5, "parent": -1, "children": [6, 7], "child_count": 9}, {"temp_id": 6, "parent": 5, "children": [9]},
        ]));
        assert_eq!(widgets, [(5, None), (6, Some(0)), (9, Some(1)), (7, Some(0))]);
        assert_eq!(repair, None);
    }

    #[test]
    fn broken_links_lose_no_view() {
        let (widgets, repair) = linked(json!([{"temp_id": 0, "parent": 1}, {"temp_id": 1, "parent": 0}]));
        assert_eq!(widgets, [(0, None), (1, Some(0))]);
        assert_eq!(repair.unwrap(), "the parents of view 0 go in a circle");
        let (widgets, repair) = linked(json!([{"temp_id": 0, "parent": -1}, {"temp_id": 1, "parent": 8}]));
        assert_eq!(widgets, [(0, None), (1, None)]);
        assert_eq!(repair.unwrap(), "view 1 has a parent 8 that does not exist");
    }
}
