//! A memory pool that makes sorts and aggregations spill early and refuses nothing else.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use datafusion::common::resources_err;
use datafusion::error::Result;
use datafusion::execution::memory_pool::{MemoryPool, MemoryReservation};

/// What the operators that can spill may hold together.
const SPILLABLE_BYTES: usize = 256 << 20;
/// What each may hold in any case, so that none is starved into failing or into tiny spill files.
const GUARANTEED_BYTES: usize = 32 << 20;

/// DataFusion's own pools either never spill, or fail a join that the machine has room for.
#[derive(Debug, Default)]
pub(super) struct SpillingPool {
    spillable: AtomicUsize,
    pinned: AtomicUsize,
}

impl SpillingPool {
    fn account(&self, reservation: &MemoryReservation) -> &AtomicUsize {
        if reservation.consumer().can_spill() { &self.spillable } else { &self.pinned }
    }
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
        self.account(reservation).fetch_add(additional, Relaxed);
    }

    fn shrink(&self, reservation: &MemoryReservation, shrink: usize) {
        self.account(reservation).fetch_sub(shrink, Relaxed);
    }

    fn try_grow(&self, reservation: &MemoryReservation, additional: usize) -> Result<()> {
        // One that holds nothing has nothing to spill.
        let can_yield = reservation.consumer().can_spill()
            && reservation.size() > 0
            && reservation.size() + additional > GUARANTEED_BYTES;
        if can_yield && self.spillable.load(Relaxed) + additional > SPILLABLE_BYTES {
            return resources_err!("{} must spill to disk to go on", reservation.consumer().name());
        }
        self.grow(reservation, additional);
        Ok(())
    }

    fn reserved(&self) -> usize {
        self.spillable.load(Relaxed) + self.pinned.load(Relaxed)
    }
}
