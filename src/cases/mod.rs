//! Asks the lake what the drivers need to know of a finding, since they have no query engine.

mod query;

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use tracelode_core::trace::Goal;
use tracelode_core::{Error, Result};
use tracelode_drive::minimize;
use tracelode_drive::rerun::{Case, Example, load_cases};
use tracelode_lake::Snapshot;

pub(crate) use self::query::SqlQuery;
use crate::engine::{self, fetch, fetch_texts, literal};

pub(crate) const NO_STEP: &str = "the lake has no example of it that ends in an event which a device can be sent";

const MASKS: &str = include_str!("../../pipelines/report/rerun_masks.sql");

/// For those of the findings that have a recorded step to show them.
pub(crate) async fn to_rerun(lake: &Snapshot, finding_ids: &[&str]) -> Result<Vec<Case>> {
    #[derive(Deserialize)]
    struct Mask {
        finding_id: String,
        selector: String,
    }
    let session = engine::report_session(lake)?;
    let all: Vec<Example> = fetch(&session, include_str!("../../pipelines/report/rerun_examples.sql")).await?;
    let examples: Vec<&Example> =
        finding_ids.iter().filter_map(|id| all.iter().find(|example| example.finding_id == *id)).collect();
    let mut masks: HashMap<String, BTreeSet<String>> = HashMap::new();
    for Mask { finding_id, selector } in fetch(&session, MASKS).await? {
        masks.entry(finding_id).or_default().insert(selector);
    }
    load_cases(lake, &examples, masks)
}

/// For those of one app's findings that have a recorded step to show them, in the order given.
/// `has_base` says that the build which the app is compared with can play along.
pub(crate) async fn to_triage(lake: &Snapshot, finding_ids: &[&str], has_base: bool) -> Result<Vec<minimize::Case>> {
    #[derive(Deserialize)]
    struct Change {
        change_id: String,
        signature: String,
    }
    let mut cases = to_rerun(lake, finding_ids).await?;
    if has_base {
        let query = "SELECT change_id, signature FROM partings WHERE signature IS NOT NULL";
        for Change { change_id, signature } in fetch(&engine::session_over(lake, &[])?, query).await? {
            if let Some(case) = cases.iter_mut().find(|case| case.finding_id == change_id) {
                case.goal = Goal::Twin(signature);
            }
        }
    }
    minimize::Case::for_triage(lake, cases)
}

pub(crate) async fn to_minimize(lake: &Snapshot, finding_id: &str, uses_model: bool) -> Result<minimize::Case> {
    let Some(shown) = to_rerun(lake, &[finding_id]).await?.pop() else {
        return Err(Error::Failed(format!("finding {finding_id} cannot be minimized: {NO_STEP}")));
    };
    let query = format!("SELECT min(file) AS file FROM property_checks WHERE finding_id = {}", literal(finding_id));
    let path = fetch_texts(&engine::session_over(lake, &[])?, &query).await?.pop();
    let kept = lake.manifest.analyses.property_files.iter().find(|file| Some(&file.path) == path.as_ref());
    // A user's own stage may give the operator one file as `spec`.
    let text = kept.map(|file| &file.text).or_else(|| lake.manifest.stage("property_checks")?.parameters.get("spec"));
    minimize::Case::of_finding(lake, shown, text, uses_model)
}
