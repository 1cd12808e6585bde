//! How often each finding reproduced when it was last rerun on each build.

use std::collections::HashMap;
use std::fmt;

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;
use tracelode_core::text::{count, thousands};

use super::baseline::Key;
use super::evidence::by_finding;

/// Of one build, only the latest command counts, since the app may have been mended under the same name.
const LATEST: &str = "
    SELECT app, finding_id, CAST(started_at AS BIGINT) AS started, build, count(*) AS times,
        count(CASE WHEN outcome = 'reproduced' THEN 1 END) AS reproduced,
        count(CASE WHEN outcome = 'not_reproduced' THEN 1 END) AS not_reproduced,
        count(CASE WHEN outcome = 'unreached' THEN 1 END) AS unreached, min(obstacle) AS obstacle
    FROM (SELECT *, max(started_at) OVER (PARTITION BY app, finding_id, build) AS latest FROM finding_reruns)
    WHERE started_at = latest GROUP BY 1, 2, 3, 4";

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
}

pub(super) async fn latest(session: &SessionContext) -> Result<HashMap<Key, Vec<Reruns>>> {
    by_finding(session, LATEST).await
}

impl fmt::Display for Reruns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reproduced {} of {}", thousands(self.reproduced), count(self.times, "time"))?;
        self.build.iter().try_for_each(|build| write!(f, " on build {build}"))?;
        if let Some(obstacle) = &self.obstacle {
            write!(f, "; could not get there {} ({obstacle})", count(self.unreached, "time"))?;
        }
        f.write_str(".")
    }
}
