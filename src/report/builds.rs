//! Which builds a lake's findings are about.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Deserialize;
use tracelode_core::{Error, Result};
use tracelode_lake::settings::Cause;
use tracelode_lake::{Snapshot, TableStatus};

use super::Source;
use super::warnings::Warning;
use crate::engine::{fetch, fetch_texts, session_over};

#[derive(Deserialize)]
struct Build {
    app: String,
    input: String,
    build: String,
    recency: u32,
    is_judged: bool,
}

/// Whether the stored findings are about the `asked` build, and about the newest of each app that lacks that.
pub(crate) async fn judges_build(lake: &Snapshot, asked: Option<&str>) -> Result<bool> {
    if lake.manifest.status("app_builds") != TableStatus::Current {
        return Ok(asked.is_none());
    }
    if asked.is_none() && lake.manifest.rows("app_builds") < 2 {
        return Ok(true);
    }
    let builds: Vec<Build> = fetch(&session_over(lake, &[])?, "SELECT * FROM app_builds").await?;
    if let Some(asked) = asked.filter(|asked| builds.iter().all(|it| it.build != *asked)) {
        let all = builds.iter().map(|it| &it.build).sorted().dedup().join(", ");
        return Err(Error::Usage(format!(
            "the lake has no build `{asked}`; it has: {}",
            if all.is_empty() { "none" } else { &all }
        )));
    }
    Ok(builds.iter().into_group_map_by(|it| (&it.app, &it.input)).values().all(|own| {
        let asked = asked.filter(|asked| own.iter().any(|it| it.build == *asked));
        own.iter().all(|it| it.is_judged == asked.map_or(it.recency == 1, |asked| it.build == asked))
    }))
}

/// The builds of runs that are not their app's newest, the more recent first.
pub(crate) async fn older_builds(lake: &Snapshot) -> Result<Vec<String>> {
    let query = "SELECT build FROM app_builds WHERE recency > 1 AND input = 'runs'
        QUALIFY row_number() OVER (PARTITION BY build ORDER BY recency, app) = 1 ORDER BY recency, build";
    let is_known = lake.manifest.status("app_builds") == TableStatus::Current && lake.manifest.rows("app_builds") > 1;
    if is_known { fetch_texts(&session_over(lake, &[])?, query).await } else { Ok(Vec::new()) }
}

impl Source<'_> {
    /// A warning for each app of which all these runs are superseded: a gate would not have looked at them.
    pub async fn unjudged(&self, run_ids: &[String]) -> Result<Vec<Warning>> {
        #[derive(Deserialize)]
        struct Run {
            app: String,
            run_id: String,
            build: Option<String>,
            is_superseded: bool,
            is_retested: bool,
        }
        if run_ids.is_empty() || self.lake.manifest.rows("superseded_runs") == 0 {
            return Ok(Vec::new());
        }
        let query = "SELECT r.app, r.run_id, r.build, o.run_id IS NOT NULL AS is_superseded,
                t.run_id IS NOT NULL AS is_retested
            FROM runs r LEFT JOIN superseded_runs o ON o.run_id = r.run_id
            LEFT JOIN retested_runs t ON t.run_id = r.run_id ORDER BY r.build";
        let (run_ids, mut runs) = (BTreeSet::from_iter(run_ids), fetch::<Run>(&self.session, query).await?);
        runs.retain(|run| run_ids.contains(&run.run_id));
        let warning = |(app, runs): (String, Vec<Run>)| {
            let last = runs.last().filter(|_| runs.iter().all(|run| run.is_superseded))?;
            let message = match last.build.as_ref().filter(|_| !last.is_retested) {
                Some(build) => {
                    format!("these runs are of build {build}, which is not its newest; `--build {build}` judges them")
                }
                None => "a later `tracelode test` has replaced these runs; another --lake judges them".into(),
            };
            Some(Warning { app: Some(app), cause: Cause::OlderBuild, message })
        };
        Ok(BTreeMap::from_iter(runs.into_iter().into_group_map_by(|run| run.app.clone()))
            .into_iter()
            .filter_map(warning)
            .collect())
    }
}
