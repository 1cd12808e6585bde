//! PBFDroid's files. Numbers are texts in them, and an empty text stands for any.

use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Dmfs {
    pub dmfs: Vec<Dmf>,
}

#[derive(Deserialize)]
pub(super) struct Dmf {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub datatype: String,
    /// Its weight among the others. 10 is usual.
    #[serde(default)]
    pub proportion: String,
    pub events: Vec<Event>,
    pub widgets: Vec<Widget>,
    #[serde(default)]
    pub impacts: Vec<Impact>,
    #[serde(default)]
    pub preconditions: Vec<Condition>,
    #[serde(default, rename = "post-conditions")]
    pub postconditions: Vec<Condition>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Add,
    View,
    Edit,
    Delete,
    Search,
}

#[derive(Deserialize)]
pub(super) struct Event {
    pub action: String,
    #[serde(default)]
    pub widget: String,
    #[serde(default)]
    pub text: String,
    /// If false, the operation goes on without it where its widget is missing.
    pub force: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Widget {
    pub name: String,
    /// The number of events that come before its screen.
    #[serde(rename = "UI_layout_num")]
    pub screen: String,
    pub class: String,
    #[serde(rename = "resource-id")]
    pub resource_id: String,
    pub text: String,
    #[serde(rename = "content-desc")]
    pub description: String,
    pub xpath: String,
    /// Which of its matches, from 0.
    pub instance: String,
    /// PBFDroid does not read it on a widget.
    #[serde(rename = "proportion")]
    _proportion: String,
}

#[derive(Deserialize)]
pub(super) struct Impact {
    pub operator: String,
    pub object: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Condition {
    pub relation: String,
    pub widget: String,
    /// With a widget: its text is the name of any item of this type.
    pub datatype: String,
    #[serde(rename = "UI_layout_num")]
    pub screen: String,
}

#[derive(Deserialize)]
pub(super) struct KeyViews {
    pub keyviews: Vec<KeyView>,
}

#[derive(Deserialize)]
pub(super) struct KeyView {
    /// A `<node>` of a uiautomator dump.
    pub view: String,
}
