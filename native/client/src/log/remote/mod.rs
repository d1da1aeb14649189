//! Reads the part of a bucket's log that has moved to remote storage, in chunks.

mod chunks;
mod segment;
mod stream;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fluss_core::{Budget, RangedRead};
use tokio::sync::Semaphore;

pub use self::stream::RemoteStream;
use crate::options::RemoteLogOptions;

/// What the remote reads of one reader share.
pub struct RemoteLogReader {
    storage: Arc<dyn RangedRead>,
    options: RemoteLogOptions,
    budget: Budget,
    /// One permit for each segment that may be read at the same time.
    slots: Arc<Semaphore>,
    slot_count: AtomicUsize,
}

impl RemoteLogReader {
    pub fn new(storage: Arc<dyn RangedRead>, options: RemoteLogOptions, budget: Budget) -> Self {
        Self {
            storage,
            options,
            budget,
            slots: Arc::new(Semaphore::new(1)),
            slot_count: AtomicUsize::new(1),
        }
    }

    /// A reader starts on one segment, and earns another slot with each chunk that it consumes.
    fn add_slot(&self) {
        let limit = self.options.max_segments.get();
        let more = |count| (count < limit).then_some(count + 1);
        let counted = (self.slot_count).fetch_update(Ordering::Relaxed, Ordering::Relaxed, more);
        self.slots.add_permits(counted.is_ok().into());
    }

    /// The part of the budget that falls to each segment being read.
    fn share_of_budget(&self) -> usize {
        let slots = self.slot_count.load(Ordering::Relaxed);
        let active = slots.saturating_sub(self.slots.available_permits());
        self.budget.capacity() / active.max(1)
    }
}
