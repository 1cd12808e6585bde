//! `tracelode report`.

use std::path::{Path, PathBuf};

use tracelode_core::text::{count, thousands};
use tracelode_core::{Error, Progress, Result};

use super::args::{Report, ReportFormat};
use super::project::Project;
use super::terminal::{Exit, Spinner, print, say, warn};
use crate::report::{self, CiFormat, Options, Reporter};

pub(super) async fn run(project: &Project, args: &Report) -> Result<Exit> {
    let options = Options { apps: args.apps.clone(), ..args.gate.report_options(&project.settings)? };
    let baseline = args.write_baseline.as_ref().map(|given| {
        let path = given.as_ref().or(args.gate.baseline.as_ref()).or(project.settings.baseline.as_ref());
        path.ok_or_else(|| Error::Usage("--write-baseline needs a FILE, or `baseline` in tracelode.toml".into()))
    });
    let baseline = baseline.transpose()?;
    let lake = project.view(&project.open()?, args.build.as_deref()).await?;
    let reporter = Reporter::new(&lake, &options)?;
    if let Some(path) = baseline {
        write_baseline(&reporter, path).await?;
    }
    let format = match args.format {
        ReportFormat::Html => None,
        ReportFormat::Sarif => Some(CiFormat::Sarif),
        ReportFormat::Junit => Some(CiFormat::Junit),
        ReportFormat::Json => Some(CiFormat::Json),
    };
    let outdated = report::outdated_tables(&lake);
    if format.is_none() && !outdated.is_empty() {
        warn(format!("{} not up to date; `tracelode analyze` computes them", count(outdated.len(), "table")));
    }
    let out = args.out.as_deref();
    let output = match (format, out == Some(Path::new("-"))) {
        (None, true) => reporter.index_page().await?,
        (None, false) => write_html(&reporter, out).await?.display().to_string(),
        (Some(format), true) => format.render(&reporter).await?,
        (Some(format), false) => format.write(&reporter, &report::folder(&lake, out)).await?.display().to_string(),
    };
    print(&output)?;
    // The baseline of the settings is the one from before it was written.
    if baseline.is_some() && !args.gate.fail_on_findings && args.gate.baseline.is_none() {
        return Ok(Exit::Done);
    }
    args.gate.verdict(&reporter, &project.settings, &[]).await
}

pub(super) async fn write_html(reporter: &Reporter<'_>, out: Option<&Path>) -> Result<PathBuf> {
    let spinner = Spinner::default();
    spinner.status("report");
    reporter.write_html(&report::folder(reporter.lake, out)).await
}

async fn write_baseline(reporter: &Reporter<'_>, path: &Path) -> Result<()> {
    let diff = reporter.write_baseline(path).await?;
    let (added, kept, removed) = (thousands(diff.new), thousands(diff.accepted), thousands(diff.gone.len()));
    say(&format!("Wrote {}: {added} added, {kept} kept, {removed} removed.", path.display()));
    Ok(())
}
