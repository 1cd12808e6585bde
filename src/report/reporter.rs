//! What all the outputs of one command share, each read from the lake at most once.

use std::ops::Deref;
use std::path::Path;

use tokio::sync::OnceCell;
use tracelode_core::Result;
use tracelode_lake::{Family, Snapshot};

use super::findings::{BaselineDiff, Findings, require_findings};
use super::overview::{AppOverview, overview};
use super::source::Source;
use super::specs_page::{SpecsOverview, specs_overview};
use super::{Baseline, Options};

pub(crate) struct Reporter<'a> {
    source: Source<'a>,
    overview: OnceCell<Vec<AppOverview>>,
    specs: OnceCell<SpecsOverview>,
    findings: OnceCell<Findings>,
}

impl<'a> Reporter<'a> {
    pub fn new(lake: &'a Snapshot, options: &'a Options) -> Result<Self> {
        let (overview, specs, findings) = Default::default();
        Ok(Reporter { source: Source::new(lake, options)?, overview, specs, findings })
    }

    /// All apps, those with most findings first.
    pub async fn overview(&self) -> Result<&[AppOverview]> {
        Ok(self.overview.get_or_try_init(|| overview(&self.session)).await?)
    }

    /// `None` if the lake has no instruction traces.
    pub async fn specs(&self) -> Result<Option<&SpecsOverview>> {
        if !self.lake.manifest.holds(Family::Calls) {
            return Ok(None);
        }
        self.specs.get_or_try_init(|| specs_overview(&self.session)).await.map(Some)
    }

    /// The findings of the `chosen` apps, or else of all, set against the baseline. They have no evidence yet.
    pub async fn findings(&self, chosen: &[String]) -> Result<Findings> {
        self.findings.get_or_try_init(|| Findings::load(self)).await?.of_apps(chosen)
    }

    /// Makes the baseline at `path` accept the findings of the chosen apps, and says how they stood to it before.
    pub async fn write_baseline(&self, path: &Path) -> Result<BaselineDiff> {
        require_findings(self.lake)?;
        let mut baseline = Baseline::read_or_start(path)?;
        let mut findings = self.findings(&self.options.apps).await?;
        let diff = findings.mark_accepted(self, &baseline).await?;
        findings.accept_into(&mut baseline, &diff.gone);
        baseline.write(path)?;
        Ok(diff)
    }
}

impl<'a> Deref for Reporter<'a> {
    type Target = Source<'a>;

    fn deref(&self) -> &Self::Target {
        &self.source
    }
}
