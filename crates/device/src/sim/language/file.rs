//! The keys of an app's file and of a faults file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use tracelode_core::Result;
use tracelode_core::file::read_text;
use tracelode_core::text::path_text;

use super::snippet::{Place, Snippet};

pub(super) type Text = Spanned<String>;
pub(super) type Map<T> = BTreeMap<Text, T>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AppFile {
    pub name: String,
    pub package: Option<String>,
    pub build: Option<String>,
    pub start: Text,
    pub drop_rate: Option<Spanned<f64>>,
    #[serde(default)]
    pub data: Map<toml::Value>,
    #[serde(default)]
    pub state: Map<toml::Value>,
    #[serde(default)]
    pub collections: Map<CollectionFile>,
    #[serde(default)]
    pub derived: Map<Text>,
    #[serde(default)]
    pub scripts: Map<Text>,
    pub screens: Map<ScreenFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CollectionFile {
    pub fields: Map<toml::Value>,
    #[serde(default)]
    pub records: Vec<Map<toml::Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ScreenFile {
    pub dialog: bool,
    pub activity: Option<String>,
    pub vars: Map<toml::Value>,
    pub derived: Map<Text>,
    pub view: Option<Text>,
    pub enter: Option<Text>,
    pub resume: Option<Text>,
    pub back: Option<Text>,
    pub tap: Map<Text>,
    pub hold: Map<Text>,
    pub double: Map<Text>,
    pub change: Map<Text>,
    pub submit: Map<Text>,
    pub scroll: Map<Text>,
}

impl ScreenFile {
    /// The handlers of widgets: event, widget's id and script.
    pub fn handlers(&self) -> impl Iterator<Item = (&'static str, &Text, &Text)> {
        let ScreenFile { tap, hold, double, change, submit, scroll, .. } = self;
        [("tap", tap), ("hold", hold), ("double", double), ("change", change), ("submit", submit), ("scroll", scroll)]
            .into_iter()
            .flat_map(|(event, scripts)| scripts.iter().map(move |(id, script)| (event, id, script)))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FaultsFile {
    pub extends: Text,
    pub faults: Vec<FaultFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FaultFile {
    pub id: Text,
    pub kind: Text,
    pub what: Text,
    pub needs: Text,
    pub when: Text,
    #[serde(default)]
    pub data: Map<toml::Value>,
    #[serde(default)]
    pub state: Map<toml::Value>,
    #[serde(default)]
    pub before: Map<Text>,
    #[serde(default)]
    pub after: Map<Text>,
    #[serde(default)]
    pub instead: Map<Text>,
    #[serde(default)]
    pub widgets: Map<Text>,
}

/// The text of a file, which turns offsets into lines.
pub(super) struct Source {
    name: Arc<str>,
    text: String,
    line_ends: Vec<usize>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Source> {
        let text = read_text(path, "an app file")?;
        Ok(Source {
            name: path_text(path).into(),
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
            text,
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text)
            .map_err(|error| self.at(error.span().unwrap_or_default().start).error(error.message()))
    }

    fn at(&self, offset: usize) -> Place {
        Place { file: self.name.clone(), line: self.line_ends.partition_point(|&end| end < offset) + 1 }
    }

    pub fn place<T>(&self, value: &Spanned<T>) -> Place {
        self.at(value.span().start)
    }

    pub fn snippet<'a>(&'a self, text: &'a Text) -> Snippet<'a> {
        // TOML drops a line break that follows the opening quotes.
        let first_line = self.text.get(text.span()).and_then(|written| written.lines().next());
        let skipped = usize::from(matches!(first_line, Some("'''" | "\"\"\"")));
        Snippet { text: text.get_ref(), file: &self.name, line: self.place(text).line + skipped }
    }
}
