//! DroidBot's flat list of views, turned into a tree.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::trace::{Flags, Layout, LayoutError, Widget};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct View {
    pub temp_id: Option<i64>,
    parent: Option<i64>,
    children: Option<Vec<i64>>,
    pub package: Option<String>,
    class: Option<String>,
    resource_id: Option<String>,
    text: Option<String>,
    content_description: Option<String>,
    bounds: Option<[[f64; 2]; 2]>,
    visible: Option<bool>,
    enabled: Option<bool>,
    clickable: Option<bool>,
    long_clickable: Option<bool>,
    scrollable: Option<bool>,
    checkable: Option<bool>,
    editable: Option<bool>,
    checked: Option<bool>,
    selected: Option<bool>,
    focused: Option<bool>,
    is_password: Option<bool>,
}

impl View {
    pub fn into_widget(self, parent: Option<usize>) -> Widget {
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
        Widget {
            parent,
            class: self.class,
            resource_id: self.resource_id,
            text: self.text,
            description: self.content_description,
            bounds: [x1, y1, x2, y2].map(|edge| edge as i32),
            flags: flags.into_iter().fold(Flags::default(), |all, (flag, set)| all | flag.when(set == Some(true))),
        }
    }
}

pub(super) struct Tree {
    pub layout: Layout,
    /// The recorder's number of each widget.
    pub temp_ids: Vec<i64>,
    /// The first broken link, if there was one.
    pub repair: Option<String>,
}

/// Links the views. `parent` decides where a view hangs and `children` in which order. A view whose
/// links lead nowhere or in a circle becomes a root, so that none is lost.
pub(super) fn link(views: Vec<View>) -> Result<Tree, LayoutError> {
    if views.len() > Layout::MAX_WIDGETS {
        return Err(LayoutError::TooLarge);
    }
    let mut repair = None;
    let ids: Vec<i64> = views.iter().zip(0..).map(|(view, position)| view.temp_id.unwrap_or(position)).collect();
    let mut position: FxHashMap<i64, usize> = FxHashMap::default();
    for (at, &id) in ids.iter().enumerate() {
        if *position.entry(id).or_insert(at) != at {
            repair.get_or_insert_with(|| format!("two views have temp_id {id}; links go to the first"));
        }
    }
    let mut listed: Vec<Option<(usize, usize)>> = vec![None; views.len()];
    for (parent, view) in views.iter().enumerate() {
        for (nth, id) in view.children.iter().flatten().enumerate() {
            match position.get(id) {
                Some(&child) => listed[child] = listed[child].or(Some((parent, nth))),
                None => drop(
                    repair
                        .get_or_insert_with(|| format!("view {} lists a child {id} that does not exist", ids[parent])),
                ),
            }
        }
    }

    let mut children: Vec<Vec<(usize, usize)>> = vec![Vec::new(); views.len()];
    let mut roots = Vec::new();
    for (at, view) in views.iter().enumerate() {
        let stated = view.parent.filter(|&id| id >= 0);
        let parent = stated.and_then(|id| position.get(&id).copied());
        if let (Some(id), None) = (stated, parent) {
            repair.get_or_insert_with(|| format!("view {} has a parent {id} that does not exist", ids[at]));
        }
        let is_root = view.parent.is_some() && stated.is_none();
        match parent.or(listed[at].map(|(lister, _)| lister)).filter(|_| !is_root) {
            Some(parent) => {
                let nth = listed[at].filter(|&(lister, _)| lister == parent).map_or(usize::MAX, |(_, nth)| nth);
                children[parent].push((nth, at));
            }
            None => roots.push(at),
        }
    }

    let mut unplaced: Vec<Option<View>> = views.into_iter().map(Some).collect();
    let (mut widgets, mut temp_ids) = (Vec::with_capacity(ids.len()), Vec::with_capacity(ids.len()));
    for (nth, root) in roots.iter().copied().chain(0..ids.len()).enumerate() {
        if unplaced[root].is_none() {
            continue;
        }
        if nth >= roots.len() {
            repair.get_or_insert_with(|| format!("the parents of view {} go in a circle", ids[root]));
        }
        let mut todo = vec![(root, None)];
        while let Some((at, parent)) = todo.pop() {
            let Some(view) = unplaced[at].take() else { continue };
            children[at].sort_unstable();
            todo.extend(children[at].iter().rev().map(|&(_, child)| (child, Some(widgets.len()))));
            widgets.push(view.into_widget(parent));
            temp_ids.push(ids[at]);
        }
    }
    Ok(Tree { layout: Layout::new(widgets)?, temp_ids, repair })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn linked(views: serde_json::Value) -> (Vec<(i64, Option<usize>)>, Option<String>) {
        let tree = link(serde_json::from_value(views).unwrap()).unwrap();
        (tree.temp_ids.into_iter().zip(tree.layout.widgets().iter().map(|widget| widget.parent)).collect(), tree.repair)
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
