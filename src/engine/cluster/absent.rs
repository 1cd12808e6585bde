//! What a build without the feature `cluster` has in its place.

use datafusion::execution::SendableRecordBatchStream;
use datafusion::prelude::{DataFrame, SessionConfig};
use tracelode_core::Progress;

use super::Address;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) enum Cluster {}

fn absent<T>() -> Result<T> {
    Err(Error::Usage("this build has no cluster; install tracelode with `--features cluster`".into()))
}

impl Cluster {
    pub fn connect(_: &str) -> Result<Self> {
        absent()
    }

    pub(in crate::engine) fn configure(&self, _: SessionConfig) -> SessionConfig {
        match *self {}
    }

    pub(in crate::engine) async fn start(&self, _: DataFrame) -> Result<SendableRecordBatchStream> {
        match *self {}
    }
}

pub(crate) async fn run_scheduler(_: Address, _: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    absent()
}

pub(crate) async fn run_executor(_: Address, _: &str, _: &dyn Progress) -> Result<()> {
    absent()
}
