use serde_json::{Value, json};

use super::*;

fn rename() -> Value {
    let widget = |name: &str, screen: &str, id: &str, text: &str| json!({"name": name, "UI_layout_num": screen, "resource-id": id, "text": text});
    let event = |action: &str, widget: &str, text: &str| json!({"action": action, "widget": widget, "text": text, "force": true});
    json!({
        "name": "rename", "type": "edit", "datatype": "box", "proportion": "5",
        "events": [event("longclick", "row", ""), event("sleep", "", "2"), event("edit", "field", "random"), event("click", "ok", "")],
        "widgets": [
            widget("row", "0", "a:id/title", ""), widget("delete_name", "0", "a:id/title", ""),
            widget("field", "2", "a:id/name", ""), widget("add_name", "3", "a:id/name", ""),
            {"name": "ok", "xpath": "//*[@resource-id=\"a:id/bar\"]/a.Bar-Tab[2]//a.Text"},
            widget("added", "4", "a:id/title", "add_name.text"), widget("deleted", "4", "a:id/title", "delete_name.text"),
        ],
        "impacts": [{"operator": "delete", "object": "delete_name.text"}, {"operator": "add", "object": "add_name.text"}],
        "preconditions": [{"relation": "in", "widget": "row"}, {"relation": "is not empty", "datatype": "box"}],
        "post-conditions": [{"relation": "in", "widget": "added"}, {"relation": "not in", "widget": "deleted"}],
    })
}

#[test]
fn an_operation_keeps_its_meaning() {
    let key_views = json!({"keyviews": [{"view": "<node text=\"#any#\" class=\"a.Fab\" bounds=\"[1,2][3,4]\" />"}]});
    let imported = import(&json!({"dmfs": [rename()]}).to_string(), Some(&key_views.to_string())).unwrap();
    let expected = r##"# Converted from a PBFDroid specification.
other_events = "harmless"
risky = [
  { tap = 'Fab bounds="1,2,3,4"' },
  { hold = 'Fab bounds="1,2,3,4"' },
]

[data.box]
duplicates = "unspecified"

# `sleep 2` is left out, since `fuzz` waits for the screen by itself
[[operations]]
name = "rename"
kind = "update"
data = "box"
when = "#title"
needs_item = true
weight = 0.5
events = [
  { read = "#title", as = "item" },
  { hold = "#title @1" },
  { type = "#name" },
  { read = "#name", as = "new" },
  { tap = "#bar > Bar$Tab[2] / Text @1" },
]
expect = '#title "{new}"'
absent = '#title "{item}"'
"##;
    assert_eq!(imported.text, expected);
    assert_eq!(imported.notes.len(), 1);
}

#[test]
fn what_has_no_equal_is_told_of() {
    let mut broken = rename();
    broken["events"][3]["widget"] = json!("nowhere");
    broken["colour"] = json!("red");
    let imported = import(&json!({"dmfs": [rename(), broken]}).to_string(), None).unwrap();
    let notes = imported.notes.join("\n");
    for note in ["`dmfs.1.colour` is unknown", "nothing uses the widget `ok`", "the widget `nowhere` is not defined"] {
        assert!(notes.contains(note) && imported.text.contains(note), "{note}: {notes}");
    }
    let spec = Spec::parse(&imported.text).unwrap();
    assert_eq!((spec.operations.len(), spec.skipped[0].0.as_str()), (1, "rename 2"));
    assert!(import("{\"dmfs\": [{}]}", None).err().unwrap().contains("missing field `name` at line 1"));
}
