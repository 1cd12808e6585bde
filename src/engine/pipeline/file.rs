//! Reads pipeline files and resolves their includes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::parameter::Parameter;
use crate::error::Context;
use crate::lake::{Family, TableDef, is_table_name};
use crate::text::suggestion;
use crate::{Error, Result};

macro_rules! built_in {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../pipelines/", $name, ".toml")))),*]
    };
}

pub(super) const BUILT_IN: &[(&str, &str)] =
    built_in!["default", "model", "calibrate", "behaviours", "anomalies", "health", "compare", "modelgen"];

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    parameters: BTreeMap<String, Parameter>,
    /// Each table's query.
    #[serde(default)]
    stages: BTreeMap<String, String>,
}

/// A stage's query and the pipeline that it stands in.
#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub origin: String,
    pub sql: String,
    /// The pipelines whose stage for this table it takes the place of.
    overrides: Vec<String>,
}

/// A pipeline with all that it includes.
#[derive(Clone, Debug, Default)]
pub(super) struct Resolved {
    pub parameters: BTreeMap<String, Parameter>,
    pub stages: BTreeMap<String, Definition>,
}

/// Loads a built-in pipeline by name, or a file by its path from `base`. `including` are the pipelines on the way here.
pub(super) fn load(name: &str, base: &Path, including: &[&str]) -> Result<Resolved> {
    let (origin, text, folder) = match BUILT_IN.iter().find(|(known, _)| *known == name) {
        Some((_, text)) => (name.to_owned(), (*text).to_owned(), PathBuf::new()),
        None => read(name, &base.join(name))?,
    };
    if including.contains(&origin.as_str()) {
        return Err(Error::Failed(format!("pipelines include each other: {} → {origin}", including.join(" → "))));
    }
    let file: File = toml::from_str(&text).context(&origin)?;

    let mut resolved = Resolved::default();
    for included in &file.include {
        let included = load(included, &folder, &[including, &[&origin]].concat()).context(&origin)?;
        for (name, parameter) in included.parameters {
            resolved.parameters.entry(name).or_insert(parameter);
        }
        for (table, stage) in included.stages {
            match resolved.stages.get(&table) {
                Some(known) if known.sql == stage.sql || known.overrides.contains(&stage.origin) => continue,
                Some(known) if !stage.overrides.contains(&known.origin) && !file.stages.contains_key(&table) => {
                    let (first, second) = (&known.origin, &stage.origin);
                    return Err(Error::Failed(format!(
                        "{origin}: {first} and {second} both write {table}; add a stage {table} here to choose"
                    )));
                }
                _ => resolved.stages.insert(table, stage),
            };
        }
    }
    for (name, parameter) in file.parameters {
        let merged = parameter
            .in_place_of(resolved.parameters.get(&name))
            .context(format_args!("{origin}: parameter {name}"))?;
        resolved.parameters.insert(name, merged);
    }
    for (table, sql) in file.stages {
        if !is_table_name(&table) {
            let rule = "a table's name is up to 64 lower-case letters, digits and `_`, starts with a letter, and is not `report`";
            return Err(Error::Failed(format!("{origin}: stage `{table}`: {rule}")));
        }
        if TableDef::find(&table).is_some_and(|table| table.recorded && table.family == Family::Gui) {
            return Err(Error::Failed(format!(
                "{origin}: stage {table}: ingest writes this table, and no pipeline may replace it"
            )));
        }
        let overrides =
            resolved.stages.remove(&table).map(|old| [old.overrides, vec![old.origin]].concat()).unwrap_or_default();
        resolved.stages.insert(table, Definition { origin: origin.clone(), sql, overrides });
    }
    Ok(resolved)
}

fn read(name: &str, path: &Path) -> Result<(String, String, PathBuf)> {
    if !name.ends_with(".toml") && !path.is_file() {
        let names = BUILT_IN.iter().map(|(name, _)| *name);
        let (hint, all) = (suggestion(name, names.clone()), names.collect::<Vec<_>>().join(", "));
        return Err(Error::Usage(format!("there is no pipeline `{name}`{hint}; give a .toml file or one of: {all}")));
    }
    let path = path.canonicalize().at(path)?;
    if path.metadata().at(&path)?.len() > MAX_FILE_BYTES {
        return Err(Error::Failed(format!("{}: a pipeline file may have at most 1 MiB", path.display())));
    }
    let (text, had_bad_bytes) = crate::text::decode(&std::fs::read(&path).at(&path)?);
    if had_bad_bytes {
        return Err(Error::Failed(format!("{}: is neither UTF-8 nor UTF-16; save it as UTF-8", path.display())));
    }
    Ok((path.display().to_string(), text, path.parent().map(Path::to_owned).unwrap_or_default()))
}
