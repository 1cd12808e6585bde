//! Reads pipeline files and resolves their includes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tracelode_core::file::read_text;
use tracelode_core::text::suggestion;
use tracelode_core::{Context, Error, Result};
use tracelode_lake::{TableDef, is_table_name};

use super::definition::{BUILT_IN, Definition, Definitions, built_in, is_built_in};
use super::oracles::Oracle;
use super::parameter::{Kept, Parameter};

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    include: Vec<String>,
    /// For the one built-in pipeline that runs whenever any oracle does.
    #[serde(default, skip_serializing)]
    with_every_oracle: bool,
    #[serde(default)]
    parameters: BTreeMap<String, Parameter>,
    /// The stages and oracles of this file that compute each app from that app's rows alone.
    #[serde(default)]
    by_app: Vec<String>,
    /// Each table's query.
    #[serde(default)]
    stages: BTreeMap<String, String>,
    #[serde(default)]
    oracles: BTreeMap<String, Oracle>,
}

/// A pipeline with all that it includes.
#[derive(Clone, Debug, Default)]
pub(super) struct Resolved {
    pub parameters: BTreeMap<String, Parameter>,
    pub stages: Definitions<String>,
    pub oracles: Definitions<Oracle>,
    /// The built-in pipelines that it is, or that its files include.
    pub built_in: Vec<String>,
}

impl Resolved {
    /// As one file that needs no other, with the values that the lake keeps.
    pub fn to_text(&self) -> Result<String> {
        fn own<T: Clone>(all: &Definitions<T>, by_app: &mut Vec<String>) -> BTreeMap<String, T> {
            let own = || all.iter().filter(|(_, definition)| !is_built_in(&definition.origin));
            by_app.extend(own().filter(|(_, definition)| definition.is_by_app).map(|(name, _)| name.clone()));
            own().map(|(name, definition)| (name.clone(), definition.sql.clone())).collect()
        }
        let mut file = File { include: self.built_in.clone(), ..File::default() };
        (file.stages, file.oracles) = (own(&self.stages, &mut file.by_app), own(&self.oracles, &mut file.by_app));
        // A user's own query may use any of them, also one that the built-in stages get anew for each command.
        let is_used = |name: &str| {
            let mut queries = file.stages.values().chain(file.oracles.values().flat_map(Oracle::queries));
            queries.any(|query| query.contains(&format!("${name}")))
        };
        let is_kept = |(name, it): &(String, Parameter)| it.is_given && (it.kept != Kept::Never || is_used(name));
        file.parameters = self.parameters.clone().into_iter().filter(is_kept).collect();
        toml::to_string(&file).context("the pipeline")
    }
}

/// The parameters that the runner fills with what the lake keeps.
pub(super) const PROPERTY_FILES: &str = "property_files";
pub(super) const COMPARISONS: &str = "comparisons";

/// A built-in pipeline that the runner has a part for, with the names of its own oracles.
pub(super) struct Role {
    pub pipeline: &'static str,
    pub oracles: Vec<String>,
}

pub(super) static WITH_EVERY_ORACLE: LazyLock<Role> = LazyLock::new(|| role(|file| file.with_every_oracle));
pub(super) static FOR_PROPERTY_FILES: LazyLock<Role> =
    LazyLock::new(|| role(|file| file.parameters.contains_key(PROPERTY_FILES)));
pub(super) static FOR_COMPARISONS: LazyLock<Role> =
    LazyLock::new(|| role(|file| file.parameters.contains_key(COMPARISONS)));

fn role(has_it: fn(&File) -> bool) -> Role {
    let mut files = BUILT_IN.iter().filter_map(|&(name, text)| Some((name, toml::from_str(text).ok()?)));
    let (pipeline, file) = files.find(|(_, file)| has_it(file)).expect("a built-in pipeline has each role");
    Role { pipeline, oracles: file.oracles.into_keys().collect() }
}

/// Loads a built-in pipeline by name, or a file by its path from `base`. `including` are the pipelines on the way here.
pub(super) fn load(name: &str, base: &Path, including: &[&str]) -> Result<Resolved> {
    if let Some(text) = built_in(name) {
        return resolve(name, text, Path::new(""), including);
    }
    let path = base.join(name);
    if !name.ends_with(".toml") && !path.is_file() {
        let names = BUILT_IN.iter().map(|(name, _)| *name);
        let (hint, all) = (suggestion(name, names.clone()), names.collect::<Vec<_>>().join(", "));
        return Err(Error::Usage(format!("there is no pipeline `{name}`{hint}; give a .toml file or one of: {all}")));
    }
    let path = path.canonicalize().at(&path)?;
    let text = read_text(&path, "a pipeline file")?;
    resolve(&path.display().to_string(), &text, path.parent().unwrap_or(Path::new("")), including)
}

pub(super) fn resolve(origin: &str, text: &str, folder: &Path, including: &[&str]) -> Result<Resolved> {
    if including.contains(&origin) {
        return Err(Error::Failed(format!("pipelines include each other: {} → {origin}", including.join(" → "))));
    }
    let file: File = toml::from_str(text).context(origin)?;

    let own = || file.stages.keys().chain(file.oracles.keys()).map(String::as_str);
    if let Some(name) = file.by_app.iter().find(|name| own().all(|own| own != *name)) {
        let hint = suggestion(name, own());
        return Err(Error::Failed(format!("{origin}: by_app: this file has no stage or oracle `{name}`{hint}")));
    }

    let mut resolved = Resolved::default();
    for included in &file.include {
        let included = load(included, folder, &[including, &[origin]].concat()).context(origin)?;
        resolved.built_in.extend(included.built_in);
        for (name, parameter) in included.parameters {
            if resolved.parameters.get(&name).is_none_or(|known| parameter.is_given && !known.is_given) {
                resolved.parameters.insert(name, parameter);
            }
        }
        if let Some((table, both)) = merge(&mut resolved.stages, included.stages, &file.stages) {
            return Err(Error::Failed(format!(
                "{origin}: {both} both write {table}; add a stage {table} here to choose"
            )));
        }
        if let Some((name, both)) = merge(&mut resolved.oracles, included.oracles, &file.oracles) {
            return Err(Error::Failed(format!(
                "{origin}: {both} both have an oracle {name}; rename one, or add it here to choose"
            )));
        }
    }
    for (name, parameter) in file.parameters {
        let mut merged = parameter
            .in_place_of(resolved.parameters.get(&name))
            .context(format_args!("{origin}: parameter {name}"))?;
        merged.is_given = !is_built_in(origin);
        resolved.parameters.insert(name, merged);
    }
    for (table, sql) in file.stages {
        if !is_table_name(&table) {
            let rule = "a table's name is up to 64 lower-case letters, digits and `_`, starts with a letter, and is not `report`";
            return Err(Error::Failed(format!("{origin}: stage `{table}`: {rule}")));
        }
        if TableDef::find(&table).is_some_and(|table| table.recorded) {
            return Err(Error::Failed(format!(
                "{origin}: stage {table}: ingest writes this table, and no pipeline may replace it"
            )));
        }
        define(&mut resolved.stages, table, sql, origin, &file.by_app);
    }
    for (name, mut oracle) in file.oracles {
        oracle.check().context(format_args!("{origin}: oracle {name}"))?;
        resolved.oracles.get(&name).into_iter().for_each(|replaced| oracle.inherit(&replaced.sql));
        define(&mut resolved.oracles, name, oracle, origin, &file.by_app);
    }
    if is_built_in(origin) {
        resolved.built_in = vec![origin.to_owned()];
    }
    Ok(resolved)
}

/// Adds the definitions of an included pipeline. Returns a name that two pipelines define differently, and those two,
/// unless the including file has its `own` definition.
fn merge<T: PartialEq>(
    known: &mut Definitions<T>,
    included: Definitions<T>,
    own: &BTreeMap<String, T>,
) -> Option<(String, String)> {
    for (name, new) in included {
        match known.get(&name) {
            Some(old) if old.sql == new.sql || old.beats(&new) => continue,
            Some(old) if !new.beats(old) && !own.contains_key(&name) => {
                return Some((name, format!("{} and {}", old.origin, new.origin)));
            }
            _ => known.insert(name, new),
        };
    }
    None
}

fn define<T>(known: &mut Definitions<T>, name: String, sql: T, origin: &str, by_app: &[String]) {
    let overrides = known.remove(&name).map(|old| [old.overrides, vec![old.origin]].concat()).unwrap_or_default();
    let is_by_app = by_app.contains(&name);
    known.insert(name, Definition { origin: origin.to_owned(), sql, overrides, is_by_app });
}
