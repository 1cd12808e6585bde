//! Short names for widgets and events, as a person would say them.

use super::{Flags, Input, Layout, Point};

/// The longest caption quoted in a name, in characters.
const MAX_QUOTED: usize = 40;

/// `android.widget.Button` as `Button`.
pub fn short_class(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

/// `com.example:id/save` as `save`.
pub fn short_id(resource_id: &str) -> &str {
    resource_id.split_once(":id/").map_or(resource_id, |(_, name)| name)
}

/// What an event is aimed at.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Widget { class: Option<&'a str>, resource_id: Option<&'a str>, caption: Option<&'a str> },
    Point(Point),
}

/// An event of this kind in words, such as `tap Button "Save"` or `click link "Add"`.
pub fn event_text(kind: &str, target: Option<Target<'_>>) -> String {
    // The class of a web page's element is its tag or role, and those of Android and iOS have a capital letter.
    let is_on_web =
        matches!(target, Some(Target::Widget { class: Some(class), .. }) if !class.contains(char::is_uppercase));
    let verb = match kind {
        "touch" if is_on_web => "click",
        "touch" => "tap",
        "long_touch" => "long-press",
        "double_touch" => "double-click",
        "right_click" => "right-click",
        "hover" => "point at",
        "set_text" => "type into",
        "key" => "press",
        "intent" | "kill_app" => "run",
        "unknown" => "an unrecorded event",
        other => &other.replace('_', " "),
    };
    match target {
        // The key follows.
        Some(Target::Widget { class, resource_id, caption }) if kind == "key" => {
            format!("in {}, press", widget_name(class, resource_id, caption))
        }
        Some(Target::Widget { class, resource_id, caption }) => {
            format!("{verb} {}", widget_name(class, resource_id, caption))
        }
        Some(Target::Point((x, y))) => format!("{verb} at ({x}, {y})"),
        None => verb.to_owned(),
    }
}

/// An input to this layout in words, without the text that it types.
pub fn input_text(input: &Input, layout: &Layout) -> String {
    let widget = |idx: usize| {
        let receiver = layout.screen().receiver(idx, input.kind());
        let (widget, caption) = (&layout.widgets()[receiver], label(layout, receiver));
        Target::Widget { class: widget.class.as_deref(), resource_id: widget.id(), caption }
    };
    let target = match input {
        Input::Launch => return "start the app again".into(),
        Input::Key(..) => None,
        _ => input.target().filter(|&idx| idx < layout.widgets().len()).map(widget),
    };
    let event = event_text(input.kind(), target.or(input.point().map(Target::Point)));
    input.detail().map_or_else(|| event.clone(), |detail| format!("{event} {detail}"))
}

/// The ARIA role of an HTML element whose tag does not say what it is.
fn role(class: &str) -> &str {
    match class {
        "a" => "link",
        "input" | "textarea" => "textbox",
        "select" => "combobox",
        "img" => "image",
        "ul" | "ol" => "list",
        "li" => "listitem",
        "tr" => "row",
        "td" => "cell",
        "th" => "columnheader",
        "p" => "paragraph",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        other => other,
    }
}

/// `Button "Save"`, or `Button #save` for a widget that says nothing.
pub fn widget_name(class: Option<&str>, resource_id: Option<&str>, caption: Option<&str>) -> String {
    let class = class.map_or("View", |class| short_class(role(class)));
    if let Some(caption) = caption.filter(|caption| !caption.trim().is_empty()) {
        return format!("{class} {}", quoted(caption));
    }
    match resource_id.filter(|id| !id.is_empty()) {
        Some(id) => format!("{class} #{}", short_id(id)),
        None => class.to_owned(),
    }
}

/// A text in quotes, on one short line.
pub fn quoted(text: &str) -> String {
    let line = text.split_whitespace().take(MAX_QUOTED).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_QUOTED) {
        Some((cut, _)) => format!("\"{}…\"", line[..cut].trim_end()),
        None => format!("\"{line}\""),
    }
}

/// The first caption in a widget's subtree. What was typed into a field does not name the field,
/// and what a list holds does not name the list.
pub fn label(layout: &Layout, idx: usize) -> Option<&str> {
    let subtree = &layout.widgets()[idx..layout.end(idx)];
    if subtree[0].flags.has(Flags::SCROLLABLE) {
        return None;
    }
    subtree.iter().filter(|widget| !widget.flags.has(Flags::EDITABLE)).find_map(|widget| widget.caption())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_prefers_the_caption_and_stays_on_one_short_line() {
        let name = |caption| widget_name(Some("a.b.Button"), Some("app:id/ok"), caption);
        assert_eq!(name(Some("Save\n  now")), "Button \"Save now\"");
        assert_eq!(name(Some(" ")), "Button #ok");
        assert_eq!(name(Some(&"é".repeat(50))), format!("Button \"{}…\"", "é".repeat(40)));
        assert_eq!(widget_name(None, None, None), "View");
    }

    #[test]
    fn a_web_page_is_clicked_and_a_phone_is_tapped() {
        let touch = |class| {
            event_text("touch", Some(Target::Widget { class: Some(class), resource_id: None, caption: Some("Add") }))
        };
        assert_eq!(["a", "android.widget.Button"].map(touch), ["click link \"Add\"", "tap Button \"Add\""]);
        assert_eq!(event_text("long_touch", Some(Target::Point((3, 4)))), "long-press at (3, 4)");
    }

    #[test]
    fn a_row_is_labelled_by_its_first_text_and_a_field_not_by_its_content() {
        let layout = Layout::sketch("Row\n Icon\n Text \"Milk\"\n EditText \"typed\" +edit");
        assert_eq!((label(&layout, 0), label(&layout, 3)), (Some("Milk"), None));
    }
}
