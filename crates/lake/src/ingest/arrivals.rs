//! Numbers an app's builds in the order in which they come to the lake.

use std::collections::{BTreeSet, HashMap};

use tracelode_core::Result;

use crate::storage::{Columns, Transaction, get};

/// Each app's highest `arrival` before this ingest, with the builds that have it.
pub(super) struct Arrivals(HashMap<String, (i64, BTreeSet<String>)>);

impl Arrivals {
    /// `table` is `runs` or `apk_files`.
    pub fn load(lake: &Transaction, table: &str) -> Result<Self> {
        let mut latest: HashMap<String, (i64, BTreeSet<String>)> = HashMap::new();
        lake.scan(table, &["app", "build", "arrival"], |batch| {
            let (apps, builds, arrivals) = (batch.texts("app")?, batch.texts("build")?, batch.counts("arrival")?);
            for row in 0..batch.num_rows() {
                let Some((build, arrival)) = get(builds, row).zip(get(arrivals, row)) else { continue };
                let known = latest.entry(apps.value(row).to_owned()).or_default();
                if arrival > known.0 {
                    *known = (arrival, BTreeSet::new());
                }
                known.1.extend((arrival == known.0).then(|| build.to_owned()));
            }
            Ok(())
        })?;
        Ok(Arrivals(latest))
    }

    /// More of the same build is no new arrival, so a lake of one build does not depend on how it was ingested.
    pub fn of(&self, app: &str, build: Option<&str>) -> Option<i64> {
        let build = build?;
        Some(self.0.get(app).map_or(1, |(latest, builds)| latest + i64::from(builds.iter().any(|it| it != build))))
    }
}
