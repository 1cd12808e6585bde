//! The findings of any oracle, set against a baseline. Serialised, this is the JSON report.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tracelode_core::{Error, Result};
use tracelode_lake::Snapshot;

use super::apps::App;
use super::baseline::{Baseline, Entry, Key};
use super::coverage::{Coverage, headline, looked_for};
use super::crashes::{self, Crash};
use super::evidence::{self, Occurrence, Reproduction};
use super::reruns::{self, Reruns, Verdict};
use super::short_traces::{self, ShortTrace};
use super::taint::PathStep;
use super::warnings::{self, Warning};
use super::{Source, check_apps, is_chosen};
use crate::engine::fetch;

/// Rises when a field of the JSON report goes or changes its meaning.
const FORMAT_VERSION: u32 = 1;

const APPS: &str = concat!(
    include_str!("../../pipelines/report/app_runs.sql"),
    ", builds AS (
        SELECT app, count(DISTINCT build) AS builds,
            string_agg(DISTINCT CASE WHEN is_judged THEN build END, ', ' ORDER BY CASE WHEN is_judged THEN build END) AS build
        FROM app_builds GROUP BY app
    )
    SELECT a.app, sum(runs) AS runs, sum(steps) AS steps, min(b.build) AS build, coalesce(min(b.builds), 0) AS builds
    FROM (SELECT app, 1 AS runs, steps FROM app_runs
        UNION ALL SELECT app, 0 AS runs, 0 AS steps FROM findings
        UNION ALL SELECT app, 0 AS runs, 0 AS steps FROM apk_files) a
    LEFT JOIN builds b ON b.app = a.app GROUP BY a.app ORDER BY a.app"
);
const FINDINGS: &str = "
    SELECT finding_id, app, oracle, coalesce(judged_by, oracle) AS judged_by, former_id, build, rank, summary, cause, screen_name AS screen,
        expected, got, verdict, coalesce(is_minor, false) AS is_minor
    FROM findings ORDER BY app, rank, finding_id";

#[derive(Serialize)]
pub(crate) struct Findings {
    format_version: u32,
    /// How much of these apps could be judged.
    pub headline: String,
    /// The apps that were looked at.
    pub apps: Vec<App>,
    pub baseline: Option<BaselineDiff>,
    pub warnings: Vec<Warning>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Finding {
    pub finding_id: String,
    pub app: String,
    pub oracle: String,
    #[serde(skip_serializing)]
    pub(super) judged_by: String,
    #[serde(skip_serializing)]
    former_id: Option<String>,
    pub(super) build: Option<String>,
    pub rank: i64,
    pub summary: String,
    pub cause: Option<String>,
    pub screen: Option<String>,
    /// These two have the values of the shortest steps, if a check of those gave any.
    pub expected: Option<String>,
    pub got: Option<String>,
    pub verdict: Option<Verdict>,
    pub is_minor: bool,
    /// The latest of those below.
    #[serde(skip_deserializing)]
    pub reruns: Option<Reruns>,
    /// The latest on each build, oldest first.
    #[serde(skip_deserializing)]
    pub(super) reruns_by_build: Vec<Reruns>,
    #[serde(skip_deserializing)]
    pub accepted: bool,
    /// The baseline's comment on it.
    #[serde(skip_deserializing)]
    pub reason: Option<String>,
    #[serde(skip_deserializing)]
    pub(super) occurrences: Vec<Occurrence>,
    #[serde(skip_deserializing)]
    pub(super) reproduction: Option<Reproduction>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub shortest: Option<ShortTrace>,
    #[serde(skip_deserializing)]
    pub(super) crash: Option<Crash>,
    /// From the source to the sink, for a flow in the app's code.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub(super) path: Vec<PathStep>,
}

/// How the findings stand to a baseline.
#[derive(Serialize)]
pub(crate) struct BaselineDiff {
    pub new: usize,
    pub accepted: usize,
    pub gone: Vec<Gone>,
}

/// An accepted finding that its app no longer has. What was not looked for is not gone.
#[derive(Clone, Serialize)]
pub(crate) struct Gone {
    finding_id: String,
    app: String,
    oracle: String,
    summary: String,
}

impl BaselineDiff {
    fn new(findings: &[Finding], gone: Vec<Gone>) -> Self {
        let accepted = findings.iter().filter(|finding| finding.accepted).count();
        BaselineDiff { new: findings.len() - accepted, accepted, gone }
    }
}

impl Finding {
    fn key(&self) -> Key {
        (self.app.clone(), self.finding_id.clone())
    }

    /// Its own first, and then those that baselines and reruns of an earlier release have for it.
    fn keys(&self) -> impl Iterator<Item = Key> {
        let former = self.former_id.iter().flat_map(|ids| ids.split_whitespace());
        [self.key()].into_iter().chain(former.map(|id| (self.app.clone(), id.to_owned())))
    }

    /// The line that would accept it.
    pub fn line_in(&self, baseline: &Baseline) -> String {
        baseline.line(&self.key(), &self.judged_by, &self.summary)
    }

    /// What was expected and what came, a line each.
    pub fn contrast(&self) -> impl Iterator<Item = String> + use<> {
        let labelled = |(label, text): (&str, &Option<String>)| Some(format!("{label}: {}", text.as_ref()?));
        [("Expected", &self.expected), ("Got", &self.got)].map(labelled).into_iter().flatten()
    }

    /// Those, its likely cause and how often it reproduced.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        self.contrast().chain(self.cause.clone()).chain(self.reruns_by_build.iter().map(Reruns::to_string))
    }

    /// What follows the summary in a report that is plain text.
    pub(super) fn paragraphs(&self) -> impl Iterator<Item = Vec<String>> {
        let stack = self.crash.as_ref().map(|crash| crash.lines().collect());
        let recorded = || self.reproduction.as_ref().map(|reproduction| reproduction.lines().collect());
        let steps = self.shortest.as_ref().map(|trace| trace.lines().collect()).or_else(recorded);
        let path = (!self.path.is_empty())
            .then(|| (1..).zip(&self.path).map(|(nth, it)| format!("{nth}. {}", it.in_words())).collect());
        self.remarks().map(|remark| vec![remark]).chain(stack).chain(steps).chain(path)
    }
}

/// An empty list from findings that are missing or old would pass for a clean result.
pub(crate) fn require_findings(lake: &Snapshot) -> Result<()> {
    let (root, inputs) = (&lake.folder, ["runs", "taint_analyses", "findings"]);
    match lake.manifest.outdated("findings") {
        Some(problem) => Err(Error::Failed(format!("{root}: {problem}"))),
        None if inputs.iter().all(|table| lake.manifest.rows(table) == 0) => {
            Err(Error::Failed(format!("{root}: the lake has no runs, so nothing was checked")))
        }
        None => Ok(()),
    }
}

impl Findings {
    /// Loads those of all apps, without their evidence.
    pub(super) async fn load(source: &Source<'_>) -> Result<Self> {
        let (lake, session) = (source.lake, &source.session);
        let (mut apps, mut findings): (Vec<App>, Vec<Finding>) =
            (fetch(session, APPS).await?, fetch(session, FINDINGS).await?);
        let coverage = Coverage::load(session).await?;
        for app in &mut apps {
            (app.judged, app.has_evidence) = (coverage.measures(&app.app), coverage.has_evidence(&app.app));
            let build = app.build.as_ref().filter(|_| app.builds > 1).map(|build| format!(" (build {build})"));
            app.headline = headline(&app.judged) + &build.unwrap_or_default();
        }
        let (reruns, short_traces) = (reruns::latest(session).await?, short_traces::best(session, lake).await?);
        for finding in &mut findings {
            let shortest = finding.keys().find_map(|key| short_traces.get(&key)).cloned();
            if let Some(checked) = shortest.as_ref().filter(|trace| trace.got.is_some()) {
                (finding.expected, finding.got) = (checked.expected.clone(), checked.got.clone());
            }
            let mut own: Vec<Reruns> = finding.keys().filter_map(|key| reruns.get(&key)).flatten().cloned().collect();
            own.sort_by(|a, b| (&a.build, b.started).cmp(&(&b.build, a.started)));
            own.dedup_by(|later, first| later.build == first.build);
            own.sort_by_key(|reruns| reruns.started);
            (finding.shortest, finding.reruns, finding.reruns_by_build) = (shortest, own.last().cloned(), own);
        }
        let (warnings, headline) = (warnings::load(source, &apps).await?, String::new());
        let mut all = Findings { format_version: FORMAT_VERSION, headline, apps, baseline: None, warnings, findings };
        if let Some(baseline) = &source.options.baseline {
            all.baseline = Some(all.mark_accepted(source, baseline).await?);
        }
        Ok(all)
    }

    pub(super) fn of_apps(&self, chosen: &[String]) -> Result<Self> {
        check_apps(chosen, self.apps.iter().map(|app| app.app.as_str()))?;
        let apps: Vec<App> = self.apps.iter().filter(|app| is_chosen(chosen, &app.app)).cloned().collect();
        let is_shown = |warning: &&Warning| warning.app.as_ref().is_none_or(|app| is_chosen(chosen, app));
        let findings = Vec::from_iter(self.findings.iter().filter(|finding| is_chosen(chosen, &finding.app)).cloned());
        let gone = |all: &BaselineDiff| all.gone.iter().filter(|gone| is_chosen(chosen, &gone.app)).cloned().collect();
        Ok(Findings {
            format_version: self.format_version,
            headline: match apps.as_slice() {
                [only] => only.headline.clone(),
                all => headline(all.iter().flat_map(|app| &app.judged)),
            },
            apps,
            baseline: self.baseline.as_ref().map(|all| BaselineDiff::new(&findings, gone(all))),
            warnings: self.warnings.iter().filter(is_shown).cloned().collect(),
            findings,
        })
    }

    /// Keeps only some findings, and counts those alone against the baseline.
    pub fn retain(&mut self, is_kept: impl Fn(&Finding) -> bool) {
        self.findings.retain(is_kept);
        self.baseline = self.baseline.take().map(|all| BaselineDiff::new(&self.findings, all.gone));
    }

    pub(super) async fn mark_accepted(&mut self, source: &Source<'_>, baseline: &Baseline) -> Result<BaselineDiff> {
        let (mut unseen, looked_for) = (baseline.entries.clone(), looked_for(&source.session, baseline).await?);
        let apps: BTreeSet<&String> = self.apps.iter().map(|app| &app.app).collect();
        unseen.retain(|key, _| apps.contains(&key.0) && looked_for.contains(key));
        for finding in &mut self.findings {
            let entry = finding.keys().find_map(|key| baseline.entries.get(&key));
            (finding.accepted, finding.reason) = (entry.is_some(), entry.and_then(Entry::reason));
            finding.keys().for_each(|key| drop(unseen.remove(&key)));
        }
        let gone = |((app, finding_id), Entry { oracle, summary, .. })| Gone { finding_id, app, oracle, summary };
        Ok(BaselineDiff::new(&self.findings, unseen.into_iter().map(gone).collect()))
    }

    pub(super) async fn add_evidence(&mut self, source: &Source<'_>) -> Result<()> {
        let session = source.session_with_views().await?;
        let (mut occurrences, mut steps) =
            (evidence::occurrences(session).await?, evidence::reproductions(session).await?);
        let (mut crashes, mut paths) = (crashes::load(source).await?, source.taint_paths().await?);
        for finding in &mut self.findings {
            finding.occurrences = occurrences.remove(&finding.key()).unwrap_or_default();
            finding.reproduction = steps.remove(&finding.key());
            finding.path = paths.remove(&finding.finding_id).unwrap_or_default();
            finding.crash = crashes.remove(&finding.finding_id);
        }
        Ok(())
    }

    /// Makes `baseline` accept exactly these findings of these apps.
    pub(super) fn accept_into(&self, baseline: &mut Baseline, gone: &[Gone]) {
        for gone in gone {
            baseline.entries.remove(&(gone.app.clone(), gone.finding_id.clone()));
        }
        let earlier = baseline.entries.clone();
        self.findings.iter().flat_map(Finding::keys).for_each(|key| drop(baseline.entries.remove(&key)));
        for finding in &self.findings {
            let lines: Vec<&Entry> = finding.keys().filter_map(|key| earlier.get(&key)).collect();
            // The counts in a summary change with every run, so a line that is there keeps its own.
            let summary = lines.first().map_or(&finding.summary, |line| &line.summary);
            let comments = lines.iter().flat_map(|line| line.comments.clone()).collect();
            baseline.entries.insert(finding.key(), Entry { comments, ..Entry::new(&finding.judged_by, summary) });
        }
    }
}
