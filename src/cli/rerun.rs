//! `tracelode rerun`.

use std::collections::BTreeSet;

use tracelode_core::text::{printable, shell_word};
use tracelode_core::{Error, Progress, Result};
use tracelode_drive::rerun::{Case, Request, rerun};
use tracelode_drive::{Session, default_folder};
use tracelode_lake::Snapshot;

use super::args::Rerun;
use super::devices::{Opened, Setup};
use super::project::Project;
use super::status::Status;
use super::terminal::{Exit, print, warn};
use super::{block_on, interrupt};
use crate::cases::{NO_STEP, to_rerun};
use crate::engine::Pipeline;
use crate::report::{Finding, Options, Reporter};

pub(super) fn run(project: &Project, args: &Rerun) -> Result<Exit> {
    let (folder, lake, options) = (&project.lake, project.open()?, Options::default());
    let build = block_on(project.build_with(&lake, args.findings.first().map(String::as_str)))?;
    let snapshot = block_on(project.view(&lake, build.as_deref()))?;
    let mut findings = block_on(named(&snapshot, &options, &args.findings))?;
    let likely_app = findings.first().filter(|_| !args.findings.is_empty()).map(|finding| finding.app.as_str());
    let setup = Setup::new(project, &args.devices, likely_app)?;
    match snapshot.manifest.outdated("findings") {
        Some(problem) if findings.is_empty() => return Err(Error::Failed(problem)),
        Some(problem) => warn(problem),
        None if findings.is_empty() => return print("The lake has no findings to rerun.").map(|()| Exit::Done),
        None => {}
    }
    let (stop, status) = (interrupt::catch()?, Status::new());
    let Opened { sessions, advice, .. } = setup.open(&status)?;
    if args.findings.is_empty() {
        keep_those_of_device(&mut findings, &sessions)?;
    }
    let cases = cases(&snapshot, &findings, &status)?;
    let is_current = snapshot.manifest.outdated("findings").is_none();
    // A snapshot keeps replaced files on disk for as long as it lives.
    drop(snapshot);
    let out = args.out.clone().unwrap_or_else(|| default_folder(folder));
    let replayed = rerun(&lake, sessions, &Request { cases, times: args.times, seed: args.seed, out }, stop, &status)?;
    if is_current {
        // Verdicts and ranks depend on the replays.
        block_on(async { Ok(Pipeline::of_lake().run_on(None, &lake, &status).await?) })?;
    }
    drop((status, advice));

    let mut findings = block_on(async { named(&project.view(&lake, build.as_deref()).await?, &options, &[]).await })?;
    findings.retain(|finding| finding.reruns.as_ref().is_some_and(|reruns| reruns.started == replayed.started));
    if !findings.is_empty() {
        let described: String = findings.iter().map(describe).collect();
        let (recordings, lake) = (replayed.folder.display(), shell_word(&folder.to_string_lossy()));
        print(&format!("{described}Recordings: {recordings}\nNext: tracelode report --lake {lake}"))?;
    }
    replayed.failure.map_or(Ok(Exit::Done), Err)
}

/// The findings whose ids start with the `prefixes`; with none, all.
async fn named(lake: &Snapshot, options: &Options, prefixes: &[String]) -> Result<Vec<Finding>> {
    let reporter = Reporter::new(lake, options)?;
    let mut ids = BTreeSet::new();
    for prefix in prefixes {
        ids.insert(reporter.finding_id(prefix).await?);
    }
    let mut findings = reporter.findings(&[]).await?.findings;
    findings.retain(|finding| ids.is_empty() || ids.contains(&finding.finding_id));
    Ok(findings)
}

/// One app's steps must not be sent to another, unless the user names its findings.
fn keep_those_of_device(findings: &mut Vec<Finding>, sessions: &[Session]) -> Result<()> {
    let on_device: BTreeSet<&str> = sessions.iter().map(|session| session.app().name.as_str()).collect();
    let (on_device, elsewhere) = (Vec::from_iter(on_device), findings.first().map(|finding| finding.app.clone()));
    let [app] = on_device[..] else {
        return Err(Error::Usage(format!("the devices run different apps: {}", on_device.join(", "))));
    };
    findings.retain(|finding| finding.app == app);
    match elsewhere.filter(|_| findings.is_empty()) {
        Some(other) => Err(Error::Usage(format!(
            "the device runs {app}, which has no findings; to rerun those of another app, such as {other}, give their ids"
        ))),
        None => Ok(()),
    }
}

fn cases(lake: &Snapshot, findings: &[Finding], progress: &dyn Progress) -> Result<Vec<Case>> {
    progress.status("reading the steps");
    let ids: Vec<&str> = findings.iter().map(|finding| finding.finding_id.as_str()).collect();
    let cases = block_on(to_rerun(lake, &ids))?;
    for id in ids.iter().filter(|id| cases.iter().all(|case| case.finding_id != **id)) {
        progress.note(&printable(&format!("warning: finding {id} cannot be rerun: {NO_STEP}")));
    }
    if cases.is_empty() { Err(Error::Failed("no finding could be rerun".into())) } else { Ok(cases) }
}

fn describe(finding: &Finding) -> String {
    let remarks = finding.remarks().map(|remark| format!("  {remark}"));
    let lines = [format!("{}: {}", finding.finding_id, finding.summary)].into_iter().chain(remarks);
    lines.map(|line| printable(&line) + "\n").collect()
}
