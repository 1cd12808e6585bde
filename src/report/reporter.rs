//! What all the outputs of one command share, each read from the lake at most once.

use datafusion::prelude::SessionContext;
use tokio::sync::OnceCell;
use tracelode_core::{Error, Result};
use tracelode_lake::{Family, Snapshot};

use super::findings::Findings;
use super::overview::{AppOverview, overview};
use super::specs_page::{SpecsOverview, specs_overview};
use super::{Options, replay};
use crate::engine;

pub(crate) struct Reporter<'a> {
    pub lake: &'a Snapshot,
    pub options: &'a Options,
    pub(super) session: SessionContext,
    overview: OnceCell<Vec<AppOverview>>,
    specs: OnceCell<SpecsOverview>,
    findings: OnceCell<Findings>,
    has_views: OnceCell<()>,
}

impl<'a> Reporter<'a> {
    pub fn new(lake: &'a Snapshot, options: &'a Options) -> Result<Self> {
        if lake.manifest.may_hold_passwords {
            return Err(Error::Failed(format!(
                "{}: may hold passwords from an earlier release; `tracelode lake forget --passwords` removes them",
                lake.folder
            )));
        }
        Ok(Reporter {
            lake,
            options,
            session: engine::report_session(lake)?,
            overview: OnceCell::new(),
            specs: OnceCell::new(),
            findings: OnceCell::new(),
            has_views: OnceCell::new(),
        })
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
        let all = self.findings.get_or_try_init(|| Findings::load(self)).await?;
        let mut findings = all.of_apps(chosen)?;
        if let Some(baseline) = &self.options.baseline {
            findings.baseline = Some(findings.mark_accepted(self, baseline).await?);
        }
        Ok(findings)
    }

    /// The id of the one finding that starts with `prefix`.
    pub async fn finding_id(&self, prefix: &str) -> Result<String> {
        replay::finding_id(&self.session, prefix).await
    }

    /// The session, with the views of `shown.sql`.
    pub(super) async fn session_with_views(&self) -> Result<&SessionContext> {
        self.has_views.get_or_try_init(|| engine::execute(&self.session, include_str!("shown.sql"))).await?;
        Ok(&self.session)
    }
}
