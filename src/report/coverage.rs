//! How much of each app the oracles could judge: the headline, its floor, and whether a finding was looked for.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use datafusion::prelude::SessionContext;
use serde::{Deserialize, Serialize};

use super::grouped;
use crate::Result;
use crate::engine::fetch;
use crate::text::thousands;

/// The oracles whose figures lead a headline. The others follow by name.
const LEADING: [&str; 5] = ["anomaly", "effect", "property", "compare", "taint"];

#[derive(Deserialize)]
struct Row {
    app: String,
    oracle: String,
    unit: String,
    judged: u64,
    total: u64,
    id_prefix: Option<String>,
}

/// By app.
pub(super) struct Coverage(HashMap<String, Vec<Row>>);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Measure {
    unit: String,
    pub judged: u64,
    total: u64,
}

impl Coverage {
    pub async fn load(session: &SessionContext) -> Result<Self> {
        let mut rows: Vec<Row> = fetch(session, "SELECT * FROM oracle_coverage ORDER BY oracle, unit").await?;
        rows.sort_by_key(|row| LEADING.iter().position(|name| *name == row.oracle).unwrap_or(LEADING.len()));
        Ok(Coverage(grouped(rows, |row| row.app.clone())))
    }

    /// Whether a finding would be there if the app still had it.
    pub fn has_looked_for(&self, app: &str, oracle: &str, finding_id: &str) -> bool {
        let covers = |row: &Row| row.id_prefix.as_ref().is_none_or(|prefix| finding_id.starts_with(prefix));
        self.0.get(app).into_iter().flatten().any(|row| row.oracle == oracle && row.judged > 0 && covers(row))
    }

    /// Where two oracles count the same unit, the first speaks for both.
    pub fn measures(&self, app: &str) -> Vec<Measure> {
        let rows: Vec<&Row> = self.0.get(app).into_iter().flatten().filter(|row| row.total > 0).collect();
        let mut measures: Vec<Measure> = Vec::new();
        for own in rows.chunk_by(|a, b| (&a.oracle, &a.unit) == (&b.oracle, &b.unit)) {
            if measures.iter().all(|known| known.unit != own[0].unit) {
                let (judged, total) = (own.iter().map(|it| it.judged).sum(), own.iter().map(|it| it.total).sum());
                measures.push(Measure { unit: own[0].unit.clone(), judged, total });
            }
        }
        measures
    }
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
    let parts: Vec<String> = sums.iter().map(Measure::to_string).collect();
    format!("judged {}", if parts.is_empty() { "nothing".into() } else { parts.join(", ") })
}

impl Display for Measure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, rest) = self.unit.split_at(self.unit.find(' ').unwrap_or(self.unit.len()));
        let noun = noun.strip_suffix('s').filter(|_| self.total == 1).unwrap_or(noun);
        write!(out, "{} of {} {noun}{rest}", thousands(self.judged), thousands(self.total))
    }
}

/// The least that the first figure of each app's headline may be.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "toml::Value")]
pub(crate) enum Floor {
    Count(u64),
    Percent(f64),
}

impl Floor {
    pub fn is_met_by(self, measure: &Measure) -> bool {
        match self {
            Floor::Count(least) => measure.judged >= least,
            Floor::Percent(least) => 100.0 * measure.judged as f64 >= least * measure.total as f64,
        }
    }
}

impl FromStr for Floor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let percent =
            text.strip_suffix('%').and_then(|it| it.trim().parse().ok()).filter(|it| (0.0..=100.0).contains(it));
        percent
            .map(Floor::Percent)
            .or(text.parse().ok().map(Floor::Count))
            .ok_or("expected a count such as 20, or a share such as \"25%\"")
    }
}

impl TryFrom<toml::Value> for Floor {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl Display for Floor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Floor::Count(least) => out.write_str(&thousands(least)),
            Floor::Percent(least) => write!(out, "{least}%"),
        }
    }
}
