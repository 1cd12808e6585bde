//! The lake as a report reads it.

use datafusion::prelude::SessionContext;
use tokio::sync::OnceCell;
use tracelode_core::{Error, Result};
use tracelode_lake::Snapshot;

use super::Options;
use crate::engine;

pub(crate) struct Source<'a> {
    pub lake: &'a Snapshot,
    pub options: &'a Options,
    pub session: SessionContext,
    has_views: OnceCell<()>,
}

impl<'a> Source<'a> {
    pub fn new(lake: &'a Snapshot, options: &'a Options) -> Result<Self> {
        if lake.manifest.may_hold_passwords {
            return Err(Error::Failed(format!(
                "{}: may hold passwords from an earlier release; `tracelode lake forget --passwords` removes them",
                lake.folder
            )));
        }
        Ok(Source { lake, options, session: engine::report_session(lake)?, has_views: OnceCell::new() })
    }

    /// The session, with the views of `shown.sql`.
    pub(super) async fn session_with_views(&self) -> Result<&SessionContext> {
        self.has_views
            .get_or_try_init(|| engine::execute(&self.session, include_str!("../../pipelines/report/shown.sql")))
            .await?;
        Ok(&self.session)
    }
}
