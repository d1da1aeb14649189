//! The storage layer as the lake crates get it. It keeps what they would lose of an error.

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use bytes::Bytes;
use futures::StreamExt;

use super::request::LakeRows;
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::storage::Storage;
use crate::sync::Lock;

/// A larger range is the sign of a damaged footer, and would be allocated at once.
const LARGEST_READ: u64 = 2 << 30;
const LONGEST_MESSAGE: usize = 1000;

/// For the reads of one split or listing. Clones share what it has seen.
#[derive(Clone)]
pub(super) struct Files {
    storage: Storage,
    budget: Budget,
    seen: Arc<Lock<Seen>>,
}

#[derive(Default)]
struct Seen {
    last_file: String,
    failure: Option<Error>,
}

impl Files {
    pub fn new(storage: Storage, budget: Budget) -> Self {
        Self {
            storage,
            budget,
            seen: Arc::default(),
        }
    }

    /// `None` if there is no such file.
    pub async fn find_size(&self, path: &str) -> Result<Option<u64>> {
        match self.storage.size(path).await {
            Err(error) if error.kind() == ErrorKind::MissingFile => Ok(None),
            size => self.noted(path, size).map(Some),
        }
    }

    pub async fn size(&self, path: &str) -> Result<u64> {
        self.noted(path, self.storage.size(path).await)
    }

    pub async fn read(&self, path: &str, range: Range<u64>) -> Result<Bytes> {
        let length = range.end.saturating_sub(range.start);
        if length > LARGEST_READ {
            let problem = format!(
                "{path}: a row group or other piece has {length} bytes, and 2 GiB is the limit"
            );
            return self.noted(path, Err(Error::unsupported(problem)));
        }
        let reservation = self.budget.overdraw(length as usize);
        let bytes = self.noted(path, self.storage.read(path, range).await)?;
        Ok(reservation.attach(bytes))
    }

    pub async fn read_all(&self, path: &str) -> Result<Bytes> {
        self.read(path, 0..self.size(path).await?).await
    }

    /// For a small file that its writer replaces in steps.
    pub async fn read_if_there(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let read = async {
            self.storage
                .read(path, 0..self.storage.size(path).await?)
                .await
        };
        match read.await {
            Err(error) if error.kind() == ErrorKind::MissingFile => Ok(None),
            bytes => bytes.map(Some),
        }
    }

    /// Counts memory that is held for as long as files are read.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Our error for one of a lake crate: that of storage, if a read has failed.
    pub fn explain(&self, error: impl fmt::Display) -> Error {
        let seen = self.seen.lock();
        seen.failure.clone().unwrap_or_else(|| {
            let message: String = error.to_string().chars().take(LONGEST_MESSAGE).collect();
            match &seen.last_file[..] {
                "" => Error::corrupt(message),
                file => Error::corrupt(message).at(format_args!("after reading from {file}")),
            }
        })
    }

    /// The decoders panic on some damaged files. That becomes an error which names the file.
    pub fn guard<'a>(&'a self, rows: LakeRows<'a>) -> LakeRows<'a> {
        let explain = |panic: Box<dyn Any + Send>| Err(self.explain(Error::from_panic(&*panic)));
        let rows = AssertUnwindSafe(rows).catch_unwind();
        rows.map(move |batch| batch.unwrap_or_else(explain)).boxed()
    }

    fn noted<T>(&self, path: &str, outcome: Result<T>) -> Result<T> {
        let mut seen = self.seen.lock();
        path.clone_into(&mut seen.last_file);
        outcome.inspect_err(|error| _ = seen.failure.get_or_insert_with(|| error.clone()))
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Files")
    }
}
