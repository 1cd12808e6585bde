//! How much of each app the oracles could judge: the headline, its floor, and whether a finding was looked for.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display};

use datafusion::prelude::SessionContext;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;
use tracelode_core::text::thousands;

use super::baseline::{Baseline, Entry, Key};
use super::built_in::{BUILT_IN, Oracle};
use crate::engine::{fetch, fetch_by, literal};

#[derive(Deserialize)]
struct Row {
    app: String,
    oracle: String,
    unit: String,
    judged: u64,
    total: u64,
    is_assumed: bool,
}

/// By app.
pub(super) struct Coverage(HashMap<String, Vec<Row>>);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Measure {
    unit: String,
    pub judged: u64,
    pub total: u64,
}

impl Coverage {
    pub async fn load(session: &SessionContext) -> Result<Self> {
        let query = "SELECT app, oracle, unit, sum(judged) AS judged, sum(total) AS total, coalesce(bool_or(is_assumed), false) AS is_assumed
            FROM oracle_coverage WHERE total > 0 GROUP BY 1, 2, 3 ORDER BY oracle, unit";
        let mut rows: Vec<Row> = fetch(session, query).await?;
        rows.sort_by_key(|row| {
            BUILT_IN.oracles.iter().position(|it| it.leads && it.name == row.oracle).unwrap_or(usize::MAX)
        });
        Ok(Coverage(rows.into_iter().into_group_map_by(|row| row.app.clone())))
    }

    /// An oracle that does not say what it judged counts only where no other was asked.
    pub fn has_evidence(&self, app: &str) -> bool {
        let rows = || self.0.get(app).into_iter().flatten();
        rows().any(|row| row.judged > 0 && !row.is_assumed)
            || rows().next().is_some() && rows().all(|row| row.is_assumed)
    }

    /// Where two oracles count the same unit, the first speaks for both.
    pub fn measures(&self, app: &str) -> Vec<Measure> {
        let rows = self.0.get(app).into_iter().flatten().unique_by(|row| &row.unit);
        rows.map(|row| Measure { unit: row.unit.clone(), judged: row.judged, total: row.total }).collect()
    }
}

/// The lines of a baseline whose findings would be there if their apps still had them.
pub(super) async fn looked_for(session: &SessionContext, baseline: &Baseline) -> Result<BTreeSet<Key>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Judged {
        oracle: String,
        id_prefix: String,
        is_assumed: bool,
    }
    let apps = baseline.entries.keys().map(|(app, _)| literal(app)).dedup().join(", ");
    if apps.is_empty() {
        return Ok(BTreeSet::new());
    }
    let query = format!(
        "SELECT DISTINCT app, oracle, id_prefix, is_assumed FROM oracle_coverage WHERE judged > 0 AND app IN ({apps})"
    );
    let mut judged = fetch_by::<Judged>(session, "app", &query).await?;
    // It may be a copy of a built-in oracle, which looks at far less than everything.
    judged.values_mut().for_each(|own| own.retain(|it| !it.is_assumed || Oracle::named(&it.oracle).is_none()));
    let is_covered = |((app, id), entry): &(&Key, &Entry)| {
        judged.get(app).into_iter().flatten().any(|it| it.oracle == entry.oracle && id.starts_with(&it.id_prefix))
    };
    Ok(baseline.entries.iter().filter(is_covered).map(|(key, _)| key.clone()).collect())
}

/// Such as `judged 3 of 287 events, 2 of 2 runs for crashes`. Measures of one unit are added up.
pub(super) fn headline<'a>(measures: impl IntoIterator<Item = &'a Measure>) -> String {
    let mut sums: Vec<Measure> = Vec::new();
    for measure in measures {
        match sums.iter_mut().find(|sum| sum.unit == measure.unit) {
            Some(sum) => (sum.judged, sum.total) = (sum.judged + measure.judged, sum.total + measure.total),
            None => sums.push(measure.clone()),
        }
    }
    format!("judged {}", if sums.is_empty() { "nothing".into() } else { sums.iter().join(", ") })
}

impl Display for Measure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, rest) = self.unit.split_at(self.unit.find(' ').unwrap_or(self.unit.len()));
        let noun = noun.strip_suffix('s').filter(|_| self.total == 1).unwrap_or(noun);
        write!(out, "{} of {} {noun}{rest}", thousands(self.judged), thousands(self.total))
    }
}
