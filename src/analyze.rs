//! What `tracelode analyze` does: it ingests, runs the pipelines for what the lake holds, and writes the report.

use std::path::PathBuf;

use tracelode_core::{Error, Progress, Result};
use tracelode_drive::has_blind_runs;
use tracelode_lake::settings::Settings;
use tracelode_lake::{Columns, Family, Lake, Snapshot};

use crate::engine::{Pipeline, StageOutcome};
use crate::project::{asked_build, configured, property_file, view};
use crate::report::{self, Reporter};
use crate::{ingest, lake};

/// How to analyse. The fields are the command's flags.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How to read the recordings. Its `build` is also the one that is judged.
    pub ingest: ingest::Options,
    /// A `tracelode.toml`. Unlike the command, the library looks for none by itself.
    pub config: Option<PathBuf>,
    /// Names and values of the pipelines' parameters.
    pub parameters: Vec<(String, String)>,
    /// The seed of every random choice.
    pub seed: Option<u64>,
    /// A property file to check too, from now on.
    pub spec: Option<PathBuf>,
    /// Whether to model every run from its screenshots, even where it has trees.
    pub pixels: bool,
    /// The report's folder, if it is not `report` in the lake.
    pub out: Option<PathBuf>,
}

/// What an analysis did and found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What was read, if any paths were given.
    pub ingested: Option<ingest::Summary>,
    /// What each stage did.
    pub stages: Vec<StageOutcome>,
    /// By app, and then by rank.
    pub findings: Vec<Finding>,
    /// What could not be judged. An empty list of findings is a pass only if this is empty too.
    pub warnings: Vec<String>,
    /// The report's `index.html`.
    pub report: PathBuf,
}

/// A suspected bug. The table `findings` has more about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// As in `findings.finding_id`.
    pub finding_id: String,
    /// The app under test.
    pub app: String,
    /// What found it, such as `crash` or `property`.
    pub oracle: String,
    /// What went wrong, in a sentence.
    pub summary: String,
    /// Whether the baseline of the settings accepts it.
    pub accepted: bool,
}

/// Analyses the recordings under `paths`, together with those that the lake has. It redoes only what has changed.
pub async fn analyze(
    lake: &lake::Lake,
    paths: &[PathBuf],
    options: &Options,
    progress: &dyn Progress,
) -> crate::Result<Outcome> {
    let settings = options.config.as_deref().map(|path| Settings::find(Some(path))).transpose()?.unwrap_or_default();
    let (job, shown) = (Job::new(&settings, options)?, report::Options::new(&settings, None, None)?);
    let reading = options.ingest.clone().with_secrets(settings.secrets());
    let ingested = (!paths.is_empty()).then(|| ingest::ingest(lake, paths, &reading, progress)).transpose()?;
    let (stages, snapshot) = job.run(&lake.0, ingested.is_some(), progress).await?;

    let reporter = Reporter::new(&snapshot, &shown)?;
    let report = reporter.write_html(&report::folder(&snapshot, options.out.as_deref())).await?;
    let report::Findings { findings, mut warnings, .. } = reporter.findings(&[]).await?;
    warnings.extend(reporter.unjudged(ingested.as_ref().map_or(&[], |summary| summary.brought())).await?);
    let finding = |report::Finding { finding_id, app, oracle, summary, accepted, .. }| Finding {
        finding_id,
        app,
        oracle,
        summary,
        accepted,
    };
    let (findings, warnings) =
        (findings.into_iter().map(finding).collect(), warnings.iter().map(ToString::to_string).collect());
    Ok(Outcome { ingested, stages, findings, warnings, report })
}

/// The step between ingest and the report.
pub(crate) struct Job<'a> {
    settings: &'a Settings,
    options: &'a Options,
    spec: Option<tracelode_lake::PropertyFile>,
}

impl<'a> Job<'a> {
    /// Refuses wrong options, so call it before anything is read.
    pub fn new(settings: &'a Settings, options: &'a Options) -> Result<Self> {
        let spec =
            options.spec.as_deref().map(|path| property_file(path, options.ingest.app.as_deref())).transpose()?;
        let job = Job { settings, options, spec };
        // That for pixels has the parameters of both. The other's error is the plainer one.
        job.pipeline(true).or_else(|error| job.pipeline(false).and(Err(error)))?;
        Ok(job)
    }

    fn pipeline(&self, is_for_pixels: bool) -> Result<Pipeline> {
        let mut pipeline =
            Pipeline::of_built_in(&[if is_for_pixels { "pixels" } else { "default" }, "modelgen", "taint"])?;
        if is_for_pixels {
            pipeline.set("keep_trees", &(!self.options.pixels).to_string())?;
        }
        self.spec.iter().for_each(|spec| pipeline.add_property_file(spec.clone()));
        configured(pipeline, self.settings, self.options.seed, &self.options.parameters)
    }

    /// Also gives the lake as the report is to show it.
    pub async fn run(
        &self,
        lake: &Lake,
        has_ingested: bool,
        progress: &dyn Progress,
    ) -> Result<(Vec<StageOutcome>, Snapshot)> {
        let (before, filed) = (lake.snapshot()?, self.options.ingest.build.as_deref());
        if ![Family::Gui, Family::Calls, Family::Code].into_iter().any(|family| before.manifest.holds(family)) {
            return Err(Error::Failed(format!("{lake}: the lake has no runs; give the folder of a recording")));
        }
        let pipeline = self.pipeline(self.options.pixels || has_blind_runs(&before)?)?;
        // Instruction traces and copies of runs that the lake has take no build from the options.
        let filed = if has_ingested && !has_build(&before, filed)? { None } else { filed };
        // A snapshot keeps replaced files on disk for as long as it lives.
        drop(before);
        let stages = pipeline.run_on(None, lake, progress).await?;
        Ok((stages, view(lake, self.settings, asked_build(&self.options.parameters).or(filed), progress).await?))
    }
}

fn has_build(lake: &Snapshot, build: Option<&str>) -> Result<bool> {
    let mut has_build = false;
    for table in ["runs", "apk_files"].into_iter().filter(|_| build.is_some()) {
        lake.folder.scan(table, lake.manifest.files(table), &["build"], |rows| {
            has_build |= rows.texts("build")?.iter().any(|own| own == build);
            Ok(())
        })?;
    }
    Ok(has_build)
}
