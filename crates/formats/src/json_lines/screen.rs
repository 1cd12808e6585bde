//! A screen line, and the way in which an event names one of its widgets.

use serde::Deserialize;
use tracelode_core::trace::{Flags, Layout, LayoutError, Widget};

use super::Time;
use crate::{Diagnostic, Diagnostics, ScreenTree, dump};

#[derive(Deserialize)]
pub struct Screen {
    activity: Option<String>,
    package: Option<String>,
    pub url: Option<String>,
    widgets: Option<Vec<Node>>,
    xml: Option<String>,
    pub screenshot: Option<String>,
    pub screenshot_base64: Option<String>,
    pub time: Option<Time>,
}

#[derive(Deserialize)]
struct Node {
    class: Option<String>,
    resource_id: Option<String>,
    text: Option<String>,
    description: Option<String>,
    bounds: Option<[f64; 4]>,
    visible: Option<bool>,
    enabled: Option<bool>,
    clickable: Option<bool>,
    long_clickable: Option<bool>,
    double_clickable: Option<bool>,
    scrollable: Option<bool>,
    checkable: Option<bool>,
    editable: Option<bool>,
    checked: Option<bool>,
    selected: Option<bool>,
    focused: Option<bool>,
    password: Option<bool>,
    context_clickable: Option<bool>,
    draggable: Option<bool>,
    expanded: Option<bool>,
    invalid: Option<bool>,
    parent: Option<usize>,
    children: Option<Vec<Node>>,
}

/// A widget's place in pre-order, or what it has.
#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a target must be a number, or an object with any of `class`, `resource_id`, `text` and `description`"
)]
pub enum Target {
    Index(usize),
    Like(Likeness),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Likeness {
    class: Option<String>,
    resource_id: Option<String>,
    text: Option<String>,
    description: Option<String>,
}

impl Screen {
    /// `None` if the line has no tree.
    pub fn take_tree(&mut self, diagnostics: &mut Diagnostics) -> Result<Option<ScreenTree>, Diagnostic> {
        let mut tree = match (self.widgets.take(), self.xml.take()) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => return Err(Diagnostic::skipped("damaged_line", "has both `widgets` and `xml`")),
            (Some(roots), None) => ScreenTree { layout: layout_of(roots)?, ..ScreenTree::default() },
            (None, Some(xml)) => match <[ScreenTree; 1]>::try_from(dump::parse(&xml, diagnostics)?.screens) {
                Ok([tree]) => tree,
                Err(_) => return Err(Diagnostic::skipped("damaged_line", "has several dumps in its `xml`")),
            },
        };
        tree.package = self.package.take().or(tree.package);
        // As Appium's `current_activity` gives it.
        tree.activity = self.activity.take().or(tree.activity).map(|activity| match &tree.package {
            Some(package) if activity.starts_with('.') => format!("{package}{activity}"),
            _ => activity,
        });
        Ok(Some(tree))
    }
}

fn layout_of(roots: Vec<Node>) -> Result<Layout, Diagnostic> {
    let mut widgets = Vec::new();
    let mut todo: Vec<(Node, Option<usize>)> = roots.into_iter().rev().map(|root| (root, None)).collect();
    while let Some((node, nested_in)) = todo.pop() {
        if nested_in.is_some() && node.parent.is_some_and(|parent| Some(parent) != nested_in) {
            return Err(Diagnostic::skipped(
                "damaged_line",
                format!("widget {} is a child of one widget and names another as `parent`", widgets.len()),
            ));
        }
        let flags = [
            (Flags::VISIBLE, node.visible.or(Some(true))),
            (Flags::ENABLED, node.enabled.or(Some(true))),
            (Flags::CLICKABLE, node.clickable),
            (Flags::LONG_CLICKABLE, node.long_clickable),
            (Flags::DOUBLE_CLICKABLE, node.double_clickable),
            (Flags::SCROLLABLE, node.scrollable),
            (Flags::CHECKABLE, node.checkable),
            (Flags::EDITABLE, node.editable),
            (Flags::CHECKED, node.checked),
            (Flags::SELECTED, node.selected),
            (Flags::FOCUSED, node.focused),
            (Flags::PASSWORD, node.password),
            (Flags::CONTEXT_CLICKABLE, node.context_clickable),
            (Flags::DRAGGABLE, node.draggable),
            (Flags::EXPANDED, node.expanded),
            (Flags::INVALID, node.invalid),
        ];
        todo.extend(node.children.into_iter().flatten().rev().map(|child| (child, Some(widgets.len()))));
        widgets.push(Widget {
            parent: nested_in.or(node.parent),
            class: node.class,
            resource_id: node.resource_id,
            text: node.text,
            description: node.description,
            bounds: node.bounds.unwrap_or_default().map(|edge| edge as i32),
            flags: flags.into_iter().fold(Flags::default(), |all, (flag, set)| all | flag.when(set == Some(true))),
        });
    }
    Layout::new(widgets).map_err(|error| match error {
        LayoutError::NotPreOrder(_) => Diagnostic::skipped("damaged_line", error.to_string()),
        _ => Diagnostic::skipped("too_large", error.to_string()),
    })
}

impl Target {
    /// Of several that fit, the first that is visible.
    pub fn find(&self, layout: &Layout) -> Option<usize> {
        let wanted = match self {
            Target::Index(idx) => return (*idx < layout.widgets().len()).then_some(*idx),
            Target::Like(_) => self.as_widget()?,
        };
        let has = |own: &Option<String>, wanted: &Option<String>| wanted.is_none() || own == wanted;
        let fitting = layout.widgets().iter().enumerate().filter(|(_, widget)| {
            // `save` names `com.example:id/save`.
            let short_id = widget.resource_id.as_deref().and_then(|id| id.split_once(":id/")).map(|(_, short)| short);
            (has(&widget.resource_id, &wanted.resource_id) || short_id == wanted.resource_id.as_deref())
                && has(&widget.class, &wanted.class)
                && has(&widget.text, &wanted.text)
                && has(&widget.description, &wanted.description)
        });
        fitting.min_by_key(|&(idx, widget)| (!widget.flags.has(Flags::VISIBLE), idx)).map(|(idx, _)| idx)
    }

    /// What it says of the widget, if anything.
    pub fn as_widget(&self) -> Option<Widget> {
        let Target::Like(Likeness { class, resource_id, text, description }) = self else { return None };
        let [class, resource_id, text, description] = [class, resource_id, text, description].map(Option::clone);
        Some(Widget { class, resource_id, text, description, ..Widget::default() })
            .filter(|it| *it != Widget::default())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn layout(widgets: Value) -> Result<Layout, String> {
        layout_of(from_value(widgets).unwrap()).map_err(|diagnostic| diagnostic.message)
    }

    #[test]
    fn a_flat_list_and_nested_children_give_the_same_tree() {
        let nested = layout(json!([{"children": [{"children": [{"text": "a"}]}, {"text": "b"}]}]));
        assert_eq!(nested, layout(json!([{}, {"parent": 0}, {"parent": 1, "text": "a"}, {"parent": 0, "text": "b"}])));
        assert_eq!(nested.unwrap().end(1), 3);
        assert_eq!(layout(json!([{"parent": 1}, {}])), Err("widget 0 is not in pre-order".into()));
    }

    #[test]
    fn a_target_is_the_first_visible_widget_with_all_that_it_names() {
        let row = |text: &str, visible: bool| json!({"resource_id": "a:id/row", "text": text, "visible": visible});
        let layout = layout(json!([row("x", false), row("y", true), row("x", true)])).unwrap();
        let find = |target: Value| from_value::<Target>(target).unwrap().find(&layout);
        assert_eq!(find(json!({"resource_id": "row", "text": "x"})), Some(2));
        assert_eq!(
            [find(json!(1)), find(json!(3)), find(json!({"text": "z"})), find(json!({}))],
            [Some(1), None, None, None]
        );
    }
}
