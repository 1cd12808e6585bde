//! Joins oracles into the stages `findings`, `occurrences`, `finding_examples` and `oracle_coverage`.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tracelode_core::Result;
use tracelode_lake::Family;

use super::definition::{Definition, Definitions};
use crate::engine::literal;
use crate::engine::sql::{parse_query, tables_read, wrap};

/// The tables that are the union of what all oracles give.
pub(super) const JOINED: [&str; 4] = ["findings", "occurrences", "finding_examples", "oracle_coverage"];

const NO_FINDINGS: &str = "SELECT '' AS finding_id, '' AS app, '' AS oracle, 0 AS rank, '' AS summary, '' AS build, false AS is_minor, '' AS verdict WHERE false";
const NO_OCCURRENCES: &str = "SELECT '' AS finding_id, '' AS app, '' AS run_id, 0 AS seq WHERE false";
const NO_EXAMPLES: &str = "SELECT '' AS finding_id, '' AS app, '' AS role, '' AS run_id, 0 AS seq, '' AS cluster_id,
    '' AS before_layout, '' AS after_layout, '' AS action_text WHERE false";
const NO_COVERAGE: &str = "SELECT '' AS app, '' AS oracle, '' AS unit, 0 AS judged, 0 AS total, '' AS id_prefix, false AS is_assumed WHERE false";

/// One source of findings. Its queries give the columns of the tables in [`JOINED`].
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Oracle {
    /// The findings of an oracle with a lower one rank first.
    #[serde(default = "after_the_built_in")]
    order: i64,
    /// Whether its queries choose their builds, and `oracle` and `coverage` say who answers for a finding. If not, what
    /// only superseded runs show is left out.
    #[serde(default)]
    scoped: bool,
    /// The kind of input without which `analyze` leaves a built-in oracle out.
    #[serde(default)]
    pub input: Family,
    /// Whether its findings keep the `build` that it gives, even a null. If not, a null becomes the build that was judged.
    #[serde(default)]
    names_build: bool,
    findings: String,
    occurrences: Option<String>,
    examples: Option<String>,
    coverage: Option<String>,
}

fn after_the_built_in() -> i64 {
    100
}

impl Oracle {
    pub fn queries(&self) -> impl Iterator<Item = &String> {
        [&self.occurrences, &self.examples, &self.coverage].into_iter().flatten().chain([&self.findings])
    }

    pub fn queries_mut(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.occurrences, &mut self.examples, &mut self.coverage]
            .into_iter()
            .flatten()
            .chain([&mut self.findings])
    }

    /// Once the queries are joined, a syntax error could not say whose it is.
    pub fn check(&self) -> Result<()> {
        Ok(self.queries().try_for_each(|query| parse_query(query).map(drop))?)
    }

    pub fn inherit(&mut self, replaced: &Oracle) {
        self.examples = self.examples.take().or_else(|| replaced.examples.clone());
        self.coverage = self.coverage.take().or_else(|| replaced.coverage.clone());
    }

    fn of_findings(&self, name: &str, nth: usize) -> Result<String> {
        let (name, query) = (literal(name), parse_query(&self.findings)?);
        let mut all = format!(
            "SELECT *, {nth} AS nth_oracle, {name} AS own_name, {} AS is_scoped, {} AS names_build FROM ({query}) f",
            self.scoped, self.names_build
        );
        if let Some(steps) = self.occurrences.as_deref().filter(|_| !self.scoped).map(parse_query).transpose()?
            && !tables_read(&wrap(steps.clone()))?.contains("findings")
        {
            all += &format!(
                " LEFT ANTI JOIN (SELECT s.app, s.finding_id FROM ({steps}) s LEFT JOIN superseded_runs o ON o.run_id = s.run_id
                    GROUP BY 1, 2 HAVING count(*) = count(o.run_id)) old ON old.app = f.app AND old.finding_id = f.finding_id"
            );
        }
        Ok(all)
    }

    fn of_occurrences(&self) -> Result<Option<String>> {
        let filter = if self.scoped { "" } else { " LEFT ANTI JOIN superseded_runs o ON o.run_id = s.run_id" };
        self.occurrences
            .as_deref()
            .map(|query| Ok(format!("SELECT * FROM ({}) s{filter}", parse_query(query)?)))
            .transpose()
    }

    /// An oracle that does not say is taken to have judged all that each app has.
    fn of_coverage(&self, name: &str) -> Result<String> {
        let [runs, apks] = ["runs", "APKs"].map(|unit| literal(&format!("{unit} for {name}")));
        let query = match &self.coverage {
            Some(query) => parse_query(query)?.to_string(),
            None if self.findings == NO_FINDINGS => NO_COVERAGE.to_owned(),
            None => format!(
                "SELECT app, {runs} AS unit, 1 AS judged, 1 AS total, true AS is_assumed FROM runs r LEFT ANTI JOIN superseded_runs o ON o.run_id = r.run_id
                UNION ALL SELECT app, {apks} AS unit, 1 AS judged, 1 AS total, true AS is_assumed FROM apk_files f LEFT ANTI JOIN runs r ON r.app = f.app"
            ),
        };
        Ok(format!("SELECT *, {} AS own_name FROM ({query})", literal(name)))
    }
}

/// Makes an oracle of the stages that have the names of joined tables. They stand in for what the pipeline's own
/// oracles give, and not for those of other pipelines.
pub(super) fn adopt_stages(stages: &mut Definitions<String>, oracles: &mut Definitions<Oracle>, name: &str) {
    let stages = JOINED.map(|table| stages.remove(table));
    let Some(origin) = stages.iter().flatten().next().map(|stage| stage.origin.clone()) else { return };
    let is_by_app = stages.iter().flatten().all(|stage| stage.is_by_app);
    let [findings, occurrences, examples, coverage] = stages.map(|stage| stage.map(|stage| stage.sql));
    for Definition { sql: oracle, origin: own_origin, .. } in oracles.values_mut() {
        let before = oracle.clone();
        if findings.is_some() {
            (oracle.findings, oracle.coverage) = (NO_FINDINGS.into(), Some(NO_COVERAGE.into()));
        }
        oracle.occurrences.take_if(|_| occurrences.is_some());
        oracle.examples = if examples.is_some() { Some(NO_EXAMPLES.into()) } else { oracle.examples.take() };
        if *oracle != before {
            own_origin.clone_from(&origin);
        }
    }
    let findings = findings.unwrap_or(NO_FINDINGS.into());
    let oracle = Oracle { order: after_the_built_in(), findings, occurrences, examples, coverage, ..Oracle::default() };
    oracles.insert(name.to_owned(), Definition { is_by_app, ..Definition::new(origin, oracle) });
}

pub(super) fn add_stages(oracles: &Definitions<Oracle>, stages: &mut Definitions<String>) -> Result<()> {
    let mut ordered: Vec<(&String, &Oracle)> = oracles.iter().map(|(name, oracle)| (name, &oracle.sql)).collect();
    ordered.sort_by_key(|(_, oracle)| oracle.order);
    let mut parts = [NO_FINDINGS, NO_OCCURRENCES, NO_EXAMPLES, NO_COVERAGE].map(|none| vec![none.to_owned()]);
    for (nth, (name, oracle)) in ordered.into_iter().enumerate() {
        let examples = oracle.examples.as_deref().map(parse_query).transpose()?;
        parts[0].push(oracle.of_findings(name, nth)?);
        parts[1].extend(oracle.of_occurrences()?);
        parts[2].extend(examples.map(|query| format!("SELECT * FROM ({query})")));
        parts[3].push(oracle.of_coverage(name)?);
    }
    let [findings, occurrences, examples, coverage] = parts.map(|queries| queries.join(" UNION ALL BY NAME "));
    let queries = [
        format!(include_str!("findings.sql"), all = findings),
        format!("SELECT DISTINCT * FROM ({occurrences}) ORDER BY app, finding_id, run_id, seq"),
        format!("SELECT * FROM ({examples}) ORDER BY app, finding_id, role"),
        format!(
            "SELECT app, coalesce(oracle, own_name) AS oracle, unit, sum(judged) AS judged, sum(total) AS total, id_prefix,
                coalesce(bool_or(is_assumed), false) AS is_assumed
            FROM ({coverage}) GROUP BY 1, 2, 3, 6, total = 0 ORDER BY 1, 2, 3, 6, 5"
        ),
    ];
    let origin = oracles.values().map(|oracle| &oracle.origin).sorted().dedup().join(", ");
    let is_by_app = oracles.values().all(|oracle| oracle.is_by_app);
    for (table, sql) in JOINED.into_iter().zip(queries) {
        stages.insert(table.to_owned(), Definition { is_by_app, ..Definition::new(origin.clone(), sql) });
    }
    Ok(())
}
