//! Reads the part of a bucket's log that has moved to remote storage, in chunks.

mod chunks;
mod segment;
mod stream;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::Semaphore;

pub(crate) use self::stream::{RemoteStream, Step};
use crate::budget::Budget;
use crate::spec::RemoteLogOptions;
use crate::storage::Storage;

/// What the remote reads of one reader share.
pub(crate) struct RemoteScan {
    storage: Storage,
    options: RemoteLogOptions,
    budget: Budget,
    /// One permit for each segment that may be read at the same time.
    slots: Arc<Semaphore>,
    slot_count: AtomicUsize,
}

impl RemoteScan {
    pub fn new(storage: Storage, options: RemoteLogOptions, budget: Budget) -> Self {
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
