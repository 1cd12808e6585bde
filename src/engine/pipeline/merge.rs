//! Makes one set of stages, oracles and parameters of several pipelines.

use std::collections::{BTreeMap, BTreeSet};

use datafusion::sql::sqlparser::ast::Value;
use tracelode_core::{Error, Result};
use tracelode_lake::{CATALOG, Family, Manifest, TableDef};

use super::Part;
use super::definition::{Definition, is_built_in};
use super::file::Resolved;
use super::parameter::Parameter;
use crate::engine::sql;

/// Each part comes with the oracles that it has a say in, and the later ones count first.
pub(super) fn merged(mut parts: Vec<(Part, BTreeSet<String>)>, lake: &Manifest) -> Result<Resolved> {
    let mut all = Resolved { parameters: merged_parameters(&parts), ..Resolved::default() };
    for (Part { resolved, is_fitted, .. }, names) in &mut parts {
        bind_own_values(resolved, &all.parameters)?;
        let has_input = |family: Family| !*is_fitted || lake.holds(family);
        for (table, stage) in std::mem::take(&mut resolved.stages) {
            let is_needed = |it: &TableDef| has_input(it.family) || CATALOG.for_all_inputs.contains(&table);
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
            if names.contains(&name) && (has_input(oracle.sql.input) || !is_built_in(&oracle.origin)) {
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
