//! Finds the widget that an event was aimed at in a saved tree.
//!
//! The saved tree is only one of the trees that share the screen's id, so the event's own number
//! for the widget may point at another one.

use std::cell::LazyCell;

use tracelode_core::trace::{Layout, Widget, WidgetRef, widget_at};

use super::view::Tree;

/// What an event says about its target.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aim {
    Widget(Widget, Option<i64>),
    Point(i32, i32),
}

/// A widget's `idx`, and the word for `steps.target_match`.
pub type Target = (usize, &'static str);

/// Where each of `aims` lands.
pub fn find_all(tree: &Tree<'_>, aims: &[Aim]) -> Vec<Option<Target>> {
    // Few events are aimed at a point, and only they need this copy.
    let layout = LazyCell::new(|| Layout::new(tree.widgets.iter().copied().map(Widget::from).collect()).ok());
    let find = |aim: &Aim| match *aim {
        Aim::Widget(ref wanted, temp_id) => most_alike(tree, wanted.into(), temp_id),
        Aim::Point(x, y) => Some((widget_at(layout.as_ref()?, (x, y))?, "position")),
    };
    aims.iter().map(find).collect()
}

fn most_alike(tree: &Tree<'_>, wanted: WidgetRef<'_>, temp_id: Option<i64>) -> Option<Target> {
    let [class, resource_id, text, description] = wanted.texts;
    let same_kind = |widget: &WidgetRef<'_>| widget.texts[1] == resource_id && widget.texts[0] == class;
    let same_words = |widget: &WidgetRef<'_>| widget.texts[2] == text && widget.texts[3] == description;
    let offset = |widget: &WidgetRef<'_>| -> u64 {
        widget.bounds.iter().zip(wanted.bounds).map(|(edge, wanted)| u64::from(edge.abs_diff(wanted))).sum()
    };
    let renumbered = |idx: usize| temp_id.is_some_and(|id| id != tree.temp_ids[idx]);
    let (idx, widget) = (tree.widgets.iter().enumerate())
        .filter(|(_, widget)| same_kind(widget) && (same_words(widget) || widget.bounds == wanted.bounds))
        .min_by_key(|&(idx, widget)| (!same_words(widget), offset(widget) > 0, renumbered(idx), offset(widget)))?;
    let how = match (same_words(widget), offset(widget) == 0 && !renumbered(idx)) {
        (true, true) => "exact",
        (true, false) => "moved",
        (false, _) => "relabelled",
    };
    Some((idx, how))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::droidbot::state_file::View;
    use crate::droidbot::view::link;

    fn row(temp_id: i64, text: &str, top: i32) -> Value {
        json!({"temp_id": temp_id, "parent": 0, "class": "Row", "text": text, "clickable": true, "bounds": [[0, top], [100, top + 10]]})
    }

    fn find(aim: Aim) -> Option<Target> {
        let root = json!({"temp_id": 0, "parent": -1, "class": "List", "bounds": [[0, 0], [100, 100]]});
        let views: Vec<View<'_>> = serde_json::from_value(json!([root, row(1, "a", 0), row(2, "b", 10)])).unwrap();
        find_all(&link(&views).unwrap(), &[aim])[0]
    }

    fn found(view: Value) -> Option<Target> {
        let view: View<'_> = serde_json::from_value(view).unwrap();
        find(Aim::Widget(view.widget(None).into(), view.temp_id))
    }

    #[test]
    fn what_the_widget_is_counts_for_more_than_its_number() {
        assert_eq!(found(row(2, "b", 10)), Some((2, "exact")));
        assert_eq!(found(row(1, "b", 0)), Some((2, "moved")));
        assert_eq!(found(row(9, "c", 10)), Some((2, "relabelled")));
        assert_eq!(found(row(1, "c", 50)), None);
    }

    #[test]
    fn a_point_hits_the_control_under_it() {
        assert_eq!(find(Aim::Point(5, 15)), Some((2, "position")));
        assert_eq!(find(Aim::Point(500, 15)), None);
    }
}
