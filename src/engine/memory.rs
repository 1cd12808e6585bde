//! The memory of the whole process: sorts and aggregations spill early, and what cannot spill has the rest.

use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use datafusion::common::resources_err;
use datafusion::error::Result;
use datafusion::execution::memory_pool::{MemoryPool, MemoryReservation};
use indicatif::HumanBytes;

use crate::Error;

/// Every refusal names it. That tells one from other failures, also when it comes from an executor as plain text.
const FLAG: &str = "--memory-limit";
const LEAST_LIMIT: usize = 256 << 20;

/// What the operators that can spill may hold, for each thread.
const SPILLABLE_BYTES: usize = 128 << 20;
/// What each may hold in any case, so that none is starved into failing or into tiny spill files.
const GUARANTEED_BYTES: usize = 32 << 20;
/// The program, pages being decoded and row groups being written are in no account. This is for each query at work.
const UNCOUNTED_BYTES: usize = 64 << 20;

static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);
static SPILLABLE: AtomicUsize = AtomicUsize::new(0);
static PINNED: AtomicUsize = AtomicUsize::new(0);

/// Limits the memory of this process's pipelines and sessions together, as `--memory-limit` does. At least 256 MiB.
pub fn limit_memory(bytes: usize) -> crate::Result<()> {
    if bytes < LEAST_LIMIT {
        return Err(Error::Usage(format!("{FLAG} must be at least {}MiB", LEAST_LIMIT >> 20)));
    }
    LIMIT.store(bytes, Relaxed);
    Ok(())
}

pub(super) fn is_refusal(error: &Error) -> bool {
    error.to_string().contains(FLAG)
}

/// As many as there are threads, if the limit has room for them.
pub(super) fn queries_at_once() -> usize {
    rayon::current_num_threads().min(LIMIT.load(Relaxed) / (2 * UNCOUNTED_BYTES))
}

/// What the operators that can spill may hold together.
pub(super) fn spillable_bytes() -> usize {
    (SPILLABLE_BYTES * rayon::current_num_threads().max(2)).min(LIMIT.load(Relaxed) / 4)
}

fn pinned_bytes() -> usize {
    let limit = LIMIT.load(Relaxed);
    limit - spillable_bytes() - (UNCOUNTED_BYTES * queries_at_once()).min(limit / 4)
}

/// DataFusion's own pools either never spill, or fail a join that the machine has room for.
/// Upstream: <https://github.com/apache/datafusion/issues/17334>
#[derive(Debug)]
pub(super) struct SpillingPool {
    /// Whether a large hash join is refused while there is still room, because the query can be planned without it.
    pub has_other_joins: bool,
}

fn account(reservation: &MemoryReservation) -> &'static AtomicUsize {
    if reservation.consumer().can_spill() { &SPILLABLE } else { &PINNED }
}

impl fmt::Display for SpillingPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(reserved: {})", self.name(), self.reserved())
    }
}

impl MemoryPool for SpillingPool {
    fn name(&self) -> &'static str {
        "spilling"
    }

    fn grow(&self, reservation: &MemoryReservation, additional: usize) {
        account(reservation).fetch_add(additional, Relaxed);
    }

    fn shrink(&self, reservation: &MemoryReservation, shrink: usize) {
        account(reservation).fetch_sub(shrink, Relaxed);
    }

    fn try_grow(&self, reservation: &MemoryReservation, additional: usize) -> Result<()> {
        let (consumer, wanted) = (reservation.consumer(), reservation.size() + additional);
        let together = account(reservation).load(Relaxed) + additional;
        if consumer.can_spill() {
            // One that holds nothing has nothing to spill.
            let can_yield = reservation.size() > 0 && wanted > GUARANTEED_BYTES.min(spillable_bytes() / 8);
            if can_yield && together > spillable_bytes() {
                return resources_err!("{} must spill to disk to go on; a higher {FLAG} may help", consumer.name());
            }
        } else {
            // A join's input is copied once more as its table is built.
            let is_large_join = consumer.name().starts_with("HashJoinInput") && wanted > pinned_bytes() / 8;
            if together > pinned_bytes() || is_large_join && self.has_other_joins {
                let [wanted, room, limit] =
                    [wanted, pinned_bytes(), LIMIT.load(Relaxed)].map(|it| HumanBytes(it as u64));
                return resources_err!(
                    "{} needs {wanted} or more, and all that cannot spill has {room} under a {FLAG} of {limit}",
                    consumer.name()
                );
            }
        }
        self.grow(reservation, additional);
        Ok(())
    }

    fn reserved(&self) -> usize {
        SPILLABLE.load(Relaxed) + PINNED.load(Relaxed)
    }
}
