//! Pipelines: stages that each write one table from a SQL query, rerun only when something they depend on changed.

mod batches;
mod compute;
mod definition;
mod file;
mod forget;
mod job;
mod kept;
mod merge;
mod oracles;
mod parameter;
mod stage;
mod stand_ins;
mod store;
mod text_file;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use datafusion::prelude::DataFrame;
use itertools::Itertools;
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use tracelode_core::text::suggestion;
use tracelode_core::{Context, Progress};
use tracelode_lake::{Attempts, Family, Lake, Manifest, PropertyFile, Snapshot, TableDef, Transaction};

use self::compute::Computer;
use self::file::{FOR_PROPERTY_FILES, Resolved, WITH_EVERY_ORACLE};
pub(crate) use self::forget::forget_analyses;
use self::stage::Stage;
pub(crate) use self::text_file::{read_properties, read_sources_and_sinks};
use super::cluster::Cluster;
use crate::{Error, Result};

/// Table functions of DataFusion, which a query names as it names a table.
const SERIES: [&str; 2] = ["generate_series", "range"];

/// A pipeline with its includes and the values of its parameters.
///
/// A lake keeps each pipeline that has oracles, and runs it again with every other such pipeline. So `findings` has
/// the findings of them all.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    name: String,
    parts: Vec<Part>,
    property_files: Vec<PropertyFile>,
    /// Whether it has all that the settings list, so that the lake drops what they no longer do.
    follows_settings: bool,
}

/// One built-in pipeline or file.
#[derive(Clone, Debug)]
struct Part {
    /// The built-in name, or the absolute path.
    name: String,
    resolved: Resolved,
    is_from_settings: bool,
    /// Whether its built-in tables and oracles are left out for the kinds of input that the lake lacks.
    is_fitted: bool,
}

impl Part {
    fn load(name: &str, folder: &Path) -> Result<Self> {
        let mut resolved = file::load(name, folder, &[])?;
        let path = folder.join(name);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        oracles::adopt_stages(&mut resolved.stages, &mut resolved.oracles, &stem);
        if resolved.stages.is_empty() && resolved.oracles.is_empty() {
            return Err(Error::Failed(format!("{name}: has no stages; add a [stages] table, or include a pipeline")));
        }
        let name = if definition::is_built_in(name) {
            name.into()
        } else {
            path.canonicalize().at(&path)?.display().to_string()
        };
        Ok(Part { name, resolved, is_from_settings: false, is_fitted: false })
    }
}

/// What a stage would do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StagePlan {
    /// The table that it writes.
    pub table: String,
    /// Why it would run; `None` if its table is up to date.
    pub reason: Option<String>,
}

/// What a stage did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StageOutcome {
    /// The table that it writes.
    pub table: String,
    /// Why it ran; `None` if its table was up to date.
    pub reason: Option<String>,
    /// Number of rows in the table.
    pub rows: u64,
    /// The number of apps that it computed, if the rows of the others were still up to date.
    pub apps: Option<usize>,
    /// How long it took.
    pub elapsed: Duration,
}

impl Pipeline {
    /// Loads a built-in pipeline by name, or a `.toml` file by path.
    pub fn load(name: &str) -> Result<Self> {
        Ok(Pipeline { name: name.to_owned(), parts: vec![Part::load(name, Path::new(""))?], ..Pipeline::default() })
    }

    /// Built-in pipelines as one, each as far as the lake has input for it.
    pub(crate) fn of_built_in(names: &[&str]) -> Result<Self> {
        let parts = names.iter().copied().map(Part::built_in).collect::<Result<_, _>>()?;
        Ok(Pipeline { name: names.first().copied().unwrap_or_default().into(), parts, ..Pipeline::default() })
    }

    /// Only what the lake keeps.
    pub(crate) fn of_lake() -> Self {
        Pipeline::of_built_in(&[WITH_EVERY_ORACLE.pipeline]).expect("the built-in pipelines load")
    }

    /// Whether it computes `findings`.
    pub(crate) fn has_findings(&self) -> bool {
        self.parts.iter().any(|part| !part.resolved.oracles.is_empty() || part.name == WITH_EVERY_ORACLE.pipeline)
    }

    /// Adds the pipelines and property files of a settings file in `folder`.
    pub(crate) fn follow_settings(&mut self, folder: &Path, names: &[String], files: Vec<PropertyFile>) -> Result<()> {
        // One that was asked for by name has the last word.
        let asked = self.parts.iter().filter(|part| !part.is_fitted).count();
        let of_files = (!files.is_empty()).then(|| FOR_PROPERTY_FILES.pipeline);
        for name in of_files.into_iter().chain(names.iter().map(String::as_str)) {
            let part = Part { is_from_settings: true, is_fitted: true, ..Part::load(name, folder)? };
            match self.parts.iter_mut().find(|known| known.name == part.name) {
                Some(known) => known.is_from_settings |= !definition::is_built_in(name),
                None => self.parts.insert(self.parts.len() - asked, part),
            }
        }
        self.follows_settings = true;
        self.property_files.splice(..0, files);
        Ok(())
    }

    pub(crate) fn add_property_file(&mut self, file: PropertyFile) {
        self.property_files.push(file);
    }

    /// Whether any built-in pipeline has such a parameter.
    pub(crate) fn is_built_in_parameter(name: &str) -> bool {
        let has = |(pipeline, _): &(&str, &str)| Pipeline::load(pipeline).is_ok_and(|it| it.has_parameter(name));
        definition::BUILT_IN.iter().any(has)
    }

    pub(crate) fn has_parameter(&self, name: &str) -> bool {
        self.parts.iter().any(|part| part.resolved.parameters.contains_key(name))
    }

    /// The text of a built-in pipeline, to copy and change.
    pub fn built_in_source(name: &str) -> Option<&'static str> {
        definition::built_in(name)
    }

    /// The parameters and their values.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, String)> {
        let all = self.parts.iter().flat_map(|part| &part.resolved.parameters);
        BTreeMap::from_iter(all.map(|(name, value)| (name.as_str(), value.brief()))).into_iter()
    }

    /// Sets a parameter. The value must have the type of the default and lie in its range.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        self.set_from(Path::new(""), name, value)
    }

    /// The same, with the path of a file starting from `folder`.
    pub(crate) fn set_from(&mut self, folder: &Path, name: &str, value: &str) -> Result<()> {
        if !self.has_parameter(name) {
            let names: Vec<&str> = self.parameters().map(|(name, _)| name).collect();
            let hint = suggestion(name, names.iter().copied());
            let all = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::Usage(format!("pipeline {} has no parameter `{name}`{hint}; it has: {all}", self.name)));
        }
        for parameter in self.parts.iter_mut().filter_map(|part| part.resolved.parameters.get_mut(name)) {
            *parameter =
                parameter.set_to(value, folder).map_err(|it| Error::Usage(format!("parameter {name}: {it}")))?;
        }
        Ok(())
    }

    /// The stages, each after those whose tables it reads.
    fn stages(&self, resolved: &Resolved, lake: &Manifest) -> Result<Vec<Stage>> {
        let known = || lake.table_names().chain(resolved.stages.keys().map(String::as_str));
        let mut graph: DiGraph<Option<Stage>, ()> = DiGraph::new();
        for (table, definition) in &resolved.stages {
            let place = format!("{}: stage {table}", definition.origin);
            let mut stage = Stage::compile(table, definition, &resolved.parameters).context(&place)?;
            stage.inputs.retain(|input| !SERIES.contains(&input.as_str()) || known().any(|table| table == input));
            if let Some(input) = stage.inputs.iter().find(|input| known().all(|table| table != *input)) {
                return Err(Error::Failed(format!(
                    "{place}: there is no table `{input}`{}",
                    suggestion(input, known())
                )));
            }
            graph.add_node(Some(stage));
        }
        stand_ins::apply(&resolved.stages, graph.node_weights_mut().flatten());
        let tables: Vec<&String> = resolved.stages.keys().collect();
        for reader in graph.node_indices() {
            let inputs = graph[reader].iter().flat_map(|stage| &stage.inputs);
            for writer in inputs.filter_map(|input| tables.binary_search(&input).ok()).collect::<Vec<_>>() {
                graph.add_edge(reader, petgraph::graph::node_index(writer), ());
            }
        }
        // The components come out with what they depend on first.
        let mut stages = Vec::new();
        for component in tarjan_scc(&graph) {
            if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
                let circle = component.iter().map(|node| tables[node.index()]).sorted().join(", ");
                return Err(Error::Failed(format!(
                    "{}: these stages read their own output, directly or through each other: {circle}",
                    self.name
                )));
            }
            stages.extend(graph[component[0]].take());
        }
        // A user's stage in place of a built-in one may give a run's rows another app, which later joins do not expect.
        let mut mixed = BTreeSet::new();
        for stage in &mut stages {
            let is_foreign = stage.origin.split(", ").any(|origin| !definition::is_built_in(origin));
            let replaces = is_foreign && !stage.is_by_app && TableDef::find(&stage.table).is_some();
            if replaces || !stage.inputs.is_disjoint(&mixed) {
                stage.is_by_app &= is_foreign;
                mixed.insert(stage.table.clone());
            }
        }
        Ok(stages)
    }

    /// Says which stages would run and why, and changes nothing.
    pub fn plan(&self, lake: &crate::lake::Snapshot) -> Result<Vec<StagePlan>> {
        let (lake, mut plans) = (&lake.0, Vec::<StagePlan>::new());
        for stage in self.stages(&self.joined_with(&lake.manifest)?.0, &lake.manifest)? {
            let pending = plans.iter().filter(|plan| plan.reason.is_some() && stage.inputs.contains(&plan.table));
            let pending = pending.map(|plan| &plan.table).join(", ");
            let reason = stage
                .reason_to_run(&lake.folder, &lake.manifest)
                .or_else(|| (!pending.is_empty()).then(|| format!("{pending} may change")));
            plans.push(StagePlan { table: stage.table, reason });
        }
        Ok(plans)
    }

    /// The query of each stage over the lake as it is now, to explain.
    pub(crate) async fn queries(&self, lake: &Snapshot) -> Result<Vec<(String, Result<DataFrame>)>> {
        let mut queries = Vec::new();
        for stage in self.stages(&self.joined_with(&lake.manifest)?.0, &lake.manifest)? {
            let state = super::session_over(lake, &stage.stand_ins)?.state();
            let plan = state.statement_to_plan(super::sql::wrap(stage.statement)).await;
            queries.push((stage.table, plan.map(|plan| DataFrame::new(state, plan)).map_err(Error::from)));
        }
        Ok(queries)
    }

    /// Runs the stages that are out of date, and commits their tables together.
    pub async fn run(&self, lake: &crate::lake::Lake, progress: &dyn Progress) -> Result<Vec<StageOutcome>> {
        self.run_on(None, &lake.0, progress).await
    }

    /// The same, with the queries sent to a cluster if there is one.
    pub(crate) async fn run_on(
        &self,
        cluster: Option<&Cluster>,
        lake: &Lake,
        progress: &dyn Progress,
    ) -> Result<Vec<StageOutcome>> {
        let mut attempts = Attempts::default();
        loop {
            let attempt = async {
                let (lake, outcomes) = self.compute(cluster, lake.begin(progress)?, progress).await?;
                lake.commit().map(|()| outcomes)
            };
            if let Some(result) = attempts.settle(attempt.await, progress) {
                return Ok(result?);
            }
        }
    }

    /// Leaves the commit to the caller.
    pub(crate) async fn compute(
        &self,
        cluster: Option<&Cluster>,
        mut lake: Transaction,
        progress: &dyn Progress,
    ) -> Result<(Transaction, Vec<StageOutcome>)> {
        let (resolved, analyses) = self.joined_with(lake.manifest())?;
        *lake.analyses() = analyses;
        let stages: Vec<Arc<Stage>> = self.stages(&resolved, lake.manifest())?.into_iter().map(Arc::new).collect();
        let mut computer = Computer::new(lake, cluster, progress);
        let mut outcomes = Vec::new();
        for (nth, stage) in (1..).zip(&stages) {
            let (table, started, mut apps) = (stage.table.clone(), Instant::now(), None);
            let reason = stage.reason_to_run(computer.lake.folder(), computer.lake.manifest());
            if reason.is_some() {
                let manifest = computer.lake.manifest();
                // A stage can do without the tables of another kind of input, if the lake has no such input.
                let family = |table: &str| TableDef::find(table).map(|it| it.family);
                let is_missed = |input: &&String| {
                    family(input)
                        .zip(family(&table))
                        .is_none_or(|(other, own)| other == own || other == Family::Gui || manifest.holds(other))
                };
                for warning in stage.inputs.iter().filter(is_missed).filter_map(|input| manifest.outdated(input)) {
                    progress.note(&format!("warning: stage {table}: {warning}"));
                }
                let computed = computer.compute(stage, &format!("stage {nth} of {}: {table}", stages.len())).await;
                apps = computed.context(format!("{}: stage {table}", stage.origin))?;
            }
            let rows = computer.lake.manifest().rows(&table);
            outcomes.push(StageOutcome { table, reason, rows, apps, elapsed: started.elapsed() });
        }
        Ok((computer.lake, outcomes))
    }
}
