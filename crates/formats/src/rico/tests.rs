use tracelode_core::trace::{Flags, Layout, Widget};

use super::gestures::Gesture;
use super::*;
use crate::{Diagnostic, Diagnostics, ScreenTree};

const VIEW: &str = r#""ancestors": ["android.view.View", "java.lang.Object"], "bounds": [0, 0, 9, 9]"#;

fn raw(root: &str) -> String {
    format!(r#"{{"activity": {{"root": {root}}}, "request_id": "1", "activity_name": "a.b/.Main"}}"#)
}

fn messages(diagnostics: Diagnostics) -> Vec<String> {
    diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect()
}

fn read(text: &str) -> (ScreenTree, Vec<String>) {
    let mut diagnostics = Diagnostics::default();
    (parse_hierarchy(text, &mut diagnostics).unwrap(), messages(diagnostics))
}

fn refusal(text: &str) -> Diagnostic {
    parse_hierarchy(text, &mut Diagnostics::default()).unwrap_err()
}

#[test]
fn both_forms_give_the_same_tree() {
    let root = format!(
        r#"{{"children": [null, {{"content-desc": ["a", null, "b"], "text": "\"}}\ud83d\ude00", "class": "a.Field",
        "ancestors": ["android.widget.EditText"], "resource-id": "a.b:id/c", "bounds": [-1, 2, 3, 4], "children": null,
        "visibility": "visible", "visible-to-user": false, "scrollable-vertical": true, "scrollable-horizontal": false}},
        {{"visibility": "gone", "enabled": false, "text": "", "children": []}}], "content-desc": [null], "clickable": true, {VIEW}}}"#
    );
    let [class, resource_id, text, description] = ["a.Field", "a.b:id/c", "\"}😀", "a b"].map(|text| Some(text.into()));
    let flags = Flags::ENABLED | Flags::EDITABLE | Flags::SCROLLABLE;
    let expected = [
        Widget { bounds: [0, 0, 9, 9], flags: Flags::VISIBLE | Flags::ENABLED | Flags::CLICKABLE, ..Widget::default() },
        Widget { parent: Some(0), class, resource_id, text, description, bounds: [-1, 2, 3, 4], flags },
        Widget { parent: Some(0), ..Widget::default() },
    ];
    let (screen, diagnostics) = read(&raw(&root));
    assert_eq!((screen.layout.widgets(), diagnostics.len()), (&expected[..], 0));
    assert_eq!((screen.package.as_deref(), screen.activity.as_deref()), (Some("a.b"), Some("a.b.Main")));
    assert_eq!(read(&root).0, ScreenTree { layout: screen.layout, ..ScreenTree::default() });
    assert!(is_hierarchy(&root) && is_hierarchy(&raw(&root)));
}

#[test]
fn bad_values_are_reported() {
    let (screen, diagnostics) = read(&raw(r#"{"text": "a\ud83db", "children": [7, {"bounds": [1, 2]}]}"#));
    assert_eq!(screen.layout.widgets()[0].text.as_deref(), Some("a\u{fffd}b"));
    let expected = [
        "view 0: half an emoji in `text` became U+FFFD",
        "view 0: a child that is not an object was ignored",
        "view 1: `bounds` has a value of the wrong type, which was ignored",
    ];
    assert_eq!(diagnostics, expected);
}

#[test]
fn no_screen_is_missing_and_a_bad_file_is_damaged() {
    for text in ["null\n", &raw("null"), r#"{"activity": null}"#] {
        assert_eq!(refusal(text).severity.name(), "missing");
    }
    for text in ["", "[]", "{}", &raw("7"), &raw(r#"{"children": {}}"#)] {
        assert_eq!(refusal(text).problem, "damaged_file");
    }
    assert_eq!(refusal("{\n\"a\": [").message, "is cut short: EOF while parsing a list at line 2 column 6");
}

#[test]
fn limits_are_those_of_a_layout() {
    let nested = |depth| raw(&(r#"{"children":["#.repeat(depth) + &"]}".repeat(depth)));
    assert_eq!(read(&nested(Layout::MAX_DEPTH + 1)).0.layout.depth(Layout::MAX_DEPTH), Layout::MAX_DEPTH);
    assert_eq!(refusal(&nested(1_000_000)).problem, "too_large");
    let wide = format!(r#"{{"children":[{}null]}}"#, "{},".repeat(Layout::MAX_WIDGETS));
    assert_eq!(refusal(&wide).problem, "too_large");
}

#[test]
fn heads_are_told_from_other_json() {
    assert!(
        is_hierarchy(&format!(r#"{{"children": [{{"children": [null, {{{VIEW}, "te"#)) && is_hierarchy(&raw("null"))
    );
    assert!(is_gestures(r#"{"7": []}"#) && is_gestures(r#"{"": [], "7": [[0.5, 0.5], [0."#));
    let others = [
        "null",
        "{}",
        r#"{"foreground_activity": "a/b", "views": [{"bounds": [[0, 0], [1, 1]], "children": [1]}]}"#,
        r#"{"name": "a", "activity": {"root": {"path": "/"}}}"#,
        r#"{"ancestors": ["Ann"], "bounds": [0, 0, 1, 1], "children": [{}]}"#,
        r#"{"2024": [[3, 40]]}"#,
        r#"{"1": ["a"]}"#,
    ];
    for text in others {
        assert!(!is_hierarchy(text) && !is_gestures(text), "{text}");
    }
}

#[test]
fn gestures_are_ordered_scaled_and_told_apart() {
    let text = r#"{"100": [[0.5, 0.75], [0.52, 0.25]], "9": [[0.25, 0.5], [0.251, 0.5]], "20": [], "../1": [[0, 0]], "": [],
        "101": [[0.5, 0.5], [0.75, 0.5], [0.5, 0.5]], "102": [[null, 1]], "9": []}"#;
    let mut diagnostics = Diagnostics::default();
    let gestures = parse_gestures(text, &mut diagnostics).unwrap();
    let seen = gestures.iter().map(|Gesture { screen, event }| {
        (
            screen.as_str(),
            event.as_ref().map(|event| (event.kind.as_str(), event.detail.as_deref(), event.point.unwrap())),
        )
    });
    let expected = [
        ("9", Some(("touch", None, (360, 1280)))),
        ("20", None),
        ("100", Some(("swipe", Some("up"), (720, 1920)))),
        ("101", Some(("swipe", Some("right"), (720, 1280)))),
        ("102", None),
    ];
    assert_eq!(seen.collect::<Vec<_>>(), expected);
    assert_eq!(messages(diagnostics).len(), 3);
}
