//! Byte budgets, which make reading ahead wait for the consumer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::{ErrorKind, Result, ResultExt};

static HELD_IN_PROCESS: AtomicUsize = AtomicUsize::new(0);

/// The bytes reserved by all readers of this process.
pub fn bytes_held() -> usize {
    HELD_IN_PROCESS.load(Ordering::Relaxed)
}

/// A pool of bytes that serves its waiters in order.
#[derive(Clone)]
pub struct Budget {
    capacity: u32,
    free: Arc<Semaphore>,
    held: Arc<AtomicUsize>,
}

impl Budget {
    pub fn new(capacity: usize) -> Self {
        let capacity = u32::try_from(capacity).unwrap_or(u32::MAX).max(1);
        Self {
            capacity,
            free: Arc::new(Semaphore::new(capacity as usize)),
            held: Arc::default(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity as usize
    }

    pub fn held(&self) -> usize {
        self.held.load(Ordering::Relaxed)
    }

    /// Waits until `bytes` are free. More than the whole pool is granted once the pool is empty, so
    /// never wait here while holding a reservation that only this wait's end would release.
    pub async fn reserve(&self, bytes: usize) -> Result<Reservation> {
        let permit = self.acquire(self.permits_for(bytes)).await?;
        Ok(self.reservation(Some(permit), bytes))
    }

    /// Reserves `bytes` if they are free now, which they never are while another caller waits.
    pub fn try_reserve(&self, bytes: usize) -> Option<Reservation> {
        let permit = (self.free.clone()).try_acquire_many_owned(self.permits_for(bytes));
        Some(self.reservation(Some(permit.ok()?), bytes))
    }

    /// Like [`Self::reserve`], but a full pool must drain by half first, which spares the waiting
    /// thread a wake-up for each small release.
    pub async fn reserve_in_bursts(&self, bytes: usize) -> Result<Reservation> {
        let wanted = self.permits_for(bytes);
        if self.free.available_permits() < wanted as usize {
            drop(self.acquire(wanted.max(self.capacity / 2)).await?);
        }
        self.reserve(bytes).await
    }

    /// Counts `bytes` without waiting for them. A lake's library keeps what it has read until it
    /// gets the next range, so making it wait could never free anything.
    pub fn overdraw(&self, bytes: usize) -> Reservation {
        self.reservation(None, bytes)
    }

    fn permits_for(&self, bytes: usize) -> u32 {
        u32::try_from(bytes).unwrap_or(u32::MAX).min(self.capacity)
    }

    async fn acquire(&self, permits: u32) -> Result<OwnedSemaphorePermit> {
        let free = self.free.clone();
        free.acquire_many_owned(permits)
            .await
            .or_kind(ErrorKind::Internal)
    }

    fn reservation(&self, permit: Option<OwnedSemaphorePermit>, bytes: usize) -> Reservation {
        self.held.fetch_add(bytes, Ordering::Relaxed);
        HELD_IN_PROCESS.fetch_add(bytes, Ordering::Relaxed);
        Reservation {
            bytes,
            held: self.held.clone(),
            _permit: permit,
        }
    }
}

/// Bytes of a reader's budget, given back on drop.
#[derive(Default)]
pub struct Reservation {
    bytes: usize,
    held: Arc<AtomicUsize>,
    _permit: Option<OwnedSemaphorePermit>,
}

impl Reservation {
    /// Ties the reservation to `data`: it ends when the last slice of the result is dropped.
    pub fn attach(self, data: impl AsRef<[u8]> + Send + 'static) -> Bytes {
        struct Reserved<T> {
            data: T,
            _reservation: Reservation,
        }
        impl<T: AsRef<[u8]>> AsRef<[u8]> for Reserved<T> {
            fn as_ref(&self) -> &[u8] {
                self.data.as_ref()
            }
        }
        Bytes::from_owner(Reserved {
            data,
            _reservation: self,
        })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.held.fetch_sub(self.bytes, Ordering::Relaxed);
        HELD_IN_PROCESS.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn an_oversized_reservation_proceeds_only_alone() {
        let budget = Budget::new(100);
        let small = budget.reserve(1).await.unwrap();
        assert!(budget.reserve(500).now_or_never().is_none());
        drop(small);
        let oversized = budget.reserve(500).await.unwrap();
        assert_eq!(budget.held(), 500);
        assert!(budget.reserve(1).now_or_never().is_none());
        drop(oversized);
        assert_eq!(budget.held(), 0);
    }

    #[tokio::test]
    async fn attached_bytes_stay_reserved_until_their_last_slice_is_dropped() {
        let budget = Budget::new(100);
        let bytes = budget.reserve(10).await.unwrap().attach(vec![0; 10]);
        let slice = bytes.slice(2..4);
        drop(bytes);
        assert_eq!(budget.held(), 10);
        drop(slice);
        assert_eq!(budget.held(), 0);
    }
}
