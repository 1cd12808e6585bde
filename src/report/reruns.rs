//! How often each finding reproduced when it was last rerun on each build.

use std::collections::HashMap;
use std::fmt;

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;
use tracelode_core::text::{count, thousands};
use tracelode_core::trace::Control;

use super::baseline::Key;
use super::evidence::by_finding;

/// Of one build, only the latest command counts, since the app may have been mended under the same name.
const LATEST: &str = "
    WITH commands AS (
        SELECT app, finding_id, CAST(started_at AS BIGINT) AS started, max(CASE WHEN control IS NULL THEN build END) AS build,
            count(CASE WHEN control IS NULL THEN 1 END) AS times,
            count(CASE WHEN control IS NULL AND outcome = 'reproduced' THEN 1 END) AS reproduced,
            count(CASE WHEN control IS NULL AND outcome = 'not_reproduced' THEN 1 END) AS not_reproduced,
            count(CASE WHEN control IS NULL AND outcome = 'unreached' THEN 1 END) AS unreached,
            min(CASE WHEN control IS NULL THEN obstacle END) AS obstacle, max(control) AS control,
            coalesce(bool_or(control IS NOT NULL AND outcome = 'reproduced'), false) AS is_in_control
        FROM finding_reruns r LEFT ANTI JOIN retested_runs o ON o.run_id = r.run_id
        GROUP BY 1, 2, 3
    )
    SELECT * FROM commands QUALIFY started = max(started) OVER (PARTITION BY app, finding_id, build)";

/// As in `findings.verdict`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Reproduced,
    NotReproduced,
    AlsoInControl,
    Unreached,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Reruns {
    /// When the command began, in microseconds since 1970.
    #[serde(skip_serializing)]
    pub started: i64,
    pub(super) build: Option<String>,
    times: u64,
    reproduced: u64,
    not_reproduced: u64,
    unreached: u64,
    /// What was in the way of one that could not get there.
    obstacle: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    control: Option<Control>,
    #[serde(skip_serializing)]
    is_in_control: bool,
}

pub(super) async fn latest(session: &SessionContext) -> Result<HashMap<Key, Vec<Reruns>>> {
    by_finding(session, LATEST).await
}

impl fmt::Display for Reruns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reproduced {} of {}", thousands(self.reproduced), count(self.times, "time"))?;
        self.build.iter().try_for_each(|build| write!(f, " on build {build}"))?;
        if let Some(control) = self.control {
            let experiment = match control {
                Control::WithoutLast => "without the last step",
                Control::WithoutPrevious => "without the step before the last",
                Control::OtherBuild => "on the base build",
            };
            write!(f, ", {} {experiment}", if self.is_in_control { "but also" } else { "and not" })?;
        }
        if let Some(obstacle) = &self.obstacle {
            write!(f, "; could not get there {} ({obstacle})", count(self.unreached, "time"))?;
        }
        f.write_str(".")
    }
}
