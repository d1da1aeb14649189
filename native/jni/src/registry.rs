//! Objects that Java holds by number. A stale number is an error, never a wild pointer.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};

use fluss_core::{Error, ErrorKind, Result};
use parking_lot::RwLock;

pub(crate) struct Registry<T> {
    entries: RwLock<BTreeMap<i64, T>>,
    last_handle: AtomicI64,
}

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self {
            entries: RwLock::new(BTreeMap::new()),
            last_handle: AtomicI64::new(0),
        }
    }

    pub fn insert(&self, value: T) -> i64 {
        let handle = self.last_handle.fetch_add(1, Ordering::Relaxed) + 1;
        self.entries.write().insert(handle, value);
        handle
    }

    pub fn remove(&self, handle: i64) -> Option<T> {
        self.entries.write().remove(&handle)
    }

    pub fn len(&self) -> usize {
        self.entries.read().len()
    }
}

impl<T: Clone> Registry<T> {
    pub fn get(&self, handle: i64) -> Result<T> {
        let found = self.entries.read().get(&handle).cloned();
        found.ok_or_else(|| {
            Error::new(
                ErrorKind::InvalidArgument,
                "the native reader or encoder is closed",
            )
        })
    }
}
