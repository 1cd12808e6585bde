//! Adds what a command asks for to what the lake keeps, and makes one pipeline of it all. So each oracle owns its
//! findings, and no command erases another's.

use std::collections::BTreeSet;
use std::path::Path;

use tracelode_core::{Context, Error, Result};
use tracelode_lake::{Analyses, CATALOG, Family, KeptPipeline, Manifest, PropertyFile};

use super::definition::is_built_in;
use super::file::{self, COMPARISONS, FOR_PROPERTY_FILES, PROPERTY_FILES, Resolved, Role, WITH_EVERY_ORACLE};
use super::merge::merged;
use super::parameter::{Kept, Parameter};
use super::{Part, Pipeline, oracles};

impl Part {
    pub(super) fn of_kept(kept: &KeptPipeline) -> Result<Self> {
        // A built-in pipeline's text includes that pipeline, so it needs another name.
        let origin = if is_built_in(&kept.name) { format!("{}, as last run", kept.name) } else { kept.name.clone() };
        let resolved = file::resolve(&origin, &kept.text, Path::new(""), &[])?;
        Ok(Part { name: kept.name.clone(), resolved, is_from_settings: kept.is_from_settings, is_fitted: true })
    }

    pub(super) fn built_in(name: &str) -> Result<Self> {
        Ok(Part { is_fitted: true, ..Part::load(name, Path::new(""))? })
    }

    fn text_of(&self, parameter: &str) -> String {
        self.resolved.parameters.get(parameter).map(Parameter::to_string).unwrap_or_default()
    }

    /// Takes over the values that outlast a run of their pipeline.
    fn inherit(&mut self, earlier: &Part) {
        for (name, own) in self.resolved.parameters.iter_mut().filter(|(_, it)| it.kept == Kept::Always && !it.is_given)
        {
            if let Some(given) = earlier.resolved.parameters.get(name).filter(|it| it.is_given) {
                own.clone_from(given);
            }
        }
    }
}

impl Pipeline {
    /// All that this pipeline runs in the lake, and what the lake keeps afterwards.
    pub(super) fn joined_with(&self, lake: &Manifest) -> Result<(Resolved, Analyses)> {
        let (mut analyses, mut asked) = (lake.analyses.clone(), self.parts.clone());
        if !self.has_findings() {
            return Ok((merged(asked.into_iter().map(|part| (part, BTreeSet::new())).collect(), lake)?, analyses));
        }
        if self.follows_settings {
            analyses.pipelines.retain(|kept| !kept.is_from_settings);
            analyses.property_files.retain(|file| !file.is_from_settings);
        }
        self.property_files.iter().for_each(|file| analyses.keep_property_file(file));
        let earlier: Vec<Part> = lake.analyses.pipelines.iter().map(Part::of_kept).collect::<Result<_>>()?;
        for part in &mut asked {
            earlier.iter().rev().for_each(|earlier| part.inherit(earlier));
            keep(part, &mut analyses)?;
        }

        let mut parts = vec![(Part::built_in(WITH_EVERY_ORACLE.pipeline)?, BTreeSet::new())];
        let Role { pipeline: checker, oracles: checks } = &*FOR_PROPERTY_FILES;
        if analyses.property_files.is_empty() {
            analyses.pipelines.retain(|kept| kept.name != *checker);
        } else if !checks.iter().any(|oracle| analyses.has_oracle(oracle)) {
            parts.push((Part::built_in(checker)?, checks.iter().cloned().collect()));
        }
        for kept in analyses.pipelines.iter().filter(|kept| asked.iter().all(|part| part.name != kept.name)) {
            parts.push((Part::of_kept(kept)?, kept.oracles.clone()));
        }
        for part in asked {
            let oracles = part.resolved.oracles.keys().cloned().collect();
            parts.push((part, oracles));
        }
        let mut all = merged(parts, lake)?;
        fill_in(&mut all, &analyses)?;
        if all.oracles.is_empty() {
            all.stages.retain(|table, _| !CATALOG.for_all_inputs.contains(table) || lake.holds(Family::Gui));
        } else {
            oracles::add_stages(&all.oracles, &mut all.stages)?;
        }
        Ok((all, analyses))
    }
}

/// Notes a pipeline with its property file and its comparison. It takes its oracles over from earlier pipelines.
fn keep(part: &Part, analyses: &mut Analyses) -> Result<()> {
    let Resolved { oracles, parameters, stages, built_in } = &part.resolved;
    if let Some((path, spec)) = parameters.get("spec").and_then(|spec| Some((spec.property_file()?, spec)))
        && stages.values().any(|stage| is_built_in(&stage.origin) && stage.sql.contains(&format!("${PROPERTY_FILES}")))
    {
        let (path, text) = (path.display().to_string(), spec.to_string());
        analyses.keep_property_file(&PropertyFile { path, app: None, text, is_from_settings: part.is_from_settings });
    }
    let comparison = ["base", "head"].map(|side| part.text_of(side));
    if parameters.contains_key(COMPARISONS) && comparison.iter().all(|name| !name.is_empty()) {
        analyses.comparisons.retain(|earlier| *earlier != comparison);
        analyses.comparisons.push(comparison);
    }
    analyses.pipelines.retain(|kept| kept.name != part.name);
    if oracles.is_empty() {
        return Ok(());
    }
    for kept in analyses.pipelines.iter_mut().filter(|kept| !kept.is_from_settings && !part.is_from_settings) {
        // What a user's pipeline only includes must be there still when that pipeline is forgotten.
        let is_included = built_in.contains(&kept.name);
        kept.oracles.retain(|name| is_included || !oracles.contains_key(name));
    }
    analyses.pipelines.retain(|kept| !kept.oracles.is_empty());
    let (name, text, is_from_settings) = (part.name.clone(), part.resolved.to_text()?, part.is_from_settings);
    analyses.pipelines.push(KeptPipeline { name, text, oracles: oracles.keys().cloned().collect(), is_from_settings });
    Ok(())
}

/// Gives the built-in pipelines what the lake keeps for them.
fn fill_in(all: &mut Resolved, analyses: &Analyses) -> Result<()> {
    let files = match analyses.property_files.as_slice() {
        [] => String::new(),
        files => serde_json::to_string(files).context("the property files")?,
    };
    let line = |(nth, [base, head]): (usize, &[String; 2])| format!("{nth}\t{base}\t{head}\n");
    let asked = ["base", "head"].map(|side| all.parameters.get(side).map(Parameter::to_string).unwrap_or_default());
    let earlier = analyses.comparisons.iter().enumerate().filter(|(_, comparison)| **comparison != asked);
    for (name, text) in [(PROPERTY_FILES, files), (COMPARISONS, earlier.map(line).collect())] {
        all.parameters.entry(name.into()).and_modify(|parameter| *parameter = parameter.holding(&text));
    }
    for parameter in all.parameters.values_mut().filter(|it| !it.is_given) {
        if parameter.off_with_oracle.as_ref().is_some_and(|oracle| all.oracles.contains_key(oracle)) {
            *parameter = parameter.set_to("false", Path::new("")).map_err(Error::Failed)?;
        }
    }
    Ok(())
}
