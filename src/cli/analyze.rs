//! `tracelode analyze` and `tracelode report`.

use std::path::{Path, PathBuf};

use super::args::{Analyze, Report};
use super::terminal::{Exit, Spinner, print, say};
use super::{ingest, pipeline};
use crate::lake::{Lake, Snapshot};
use crate::report::{self, AppOverview};
use crate::text::{count, printable};
use crate::{Error, Progress, Result, engine};

/// Apps described on the terminal; the report has them all.
const APPS_SHOWN: usize = 20;

pub(super) async fn analyze(lake: &Path, args: &Analyze) -> Result<Exit> {
    let pipeline = pipeline::load("default", &args.tuning)?;
    if !args.paths.is_empty() {
        let summary = ingest::read(lake, &args.paths, &args.reading)?;
        say(&summary.to_string());
        ingest::check_strict(&summary, &args.reading)?;
    } else if args.reading.app.is_some() {
        return Err(Error::Usage(
            "--app names the runs under the paths given; to see one app, use `tracelode report --app`".into(),
        ));
    }
    let lake = Lake::open(lake)?;
    if lake.snapshot()?.manifest.rows("runs") == 0 {
        return Err(Error::Failed(format!(
            "{}: the lake has no runs; give the folder of a recording",
            lake.path().display()
        )));
    }
    let outcomes = pipeline.run(&lake, &Spinner::new()).await?;
    say(&pipeline::tally(&outcomes));

    let lake = lake.snapshot()?;
    let path = write_report(&lake, args.out.as_deref(), &report::Options::default()).await?;
    let apps = report::overview(&engine::session(&lake)?).await?;
    let mut blocks: Vec<String> = apps.iter().take(APPS_SHOWN).map(describe).collect();
    if apps.len() > APPS_SHOWN {
        blocks.push(format!("And {}.", count(apps.len() - APPS_SHOWN, "more app")));
    }
    print(&format!("\n{}\n\nReport: {}", blocks.join("\n\n"), path.display()))?;
    pipeline::verdict(&lake, args.tuning.fail_on_findings)
}

fn describe(app: &AppOverview) -> String {
    let mut lines = vec![format!(
        "{}: {} ({}, {})",
        app.app,
        count(app.findings, "finding"),
        count(app.runs, "run"),
        count(app.steps, "step")
    )];
    lines.extend((1..).zip(&app.top_findings).map(|(rank, summary)| format!("  {rank}. {summary}")));
    if app.findings == 0 {
        lines.extend([format!("  {}", app.why_none()), format!("  Next: {}", app.advice())]);
    }
    lines.push(format!("  Health: {}", app.health()));
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

async fn write_report(lake: &Snapshot, out: Option<&Path>, options: &report::Options) -> Result<PathBuf> {
    let spinner = Spinner::new();
    spinner.status("report");
    report::write(lake, &out.map_or_else(|| lake.folder.root().join("report"), Path::to_owned), options).await
}

pub(super) async fn report(lake: &Path, args: &Report) -> Result<Exit> {
    let lake = Lake::open(lake)?.snapshot()?;
    let outdated = report::outdated_tables(&lake);
    if !outdated.is_empty() {
        say(&format!("warning: {} not up to date; `tracelode analyze` computes them", count(outdated.len(), "table")));
    }
    let path = write_report(&lake, args.out.as_deref(), &report::Options { apps: args.apps.clone() }).await?;
    print(&path.display().to_string())?;
    pipeline::verdict(&lake, args.fail_on_findings)
}
