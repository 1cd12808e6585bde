//! Works out what a lake of version 1 was analysed with, from the records of its stages.

use std::collections::BTreeSet;

use tracelode_core::Result;

use super::unless_damaged;
use crate::storage::{KeptPipeline, PropertyFile, Transaction};

const BUILT_IN_ORACLES: [&str; 6] = ["crash", "anomaly", "effect", "property", "compare", "taint"];

/// Gives a note if the findings had an oracle of the user's, whose query version 1 did not keep.
pub(super) fn recover(lake: &mut Transaction) -> Result<Option<String>> {
    let old = lake.manifest.clone();
    let parameter =
        |table: &str, name: &str| old.stage(table)?.parameters.get(name).filter(|it| !it.is_empty()).cloned();
    let analyses = &mut lake.manifest.analyses;
    let mut keep = |name: &str, oracles: &[&str], parameters: toml::Table| {
        let text = toml::toml! { include = [name] parameters = parameters }.to_string();
        let oracles = oracles.iter().map(|&oracle| oracle.to_owned()).collect();
        analyses.pipelines.push(KeptPipeline { name: name.into(), text, oracles, is_from_settings: false });
    };
    if old.stage("odd_steps").is_some() {
        keep(if old.stand_ins().is_empty() { "default" } else { "pixels" }, &["anomaly", "crash"], toml::Table::new());
    }
    if old.stage("taint_results").is_some() {
        let file = |name: &str| {
            let text = parameter("taint_results", name)?;
            Some((name.to_owned(), toml::toml! { default = text file = name kept = "always" }.into()))
        };
        keep("taint", &["taint"], ["sources_sinks", "models"].into_iter().filter_map(file).collect());
    }
    if let (Some(base), Some(head)) = (parameter("compared_runs", "base"), parameter("compared_runs", "head")) {
        keep("compare", &["compare", "new_crash"], toml::Table::new());
        analyses.comparisons.push([base, head]);
    }
    if let Some(text) = parameter("property_checks", "spec") {
        let path = PropertyFile::UNNAMED.into();
        analyses.property_files.push(PropertyFile { path, app: None, text, is_from_settings: false });
    }

    let mut own = BTreeSet::new();
    unless_damaged(lake.each_text("findings", "oracle", |oracle| {
        own.extend((!BUILT_IN_ORACLES.contains(&oracle)).then(|| oracle.to_owned()));
    }))?;
    let names = Vec::from_iter(own).join(", ");
    Ok((!names.is_empty())
        .then(|| format!("Run the pipeline of your oracle {names} once more, and the lake will keep it.")))
}
