//! Names for widgets that mean the same on similar screens and on each row of a list.

use rustc_hash::FxHashMap;

use super::{Id, Layout, Widget, short_class, short_id};

/// Unnamed siblings of one shape count as rows from this many on. Two are as often a pair of
/// buttons with different jobs.
const MIN_UNNAMED_ROWS: usize = 3;

fn class_of(widget: &Widget) -> &str {
    widget.class.as_deref().map_or("View", short_class)
}

pub(super) fn is_list_class(widget: &Widget) -> bool {
    let class = class_of(widget);
    ["ListView", "RecyclerView", "GridView"].iter().any(|name| class.ends_with(name))
        || ["ul", "ol", "tbody"].contains(&class)
}

/// Marks the widgets that are rows: children of a list class, siblings that share a resource id,
/// and runs of unnamed siblings of one shape.
pub(super) fn rows(layout: &Layout) -> Vec<bool> {
    let widgets = layout.widgets();
    let mut shapes = vec![Id::default(); widgets.len()];
    for (idx, widget) in widgets.iter().enumerate().rev() {
        let class = Id::of(class_of(widget));
        shapes[idx] = match widget.id() {
            Some(id) => class.then(Id::of(id).0),
            None => layout.children(Some(idx)).fold(class, |shape, child| shape.then(shapes[child].0)),
        };
    }
    let mut siblings: FxHashMap<(Option<usize>, Id), usize> = FxHashMap::default();
    for (widget, &shape) in widgets.iter().zip(&shapes) {
        *siblings.entry((widget.parent, shape)).or_default() += 1;
    }
    let is_row = |(widget, &shape): (&Widget, &Id)| {
        let enough = if widget.id().is_some() { 2 } else { MIN_UNNAMED_ROWS };
        widget
            .parent
            .is_some_and(|parent| is_list_class(&widgets[parent]) || siblings[&(widget.parent, shape)] >= enough)
    };
    widgets.iter().zip(&shapes).map(is_row).collect()
}

/// The selector of each widget.
///
/// A widget with a resource id is `Class#id`. One without is its parent's selector and
/// `/Class`, with `[n]` from the second sibling of that class on. A row is its list's selector and
/// `/*`, and everything inside a row starts with that, so all rows share their names.
pub(super) fn selectors(layout: &Layout, is_row: impl Fn(usize) -> bool) -> Vec<String> {
    let widgets = layout.widgets();
    let mut names: Vec<String> = Vec::with_capacity(widgets.len());
    let mut enclosing_row: Vec<Option<usize>> = Vec::with_capacity(widgets.len());
    let mut seen: FxHashMap<(Option<usize>, &str), usize> = FxHashMap::default();
    for (idx, widget) in widgets.iter().enumerate() {
        let outer_row = widget.parent.and_then(|parent| enclosing_row[parent]);
        let class = class_of(widget);
        let (anchor, own) = match widget.id() {
            Some(id) if is_row(idx) => (widget.parent, format!("*{class}#{}", short_id(id))),
            None if is_row(idx) => (widget.parent, format!("*{class}")),
            Some(id) => (outer_row, format!("{class}#{}", short_id(id))),
            None => {
                let nth = seen.entry((widget.parent, class)).or_default();
                *nth += 1;
                (widget.parent, if *nth == 1 { class.to_owned() } else { format!("{class}[{nth}]") })
            }
        };
        names.push(match anchor {
            Some(anchor) => format!("{}/{own}", abridged(&names[anchor])),
            None => own,
        });
        enclosing_row.push(if is_row(idx) { Some(idx) } else { outer_row });
    }
    names
}

/// Whether a selector names a row or something inside one.
pub fn is_in_row(selector: &str) -> bool {
    selector.contains("/*")
}

/// Trees without ids, as from Compose, would give paths as long as they are deep.
fn abridged(path: &str) -> std::borrow::Cow<'_, str> {
    const MAX_PREFIX_BYTES: usize = 160;
    if path.len() > MAX_PREFIX_BYTES {
        format!("~{:08x}{}", Id::of(path).short(), if is_in_row(path) { "/*" } else { "" }).into()
    } else {
        path.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selectors(layout: &Layout) -> Vec<String> {
        layout.screen().selectors().to_vec()
    }

    #[test]
    fn rows_of_a_list_share_their_names() {
        let names = selectors(&Layout::sketch(
            "Frame
              TextView #title
              RecyclerView #notes
               Linear
                TextView #title
               Linear
                TextView #title",
        ));
        assert_eq!(names[1], "TextView#title");
        assert_eq!(names[4], "RecyclerView#notes/*Linear/TextView#title");
        assert_eq!((&names[3], &names[4]), (&names[5], &names[6]));
    }

    #[test]
    fn a_name_does_not_depend_on_what_else_is_on_screen() {
        let plain = selectors(&Layout::sketch("Frame\n Bar #bar\n  Button\n  Button"));
        let with_banner = selectors(&Layout::sketch("Frame\n Banner\n Linear\n  Bar #bar\n   Button\n   Button"));
        assert_eq!(plain[2..], ["Bar#bar/Button", "Bar#bar/Button[2]"]);
        assert_eq!(plain[2..], with_banner[4..]);
    }

    #[test]
    fn repeated_siblings_are_rows_in_any_container() {
        let layout = Layout::sketch("Linear\n Card\n  Text\n Card\n  Text\n Card\n  Text\n Button");
        assert_eq!(rows(&layout), [false, true, false, true, false, true, false, false]);
    }

    #[test]
    fn deep_unnamed_trees_keep_short_distinct_names() {
        let outline: String = (0..400).map(|depth| format!("{}View\n", " ".repeat(depth))).collect();
        let names = selectors(&Layout::sketch(&outline));
        assert!(names.iter().all(|name| name.len() < 200));
        assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), 400);
    }
}
