//! Takes oracles and property files out of what a lake keeps.

use std::collections::BTreeSet;

use tracelode_core::text::suggestion;
use tracelode_core::{Error, Result};
use tracelode_lake::{KeptPipeline, TableDef, Transaction};

use super::definition::is_built_in;
use super::file::{FOR_COMPARISONS, FOR_PROPERTY_FILES};
use super::oracles::JOINED;
use super::{Part, Pipeline};

/// Stops keeping oracles and property files, and empties the tables that they led to.
pub(crate) fn forget_analyses(lake: &mut Transaction, oracles: &[String], files: &[String]) -> Result<()> {
    let tables = |lake: &Transaction| Ok::<_, Error>(Pipeline::of_lake().joined_with(lake.manifest())?.0.stages);
    // The pipeline to forget may be one that no longer loads.
    let before = tables(lake).unwrap_or_default();
    let analyses = lake.analyses();
    for name in oracles {
        let of_files = FOR_PROPERTY_FILES.oracles.iter().filter(|_| !analyses.property_files.is_empty());
        let known: BTreeSet<&str> =
            analyses.pipelines.iter().flat_map(|kept| &kept.oracles).chain(of_files).map(String::as_str).collect();
        if !known.contains(name.as_str()) {
            let (hint, all) = (suggestion(name, known.iter().copied()), Vec::from_iter(known).join(", "));
            return Err(Error::Usage(format!("the lake keeps no oracle `{name}`{hint}; it keeps: {all}")));
        }
        let is_comparison = name == FOR_COMPARISONS.pipeline;
        for kept in &mut analyses.pipelines {
            kept.oracles.retain(|own| own != name && !(is_comparison && FOR_COMPARISONS.oracles.contains(own)));
        }
        // It goes even where it still has an oracle that it only included.
        analyses.pipelines.retain(|kept| !(is_comparison && kept.name == *name));
        analyses.comparisons.retain(|_| !is_comparison);
        analyses.property_files.retain(|_| !FOR_PROPERTY_FILES.oracles.contains(name));
    }
    for path in files {
        let kept: Vec<String> = analyses.property_files.iter().map(|file| file.path.clone()).collect();
        if !kept.contains(path) {
            return Err(Error::Usage(format!("the lake keeps no property file {path}; it keeps: {}", kept.join(", "))));
        }
        analyses.property_files.retain(|file| file.path != *path);
    }
    if analyses.property_files.is_empty() && !files.is_empty() {
        analyses
            .pipelines
            .iter_mut()
            .for_each(|kept| kept.oracles.retain(|own| !FOR_PROPERTY_FILES.oracles.contains(own)));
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
