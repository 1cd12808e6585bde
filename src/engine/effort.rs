//! The ways to run a query, from the quickest to the one that needs least memory.

use std::sync::Arc;

use datafusion::execution::runtime_env::{RuntimeEnv, RuntimeEnvBuilder};
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;

use super::joins::MergeJoins;
use super::memory::{SpillingPool, is_refusal};
use super::windows::StreamWindows;
use crate::{Error, Result};

/// A merge of more spill files than this would take the memory that operators need.
const MERGED_AT_ONCE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effort {
    Quick,
    /// With joins that spill.
    Spilling,
    /// The same in one partition, so that an operator holds one group at a time.
    Serial,
}

impl Effort {
    pub fn runtime(self) -> RuntimeEnvBuilder {
        let pool = Arc::new(SpillingPool { has_other_joins: self == Effort::Quick });
        RuntimeEnvBuilder::new().with_memory_pool(pool).with_max_spill_merge_fan_in(MERGED_AT_ONCE)
    }

    /// The same session, with the same tables, set to this effort.
    pub fn applied_to(self, mut state: SessionState) -> Result<SessionState> {
        let mut rules = PhysicalOptimizer::new().rules;
        if self != Effort::Quick {
            rules.insert(0, Arc::new(MergeJoins));
        }
        rules.push(Arc::new(StreamWindows));
        if self == Effort::Serial {
            state.config_mut().options_mut().execution.target_partitions = 1;
        }
        let runtime: Arc<RuntimeEnv> = self.runtime().build_arc()?;
        let state = SessionStateBuilder::new_from_existing(state).with_runtime_env(runtime);
        Ok(state.with_physical_optimizer_rules(rules).build())
    }

    /// What to try after this effort has ended in `error`.
    pub fn after(self, error: Error) -> Result<Effort> {
        match self {
            _ if !is_refusal(&error) => Err(error),
            Effort::Quick => Ok(Effort::Spilling),
            Effort::Spilling => Ok(Effort::Serial),
            Effort::Serial => Err(Error::Failed(format!(
                "{error}; raise the limit, or make that group smaller: `lake forget` old runs, or ingest them under several --app names"
            ))),
        }
    }
}
