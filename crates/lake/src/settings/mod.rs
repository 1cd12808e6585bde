//! `tracelode.toml`: what a team keeps in its repository. `schemas/tracelode.schema.json` describes it.

mod gate;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tracelode_core::file::read_text;
use tracelode_core::secrets::{Secrets, is_name};
use tracelode_core::text::parse_toml;
use tracelode_core::words::Words;
use tracelode_core::{Context, Error, Result};

pub use self::gate::{Cause, Floor};
use crate::objects::as_url;

pub const FILE_NAME: &str = "tracelode.toml";
pub const SCHEMA: &str = include_str!("../../schemas/tracelode.schema.json");
pub const TEMPLATE: &str = include_str!("template.toml");

/// Once read, its paths no longer depend on the working folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `None` if there is no such file.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    pub lake: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    pub pipelines: Vec<String>,
    pub safe_hosts: Vec<String>,
    pub words: Option<PathBuf>,
    pub parameters: BTreeMap<String, toml::Value>,
    pub gate: Gate,
    secrets: BTreeMap<String, Secret>,
    pub apps: BTreeMap<String, App>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    pub min_judged: Option<Floor>,
    pub allow: Vec<Cause>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected { env = \"VARIABLE\" }, or a text in quotes")]
enum Secret {
    Value(String),
    Variable { env: String },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct App {
    pub device: Option<String>,
    pub properties: Vec<PathBuf>,
    pub texts: Option<PathBuf>,
    pub avoid: Vec<String>,
    pub sources_sinks: Option<PathBuf>,
    pub allow_origins: Vec<String>,
    pub reset_data: bool,
    pub server: Option<String>,
    pub reset: Option<String>,
    pub setup: Option<PathBuf>,
    pub storage_state: Option<PathBuf>,
    pub headers: BTreeMap<String, String>,
    pub include_urls: Vec<String>,
    pub exclude_urls: Vec<String>,
    pub uploads: Option<PathBuf>,
    pub allow_own_account: bool,
}

/// A bare web address means a browser.
pub fn device_url(given: &str) -> String {
    let is_web = ["http://", "https://"].iter().any(|scheme| given.starts_with(scheme));
    if is_web { format!("web:{given}") } else { given.to_owned() }
}

impl Settings {
    /// The `given` file, or else the nearest from the working folder upward. Its words are in use from then on.
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let here = env::current_dir().unwrap_or_default();
        let nearest = || here.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file());
        let path = given.map(|path| here.join(path)).or_else(nearest);
        let settings = path.map_or_else(|| Ok(Settings::default()), Settings::read)?;
        settings.use_words().map(|()| settings)
    }

    fn use_words(&self) -> Result<()> {
        let own = self.words.as_deref().map(|path| read_text(path, "a file of words")).transpose()?.unwrap_or_default();
        if own != Words::in_use().own() {
            let path = self.words.as_deref().unwrap_or(Path::new("")).display();
            Words::with(&own).map_err(|cause| Error::Usage(format!("{path}: {cause}")))?.put_in_use();
        }
        Ok(())
    }

    fn read(path: PathBuf) -> Result<Self> {
        let text = read_text(&path, "a settings file")?;
        let parsed = Settings::parse(&text).at(&path).map_err(|error| Error::Usage(error.to_string()))?;
        let mut settings = Settings { path: Some(path), ..parsed };
        let folder = settings.folder().to_owned();
        let lake = settings.lake.get_or_insert_with(|| "lake".into());
        let mut paths: Vec<&mut PathBuf> = as_url(lake)
            .is_none()
            .then_some(lake)
            .into_iter()
            .chain(&mut settings.baseline)
            .chain(&mut settings.words)
            .collect();
        for app in settings.apps.values_mut() {
            paths.extend(app.properties.iter_mut().chain(&mut app.texts).chain(&mut app.sources_sinks));
            paths.extend(app.setup.iter_mut().chain(&mut app.storage_state).chain(&mut app.uploads));
            app.device = app.device.as_deref().map(device_url);
            if let Some(file) = app.device.as_ref().and_then(|url| url.strip_prefix("sim:")) {
                app.device = Some(format!("sim:{}", folder.join(file).display()));
            }
        }
        paths.into_iter().for_each(|path| *path = folder.join(&*path));
        Ok(settings)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let settings: Settings = parse_toml(text)?;
        if let Some(name) = settings.secrets.keys().find(|name| !is_name(name)) {
            return Err(format!(
                "secrets: `{name}`: a name is capital letters, digits and `_`, and starts with a letter"
            ));
        }
        if let Some((name, _)) = settings.apps.iter().find(|(_, app)| app.avoid.iter().any(String::is_empty)) {
            return Err(format!("apps.{name}.avoid: an empty text would avoid every control"));
        }
        match settings.parameters.iter().find(|(_, value)| value.is_array() || value.is_table() || value.is_datetime())
        {
            Some((name, _)) => Err(format!("parameters.{name}: a parameter is a number, a text, true or false")),
            None => Ok(settings),
        }
    }

    /// What the paths of its pipelines and parameters start from.
    pub fn folder(&self) -> &Path {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        for (name, secret) in &self.secrets {
            match secret {
                Secret::Value(value) => secrets.add(name, value),
                Secret::Variable { env: variable } => match env::var(variable) {
                    Ok(value) => secrets.add(name, &value),
                    Err(_) => secrets.add_unset(name, variable),
                },
            }
        }
        secrets
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use serde_json::Value;

    use super::*;

    /// The names that the parser lists when it meets an unknown one in this table.
    fn known_names(table: &str) -> Vec<String> {
        let message = Settings::parse(&format!("{table}\nnonsense = 1")).err().unwrap();
        message.split('`').skip(3).step_by(2).map(str::to_owned).sorted().collect()
    }

    #[test]
    fn the_schema_has_every_setting_and_every_cause() {
        let schema: Value = serde_json::from_str(SCHEMA).unwrap();
        let at = |pointer: &str| schema.pointer(pointer).unwrap();
        for (table, pointer) in
            [("", "/properties"), ("[gate]", "/properties/gate/properties"), ("[apps.a]", "/$defs/app/properties")]
        {
            let described: Vec<String> = at(pointer).as_object().unwrap().keys().cloned().sorted().collect();
            assert_eq!(known_names(table), described);
        }
        let causes = <Cause as clap::ValueEnum>::value_variants().iter().filter_map(|cause| cause.failing_name());
        assert_eq!(*at("/properties/gate/properties/allow/items/enum"), Value::from_iter(causes));
    }

    #[test]
    fn the_template_is_valid_with_its_examples_switched_on() {
        let is_example = |line: &&str| line.starts_with('[') || line.contains(" = ");
        let lines = TEMPLATE.lines().map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line));
        let settings = Settings::parse(&lines.collect::<Vec<_>>().join("\n")).unwrap();
        assert!(settings.apps.values().all(|app| app.device.is_some()) && !settings.apps.is_empty());
        assert!(Settings::parse(TEMPLATE).unwrap().apps.is_empty());
    }

    #[test]
    fn an_error_gives_the_line_and_no_secret() {
        for text in
            ["[secrets]\nPIN = 48151623", "[secrets]\nPIN = \"48151623", "[secrets]\nPIN = { value = \"48151623\" }"]
        {
            let message = Settings::parse(text).err().unwrap();
            assert!(message.starts_with("line 2") && !message.contains("48151623"), "{message}");
        }
    }
}
