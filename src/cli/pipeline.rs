//! `tracelode run`.

use std::fmt::Write;

use datafusion::physical_plan::displayable;
use itertools::Itertools;
use tracelode_core::text::{count, printable, thousands};
use tracelode_core::{Error, Result};

use super::args::Run;
use super::project::Project;
use super::terminal::{Exit, Spinner, print, say};
use crate::engine::cluster::Cluster;
use crate::engine::{Pipeline, StageOutcome};
use crate::report::{Findings, Reporter};

pub(super) fn headline(findings: &Findings) -> String {
    printable(&format!("{} in the lake; {}.", count(findings.findings.len(), "finding"), findings.headline))
}

pub(super) fn stages_run(outcomes: &[StageOutcome]) -> String {
    let seconds: f64 = outcomes.iter().map(|outcome| outcome.elapsed.as_secs_f64()).sum();
    match outcomes.iter().filter(|outcome| outcome.reason.is_some()).count() {
        0 => format!("Nothing to do: {} up to date.", count(outcomes.len(), "stage")),
        ran => format!("Ran {ran} of {} in {seconds:.1} s.", count(outcomes.len(), "stage")),
    }
}

pub(super) async fn run(project: &Project, args: &Run) -> Result<Exit> {
    let pipeline = project.tuned(Pipeline::load(&args.pipeline)?, &args.tuning)?;
    if args.print {
        let source = Pipeline::built_in_source(&args.pipeline);
        print(source.ok_or_else(|| Error::Usage("--print is for built-in pipelines".into()))?.trim_end())?;
        return Ok(Exit::Done);
    }
    let options = args.tuning.gate.report_options(&project.settings)?;
    let (lake, mut text) = (project.open()?, String::new());
    if args.dry_run {
        let parameters = pipeline.parameters().map(|(name, value)| format!("{name}={value}")).join(" ");
        let _ = writeln!(text, "parameters: {}", if parameters.is_empty() { "none" } else { &parameters });
        for stage in pipeline.plan(&crate::lake::Snapshot(lake.snapshot()?))? {
            let would = stage.reason.map_or("up to date".to_owned(), |why| format!("would run: {why}"));
            let _ = writeln!(text, "{:<18} {would}", stage.table);
        }
    } else if args.explain {
        for (table, query) in pipeline.queries(&lake.snapshot()?).await? {
            let plan = match query {
                Ok(query) => displayable(query.create_physical_plan().await.map_err(crate::Error::from)?.as_ref())
                    .indent(false)
                    .to_string(),
                Err(error) => format!("cannot be planned as the lake is now: {error}\n"),
            };
            let _ = writeln!(text, "-- {table}\n{plan}");
        }
    } else {
        let cluster = args.cluster.as_deref().map(Cluster::connect).transpose()?;
        let outcomes = pipeline.run_on(cluster.as_ref(), &lake, &Spinner::default()).await?;
        for stage in &outcomes {
            let apps = stage.apps.map(|apps| format!(" for {}", count(apps, "app"))).unwrap_or_default();
            let did = stage.reason.as_ref().map_or("up to date".to_owned(), |why| {
                format!("ran in {:.2} s{apps}: {why}", stage.elapsed.as_secs_f64())
            });
            let _ = writeln!(text, "{:<18} {:>11} rows  {did}", stage.table, thousands(stage.rows));
        }
        print(&(text + &stages_run(&outcomes)))?;
        let gate = &args.tuning.gate;
        if !pipeline.has_findings() && !gate.fail_on_findings && gate.baseline.is_none() {
            return Ok(Exit::Done);
        }
        let lake = project.view(&lake, crate::project::asked_build(&args.tuning.assignments)).await?;
        let reporter = Reporter::new(&lake, &options)?;
        if lake.manifest.outdated("findings").is_none() {
            say(&headline(&reporter.findings(&[]).await?));
        }
        return gate.verdict(&reporter, &project.settings, &[]).await;
    }
    print(text.trim_end()).map(|()| Exit::Done)
}
