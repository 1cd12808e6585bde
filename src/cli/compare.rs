//! `tracelode compare`.

use std::path::Path;

use tracelode_core::text::{count, printable};
use tracelode_core::{Context, Result};

use super::args::CompareBuilds;
use super::pipeline::headline;
use super::project::Project;
use super::terminal::{Exit, Spinner, print, say};
use crate::engine::{Pipeline, fetch};
use crate::report::Reporter;

/// The lake may have the findings of other oracles and apps too.
const COMPARED: &str = "
    SELECT finding_id, app, summary FROM findings WHERE app IN (SELECT app FROM named_runs WHERE is_asked) AND finding_id IN (
        SELECT finding_id FROM findings WHERE oracle = 'compare'
        UNION SELECT finding_id FROM compared_crashes WHERE verdict IN ('new', 'unchecked')
        UNION SELECT coalesce('crash-' || CASE WHEN stack_id IS NOT NULL THEN digest(app, stack_id) END, change_id) FROM partings
            WHERE run_id IN (SELECT run_id FROM compared_runs) AND base_run_id IN (SELECT run_id FROM compared_runs))
    ORDER BY app, rank";

#[derive(serde::Deserialize)]
struct Difference {
    finding_id: String,
    app: String,
    summary: String,
}

/// The pipeline knows a folder by its absolute path. A name without a slash is a build's.
fn side(name: &str) -> Result<String> {
    let path = Path::new(name);
    if name.contains('/') && path.is_dir() {
        Ok(path.canonicalize().at(path)?.display().to_string())
    } else {
        Ok(name.to_owned())
    }
}

pub(super) async fn run(project: &Project, args: &CompareBuilds) -> Result<Exit> {
    let mut tuning = args.tuning.clone();
    tuning.assignments.extend([("base".into(), side(&args.base)?), ("head".into(), side(&args.head)?)]);
    let (pipeline, options) =
        (project.tuned(Pipeline::load("compare")?, &tuning)?, tuning.gate.report_options(&project.settings)?);
    let lake = project.open()?;
    pipeline.run_on(None, &lake, &Spinner::default()).await?;
    let lake = project.view(&lake, crate::project::asked_build(&tuning.assignments)).await?;
    let reporter = Reporter::new(&lake, &options)?;
    say(&headline(&reporter.findings(&[]).await?));

    let differences: Vec<Difference> = fetch(&reporter.session, COMPARED).await?;
    let mut lines = Vec::new();
    for of_app in differences.chunk_by(|a, b| a.app == b.app) {
        let many = count(of_app.len(), "difference");
        lines.push(format!("{}: {many} between {} and {}", of_app[0].app, args.base, args.head));
        lines.extend(
            (1..)
                .zip(of_app)
                .flat_map(|(rank, it)| [format!("  {rank}. {}", it.summary), format!("     {}", it.finding_id)]),
        );
    }
    lines.extend(
        differences.is_empty().then(|| format!("Found no difference between {} and {}.", args.base, args.head)),
    );
    print(&Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n"))?;
    tuning.gate.verdict(&reporter, &project.settings, &[]).await
}
