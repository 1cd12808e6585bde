//! `tracelode analyze`.

use tracelode_core::text::{count, printable, thousands};
use tracelode_core::{Error, Result};

use super::args::{Analyze, Taint, Tuning};
use super::explore::never_accepted;
use super::project::Project;
use super::report::write_html;
use super::terminal::{Exit, Spinner, print, say};
use super::{ingest, pipeline};
use crate::analyze::{Job, Options};
use crate::report::{Analysis, AppOverview, Findings, Reporter, SpecsOverview};

/// Apps described on the terminal; the report has them all.
const APPS_SHOWN: usize = 20;
const FINDINGS_SHOWN: usize = 5;

pub(super) async fn analyze(project: &Project, args: &Analyze) -> Result<Exit> {
    let Tuning { assignments, seed, .. } = args.tuning.clone();
    let (spec, pixels, reading) =
        (args.spec.clone(), args.pixels, ingest::options(&project.settings, &args.reading, None));
    let request = Options { ingest: reading, config: None, parameters: assignments, seed, spec, pixels, out: None };
    let job = Job::new(&project.settings, &request)?;
    let (options, mut read) = (args.tuning.gate.report_options(&project.settings)?, Vec::new());
    if !args.paths.is_empty() {
        let summary = ingest::read(&project.lake, &project.settings, &args.paths, &args.reading, None)?;
        say(&summary.to_string());
        ingest::check_strict(&summary, &args.reading)?;
        read = summary.brought().to_vec();
    } else if args.reading.app.is_some() {
        return Err(Error::Usage(
            "--app names the runs under the paths given; to see one app, use `tracelode report --app`".into(),
        ));
    }
    let (stages, lake) = job.run(&project.open()?, !args.paths.is_empty(), &Spinner::default()).await?;
    say(&pipeline::stages_run(&stages));
    let reporter = Reporter::new(&lake, &options)?;
    let path = write_html(&reporter, args.out.as_deref()).await?;
    let apps = reporter.overview().await?;
    let findings = reporter.findings(&[]).await?;
    let analyses = reporter.taint_analyses().await?;
    let block = |app: &AppOverview| describe(app, &findings, analyses.get(&app.app).map_or(&[], Vec::as_slice));
    let mut blocks: Vec<String> = apps.iter().take(APPS_SHOWN).map(block).collect();
    if apps.len() > APPS_SHOWN {
        blocks.push(format!("And {}.", count(apps.len() - APPS_SHOWN, "more app")));
    }
    blocks.extend(reporter.specs().await?.map(describe_specs));
    print(&format!("\n{}\n\nReport: {}", blocks.join("\n\n"), path.display()))?;
    args.tuning.gate.verdict(&reporter, &project.settings, &read).await
}

/// `tracelode taint`, which is `analyze` for APKs.
pub(super) async fn taint(project: &Project, args: &Taint) -> Result<Exit> {
    let Taint { paths, sources_sinks, models, reading, mut tuning, out } = args.clone();
    let files = [("sources_sinks", sources_sinks), ("models", models)];
    tuning
        .assignments
        .extend(files.into_iter().filter_map(|(name, path)| Some((name.into(), path?.display().to_string()))));
    let args = Analyze { paths, reading, tuning, spec: None, pixels: false, out };
    analyze(project, &args).await
}

fn describe(app: &AppOverview, Findings { apps, findings, .. }: &Findings, analyses: &[Analysis]) -> String {
    let has_runs = app.runs > 0 || analyses.is_empty();
    let runs = has_runs.then(|| format!("{}, {}", count(app.runs, "run"), count(app.steps, "step")));
    let inputs: Vec<String> =
        runs.into_iter().chain((!analyses.is_empty()).then(|| count(analyses.len(), "APK"))).collect();
    let headline = apps.iter().find(|it| it.app == app.app).map_or("judged nothing", |it| &it.headline);
    let mut lines =
        vec![format!("{}: {} ({}); {headline}", app.app, count(app.findings, "finding"), inputs.join(", "))];
    for (rank, finding) in (1..).zip(findings.iter().filter(|finding| finding.app == app.app).take(FINDINGS_SHOWN)) {
        lines.push(format!("  {rank}. {}", finding.summary));
        lines.extend(finding.remarks().map(|remark| format!("     {remark}")));
    }
    let unlisted = app.findings.saturating_sub(FINDINGS_SHOWN as u64);
    lines.extend((unlisted > 0).then(|| format!("  And {}.", count(unlisted, "more finding"))));
    for analysis in analyses {
        lines.push(format!("  {}", analysis.extent));
        lines.extend(analysis.shortfall.iter().map(|why| format!("  The result is partial: {why}.")));
        lines.extend(
            analysis
                .gaps
                .first()
                .map(|gap| format!("  Record next: {}; the table taint_gaps lists the rest.", gap.method)),
        );
    }
    if app.findings == 0 && has_runs {
        lines.extend([format!("  {}", app.why_none()), format!("  Next: {}", app.advice())]);
    }
    lines.extend(app.why_unexplored().is_none().then(|| format!("  Health: {}", app.health())));
    lines.extend(never_accepted(&app.refused_forms).into_iter().map(|line| format!("  {line}")));
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

fn describe_specs(specs: &SpecsOverview) -> String {
    let mut lines = vec![format!(
        "Specifications: {} in {} of {} ({})",
        count(specs.flows, "flow"),
        thousands(specs.methods_with_flows),
        count(specs.methods, "method"),
        count(specs.events, "event")
    )];
    let mut note = |many: u64, noun: &str, what: &str| {
        lines.extend((many > 0).then(|| format!("  {} {what}", count(many, noun))));
    };
    note(specs.assumed_flows, "flow", "assumed of code that was not recorded; --include it, or give it a base model");
    note(specs.methods_with_gaps, "method", "with branches that no run took; see the table branch_gaps");
    note(specs.skipped_invocations, "invocation", "not lifted; the table lifted_invocations says why");
    lines.push("  Next: `tracelode explain Class.method`, or `tracelode export specs --format codeql`".into());
    lines.join("\n")
}
