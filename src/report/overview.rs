//! Each app in a few lines: how many findings it has, or why it has none and what to record next.

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;
use tracelode_core::text::{count, thousands};

use crate::engine::{fetch, literal};

const APP_RUNS: &str = include_str!("../../pipelines/report/app_runs.sql");
/// Losing this share of events is worth mending before anything else.
const NOTABLE_LOSS: f64 = 0.25;

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct AppOverview {
    pub app: String,
    pub builds: String,
    pub runs: u64,
    pub steps: u64,
    /// Steps between two screens whose event is not known.
    pub unrecorded_steps: u64,
    /// The runs that have events with their screens, and the steps of those. Only they have a health.
    pub explored_runs: u64,
    pub explored_steps: u64,
    pub lost_steps: u64,
    pub logged_runs: u64,
    pub crashes: u64,
    /// Crashes in its runs that are filed under their own packages, because the runs name no app.
    pub refiled_crashes: u64,
    pub states: u64,
    pub findings: u64,
    pub controls: u64,
    pub untried_controls: u64,
    pub dead_controls: u64,
    pub unstable_events: u64,
    /// Events on a type of screen that were observed at all, and often enough for a verdict.
    pub observed_events: u64,
    pub judged_events: u64,
    pub most_observations: u64,
    /// The events closest to a verdict, in words.
    pub nearly_judged: Vec<String>,
    /// The forms that the explorer submitted and the app never took, each with its answer.
    pub refused_forms: Vec<String>,
    /// Events with a cluster that reached the z threshold and was not reported.
    pub set_aside: u64,
    /// Steps in the app whose target is not in the saved tree.
    pub unplaced_steps: u64,
}

/// All apps, those with most findings first.
pub(super) async fn overview(session: &SessionContext) -> Result<Vec<AppOverview>> {
    fetch(session, &[APP_RUNS, include_str!("../../pipelines/report/overview.sql")].concat()).await
}

#[derive(Deserialize, Serialize)]
pub(super) struct Totals {
    runs: u64,
    steps: u64,
}

/// Of the `chosen` apps, or else of all. A run that several apps share counts once.
pub(super) async fn totals(session: &SessionContext, chosen: &[String]) -> Result<Option<Totals>> {
    let names: Vec<String> = chosen.iter().map(|app| literal(app)).collect();
    let filter = if chosen.is_empty() { String::new() } else { format!("WHERE app IN ({})", names.join(", ")) };
    let query = format!(
        "{APP_RUNS} SELECT count(*) AS runs, coalesce(sum(steps), 0) AS steps FROM (SELECT DISTINCT run_id, steps FROM app_runs {filter})"
    );
    Ok(fetch(session, &query).await?.pop())
}

impl AppOverview {
    fn lost_share(&self) -> f64 {
        self.lost_steps as f64 / self.explored_steps.max(1) as f64
    }

    /// Why the app's events can neither vote nor be judged as lost or stuck, if that is so.
    pub fn why_unexplored(&self) -> Option<&'static str> {
        match (self.explored_runs, self.steps, self.unrecorded_steps) {
            (1.., ..) => None,
            (_, 0, _) => Some("No events were recorded"),
            (_, all, unrecorded) if all == unrecorded => Some("Screens were recorded without the events between them"),
            _ => Some("Events were recorded without their screens"),
        }
    }

    pub fn health(&self) -> String {
        // Layouts that are inferred from pixels mark no widget as a control.
        let controls = match self.controls {
            0 => String::new(),
            all => format!(
                "{} of {} never tried; {} never did anything; ",
                thousands(self.untried_controls),
                count(all, "control"),
                thousands(self.dead_controls)
            ),
        };
        format!(
            "{:.0}% of events lost to restart loops or other apps; {controls}{} with several outcomes.",
            100.0 * self.lost_share(),
            count(self.unstable_events, "event"),
        )
    }

    /// Why there is no finding.
    pub fn why_none(&self) -> String {
        let logs = if self.refiled_crashes > 0 {
            Some(
                "Each crash in the logs is listed under its own package; name the app under test with --app."
                    .to_owned(),
            )
        } else {
            (self.logged_runs > 0 && self.crashes == 0)
                .then(|| format!("No crash in {} with a log.", count(self.logged_runs, "run")))
        };
        logs.into_iter().chain([self.why_no_odd_step()]).collect::<Vec<_>>().join(" ")
    }

    fn why_no_odd_step(&self) -> String {
        if let Some(why) = self.why_unexplored() {
            return format!("{why}, so there is no behaviour to compare.");
        }
        let (observed, most) = (count(self.observed_events, "event"), count(self.most_observations, "observation"));
        let mut reasons = vec![match (self.observed_events, self.judged_events) {
            (0, _) => {
                "No step inside the app has its target and both of its screens saved, so there is nothing to compare."
                    .to_owned()
            }
            (_, 0) => format!("Too few repeats: the most frequent event has {most} on one page."),
            (all, judged) if judged == all => {
                format!(
                    "Checked {observed}, which {} repeated often enough to judge.",
                    if all == 1 { "was" } else { "were" }
                )
            }
            (all, judged) => format!("{} of {observed} had too few repeats to judge.", thousands(all - judged)),
        }];
        if self.set_aside > 0 {
            reasons.push(format!(
                "Rare outcomes of {} looked harmless; `tracelode sql 'SELECT * FROM verdicts'` says why.",
                count(self.set_aside, "event")
            ));
        }
        if self.unplaced_steps > 0 {
            reasons.push(format!(
                "{} could not be checked, because the target is not on the saved screen.",
                count(self.unplaced_steps, "step")
            ));
        }
        reasons.join(" ")
    }

    /// What to record next.
    pub fn advice(&self) -> String {
        if self.why_unexplored().is_some() {
            return "Record events together with their screens, to find the bugs that do not crash.".to_owned();
        }
        let mut advice = Vec::new();
        if self.lost_share() >= NOTABLE_LOSS {
            advice.push("Keep the explorer inside the app; `tracelode sql 'SELECT * FROM stuck_spans'` shows where it got lost.".to_owned());
        }
        if !self.nearly_judged.is_empty() {
            advice.push(format!("Almost enough repeats: {}.", self.nearly_judged.join("; ")));
        }
        advice.push(match self.observed_events {
            0 => "Record a longer run that saves its screens.".to_owned(),
            _ => "`tracelode explore --device URL` repeats the rare events.".to_owned(),
        });
        advice.join(" ")
    }
}
