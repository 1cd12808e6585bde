//! `tracelode fuzz`.

use std::sync::Arc;

use serde::Deserialize;
use tracelode_core::text::{printable, thousands};
use tracelode_core::{Error, Result};
use tracelode_drive::explore::Fuzzing;
use tracelode_gui::explore::Strategy;
use tracelode_gui::property::{Interleaving, Spec};
use tracelode_lake::PropertyFile;
use tracelode_lake::settings::App;

use super::args::{Fuzz, Tuning};
use super::devices::Setup;
use super::project::Project;
use super::terminal::{Exit, Spinner, print};
use super::{block_on, explore, pipeline, property};
use crate::engine::{Pipeline, fetch, literal};
use crate::project::property_file;
use crate::report::Reporter;

const FINDINGS_SHOWN: usize = 20;
const VERDICTS: &str = "
    SELECT operation, count(CASE WHEN verdict = 'held' THEN 1 END) AS held,
        count(CASE WHEN verdict = 'violated' THEN 1 END) AS violated, count(CASE WHEN verdict = 'unknown' THEN 1 END) AS unknown
    FROM property_checks WHERE operation IS NOT NULL";

#[derive(Default, Deserialize)]
struct Verdicts {
    operation: String,
    held: u64,
    violated: u64,
    unknown: u64,
}

pub(super) fn run(project: &Project, args: &Fuzz) -> Result<Exit> {
    let setup = Setup::new(project, &args.driving.devices, None)?;
    let path = match (&args.spec, setup.app.map(|app| app.properties.as_slice())) {
        (Some(path), _) | (None, Some([path])) => path,
        (None, Some([_, ..])) => {
            return Err(Error::Usage("the app has several property files; choose one with --spec".into()));
        }
        (None, _) => return Err(Error::Usage("give --spec, or the app's `properties` in tracelode.toml".into())),
    };
    let (mut file, options) = (property_file(path, None)?, args.gate.report_options(&project.settings)?);
    let spec = Spec::parse(&file.text).map_err(|error| Error::Failed(format!("{}:{error}", path.display())))?;
    let mut pipeline = project.tuned(Pipeline::load("properties")?, &Tuning::default())?;
    property::tell_skipped(&spec);
    if spec.operations().next().is_none() {
        return Err(Error::Failed(format!("{}: all its operations are skipped", path.display())));
    }
    let spec = Arc::new(spec);
    let fuzzing =
        Fuzzing { spec: Arc::clone(&spec), interleaving: args.interleave, stops_at_violation: args.fail_fast };
    // The baselines are the paper's, whose other events are plainly random.
    let strategy = if fuzzing.interleaving == Interleaving::All { Strategy::Calibrated } else { Strategy::Random };
    let (explored, app) = explore::drive(project, setup, &args.driving, Some(strategy), Some(fuzzing))?;
    let Some(stored) = &explored.stored else { return explored.failure.map_or(Ok(Exit::Done), Err) };
    print(&explore::summary(&explored))?;
    let is_listed =
        |app: &App| app.properties.iter().any(|it| it.canonicalize().is_ok_and(|it| it.as_os_str() == &*file.path));
    (file.is_from_settings, file.app) = (project.settings.apps.get(&app).is_some_and(is_listed), Some(app));
    pipeline.add_property_file(file.clone());
    let exit = block_on(async {
        // The findings come from the recordings, as they would without a device.
        let lake = project.open()?;
        pipeline.run_on(None, &lake, &Spinner::default()).await?;
        let build = args.driving.devices.build.as_deref().filter(|_| !stored.run_ids.is_empty());
        let lake = project.view(&lake, build).await?;
        let reporter = Reporter::new(&lake, &options)?;
        describe(&reporter, &file, &spec, project).await?;
        args.gate.verdict(&reporter, &project.settings, stored.brought()).await
    })?;
    explored.failure.map_or(Ok(exit), Err)
}

async fn describe(reporter: &Reporter<'_>, file: &PropertyFile, spec: &Spec, project: &Project) -> Result<()> {
    let (app, path) = (literal(file.app.as_deref().unwrap_or_default()), literal(&file.path));
    let query = format!("{VERDICTS} AND app = {app} AND file = {path} GROUP BY operation");
    let (all_verdicts, none) = (fetch::<Verdicts>(&reporter.session, &query).await?, Verdicts::default());
    let names: Vec<&str> = spec.operations().map(|[name, ..]| name).chain(["restart"]).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).max("operation".len());
    let mut lines =
        vec![String::new(), format!("{:width$} {:>9} {:>9} {:>9}", "operation", "held", "violated", "unknown")];
    for name in names {
        let verdicts = all_verdicts.iter().find(|verdicts| verdicts.operation == name).unwrap_or(&none);
        let [held, violated, unknown] = [verdicts.held, verdicts.violated, verdicts.unknown].map(thousands);
        lines.push(format!("{name:width$} {held:>9} {violated:>9} {unknown:>9}"));
    }
    let findings = reporter.findings(&[]).await?;
    lines.extend([String::new(), pipeline::headline(&findings)]);
    let (own, others): (Vec<_>, Vec<_>) = findings.findings.iter().partition(|it| Some(&it.app) == file.app.as_ref());
    for finding in own.into_iter().chain(others).take(FINDINGS_SHOWN) {
        lines.push(format!("  {}: {}", finding.finding_id, finding.summary));
        lines.extend(finding.remarks().map(|remark| format!("    {remark}")));
    }
    lines.push(explore::next_step(&project.lake));
    print(&lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"))
}
