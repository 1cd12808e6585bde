//! A property file as it is written. `schemas/properties.schema.json` says what each key means.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde::Deserialize;
use toml::Spanned;

use super::{Blank, Duplicates, Effect, Kind};
use crate::property::field::FieldType;
use crate::property::names::Awkward;
use crate::property::selector::Variable;

pub(super) type Text = Spanned<String>;
pub(super) type Selectors = Option<Spanned<OneOrMore>>;
pub(super) type FlagValues = Option<Spanned<BTreeMap<String, bool>>>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a selector, or a list of them")]
pub(super) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub apps: Vec<String>,
    pub other_events: Option<OtherEvents>,
    pub harmless: Vec<Spanned<Event>>,
    pub risky: Vec<Spanned<Event>>,
    pub stale: Vec<Spanned<Event>>,
    pub loading: Option<Text>,
    pub data: BTreeMap<String, Spanned<Data>>,
    pub operations: Vec<Spanned<Operation>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum OtherEvents {
    Harmless,
    Risky,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Data {
    pub rows: Option<Text>,
    pub name: Option<Text>,
    pub on: Selectors,
    pub unless: Selectors,
    pub scrolls: Option<bool>,
    #[serde(default)]
    pub flags: BTreeMap<String, Text>,
    #[serde(default)]
    pub fields: BTreeMap<String, Spanned<Field>>,
    #[serde(default)]
    pub pages: BTreeMap<String, Spanned<Page>>,
    pub page_size: Option<NonZeroUsize>,
    #[serde(default)]
    pub views: Vec<Spanned<View>>,
    #[serde(default)]
    pub counts: Vec<Count>,
    pub persistent: Option<bool>,
    pub duplicates: Option<Duplicates>,
    pub awkward: Option<Vec<Awkward>>,
    pub inside: Option<Text>,
    pub open: Option<Text>,
    pub top: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Field {
    #[serde(rename = "type")]
    pub kind: FieldType,
    pub row: Option<Text>,
    pub shown_as: BTreeMap<String, String>,
    pub examples: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Page {
    pub on: Selectors,
    pub unless: Selectors,
    pub name: Option<Text>,
    #[serde(default)]
    pub fields: BTreeMap<String, Text>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct View {
    pub rows: Option<Text>,
    pub name: Option<Text>,
    pub on: Selectors,
    pub unless: Selectors,
    pub only: FlagValues,
    #[serde(default)]
    pub partial: bool,
    #[serde(default)]
    pub deep: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Count {
    pub from: Text,
    pub only: FlagValues,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Operation {
    pub name: Text,
    pub kind: Kind,
    pub data: Option<Text>,
    pub when: Selectors,
    pub unless: Selectors,
    #[serde(default)]
    pub needs_item: bool,
    pub events: Spanned<Vec<Spanned<Event>>>,
    #[serde(default)]
    pub cancel: Vec<Spanned<Event>>,
    pub effect: Option<Effect>,
    pub set: FlagValues,
    pub toggle: Option<Text>,
    pub all: FlagValues,
    pub matches: Option<Spanned<Vec<String>>>,
    #[serde(default)]
    pub narrows: bool,
    pub exact: Option<bool>,
    pub blank: Option<Blank>,
    pub refused: Selectors,
    pub expect: Selectors,
    pub absent: Selectors,
    pub weight: Option<Spanned<f64>>,
    pub skip: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Event {
    pub tap: Option<Text>,
    pub hold: Option<Text>,
    pub double_tap: Option<Text>,
    #[serde(rename = "type")]
    pub type_in: Option<Text>,
    pub scroll: Option<Text>,
    pub read: Option<Text>,
    pub page: Option<Text>,
    pub fill: Option<Text>,
    pub field: Option<Text>,
    pub key: Option<String>,
    #[serde(rename = "in")]
    pub key_in: Option<Text>,
    pub direction: Option<String>,
    pub text: Option<String>,
    #[serde(rename = "as")]
    pub variable: Option<Variable>,
    #[serde(default)]
    pub optional: bool,
}
