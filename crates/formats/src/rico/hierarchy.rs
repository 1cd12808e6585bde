//! A view hierarchy: raw, with the tree under `activity.root`, or annotated, with its root at the top.

use tracelode_core::trace::{Layout, LayoutError, Widget};

use super::json::{self, Cursor};
use super::view::View;
use super::{Doubt, Doubts, ScreenTree};

/// Whether a file that begins with `head` is a hierarchy. One that is just `null` could be anything.
pub fn is_hierarchy(head: &str) -> bool {
    let mut cursor = Cursor::new(head.trim_start_matches('\u{feff}'));
    if !cursor.eat(b'{') {
        return false;
    }
    let (mut has_name, mut has_keyboard) = (false, false);
    while let Some(key) = cursor.key() {
        match key {
            "activity" if cursor.eat(b'{') => {
                while let Some(key) = cursor.key() {
                    match key {
                        "root" => {
                            return has_name || cursor.peek() == Some(b'n') || cursor.eat(b'{') && has_shape(cursor);
                        }
                        "added_fragments" | "active_fragments" => return true,
                        _ => drop(cursor.value()),
                    }
                }
                return false;
            }
            "activity_name" => has_name = true,
            "is_keyboard_deployed" => has_keyboard = true,
            _ => {}
        }
        cursor.value();
    }
    let mut cursor = Cursor::new(head.trim_start_matches('\u{feff}'));
    has_name && has_keyboard || cursor.eat(b'{') && is_view(cursor)
}

/// Under `activity.root`, one key of a view is evidence enough.
fn has_shape(mut cursor: Cursor<'_>) -> bool {
    while let Some(key) = cursor.key() {
        if matches!(key, "bounds" | "children" | "class" | "ancestors") {
            return true;
        }
        cursor.value();
    }
    false
}

/// Looks for Rico's keys in this view and its descendants, since `children` can come first and fill the head.
fn is_view(mut cursor: Cursor) -> bool {
    let (mut has_ancestors, mut has_bounds, mut depth) = (false, false, 0usize);
    while !(has_ancestors && has_bounds) {
        match cursor.key() {
            Some("children") if cursor.eat(b'[') => {}
            Some(key) => {
                let value = cursor.value().unwrap_or_default();
                has_ancestors |= key == "ancestors" && value.contains("\"java.lang.Object\"");
                has_bounds |= key == "bounds" && value.starts_with('[');
                continue;
            }
            None if depth == 0 => return false,
            None => depth -= 1,
        }
        while cursor.peek() == Some(b'n') {
            cursor.token();
        }
        if cursor.eat(b'{') {
            depth += 1;
        } else if !cursor.eat(b']') {
            return false;
        }
    }
    true
}

pub fn parse_hierarchy(text: &str, doubts: &mut Doubts) -> Result<ScreenTree, Doubt> {
    let text = text.trim_start_matches('\u{feff}');
    json::check(text)?;
    let no_screen = |what: &str| Doubt::missing("empty_hierarchy", format!("{what}: the recorder captured no screen"));
    let foreign = || Doubt::skipped("damaged_file", "has neither `activity.root` nor a view at the top");
    let mut cursor = Cursor::new(text);
    if !cursor.eat(b'{') {
        return Err(if text.trim() == "null" { no_screen("holds only `null`") } else { foreign() });
    }
    let (mut component, mut layout, mut is_raw) = (None, None, false);
    while let Some(key) = cursor.key() {
        is_raw |= key == "activity";
        match key {
            "activity_name" => component = cursor.value().and_then(json::string),
            "activity" if cursor.eat(b'{') => {
                while let Some(key) = cursor.key() {
                    if key == "root" && cursor.eat(b'{') {
                        if layout.replace(read_tree(&mut cursor, doubts)?).is_some() {
                            return Err(Doubt::skipped("damaged_file", "has `activity.root` twice"));
                        }
                    } else if cursor.value().is_some_and(|value| key == "root" && value != "null") {
                        return Err(Doubt::skipped("damaged_file", "`activity.root` is not an object"));
                    }
                }
            }
            "children" | "bounds" if !is_raw => {
                cursor = Cursor::new(text);
                cursor.eat(b'{');
                layout = Some(read_tree(&mut cursor, doubts)?);
            }
            _ => drop(cursor.value()),
        }
    }
    let layout = layout.ok_or_else(|| if is_raw { no_screen("`activity.root` is null") } else { foreign() })?;
    let (package, activity) = split_component(&component.unwrap_or_default().0);
    Ok(ScreenTree { package, activity, layout })
}

/// Reads the view whose `{` the cursor has just passed, with all that it holds.
fn read_tree(cursor: &mut Cursor, doubts: &mut Doubts) -> Result<Layout, Doubt> {
    let too_large = |limit: LayoutError| Doubt::skipped("too_large", limit.to_string());
    let mut widgets = vec![Widget::default()];
    let mut open = vec![View::new(0, None)];
    let mut is_among_children = false;
    while let Some(view) = open.last_mut() {
        if !is_among_children {
            match cursor.key() {
                Some("children") if cursor.eat(b'[') => is_among_children = true,
                Some("children") if cursor.peek() != Some(b'n') => {
                    return Err(Doubt::skipped("damaged_file", format!("view {}: `children` is not a list", view.idx)));
                }
                Some(key) => view.set(key, cursor.value().unwrap_or_default(), doubts),
                None => {
                    let idx = view.idx;
                    widgets[idx] = open.pop().map(View::into_widget).unwrap_or_default();
                    is_among_children = true;
                }
            }
        } else if cursor.eat(b'{') {
            let child = View::new(widgets.len(), Some(view.idx));
            if open.len() > Layout::MAX_DEPTH {
                return Err(too_large(LayoutError::TooDeep));
            } else if widgets.len() == Layout::MAX_WIDGETS {
                return Err(too_large(LayoutError::TooLarge));
            }
            open.push(child);
            widgets.push(Widget::default());
            is_among_children = false;
        } else {
            match cursor.value() {
                None => is_among_children = false,
                // A null child describes nothing, so nothing is lost with it.
                Some("null") => {}
                Some(_) => {
                    let message = format!("view {}: a child that is not an object was ignored", view.idx);
                    doubts.add(Doubt::repaired("invalid_value", message));
                }
            }
        }
    }
    Layout::new(widgets).map_err(too_large)
}

/// Splits `package/class`, where a class that starts with a dot is within the package.
fn split_component(component: &str) -> (Option<String>, Option<String>) {
    let (package, class) = component.split_once('/').unwrap_or(("", component));
    let activity = if class.starts_with('.') { format!("{package}{class}") } else { class.to_owned() };
    [package.to_owned(), activity].map(|name| (!name.is_empty()).then_some(name)).into()
}
