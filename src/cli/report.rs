//! `tracelode report`.

use std::path::{Path, PathBuf};

use super::args::{Report, ReportFormat};
use super::terminal::{Exit, Spinner, print, say};
use crate::lake::{Lake, Snapshot};
use crate::report::{self, Baseline, CiFormat, Findings, Options, Passwords};
use crate::text::{count, thousands};
use crate::{Progress, Result, engine};

pub(super) async fn run(lake: &Path, args: &Report) -> Result<Exit> {
    let all_apps = args.gate.report_options()?;
    let options = Options { apps: args.apps.clone(), ..all_apps.clone() };
    let lake = Lake::open(lake)?.snapshot()?;
    if let Some(path) = &args.write_baseline {
        write_baseline(&lake, path, &options).await?;
    }
    let format = match args.format {
        ReportFormat::Html => None,
        ReportFormat::Sarif => Some(CiFormat::Sarif),
        ReportFormat::Junit => Some(CiFormat::Junit),
        ReportFormat::Json => Some(CiFormat::Json),
    };
    let outdated = report::outdated_tables(&lake);
    if format.is_none() && !outdated.is_empty() {
        say(&format!("warning: {} not up to date; `tracelode analyze` computes them", count(outdated.len(), "table")));
    }
    let out = args.out.as_deref();
    let output = match (format, out == Some(Path::new("-"))) {
        (None, true) => report::render_index(&lake, &options).await?,
        (None, false) => write_html(&lake, out, &options).await?.display().to_string(),
        (Some(format), true) => format.render(&lake, &options).await?,
        (Some(format), false) => format.write(&lake, &folder(&lake, out), &options).await?.display().to_string(),
    };
    print(&output)?;
    args.gate.verdict(&lake, &all_apps).await
}

fn folder(lake: &Snapshot, out: Option<&Path>) -> PathBuf {
    out.map_or_else(|| lake.folder.root().join("report"), Path::to_owned)
}

pub(super) async fn write_html(lake: &Snapshot, out: Option<&Path>, options: &Options) -> Result<PathBuf> {
    let spinner = Spinner::new();
    spinner.status("report");
    report::write(lake, &folder(lake, out), options).await
}

async fn write_baseline(lake: &Snapshot, path: &Path, options: &Options) -> Result<()> {
    report::require_findings(lake)?;
    let (mut baseline, session) = (Baseline::read_or_start(path)?, engine::session(lake)?);
    let passwords = Passwords::load(&session, options.show_passwords).await?;
    let tally = Findings::load(lake, &session, options, &passwords).await?.accept_into(&mut baseline, &passwords);
    baseline.write(path)?;
    let (added, kept, removed) = (thousands(tally.new), thousands(tally.accepted), thousands(tally.gone.len()));
    say(&format!("Wrote {}: {added} added, {kept} kept, {removed} removed.", path.display()));
    Ok(())
}
