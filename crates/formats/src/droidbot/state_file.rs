//! The fields of a state file that ingest keeps. Texts may borrow from the file's bytes.

use std::borrow::Cow;

use serde::Deserialize;

pub type Text<'a> = Cow<'a, str>;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(expecting = "an object with `state_str` and `views`")]
pub struct StateFile<'a> {
    pub state_str: Text<'a>,
    pub foreground_activity: Option<Text<'a>>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub views: Option<Vec<View<'a>>>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct View<'a> {
    pub temp_id: Option<i64>,
    pub parent: Option<i64>,
    pub children: Option<Vec<i64>>,
    pub package: Option<Text<'a>>,
    pub class: Option<Text<'a>>,
    pub resource_id: Option<Text<'a>>,
    pub text: Option<Text<'a>>,
    pub content_description: Option<Text<'a>>,
    pub bounds: Option<[[f64; 2]; 2]>,
    pub visible: Option<bool>,
    pub enabled: Option<bool>,
    pub clickable: Option<bool>,
    pub long_clickable: Option<bool>,
    pub scrollable: Option<bool>,
    pub checkable: Option<bool>,
    pub editable: Option<bool>,
    pub checked: Option<bool>,
    pub selected: Option<bool>,
    pub focused: Option<bool>,
    pub is_password: Option<bool>,
}
