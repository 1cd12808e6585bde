//! Runs an algorithm on each group of one partition.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use datafusion::execution::SendableRecordBatchStream;
use datafusion::execution::memory_pool::MemoryReservation;
use datafusion::physical_plan::common::spawn_buffered;
use tracelode_core::{Context, Result};

use super::algorithm::{Call, Lookups};
use super::group::{Group, Shared, Worker};

const READ_AHEAD_BATCHES: usize = 32;

static GROUPS_DONE: AtomicU64 = AtomicU64::new(0);

/// By all operators of this process.
#[cfg(feature = "cluster")]
pub(in crate::engine) fn groups_done() -> u64 {
    GROUPS_DONE.load(Relaxed)
}

/// What the first partition to get there made of the lookups, with the memory that it holds.
pub(super) type Prepared = OnceLock<Result<(Shared, MemoryReservation), String>>;

impl Worker {
    pub fn run(
        mut self,
        call: &Call,
        mut inputs: Vec<SendableRecordBatchStream>,
        prepared: &Prepared,
        lookups: impl FnOnce() -> crate::Result<Vec<SendableRecordBatchStream>>,
    ) -> Result<()> {
        let (algorithm, started) = (call.algorithm()?, Instant::now());
        let mut shared = None;
        if let Some(Lookups { prepare, .. }) = algorithm.lookups {
            // All partitions but one only wait here.
            let prepared = prepared.get_or_init(|| {
                let made = lookups().and_then(|inputs| Ok(prepare(&mut Group::new(&mut self, inputs, None))?));
                made.map(|made| (made, self.memory.take())).map_err(|error| error.to_string())
            });
            shared = Some(Arc::clone(&prepared.as_ref().map_err(String::as_str).context(algorithm.name)?.0));
            // No shuffle stands between the files and this thread, so nothing else would decode them meanwhile.
            inputs = inputs.into_iter().map(|input| spawn_buffered(input, READ_AHEAD_BATCHES)).collect();
        }
        let mut group = Group::new(&mut self, inputs, shared);
        while group.advance(algorithm.keys.len())? {
            (algorithm.run)(&mut group, call).context(format_args!(
                "{} on {}",
                algorithm.name,
                group.key.join(", ")
            ))?;
            for input in 0..algorithm.inputs.len() {
                while group.next(input)?.is_some() {}
            }
            group.worker.groups.add(1);
            GROUPS_DONE.fetch_add(1, Relaxed);
            group.worker.memory.free();
        }
        if let Some(batch) = group.worker.rows.take()? {
            group.send(batch)?;
        }
        let own_time = started.elapsed().saturating_sub(group.waited);
        self.baseline.elapsed_compute().add_duration(own_time);
        Ok(())
    }
}
