//! The findings of any oracle, masked and set against a baseline. Serialised, this is the JSON report.

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, Entry, Key};
use super::evidence::{Evidence, Occurrence, Reproduction};
use super::passwords::Passwords;
use super::{Options, check_apps};
use crate::engine::fetch;
use crate::lake::Snapshot;
use crate::{Error, Result};

/// Rises when a field of the JSON report goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;

const APPS: &str = "
    SELECT app, sum(runs) AS runs, sum(steps) AS steps
    FROM (SELECT app, 1 AS runs, steps FROM runs UNION ALL SELECT app, 0, 0 FROM findings) GROUP BY app ORDER BY app";
const COMPARED_APPS: &str = "
    SELECT app, count(*) AS runs, sum(steps) AS steps FROM runs
    WHERE run_id IN (SELECT run_id FROM compared_runs) GROUP BY app ORDER BY app";
/// How the ids of that pipeline's findings start.
const COMPARE_PREFIX: &str = "compare-";
const FINDINGS: &str =
    "SELECT finding_id, app, oracle, rank, summary, screen_name AS screen FROM findings ORDER BY app, rank, finding_id";

#[derive(Serialize)]
pub(crate) struct Findings {
    format_version: u32,
    pub(super) apps: Vec<App>,
    pub baseline: Option<Tally>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    is_comparison: bool,
}

#[derive(Deserialize, Serialize)]
pub(super) struct App {
    pub app: String,
    pub runs: u64,
    pub steps: u64,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Finding {
    pub finding_id: String,
    pub app: String,
    pub oracle: String,
    pub rank: i64,
    pub summary: String,
    pub screen: Option<String>,
    #[serde(skip_deserializing)]
    pub accepted: bool,
    /// The baseline's comment on it.
    #[serde(skip_deserializing)]
    pub reason: Option<String>,
    #[serde(skip_deserializing)]
    pub(super) occurrences: Vec<Occurrence>,
    #[serde(skip_deserializing)]
    pub(super) reproduction: Option<Reproduction>,
}

/// How the findings stand to a baseline.
#[derive(Serialize)]
pub(crate) struct Tally {
    pub new: usize,
    pub accepted: usize,
    pub gone: Vec<Gone>,
}

/// An accepted finding that its app no longer has. Of an app that was not looked at, nothing is gone.
#[derive(Serialize)]
pub(crate) struct Gone {
    finding_id: String,
    app: String,
    summary: String,
}

impl Finding {
    fn key(&self) -> Key {
        (self.app.clone(), self.finding_id.clone())
    }
}

/// An empty list from findings that are missing or old would pass for a clean result.
pub(crate) fn require_findings(lake: &Snapshot) -> Result<()> {
    let root = lake.folder.root().display();
    match lake.manifest.outdated("findings") {
        Some(problem) => Err(Error::Failed(format!("{root}: {problem}"))),
        None if lake.manifest.rows("runs") + lake.manifest.rows("findings") == 0 => {
            Err(Error::Failed(format!("{root}: the lake has no runs, so nothing was checked")))
        }
        None => Ok(()),
    }
}

/// The base and the head, if the findings are those of a comparison of builds.
pub(super) fn compared_builds(lake: &Snapshot) -> Option<[&str; 2]> {
    lake.manifest.stage("findings").filter(|stage| stage.inputs.contains_key("changed_behaviours"))?;
    let parameters = &lake.manifest.stage("compared_runs")?.parameters;
    Some([parameters.get("base")?, parameters.get("head")?])
}

impl Findings {
    /// Loads the findings without their occurrences and steps.
    pub async fn load(
        lake: &Snapshot,
        session: &SessionContext,
        options: &Options,
        passwords: &Passwords,
    ) -> Result<Self> {
        let is_comparison = compared_builds(lake).is_some();
        let (mut apps, mut findings): (Vec<App>, Vec<Finding>) =
            (fetch(session, APPS).await?, fetch(session, FINDINGS).await?);
        check_apps(options, apps.iter().map(|app| app.app.as_str()))?;
        if is_comparison {
            apps = fetch(session, COMPARED_APPS).await?;
        }
        apps.retain(|app| options.covers(&app.app));
        findings.retain(|finding| options.covers(&finding.app));
        findings.iter_mut().for_each(|finding| passwords.mask(&mut finding.summary));
        let mut loaded = Findings { format_version: FORMAT_VERSION, apps, baseline: None, findings, is_comparison };
        loaded.baseline = options.baseline.as_ref().map(|baseline| loaded.mark_accepted(baseline, passwords));
        Ok(loaded)
    }

    fn mark_accepted(&mut self, baseline: &Baseline, passwords: &Passwords) -> Tally {
        let mut unseen = baseline.entries.clone();
        // A comparison says nothing about the vote's findings, nor the vote about a comparison's.
        unseen.retain(|(app, id), _| {
            id.starts_with(COMPARE_PREFIX) == self.is_comparison && self.apps.iter().any(|known| known.app == *app)
        });
        for finding in &mut self.findings {
            let entry = baseline.entries.get(&finding.key());
            (finding.accepted, finding.reason) = (entry.is_some(), entry.and_then(Entry::reason));
            finding.reason.iter_mut().for_each(|reason| passwords.mask(reason));
            unseen.remove(&finding.key());
        }
        let gone = |((app, finding_id), Entry { mut summary, .. }): (Key, Entry)| {
            passwords.mask(&mut summary);
            Gone { finding_id, app, summary }
        };
        let accepted = self.findings.iter().filter(|finding| finding.accepted).count();
        Tally { new: self.findings.len() - accepted, accepted, gone: unseen.into_iter().map(gone).collect() }
    }

    pub(super) async fn add_evidence(&mut self, session: &SessionContext, passwords: &Passwords) -> Result<()> {
        let mut evidence = Evidence::load(session, passwords).await?;
        for finding in &mut self.findings {
            (finding.occurrences, finding.reproduction) = evidence.take(&finding.key());
        }
        Ok(())
    }

    /// Makes `baseline` accept exactly these findings of these apps, and says how they stood to it before.
    pub fn accept_into(mut self, baseline: &mut Baseline, passwords: &Passwords) -> Tally {
        let tally = self.mark_accepted(baseline, passwords);
        for gone in &tally.gone {
            baseline.entries.remove(&(gone.app.clone(), gone.finding_id.clone()));
        }
        // The counts in a summary change with every run, so a line that is there stays as it is.
        for finding in &self.findings {
            baseline.entries.entry(finding.key()).or_insert_with(|| Entry::new(&finding.summary));
        }
        baseline.entries.values_mut().for_each(|entry| passwords.mask(&mut entry.summary));
        tally
    }
}
