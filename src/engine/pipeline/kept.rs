//! Adds what a command asks for to what the lake keeps, and makes one pipeline of it all. So each oracle owns its
//! findings, and no command erases another's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use datafusion::sql::sqlparser::ast::Value;

use super::file::{self, Definition, Resolved, is_built_in};
use super::oracles::{self, JOINED};
use super::parameter::{Kept, Parameter};
use super::{Part, Pipeline};
use crate::engine::sql;
use crate::error::Context;
use crate::lake::{Analyses, Family, KeptPipeline, Manifest, PropertyFile, TableDef, Transaction};
use crate::text::suggestion;
use crate::{Error, Result};

/// Tables that every oracle needs, whichever kind of input it judges.
const OF_ALL_INPUTS: [&str; 3] = ["app_builds", "superseded_runs", "input_warnings"];

impl Part {
    fn of_kept(kept: &KeptPipeline) -> Result<Self> {
        // A built-in pipeline's text includes that pipeline, so it needs another name.
        let origin = if is_built_in(&kept.name) { format!("{}, as last run", kept.name) } else { kept.name.clone() };
        let resolved = file::resolve(&origin, &kept.text, Path::new(""), &[])?;
        Ok(Part { name: kept.name.clone(), resolved, is_from_settings: kept.is_from_settings, is_fitted: true })
    }

    fn built_in(name: &str) -> Result<Self> {
        Ok(Part { is_fitted: true, ..Part::load(name, Path::new(""))? })
    }

    fn text_of(&self, parameter: &str) -> String {
        self.resolved.parameters.get(parameter).map(Parameter::to_string).unwrap_or_default()
    }

    /// Takes over the values that outlast a run of their pipeline.
    fn inherit(&mut self, earlier: &Part) {
        for (name, own) in self.resolved.parameters.iter_mut().filter(|(_, it)| it.kept == Kept::Always && !it.is_given)
        {
            earlier
                .resolved
                .parameters
                .get(name)
                .filter(|it| it.is_given)
                .into_iter()
                .for_each(|it| own.clone_from(it));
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

        if analyses.property_files.is_empty() {
            analyses.pipelines.retain(|kept| kept.name != "properties");
        }

        let mut parts = vec![(Part::built_in("inputs")?, BTreeSet::new())];
        let has_files = !analyses.property_files.is_empty();
        if has_files && analyses.pipelines.iter().all(|kept| !kept.oracles.contains("property")) {
            parts.push((Part::built_in("properties")?, ["property".into()].into()));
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
            all.stages.retain(|table, _| !OF_ALL_INPUTS.contains(&table.as_str()) || lake.holds(Family::Gui));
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
        && stages.get("property_checks").is_some_and(|stage| is_built_in(&stage.origin))
    {
        let (path, text) = (path.display().to_string(), spec.to_string());
        analyses.keep_property_file(&PropertyFile { path, app: None, text, is_from_settings: part.is_from_settings });
    }
    let comparison = ["base", "head"].map(|side| part.text_of(side));
    if parameters.contains_key("comparisons") && comparison.iter().all(|name| !name.is_empty()) {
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
    let has_crash_oracle = all.oracles.contains_key("crash") && all.stages.contains_key("property_examples");
    for (name, text) in [("property_files", files), ("comparisons", earlier.map(line).collect())] {
        all.parameters.entry(name.into()).and_modify(|parameter| *parameter = parameter.holding(&text));
    }
    if let Some(crashes) = all.parameters.get_mut("crashes").filter(|it| has_crash_oracle && !it.is_given) {
        *crashes = crashes.set_to("false", Path::new("")).map_err(Error::Failed)?;
    }
    Ok(())
}

/// Each part comes with the oracles that it has a say in, and the later ones count first.
fn merged(mut parts: Vec<(Part, BTreeSet<String>)>, lake: &Manifest) -> Result<Resolved> {
    let mut all = Resolved { parameters: merged_parameters(&parts), ..Resolved::default() };
    for (Part { resolved, is_fitted, .. }, names) in &mut parts {
        bind_own_values(resolved, &all.parameters)?;
        let has_input = |family: Family| !*is_fitted || lake.holds(family);
        for (table, stage) in std::mem::take(&mut resolved.stages) {
            let is_needed = |it: &TableDef| has_input(it.family) || OF_ALL_INPUTS.contains(&it.name);
            match all.stages.get(&table) {
                _ if !TableDef::find(&table).is_none_or(is_needed) => {}
                Some(known) if known.beats(&stage) || !is_built_in(&known.origin) && is_built_in(&stage.origin) => {}
                Some(known) if known.sql != stage.sql && TableDef::find(&table).is_none() => {
                    return Err(Error::Failed(format!(
                        "{} and {} both write {table}, and the lake keeps both for their oracles; rename one table, \
                         or drop a pipeline with `tracelode lake forget --oracle NAME`",
                        known.origin, stage.origin
                    )));
                }
                _ => drop(all.stages.insert(table, stage)),
            }
        }
        for (name, oracle) in std::mem::take(&mut resolved.oracles) {
            let family = if name == "taint" { Family::Code } else { Family::Gui };
            if names.contains(&name) && (has_input(family) || !is_built_in(&oracle.origin)) {
                all.oracles.insert(name, oracle);
            }
        }
    }
    Ok(all)
}

/// A value that was given holds until another is, or until a pipeline with some of the same oracles runs without it.
fn merged_parameters(parts: &[(Part, BTreeSet<String>)]) -> BTreeMap<String, Parameter> {
    let mut chosen: BTreeMap<&String, (&Parameter, &Resolved)> = BTreeMap::new();
    for (Part { resolved, .. }, _) in parts {
        for (name, parameter) in &resolved.parameters {
            let yields = |(known, giver): &(&Parameter, &Resolved)| {
                !known.is_given || giver.oracles.keys().any(|oracle| resolved.oracles.contains_key(oracle))
            };
            if parameter.is_given || chosen.get(name).is_none_or(yields) {
                chosen.insert(name, (parameter, resolved));
            }
        }
    }
    chosen.into_iter().map(|(name, (parameter, _))| (name.clone(), parameter.clone())).collect()
}

/// Two pipelines may have a parameter of one name. A user's own queries get the value of their own pipeline.
fn bind_own_values(pipeline: &mut Resolved, shared: &BTreeMap<String, Parameter>) -> Result<()> {
    let Resolved { parameters, stages, oracles, .. } = pipeline;
    let own = |name: &str| {
        let differs = |own: &&Parameter| shared.get(name).is_some_and(|it| it.literal() != own.literal());
        Some(
            parameters
                .get(name)
                .filter(differs)
                .map_or_else(|| Value::Placeholder(format!("${name}")), Parameter::literal),
        )
    };
    let of_stages = stages.values_mut().filter(|it| !is_built_in(&it.origin)).map(|Definition { sql, .. }| sql);
    let of_oracles = oracles.values_mut().filter(|it| !is_built_in(&it.origin)).flat_map(|it| it.sql.queries_mut());
    for query in of_stages.chain(of_oracles) {
        // A syntax error is told later, with its stage.
        let Ok(mut statement) = sql::parse_query(query) else { continue };
        let unbound = statement.clone();
        sql::bind(&mut statement, own)?;
        if statement != unbound {
            *query = statement.to_string();
        }
    }
    Ok(())
}

/// Stops keeping oracles and property files, and empties the tables that they led to.
pub(crate) fn forget_analyses(lake: &mut Transaction, oracles: &[String], files: &[String]) -> Result<()> {
    let tables = |lake: &Transaction| Ok::<_, Error>(Pipeline::of_lake().joined_with(lake.manifest())?.0.stages);
    // The pipeline to forget may be one that no longer loads.
    let before = tables(lake).unwrap_or_default();
    let analyses = lake.analyses();
    for name in oracles {
        let of_files = (!analyses.property_files.is_empty()).then_some("property");
        let known: BTreeSet<&str> =
            analyses.pipelines.iter().flat_map(|kept| &kept.oracles).map(String::as_str).chain(of_files).collect();
        if !known.contains(name.as_str()) {
            let (hint, all) = (suggestion(name, known.iter().copied()), Vec::from_iter(known).join(", "));
            return Err(Error::Usage(format!("the lake keeps no oracle `{name}`{hint}; it keeps: {all}")));
        }
        let is_comparison = name == "compare";
        for kept in &mut analyses.pipelines {
            kept.oracles.retain(|own| own != name && !(is_comparison && own == "new_crash"));
        }
        analyses.comparisons.retain(|_| !is_comparison);
        analyses.property_files.retain(|_| name != "property");
    }
    for path in files {
        let kept: Vec<String> = analyses.property_files.iter().map(|file| file.path.clone()).collect();
        if !kept.contains(path) {
            return Err(Error::Usage(format!("the lake keeps no property file {path}; it keeps: {}", kept.join(", "))));
        }
        analyses.property_files.retain(|file| file.path != *path);
    }
    if analyses.property_files.is_empty() && !files.is_empty() {
        analyses.pipelines.iter_mut().for_each(|kept| _ = kept.oracles.remove("property"));
    }
    // A user's pipeline goes with the last oracle that it defines. What it only included is `analyze`'s to run.
    let defines_any = |kept: &KeptPipeline| {
        let own = Part::of_kept(kept).map(|part| part.resolved.oracles).unwrap_or_default();
        let own: Vec<&String> = own.iter().filter(|(_, it)| !is_built_in(&it.origin)).map(|(name, _)| name).collect();
        own.is_empty() || own.iter().any(|name| kept.oracles.contains(*name))
    };
    analyses.pipelines.retain(|kept| !kept.oracles.is_empty() && defines_any(kept));

    let after = tables(lake).unwrap_or_default();
    let unused = before.keys().filter(|table| !after.contains_key(*table) && TableDef::find(table).is_some());
    unused.map(String::as_str).chain(JOINED).try_for_each(|table| lake.empty(table))?;
    lake.empty_stale_tables().map(drop)
}
